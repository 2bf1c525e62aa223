//! TypeScript and JavaScript, as ES modules and as CommonJS.
//!
//! An object literal is a map to the machine, and so is a `Map`. Results and content blocks are such literals too.

mod arrays;
pub mod client;
mod constants;
mod dropped;
pub mod files;
mod http;
mod interfaces;
mod json;
pub mod late;
mod library;
mod loggers;
pub mod lower;
mod methods;
pub mod modules;
mod off_wire;
mod parse;
mod promises;
mod routing;
mod runners;
pub mod semantics;
mod servers;
mod streams;
mod tasks;
pub mod tree;
mod unseen;
mod zod;

use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Dialect, Runtime};
use crate::base::outcome::{Confidence, Observation};
use crate::machine::ir::{CONSTRUCTOR, Expr, Extent, Function, Kind, Name};
use crate::machine::text::Text;
use crate::machine::value::{Arguments, ClassId, Closure, Record, RecordKind, Shape, Site, UnitId, Val};
use crate::machine::{self, Event, MethodCall, awaited};
use crate::source::SourceFile;
use crate::source::flow::boundary::Form;
use crate::source::flow::effects::Doubts;
use crate::source::flow::mishaps::Trouble;
use crate::source::flow::servers::Sign;
use crate::source::flow::types::own_exception;
use crate::source::flow::{Machine, Units};

pub struct TypeScript;

pub static DIALECT: Dialect = Dialect {
    awaits_results: true,
    writes_results_as_maps: true,
    handlers_are_lambdas: true,
    reads_give_undefined: true,
    connects_transports: true,
    imports_spell_files: true,
    may_load: modules::may_load,
    stdin: Some("process.stdin"),
    redirects: || ["stdout.write =", "stdout as any).write ="].map(Sign::tokens).into(),
    replaces_prints: || {
        let assigns = ["console.log =", "globalThis.console =", "global.console ="];
        let casts = ["console as any).log =", "as any).console ="];
        let helpers = ["Object.assign(console,", "defineProperty(console,"];
        let entries = ["console[", "console as any)["].map(|table| Sign::EntrySet(table.to_owned()));
        assigns.into_iter().chain(casts).chain(helpers).map(Sign::tokens).chain(entries).collect()
    },
    writes_at_load: || ["\nconsole.log(", "\nconsole.info(", "\ndotenv.config("].map(Sign::spelt).into(),
    launchers: &["index", "main", "cli"],
    print: "console.log(",
    reflects: &["readdir", "readdirSync", "glob", "default", "exports"],
    boundary: Some(Form::OwnGates),
    inherits_constructors: true,
    routes_by_any_code: true,
    ..Dialect::PLAIN
};

/// What the language keeps about one package.
#[derive(Default)]
pub struct State {
    resolver: modules::Resolver,
    /// For each `new Promise` whose function is running.
    promises: Vec<promises::Settled>,
    tasks: tasks::Results,
    late: late::Known,
    interfaces: interfaces::Known,
    pub constants: constants::Constants,
    /// The files whose async functions could not be followed.
    with_state_machines: FxHashSet<UnitId>,
}

impl Runtime for TypeScript {
    fn import(&self, machine: &mut Machine, unit: UnitId, path: &Name, hops: usize) -> Val {
        modules::import(machine, unit, path, hops)
    }

    fn unbound_name(&self, _: &mut Machine, _: UnitId, _: &Name) -> Option<Val> {
        None
    }

    fn load(&self, units: &mut Units, module: &Path) -> Option<UnitId> {
        units.load(module)
    }

    fn member(&self, machine: &mut Machine, object: &Shape, name: &Name) -> Option<Val> {
        Some(match (object, &**name) {
            (Shape::Module(file), _) => modules::member(machine, machine.frame.function.unit, file, name, 0),
            (Shape::Server(_), "server" | "experimental" | "tasks") => object.clone().into(),
            _ if http::is_marked(object) => http::member(object, name),
            (Shape::Class(class), "name") if !machine.has_field(*class, name) => {
                Text::of(&machine.classes[*class].definition.name).into()
            }
            (Shape::Function(closure), "name") => Text::of(&closure.function.name).into(),
            (Shape::List(_) | Shape::Text(_), "length") => Shape::Number(None).into(),
            (Shape::Record(schema), _) if zod::is_schema(schema) => zod::member(schema, name),
            (Shape::Record(map), _) if map.kind == RecordKind::Map => match map.get(name) {
                // Other code may have changed the members of an object that it shares.
                Some(value) if !map.exact => value.widened().counting(),
                Some(value) => {
                    value.reshaped(|own| if matches!(own, Shape::Absent) { Shape::Null } else { own.clone() })
                }
                None if map.exact && !map.fields.is_empty() => Shape::Null.into(),
                None => return None,
            },
            _ => return None,
        })
    }

    fn keyed(&self, machine: &mut Machine, object: &Shape, key: &Val) -> Option<Val> {
        routing::keyed(machine, object, key)
    }

    fn implementation(&self, machine: &mut Machine, declared: &Expr) -> Option<ClassId> {
        interfaces::only_class(machine, declared.last_name()?)
    }

    fn shows_its_client(&self, file: &SourceFile) -> bool {
        client::imports_sdk(file)
    }

    fn doubts_of_output(&self, machine: &Machine) -> Doubts {
        off_wire::doubts(machine)
    }

    fn method_value(&self, _: &mut Machine, mut methods: Vec<Rc<Closure>>) -> Option<Val> {
        methods.pop().map(|method| Shape::Function(method).into())
    }

    fn instantiate(&self, machine: &mut Machine, class: ClassId, arguments: &Arguments) -> Val {
        let lineage: Rc<[Name]> = machine.lineage(class).iter().cloned().chain(["Error".into()]).collect();
        // An exception with a constructor of its own makes its own words.
        let message =
            || arguments.positional.first().cloned().filter(|_| machine.methods(class, CONSTRUCTOR, None).is_none());
        own_exception(&lineage, message)
            .unwrap_or_else(|| machine.construct(class, RecordKind::Object(class), arguments, |own| own.clear()))
    }

    fn call_library(
        &self,
        machine: &mut Machine,
        path: &Name,
        name: &str,
        arguments: &Arguments,
        at: Extent,
    ) -> Option<Val> {
        Some(library::call(machine, path, name, arguments, at))
    }

    fn server_method(&self, machine: &mut Machine, call: MethodCall) -> Option<Val> {
        servers::method(machine, call)
    }

    fn library_method(&self, machine: &mut Machine, call: MethodCall) -> Option<Val> {
        promises::method(machine, call)
            .or_else(|| tasks::method(machine, call))
            .or_else(|| methods::changing(machine, call))
    }

    fn plain_method(&self, machine: &mut Machine, receiver: &Shape, call: MethodCall) -> Val {
        let plain = if http::is_marked(receiver) { &Shape::Unknown } else { receiver };
        http::method(receiver, call)
            .or_else(|| routing::method(machine, receiver, call))
            .unwrap_or_else(|| methods::reading(machine, plain, call))
    }

    fn is_outside_data(&self, shape: &Shape) -> bool {
        http::is_body(shape)
    }

    fn unseen_tools(&self, machine: &Machine, has_tools: bool) -> Option<Observation> {
        unseen::gap(machine, has_tools)
    }

    /// A promise of a promise is one promise.
    fn returned(&self, function: &Function, returns: Val) -> Val {
        let returns = http::handed_on(returns);
        if function.is_async { awaited(&returns) } else { returns }
    }

    fn sets_aside(&self, machine: &Machine, path: machine::Path) -> bool {
        streams::leaves_stdio(machine, path)
    }

    fn described(&self, tool: &Record) -> Record {
        servers::described(tool)
    }

    fn notice_list(&self, machine: &mut Machine, list: Site, answer: &Val, is_only: bool) {
        servers::notice_list(machine, list, answer, is_only);
    }

    fn notice(&self, machine: &mut Machine, event: Event) {
        match event {
            Event::Assigned { target, value, .. } if matches!(value.only(), Some(Shape::Server(_))) => {
                machine.notice_home(target, value);
            }
            // A module's variable often gets its client in `main`, or at the first call.
            Event::Assigned { target: target @ Expr { kind: Kind::Name(name), .. }, value, .. }
                if value.only().is_some_and(|own| own.object_class().is_some()) && is_unset_global(machine, name) =>
            {
                machine.store(target, value.clone(), false);
            }
            Event::Assigned { target: Expr { kind: Kind::Name(name), .. }, value, .. }
                if machine.frame.definition.is_none() =>
            {
                constants::notice(machine, name, value)
            }
            Event::Assigned { expr, value, .. } if !machine.is_starting => {
                dropped::notice_assignment(machine, expr, value)
            }
            Event::Evaluated(call, value) if let Some(table) = filled_table(machine, call, value) => {
                machine.store(table, value.clone(), false);
            }
            Event::Declared(statement) => modules::run_for_effect(machine, statement),
            Event::Evaluated(_, value) if !machine.is_starting && awaited(value).shapes().any(is_error_result) => {
                machine.note_mishap(machine.frame.statement, Trouble::DroppedResult, Confidence::Guess);
            }
            Event::Filled(object) if machine.is_starting => {
                object.fields.iter().for_each(|(_, value)| servers::notice_callback(machine, value));
            }
            _ => {}
        }
    }
}

/// The `table` of `Object.assign(table, handlers)`, which gave `value`.
fn filled_table<'e>(machine: &mut Machine, call: &'e Expr, value: &Val) -> Option<&'e Expr> {
    let Kind::Call(callee, arguments) = &call.kind else { return None };
    let assigns = matches!(&callee.kind, Kind::Member(owner, name) if &**name == "assign" && owner.is_named("Object"));
    let table = &arguments.first().filter(|_| assigns && value.holds_code())?.value;
    machine.evaluate(table).record().is_some_and(|own| own.kind == RecordKind::Map).then_some(table)
}

fn is_unset_global(machine: &Machine, name: &Name) -> bool {
    let module = machine.module_scopes.get(&machine.frame.function.unit).copied();
    machine.holder(name).filter(|scope| Some(*scope) == module && *scope != machine.frame.scope).is_some_and(|scope| {
        machine.scopes[scope].variables[name].shapes().all(|shape| matches!(shape, Shape::Unknown | Shape::Null))
    })
}

fn is_error_result(shape: &Shape) -> bool {
    let is_set = |flag: &Val| flag.shapes().any(|one| matches!(one, Shape::Bool(Some(true))));
    matches!(shape, Shape::Record(result) if result.get("content").is_some() && result.get("isError").is_some_and(is_set))
}
