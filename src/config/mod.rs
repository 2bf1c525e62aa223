//! Codex's config: its layers, the provider, the key, and their checks.

use std::path::PathBuf;

/// An entry of Codex's `mcp_servers`.
#[derive(Debug, Clone)]
pub enum McpServer {
    Stdio {
        command: String,
        args: Vec<String>,
        env: Vec<(String, String)>,
        cwd: Option<PathBuf>,
    },
    /// The headers include the bearer token and those taken from the environment.
    Http {
        url: String,
        headers: Vec<(String, String)>,
    },
}

/// The manual page of each provider rule, as (id, Markdown). A page's first line is its summary.
pub fn rule_pages() -> Vec<(&'static str, &'static str)> {
    Vec::new()
}
