//! What every room may use: text and syntax, edits, findings, observations, wording, errors, the store and secrets.

pub mod baseline;
pub mod edit;
pub mod encoding;
pub mod error;
pub mod finding;
pub mod mcp_server;
pub mod origin;
pub mod outcome;
pub mod output;
pub mod paths;
pub mod patterns;
pub mod printable;
pub mod process;
pub mod secrets;
pub mod selection;
pub mod store;
pub mod syntax;
pub mod text;
pub mod waiver;
pub mod word_index;
pub mod workers;
