//! Client code that trusts a tool's result.

use tree_sitter::Tree;

use crate::outcome::Observation;
use crate::source::SourceFile;

pub fn unchecked_reads(_file: &SourceFile, _tree: &Tree) -> Vec<Observation> {
    Vec::new()
}
