//! Follows values and exceptions from each tool's code to its SDK.

pub mod boundary;
mod catches;
pub mod client;
pub mod effects;
mod guards;
mod host;
mod judge;
pub mod library;
pub mod mishaps;
mod payload;
mod request;
pub mod route;
mod router;
pub mod servers;
mod subclasses;
pub mod transport;
pub mod types;
mod units;

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

pub use host::Machine;
pub use judge::{CAPTURE_IT, Remark};
pub use servers::may_hold_tools;
pub use units::{MAX_ROOT_DISTANCE, Sources, Units};

use self::route::Served;
use crate::base::outcome::Observation;
use crate::base::patterns::Patterns;
use crate::base::syntax::Language;
use crate::machine::ir::Module;
use crate::source::config::Config;
use crate::source::lang::semantics::prefilter;
use crate::source::lang::{self, Dialect, java, lower, python};
use crate::source::project::Projects;
use crate::source::skipped::Skipped;
use crate::source::{SourceFile, Span, Syntax, Tool};

/// The files of one language under one build file.
pub struct Package {
    /// An absolute path.
    pub root: PathBuf,
    /// The absolute paths that the user has named.
    pub named: Arc<[PathBuf]>,
    pub language: Language,
    pub files: Vec<Arc<SourceFile>>,
    pub excluded: Patterns,
}

#[derive(Debug, Default)]
pub struct Report {
    /// The files that were followed into, in scope or not.
    pub files: Vec<Arc<SourceFile>>,
    pub tools: Vec<Tool>,
    pub observations: Vec<Observation>,
    pub served: Vec<Served>,
    pub frames: Vec<crate::source::preview::Frames>,
    pub remarks: Vec<Remark>,
    pub config: Config,
    /// The writes to stdout that only a lifespan, a resource or a prompt leads to, and the calls on their way.
    pub in_hooks: Vec<Span>,
    pub skipped: Vec<Skipped>,
    /// Where a limit dropped something.
    pub gaps: Vec<Observation>,
    /// The absolute paths of the files that the tools need.
    pub imported: Vec<PathBuf>,
}

pub fn examine(package: &Package, sources: &Sources, projects: &Projects, previews: bool) -> Report {
    let language = package.language;
    let (runtime, dialect) = (lang::runtime(language), Dialect::of(language));
    let is_named = package.files.len() == 1;
    let read = |file: &Arc<SourceFile>| {
        let calls_tools = || !dialect.clients_import_sdk && client::may_call_tools(file);
        let may_be_needed = || {
            let signs = [servers::registering(language), &servers::SERVING];
            signs.iter().any(|signs| signs.may_be_in(&file.text))
                || servers::may_import_sdk(file)
                || servers::is_talking_launcher(file)
                || calls_tools()
        };
        let syntax = (is_named || prefilter(may_be_needed)).then(|| file.syntax())?;
        let is_entry = servers::is_entry(file);
        // A parser that gives up leaves no code in which a sign could show.
        let is_lost = matches!(&syntax, Syntax::TypeScript(own) if own.body.is_empty() && (own.too_deep || own.error_at.is_some()));
        let is_needed = is_named || is_entry || is_lost || servers::imports_sdk(file) || calls_tools();
        is_needed.then(|| (file.clone(), is_entry, read_alone(file, syntax, projects)))
    };
    let (mut units, mut entries, mut facts) =
        (units::Units::new(sources, package.root.clone()), Vec::new(), Vec::new());
    for (file, is_entry, (module, own)) in package.files.par_iter().filter_map(read).collect::<Vec<_>>() {
        let unit = units.add(file, module.into());
        entries.extend(is_entry.then_some(unit));
        facts.extend(own);
    }
    runtime.add_entries(&mut entries, &mut units, &package.named);
    let mut machine = Machine::new(host::Program::new(language, units, &package.files));
    machine.discover(&entries);
    // Following every import is slow, so it is only done for tools that were not found without it.
    if dialect.fills_tables_on_import && machine.host.registry.lacks_tools() {
        machine = Machine::new(host::Program::new(language, machine.host.units, &package.files));
        machine.host.registry.runs_imports = true;
        machine.discover(&entries);
    }
    facts.extend(machine.unregistered_tools(servers::Application::of(package, projects).as_ref()));
    let mut report = judge::examine(&mut machine, projects, previews);
    report.observations.append(&mut facts);
    report.gaps.extend(machine.host.runtime.unseen_tools(&machine, !report.tools.is_empty()));
    report.tools.retain(|tool| !package.excluded.cover(&tool.at.file));
    report.imported = runtime.needed_files(&report.tools, &mut machine.host.units);
    report.gaps.append(&mut machine.host.units.gaps);
    report.skipped.append(&mut machine.host.units.skipped);
    report.files = machine.host.units.all.iter().map(|unit| unit.file.clone()).collect();
    report
}

/// The file's code, and the facts that need no other file.
fn read_alone(file: &SourceFile, syntax: Syntax, projects: &Projects) -> (Module, Vec<Observation>) {
    let reads = client::unchecked_reads(file, &syntax);
    let (module, removed) = match syntax {
        Syntax::Python(ast) => (lower::python(file, &ast), python::api::removed(file, &ast.body, projects)),
        Syntax::Java(tree) => (lower::java(file, &tree), java::api::removed(file, &tree, projects)),
        Syntax::TypeScript(module) => (module, Vec::new()),
    };
    (module, reads.into_iter().chain(removed).collect())
}
