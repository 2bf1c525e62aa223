//! The language's own functions, and those of Node.js.

use std::rc::Rc;

use super::lower::intrinsic;
use super::{http, json, loggers, modules, promises, runners, servers, streams, unseen, zod};
use crate::machine::extended;
use crate::machine::ir::{Extent, Name};
use crate::machine::text::Text;
use crate::machine::value::{Arguments, Length, Opaque, Record, RecordKind, Shape, UNKNOWN, Val};
use crate::source::contract::typescript::{BIGINT, PROTOCOL_ERRORS, THROWN_OBJECT, THROWN_TEXT};
use crate::source::flow::Machine;
use crate::source::flow::library::parsed;

/// Objects that are spread into one another give no more possibilities than this.
const MAX_COMBINATIONS: usize = 64;
/// How far `export *` is followed for the values of a module.
const MAX_STARS: usize = 3;

pub fn call(machine: &mut Machine, path: &Name, name: &str, arguments: &Arguments, at: Extent) -> Val {
    let known = zod::call(path, name, arguments)
        .or_else(|| servers::call(machine, path, name, arguments, at))
        .or_else(|| streams::call(machine, path, name, arguments))
        .or_else(|| promises::call(machine, path, arguments, at))
        .or_else(|| loggers::call(machine, path, arguments))
        .or_else(|| runners::call(machine, path, arguments, at))
        .or_else(|| http::call(path, name))
        .or_else(|| built_in(machine, path, name, arguments, at));
    known.unwrap_or_else(|| {
        run_callbacks(machine, arguments, at);
        if name.starts_with(char::is_uppercase) { Shape::Foreign(path.clone()).into() } else { UNKNOWN }
    })
}

fn built_in(machine: &mut Machine, path: &str, name: &str, arguments: &Arguments, at: Extent) -> Option<Val> {
    let first = arguments.at(0);
    let path = path.strip_prefix("globalThis.").unwrap_or(path);
    Some(match path {
        "JSON.stringify" => match first.only() {
            // An error has no members that JSON shows.
            Some(Shape::Record(error))
                if matches!(error.kind, RecordKind::Exception(_)) && arguments.positional.len() == 1 =>
            {
                Text::of("{}").into()
            }
            Some(Shape::Cause) => Text::joined([&first]).into(),
            _ => Text::json(json::replaced(machine, first, &arguments.at(1), at), machine.site(at)).into(),
        },
        "yaml.stringify" | "js-yaml.dump" | "util.inspect" => Text::dump(first).into(),
        "JSON.parse" => parsed(&first),
        "String" if matches!(first.only(), Some(Shape::Text(_))) => first,
        "String" | "dedent" => Text::joined([&first]).into(),
        "Number" | "parseInt" | "parseFloat" => Shape::Number(None).into(),
        "Boolean" => Val::boolean(first.truth().filter(|truth| *truth)),
        "BigInt" => Shape::Opaque(Rc::new(Opaque { class: BIGINT, made: machine.site(at), is_sure: true })).into(),
        "structuredClone" | "Object.freeze" | "Object.seal" => first,
        intrinsic::SPREAD | "Object.assign" => spread(machine, arguments),
        "Object.keys" | "Object.values" | "Object.entries" => match first.only()? {
            Shape::Record(object) => listed(&object.fields, object.exact, name),
            Shape::Module(file) => listed(&modules::exports(machine, file, MAX_STARS), false, name),
            _ => return None,
        },
        "Map" | "Object.fromEntries" => {
            let mut map = Record { exact: false, ..Record::new(RecordKind::Map, Vec::new()) };
            for pair in first.shapes().flat_map(Shape::parts) {
                let [key, value] = [0, 1].map(|position| machine.index(pair, &UNKNOWN, Some(position)));
                map.put(&key, value);
            }
            machine.notice_map(&map);
            map.into()
        }
        "Array.from" | "Set" if arguments.positional.len() == 1 => {
            extended(Val::list(Vec::new(), Length::Exact).only()?, &first).into()
        }
        "require" | "import" => {
            let module =
                modules::path(first.literal()?, if path == "import" { modules::WHOLE } else { modules::REQUIRED });
            machine.resolve(machine.frame.function.unit, &module, 0)
        }
        intrinsic::STATE_MACHINE => {
            unseen::note_state_machine(machine, at);
            UNKNOWN
        }
        "process.exit" => Val::never(),
        intrinsic::THROWN_TEXT => exception(THROWN_TEXT, Some(&first)),
        intrinsic::THROWN_OBJECT => exception(THROWN_OBJECT, first.record().and_then(|own| own.get("message"))),
        _ if PROTOCOL_ERRORS.contains(&name) => exception(name, arguments.positional.get(1)),
        _ if name.starts_with(char::is_uppercase) && name.ends_with("Error") => {
            exception(name, arguments.positional.first())
        }
        _ => return None,
    })
}

fn exception(class: &str, message: Option<&Val>) -> Val {
    let message = message.map(|message| ("message".into(), Text::joined([message]).into()));
    let lineage = [class, "Error", "Exception"].map(Name::from);
    Record { exact: false, ..Record::new(RecordKind::Exception(lineage.into()), message.into_iter().collect()) }.into()
}

/// The `keys`, `values` or `entries` of an object or a `Map`.
pub fn listed(fields: &[(Name, Val)], is_whole: bool, what: &str) -> Val {
    let item = |(key, value): &(Name, Val)| {
        let key =
            if key.is_empty() || key.contains(crate::base::outcome::HOLE) { UNKNOWN } else { Text::of(key).into() };
        match what {
            "keys" => key,
            "values" => value.clone(),
            _ => Shape::Tuple([key, value.clone()].into()).into(),
        }
    };
    // A loop over the names of a table of handlers must run once for each.
    let is_table =
        || fields.iter().any(|(_, value)| value.holds_code()) && fields.iter().all(|(key, _)| !key.is_empty());
    let is_whole = is_whole || (what == "keys" && is_table());
    Val::list(fields.iter().map(item).collect(), if is_whole { Length::Exact } else { Length::Unsure })
}

/// One object for each possibility of the parts. A part that is not known is taken to replace no member.
fn spread(machine: &mut Machine, parts: &Arguments) -> Val {
    let constants = &machine.host.script.constants;
    let add = |object: &Shape, more: &Shape| {
        let Shape::Record(object) = object else { return UNKNOWN };
        let mut object = (**object).clone();
        match more {
            Shape::Record(more) if constants.has(more) => {
                object.absorb(&Record { exact: true, ..(**more).clone() }.into())
            }
            Shape::Record(more) => object.absorb(&Shape::Record(more.clone()).into()),
            Shape::Null | Shape::Bool(_) => {}
            _ => object.exact = false,
        }
        if !object.exact {
            constants.set_apart(&mut object);
        }
        object.into()
    };
    let mut all = Val::from(Record::new(RecordKind::Map, Vec::new()));
    for part in &parts.positional {
        let is_small = (1..=MAX_COMBINATIONS).contains(&(all.alts().len() * part.alts().len()));
        let part = if is_small { part } else { &UNKNOWN };
        // A part that only may add a member leaves one object, in which that member may be absent.
        let is_optional = part.shapes().any(|shape| shape.truth() == Some(false)) && part.alts().len() > 1;
        all = all.derived(|object| match object.shape.clone() {
            Shape::Record(object) if is_optional && !object.fields.is_empty() => with_optional(&object, part).into(),
            object => part.derived(|more| add(&object, &more.shape)),
        });
    }
    for shape in all.shapes() {
        if let Shape::Record(object) = shape {
            machine.notice_map(object);
        }
    }
    all
}

fn with_optional(object: &Record, part: &Val) -> Record {
    let mut object = object.clone();
    for shape in part.shapes().filter(|shape| shape.truth() != Some(false)) {
        let Shape::Record(more) = shape else { return Record { exact: false, ..object } };
        for (name, value) in &more.fields {
            object.set(name, value.or(object.get(name).unwrap_or(&Shape::Absent.into())));
        }
        object.exact &= more.exact;
    }
    object
}

/// A library may call the functions that it gets, and what they throw is its own affair.
pub fn run_callbacks(machine: &mut Machine, arguments: &Arguments, at: Extent) {
    for callback in arguments.values().filter(|value| value.closure().is_some()) {
        servers::notice_callback(machine, callback);
        machine.catching(|machine| machine.call_back(callback, &Arguments::unknown(), at));
    }
}
