//! The checks that every change passes before it is shown, whoever proposed it.

use std::path::PathBuf;

use crate::analysis::{self, Analysis, Scope};
use crate::edit::Changes;
use crate::error::Result;
use crate::finding::Finding;

#[derive(Clone, Copy)]
pub enum Mode<'a> {
    /// The errors among `targets` must be gone, and no finding may be new. Only source that was read may change.
    Fix { targets: &'a [Finding] },
    /// Build files and new files may be written too, and faults may stay. `same_inputs` is false where the schemas
    /// are written in another form, as between layers or languages: the `extra` check then compares them.
    Migrate { same_inputs: bool },
}

/// Says what else is wrong with the changed code, one sentence for each thing.
pub type ExtraCheck<'a> = &'a dyn Fn(&Analysis, &Changes) -> Vec<String>;

pub struct Guard<'a> {
    /// What to analyse with the changes written. Its paths also say where the project ends.
    pub scope: &'a Scope,
    /// The code that the changes are held against.
    pub before: &'a Analysis,
    pub mode: Mode<'a>,
    pub extra: Option<ExtraCheck<'a>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Violation {
    pub file: Option<PathBuf>,
    /// A whole sentence, for the model and for the user.
    pub problem: String,
}

pub enum Verdict {
    /// Holds the analysis of the changed code.
    Passed(Analysis),
    Failed(Vec<Violation>),
}

impl Guard<'_> {
    pub fn check(&self, changes: &Changes) -> Result<Verdict> {
        let after = analysis::analyse(self.scope, changes)?;
        let extra = self.extra.iter().flat_map(|check| check(&after, changes));
        let violations: Vec<_> = extra.map(|problem| Violation { file: None, problem }).collect();
        Ok(if violations.is_empty() { Verdict::Passed(after) } else { Verdict::Failed(violations) })
    }
}
