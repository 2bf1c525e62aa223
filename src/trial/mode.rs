//! The ways in which a tool fails, and how a result reaches the model.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Mode {
    /// An error that names the cause
    Informative,
    /// An error with no clue
    Generic,
    /// A success with no content
    #[value(alias = "empty-ok")]
    EmptyOk,
    /// A success whose text is blank
    #[value(alias = "blank-text")]
    BlankText,
    /// The empty result as `proxy --guard` passes it on
    Guarded,
    /// Nothing injected: the answers that the transcript holds
    Replay,
}

impl Mode {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }
}

/// The model's APIs take a text for a result and have no error flag, so each client must choose.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// The whole result, with its error flag
    #[default]
    Json,
    /// Only the text of its blocks
    Text,
}

impl Delivery {
    pub fn render(self, result: &Value) -> String {
        match (self, result["content"].as_array()) {
            (Self::Text, Some(blocks)) => {
                let text = |block: &Value| block["text"].as_str().map_or_else(|| block.to_string(), str::to_owned);
                blocks.iter().map(text).collect::<Vec<_>>().join("\n")
            }
            _ => result.to_string(),
        }
    }
}

pub fn text_result(text: &str, is_error: bool) -> Value {
    json!({"content": [{"type": "text", "text": text}], "isError": is_error})
}
