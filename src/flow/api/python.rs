//! Uses of an SDK that its version does not offer.

use tree_sitter::Tree;

use crate::outcome::Observation;
use crate::project::Projects;
use crate::source::SourceFile;

pub fn removed(_file: &SourceFile, _tree: &Tree, _projects: &Projects) -> Vec<Observation> {
    Vec::new()
}
