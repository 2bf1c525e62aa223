//! Built-in fixes, made on demand from what the analysis knows of a finding.
//!
//! A safe fix changes the error flag of failing calls and nothing else, moves stray output to stderr, or repairs code
//! that cannot start or a call that always fails. It is safe by its form: a failure stays an ordinary value until it
//! has left the tool. Any other fix is unsafe, and says why.

mod bodies;
mod client;
mod config;
mod fix;
mod java;
mod language;
mod mentions;
pub mod migrate;
pub mod patch;
mod proof;
mod python;
mod schema;
mod shelf;
mod site;
mod template;
mod typescript;
mod value_test;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub use fix::{Fix, Safety};
pub use mentions::Mentions;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
pub use shelf::Shelf;

use self::fix::{Change, Form, Hazard};
use self::language::{Rewrite, fixer};
use self::site::{Site, Trees};
use crate::base::edit::{self, Changes, Edit};
use crate::base::finding::{Finding, Severity};
use crate::base::outcome::wording;
use crate::base::syntax::Language;
use crate::base::workers;
use crate::rules::RuleId;
use crate::source::analysis::Analysis;
use crate::source::contract::Sdk;
use crate::source::flow::route::{Payload, Route, Served};
use crate::source::project::Projects;
use crate::source::{SourceFile, Span};

/// What a tool says in place of an empty result, as a literal of each language.
const NOTHING: &str = "\"No results.\"";

pub struct Codemod<'a> {
    analysis: &'a Analysis,
    projects: &'a Projects<'a>,
    trees: Trees<'a>,
    mentions: Mentions<'a>,
    bodies: bodies::Bodies,
    styles: python::Styles,
    obstacles: python::Obstacles,
    readers: python::Readers<'a>,
    packages: typescript::Packages<'a>,
    routes: FxHashMap<&'a Span, Vec<Way<'a>>>,
    /// The changes that mend all the findings of a rule in a file at once.
    whole_files: Mutex<FxHashMap<(PathBuf, usize), Arc<Change>>>,
}

/// One tool that a statement serves, and how.
#[derive(Clone, Copy)]
struct Way<'a> {
    served: &'a Served,
    route: &'a Route,
}

/// A finding in source, with each way from it to an SDK.
#[derive(Clone)]
struct Fault<'a> {
    rule: RuleId,
    is_sure: bool,
    is_in_tool: bool,
    statement: Span,
    file: &'a SourceFile,
    ways: Vec<Way<'a>>,
}

impl<'a> Codemod<'a> {
    pub fn new(analysis: &'a Analysis, projects: &'a Projects<'a>) -> Self {
        Self::with_shelf(analysis, projects, &Shelf::default())
    }

    /// For one of several passes, which share what they read from disk.
    pub fn with_shelf(analysis: &'a Analysis, projects: &'a Projects<'a>, shelf: &Shelf) -> Self {
        let mut routes = FxHashMap::<_, Vec<_>>::default();
        for served in &analysis.served {
            served
                .routes
                .iter()
                .for_each(|route| routes.entry(&route.statement).or_default().push(Way { served, route }));
        }
        let (trees, mentions) = (Trees::new(&analysis.files), Mentions::new(analysis, shelf));
        let (bodies, styles, obstacles, readers, whole_files) = Default::default();
        let packages = typescript::Packages::of(&analysis.served);
        Self { analysis, projects, trees, mentions, bodies, styles, obstacles, readers, packages, routes, whole_files }
    }

    /// The fix for each finding that has one. An unsafe one is only worked out `with_unsafe`.
    pub fn fixes(&self, findings: &[Finding], with_unsafe: bool) -> Vec<Option<Fix<'a>>> {
        let fix = |finding| self.config_fix(finding).or_else(|| self.fix(&self.fault(finding)?, with_unsafe));
        let fixes = workers::run(|| findings.par_iter().map(fix).collect::<Vec<_>>());
        fixes.into_iter().map(|fix| fix.filter(|fix| with_unsafe || fix.safety == Safety::Safe)).collect()
    }

    fn fault(&self, finding: &Finding) -> Option<Fault<'a>> {
        let at = finding.at.as_ref()?;
        let statement = Span { file: at.file.clone(), range: at.range.clone()? };
        Some(Fault {
            rule: RuleId::of(finding)?,
            is_sure: finding.severity == Severity::Error,
            file: self.trees.file(&at.file)?,
            is_in_tool: !finding.tools.is_empty() || self.analysis.in_hooks.contains(&statement),
            ways: self.routes.get(&statement).cloned().unwrap_or_default(),
            statement,
        })
    }

    fn fix(&self, fault: &Fault<'a>, with_unsafe: bool) -> Option<Fix<'a>> {
        let (language, is_java) = (fixer(fault.file.language), fault.file.language == Language::Java);
        let edits = |form, safety, change: Change| {
            (!change.is_empty()).then_some(Fix { form, safety, change: Some(Arc::new(change)), fault: fault.clone() })
        };
        let whole_file = |form, safety, make: &dyn Fn() -> Vec<Edit>| {
            let (key, made) = ((fault.file.path.clone(), fault.rule as usize), || {
                self.whole_files.lock().unwrap_or_else(PoisonError::into_inner)
            });
            let known = made().get(&key).cloned();
            let change = known.unwrap_or_else(|| {
                let change = Arc::new(make().into_iter().map(|edit| (fault.file.path.clone(), edit)).collect());
                made().entry(key).or_insert(change).clone()
            });
            (!change.is_empty()).then(|| Fix { form, safety, change: Some(change), fault: fault.clone() })
        };
        let each_way = |plan: Rewrite| {
            // A statement that serves two kinds of server needs a form that is right for both.
            let (site, mut kinds) = (self.site(&fault.statement)?, fault.ways.clone());
            kinds.dedup_by_key(|way| (way.served.target, way.served.layer));
            let mut plans = kinds.into_iter().map(|way| plan(&site, way, self));
            let first = plans.next()??;
            plans.all(|other| other.as_ref() == Some(&first)).then_some(first)
        };
        let is_failure = !fault.ways.is_empty() && fault.ways.iter().all(|way| way.route.is_failure);
        match fault.rule {
            RuleId::StdoutPollution => {
                let safety = language.can_move(fault, self)?;
                Some(Fix { form: Form::Stderr, safety, change: None, fault: fault.clone() })
            }
            RuleId::RemovedApi if is_java => {
                let site = self.site(&fault.statement)?;
                let version = || self.projects.target(site.file, Sdk::official(site.file.language)).version;
                whole_file(Form::CurrentApi, Safety::Safe, &|| migrate::java::repair(site.file, site.tree, version()))
            }
            RuleId::ErrorAsSuccess | RuleId::WrongShape | RuleId::OutputSchema if is_failure => {
                (fault.is_sure || with_unsafe).then_some(())?;
                let mut fault = fault.clone();
                fault.ways.retain(|way| way.route.is_refused == (fault.rule != RuleId::ErrorAsSuccess));
                // "Invalid JSON" from a shared helper is a failure of one tool, and the verdict of another.
                let is_verdict = |way: &Way| {
                    !way.route.is_sure
                        && matches!(&way.route.payload, Payload::Text { prefix, .. } if wording::gives_verdict(prefix))
                };
                let is_sure = fault.is_sure && !fault.ways.iter().any(is_verdict);
                (is_sure || with_unsafe).then_some(())?;
                // Another tool may make the failure a part of its answer, which then stays an answer.
                fault.ways.retain(|way| way.route.is_sure || !fault.is_sure);
                let is_joined =
                    |way: &Way| way.route.sources.is_empty() && matches!(way.route.payload, Payload::Text { .. });
                if !fault.ways.iter().all(is_joined) {
                    fault.ways.retain(|way| !is_joined(way));
                }
                let safety = language.can_flag(&fault, self)?;
                let safety = if is_sure { safety } else { Safety::Unsafe(Hazard::MayBeAnAnswer) };
                Some(Fix { form: Form::Flag, safety, change: None, fault })
            }
            RuleId::WrongShape if fault.is_sure => {
                let safety = language.reshaping(fault, self);
                (with_unsafe || safety == Safety::Safe).then_some(())?;
                edits(Form::Reshape, safety, each_way(language.rewrites().reshape)?)
            }
            RuleId::OutputSchema => {
                let (change, safety) = language.add_structure(fault, self)?;
                edits(Form::Structure, safety, change)
            }
            _ if !with_unsafe => None,
            RuleId::StdinInherited => {
                edits(Form::EmptyInput, Safety::Unsafe(Hazard::ChildMayAsk), language.empty_input(fault, self)?)
            }
            RuleId::InputSchema => {
                let site = self.site(&fault.statement)?;
                edits(Form::Schema, Safety::Unsafe(Hazard::ChangesSchema), site.change(schema::repair(&site)?))
            }
            RuleId::UncheckedClientResult => {
                let site = self.site(&fault.statement)?;
                let change = site.change(client::check_reads(site.file, site.tree, self.projects));
                edits(Form::ClientChecks, Safety::Unsafe(Hazard::ClientRaises), change)
            }
            RuleId::UnregisteredTool if fault.is_sure && is_java => {
                edits(Form::Register, Safety::Unsafe(Hazard::OffersTool), java::register(&fault.statement, self)?)
            }
            RuleId::Encoding => {
                edits(Form::Recode, Safety::Unsafe(Hazard::ChangesBytes), language.recode(fault, self)?)
            }
            RuleId::HiddenError if fault.is_sure => {
                let change = each_way(language.rewrites().unmask)?;
                edits(Form::Unmask, Safety::Unsafe(Hazard::ShowsException), change)
            }
            RuleId::EmptyResult | RuleId::NoReply | RuleId::SwallowedException => {
                let follows_trouble = is_failure || fault.ways.iter().any(|way| way.route.follows_trouble);
                if follows_trouble || fault.rule == RuleId::SwallowedException {
                    let change = each_way(language.rewrites().show_cause)?;
                    return edits(Form::Unmask, Safety::Unsafe(Hazard::ShowsException), change)
                        .filter(|_| fault.is_sure);
                }
                let change = each_way(language.rewrites().say_so)?;
                edits(Form::SaySo, Safety::Unsafe(Hazard::AddsWords), change)
            }
            _ => None,
        }
    }

    /// The new text of each file that these fixes change. A fix that collides with one before it is left out, and can
    /// be made again from the new text.
    pub fn write(&self, fixes: &[&Fix<'a>]) -> Changes {
        workers::run(|| {
            let flagged = |language| {
                let own = fixes.iter().filter(|fix| fix.form == Form::Flag && fix.fault.file.language == language);
                own.map(|fix| &fix.fault).collect::<Vec<_>>()
            };
            let flags: Vec<Change> =
                Language::ALL.into_iter().flat_map(|it| fixer(it).flag(&flagged(it), self)).collect();
            let change = |fix: &&Fix<'a>| match fix.form {
                Form::Stderr => fixer(fix.fault.file.language).to_stderr(&fix.fault, self).map(Arc::new),
                _ => fix.change.clone(),
            };
            let changes: Vec<_> = fixes.par_iter().filter_map(|fix| Some((fix.form, change(fix)?))).collect();
            // Code that does not compile comes first. Wrapping a handler moves all its lines, so it comes last.
            let of = |wanted: fn(Form) -> bool| changes.iter().filter(move |own| wanted(own.0)).map(|own| &*own.1);
            let others = of(|form| !matches!(form, Form::CurrentApi | Form::Unmask));
            let all =
                of(|form| form == Form::CurrentApi).chain(&flags).chain(others).chain(of(|form| form == Form::Unmask));
            without_collisions(all).into_par_iter().filter_map(|(path, edits)| self.edited(path, edits)).collect()
        })
    }

    fn edited(&self, path: &Path, edits: Vec<Edit>) -> Option<(PathBuf, String)> {
        let Some(file) = self.analysis.files.get(path) else {
            let before = self.analysis.config.texts.get(path).map_or("", String::as_str);
            return Some((path.to_owned(), edit::apply(before, &edits)?));
        };
        let edits = fixer(file.language).completed(file, edits);
        Some((path.to_owned(), edit::apply(&file.text, &edits).filter(|after| *after != file.text)?))
    }

    fn site(&self, span: &Span) -> Option<Site<'_>> {
        self.trees.site(&span.file, span.range.clone())
    }

    fn file(&self, span: &Span) -> &'a SourceFile {
        self.trees.file(&span.file).expect("a span lies in an analysed file")
    }

    /// What a verdict may rest on.
    fn bare_code(&self, span: &Span) -> String {
        self.file(span).semantics().without_comments(span.range.clone())
    }

    fn code(&self, span: &Span) -> &'a str {
        &self.file(span).text[span.range.clone()]
    }
}

fn without_collisions<'c>(changes: impl Iterator<Item = &'c Change>) -> BTreeMap<&'c Path, Vec<Edit>> {
    let mut accepted: BTreeMap<&Path, Vec<Edit>> = BTreeMap::new();
    let (mut by_place, mut seen) = (BTreeMap::<&Path, BTreeMap<_, &Edit>>::new(), FxHashSet::default());
    for change in changes.filter(|change| seen.insert(std::ptr::from_ref(*change))) {
        let collides = |(path, new): &(PathBuf, Edit)| {
            let before = by_place.get(&**path).into_iter().flat_map(|old| old.range(..(new.range.end, 0)).rev());
            before.take_while(|(_, old)| old.overlaps(new)).any(|(_, old)| *old != new)
        };
        if !change.iter().any(collides) {
            for (path, edit) in change {
                by_place.entry(path).or_default().insert((edit.range.start, edit.range.end), edit);
                accepted.entry(path).or_default().push(edit.clone());
            }
        }
    }
    accepted
}
