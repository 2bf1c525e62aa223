//! Where a command's model-written edits come from.

use std::path::PathBuf;

use clap::Args;

use super::options::Format;
use crate::edit::Changes;
use crate::error::Result;
use crate::patch::Guard;
use crate::propose::Task;
use crate::report::Json;

/// Holds the provider's options too, so a command flattens only this.
#[derive(Debug, Args)]
pub struct ProposeOptions {
    /// Use only the built-in rewrites, and send nothing
    #[arg(long, conflicts_with_all = ["show_prompt", "reply"])]
    pub offline: bool,
    /// Print the prompt, and send nothing
    #[arg(long)]
    pub show_prompt: bool,
    /// Take the model's answer from this file (`-` for stdin); repeat it for later rounds
    #[arg(long, value_name = "FILE")]
    reply: Vec<PathBuf>,
}

pub enum Proposal {
    /// `--show-prompt` printed the prompt. The command has nothing more to do.
    PromptShown,
    /// `--offline`, or no provider or key, which has been said.
    NoModel,
    Answered(Answer),
}

/// The model's words, and why its edits were refused, have been printed already.
#[derive(Default)]
pub struct Answer {
    /// The task's base with the model's edits, if they passed the guard.
    pub changes: Option<Changes>,
    pub explanation: String,
}

impl Answer {
    /// Adds `reply` and `usage`.
    pub fn describe(&self, json: Json) -> Json {
        json.with("reply", &self.explanation)
    }
}

impl ProposeOptions {
    pub fn propose(&self, _task: &Task, _guard: &Guard, _format: Format) -> Result<Proposal> {
        Ok(Proposal::NoModel)
    }
}
