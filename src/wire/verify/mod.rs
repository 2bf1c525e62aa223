//! Holds a running server to what transcripts showed.

mod answers;
mod plan;
mod tools;

use serde::Serialize;

pub use self::answers::{answer, other_faults};
pub use self::plan::{Plan, Step};
pub use self::tools::{means_the_same, tools};

/// What the replayed answers are held to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Expect {
    /// Every result is well formed, failures are flagged, and earlier successes keep their shape.
    Fixed,
    /// The tools and the answers are the same as before. Old faults may stay.
    Unchanged,
}

/// From the weakest to the strongest, so that a checkpoint has the greatest mark of its checks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Skip,
    Pass,
    Fail,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub status: Mark,
    pub subject: String,
    pub detail: String,
}

impl Check {
    pub fn new(status: Mark, subject: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { status, subject: subject.into(), detail: detail.into() }
    }
}

#[derive(Debug, Serialize)]
pub struct Checkpoint {
    pub title: &'static str,
    pub status: Mark,
    pub checks: Vec<Check>,
}

impl Checkpoint {
    pub fn new(title: &'static str, checks: Vec<Check>) -> Self {
        Self { title, status: checks.iter().map(|check| check.status).max().unwrap_or(Mark::Skip), checks }
    }
}
