//! `smoke`'s verdict on Codex. `tests/live/measure_gateways.py` holds it to the real one.

use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use super::{CONFIG_FILE, User, body, completed, done, responds, streams};
use crate::provider::refuses;
use crate::sandbox::faults;

fn answering(answer: impl Fn(&Value) -> Option<ResponseTemplate> + Send + Sync + 'static) -> User {
    User::served_by(move |request| answer(&body(request)).unwrap_or_else(|| responds("pong")))
}

fn has(list: &Value, kind: &str) -> bool {
    list.as_array().is_some_and(|entries| entries.iter().any(|entry| entry["type"] == kind))
}

fn at_top(user: User, lines: &str) -> User {
    let config = user.sandbox.read(CONFIG_FILE);
    user.with_file(CONFIG_FILE, &format!("{lines}\n{config}"))
}

/// Each finding's message and help. None of them changes the exit status.
fn said(user: &User, can_use: bool) -> Vec<String> {
    let run = user.run(&["smoke", "--format", "json"]);
    let report = run.json();
    assert_eq!((run.code, &report["codex"]["can_use"]), (0, &json!(can_use)), "{}", run.stdout);
    let line = |finding: &Value| ["rule", "message", "help"].map(|key| finding[key].as_str().unwrap()).join(": ");
    report["findings"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn the_all_clear_takes_two_small_calls_and_the_models_own_call_goes_back() {
    let thought = json!({"type": "reasoning", "summary": [], "content": null, "encrypted_content": "e"});
    let call = json!({"type": "function_call", "name": "ping", "arguments": "{}", "call_id": "own"});
    let first = streams(&[done(&thought), done(&call), completed()]);
    let user = answering(move |body| {
        (has(&body["tools"], "function") && !has(&body["input"], "function_call")).then(|| first.clone())
    });
    assert_eq!(said(&user, true), [""; 0]);
    let [_, first, second] = &user.provider.requests()[..] else { panic!("not three requests") };
    assert_eq!(first["max_output_tokens"], 256);
    assert_eq!(second["input"].as_array().unwrap()[3..5], [thought, call]);
    assert_eq!(second["input"][5]["call_id"], "own");
    assert!(second.to_string().len() < 2000, "{second}");
}

#[test]
fn each_refused_part_is_named_whatever_the_error_says() {
    let user = answering(|body| {
        (has(&body["tools"], "namespace") || body["reasoning"]["summary"].is_string()).then(|| refuses(400, "No"))
    });
    let [summary, namespace] = &said(&user, false)[..] else { panic!("not two findings") };
    assert!(summary.contains("`reasoning.summary`") && summary.contains("model_reasoning_summary = \"none\""));
    assert!(namespace.starts_with("codex-unsupported") && namespace.contains("features.goals = false"));
    let advised = "model_reasoning_summary = \"none\"\nfeatures = { multi_agent = false, goals = false }\n\
                   tools.experimental_request_user_input.enabled = false";
    let user = at_top(user, advised);
    said(&user, true);
    said(&user.appending("[mcp_servers.a]\ncommand = \"a\""), false);
}

#[test]
fn a_catalog_decides_what_is_sent_for_a_model() {
    let user = at_top(
        answering(|body| has(&body["tools"], "custom").then(|| refuses(400, "No"))),
        "model_catalog_json = \"models.json\"",
    );
    let catalog = |slug| {
        json!({"models": [{
            "slug": slug, "display_name": "M", "base_instructions": "Be brief.", "apply_patch_tool_type": "freeform",
            "shell_type": "default", "visibility": "list", "priority": 1, "supported_in_api": true,
            "support_verbosity": false, "supported_reasoning_levels": [], "experimental_supported_tools": [],
            "truncation_policy": {"mode": "tokens", "limit": 9000},
        }]})
        .to_string()
    };
    let user = user.with_file("codex/models.json", &catalog("plain"));
    assert!(said(&user, false)[0].contains("`custom`"));
    let user = user.with_file("codex/models.json", &catalog("other"));
    said(&user, true);
    let user = user.with_file("codex/models.json", &catalog("other").replace("freeform", "function"));
    assert!(said(&user, false)[0].contains("`apply_patch_tool_type`"));
    let user = user.with_file("codex/models.json", &format!("\u{feff}{}", catalog("other")));
    assert!(said(&user, false)[0].contains("byte-order mark"));
}

#[test]
fn the_end_of_the_stream_is_read_strictly() {
    let counts = json!({"input_tokens": 7, "output_tokens": 2});
    let details = json!({"input_tokens": 7, "output_tokens": 2, "total_tokens": 9, "output_tokens_details": {}});
    for (kind, response, phrase) in [
        ("completed", json!({"id": "r", "usage": counts}), "`usage.total_tokens`"),
        ("completed", json!({"id": "r", "usage": details}), "`usage.output_tokens_details.reasoning_tokens`"),
        ("completed", json!({}), "`id`"),
        ("incomplete", json!({"id": "r", "incomplete_details": {"reason": "content_filter"}}), "content_filter"),
        ("completed", json!({"id": "r"}), "response.output_item.done"),
    ] {
        let events = [super::delta("pong"), json!({"type": format!("response.{kind}"), "response": response})];
        let said = said(&answering(move |_| Some(streams(&events))), false);
        assert!(said[0].contains(phrase), "{said:?}");
    }
}

#[test]
fn what_could_not_be_tried_is_neither_cleared_nor_blamed() {
    let capped = json!({"id": "r", "incomplete_details": {"reason": "max_output_tokens"}});
    for answer in [refuses(402, "No balance"), streams(&[json!({"type": "response.incomplete", "response": capped})])] {
        let user = answering(move |body| has(&body["tools"], "function").then(|| answer.clone()));
        let report = user.json(&["smoke"]);
        assert_eq!([&report["codex"]["can_use"], &report["codex"]["certain"]], [false, false], "{report}");
        assert!(user.run(&["smoke"]).stdout.contains("it is not known whether"));
    }
}

#[test]
fn a_gateway_named_openai_is_asked_to_compact() {
    let named = |user: User| user.editing("\"Gateway\"", "\"OpenAI\"");
    let user = named(User::new());
    assert_eq!(faults(&user.json(&["smoke"])), ["codex-unsupported@5"]);
    said(&user.appending("capabilities = { remote_compaction = \"unsupported\" }"), true);
    let compacted = streams(&[done(&json!({"type": "compaction", "encrypted_content": "e"})), completed()]);
    let able = answering(move |body| has(&body["input"], "compaction_trigger").then(|| compacted.clone()));
    assert!(said(&named(able), true)[0].contains("and it does"));
}

#[test]
fn a_file_that_codex_needs_is_looked_for() {
    for (line, content) in [
        ("model_instructions_file = \"missing.md\"", ""),
        ("model_instructions_file = \"own\"", " \n"),
        ("model_catalog_json = \"own\"", "{\"models\": []}"),
        ("model_catalog_json = \"own\"", "[1"),
        ("model_catalog_json = \"own\"", "{\"models\": [{\"slug\": \"plain-model\"}]}"),
        ("experimental_compact_prompt_file = \".\"", ""),
    ] {
        let user = at_top(User::new(), line).with_file("codex/own", content);
        let report = user.json(&["doctor"]);
        assert_eq!(faults(&report), ["config-missing-file@1"], "{line}");
        assert_eq!(report["codex"]["accepts_config"], false);
        said(&user, false);
    }
    let user = at_top(User::new(), "model_instructions_file = '%NOTES%\\own'").with_file("codex/own", "Be brief.");
    let folder = user.sandbox.path("codex");
    let user = user.with_env("NOTES", folder.to_str().unwrap());
    user.run(&["doctor", "--fix", "--apply"]);
    assert_eq!(faults(&user.json(&["doctor"])), [""; 0]);
}

#[test]
fn a_variable_of_a_server_is_not_taken_from_it() {
    let server = "[mcp_servers.a]\ncommand = \"a\"\n[mcp_servers.a.env]\nmodel = \"whisper\"";
    let user = User::new().editing("model = \"plain-model\"\n", "").appending(server);
    assert!(faults(&user.json(&["doctor"])).contains(&"config-misplaced-key@11".to_owned()));
    assert!(!user.run(&["doctor", "--fix"]).stdout.contains("-model ="));
}

#[test]
fn a_key_is_found_out_of_place_under_any_table() {
    let appended = |lines: &str| faults(&User::new().appending(lines).json(&["doctor"]));
    for table in ["[mine]", "[otel]", "[[skills.config]]", "[apps.a]", "[model_providers.gw.query_params]"] {
        let found = appended(&format!("{table}\nmodel_reasoning_effort = \"high\""));
        assert!(found.contains(&"config-misplaced-key@10".to_owned()), "{table}: {found:?}");
    }
    for lines in [
        "[features]\npersonality = true",
        "[tools]\nweb_search = true",
        "[responses_api_metadata]\nmodel = \"a\"",
        "[model_providers.gw.query_params]\nmodel = \"a\"",
        "[mcp_servers.a]\ncommand = \"a\"\nenv = { base_url = \"a\" }\ntools.model.approval_mode = \"auto\"",
    ] {
        assert_eq!(appended(lines), [""; 0], "{lines}");
    }
}
