//! What really crosses the wire: transcripts, the drivers that make them, and the proxy.

mod call;
pub mod guard;
mod transcript;

pub use call::{Answer, Call};
pub use transcript::{Transcript, read};
