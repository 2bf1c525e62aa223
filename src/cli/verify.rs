//! `mcpfix verify`

use crate::error::Result;
use crate::wire::Transcript;

/// What the replayed answers are held to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Expect {
    /// Every result is well formed, failures are flagged, and earlier successes keep their shape.
    Fixed,
    /// The tools and the answers are the same as before. Old faults may stay.
    Unchanged,
}

pub struct Verdict {
    pub passed: bool,
    /// The checkpoints as plain, masked text, to hand back to the model.
    pub report: String,
}

/// Replays the transcripts against the server that `command_line` starts, and prints the checkpoints to stderr.
/// `yes` allows calls that are not marked read-only. Starts its own runtime: call it outside `block_on`.
pub fn replay(_transcripts: &[Transcript], _command_line: &str, _expect: Expect, _yes: bool) -> Result<Verdict> {
    Ok(Verdict { passed: false, report: String::new() })
}
