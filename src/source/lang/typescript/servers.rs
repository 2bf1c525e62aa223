//! The ways to make a server and to register a tool, as the TypeScript SDKs describe them.

use rustc_hash::FxHashSet;

use super::{library, tasks, zod};
use crate::base::outcome::wording;
use crate::base::syntax::{Language, last_name};
use crate::machine::ir::{Expr, Extent};
use crate::machine::value::{Arguments, Length, Record, RecordKind, ServerId, Shape, Site, UNKNOWN, Val};
use crate::machine::{MethodCall, awaited};
use crate::source::contract::{Layer, Sdk};
use crate::source::flow::Machine;
use crate::source::flow::servers::{Calling, Registration};
use crate::source::sdk::{self, Method, Registers};

/// The members of a tool's annotations. Any other object before the handler describes its input.
const HINTS: &[&str] = &["title", "readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];

/// More functions for one name come from a table that was not followed.
const MAX_CHOICES: usize = 3;

/// The SDK whose server class this is, and the layer of the class.
fn server_class(path: &str) -> Option<(Sdk, Layer)> {
    let sdk = Sdk::of_import(Language::TypeScript, path)?;
    sdk.about().registers.iter().find_map(|way| match way {
        Registers::Server { class, layer } if *class == last_name(path) => Some((sdk, *layer)),
        _ => None,
    })
}

pub fn call(machine: &mut Machine, path: &str, name: &str, arguments: &Arguments, at: Extent) -> Option<Val> {
    if let Some((sdk, layer)) = server_class(path) {
        let server = machine.new_server(Some(sdk), false, true);
        machine.host.registry.servers[server].is_low_level = layer == Layer::LowLevel;
        return Some(Shape::Server(server).into());
    }
    path.starts_with('@').then_some(())?;
    let on_stdio = sdk::registrations(Language::TypeScript).find_map(|(_, way)| match way {
        Registers::Transport { name: own, on_stdio } if *own == name => Some(*on_stdio),
        _ => None,
    })?;
    library::run_callbacks(machine, arguments, at);
    Some(machine.serve(None, on_stdio))
}

pub fn method(machine: &mut Machine, MethodCall { object, receiver, name, arguments, at }: MethodCall) -> Option<Val> {
    let does = sdk::registrations(Language::TypeScript).find_map(|(_, way)| match way {
        Registers::Member(own, does) if **own == **name => Some(*does),
        _ => None,
    });
    let Some(does) = does else {
        if machine.is_starting && name.ends_with("Tool") && registers_by_wrapper(receiver, arguments) {
            let site = machine.site(at);
            machine.host.registry.unresolved.push(site);
        }
        return None;
    };
    let (first, site) = (arguments.at(0), machine.site(at));
    let last = arguments.positional.last().cloned().unwrap_or(UNKNOWN);
    let is_evident = match does {
        Method::AddHandler => rpc_method(&first).is_some(),
        Method::Tool => arguments.positional.len() > 1 && (last.closure().is_some() || tasks::is_handler(&last)),
        Method::AddTool => first.record().is_some_and(|tool| tool.get("execute").is_some()),
        _ => first.record().is_some_and(|options| options.get("transportType").is_some()),
    };
    let server = server_of(machine, object, receiver, is_evident)?;
    match does {
        Method::Tool if tasks::is_handler(&last) => {
            let handler = tasks::reader(machine, &last, at);
            register(machine, server, &by_position(arguments), &handler, site);
        }
        Method::Tool => register(machine, server, &by_position(arguments), &last, site),
        Method::AddTool => {
            let tools = if let Some(Shape::List(list)) = first.only() { list.items.clone() } else { vec![first] };
            for shape in tools.iter().flat_map(Val::shapes) {
                let Shape::Record(tool) = shape else {
                    machine.host.registry.unresolved.push(site);
                    continue;
                };
                let handler = machine.member(&shape.clone().into(), &"execute".into());
                let input = tool.get("parameters").cloned().unwrap_or_else(no_input);
                register(machine, server, &tool.with("inputSchema", input), &handler, site);
            }
        }
        Method::AddHandler => match rpc_method(&first)? {
            "tools/call" => {
                machine.register(Registration::new(&last, server, Layer::LowLevel, Calling::WithRequest, site))
            }
            _ => machine.host.registry.tool_lists.extend(last.closure().cloned()),
        },
        _ => {
            let transport = first.record().and_then(|options| options.get("transportType"));
            let may_be_stdio = |given: &Val| given.shapes().any(|one| one.literal().is_none_or(|name| name == "stdio"));
            machine.serve(Some(server), transport.is_none_or(may_be_stdio));
        }
    }
    Some(UNKNOWN)
}

/// Whether an object of unknown class gets what `registerTool` does.
fn registers_by_wrapper(receiver: &Val, arguments: &Arguments) -> bool {
    let [name, config, handler] = &arguments.positional[..] else { return false };
    matches!(receiver.only(), Some(Shape::Unknown | Shape::Foreign(_)))
        && name.literal().is_some()
        && config.record().is_some_and(|config| config.get("description").is_some())
        && handler.closure().is_some()
}

/// The method about tools that a string or the schema of a request stands for.
fn rpc_method(given: &Val) -> Option<&'static str> {
    let name = if let Shape::External(path) = given.only()? { last_name(path) } else { given.literal()? };
    match name {
        "CallToolRequestSchema" | "tools/call" => Some("tools/call"),
        "ListToolsRequestSchema" | "tools/list" => Some("tools/list"),
        _ => None,
    }
}

/// An object of unknown class is taken for a server where the arguments show that it is one.
fn server_of(machine: &mut Machine, object: &Expr, receiver: &Val, is_evident: bool) -> Option<ServerId> {
    for shape in receiver.shapes() {
        let class = match shape {
            Shape::Server(server) => return Some(*server),
            Shape::Foreign(path) => server_class(path),
            _ => shape.class().and_then(|class| machine.ancestry(class).1.iter().find_map(|base| server_class(base))),
        };
        if let Some((sdk, _)) = class {
            return Some(machine.new_server(Some(sdk), false, true));
        }
    }
    let is_vague = receiver.shapes().any(|shape| matches!(shape, Shape::Unknown | Shape::Foreign(_) | Shape::Null));
    let is_agent = object.last_name().is_some_and(|name| wording::names_agent(name));
    (is_evident && is_vague && !is_agent).then(|| machine.new_server(None, false, false))
}

fn no_input() -> Val {
    zod::of_shape(&Record::new(RecordKind::Map, Vec::new()).into())
}

/// The tool of `(name, config, handler)`, or of `(name, description?, shape?, annotations?, handler)`.
fn by_position(arguments: &Arguments) -> Record {
    let mut tool =
        Record::new(RecordKind::Map, vec![("name".into(), arguments.at(0)), ("inputSchema".into(), no_input())]);
    let between = arguments.positional.get(1..arguments.positional.len().saturating_sub(1)).unwrap_or_default();
    for (position, given) in between.iter().enumerate() {
        let is_zod = |value: &Val| value.record().is_some_and(|own| zod::is_schema(own));
        let has = |own: &Record, names: &[&str]| {
            names.iter().any(|name| own.get(name).is_some_and(|it| name.ends_with("Schema") || !is_zod(it)))
        };
        match given.only() {
            Some(Shape::Record(config)) if has(config, &["description", "inputSchema", "outputSchema"]) => {
                config.fields.iter().for_each(|(name, value)| tool.set(name, value.clone()));
            }
            Some(Shape::Record(hints)) if has(hints, HINTS) => {}
            Some(Shape::Record(_)) => tool.set("inputSchema", given.clone()),
            _ if given.shapes().any(|shape| matches!(shape, Shape::Text(_)))
                || (position == 0 && between.len() > 1) =>
            {
                tool.set("description", given.clone());
            }
            _ if position < 2 => tool.set("inputSchema", UNKNOWN),
            _ => {}
        }
    }
    tool
}

fn register(machine: &mut Machine, server: ServerId, tool: &Record, handler: &Val, site: Site) {
    let mut tool = Record { kind: RecordKind::Definition(site), ..tool.clone() };
    let output_schema = tool.get("outputSchema").map_or(Some(false), Val::truth);
    for member in ["inputSchema", "outputSchema"] {
        let Some(given) = tool.get(member) else { continue };
        let schema = match given.only() {
            Some(Shape::Null) if member == "outputSchema" => continue,
            Some(Shape::Record(shape)) if shape.fields.is_empty() && shape.exact => no_input(),
            _ if given.record().and_then(|own| own.get("type")?.literal()) == Some("object")
                && zod::written(given).is_none() =>
            {
                given.clone()
            }
            _ => zod::written(given).unwrap_or(UNKNOWN),
        };
        tool.set(member, schema);
    }
    let definitions = machine.definitions_of(&tool);
    let plain =
        Registration { output_schema, ..Registration::new(handler, server, Layer::HighLevel, Calling::Direct, site) };
    if definitions.is_empty() {
        return machine.register(plain);
    }
    // A wrapper may choose between the tool's own function and one that refuses each call.
    let functions = handler.shapes().filter(|shape| matches!(shape, Shape::Function(_)));
    let mut handlers: Vec<Val> = functions.map(|function| function.clone().into()).collect();
    if definitions.len() > 1 || !(2..=MAX_CHOICES).contains(&handlers.len()) {
        handlers = vec![handler.clone()];
    }
    // The first one stands for the tool.
    handlers.sort_by_key(|own| std::cmp::Reverse(own.closure().map(|own| own.function.body.size)));
    for definition in definitions {
        for handler in &handlers {
            let (name, definition) = (Some(definition.name.clone()), Some(definition.clone()));
            machine.register(Registration { name, definition, handler: handler.clone(), ..plain.clone() });
        }
    }
}

/// The tool with JSON Schema in place of zod's.
pub fn described(tool: &Record) -> Record {
    let written = |(name, value): &(_, Val)| (Clone::clone(name), zod::written(value).unwrap_or_else(|| value.clone()));
    Record { fields: tool.fields.iter().map(written).collect(), kind: tool.kind.clone(), exact: tool.exact }
}

/// A name that is a key of a table, or that is put together, stands nowhere. Then its description gives the place.
fn placed(tool: Record, list: Site) -> Record {
    let site_of = |member| if let Shape::Text(text) = tool.get(member)?.only()? { Some(text.site) } else { None };
    match site_of("name") {
        Some(None) => Record { kind: RecordKind::Definition(site_of("description").flatten().unwrap_or(list)), ..tool },
        _ => tool,
    }
}

/// Takes the tools from the answer to `tools/list`. Other objects with a name and a schema only may be tools.
pub fn notice_list(machine: &mut Machine, list: Site, answer: &Val, is_only: bool) {
    let tools = machine.member(&awaited(answer), &"tools".into());
    let mut is_whole = is_only && matches!(tools.only(), Some(Shape::List(list)) if list.length == Length::Exact);
    let mut listed = Vec::new();
    for shape in tools.shapes().flat_map(Shape::parts).flat_map(Val::shapes) {
        let own = if let Shape::Record(tool) = shape {
            machine.definitions_of(&placed(described(tool), list))
        } else {
            Vec::new()
        };
        is_whole &= !own.is_empty();
        listed.extend(own);
    }
    let names: FxHashSet<_> = listed.iter().map(|tool| (tool.name.clone(), tool.site)).collect();
    let definitions = &mut machine.host.registry.definitions;
    definitions.retain(|other| !is_whole && !names.contains(&(other.name.clone(), other.site)));
    definitions.splice(..0, listed);
}

/// A function with no name may register tools or answer requests, although no call of it is seen.
pub fn notice_callback(machine: &mut Machine, value: &Val) {
    let Some(callback) = value.closure().filter(|own| machine.is_starting && own.function.name.is_empty()) else {
        return;
    };
    let site = machine.function_site(callback);
    if machine.may_register(site) && !machine.graph.functions.contains_key(&site) {
        machine.defined.push(callback.clone());
    }
}
