//! Options that several commands share.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::analysis::Scope;
use crate::contract::{Sdk, Version};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Debug, Args)]
pub struct SdkOptions {
    /// Take this SDK version, whatever the project's files say (mcp, fastmcp, java-sdk, spring-ai, quarkus, solon)
    #[arg(long = "sdk", value_name = "NAME@VERSION", value_parser = sdk_version)]
    sdks: Vec<(Sdk, Version)>,
}

impl SdkOptions {
    pub fn scope(&self, paths: &[PathBuf]) -> Scope {
        Scope { paths: paths.to_vec(), sdks: self.sdks.clone() }
    }
}

pub fn sdk_version(text: &str) -> Result<(Sdk, Version), String> {
    let known = [Sdk::Mcp, Sdk::Fastmcp, Sdk::JavaSdk, Sdk::SpringAi, Sdk::Quarkus, Sdk::Solon];
    let (name, version) = text.split_once('@').ok_or("write NAME@VERSION, such as mcp@1.30.0")?;
    let sdk = known.into_iter().find(|sdk| sdk.name().eq_ignore_ascii_case(name));
    let sdk = sdk.ok_or_else(|| format!("`{name}` is not one of {}", known.map(Sdk::name).join(", ")))?;
    Ok((sdk, version.parse()?))
}
