//! Asks a model for edits, and tells it what the guard found, for three rounds at most.

use std::path::PathBuf;

use crate::edit::Changes;
use crate::source::Slice;

/// One job for the model.
#[derive(Default)]
pub struct Task {
    /// What to do, in Markdown, with the SDK's right forms. The code and the reply's format are added to it, and
    /// its secrets are masked.
    pub instructions: String,
    /// The code, cut from the analysis of `base`.
    pub slice: Slice,
    /// Changes that are already made. The model's come on top.
    pub base: Changes,
    /// Build files that are shown whole, with their text, and may be rewritten.
    pub build_files: Vec<(PathBuf, String)>,
    /// The folder in which the model may create files.
    pub new_files_in: Option<PathBuf>,
}
