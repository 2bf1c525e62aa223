//! Holds a model's code against the old code, and lets through only what was asked for.
//!
//! Each changed file becomes two lists of `steps`, which are lined up. A step that differs needs one of three reasons:
//!
//! 1. It only flags a failure that a finding is about (`flag`). That changes no behaviour.
//! 2. Another finding calls for it, and the function's work stays the same (`cure`).
//! 3. It is in code that the model was shown for a fault that the user described, where no form can tell the cure from harm.
//!
//! The last two are listed as changes of behaviour. With no reason, the reply is refused.

mod align;
mod callers;
mod cure;
mod dialect;
mod file;
mod flag;
mod form;
mod imports;
mod invented;
mod message;
mod remit;
mod sources;
mod steps;
mod syntax;
mod vocabulary;
mod way;
mod work;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use self::callers::Unread;
pub use self::dialect::Dialect;
use self::sources::Sources;
use self::syntax::{Syntax, holds};
use super::Violation;
use crate::base::edit::Changes;
use crate::base::finding::Finding;
use crate::base::syntax::{Language, MAX_DEPTH};
use crate::base::workers;
use crate::codemod::typescript::Package;
use crate::source::analysis::{Analysis, Scope};
use crate::source::project::Projects;
use crate::source::{Span, Tool};

#[derive(Default)]
pub struct Comparison {
    pub violations: Vec<Violation>,
    /// A whole sentence for each change that was asked for and is more than a flag.
    pub behaviour_changes: Vec<String>,
}

/// What the model was told and shown, as in `Mode::Reply`.
pub struct Brief<'a> {
    pub targets: &'a [Finding],
    pub suspects: &'a [String],
    pub shown: &'a [Span],
    pub is_described: bool,
}

/// What the model was asked about, in the old code.
struct Request<'a> {
    brief: Brief<'a>,
    suspect_code: Vec<Span>,
    tools: &'a [Tool],
}

/// The project before and after.
struct Sides<'a> {
    before: Sources<'a>,
    after: Sources<'a>,
    /// As they are after.
    tools: &'a [Tool],
    unread: Unread<'a>,
    projects: Projects<'a>,
    old: &'a Analysis,
    scripts: OnceCell<Package>,
}

pub fn compare(scope: &Scope, before: &Analysis, after: &Analysis, changes: &Changes, brief: Brief) -> Comparison {
    let differs = |path: &&PathBuf| after.files.get(*path).is_some_and(|new| new.text != before.files[*path].text);
    let changed: Vec<&PathBuf> =
        before.files.keys().filter(differs).filter(|path| Language::of(path).is_some()).collect();
    // Trees are followed by recursion, and only a worker has the stack for that.
    workers::run(|| {
        let projects = Projects::new(&scope.sdks, changes);
        let folder = |path: &&PathBuf| projects.package_root(path).or(path.parent().map(Path::to_owned));
        let unread = Unread::new(changed.iter().filter_map(folder).collect(), after);
        let (old, tools, scripts) = (before, &after.tools, OnceCell::new());
        let sides =
            Sides { before: Sources::of(old), after: Sources::of(after), tools, unread, projects, old, scripts };
        let whole = |path: &&PathBuf| Span { file: (*path).clone(), range: 0..before.files[*path].text.len() };
        let suspect_code = match brief.suspects {
            // The offer has kept the edits to what was shown.
            _ if brief.is_described => changed.iter().map(whole).collect(),
            [] => Vec::new(),
            suspects => [&remit::suspect_code(before, suspects), brief.shown].concat(),
        };
        let request = Request { brief, suspect_code, tools: &before.tools };
        let mut comparison = Comparison::default();
        for path in &changed {
            let Some((old, new)) = sides.before.root(path).zip(sides.after.root(path)) else { continue };
            if old.dialect().grammar_has_gaps
                && let Some(unread) = file::changed_near_error(old, new)
            {
                let problem =
                    format!("the code near {} cannot be compared, so no change to it can be checked.", unread.quoted());
                comparison.violations.push(Violation::of(path, problem));
                continue;
            }
            let account = file::account(old, new, &request, &sides);
            comparison
                .violations
                .extend(account.problems.iter().map(|problem| Violation::of(path, format!("{problem}."))));
            let changes = account.behaviour_changes.iter().map(|change| format!("{}: {change}.", path.display()));
            comparison.behaviour_changes.extend(changes);
        }
        if let Some(path) = [sides.after.too_deep(), sides.before.too_deep()].concat().first() {
            let problem =
                format!("the code is nested deeper than the limit of {MAX_DEPTH}, so no change can be checked.");
            comparison.violations = vec![Violation::of(path, problem)];
        }
        comparison
    })
}

impl Sides<'_> {
    /// As they were before, with their tests.
    fn scripts(&self) -> &Package {
        self.scripts.get_or_init(|| Package::new(self.old.files.values().chain(self.unread.files()).cloned()))
    }

    /// Whether it is the function of a tool, and no helper.
    fn is_handler(&self, function: Syntax) -> bool {
        let is_it = |span: &Span| {
            let starts_in = |code: Syntax| span.range.contains(&code.field("parameters").unwrap_or(code).range().start);
            span.file == function.file.path && starts_in(function) && !function.function().is_some_and(starts_in)
        };
        self.tools.iter().filter_map(|tool| tool.functions.first()).any(is_it)
    }

    /// Whether the name stands where a tool is registered.
    fn registers(&self, name: Syntax) -> bool {
        let mut spans = self.tools.iter().flat_map(|tool| &tool.registration);
        spans.any(|span| span.file == name.file.path && holds(&span.range, &name.range()))
    }
}
