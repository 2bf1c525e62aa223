//! The built-in rewrites, held to the same guard as a model's.

use std::collections::BTreeSet;

use super::Case;
use crate::analysis::Analysis;
use crate::edit::Changes;
use crate::error::Result;
use crate::finding::Finding;
use crate::patch::{Guard, Mode, Verdict, Violation};
use crate::rewrite;

pub struct BuiltIn {
    /// The base with the rewrites, and its analysis, if any rewrite passed.
    pub passed: Option<(Changes, Analysis)>,
    pub refused: Vec<Violation>,
}

impl Case {
    /// Rewrites what is still wrong in `now`, the analysis of `base`. A file that the guard refuses costs no other.
    pub fn built_in(&self, now: &Analysis, base: &Changes) -> Result<BuiltIn> {
        let guard = Guard { scope: &self.scope, before: now, mode: Mode::Fix { targets: &[] }, extra: None };
        let (mut spared, mut refused) = (BTreeSet::new(), Vec::new());
        loop {
            let is_spared =
                |finding: &Finding| finding.at.iter().chain(&finding.related).any(|at| spared.contains(&at.file));
            let changes = rewrite::rewrite(&self.scope, base, &|finding| self.wants(finding) && !is_spared(finding))?;
            if changes == *base {
                return Ok(BuiltIn { passed: None, refused });
            }
            let violations = match guard.check(&changes)? {
                Verdict::Passed(after) => return Ok(BuiltIn { passed: Some((changes, after)), refused }),
                Verdict::Failed(violations) => violations,
            };
            let known = spared.len();
            spared.extend(violations.iter().filter_map(|violation| violation.file.clone()));
            refused.extend(violations);
            if spared.len() == known {
                return Ok(BuiltIn { passed: None, refused });
            }
        }
    }
}
