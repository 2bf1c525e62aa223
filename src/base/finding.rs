//! What every check reports.

use std::ops::Range;
use std::path::PathBuf;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::base::paths;
use crate::base::text::line_start;
use crate::base::waiver::Waiver;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    /// A guess, or legal but harmful.
    Warning,
    /// Sure.
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// A line of a source file, a transcript or a config.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Location {
    /// As the user gave it.
    pub file: PathBuf,
    /// Counts from 1.
    pub line: usize,
    /// What happens here, in a few words.
    pub label: String,
    /// The text from the start of `line` on, so that reports read no files.
    pub code: String,
    /// The bytes of the statement, in a source file.
    pub range: Option<Range<usize>>,
    pub columns: Option<Columns>,
    /// Of the statement's words. It tells apart statements that start alike, as with `return {`.
    pub digest: u64,
    /// What the ignore comments on the statement switch off.
    pub waiver: Waiver,
}

/// Where a statement starts and ends in its lines. Columns count characters, from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Columns {
    pub start: u32,
    /// That of the first character after the statement.
    pub end: u32,
    more_lines: u32,
}

impl Columns {
    pub fn of(text: &str, range: &Range<usize>) -> Option<Self> {
        let statement = text.get(range.clone())?.trim_end();
        let column = |offset: usize| u32::try_from(text[line_start(text, offset)..offset].chars().count() + 1).ok();
        let more_lines = memchr::memchr_iter(b'\n', statement.as_bytes()).count().try_into().ok()?;
        Some(Self { start: column(range.start)?, end: column(range.start + statement.len())?, more_lines })
    }

    pub fn end_line(self, line: usize) -> usize {
        line + self.more_lines as usize
    }
}

impl Serialize for Location {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("file", &self.file)?;
        fields.serialize_entry("line", &self.line)?;
        if let Some(columns) = self.columns {
            fields.serialize_entry("column", &columns.start)?;
            fields.serialize_entry("end_line", &columns.end_line(self.line))?;
            fields.serialize_entry("end_column", &columns.end)?;
        }
        if !self.label.is_empty() {
            fields.serialize_entry("label", &self.label)?;
        }
        fields.end()
    }
}

impl Location {
    pub fn new(file: impl Into<PathBuf>, line: usize, code: impl Into<String>) -> Self {
        Self { file: paths::portable(file.into()), line, code: code.into(), ..Self::default() }
    }

    pub fn labelled(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    pub help: String,
    #[serde(flatten)]
    pub at: Option<Location>,
    /// The way from `at` to the tool.
    pub related: Vec<Location>,
    /// The tools whose calls meet this fault.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<String>,
    /// What the client receives, in short.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_gets: Option<String>,
    /// Whether `fix --offline` mends it. Only `check` works that out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub safe_fix: Option<bool>,
}

impl Finding {
    pub fn new(rule: &'static str, severity: Severity, message: impl Into<String>, help: impl Into<String>) -> Self {
        let (message, help) = (message.into(), help.into());
        let (at, related, tools, client_gets, safe_fix) = Default::default();
        Self { rule, severity, message, help, at, related, tools, client_gets, safe_fix }
    }

    pub fn at(self, location: Location) -> Self {
        Self { at: Some(location), ..self }
    }
}

pub fn any_error(findings: &[Finding]) -> bool {
    findings.iter().any(|finding| finding.severity == Severity::Error)
}
