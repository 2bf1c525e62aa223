//! From one version of the Java SDK to a later one.

use super::Migration;
use crate::contract::Version;
use crate::error::Result;
use crate::project::Projects;
use crate::source::SourceFile;

/// `files` are the Java files in scope. `to` is `None` for the newest version.
pub fn upgrade(_files: &[&SourceFile], _projects: &Projects, _to: Option<Version>) -> Result<Migration> {
    Ok(Migration::default())
}
