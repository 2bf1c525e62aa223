//! Fixes of TypeScript and JavaScript tools.
//!
//! A result is a plain object, so its flag is one more member, which any code that gets the object can see. `uses`
//! decides whether some does.

mod children;
mod commands;
mod declared;
mod flag;
mod gate;
mod globals;
mod helper;
mod literal;
mod loggers;
mod nodes;
mod package;
mod reshape;
mod roles;
mod streams;
mod structure;
mod style;
mod unmask;
mod uses;

use std::path::Path;
use std::sync::{Arc, OnceLock};

pub use helper::define;
pub use nodes::{Code, DECLARED_FUNCTIONS, LAMBDAS, SHELLS};
pub use package::{Package, is_load};
use rustc_hash::FxHashMap;
pub use uses::{Difference, Witness, witness};

use super::fix::{Change, Hazard, Safety};
use super::language::{Fixer, Rewrites};
use super::{Codemod, Fault, Way};
use crate::base::edit::Edit;
use crate::source::flow::route::Served;
use crate::source::{SourceFile, Span};

pub struct TypeScript;

impl Fixer for TypeScript {
    fn can_flag(&self, fault: &Fault, codemod: &Codemod) -> Option<Safety> {
        flag::can_flag(fault, codemod)
    }

    fn flag<'a>(&self, faults: &[&Fault<'a>], codemod: &Codemod<'a>) -> Vec<Change> {
        flag::flag(faults, codemod)
    }

    fn can_move(&self, fault: &Fault, codemod: &Codemod) -> Option<Safety> {
        streams::safety(fault, codemod)
    }

    fn to_stderr(&self, fault: &Fault, codemod: &Codemod) -> Option<Change> {
        streams::to_stderr(fault, codemod)
    }

    fn empty_input(&self, fault: &Fault, codemod: &Codemod) -> Option<Change> {
        children::empty_input(fault, codemod)
    }

    fn add_structure(&self, fault: &Fault, codemod: &Codemod) -> Option<(Change, Safety)> {
        structure::add(fault, codemod)
    }

    fn reshaping(&self, fault: &Fault, codemod: &Codemod) -> Safety {
        reshape::safety(fault, codemod)
    }

    fn rewrites(&self) -> Rewrites {
        Rewrites {
            reshape: reshape::reshape,
            say_so: reshape::say_so,
            show_cause: unmask::show_cause,
            unmask: unmask::unmask,
        }
    }

    fn completed(&self, file: &SourceFile, edits: Vec<Edit>) -> Vec<Edit> {
        edits.into_iter().map(|edit| globals::unshadowed(file, edit)).collect()
    }
}

/// The scripts of each package with tools. They are read when a fix first asks for them.
pub struct Packages<'a>(FxHashMap<&'a Path, Kept>);

#[derive(Default)]
struct Kept {
    scripts: OnceLock<Package>,
    /// The tests that listen to stdout.
    listeners: OnceLock<Vec<Arc<SourceFile>>>,
}

impl<'a> Packages<'a> {
    pub fn of(served: &'a [Served]) -> Self {
        let roots = served.chunk_by(|a, b| a.server.root.as_os_str() == b.server.root.as_os_str());
        Self(roots.map(|all| (&*all[0].server.root, Kept::default())).collect())
    }
}

impl Codemod<'_> {
    fn script(&self, span: &Span) -> Option<Code<'_>> {
        Some(Code::root(self.trees.file(&span.file)?).at(span.range.clone()))
    }

    fn scripts(&self, served: &Served) -> &Package {
        self.scripts_in(&served.server.root)
    }

    fn scripts_in(&self, root: &Path) -> &Package {
        let read = || Package::new(self.mentions.code(root).iter().cloned().chain(self.mentions.tests(root)));
        self.packages.0[root].scripts.get_or_init(read)
    }
}

/// What a statement returns or assigns. In a JSON-RPC response that is written out, its result.
fn value_at<'c>(statement: &Span, codemod: &'c Codemod) -> Option<Code<'c>> {
    let statement = codemod.script(statement)?;
    let frame =
        |it: Code<'c>| it.member("jsonrpc").and(it.member("result")).filter(|_| it.is(&["object"]))?.field("value");
    let sent = statement.first().filter(|it| it.is(&["call_expression"])).map(Code::arguments).unwrap_or_default();
    sent.into_iter().chain(statement.value()).find_map(|it| frame(it.bare())).or(statement.value())
}

fn safety_of(value: Code, difference: Difference, Way { served, route }: Way, codemod: &Codemod) -> Safety {
    let (mentions, root) = (&codemod.mentions, &*served.server.root);
    // Other packages may use a library that they share with this one.
    let is_shared = mentions.root_of(value.file) != Some(root);
    match witness(value, difference, &|| codemod.scripts(served)) {
        Some(Witness::ReadsFlag(_)) => Safety::Unsafe(Hazard::FlagIsRead),
        Some(Witness::GetsValue(_)) => Safety::Unsafe(Hazard::OtherCallers),
        Some(Witness::ReplacesFlag) => Safety::Unsafe(Hazard::FlagIsReplaced),
        Some(Witness::DeclaresType) => Safety::Unsafe(Hazard::TypeIsDeclared),
        None if is_shared || mentions.any_of(root, &["._registeredTools", "._requestHandlers"]) => {
            Safety::Unsafe(Hazard::OtherCallers)
        }
        None if mentions.any_of(root, &["new Proxy("]) && roles::has_proxy(codemod.scripts(served)) => {
            Safety::Unsafe(Hazard::OtherCallers)
        }
        None if route.is_failure && mentions.any_of(root, &["InMemoryTransport."]) => {
            Safety::Unsafe(Hazard::FlagIsRead)
        }
        None => Safety::Safe,
    }
}
