//! What the commands that call the model share.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::config::McpServer;
use crate::error::{Error, Result};
use crate::finding::{Finding, Severity};
use crate::model::Client;

/// Which of Codex's config files to read.
#[derive(Debug, Clone, Default, Args)]
pub struct ConfigOptions {
    /// Read this file in place of $CODEX_HOME/config.toml
    #[arg(long, value_name = "FILE", help_heading = "Provider")]
    config: Option<PathBuf>,
    /// Lay this Codex profile over the config
    #[arg(long, value_name = "NAME", help_heading = "Provider")]
    profile: Option<String>,
}

impl ConfigOptions {
    /// The entry `[mcp_servers.NAME]`.
    pub fn mcp_server(&self, name: &str) -> Result<McpServer> {
        Err(Error::new(format!("no MCP server `{name}` is configured"), "add it to Codex's config"))
    }
}

#[derive(Debug, Clone, Default, Args)]
pub struct ProviderOptions {
    #[command(flatten)]
    pub config: ConfigOptions,
    /// Use this model, whatever the config says
    #[arg(long, value_name = "ID", help_heading = "Provider")]
    pub model: Option<String>,
    /// Use this address, whatever the config says
    #[arg(long, value_name = "URL", help_heading = "Provider")]
    pub base_url: Option<String>,
    /// Send the prompt through `codex exec`, for a Codex that is signed in and has no key
    #[arg(long, value_name = "PROGRAM", conflicts_with_all = ["config", "base_url"], help_heading = "Provider")]
    via: Option<Via>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Via {
    Codex,
}

pub enum Connection {
    Ready(Box<Client>),
    /// There is no provider or no key. The finding says which.
    NotConfigured(Box<Finding>),
    /// The config has errors, which stop every request. Report them and exit with status 1.
    Misconfigured(Vec<Finding>),
}

impl ProviderOptions {
    /// Reads the config and sends nothing. The client prints its own warning if it has to recover.
    pub fn connect(&self) -> Result<Connection> {
        let finding = Finding::new("provider", Severity::Error, "no provider is configured", "run `mcpfix doctor`");
        Ok(Connection::NotConfigured(Box::new(finding)))
    }
}

/// Prints the line of usage that ends every command that called the model.
pub fn print_usage(_client: &Client) {}
