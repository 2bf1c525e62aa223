//! Java.

mod annotations;
pub mod api;
mod chains;
pub mod charset;
pub mod client;
pub mod effects;
pub mod imports;
pub mod jackson;
mod library;
pub mod lower;
mod methods;
mod mishaps;
pub mod scope;
mod search;
pub mod semantics;
mod servers;
mod signature;
mod streams;
pub mod types;
mod views;

use std::rc::Rc;
use std::sync::Arc;

pub use self::views::View;
use super::{Dialect, Runtime};
use crate::base::finding::Location;
use crate::base::outcome::Confidence;
use crate::machine::ir::{Expr, Extent, Function, Kind, Name, Parameter, Step, visit_statements};
use crate::machine::value::Site;
use crate::machine::value::{Arguments, ClassId, Closure, RecordKind, Shape, UnitId, Val};
use crate::machine::{Event, MethodCall};
use crate::source::SourceFile;
use crate::source::config::{self, ConfigFiles, Served};
use crate::source::contract::Layer;
use crate::source::contract::frame::Habits;
use crate::source::flow::boundary::Form;
use crate::source::flow::servers::{Application, Sign};
use crate::source::flow::types::own_exception;
use crate::source::flow::{Machine, Sources};
use serde_json::Value;

pub struct Java;

pub static DIALECT: Dialect = Dialect {
    awaits_results: true,
    streams_follow_locale: Some("before Java 18, "),
    redirects: || vec![Sign::tokens(".setOut(")],
    tool_marks: &["@Tool", "@McpTool", "@MCPTool"],
    code_folder: "src/main/java",
    unread_folders: &["src/main/kotlin", "src/main/groovy", "src/main/scala"],
    hooks: &["McpResource", "McpPrompt", "PostConstruct"],
    hooks_are_scanned: true,
    boundary: Some(Form::Class),
    has_only_classes: true,
    has_checked_exceptions: true,
    fills_trees_by: Some(".put"),
    gives_null: &[".orElse(null)"],
    takes_schema_as_text: true,
    spells_out_entries: true,
    server_factory: Some("McpServer."),
    ..Dialect::PLAIN
};

impl Runtime for Java {
    fn register_declared(&self, machine: &mut Machine, entries: &[UnitId]) {
        machine.register_annotated(entries);
    }

    fn register_rest(&self, machine: &mut Machine, entries: &[UnitId]) {
        machine.register_reflected(entries);
    }

    fn starts_server(&self, _: &Machine, app: &Application) -> bool {
        app.has_code("main", "void main(") && app.has_code("McpServer", "McpServer.")
    }

    fn check_config<'a>(&self, machine: &'a Machine, files: &'a ConfigFiles<'a>, served: Served) -> Option<Confidence> {
        config::console(files, machine.host.files, served)
    }

    fn streams_in_locale(
        &self,
        machine: &Machine,
        dispatchers: &[&SourceFile],
        has_words: bool,
    ) -> [Option<Location>; 2] {
        let (output, input) = charset::in_locale(machine.host.files, dispatchers);
        [output.filter(|_| has_words), input]
    }

    fn import(&self, machine: &mut Machine, unit: UnitId, path: &Name, _hops: usize) -> Val {
        own_name(machine, unit, path).unwrap_or_else(|| Shape::External(path.clone()).into())
    }

    fn definition(
        &self,
        machine: &mut Machine,
        tool: &Closure,
        registered: Site,
        layer: Layer,
        _: &Habits,
        _: bool,
    ) -> Option<(Value, Value)> {
        matches!(layer, Layer::HighLevel | Layer::ToolCallback).then(|| machine.java_definition(tool, registered))
    }

    /// A class of the same package, or a name that comes with a star import.
    fn unbound_name(&self, machine: &mut Machine, unit: UnitId, name: &Name) -> Option<Val> {
        let is_known = |value: &Val| !matches!(value.only(), Some(Shape::External(_) | Shape::Unknown));
        own_name(machine, unit, name).or_else(|| {
            machine.star_imports(unit, name).iter().map(|path| machine.resolve(unit, path, 1)).find(is_known)
        })
    }

    fn method_value(&self, _: &mut Machine, methods: Vec<Rc<Closure>>) -> Option<Val> {
        Some(Val::any_of(methods.into_iter().map(|method| Shape::Function(method).into())))
    }

    fn choose_overloads(&self, all: &mut Vec<Rc<Closure>>, arguments: &Arguments) {
        if arguments.open {
            return;
        }
        let takes = |one: &Rc<Closure>| one.function.parameters.len() == arguments.positional.len();
        let suits = |one: &Rc<Closure>| {
            one.function.parameters.iter().zip(&arguments.positional).all(|(parameter, value)| fits(parameter, value))
        };
        for test in [&takes as &dyn Fn(&Rc<Closure>) -> bool, &suits] {
            if all.iter().any(test) {
                all.retain(test);
            }
        }
    }

    fn instantiate(&self, machine: &mut Machine, class: ClassId, arguments: &Arguments) -> Val {
        own_exception(&machine.lineage(class), || arguments.positional.first().cloned()).unwrap_or_else(|| {
            let kind =
                machine.result_base(class).map_or(RecordKind::Object(class), |name| RecordKind::Result(name.into()));
            // Lombok writes a constructor for every field, or for those that have no value yet.
            machine.construct(class, kind, arguments, |fields| {
                fields.retain(|(name, ..)| name.contains(char::is_lowercase));
                let takes_all = fields.len() == arguments.positional.len();
                fields.retain(|(_, value, _)| takes_all || value.is_none());
            })
        })
    }

    fn call_library(
        &self,
        machine: &mut Machine,
        path: &Name,
        name: &str,
        arguments: &Arguments,
        at: Extent,
    ) -> Option<Val> {
        machine.call_java(path, name, arguments, at)
    }

    fn server_method(&self, machine: &mut Machine, call: MethodCall) -> Option<Val> {
        machine.java_server_method(call)
    }

    fn library_method(&self, machine: &mut Machine, call: MethodCall) -> Option<Val> {
        methods::on_whole(machine, call)
    }

    fn plain_method(&self, machine: &mut Machine, receiver: &Shape, call: MethodCall) -> Val {
        methods::reading(machine, receiver, call)
    }

    /// One module of a build may declare what the others implement.
    fn other_files<'a>(&self, sources: &'a Sources) -> &'a [Arc<SourceFile>] {
        sources.in_scope
    }

    fn notice_method(&self, machine: &mut Machine, call: MethodCall) {
        machine.note_given_stdout(call);
        machine.note_outside_call(call);
        machine.note_written(call);
        machine.note_verdict(call);
    }

    fn notice_call(&self, machine: &mut Machine, function: &Closure, arguments: &Arguments) {
        machine.follow_into_writer(function, arguments);
    }

    fn notice(&self, machine: &mut Machine, event: Event) {
        match event {
            Event::Evaluated(expr, _) => machine.note_inserted_view(expr),
            Event::Assigned { target: Expr { kind: Kind::Name(name), .. }, expr, .. } => {
                machine.note_assigned_view(name, expr);
                machine.note_process(name, expr);
            }
            Event::Caught { body, catch } => machine.note_null_reason(body, catch),
            _ => {}
        }
    }
}

/// The project's class, nested class or static member with this dotted name.
fn own_name(machine: &mut Machine, unit: UnitId, dotted: &str) -> Option<Val> {
    let names: Vec<&str> = dotted.split('.').collect();
    let outermost = names.iter().position(|name| name.starts_with(char::is_uppercase))?;
    let file = machine.host.units.java_class(unit, &names[..=outermost].join("."))?;
    let scope = machine.module_scope(file);
    let class = machine.scopes[scope].variables.get(names[outermost])?.clone();
    Some(names[outermost + 1..].iter().fold(class, |owner, name| machine.member(&owner, &Name::from(*name))))
}

fn fits(parameter: &Parameter, value: &Val) -> bool {
    let Some(declared) = parameter.declared.as_ref().and_then(Expr::last_name) else { return true };
    match value.only() {
        Some(Shape::Text(_)) => matches!(&**declared, "String" | "CharSequence" | "Object" | "T"),
        Some(Shape::Cause) => declared.ends_with("Exception") || matches!(&**declared, "Throwable" | "Object"),
        Some(Shape::Bool(_)) => declared.eq_ignore_ascii_case("boolean"),
        Some(Shape::List(_) | Shape::Record(_) | Shape::Number(_)) => &**declared != "String",
        _ => true,
    }
}

/// The type of a local variable that the function declares once.
fn declared_type<'f>(function: &'f Function, variable: &str) -> Option<&'f Expr> {
    let mut all = Vec::new();
    visit_statements(&function.body.statements, &mut |statement| {
        if let Step::Assign { target, declared: Some(declared), .. } = &statement.step {
            all.extend(target.is_named(variable).then_some(declared));
        }
    });
    all.pop().filter(|_| all.is_empty())
}
