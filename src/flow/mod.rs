//! Follows values and exceptions from each tool's code to its SDK.

pub mod api;
pub mod client;
pub mod java_types;
