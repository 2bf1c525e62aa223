//! One folder for each language: how its code is lowered to the IR, and what its names and libraries mean.

mod dialect;
pub mod java;
pub mod lower;
pub mod python;
pub mod semantics;
pub mod typescript;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

pub use self::dialect::{Dialect, SignsByLanguage};
pub use self::java::View;
use super::config::{ConfigFiles, Served};
use super::flow::effects::Doubts;
use super::flow::servers::Application;
use super::{SourceFile, Tool};
use crate::base::finding::Location;
use crate::base::outcome::{Confidence, Observation};
use crate::base::syntax::Language;
use crate::machine::ir::{Expr, Extent, Function, Name, Operator};
use crate::machine::value::{Arguments, ClassId, Closure, Pending, Record, Shape, Site, UNKNOWN, UnitId, Val};
use crate::machine::{Event, MethodCall};
use crate::source::contract::Layer;
use crate::source::contract::frame::Habits;
use crate::source::flow::{Machine, Sources, Units};
use serde_json::Value;

pub fn runtime(language: Language) -> &'static dyn Runtime {
    match language {
        Language::Python => &python::Python,
        Language::Java => &java::Java,
        Language::TypeScript => &typescript::TypeScript,
    }
}

/// The part of [`Host`](crate::machine::Host) that differs by language. A method of the same name is described there.
#[allow(unused_variables)]
pub trait Runtime {
    fn import(&self, machine: &mut Machine, unit: UnitId, path: &Name, hops: usize) -> Val;

    fn unbound_name(&self, machine: &mut Machine, unit: UnitId, name: &Name) -> Option<Val>;

    fn method_value(&self, machine: &mut Machine, methods: Vec<Rc<Closure>>) -> Option<Val>;

    fn instantiate(&self, machine: &mut Machine, class: ClassId, arguments: &Arguments) -> Val;

    /// `name` is the last part of `path`. With `None`, the function is treated like any unknown one.
    fn call_library(
        &self,
        machine: &mut Machine,
        path: &Name,
        name: &str,
        arguments: &Arguments,
        at: Extent,
    ) -> Option<Val>;

    /// A method of a server, or of an object that may be one.
    fn server_method(&self, machine: &mut Machine, call: MethodCall) -> Option<Val>;

    fn library_method(&self, machine: &mut Machine, call: MethodCall) -> Option<Val>;

    fn plain_method(&self, machine: &mut Machine, receiver: &Shape, call: MethodCall) -> Val;

    fn load(&self, units: &mut Units, module: &Path) -> Option<UnitId> {
        None
    }

    fn member(&self, machine: &mut Machine, object: &Shape, name: &Name) -> Option<Val> {
        None
    }

    fn keyed(&self, machine: &mut Machine, object: &Shape, key: &Val) -> Option<Val> {
        None
    }

    fn choose_overloads(&self, functions: &mut Vec<Rc<Closure>>, arguments: &Arguments) {}

    fn call_pending(&self, machine: &mut Machine, pending: &Pending, arguments: &Arguments, at: Extent) -> Val {
        UNKNOWN
    }

    /// Whether the project's own method only hands the call on to the library's.
    fn hands_on(&self, machine: &mut Machine, call: MethodCall) -> bool {
        false
    }

    fn operate(&self, operator: Operator, left_expr: &Expr, left: Val, right: Val) -> Val {
        UNKNOWN
    }

    /// Where a class may have subclasses, if it has none in its own package.
    fn other_files<'a>(&self, sources: &'a Sources) -> &'a [Arc<SourceFile>] {
        &[]
    }

    fn returned(&self, function: &Function, returns: Val) -> Val {
        returns
    }

    fn sets_aside(&self, machine: &Machine, path: crate::machine::Path) -> bool {
        false
    }

    /// The writes to stdout, and the calls on their way, that may not run on stdio. All code has run by then.
    fn doubts_of_output(&self, machine: &Machine) -> Doubts {
        Doubts::default()
    }

    /// Whether a file that calls tools surely does so on an SDK's client, and not on a wrapper that checks the result.
    fn shows_its_client(&self, file: &SourceFile) -> bool {
        true
    }

    /// Whether it is data from another service, as that sent it.
    fn is_outside_data(&self, shape: &Shape) -> bool {
        false
    }

    /// The gap for a package whose server has tools that were not found.
    fn unseen_tools(&self, machine: &Machine, has_tools: bool) -> Option<Observation> {
        None
    }

    /// The object of a library that a declared type stands for.
    fn declared_object(&self, machine: &mut Machine, declared: &Expr) -> Option<Val> {
        None
    }

    /// The class that objects of a type most likely have, where that type is no class itself.
    fn implementation(&self, machine: &mut Machine, declared: &Expr) -> Option<ClassId> {
        None
    }

    /// The description and the input schema that the SDK draws from a tool's function.
    fn definition(
        &self,
        machine: &mut Machine,
        tool: &Closure,
        registered: Site,
        layer: Layer,
        habits: &Habits,
        previews: bool,
    ) -> Option<(Value, Value)> {
        None
    }

    /// Adds the files with tools that the walk of `named` has passed over.
    fn add_entries(&self, entries: &mut Vec<UnitId>, units: &mut Units, named: &[PathBuf]) {}

    /// Registers the tools that a framework finds by itself.
    fn register_declared(&self, machine: &mut Machine, entries: &[UnitId]) {}

    /// Registers the tools that only show once all others are known.
    fn register_rest(&self, machine: &mut Machine, entries: &[UnitId]) {}

    /// Whether the application starts a server itself. A library leaves its tools to others.
    fn starts_server(&self, machine: &Machine, app: &Application) -> bool {
        !machine.host.effects.serves.is_empty()
    }

    /// The absolute paths of the files that stop the server if they are broken, although no value leads there.
    fn needed_files(&self, tools: &[Tool], units: &mut Units) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Reports the faults of the package's config. Gives how sure that makes it that the server is on stdio.
    fn check_config<'a>(&self, machine: &'a Machine, files: &'a ConfigFiles<'a>, served: Served) -> Option<Confidence> {
        None
    }

    /// Where a hand-written server writes in the locale's encoding, and where it reads in it.
    fn streams_in_locale(
        &self,
        machine: &Machine,
        dispatchers: &[&SourceFile],
        has_words: bool,
    ) -> [Option<Location>; 2] {
        [None, None]
    }

    /// Whether the type is one of the SDKs' helpers for media, or the alias of a union with one.
    fn is_media(&self, machine: &mut Machine, declared: &Expr) -> bool {
        false
    }

    /// The entry in the tool list for a map with a name and an input schema.
    fn described(&self, tool: &Record) -> Record {
        tool.clone()
    }

    /// The handler of `tools/list` at `list` has given this. `is_only`: the package has no other.
    fn notice_list(&self, machine: &mut Machine, list: Site, answer: &Val, is_only: bool) {}

    fn notice(&self, machine: &mut Machine, event: Event) {}

    /// A method is about to be called, of the project or of a library.
    fn notice_method(&self, machine: &mut Machine, call: MethodCall) {}

    /// A function of the project is about to be called.
    fn notice_call(&self, machine: &mut Machine, function: &Closure, arguments: &Arguments) {}
}
