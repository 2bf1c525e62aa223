//! Repairs a result on its way to the client.

use serde_json::{Value, json};

use super::{Answer, judge};
use crate::base::outcome::{Confidence, Failure, Reply, wording};

/// What an empty or blank success becomes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum OnEmpty {
    /// A success that says that there is no content
    #[default]
    Text,
    /// An error that says so
    Error,
}

/// The `result` that stands in for an empty one.
pub fn empty_result(tool: &str, on_empty: OnEmpty) -> Value {
    let text = format!(
        "The tool `{tool}` returned no content. This does not show that it worked, or that there is no data. \
         Say that it returned nothing, and do not guess a result."
    );
    json!({"content": [{"type": "text", "text": text}], "isError": on_empty == OnEmpty::Error})
}

/// Repairs the `result` of a call to `tool`, and says what it did. A sound result is left as it is.
///
/// Codex and Claude Code show `structuredContent` in place of the text, and Codex and the Agents SDK hide `isError`. So
/// a repair is made in every member that a model may be shown.
pub fn repair(result: &mut Value, tool: &str, output_schema: Option<&Value>, on_empty: OnEmpty) -> Vec<&'static str> {
    let mut repairs = Vec::new();
    if judge::is_interim(result) {
        return repairs;
    }
    if wrap(result) {
        repairs.push("wrapped the content in an array of blocks");
    }
    let outcome = judge::outcome(&Answer::Result(result.clone()), judge::Terms::default());
    if outcome.reply != Reply::Success {
        if result.get("structuredContent").is_some_and(|data| !is_sure(wording::failure_in_json(data))) {
            show_failure(result);
            repairs.push("moved `structuredContent` into the text, since it hid the failure");
        }
        return repairs;
    }
    let mut is_failure = is_sure(outcome.failure);
    if outcome.content.is_vacant() {
        if let Some(data) = result.get("structuredContent").filter(|data| holds_data(data)) {
            result["content"] = json!([text_block(data)]);
            repairs.push("copied `structuredContent` into the empty content");
        } else {
            let mut stand_in = empty_result(tool, on_empty);
            result["content"] = stand_in["content"].take();
            result["isError"] = stand_in["isError"].take();
            is_failure |= on_empty == OnEmpty::Error;
            repairs.push(match is_failure {
                true => "turned the empty result into an error",
                false if add_note(result, output_schema) => "said in words that the result is empty",
                false => {
                    "said in words that the result is empty; the output schema keeps them from Codex and Claude Code"
                }
            });
        }
    }
    if is_failure {
        repairs.extend((result["isError"] != true).then_some("set `isError` on a failure"));
        show_failure(result);
    }
    repairs
}

/// Whether parsing `line` has turned a long integer into a float.
pub fn has_rounded_integer(parsed: &Value, line: &[u8]) -> bool {
    /// The fewest digits of an integer past 64 bits.
    const DIGITS: usize = 19;
    fn has_huge_float(value: &Value) -> bool {
        match value {
            Value::Array(items) => items.iter().any(has_huge_float),
            Value::Object(members) => members.values().any(has_huge_float),
            other => other.is_f64() && other.as_f64().is_some_and(|number| number.abs() >= -(i64::MIN as f64)),
        }
    }
    has_huge_float(parsed) && line.split(|byte| !byte.is_ascii_digit()).any(|digits| digits.len() >= DIGITS)
}

fn is_sure(failure: Option<Failure>) -> bool {
    failure.is_some_and(|failure| failure.confidence == Confidence::Sure)
}

/// Gives a failure the one form that every client passes on: the flag, a text that says so, and nothing beside it.
fn show_failure(result: &mut Value) {
    result["isError"] = true.into();
    let data = result.as_object_mut().and_then(|members| members.shift_remove("structuredContent"));
    let text = Answer::Result(result.clone()).text();
    let Some(blocks) = result["content"].as_array_mut() else { return };
    let is_said = |data: &Value| {
        let said = serde_json::from_str::<Value>(&text).unwrap_or_default();
        let wrapped = data.get("result").filter(|_| data.as_object().is_some_and(|members| members.len() == 1));
        [Some(data), wrapped].into_iter().flatten().any(|value| *value == said || *value == text)
    };
    blocks.extend(data.filter(|data| holds_data(data) && !is_said(data)).as_ref().map(text_block));
    match blocks.iter_mut().find_map(|block| block.get_mut("text")) {
        Some(Value::String(first)) if is_sure(wording::failure_in_text(first)) => {}
        Some(Value::String(first)) => first.insert_str(0, "Error: "),
        _ => blocks.insert(0, text_block(&"Error: the tool gave no reason.".into())),
    }
}

/// Repeats the text in `structuredContent`, which must stay and fit its schema. Gives whether that was possible.
fn add_note(result: &mut Value, output_schema: Option<&Value>) -> bool {
    let note = result["content"][0]["text"].clone();
    let Some(data) = result.get_mut("structuredContent") else { return true };
    let mut noted = data.as_object().cloned().unwrap_or_default();
    noted.insert("note".into(), note);
    let noted = Value::Object(noted);
    let validator = output_schema.and_then(|schema| jsonschema::validator_for(schema).ok());
    let fits = validator.is_none_or(|validator| validator.is_valid(&noted) || !validator.is_valid(data));
    if fits {
        *data = noted;
    }
    fits
}

fn text_block(value: &Value) -> Value {
    json!({"type": "text", "text": value.as_str().map_or_else(|| value.to_string(), str::to_owned)})
}

/// Makes `result` an object whose `content` is an array of blocks. Gives whether it was not one.
fn wrap(result: &mut Value) -> bool {
    let as_block = |item: &Value| if item["type"].is_string() { item.clone() } else { text_block(item) };
    let is_result = ["content", "structuredContent", "isError"].iter().any(|member| result.get(member).is_some());
    if !is_result {
        let content: Vec<_> = holds_data(result).then(|| text_block(result)).into_iter().collect();
        if !result.is_object() {
            *result = json!({});
        }
        result["content"] = content.into();
        return true;
    }
    let content: Value = match &result["content"] {
        Value::Array(blocks) => blocks.iter().map(as_block).collect(),
        Value::Null => json!([]),
        single => json!([as_block(single)]),
    };
    std::mem::replace(&mut result["content"], content) != result["content"]
}

fn holds_data(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::String(text) => !text.trim().is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(members) => members.values().any(holds_data),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn repaired(mut result: Value) -> Value {
        repair(&mut result, "t", None, OnEmpty::Text);
        assert_eq!(repair(&mut result.clone(), "t", None, OnEmpty::Text), [""; 0], "a second repair of {result}");
        result
    }

    #[test]
    fn every_misshapen_content_becomes_blocks() {
        let blocks = json!([{"type": "text", "text": "x"}]);
        for result in [json!({"content": "x"}), json!({"content": ["x"]}), json!({"content": blocks[0]}), json!("x")] {
            assert_eq!(repaired(result), json!({"content": blocks}));
        }
        assert_eq!(repaired(json!({"time": 9}))["content"][0]["text"], r#"{"time":9}"#);
    }

    #[test]
    fn an_empty_success_says_so_and_keeps_its_other_members() {
        let result = repaired(json!({"content": [], "structuredContent": {"result": []}, "resultType": "complete"}));
        assert_eq!(result["content"], empty_result("t", OnEmpty::Text)["content"]);
        assert_eq!(result["structuredContent"], json!({"result": [], "note": result["content"][0]["text"]}));
        assert_eq!(result["resultType"], "complete");
        assert_eq!(repaired(json!({"content": [], "structuredContent": {"n": 0}}))["content"][0]["text"], r#"{"n":0}"#);
    }

    #[test]
    fn a_note_never_breaks_the_output_schema() {
        let closed = json!({"properties": {"rows": {}}, "additionalProperties": false});
        let mut result = json!({"content": [], "structuredContent": {"rows": []}});
        assert!(repair(&mut result, "t", Some(&closed), OnEmpty::Text)[0].contains("Codex"));
        assert_eq!(result["structuredContent"], json!({"rows": []}));
    }

    #[test]
    fn a_failure_is_all_in_its_text() {
        let of = |texts: &[&str]| texts.iter().map(|text| text_block(&json!(text))).collect::<Value>();
        for (given, members, texts) in [
            ("Error: x", json!({"structuredContent": {"result": "Error: x"}}), &["Error: x"][..]),
            ("Error: x", json!({"structuredContent": {"n": 0}}), &["Error: x", r#"{"n":0}"#]),
            ("locked", json!({"structuredContent": {"n": 0}, "isError": true}), &["Error: locked", r#"{"n":0}"#]),
        ] {
            let mut result = members;
            result["content"] = of(&[given]);
            assert_eq!(repaired(result), json!({"content": of(texts), "isError": true}));
        }
        assert_eq!(repaired(json!({"content": of(&["locked"]), "is_error": true}))["content"], of(&["Error: locked"]));
    }

    #[test]
    fn only_a_sure_failure_is_flagged() {
        let flag = |text| repaired(json!({"content": [{"type": "text", "text": text}]}))["isError"].clone();
        assert_eq!(flag("Error: no such table"), true);
        assert_eq!(flag("City not found"), Value::Null);
        assert_eq!(flag("No errors found"), Value::Null);
    }
}
