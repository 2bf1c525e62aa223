//! The options that name a server.

use clap::Args;
use serde_json::Value;

use crate::error::{Error, Result};

#[derive(Debug, Args)]
#[command(next_help_heading = "Server")]
pub struct ServerOptions {
    /// The address of a Streamable HTTP or SSE server
    #[arg(long, conflicts_with_all = ["server", "command"])]
    url: Option<String>,
    /// A server from `mcp_servers` in Codex's config
    #[arg(long, value_name = "NAME", conflicts_with = "command")]
    server: Option<String>,
    /// The command that starts a stdio server
    #[arg(last = true, value_name = "CMD")]
    command: Vec<String>,
}

impl ServerOptions {
    pub fn is_given(&self) -> bool {
        self.url.is_some() || self.server.is_some() || !self.command.is_empty()
    }

    /// The entries of the server's `tools/list`. No tool is called.
    pub async fn list_tools(&self) -> Result<Vec<Value>> {
        Err(Error::new("no server was reached", "give `-- CMD…`, `--url URL` or `--server NAME`"))
    }
}
