//! Methods of library objects, of object literals, and of objects whose class is not known.

use std::rc::Rc;

use super::library::{listed, run_callbacks};
use super::lower::intrinsic;
use super::{arrays, runners, zod};
use crate::machine::ir::THIS;
use crate::machine::text::Text;
use crate::machine::value::{Arguments, Length, Pending, Record, RecordKind, Shape, UNKNOWN, Val};
use crate::machine::{MethodCall, extended};
use crate::source::flow::Machine;
use crate::source::flow::library::text_method;

/// The callbacks that these get serve HTTP or one command of a command line, so what they print is on no wire.
const ELSEWHERE: &[&str] = &["listen", "action", "command", "get", "post", "put", "delete", "all", "use"];

/// The callbacks that these get run in a browser.
const IN_PAGE: &[&str] = &[
    "evaluate",
    "evaluateAll",
    "evaluateHandle",
    "evaluateOnNewDocument",
    "$eval",
    "$$eval",
    "addInitScript",
    "waitForFunction",
    "executeScript",
    "executeAsyncScript",
];

pub fn changing(
    machine: &mut Machine,
    MethodCall { object, receiver, name, arguments, .. }: MethodCall,
) -> Option<Val> {
    if !matches!(&**name, "push" | "unshift" | "add" | "pop" | "shift" | "splice" | "set" | "delete" | "clear") {
        return None;
    }
    let last = arguments.positional.last().cloned().unwrap_or(UNKNOWN);
    let after = machine.changed(receiver, |machine, shape| match (shape, &**name) {
        (Shape::List(_), "push" | "unshift" | "add") => {
            let mut list = shape.clone();
            for item in &arguments.positional {
                list = machine.after_change(&list, "append", arguments, item)?;
            }
            Some(if arguments.open { extended(&list, &UNKNOWN) } else { list })
        }
        (Shape::List(_), _) => machine.after_change(shape, "pop", arguments, &last),
        (Shape::Record(own), _) if own.get(name).is_some() => None,
        (Shape::Record(_), "set") => machine.after_change(shape, "set", arguments, &last),
        _ => None,
    })?;
    machine.store(object, after, false);
    Some(UNKNOWN)
}

pub fn reading(machine: &mut Machine, shape: &Shape, call: MethodCall) -> Val {
    let MethodCall { name, arguments, at, .. } = call;
    let (this, first) = (Val::from(shape.clone()), arguments.at(0));
    match (shape, &**name) {
        (Shape::Record(map), intrinsic::PAIRS) if map.kind == RecordKind::Map => listed(&map.fields, false, "entries"),
        (_, intrinsic::PAIRS) => this,
        (Shape::Record(schema), _) if zod::is_schema(schema) => zod::method(schema, name, arguments),
        (Shape::Record(object), _) => of_object(machine, object, call),
        (Shape::Class(_), _) => {
            let held = machine.member(&this, name);
            machine.call(&held, arguments, at)
        }
        (Shape::Function(_), "bind") if arguments.positional.len() <= 1 => this,
        (Shape::Function(_), "bind") => Shape::Pending(Rc::new(Pending::Partial(this, arguments.skipping(1)))).into(),
        (Shape::Function(_), "call") => machine.call(&this, &arguments.skipping(1), at),
        (Shape::Function(_), "apply") => machine.call(&this, &Arguments::unknown(), at),
        (Shape::Cause, "includes" | "startsWith" | "match") => UNKNOWN,
        (Shape::Cause, _) => this,
        (Shape::Text(_), "includes") => Val::boolean(machine.contains(&this, &first)),
        (Shape::Text(text), "trimStart" | "trimEnd") => Shape::Text(text.clone()).into(),
        (Shape::Text(text), "slice" | "replaceAll" | "padEnd" | "padStart" | "repeat") => {
            text_method(text, "replace", arguments)
        }
        (Shape::Text(text), _) => text_method(text, name, arguments),
        (Shape::Tuple(items), _) => {
            let list = Val::list(items.to_vec(), Length::Exact);
            list.derived(|list| reading(machine, &list.shape, call))
        }
        (_, "toString" | "toFixed" | "toISOString") => Text::unknown().into(),
        _ => arrays::method(machine, shape, call).or_else(|| runners::method(machine, shape, call)).unwrap_or_else(
            || {
                let when = machine.frame.when;
                machine.frame.when.is_aside |=
                    (machine.is_starting && ELSEWHERE.contains(&&**name)) || IN_PAGE.contains(&&**name);
                run_callbacks(machine, arguments, at);
                machine.frame.when = when;
                UNKNOWN
            },
        ),
    }
}

fn of_object(machine: &mut Machine, object: &Rc<Record>, MethodCall { name, arguments, at, .. }: MethodCall) -> Val {
    let this = Val::from(Shape::Record(object.clone()));
    let held = machine.member(&this, name);
    if held
        .shapes()
        .any(|shape| matches!(shape, Shape::Function(_) | Shape::Pending(_) | Shape::External(_) | Shape::Class(_)))
    {
        let mut arguments = arguments.clone();
        let takes_this = held.closure().is_some_and(|own| own.function.takes(THIS));
        arguments.named.extend(takes_this.then(|| (THIS.into(), this)));
        return machine.call(&held, &arguments, at);
    }
    match (&object.kind, &**name) {
        (RecordKind::Map, "get") => machine.index(&this, &arguments.at(0), None).reshaped(|shape| match shape {
            Shape::Absent => Shape::Null,
            other => other.clone(),
        }),
        (RecordKind::Map, "keys" | "values" | "entries") => listed(&object.fields, false, name),
        (RecordKind::Map, "forEach") => {
            let entries = listed(&object.fields, false, "entries");
            for entry in machine.unrolled(&entries).unwrap_or_else(|| vec![UNKNOWN]) {
                let given = [1, 0].map(|position| machine.index(&entry, &UNKNOWN, Some(position)));
                machine.call_back(&arguments.at(0), &Arguments::of(given.into()), at);
            }
            UNKNOWN
        }
        _ => {
            run_callbacks(machine, arguments, at);
            UNKNOWN
        }
    }
}
