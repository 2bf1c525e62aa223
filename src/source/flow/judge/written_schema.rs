//! Structured data that breaks the output schema which the tool's definition spells out.

use rustc_hash::FxHashMap;

use super::Run;
use super::exits::Seen;
use super::lower::Lowering;
use crate::base::outcome::{Defect, Fact, Outcome, Reply};
use crate::machine::ir::{Expr, Kind, Name, Step, visit_statements};
use crate::machine::text::Part;
use crate::machine::value::{Length, Record, RecordKind, Shape, Val};
use crate::source::contract::frame::{self, Structure};
use crate::source::contract::reply::Verdict;
use crate::source::contract::typescript::NO_STRUCTURE;
use crate::source::contract::{Value, render};
use crate::source::flow::Machine;
use crate::source::flow::mishaps::count;
use crate::source::flow::route::Fit;

pub fn hold_to_schema(run: &Run, seen: &mut [Seen]) {
    let schema = run.definition.and_then(|own| own.record.as_ref()?.get("outputSchema"));
    let Some(schema) = schema.filter(|_| run.handler.target.contract(run.handler.layer).holds_data_to_schema()) else {
        return;
    };
    for one in seen {
        let data = match &one.made {
            Value::Result { fields, .. } => render::structured(fields),
            value => Some(value).filter(|_| frame::structure(&run.handler, value) == Structure::Itself),
        };
        if let Fact::Outcome(outcome @ Outcome { reply: Reply::Success, failure: None, defect: None, .. }) =
            &mut one.fact
            && one.branches.len() == 1
            && let Some(how) = data.and_then(|data| breach(data, schema, "structuredContent"))
        {
            *outcome = outcome.clone().off_schema(how);
        }
    }
}

/// Whether the JSON text of an answer could be the `structuredContent` that it lacks.
pub fn fit_of_text(machine: &Machine, run: &Run, seen: &Seen) -> Option<Fit> {
    let Fact::Outcome(Outcome { defect: Some(Defect::Schema(how)), failure: None, .. }) = &seen.fact else {
        return None;
    };
    let Shape::Record(result) = &seen.exit.as_ref().filter(|_| how == NO_STRUCTURE)?.shape else { return None };
    let Shape::List(blocks) = result.get("content")?.only()? else { return None };
    let ([block], Length::Exact) = (&blocks.items[..], blocks.length) else { return None };
    let Shape::Text(text) = block.record()?.get("text")?.only()? else { return None };
    let ([Part::Json(data)], Some(_)) = (&text.parts[..], text.serialised_at) else { return None };
    let Some(schema) = run.definition.and_then(|own| own.record.as_ref()?.get("outputSchema")) else {
        return Some(Fit::Unknown);
    };
    let all: Vec<Value> = data.shapes().map(|shape| Lowering::new(machine, &[]).shape(shape)).collect();
    all.iter().all(|data| breach(data, schema, "").is_none()).then_some(())?;
    let members = schema.record().and_then(|own| own.get("properties")?.record());
    let is_listed = |(name, _): &(String, Value)| members.is_some_and(|members| members.get(name).is_some());
    let is_same = |data: &Value| matches!(data, Value::Map { entries, exact: true } if entries.iter().all(is_listed));
    let clashes = || members.is_some_and(|members| echoes_other_type(run, members));
    Some(if all.iter().all(is_same) && !clashes() { Fit::SameMembers } else { Fit::Unknown })
}

fn type_of(schema: &Val) -> Option<&str> {
    schema.record()?.get("type")?.literal().map(|kind| if kind == "integer" { "number" } else { kind })
}

/// Whether the handler puts an input into a member for which the output schema has another type.
/// The machine knows nothing of inputs, so they are followed by their names.
fn echoes_other_type(run: &Run, members: &Record) -> bool {
    let inputs = run.definition.and_then(|own| own.record.as_ref()?.get("inputSchema")?.record()?.get("properties"));
    let Some(inputs) = inputs.and_then(Val::record) else { return false };
    let input = |value: &Expr, variables: &FxHashMap<Name, Option<Name>>| -> Option<Name> {
        match &value.kind {
            Kind::Name(name) => variables.get(name)?.clone(),
            Kind::Member(_, name) => type_of(inputs.get(name)?).map(Name::from),
            _ => None,
        }
    };
    let body = &run.closure.unwrapped().function.body.statements;
    let mut variables = FxHashMap::default();
    visit_statements(body, &mut |statement| {
        if let Step::Assign { target: Expr { kind: Kind::Name(name), .. }, value: Some(value), .. } = &statement.step {
            variables.insert(name.clone(), input(value, &variables));
        }
    });
    let clashes = |(key, value): &(Option<Expr>, Expr)| {
        let wanted = key.as_ref().and_then(|key| type_of(members.get(key.text()?)?));
        wanted.zip(input(value, &variables)).is_some_and(|(wanted, given)| *wanted != *given)
    };
    count(body, |part| matches!(&part.kind, Kind::Map(entries) if entries.iter().any(clashes))) > 0
}

/// A null may stand for a member that is left out, so it breaks nothing.
fn breach(data: &Value, schema: &Val, name: &str) -> Option<String> {
    let schema = schema.record().filter(|own| own.kind == RecordKind::Map)?;
    let kinds: &[&str] = match data {
        Value::Text(_) => &["string"],
        Value::Number(_) => &["number", "integer"],
        Value::Bool(Some(_)) => &["boolean"],
        Value::List { .. } => &["array"],
        Value::Map { .. } => &["object"],
        _ => return None,
    };
    if let Some(wanted) = schema.get("type").and_then(Val::literal).filter(|wanted| !kinds.contains(wanted)) {
        return Some(format!("`{name}` is {}, where the `outputSchema` has `{wanted}`", render::noun(data)));
    }
    let Value::Map { entries, exact } = data else { return None };
    let required = schema.get("required").into_iter().flat_map(Val::shapes).flat_map(Shape::parts);
    if let Some(missing) =
        required.filter_map(Val::literal).find(|own| *exact && render::field(entries, &[own]).is_none())
    {
        return Some(format!("`{name}` has no `{missing}`, which the `outputSchema` requires"));
    }
    let members = schema.get("properties")?.record()?;
    entries.iter().find_map(|(name, value)| breach(value, members.get(name)?, name))
}
