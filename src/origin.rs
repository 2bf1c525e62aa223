//! Ties a bad frame to the line of source that made it.

use crate::outcome::Observation;

/// The observations of source and of transcripts as one list, ready for the rules.
pub fn tie(predicted: &[Observation], seen: Vec<Observation>) -> Vec<Observation> {
    predicted.iter().cloned().chain(seen).collect()
}
