//! The expressions at which a failure can be marked.

use std::rc::Rc;
use std::sync::Arc;

use super::failure::failure_of;
use super::routes::chain;
use crate::base::outcome::wording;
use crate::machine::ir::{Expr, Extent, Function, Kind, Statement, Step, block_with, statements_around};
use crate::machine::value::{Alt, Guard, Maker, Origin, RecordKind, Shape, Site, Val};
use crate::source::Span;
use crate::source::flow::Machine;
use crate::source::flow::payload::{Unwrapping, address, core, inside, layers};
use crate::source::flow::route::{Definition, Source};

pub fn sources(machine: &Machine, sent: &Alt, unwrapping: Unwrapping, branches: &[u32]) -> Vec<Source> {
    let Some(wanted) = address(core(&sent.shape, unwrapping, branches)) else { return Vec::new() };
    let source = |origin: &Rc<Origin>| {
        let (made, function) = (origin.made.as_ref()?, machine.graph.functions.get(&origin.function)?);
        let is_it = |shape: &Shape| {
            // With no branch chosen, only a value that fails on every path counts.
            let fails = || {
                // Later blocks may add a hint to the failure.
                let first =
                    if let Shape::List(blocks) = shape { blocks.items.first().and_then(Val::only) } else { None };
                let is_block = |one: &&Shape| inside(one, Unwrapping::Blocks).is_some();
                let lead = first.filter(is_block).unwrap_or(shape).clone();
                failure_of(machine, &Alt { shape: lead, origin: Some(origin.clone()) }).is_some()
            };
            address(shape).is_some() && address(core(shape, unwrapping, &[])) == Some(wanted) && fails()
        };
        let statement = *statements_around(&function.body.statements, origin.site.at).last()?;
        let (Step::Return(Some(whole)) | Step::Assign { value: Some(whole), .. }) = &statement.step else {
            return None;
        };
        let (expression, value) = match (made, &whole.kind) {
            _ if origin.made_by == Maker::Part => (Some(origin.part).filter(|part| *part != Extent::default())?, made),
            (Shape::Tuple(items), Kind::Tuple(parts)) if items.len() == parts.len() => items
                .iter()
                .zip(parts)
                .find_map(|(item, part)| Some((part.at, item.only().filter(|own| is_it(own))?)))?,
            // `a, b = f()` and `text += more` give a variable something else than their expression's value.
            _ if whole.at == statement.at && !matches!(statement.step, Step::Return(_)) => return None,
            _ if matches!(&statement.step, Step::Assign { target: Expr { kind: Kind::Tuple(_), .. }, .. }) => {
                return None;
            }
            _ => (whole.at, made),
        };
        let span = |at| machine.host.units.span(Site { at, ..origin.site });
        let source = is_it(value).then(|| Source {
            expression: span(expression),
            statement: span(statement.at),
            within: Definition {
                span: machine.host.units.span(origin.function),
                function: Arc::clone(function),
                class: None,
            },
            is_arm: origin.made_by == Maker::Part,
            is_text: matches!(value, Shape::Text(_)),
            is_result: matches!(value, Shape::Record(record) if matches!(record.kind, RecordKind::Result(_))
                || (machine.host.dialect.writes_results_as_maps && record.get("content").is_some())),
        })?;
        Some((source, shows_failure(machine, origin)))
    };
    let all = [sent].into_iter().chain(layers(&sent.shape, unwrapping, branches)).flat_map(chain);
    let all: Vec<(Source, bool)> = all.filter_map(source).collect();
    let is_just_made = |source: &Source| {
        let mut makers = all.iter().filter(|(_, shows)| *shows);
        makers.any(|(maker, _)| maker.within.span == source.within.span && precedes(&maker.statement, source))
    };
    all.iter().filter(|(source, shows)| *shows || is_just_made(source)).map(|(source, _)| source.clone()).collect()
}

/// Whether the statement stands before the source in the same block, so that it always runs first.
fn precedes(earlier: &Span, source: &Source) -> bool {
    let parent = |span: &Span| {
        let at = Extent { start: span.range.start as u32, end: span.range.end as u32 };
        block_with(&source.within.function.body.statements, at)?.first().map(|first| first.at)
    };
    earlier.range.start < source.statement.range.start && parent(earlier) == parent(&source.statement)
}

/// Whether the statement's own code shows that it makes a failure. That a call or a variable always holds one is only
/// what the analysis has found, and it may have missed the path on which it holds an answer.
pub fn shows_failure(machine: &Machine, origin: &Origin) -> bool {
    let Some(function) = machine.graph.functions.get(&origin.function) else { return false };
    let Some(statement) = statements_around(&function.body.statements, origin.site.at).pop() else { return false };
    let (Step::Return(Some(value)) | Step::Assign { value: Some(value), .. }) = &statement.step else { return false };
    let is_own_call = |callee: &Expr| {
        origin.earlier.iter().any(|inner| {
            let called = machine.graph.functions.get(&inner.function).filter(|_| inner.function != origin.function);
            called.is_some_and(|called| {
                callee.is_named(&called.name) && !wording::names_failure(&called.name) && has_several_returns(called)
            })
        })
    };
    let is_in_trouble = origin.context.catch.is_some() || origin.context.guard == Guard::Failed;
    let (mut shows, mut relays) = (is_in_trouble && !only_converts_input(function, value), false);
    value.visit(&mut |part| match &part.kind {
        Kind::Text(words) => shows |= wording::reads_as_prose(words) || wording::names_failure(words),
        Kind::Map(entries) => {
            shows |= entries.iter().filter_map(|(key, _)| key.as_ref()?.text()).any(|key| wording::names_failure(key))
        }
        Kind::Bool(false) => shows = true,
        Kind::Call(callee, _) | Kind::New(callee, ..) => {
            relays |= is_own_call(callee);
            shows |= callee.last_name().is_some_and(|name| wording::names_failure(name));
        }
        _ => shows |= part.last_name().is_some_and(|name| wording::names_constant(name)),
    });
    (shows || is_just_filled(function, statement, value)) && !relays
}

/// Whether the statement only returns `notConfigured()`: a call with no input, of a function with one evident failure.
pub fn calls_fixed_failure(machine: &Machine, origin: &Origin) -> bool {
    let function = |origin: &Origin| machine.graph.functions.get(&origin.function);
    let statement = function(origin).and_then(|own| statements_around(&own.body.statements, origin.site.at).pop());
    let Some(Step::Return(Some(Expr { kind: Kind::Call(callee, given), .. }))) = statement.map(|own| &own.step) else {
        return false;
    };
    let is_called = |called: &Arc<Function>| {
        matches!(&callee.kind, Kind::Name(name) if *name == called.name) && !has_several_returns(called)
    };
    let is_fixed = |inner: &Rc<Origin>| function(inner).is_some_and(is_called) && shows_failure(machine, inner);
    given.is_empty() && origin.earlier.as_ref().is_some_and(is_fixed)
}

/// As `repr(result)` does in a formatter's catch. Whether that is a failure is the caller's choice.
fn only_converts_input(function: &Function, value: &Expr) -> bool {
    match &value.kind {
        Kind::Name(name) => function.takes(name),
        Kind::Format(parts) => parts.iter().all(|part| only_converts_input(function, part)),
        Kind::Call(callee, given) if given.is_empty() => {
            matches!(&callee.kind, Kind::Member(owner, _) if only_converts_input(function, owner))
        }
        Kind::Call(_, given) => {
            let mut positional = given.iter().filter(|one| one.name.is_none()).peekable();
            positional.peek().is_some() && positional.all(|one| only_converts_input(function, &one.value))
        }
        _ => false,
    }
}

/// Whether the value is a variable that an earlier statement of the same block fills with a failure.
fn is_just_filled(function: &Function, statement: &Statement, value: &Expr) -> bool {
    let Kind::Name(name) = &value.kind else { return false };
    let block = block_with(&function.body.statements, statement.at);
    let tells = |part: &Expr| {
        matches!(part.kind, Kind::Bool(false)) || part.text().is_some_and(|key| wording::names_failure(key))
    };
    let fills = |own: &Statement| match &own.step {
        Step::Evaluate(Expr { kind: Kind::Call(method, given), .. }) => {
            matches!(&method.kind, Kind::Member(owner, _) if owner.is_named(name))
                && given.iter().any(|one| tells(&one.value))
        }
        Step::Assign { target: Expr { kind: Kind::Index(owner, key), .. }, value, .. } => {
            owner.is_named(name) && (tells(key) || value.as_ref().is_some_and(tells))
        }
        _ => false,
    };
    block.into_iter().flatten().take_while(|own| own.at != statement.at).any(fills)
}

fn has_several_returns(function: &Function) -> bool {
    reaches_second_return(&function.body.statements, &mut 0)
}

/// Stops there, since a router may have thousands.
fn reaches_second_return(block: &[Statement], seen: &mut usize) -> bool {
    block.iter().any(|statement| {
        *seen += usize::from(matches!(statement.step, Step::Return(_)));
        *seen > 1 || statement.step.blocks().into_iter().any(|inner| reaches_second_return(inner, seen))
    })
}
