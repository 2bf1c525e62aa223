//! Repairs a result on its way to the client.

use serde_json::{Value, json};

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
