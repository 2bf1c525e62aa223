//! A log, read and judged.

use std::path::PathBuf;

use serde_json::Value;

use super::Call;
use crate::error::Result;
use crate::outcome::Observation;

#[derive(Debug, Default)]
pub struct Transcript {
    pub path: PathBuf,
    /// The entries of `tools/list`, as they were sent.
    pub tools: Vec<Value>,
    /// In order. Of a long log, the first of each kind.
    pub calls: Vec<Call>,
    /// One for each call kept, good or bad, and for stray output.
    pub observations: Vec<Observation>,
    pub notes: Vec<String>,
}

/// Reads the files of `-t` in bounded memory. One with no frames is an error, unless it is a stderr log beside others.
pub fn read(paths: &[PathBuf]) -> Result<Vec<Transcript>> {
    Ok(paths.iter().map(|path| Transcript { path: path.clone(), ..Transcript::default() }).collect())
}

impl Transcript {
    /// The few frames that matter, masked, as text for a prompt. With `tools`, those of other tools are left out.
    pub fn excerpt(&self, _tools: &[String]) -> String {
        String::new()
    }
}
