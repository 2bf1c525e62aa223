//! One tool call, as far as a transcript shows it.

use serde_json::Value;

#[derive(Debug, Clone, PartialEq)]
pub enum Answer {
    /// The response's `result`.
    Result(Value),
    /// The response's `error`.
    Error(Value),
    /// Nothing came. Holds a clause that says what happened instead.
    None(String),
}

#[derive(Debug, Clone)]
pub struct Call {
    /// Unknown where the log has responses only.
    pub tool: Option<String>,
    pub arguments: Option<Value>,
    pub answer: Answer,
}
