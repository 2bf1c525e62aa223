//! Python and Java source files, and the tools in them.

mod file;
mod slice;
mod tool;
pub mod walk;

pub use file::{Language, SourceFile, Span};
pub use slice::{FileSlice, Slice, undefined_names};
pub use tool::Tool;
