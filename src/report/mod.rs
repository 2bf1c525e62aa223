//! Findings and results, for people and for programs.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::finding::Finding;

/// The one object that `--format json` prints.
pub struct Json(Map<String, Value>);

impl Json {
    pub fn new(findings: &[Finding]) -> Self {
        Self(Map::new()).with("version", 1).with("findings", findings)
    }

    pub fn with(mut self, field: &str, value: impl Serialize) -> Self {
        self.0.insert(field.to_owned(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    pub fn render(&self) -> String {
        format!("{:#}\n", Value::Object(self.0.clone()))
    }
}

/// Styled text for `term::out` or `term::aside`.
pub fn text(findings: &[Finding]) -> String {
    findings.iter().map(|finding| format!("{}: {}\n", finding.rule, crate::term::safe(&finding.message))).collect()
}
