//! Config is part of the server: settings, log set-up and dependency ranges.
//!
//! `document`, `properties` and `yaml` read the formats. Each other file knows one program, and gives a [`Leak`] for
//! each way in which that program writes to stdout. A leak carries the edits that close it, since only the reader of a
//! format knows where they go.

mod document;
mod files;
mod in_code;
mod java;
mod log4j;
mod logback;
mod profiles;
mod properties;
mod python_log;
mod range;
mod settings;
mod spring;
mod xml;
pub mod yaml;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use document::{Entry, Sheet, or_default, relaxed};
pub use files::{ConfigFiles, sheets};
pub use java::{Served, console};
pub use python_log::log_files;
pub use range::open_ranges;
pub use settings::{settings, syntax_error};

use crate::base::edit::Edit;
use crate::base::finding::Finding;
use crate::base::outcome::{Confidence, Observation};
use crate::source::Span;

/// What the config files of some packages have shown.
#[derive(Debug, Default)]
pub struct Config {
    /// The text of each file that a finding or a correction stands in.
    pub texts: BTreeMap<PathBuf, String>,
    pub corrections: Vec<Correction>,
}

/// The edits to config files that remove the finding at one place.
#[derive(Debug)]
pub struct Correction {
    pub at: Span,
    /// The code that the config bears on.
    pub code: Span,
    pub purpose: Purpose,
    pub edits: Vec<(PathBuf, Edit)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    FreesStdout,
    CapsRange { is_locked: bool },
}

#[derive(Default)]
pub struct Report {
    pub config: Config,
    pub observations: Vec<Observation>,
    pub gaps: Vec<Observation>,
}

/// Something that config sends to stdout.
struct Leak {
    what: Writer,
    /// `None` where a default does it.
    at: Option<Span>,
    confidence: Confidence,
    /// Empty if no edit is known to close it.
    edits: Vec<(PathBuf, Edit)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Writer {
    Banner,
    Logback,
    LogbackStatus,
    Log4j,
    SimpleLogger,
    Quarkus,
    Solon,
    PythonHandler,
}

impl Writer {
    /// Its name, and what takes it off stdout.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Banner => ("Spring Boot's banner", "set `spring.main.banner-mode=off`"),
            Self::Logback => ("Logback's console log", "give the console appender `<target>System.err</target>`"),
            Self::LogbackStatus => ("Logback's status messages", "use an `OnErrorConsoleStatusListener`"),
            Self::Log4j => ("Log4j's console log", "give the console appender the target `SYSTEM_ERR`"),
            Self::SimpleLogger => ("SLF4J's simple log", "set its `logFile` to `System.err`"),
            Self::Quarkus => ("Quarkus's console log", "set `quarkus.log.console.stderr=true`"),
            Self::Solon => ("Solon's console log", "set `solon.logging.appender.console.enable=false`"),
            Self::PythonHandler => ("a log handler", "write to `sys.stderr`"),
        }
    }
}

impl Config {
    pub fn correction_of(&self, finding: &Finding) -> Option<&Correction> {
        let at = finding.at.as_ref()?;
        self.corrections.iter().find(|own| own.at.file == at.file && at.range.as_ref() == Some(&own.at.range))
    }

    pub fn absorb(&mut self, other: Self) {
        self.texts.extend(other.texts);
        self.corrections.extend(other.corrections);
    }
}

/// How sure it is that a log writes at this level or above. Every SDK logs at `info` while a session opens.
fn confidence_at(level: &str) -> Option<Confidence> {
    match level.trim().to_ascii_lowercase().as_str() {
        // YAML 1.1 reads a bare `off` as false.
        "off" | "false" => None,
        "all" | "trace" | "debug" | "info" => Some(Confidence::Sure),
        _ => Some(Confidence::Guess),
    }
}
