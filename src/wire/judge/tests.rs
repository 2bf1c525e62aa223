use serde_json::json;

use super::*;

fn judged(result: Value, revision: Option<Revision>) -> Outcome {
    outcome(&Answer::Result(result), Terms { revision, output_schema: None })
}

fn text(text: &str, is_error: bool) -> Outcome {
    judged(json!({"content": [{"type": "text", "text": text}], "isError": is_error}), None)
}

#[test]
fn each_revision_allows_its_own_forms() {
    let passing = |result: Value| Revision::ALL.map(|revision| judged(result.clone(), Some(revision)).defect.is_none());
    let with = |block| json!({"content": [block], "resultType": "complete"});
    assert_eq!(passing(with(json!({"type": "audio", "data": "", "mimeType": "a"}))), [false, true, true, true, true]);
    assert_eq!(
        passing(with(json!({"type": "resource_link", "uri": "", "name": ""}))),
        [false, false, true, true, true]
    );
    assert_eq!(passing(json!({"content": []})), [true, true, true, true, false]);
    let list = json!({"content": [], "structuredContent": [1], "resultType": "complete"});
    assert_eq!(passing(list), [false, false, false, false, true]);
}

#[test]
fn a_malformed_result_is_named_exactly() {
    for (result, how) in [
        (json!("x"), "`result` is a string, not an object with a `content` array"),
        (json!({"text": "x"}), "it has no `content` array"),
        (json!({"content": ["x"]}), "`content[0]` is a string, not a block"),
        (json!({"content": [{"text": "x"}]}), "`content[0]` has no `type`"),
        (json!({"content": [{"type": "json"}]}), "`content[0]` has the unknown type `json`"),
        (json!({"content": [{"type": "text", "text": {}}]}), "`content[0]` has an object for `text`, not a string"),
        (json!({"content": [{"type": "image", "data": ""}]}), "`content[0]` has no `mimeType`"),
        (json!({"content": [], "isError": "true"}), "`isError` is a string, not a boolean"),
    ] {
        assert_eq!(judged(result, None).defect, Some(Defect::Shape(how.into())));
    }
}

#[test]
fn the_output_schema_binds_successes_from_the_revision_that_has_it() {
    let schema = jsonschema::validator_for(&json!({"properties": {"n": {"type": "integer"}}})).unwrap();
    let defect = |result, revision| {
        outcome(&Answer::Result(result), Terms { revision: Some(revision), output_schema: Some(&schema) }).defect
    };
    let wrong = json!({"content": [], "structuredContent": {"n": "x"}});
    let how = r#"at `structuredContent.n`, "x" is not of type "integer""#;
    assert_eq!(defect(wrong.clone(), Revision::Jun2025), Some(Defect::Schema(how.into())));
    assert_eq!(defect(wrong, Revision::Mar2025), None);
    assert_eq!(defect(json!({"content": [], "isError": true}), Revision::Jun2025), None);
    assert!(matches!(defect(json!({"content": "x"}), Revision::Jun2025), Some(Defect::Schema(_))));
}

#[test]
fn an_sdk_s_traces_are_told_from_data() {
    for mangled in ["<coroutine object f at 0x7f15>", "com.shop.Order@1b6d3586", r#"[{"type":"text","text":"a"}]"#] {
        assert!(matches!(text(mangled, false).defect, Some(Defect::Shape(_))), "{mangled}");
    }
    for data in ["ada@cafe", r#"{"content":[],"total":0}"#, r#"{"type":"text","text":"a","author":"b"}"#] {
        assert_eq!(text(data, false).defect, None, "{data}");
    }
    assert!(matches!(text("Error executing tool add", true).defect, Some(Defect::Masked(_))));
    assert!(matches!(text("3 validation errors for CallToolResult", true).defect, Some(Defect::Shape(_))));
    assert_eq!(text("Error executing tool add: 2 validation errors for addArguments", true).defect, None);
}

#[test]
fn a_refused_request_is_no_failure_of_the_tool() {
    let confidence = |code: i64, message: &str, revision| {
        let answer = Answer::Error(json!({"code": code, "message": message}));
        outcome(&answer, Terms { revision: Some(revision), output_schema: None }).failure.map(|known| known.confidence)
    };
    assert_eq!(confidence(-32602, "Unknown tool: x", Revision::Nov2025), None);
    assert_eq!(confidence(-32602, "a is required", Revision::Jun2025), None);
    assert_eq!(confidence(-32602, "a is required", Revision::Nov2025), Some(Confidence::Guess));
    assert_eq!(confidence(-32603, "disk full", Revision::Jun2025), Some(Confidence::Sure));
}
