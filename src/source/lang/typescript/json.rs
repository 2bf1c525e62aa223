//! What the replacer of `JSON.stringify` leaves of an object.

use crate::machine::ir::{Extent, Name};
use crate::machine::text::Text;
use crate::machine::value::{Arguments, Length, Record, RecordKind, Shape, Val};
use crate::source::flow::Machine;

/// A function is asked about each member of an object that has no more than this.
const MAX_MEMBERS: usize = 8;

/// Only members that are surely left out are removed, and only at the top.
pub fn replaced(machine: &mut Machine, data: Val, replacer: &Val, at: Extent) -> Val {
    match replacer.only() {
        Some(Shape::List(keys)) => {
            let known: Option<Vec<&str>> = keys.items.iter().map(Val::literal).collect();
            match known.filter(|_| keys.length == Length::Exact) {
                Some(keys) => keeping(&data, usize::MAX, |name, _| keys.contains(&&**name)),
                // As in `Object.keys(data).sort()`.
                None => data,
            }
        }
        Some(Shape::Function(_)) => keeping(&data, MAX_MEMBERS, |name, value| {
            let given = Arguments::of(vec![Text::of(name).into(), value.clone()]);
            let (after, _) = machine.catching(|machine| machine.call_back(replacer, &given, at));
            let is_null = |value: &Val| matches!(value.only(), Some(Shape::Null));
            is_null(value) || !is_null(&after)
        }),
        _ => data,
    }
}

fn keeping(data: &Val, max_members: usize, mut stays: impl FnMut(&Name, &Val) -> bool) -> Val {
    data.reshaped(|shape| match shape {
        Shape::Record(object) if object.kind == RecordKind::Map && object.fields.len() <= max_members => {
            let fields: Vec<_> = object.fields.iter().filter(|(name, value)| stays(name, value)).cloned().collect();
            match fields.len() == object.fields.len() {
                true => shape.clone(),
                false => Shape::Record(Record { fields, kind: RecordKind::Map, exact: object.exact }.into()),
            }
        }
        other => other.clone(),
    })
}
