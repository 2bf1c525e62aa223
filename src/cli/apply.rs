//! `mcpfix apply`

use std::path::{Path, PathBuf};

use clap::Args;

use super::options::Format;
use super::patching;
use crate::error::{Error, Result, Status};
use crate::patch::Patch;
use crate::report::Json;
use crate::{term, text};

const MAX_PATCH_BYTES: u64 = 64 << 20;

/// Write the last patch shown for this project, or a saved one
#[derive(Args)]
#[command(after_help = "Examples:
  mcpfix apply
  mcpfix apply fix.patch

Every file is written or none. A file that changed since the patch was made is refused.")]
pub struct Apply {
    /// A file that `-o` saved, or another unified diff
    #[arg(value_name = "PATCH")]
    saved: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Apply {
    pub fn run(self) -> Result<Status> {
        patching::recover()?;
        let pending = patching::journal()?.pending()?;
        let patch = match &self.saved {
            None => pending
                .ok_or_else(|| Error::new("no patch is waiting for this project", "make one with `mcpfix fix PATH`"))?,
            Some(path) => {
                let text = text::read(path, MAX_PATCH_BYTES)?;
                // The pending patch knows its own folder, which need not be the current one.
                let same = pending.filter(|pending| text == pending.saved() || text == pending.diff());
                same.map_or_else(|| Patch::from_saved(&text, Path::new(".")), Ok)?
            }
        };
        patching::apply(&patch)?;
        if self.format == Format::Json {
            term::out(&Json::new(&[]).with("patch", patch.diff()).with("applied", true).render());
        }
        Ok(Status::Clean)
    }
}
