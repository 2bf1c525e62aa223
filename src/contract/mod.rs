//! The return contract: from (SDK, version, layer, what a handler returns or throws) to what the client gets.

mod target;
mod value;

pub use target::{Layer, Sdk, Target, Version};
pub use value::{Annotation, Exit, Handler, Thrown, Value};

use crate::outcome::{Advice, Content, Outcome, Reply};

/// What the client gets when `handler` ends with `exit`. Whether the call failed is the caller's to judge, so
/// `failure` is only set where the contract itself knows: a throw, or an error flag that gets lost.
pub fn predict(_handler: &Handler, _exit: &Exit) -> Outcome {
    Outcome { reply: Reply::Unknown, content: Content::Unknown, failure: None, defect: None }
}

/// Why the SDK refuses to register this handler, and what to write instead.
pub fn refuses(_handler: &Handler) -> Option<(String, String)> {
    None
}

/// Whether a write to stdout reaches a stdio wire. `flushed`: while the server is serving, and flushed at once.
pub fn stdout_reaches_wire(_target: &Target, _flushed: bool) -> bool {
    true
}

/// The right forms, in one phrase each.
pub fn advice(_target: &Target, _layer: Layer) -> Advice {
    Advice { to_fail: String::new(), to_answer: String::new() }
}

/// The right forms and the traps, as a short Markdown list for a prompt.
pub fn guidance(_target: &Target, _layer: Layer) -> String {
    String::new()
}
