//! The releases that mcpfix knows, and which SDK each framework brings.

use std::ops::Range;

use crate::contract::{Sdk, Version};

pub const EVERY: Range<Version> = Version(0, 0, 0)..Version(u32::MAX, 0, 0);

/// The last release of each minor version, oldest first.
pub fn known(sdk: Sdk) -> impl Iterator<Item = Version> {
    let releases = match sdk {
        Sdk::Mcp => {
            "1.2.1 1.3.0 1.4.1 1.5.0 1.6.0 1.7.1 1.8.1 1.9.4 1.10.1 1.11.0 1.12.4 1.13.1 1.14.1 1.15.0 1.16.0 1.17.0 \
             1.18.0 1.19.0 1.20.0 1.21.2 1.22.0 1.23.3 1.24.0 1.25.0 1.26.0 1.27.2 1.28.1 1.29.1 1.30.0 \
             2.0.1 2.1.1 2.2.0 2.3.0 2.4.1"
        }
        Sdk::Fastmcp => {
            "2.0.0 2.1.2 2.2.10 2.3.5 2.4.0 2.5.2 2.6.1 2.7.1 2.8.1 2.9.2 2.10.6 2.11.3 2.12.5 2.13.3 2.14.7 \
             3.0.2 3.1.1 3.2.4 3.3.1 3.4.16 4.0.11 4.1.8 4.2.10"
        }
        Sdk::JavaSdk => {
            "0.7.0 0.8.1 0.9.0 0.10.0 0.11.3 0.12.1 0.13.1 0.14.1 0.15.0 0.16.0 0.17.2 0.18.5 1.0.2 1.1.5 \
             2.0.1 2.1.0 2.2.0"
        }
        Sdk::SpringAi => "1.0.9 1.1.8 2.0.3",
        Sdk::Quarkus => "1.0.0 1.1.1 1.2.2 1.3.1 1.4.0 1.5.3 1.6.0 1.7.3 1.8.1 1.9.1 1.10.1",
        Sdk::Solon => "3.3.1 3.5.1 3.7.3 3.8.0 3.9.2",
        Sdk::HandRolled => "0",
    };
    releases.split_whitespace().filter_map(|release| release.parse().ok())
}

/// The mcp releases that a fastmcp release installs with.
pub fn mcp_under_fastmcp(fastmcp: Version) -> Range<Version> {
    if fastmcp < Version(4, 0, 0) { EVERY.start..Version(2, 0, 0) } else { Version(2, 0, 0)..EVERY.end }
}

/// The Java SDK that a Spring AI release brings, from its POM. `spelt` may be a milestone such as `1.0.0-M6`.
pub fn sdk_under_spring(spelt: &str) -> Option<Version> {
    let milestone = spelt.split_once("-M").and_then(|(_, number)| number.parse::<u32>().ok());
    Some(match (spelt.parse().ok()?, milestone) {
        (Version(1, 0, 0), Some(..=6)) => Version(0, 7, 0),
        (Version(1, 0, 0), Some(_)) => Version(0, 9, 0),
        (Version(0, ..) | Version(1, 0, ..=6), _) => Version(0, 10, 0),
        (Version(1, 1, 0), Some(1)) => Version(0, 12, 1),
        (Version(1, 1, 0), Some(2)) => Version(0, 13, 1),
        (Version(1, 1, 0), Some(3)) => Version(0, 14, 0),
        (Version(1, 1, 0), Some(_)) => Version(0, 15, 0),
        (Version(1, 1, 0), None) => Version(0, 16, 0),
        (Version(1, 1, ..=5), _) | (Version(2, 0, 0), Some(..=2)) => Version(0, 17, 0),
        (Version(1, 0, ..=8) | Version(1, 1, ..=7), _) => Version(0, 18, 2),
        (Version(1, ..), _) => Version(0, 18, 3),
        (Version(2, 0, 0), Some(..=4)) => Version(1, 1, 0),
        (Version(2, 0, ..=1), _) => Version(2, 0, 0),
        _ => Version(2, 1, 0),
    })
}
