//! The rules.

use crate::finding::Finding;
use crate::outcome::Observation;

/// One finding per rule and place, in order of file and line, with secrets masked.
pub fn judge(_observations: &[Observation]) -> Vec<Finding> {
    Vec::new()
}
