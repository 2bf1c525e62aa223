//! `mcpfix undo`

use clap::Args;

use super::options::Format;
use super::patching;
use crate::error::{Error, Result, Status};
use crate::report::Json;
use crate::term;

/// Take back the last patch applied to this project
#[derive(Args)]
#[command(after_help = "Examples:
  mcpfix undo

Run it again to take back the patch before. A file that changed since is refused.")]
pub struct Undo {
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Undo {
    pub fn run(self) -> Result<Status> {
        // A write that was cut short is the last thing that happened, so taking it back is the undo.
        if !patching::recover()? {
            let patch = patching::journal()?.undo()?.ok_or_else(|| {
                Error::new(
                    "this project has no applied patch left to undo",
                    "if you applied one elsewhere, run `mcpfix undo` there",
                )
            })?;
            term::note(&format!("restored {}; `mcpfix apply` writes the patch again", patch.subject()));
        }
        if self.format == Format::Json {
            term::out(&Json::new(&[]).with("applied", false).render());
        }
        Ok(Status::Clean)
    }
}
