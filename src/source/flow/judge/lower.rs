//! From an abstract value, with one possibility chosen wherever paths differ, to the contract's `Value`.

use crate::base::outcome::HOLE;
use crate::machine::text::{Part, Text};
use crate::machine::value::{Alt, Length, Record, RecordKind, Shape, Site, Val, made_on};
use crate::source::contract;
use crate::source::contract::Value;
use crate::source::flow::Machine;

/// Parts of one value beyond this many are unknown.
const MAX_NODES: usize = 400;
const MAX_DEPTH: usize = 10;

pub struct Lowering<'a, 'p> {
    machine: &'a Machine<'p>,
    /// The branches taken.
    chosen: &'a [u32],
    /// Whether a list of matches may be empty: it is not if the tool has no input to match.
    pub counts_matches: bool,
    /// The function that made the part that the branches lead to.
    pub made_in: Option<Site>,
    nodes: usize,
    depth: usize,
    /// The value quotes a caught exception.
    pub has_cause: bool,
}

impl<'a, 'p> Lowering<'a, 'p> {
    pub fn new(machine: &'a Machine<'p>, chosen: &'a [u32]) -> Self {
        Self { machine, chosen, counts_matches: false, made_in: None, nodes: 0, depth: 0, has_cause: false }
    }

    fn choice<'v>(&self, value: &'v Val) -> Option<&'v Alt> {
        made_on(self.chosen, value.alts())
    }

    /// Whether `isError` is set is known only where it goes with the chosen part.
    fn flag<'v>(&self, flag: &'v Val) -> Option<&'v Alt> {
        let all = flag.alts();
        let (caught, usual): (Vec<_>, Vec<_>) =
            all.iter().partition(|alt| alt.origin.as_ref().is_some_and(|own| own.context.catch.is_some()));
        // A callee that returns its failure does not reach the caller's catch.
        let is_callers =
            |alt: &&Alt| alt.origin.as_ref().is_some_and(|own| self.made_in.is_some_and(|part| part != own.function));
        match (all, &usual[..], self.chosen) {
            ([only], ..) => Some(only),
            (.., [_, inner @ ..]) if let Some(own) = made_on(inner, all) => Some(own),
            (_, [usual], [_, _, ..]) if caught.iter().all(is_callers) => Some(usual),
            _ => None,
        }
    }

    pub fn value(&mut self, value: &Val) -> Value {
        self.nodes += value.alts().len() / 4;
        if self.nodes > MAX_NODES {
            return Value::Unknown;
        }
        match self.choice(value) {
            Some(alt) => self.shape(&alt.shape),
            None if !value.alts().is_empty() && value.shapes().all(|shape| matches!(shape, Shape::Text(_))) => {
                Value::Text(HOLE.into())
            }
            None => Value::Unknown,
        }
    }

    pub fn shape(&mut self, shape: &Shape) -> Value {
        self.nodes += 1;
        if self.nodes > MAX_NODES || self.depth == MAX_DEPTH {
            return Value::Unknown;
        }
        self.depth += 1;
        let value = match shape {
            Shape::Null => Value::Null,
            Shape::Bool(truth) => Value::Bool(*truth),
            Shape::Number(number) => Value::Number(*number),
            Shape::Bytes { is_utf8 } => Value::Bytes { is_utf8: *is_utf8 },
            Shape::Text(text) => Value::Text(self.text(text)),
            Shape::List(list) => self.list(&list.items, list.length),
            Shape::Tuple(items) => Value::Tuple(items.iter().map(|item| self.value(item)).collect()),
            Shape::Record(record) => self.record(record),
            Shape::Generator { item, is_async } => {
                Value::Generator { item: self.value(item).into(), is_async: *is_async }
            }
            Shape::Coroutine { result, from_wrapper } => {
                Value::Coroutine { result: self.value(result).into(), from_wrapper: *from_wrapper }
            }
            Shape::NoItem => Value::EmptyPublisher,
            Shape::Opaque(media)
                if contract::python::MEDIA.contains(&media.class) || media.class == contract::typescript::BIGINT =>
            {
                Value::Object { lineage: vec![media.class.to_owned()], fields: Vec::new() }
            }
            other => {
                self.has_cause |= matches!(other, Shape::Cause);
                Value::Unknown
            }
        };
        self.depth -= 1;
        value
    }

    fn list(&mut self, items: &[Val], length: Length) -> Value {
        let had_cause = self.has_cause;
        let mut items: Vec<Value> = items.iter().map(|item| self.value(item)).collect();
        if length == Length::Exact {
            return Value::List { items, exact: true };
        }
        // One item among many says nothing about the call as a whole.
        self.has_cause = had_cause;
        for item in &mut items {
            if let Value::Block { fields, .. } = item {
                fields
                    .iter_mut()
                    .filter(|(name, value)| name == "text" && matches!(value, Value::Text(_)))
                    .for_each(|text| text.1 = Value::Text(HOLE.into()));
            }
        }
        let of_blocks = !items.is_empty() && items.iter().all(|item| matches!(item, Value::Block { .. }));
        if length == Length::MayBeEmpty && of_blocks && self.counts_matches {
            return Value::List { items, exact: false };
        }
        items.push(Value::Unknown);
        Value::List { items, exact: true }
    }

    fn text(&mut self, text: &Text) -> String {
        self.has_cause |= text.has_cause;
        let part = |part: &Part| match part {
            Part::Literal(literal) => literal.clone(),
            Part::Json(value) => contract::json(&self.value(value)),
            Part::Varying(value) => match self.value(value) {
                Value::Text(text) => text,
                other => contract::json(&other),
            },
        };
        text.parts.iter().map(part).collect()
    }

    fn record(&mut self, record: &Record) -> Value {
        let (mut fields, mut exact) = (Vec::new(), record.exact || self.machine.host.script.constants.has(record));
        for (name, value) in &record.fields {
            let is_flag = contract::ERROR_FLAGS.contains(&&**name);
            match if is_flag { self.flag(value) } else { self.choice(value) } {
                Some(Alt { shape: Shape::Absent, .. }) => {}
                Some(flag) if is_flag => fields.push((name.to_string(), self.shape(&flag.shape))),
                None if value.shapes().any(|shape| matches!(shape, Shape::Absent))
                    && record.kind == RecordKind::Map =>
                {
                    exact = false
                }
                None if is_flag => fields.push((name.to_string(), Value::Unknown)),
                _ => fields.push((name.to_string(), self.value(value))),
            }
        }
        match &record.kind {
            RecordKind::Map if exact && self.machine.host.dialect.writes_results_as_maps => {
                contract::typescript::literal(fields)
            }
            RecordKind::Map => Value::Map { entries: fields, exact },
            RecordKind::Block(kind) => Value::Block { kind: (*kind).to_owned(), fields },
            RecordKind::Result(_) if !record.exact => Value::Unknown,
            RecordKind::Result(class) => Value::Result { class: class.to_string(), fields },
            RecordKind::Object(class) => Value::Object {
                lineage: self.machine.known_lineage(*class).iter().map(|name| name.to_string()).collect(),
                fields,
            },
            _ => Value::Unknown,
        }
    }
}

/// A text that is equal for equal schemas.
pub fn fingerprint(machine: &Machine, schema: &Val) -> String {
    contract::json(&Lowering::new(machine, &[]).value(schema)).split_whitespace().collect()
}
