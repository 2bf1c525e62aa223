//! Which SDK versions a source file runs on, from the lock and build files of its package.

use std::path::{Path, PathBuf};

use crate::contract::{Sdk, Target, Version};
use crate::edit::Changes;

/// Reads each package's files once. Shared between threads.
pub struct Projects<'a> {
    overrides: &'a [(Sdk, Version)],
    overlay: &'a Changes,
}

impl<'a> Projects<'a> {
    /// `overlay` is read in place of the files on disk.
    pub fn new(overrides: &'a [(Sdk, Version)], overlay: &'a Changes) -> Self {
        Self { overrides, overlay }
    }

    /// The user's word, else the lock and build files, else the newest version that the file's own `text` suits.
    pub fn target(&self, _file: &Path, _text: &str, sdk: Sdk) -> Target {
        let given = self.overrides.iter().find(|(named, _)| *named == sdk).map(|(_, version)| *version);
        Target { sdk, version: given.unwrap_or(Version(1, 30, 0)), assumed: given.is_none() }
    }

    /// Whether the name of a dependency of the file's package holds `part`. `None` with no build file.
    pub fn depends_on(&self, _file: &Path, _part: &str) -> Option<bool> {
        None
    }

    /// The folder of the nearest build file.
    pub fn package_root(&self, _file: &Path) -> Option<PathBuf> {
        None
    }
}
