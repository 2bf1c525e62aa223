//! A scripted OpenAI-compatible provider on loopback.

use std::collections::VecDeque;
use std::sync::Mutex;

use serde_json::{Value, json};
use tokio::runtime::Runtime;
use wiremock::matchers::{method, path_regex};
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use crate::sandbox::Sandbox;

pub const KEY: &str = "sk-test0123456789abcdefghijklmnop";
pub const MODEL: &str = "test-model";

pub struct Provider {
    server: MockServer,
    runtime: Runtime,
}

impl Provider {
    /// Gives these texts in turn, then the last one again and again.
    pub fn saying(texts: &[&str]) -> Self {
        Self::answering(texts.iter().map(|text| says(text)).collect())
    }

    /// Gives these answers in turn, then the last one again and again.
    pub fn answering(answers: Vec<ResponseTemplate>) -> Self {
        let queue = Mutex::new(VecDeque::from(answers));
        Self::deciding(move |_| {
            let mut queue = queue.lock().unwrap();
            if queue.len() > 1 { queue.pop_front().unwrap() } else { queue[0].clone() }
        })
    }

    /// Answers each chat request by its JSON body.
    pub fn deciding(answer: impl Fn(&Value) -> ResponseTemplate + Send + Sync + 'static) -> Self {
        let chat = Mock::given(method("POST")).and(path_regex("^/v1/chat/completions$"));
        Self::serving(chat.respond_with(move |request: &Request| answer(&request.body_json().unwrap())))
    }

    pub fn serving(mock: Mock) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let server = runtime.block_on(MockServer::builder().start());
        runtime.block_on(mock.mount(&server));
        Self { server, runtime }
    }

    pub fn origin(&self) -> String {
        self.server.uri()
    }

    /// Makes this the sandbox's provider, on the chat API.
    pub fn configure(&self, sandbox: &Sandbox) {
        let config = format!(
            "model = \"{MODEL}\"\nmodel_provider = \"gw\"\n\n[model_providers.gw]\nname = \"Gateway\"\n\
             base_url = \"{}/v1\"\nenv_key = \"GW_KEY\"\nwire_api = \"chat\"\n",
            self.origin()
        );
        sandbox.write("codex/config.toml", config);
        sandbox.write("codex/.env", format!("GW_KEY={KEY}\n"));
    }

    pub fn received(&self) -> Vec<Request> {
        self.runtime.block_on(self.server.received_requests()).unwrap()
    }

    /// The JSON body of each request for a reply.
    pub fn requests(&self) -> Vec<Value> {
        self.received().iter().filter_map(|request| request.body_json().ok()).collect()
    }

    /// The text of all messages of each request for a reply.
    pub fn prompts(&self) -> Vec<String> {
        let prompt = |body: &Value| {
            let texts = body["messages"].as_array().unwrap().iter().filter_map(|message| message["content"].as_str());
            texts.collect::<Vec<_>>().join("\n")
        };
        self.requests().iter().map(prompt).collect()
    }
}

/// A chat completion that used 7 tokens in and 2 out.
pub fn completion(message: Value, finish_reason: &str) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_json(json!({
        "id": "c1",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 7, "completion_tokens": 2},
    }))
}

pub fn says(text: &str) -> ResponseTemplate {
    completion(json!({"role": "assistant", "content": text}), "stop")
}

pub fn is_cut_off(text: &str) -> ResponseTemplate {
    completion(json!({"role": "assistant", "content": text}), "length")
}

pub fn calls(tool: &str, arguments: Value) -> ResponseTemplate {
    let function = json!({"name": tool, "arguments": arguments.to_string()});
    let call = json!({"id": "call_1", "type": "function", "function": function});
    completion(json!({"role": "assistant", "content": null, "tool_calls": [call]}), "tool_calls")
}

pub fn refuses(status: u16, message: &str) -> ResponseTemplate {
    ResponseTemplate::new(status).set_body_json(json!({"error": {"message": message}}))
}
