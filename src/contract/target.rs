//! The SDK, version and layer that a tool runs on.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[allow(clippy::enum_variant_names, reason = "the Java SDK has no other name")]
pub enum Sdk {
    Mcp,
    Fastmcp,
    JavaSdk,
    SpringAi,
    Quarkus,
    Solon,
    /// JSON-RPC written without an SDK.
    HandRolled,
}

impl Sdk {
    pub fn name(self) -> &'static str {
        match self {
            Self::Mcp => "mcp",
            Self::Fastmcp => "fastmcp",
            Self::JavaSdk => "java-sdk",
            Self::SpringAi => "spring-ai",
            Self::Quarkus => "quarkus",
            Self::Solon => "solon",
            Self::HandRolled => "hand-rolled",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Layer {
    /// FastMCP or MCPServer; `@McpTool`; the annotations of Quarkus and Solon.
    HighLevel,
    /// Python's `Server`; the Java SDK's sync and stateless handlers.
    LowLevel,
    /// The Java SDK's handlers that return a `Mono`.
    Async,
    /// Spring AI's `@Tool`.
    ToolCallback,
    /// The value is the `result` of the response, as it stands.
    JsonRpc,
}

impl Layer {
    pub fn name(self) -> &'static str {
        match self {
            Self::HighLevel => "highlevel",
            Self::LowLevel => "lowlevel",
            Self::Async => "async",
            Self::ToolCallback => "tool-callback",
            Self::JsonRpc => "json-rpc",
        }
    }
}

/// Major, minor, patch. A pre-release counts as its release.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub u32, pub u32, pub u32);

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numeric = text.trim().split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or_default();
        let mut parts = numeric.split('.').map(|part| part.parse().ok());
        let major = parts.next().flatten().ok_or_else(|| format!("`{text}` is not a version such as 1.30.0"))?;
        Ok(Self(major, parts.next().flatten().unwrap_or(0), parts.next().flatten().unwrap_or(0)))
    }
}

impl Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    pub sdk: Sdk,
    pub version: Version,
    /// Neither the user nor the project's files name this exact version.
    pub assumed: bool,
}

impl Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.sdk {
            Sdk::HandRolled => f.write_str("hand-rolled JSON-RPC"),
            sdk => write!(f, "{} {}", sdk.name(), self.version),
        }
    }
}
