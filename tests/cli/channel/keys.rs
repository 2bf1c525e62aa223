//! A key, wherever a user puts it, is in no output and no stored file.

use std::fs;

use super::{User, responds};
use crate::provider::refuses;

/// The last has no shape that gives it away: only its place does.
const PLANTED: [&str; 3] =
    ["sk-Pl4nted0123456789abcdefGHIJ", "9f8e7d6c5b4a39281706f5e4d3c2b1a0.AbCdEfGh", "plain-words-only"];

/// (file, text). In the config, the text takes the place of the `env_key` line.
const PLACES: [(&str, &str); 19] = [
    ("", "env_key = \"PLANT\""),
    ("", "env_key = \"GW_KEY=PLANT\""),
    ("", "env_key = “PLANT”"),
    ("", "api_key = \"PLANT\""),
    ("", "api_key ＝ PLANT"),
    ("", "experimental_bearer_token = \"PLANT\""),
    ("", "experimental_bearer_token = \"PLANT\"\nexperimental_bearer_token = \"PLANT-2\""),
    ("", "export GW_KEY=PLANT"),
    ("", "env_key = \"$GW_KEY\" # old key: PLANT"),
    ("", "http_headers = { Authorization = \"Bearer PLANT\", \"bad name\" = \"a\" }"),
    ("", "env_http_headers = { X-Api-Key = \"PLANT\" }"),
    ("", "query_params = { key = \"PLANT\" }"),
    ("", "[mcp_servers.a]\nargs = [\"--api-key\", \"PLANT\", 1]"),
    ("", "[mcp_servers.a]\ncommand = \"a\"\nenv = { SERVICE_TOKEN = \"PLANT\", PORT = 1 }"),
    ("", "[mcp_servers.a]\nurl = \"ORIGIN\"\nbearer_token = \"PLANT\""),
    ("", "auth = { command = \"printenv\", args = [\"PRINTED\"] }"),
    ("codex/.env", "GW_KEY=PLANT"),
    ("codex/auth.json", "{\"OPENAI_API_KEY\": \"PLANT\"}"),
    ("codex/work.config.toml", "OPENAI_API_KEY = \"PLANT\""),
];

/// Its provider quotes the whole request: in a reply, and in an error for the model `other`.
fn echoed_user() -> User {
    let user = User::served_by(|request| {
        let echo = format!("{} {:?}", request.url, request.headers);
        let is_refused = request.body_json::<serde_json::Value>().is_ok_and(|body| body["model"] == "other");
        if is_refused { refuses(401, &echo) } else { responds(&echo) }
    });
    user.with_file("codex/work.config.toml", "")
}

fn assert_hidden(user: &User, key: &str, place: &str) {
    let commands: [&[&str]; 8] = [
        &["doctor"],
        &["doctor", "--format", "json"],
        &["smoke"],
        &["smoke", "--format", "json"],
        &["smoke", "--model", "other"],
        &["ask", "hello"],
        &["doctor", "--fix"],
        &["doctor", "--fix", "--apply", "--format", "json"],
    ];
    for command in commands {
        let run = user.run(&[command, &["--profile", "work"]].concat());
        let output = run.stdout + &run.stderr;
        assert!(!output.contains(key) && !output.contains("Usage:"), "{place}, {command:?}: {output}");
    }
    let stored = ignore::WalkBuilder::new(user.sandbox.path(".mcpfix")).standard_filters(false).build().flatten();
    for file in stored.filter(|entry| entry.path().is_file()) {
        // The pending patch and the undo journal hold exact bytes.
        let is_private = file.path().starts_with(user.sandbox.path(".mcpfix/patches"));
        assert!(is_private || !fs::read_to_string(file.path()).unwrap().contains(key), "{place}: {file:?}");
    }
}

fn plant_everywhere(key: &str) {
    for (file, text) in PLACES {
        let (user, text) = (echoed_user().with_env("PRINTED", key), text.replace("PLANT", key));
        let user = match file {
            "" => user.editing("wire_api = \"responses\"\n", "").editing("env_key = \"GW_KEY\"", &text),
            "codex/auth.json" => {
                user.editing("env_key = \"GW_KEY\"", "requires_openai_auth = true").with_file(file, &text)
            }
            _ => user.with_file(file, &text),
        };
        assert_hidden(&user, key, &text);
    }
    for value in [key.to_owned(), format!("{key}\r"), format!("Bearer {key}")] {
        assert_hidden(&echoed_user().with_env("GW_KEY", &value), key, "the shell");
    }
    for (old, new) in [("http://", format!("http://me:{key}@")), ("/api/v1", format!("/api/v1?key={key}"))] {
        assert_hidden(&echoed_user().editing(old, &new), key, "base_url");
    }
}

#[test]
fn a_key_with_a_prefix() {
    plant_everywhere(PLANTED[0]);
}

#[test]
fn a_random_key() {
    plant_everywhere(PLANTED[1]);
}

#[test]
fn a_key_of_plain_words() {
    plant_everywhere(PLANTED[2]);
}

#[test]
fn a_key_pasted_as_the_model_or_the_address() {
    for old in ["plain-model", "ORIGIN/api/v1"] {
        assert_hidden(&echoed_user().editing(old, PLANTED[0]), PLANTED[0], old);
    }
}
