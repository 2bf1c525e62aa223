//! The tokens of every call, kept to be checked against the provider's console.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::message::Usage;
use crate::error::Result;
use crate::store::Store;

const FILE: &str = "usage.jsonl";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Call {
    pub time: Timestamp,
    pub provider: String,
    pub host: String,
    pub model: String,
    pub request_id: Option<String>,
    /// `None` if the provider reported none.
    pub usage: Option<Usage>,
}

impl Call {
    pub(super) fn record(&self) -> Result<()> {
        Store::open()?.append(FILE, self)
    }

    /// Oldest first.
    pub fn all() -> Result<Vec<Self>> {
        Store::open()?.lines(FILE)
    }
}

/// The sum of some calls.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub calls: usize,
    /// Of the calls whose usage is known.
    pub usage: Option<Usage>,
    pub calls_with_unknown_usage: usize,
}

impl Tally {
    pub fn with(self, usage: Option<Usage>) -> Self {
        Self {
            calls: self.calls + 1,
            usage: self.usage.into_iter().chain(usage).reduce(|a, b| a + b),
            calls_with_unknown_usage: self.calls_with_unknown_usage + usize::from(usage.is_none()),
        }
    }
}
