//! What really crosses the wire: transcripts, the drivers that make them, and the proxy.

mod call;
mod excerpt;
mod frame;
pub mod guard;
mod judge;
mod lines;
mod log;
mod record;
mod revision;
mod session;
mod stderr;
mod transcript;

pub use call::{Answer, Call, same_tool};
pub use revision::Revision;
pub use transcript::{Transcript, read};
