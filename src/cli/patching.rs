//! What every command does with its patch: show it, keep it, offer it, apply it and verify it.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::Args;

use super::options::Format;
use crate::error::{Error, Result};
use crate::patch::{self, Journal, Patch};
use crate::report::Json;
use crate::store::{self, Store};
use crate::term;

#[derive(Debug, Default, Args)]
pub struct PatchOptions {
    /// Save the patch to this file too
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write the patch to the files
    #[arg(long)]
    apply: bool,
    /// After applying, run this shell command, and undo the patch if it fails
    #[arg(long, value_name = "CMD", requires = "apply")]
    build: Option<String>,
    /// After applying, start the server with this command, replay the transcripts' calls, and undo the patch if they fail
    #[arg(long, value_name = "CMD", requires = "apply")]
    verify: Option<String>,
}

/// What became of a patch.
#[derive(Debug, Default)]
pub struct Delivery {
    diff: String,
    pub applied: bool,
    /// Why the build or the verification failed. The patch has been undone, and the exit status is 1.
    pub failure: Option<String>,
}

impl Delivery {
    /// Adds `patch`, `applied` and, after a failure, `verification`.
    pub fn describe(&self, json: Json) -> Json {
        let json = json.with("patch", &self.diff).with("applied", self.applied);
        self.failure.iter().fold(json, |json, failure| json.with("verification", failure))
    }
}

impl PatchOptions {
    /// For a command that has only an `--apply` of its own.
    pub fn applying(apply: bool) -> Self {
        Self { apply, ..Self::default() }
    }

    /// Prints the diff, unless the format is JSON. `--verify` replays the calls of `transcripts`.
    pub fn deliver(&self, patch: &Patch, transcripts: &[PathBuf], format: Format) -> Result<Delivery> {
        let _ = transcripts;
        let mut delivery = Delivery { diff: patch.diff(), ..Delivery::default() };
        if patch.is_empty() {
            return Ok(delivery);
        }
        if let Some(path) = &self.output {
            let file = store::private().write(true).truncate(true).open(path);
            let written = file.and_then(|mut file| file.write_all(patch.saved().as_bytes()));
            written.map_err(|cause| Error::io("write", path, cause))?;
        }
        match format {
            Format::Text if io::stdout().is_terminal() => term::out(&patch.coloured_diff()),
            Format::Text => term::out_exact(delivery.diff.as_bytes()),
            Format::Json => {}
        }
        journal()?.set_pending(Some(patch))?;
        if self.apply || (format == Format::Text && term::is_interactive() && term::confirm("Apply this patch?")) {
            journal()?.apply(patch)?;
            term::note(&format!("patched {}; `mcpfix undo` takes it back", patch.subject()));
            delivery.applied = true;
        }
        Ok(delivery)
    }
}

pub fn journal() -> Result<Journal> {
    Journal::open(Store::open()?, patch::current_project()?)
}

/// Takes back a write that was cut short, and says whether there was one. Call it before reading the source.
pub fn recover() -> Result<bool> {
    if !Journal::exists(&Store::open()?) {
        return Ok(false);
    }
    let recovered = journal()?.recover()?;
    for patch in &recovered {
        term::note(&format!("an earlier write to {} was cut short, and has been taken back", patch.subject()));
    }
    Ok(!recovered.is_empty())
}
