//! JSON-RPC frames, as plain JSON.

use std::sync::LazyLock;

use regex::Regex;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::secrets;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Client,
    Server,
}

/// Pastes and hand-rolled servers leave `jsonrpc` out, so the other members count too.
pub fn is_frame(value: &Value) -> bool {
    let Some(members) = value.as_object() else { return false };
    let has = |name| members.contains_key(name);
    has("jsonrpc")
        || (members.len() == 2 && has("id") && (has("result") || value["error"].get("code").is_some()))
        || (members.len() <= 3 && matches!(value["method"].as_str(), Some("tools/call" | "tools/list" | "initialize")))
            && (has("params") || has("id"))
}

/// One frame, or a batch of them.
pub fn is_message(value: &Value) -> bool {
    is_frame(value) || value.as_array().is_some_and(|batch| !batch.is_empty() && batch.iter().all(is_frame))
}

pub fn unbatched(message: Value) -> Vec<Value> {
    match message {
        Value::Array(batch) => batch,
        frame => vec![frame],
    }
}

/// A class that serves for all frames may send `"method": null` in a response.
pub fn is_response(frame: &Value) -> bool {
    frame["method"].is_null()
}

/// The id as text, so that `2`, `2.0` and `"2"` meet.
pub fn id(frame: &Value) -> Option<String> {
    match frame.get("id")? {
        Value::Null => None,
        Value::String(id) => Some(id.clone()),
        id if id.is_f64() => id.as_f64().map(|id| id.to_string()),
        id => Some(id.to_string()),
    }
}

/// Whether a line that is no message was meant as one.
pub fn is_broken(line: &str) -> bool {
    line.starts_with('{') && line.contains("\"jsonrpc\"") && serde_json::from_str::<Value>(line).is_err()
}

/// The id of a response that does not parse.
pub fn id_in_text(text: &str) -> Option<String> {
    static ID: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r#"^\s*\{\s*("jsonrpc"\s*:\s*"2.0"\s*,\s*)?"id"\s*:\s*"?([\w.-]+)|"id"\s*:\s*"?([\w.-]+)"?\s*\}\s*$"#,
        )
        .expect("the pattern is valid")
    });
    let found = ID.captures(text)?;
    Some(found.get(2).or(found.get(3))?.as_str().to_owned())
}

/// Splits a line of a stdio wire into its stray text and the message that ends it.
pub fn split(line: &str) -> (&str, Option<Value>) {
    let line = line.trim_end();
    let mut messages = starts(line).filter_map(|at| Some((at, serde_json::from_str(&line[at..]).ok()?)));
    match messages.find(|(_, value)| is_message(value)) {
        Some((at, message)) => (&line[..at], Some(message)),
        None => (line, None),
    }
}

/// The stray text before a frame that only a lenient parser reads, such as one with half of an emoji.
pub fn before_lenient_frame(line: &str) -> Option<&str> {
    let is_frame = |rest: &str| is_broken(rest) && serde_json::from_str::<IgnoredAny>(rest).is_ok();
    starts(line).find(|at| is_frame(&line[*at..])).map(|at| &line[..at])
}

/// Where a message may start.
fn starts(line: &str) -> impl Iterator<Item = usize> {
    const MAX_TRIES: usize = 8;
    std::iter::once(0).chain(line.match_indices("{\"").map(|(at, _)| at).filter(|&at| at > 0)).take(MAX_TRIES)
}

/// Whether any string holds the mark that masking leaves.
pub fn is_masked(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains(secrets::MASK),
        Value::Array(items) => items.iter().any(is_masked),
        Value::Object(members) => members.values().any(is_masked),
        _ => false,
    }
}

/// A JSON type with its article.
pub fn kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "an array",
        Value::Object(_) => "an object",
    }
}
