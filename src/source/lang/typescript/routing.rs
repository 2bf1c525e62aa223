//! The ways to choose a tool's handler other than by a comparison with its name.

use crate::base::outcome::wording;
use crate::machine::MethodCall;
use crate::machine::ir::{Expr, Kind, Name, Operator, Step, visit_expressions};
use crate::machine::value::{Arguments, Length, List, Record, RecordKind, Shape, UNKNOWN, Val};
use crate::source::flow::Machine;

/// A shorter text is a part of too many names.
const MIN_PART: usize = 3;

/// The answer, where the request that is being followed decides it.
pub fn method(machine: &mut Machine, receiver: &Shape, call: MethodCall) -> Option<Val> {
    machine.request.as_ref()?;
    let first = || call.arguments.at(0);
    let answer = match (receiver, &**call.name) {
        (Shape::List(_), "has") if first().literal().is_none() => machine.contains(&receiver.clone().into(), &first()),
        (Shape::Record(map), "has") if map.kind == RecordKind::Map && first().literal().is_none() => {
            map.get(&machine.requested_tool()?).filter(|handler| handler.holds_code()).map(|_| true)
        }
        (Shape::List(list), "some") if list.length == Length::Exact => has_tool(machine, list, call),
        (Shape::Unknown | Shape::Text(_), "startsWith" | "endsWith" | "includes") if receiver.literal().is_none() => {
            call.object.last_name().filter(|name| wording::names_called_tool(name))?;
            let given = first();
            let part = given.literal().filter(|part| part.len() >= MIN_PART)?;
            machine.is_requested_among(|tool| match &**call.name {
                "startsWith" => tool.starts_with(part),
                "endsWith" => tool.ends_with(part),
                _ => tool.contains(part),
            })
        }
        _ => None,
    };
    Some(Val::boolean(Some(answer?)))
}

/// For `tools.some((tool) => tool.name === name)`, one entry is enough: that of the tool, or else any.
fn has_tool(machine: &mut Machine, list: &List, call: MethodCall) -> Option<bool> {
    let test = call.arguments.at(0);
    let [only] = &test.closure()?.function.body.statements[..] else { return None };
    let Step::Return(Some(Expr { kind: Kind::Binary(Operator::Equal, left, right), .. })) = &only.step else {
        return None;
    };
    fn name_of(item: &Val) -> Option<&str> {
        let entry: &Record = item.record()?;
        entry.get("name")?.literal()
    }
    ((left.is_named("name") || right.is_named("name")) && list.items.iter().all(|item| name_of(item).is_some()))
        .then_some(())?;
    let wanted = machine.requested_tool();
    let entry = list.items.iter().find(|item| name_of(item) == wanted.as_deref()).or(list.items.first())?;
    machine.call(&test, &Arguments::of(vec![entry.clone(), UNKNOWN, UNKNOWN]), call.at).truth()
}

/// `handlers[name]`, for a module or for an object of a class.
pub fn keyed(machine: &mut Machine, object: &Shape, key: &Val) -> Option<Val> {
    (matches!(object, Shape::Module(_)) || object.object_class().is_some()).then_some(())?;
    let member =
        |machine: &mut Machine, name: &Name| Some(machine.member(&object.clone().into(), name)).filter(Val::holds_code);
    match key.literal() {
        Some(name) => member(machine, &name.into()),
        None => machine.find_handler(|machine, tool| {
            names_in_tables(machine, tool).iter().chain([tool]).find_map(|name| member(machine, name))
        }),
    }
}

/// The texts that the running function may look up for this tool, as in `this[METHODS[name]]`.
fn names_in_tables(machine: &mut Machine, tool: &str) -> Vec<Name> {
    let Some(function) = machine.frame.definition.clone() else { return Vec::new() };
    let mut tables = Vec::new();
    visit_expressions(&function.body.statements, &mut |part| match &part.kind {
        Kind::Index(table, _) => tables.push(&**table),
        Kind::Member(table, method) if &**method == "get" => tables.push(&**table),
        _ => {}
    });
    let mut names = Vec::new();
    for table in tables.into_iter().filter(|it| is_path(it)) {
        // It may stand on a path that does not run.
        let ended = machine.frame.ended;
        let table = machine.evaluate(table);
        machine.frame.ended = ended;
        let entry = table.record().filter(|own| own.kind == RecordKind::Map).and_then(|own| own.get(tool));
        let texts = entry
            .into_iter()
            .flat_map(|entry| entry.record().and_then(|own| own.get("method")).unwrap_or(entry).shapes());
        names.extend(texts.filter_map(Shape::literal).map(Name::from));
    }
    names
}

fn is_path(code: &Expr) -> bool {
    match &code.kind {
        Kind::Member(owner, _) => is_path(owner),
        other => matches!(other, Kind::Name(_)),
    }
}
