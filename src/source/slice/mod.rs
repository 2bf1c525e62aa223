//! Cuts out the code that a prompt carries.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::{SourceFile, Span};

/// Parts of some files, in order of file and line.
#[derive(Debug, Clone, Default)]
pub struct Slice {
    pub files: Vec<FileSlice>,
}

#[derive(Debug, Clone)]
pub struct FileSlice {
    pub source: Arc<SourceFile>,
    pub pieces: Vec<Piece>,
}

/// Whole lines of a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Piece {
    pub range: Range<usize>,
    /// The number under which the model may rewrite it. `None` for context: imports, constants, class heads.
    pub region: Option<usize>,
}

impl Slice {
    /// Each of `regions` grows to a whole function or statement, and those that overlap become one. `context` is
    /// only shown, as are the imports and constants that all of them need. For a tool, its `functions` are the
    /// regions and its `registration` is context.
    pub fn cut(files: &BTreeMap<PathBuf, Arc<SourceFile>>, regions: &[Span], context: &[Span]) -> Self {
        let _ = (files, regions, context);
        Self::default()
    }

    /// Plain text for a person: each piece under its file and line.
    pub fn listing(&self) -> String {
        String::new()
    }
}
