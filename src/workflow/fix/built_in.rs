//! The built-in fixes, held to the guard. One fix may uncover the next, so they run in passes.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::edit::Changes;
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::codemod::patch::{Guard, Mode, Verdict, Violation};
use crate::codemod::{Codemod, Fix, Safety, Shelf};
use crate::source::analysis::Analysis;
use crate::source::project::Projects;
use crate::workflow::case::{Case, exact_identity, identity};

const MAX_PASSES: usize = 6;

/// Says whether the user wants this fix.
pub type Chooser<'c> = &'c mut dyn FnMut(&Finding, &Fix) -> bool;

#[derive(Default)]
pub struct BuiltIn {
    /// The base with the fixes, and its analysis, if any fix passed.
    pub passed: Option<(Changes, Analysis)>,
    /// What the fixes do and why, each clause once.
    effects: Vec<(&'static str, &'static str)>,
    /// The findings that got an unsafe fix, with its reason.
    pub hazards: Vec<(Finding, &'static str)>,
    pub refused: Vec<Violation>,
    /// The findings whose fix the user did not want.
    declined: Vec<Finding>,
    /// Those that were there at the start. A model may have fixed others before.
    found: Vec<Finding>,
}

impl Case {
    /// Fixes what is still wrong in `now`, the analysis of `base`.
    pub fn built_in(&self, now: &Analysis, base: &Changes, with_unsafe: bool, chooser: Chooser) -> Result<BuiltIn> {
        let (mut outcome, mut decided) = (BuiltIn::default(), Vec::<(Finding, bool)>::new());
        let mut declined = Vec::new();
        let shelf = Shelf::default();
        for pass in 0..MAX_PASSES {
            let (base, now) = outcome.passed.as_ref().map_or((base, now), |(changes, after)| (changes, after));
            let mut findings = self.faults(now);
            if pass == 0 {
                outcome.found.clone_from(&findings);
            }
            findings.retain(|finding| self.is_asked_for(finding));
            let projects = Projects::new(&self.scope.sdks, base);
            let codemod = Codemod::with_shelf(now, &projects, &shelf);
            let offered = findings.iter().zip(codemod.fixes(&findings, with_unsafe));
            let known: Vec<_> = {
                // Of two statements that are the same, the one that is still there may be the declined one.
                let mut earlier = FxHashMap::default();
                decided.iter().for_each(|(own, wanted)| *earlier.entry(exact_identity(own)).or_insert(true) &= wanted);
                findings.iter().map(|finding| earlier.get(&exact_identity(finding)).copied()).collect()
            };
            let mut is_wanted = |finding: &Finding, fix: &Fix, known: Option<bool>| {
                known.unwrap_or_else(|| {
                    let is_wanted = chooser(finding, fix);
                    decided.push((finding.clone(), is_wanted));
                    declined.extend((!is_wanted).then(|| finding.clone()));
                    is_wanted
                })
            };
            let chosen: Vec<_> = offered
                .zip(known)
                .filter_map(|((finding, fix), known)| {
                    Some((finding, fix.filter(|fix| is_wanted(finding, fix, known))?))
                })
                .collect();
            let written = codemod.write(&chosen.iter().map(|(_, fix)| fix).collect::<Vec<_>>());
            if written.is_empty() {
                break;
            }
            let changes: Changes = base.clone().into_iter().chain(written).collect();
            let guard = Guard { scope: &self.scope, before: now, mode: Mode::BuiltIn, extra: None };
            match guard.check(&changes)? {
                Verdict::Passed(after, _) => {
                    for (finding, fix) in &chosen {
                        let effect = (fix.effect(), fix.reason());
                        outcome.effects.extend((!outcome.effects.contains(&effect)).then_some(effect));
                        if let Safety::Unsafe(hazard) = fix.safety {
                            outcome.hazards.push(((*finding).clone(), hazard.reason()));
                        }
                    }
                    drop(chosen);
                    drop(codemod);
                    drop(projects);
                    outcome.passed = Some((changes, after));
                }
                Verdict::Failed(violations) => {
                    give_up(&mut decided, &violations);
                    outcome.refused.extend(violations);
                }
            }
        }
        Ok(BuiltIn { declined, ..outcome })
    }

    /// For each finding, why its fix is unsafe, if it has such a fix.
    pub fn hazards(&self, now: &Analysis, changes: &Changes, findings: &[Finding]) -> Vec<Option<&'static str>> {
        let projects = Projects::new(&self.scope.sdks, changes);
        let reason = |fix: Fix| if let Safety::Unsafe(hazard) = fix.safety { Some(hazard.reason()) } else { None };
        Codemod::new(now, &projects).fixes(findings, true).into_iter().map(|fix| fix.and_then(reason)).collect()
    }
}

/// Drops the fixes that have to do with the refused files, so that they cost no other. If none has, drops all.
fn give_up(decided: &mut [(Finding, bool)], violations: &[Violation]) {
    let is_suspect = |finding: &Finding| {
        let mut places = finding.at.iter().chain(&finding.related);
        places.any(|at| violations.iter().any(|violation| violation.file.as_ref() == Some(&at.file)))
    };
    let has_suspect = decided.iter().any(|(finding, is_wanted)| *is_wanted && is_suspect(finding));
    decided.iter_mut().for_each(|(finding, is_wanted)| *is_wanted &= has_suspect && !is_suspect(finding));
}

impl BuiltIn {
    pub fn is_written(&self) -> bool {
        !self.effects.is_empty()
    }

    /// Its own share of all that the patch has fixed.
    pub fn share_of(&self, fixed: &[Finding]) -> Vec<Finding> {
        let found: FxHashSet<_> = self.found.iter().map(identity).collect();
        fixed.iter().filter(|finding| found.contains(&identity(finding))).cloned().collect()
    }

    pub fn has_declined(&self, finding: &Finding) -> bool {
        self.declined.iter().any(|own| exact_identity(own) == exact_identity(finding))
    }

    /// Two sentences: what the patch does, and why.
    pub fn summary(&self) -> String {
        let (effects, reasons): (Vec<_>, Vec<_>) = self.effects.iter().copied().unzip();
        format!("The patch {}. Without it, {}.", effects.join("; it also "), reasons.join(", and "))
    }
}
