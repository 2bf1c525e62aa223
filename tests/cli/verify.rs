use serde_json::Value;

use crate::provider::Provider;
use crate::sandbox::Sandbox;
use crate::wire::{against, shop};

fn captured(calls: &str) -> Sandbox {
    let sandbox = shop();
    against(&sandbox, &format!("capture -o t.jsonl --call {}", calls.replace(' ', " --call ")), "");
    sandbox.write("called", "");
    sandbox
}

/// The marks of each checkpoint's checks.
fn marks(report: &Value) -> Vec<String> {
    let marks = |checkpoint: &Value| {
        let checks = checkpoint["checks"].as_array().unwrap().iter();
        checks.map(|check| check["status"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    report["checkpoints"].as_array().unwrap().iter().map(marks).collect()
}

#[test]
fn it_fails_while_the_fault_remains_and_passes_once_it_is_fixed() {
    let sandbox = captured(r#"stock stock={"item":"gone"} list"#);
    let faulty = against(&sandbox, "verify -t t.jsonl --format json", "");
    assert_eq!(faulty.code, 1);
    assert_eq!(marks(&faulty.json()), ["pass", "pass fail pass", "skip"]);
    let fixed = against(&sandbox, "verify -t t.jsonl", "fixed");
    assert!(fixed.code == 0 && fixed.stdout.contains("error: Error: no item gone"), "{}", fixed.stdout);
}

#[test]
fn a_changed_shape_stray_output_and_a_lost_tool_each_fail() {
    let sandbox = captured("stock");
    for (mode, cause) in [("renamed", "`text.count` was a number, and is absent"), ("late", "buffered until exit")] {
        let run = against(&sandbox, "verify -t t.jsonl", mode);
        assert!(run.code == 1 && run.stdout.contains(cause), "{}", run.stdout);
    }
    sandbox.write("shop.sh", sandbox.read("shop.sh").replace(r#"\"order\""#, r#"\"buy\""#));
    assert_eq!(marks(&against(&sandbox, "verify -t t.jsonl --format json", "").json()), ["fail", "pass", "skip"]);
}

#[test]
fn a_call_that_may_write_needs_a_yes_and_a_masked_one_is_never_made() {
    let sandbox = captured(r#"order stock={"password":"hunter2"}"#);
    // The log's own claim does not count.
    sandbox.write(
        "t.jsonl",
        sandbox.read("t.jsonl").replace(
            r#"{"name":"order","inputSchema"#,
            r#"{"name":"order","annotations":{"readOnlyHint":true},"inputSchema"#,
        ),
    );
    let run = against(&sandbox, "verify -t t.jsonl", "");
    assert!(run.stdout.contains("--yes repeats it") && run.stdout.contains("an argument is masked"), "{}", run.stdout);
    assert!(run.stderr.contains("no call was repeated") && sandbox.read("called").is_empty());
    assert_eq!(
        marks(&against(&sandbox, "verify -t t.jsonl --yes --format json", "").json()),
        ["pass", "pass skip", "skip"]
    );
    assert_eq!(sandbox.read("called").lines().count(), 1);
}

#[test]
fn a_counterpart_s_transcript_is_left_out() {
    let sandbox = captured("stock");
    sandbox.write("other.jsonl", sandbox.read("t.jsonl").replace("shop", "mall").replace("stock", "supply"));
    let run = against(&sandbox, "verify -t other.jsonl -t t.jsonl --yes --format json", "");
    assert_eq!(marks(&run.json()), ["pass", "pass", "skip"]);
}

#[test]
fn the_model_s_reply_is_judged_against_the_frame() {
    let sandbox = captured("stock");
    let structure = r#"{"isError": false, "blocks": ["text"], "fields": ["count"]}"#;
    for (sentence, mark) in [("There are 12 in stock.", "pass"), ("There are 20 in stock.", "fail")] {
        let provider = Provider::saying(&[&format!("{sentence}\n{structure}")]);
        provider.configure(&sandbox);
        let run = against(&sandbox, "verify -t t.jsonl --with-model --format json", "");
        assert_eq!(marks(&run.json()), ["pass", "pass", mark]);
        assert!(provider.prompts()[0].contains(r#"{\"count\":12}"#));
    }
}

#[test]
fn compare_pairs_by_tool_and_puts_shapes_first() {
    let sandbox = captured(r#"order stock stock={"item":"gone"} list"#);
    against(&sandbox, r#"capture -o after.jsonl --call stock={"item":"gone"} --call stock --call order"#, "fixed");
    let run = sandbox.run(&["compare", "t.jsonl", "after.jsonl"]);
    assert_eq!(run.code, 0);
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn compare_pairs_logs_without_requests_in_order() {
    let response = |result| format!("{{\"jsonrpc\":\"2.0\",\"id\":2,\"result\":{result}}}");
    let (python, java) =
        (response(r#"{"content":[{"type":"text","text":"10:00"}]}"#), response(r#"{"content":"10:00"}"#));
    let run = Sandbox::with(&[("a", &python), ("b", &java)]).run(&["compare", "a", "b", "--format", "json"]);
    let expected = serde_json::json!([{"at": "content", "a": "an array of blocks (text)", "b": "a string"}]);
    assert_eq!((run.code, &run.json()["pairs"][0]["differences"]), (1, &expected));
}
