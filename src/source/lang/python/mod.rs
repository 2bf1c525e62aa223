//! Python.

pub mod api;
mod boto3;
pub mod charset;
mod children;
pub mod client;
pub mod editing;
pub mod false_tests;
mod library;
pub mod lower;
mod methods;
mod modules;
mod needs;
pub mod objects;
mod plugins;
pub mod search;
pub mod semantics;
mod serialiser;
mod servers;
mod signature;
pub mod streams;
mod timeouts;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Dialect, Runtime};
use crate::base::finding::Location;
use crate::base::outcome::Confidence;
use crate::base::syntax::last_name;
use crate::machine::ir::{CONSTRUCTOR, Expr, Extent, Kind, Name, Operator};
use crate::machine::text::Text;
use crate::machine::value::Site;
use crate::machine::value::{Arguments, ClassId, Closure, Pending, RecordKind, Shape, UNKNOWN, UnitId, Val};
use crate::machine::{Event, MethodCall};
use crate::source::config::{self, ConfigFiles, Served};
use crate::source::contract::Layer;
use crate::source::contract::frame::Habits;
use crate::source::contract::python::MEDIA;
use crate::source::flow::boundary::Form;
use crate::source::flow::servers::Sign;
use crate::source::flow::types::own_exception;
use crate::source::flow::{Machine, Units};
use crate::source::sdk::is_of_python_sdk;
use crate::source::{SourceFile, Tool};
use serde_json::Value;

pub struct Python;

pub static DIALECT: Dialect = Dialect {
    sends_nulls: true,
    has_stdio_launcher: true,
    imports_spell_files: true,
    stdin: Some("sys.stdin"),
    buffers_stdout: true,
    streams_follow_locale: Some(""),
    redirects: || {
        ["sys.stdout = sys.stderr", "redirect_stdout(", "builtins.print =", "= sys.stdout, sys.stderr"]
            .map(Sign::spelt)
            .into()
    },
    writes_at_load: || {
        let spelt = ["\nprint(", "=sys.stdout", "dictConfig(", "fileConfig(", "RichHandler(", "structlog."];
        spelt.map(Sign::spelt).into_iter().chain([Sign::tokens("(sys.stdout")]).collect()
    },
    index_file: "__init__",
    launchers: &["main", "__main__", "cli", "run"],
    reflects: &["getattr"],
    boundary: Some(Form::Functions),
    inherits_constructors: true,
    import_leads: &["from ", "import ", ", "],
    clients_import_sdk: true,
    fills_tables_on_import: true,
    hooks: &[
        "resource",
        "prompt",
        "completion",
        "list_tools",
        "list_resources",
        "read_resource",
        "list_prompts",
        "get_prompt",
    ],
    ..Dialect::PLAIN
};

impl Runtime for Python {
    fn add_entries(&self, entries: &mut Vec<UnitId>, units: &mut Units, named: &[PathBuf]) {
        false_tests::add_imported_tools(entries, units, named);
    }

    fn needed_files(&self, tools: &[Tool], units: &mut Units) -> Vec<PathBuf> {
        needs::imported_by(tools, units)
    }

    fn check_config<'a>(&self, machine: &'a Machine, files: &'a ConfigFiles<'a>, _: Served) -> Option<Confidence> {
        config::open_ranges(files, machine.host.units.all.iter().map(|unit| &unit.file));
        None
    }

    fn streams_in_locale(&self, machine: &Machine, _: &[&SourceFile], _: bool) -> [Option<Location>; 2] {
        let modules: Vec<_> = machine.host.units.all.iter().map(|unit| (&*unit.file, &*unit.module)).collect();
        charset::in_locale(&modules).into()
    }

    fn is_media(&self, machine: &mut Machine, declared: &Expr) -> bool {
        let is_helper = |shape: &Shape| matches!(shape, Shape::External(path) if is_of_python_sdk(path) && MEDIA.contains(&last_name(path)));
        machine.evaluate(declared).holds(1, &is_helper)
    }

    fn import(&self, machine: &mut Machine, unit: UnitId, path: &Name, hops: usize) -> Val {
        modules::import(machine, unit, path, hops)
    }

    fn unbound_name(&self, machine: &mut Machine, unit: UnitId, name: &Name) -> Option<Val> {
        modules::starred(machine, unit, name, 0)
    }

    fn declared_object(&self, machine: &mut Machine, declared: &Expr) -> Option<Val> {
        machine.declared_object(declared)
    }

    fn definition(
        &self,
        machine: &mut Machine,
        tool: &Closure,
        registered: Site,
        layer: Layer,
        habits: &Habits,
        previews: bool,
    ) -> Option<(Value, Value)> {
        (layer == Layer::HighLevel).then(|| machine.python_definition(tool, registered, habits, previews))
    }

    fn load(&self, units: &mut Units, module: &Path) -> Option<UnitId> {
        units.module_file(module).and_then(|path| units.load(&path))
    }

    fn member(&self, machine: &mut Machine, object: &Shape, name: &Name) -> Option<Val> {
        Some(match (object, &**name) {
            (Shape::Module(stem), _) => modules::member(machine, machine.frame.function.unit, stem, name, 0),
            (Shape::Class(class), "__name__") => Text::of(&machine.classes[*class].definition.name).into(),
            (Shape::Function(closure), "__name__") => Text::of(&closure.unwrapped().function.name).into(),
            (Shape::Server(server), _) => machine.server_member(*server, name),
            (Shape::Opaque(answer), _) => boto3::entry(answer, name)?,
            (Shape::Record(settings), _) if machine.may_choose_transport(settings, name) => UNKNOWN,
            _ => return None,
        })
    }

    fn method_value(&self, machine: &mut Machine, methods: Vec<Rc<Closure>>) -> Option<Val> {
        let method = methods.into_iter().find(|method| !method.function.is_decorated("overload"))?;
        Some(machine.within(method.scope, |machine| machine.decorated(method)))
    }

    fn instantiate(&self, machine: &mut Machine, class: ClassId, arguments: &Arguments) -> Val {
        let lineage = machine.lineage(class);
        // An exception with a constructor of its own makes its own words.
        let message =
            || arguments.positional.first().cloned().filter(|_| machine.methods(class, CONSTRUCTOR, None).is_none());
        if let Some(exception) = own_exception(&lineage, message) {
            return exception;
        }
        let kind = match machine.result_base(class) {
            _ if lineage.iter().any(|name| name.ends_with("Enum")) => return UNKNOWN,
            Some(name) => RecordKind::Result(name.into()),
            None if lineage.iter().skip(1).any(|name| &**name == "TypedDict") => RecordKind::Map,
            None => RecordKind::Object(class),
        };
        let object = machine.construct(class, kind, arguments, |_| {});
        // A subclass of the SDK's `Tool` describes a tool as that class does.
        if lineage.iter().any(|name| &**name == "Tool")
            && machine.ancestry(class).0.iter().all(|own| &*machine.classes[*own].definition.name != "Tool")
            && let Some(tool) =
                object.record().filter(|own| own.get("inputSchema").or(own.get("input_schema")).is_some())
        {
            machine.define_tool((**tool).clone());
        }
        object
    }

    fn call_library(
        &self,
        machine: &mut Machine,
        path: &Name,
        name: &str,
        arguments: &Arguments,
        at: Extent,
    ) -> Option<Val> {
        if &**path == "json.dumps" {
            machine.note_dumps(arguments, at);
        }
        machine.note_child(path, arguments, at);
        machine.note_wait(path, arguments);
        machine.make_object(path, name, at).or_else(|| machine.call_python(path, name, arguments, at))
    }

    fn call_pending(&self, machine: &mut Machine, pending: &Pending, arguments: &Arguments, at: Extent) -> Val {
        match pending {
            Pending::Registration { server, method, arguments: options, site } => {
                machine.register_python(*server, method, &arguments.at(0), options, *site);
                arguments.at(0)
            }
            Pending::ToolMethod(server) => machine.tool_decorator(*server, &"tool".into(), arguments, machine.site(at)),
            Pending::Wraps(_) | Pending::Partial(..) => UNKNOWN,
        }
    }

    /// An override that hands all its arguments on registers what the SDK's method would.
    fn hands_on(&self, machine: &mut Machine, MethodCall { receiver, name, .. }: MethodCall) -> bool {
        &**name == "add_tool"
            && receiver.shapes().any(|shape| machine.overrides_with(shape, name, ", *args, **kwargs)"))
    }

    fn server_method(&self, machine: &mut Machine, call: MethodCall) -> Option<Val> {
        machine.python_server_method(call)
    }

    fn library_method(&self, machine: &mut Machine, call: MethodCall) -> Option<Val> {
        methods::changing(machine, call)
    }

    fn plain_method(&self, machine: &mut Machine, receiver: &Shape, call: MethodCall) -> Val {
        methods::reading(machine, receiver, call)
    }

    fn operate(&self, operator: Operator, left_expr: &Expr, left: Val, right: Val) -> Val {
        match (operator, left.only()) {
            (Operator::Percent, Some(Shape::Text(template))) => match right.only() {
                Some(Shape::Tuple(values)) => Text::filled(template, '%', values).into(),
                _ => Text::filled(template, '%', &[right]).into(),
            },
            (_, Some(Shape::Opaque(object))) => objects::operate(operator, object, &right),
            (Operator::Bar, Some(Shape::Record(map))) => {
                let mut map = (**map).clone();
                map.absorb(&right);
                map.into()
            }
            (Operator::Bar, _)
                if left_expr.last_name().is_some_and(|name| is_type_name(name))
                    && matches!(left.only(), Some(Shape::Class(_) | Shape::External(_))) =>
            {
                Shape::Tuple([left, right].into()).into()
            }
            (Operator::Bar, Some(Shape::Tuple(classes))) => {
                Shape::Tuple(classes.iter().cloned().chain([right]).collect()).into()
            }
            _ => UNKNOWN,
        }
    }

    fn notice(&self, machine: &mut Machine, event: Event) {
        match event {
            Event::Assigned { target, expr: Expr { kind: Kind::Call(..), .. }, value } => {
                machine.notice_home(target, value)
            }
            Event::EntrySet { object, key, value } => {
                machine.note_replaced(object, key);
                machine.notice_store(object, key, value);
            }
            Event::Declared(statement) => machine.run_side_effects(statement),
            Event::Caught { body, catch } => machine.note_blank_reason(body, catch),
            Event::CodeSet { object: Shape::Server(server), name, value } if &**name == "tool" => {
                machine.host.registry.servers[*server].tool = Some(value.clone());
            }
            _ => {}
        }
    }
}

fn is_type_name(name: &str) -> bool {
    ["str", "list", "tuple", "dict", "int", "float", "bool", "bytes"].contains(&name)
        || (name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase))
}
