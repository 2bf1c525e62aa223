//! The headers in which revision 2026-07-28 repeats parts of a request.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

/// `tool` is the called tool's entry in `tools/list`.
pub fn mirrored(request: &Value, tool: Option<&Value>) -> Vec<(String, String)> {
    let mut headers = Vec::new();
    headers.extend(request["method"].as_str().map(|method| ("Mcp-Method".into(), method.into())));
    headers.extend(request["params"]["name"].as_str().map(|name| ("Mcp-Name".into(), encoded(name))));
    if let Some(tool) = tool {
        marked_arguments(&tool["inputSchema"], &request["params"]["arguments"], &mut headers);
    }
    headers
}

fn marked_arguments(schema: &Value, given: &Value, headers: &mut Vec<(String, String)>) {
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        match (property["x-mcp-header"].as_str(), &given[name]) {
            (_, nested @ Value::Object(_)) => marked_arguments(property, nested, headers),
            (None, _) | (_, Value::Null | Value::Array(_)) => {}
            (Some(header), Value::String(text)) => headers.push((format!("Mcp-Param-{header}"), encoded(text))),
            (Some(header), scalar) => headers.push((format!("Mcp-Param-{header}"), scalar.to_string())),
        }
    }
}

fn encoded(text: &str) -> String {
    let plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~')) && text == text.trim() && !text.starts_with("=?");
    if plain { text.to_owned() } else { format!("=?base64?{}?=", BASE64_STANDARD.encode(text)) }
}
