//! From paths to tools and observations.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::contract::{Sdk, Version};
use crate::edit::Changes;
use crate::error::Result;
use crate::outcome::Observation;
use crate::source::{SourceFile, Tool};

/// What to analyse.
#[derive(Debug, Clone, Default)]
pub struct Scope {
    pub paths: Vec<PathBuf>,
    /// The user's `--sdk` options.
    pub sdks: Vec<(Sdk, Version)>,
}

#[derive(Debug, Default)]
pub struct Analysis {
    /// Every source file in scope, and those outside it that a followed value led to.
    pub files: BTreeMap<PathBuf, Arc<SourceFile>>,
    pub tools: Vec<Tool>,
    /// Every exit of every tool, good or bad, and the other facts.
    pub observations: Vec<Observation>,
    /// What could not be read or resolved, and which versions were assumed.
    pub notes: Vec<String>,
}

/// Analyses the scope as it would be with `overlay` written.
pub fn analyse(_scope: &Scope, _overlay: &Changes) -> Result<Analysis> {
    Ok(Analysis::default())
}
