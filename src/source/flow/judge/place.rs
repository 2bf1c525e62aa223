//! Where in its tool a failing exit stands. Only the statements next to it are read, since a router may have thousands.

use std::cell::OnceCell;

use super::failure::{context_of, failure_of, message};
use super::lower::Lowering;
use crate::base::outcome::wording::{self, Place};
use crate::machine::graph::Call;
use crate::machine::ir::{
    Block, Catch, Expr, Extent, Function, Kind, Name, Operator, Statement, Step, block_with, is_constant,
    statements_around, visit_expressions, visit_statements,
};
use crate::machine::value::{Alt, Catching, Guard, Origin, Site, Val};
use crate::source::flow::Machine;
use crate::source::flow::effects::only_logs;

/// How many arms, statements or callers on each side are read.
const NEAR: usize = 8;
/// Calls that only read or tidy an argument.
const TIDYING: &str =
    "get strip trim lower upper toLowerCase toUpperCase toString str int String Number parseInt valueOf";

pub struct Places<'a, 'p> {
    machine: &'a Machine<'p>,
    tool: Option<&'a str>,
    handler: Site,
    returns: &'a Val,
    others: OnceCell<Others>,
}

/// What else the tool may answer.
struct Others {
    /// An answer that is neither a failure nor "nothing found".
    has_data: bool,
    only_yes: bool,
}

/// A block, and the test that leads to it.
type Arm<'a> = (&'a Expr, &'a [Statement]);

/// The innermost arm around an exit, with its alternatives.
struct Choice<'a> {
    own: Arm<'a>,
    /// Whether the exit is reached where the test holds.
    holds: bool,
    /// The arms of the same `if`, and of those beside it.
    near: Vec<Arm<'a>>,
    /// What runs if no test holds.
    rest: &'a [Statement],
}

impl<'a, 'p> Places<'a, 'p> {
    pub fn new(machine: &'a Machine<'p>, tool: Option<&'a str>, handler: Site, returns: &'a Val) -> Self {
        Self { machine, tool, handler, returns, others: OnceCell::new() }
    }

    fn function(&self, site: Site) -> Option<&'a Function> {
        self.machine.graph.functions.get(&site).map(|own| &**own)
    }

    /// The place, and the names that a complaint about an argument would use. `judges`: the tool gives verdicts.
    pub fn of(&self, origin: &Origin, judges: bool) -> (Place, Vec<&'a str>) {
        let context = context_of(Some(origin));
        let function = self.function(origin.function);
        let around = function.map(|own| statements_around(&own.body.statements, origin.site.at)).unwrap_or_default();
        let parameters = self.function(self.handler).into_iter().flat_map(|own| &own.parameters);
        let mut inputs: Vec<&str> = parameters.map(|own| &*own.name).collect();
        if let Some(catching) = context.catch {
            let place = match catch_around(&around) {
                Some((body, catch)) if tries_another_way(body, catch) => Place::Fallback,
                _ if judges && self.others().only_yes => Place::OnlyNo,
                _ if catching >= Catching::Outage => Place::Outage,
                _ => Place::Catch,
            };
            return (place, inputs);
        }
        let makers = std::iter::successors(origin.earlier.as_deref(), |own| own.earlier.as_deref()).take(NEAR);
        if makers.filter_map(|own| self.function(own.function)).any(|own| wording::names_success(&own.name)) {
            return (Place::Success, inputs);
        }
        let Some(function) = function else { return (Place::Elsewhere, inputs) };
        let is_untested = |outer: &&Statement| match &outer.step {
            Step::If { arms, .. } => {
                arm_before(arms, origin.site.at).is_some_and(|own| self.picks_the_tool(&arms[own].0))
            }
            _ => true,
        };
        if self.tool.is_some()
            && context.guard == Guard::None
            && around.iter().all(is_untested)
            && !self.others().has_data
        {
            return (Place::MainPath, inputs);
        }
        let Some(choice) = choice_around(function, &around).filter(|choice| !self.picks_the_tool(choice.own.0)) else {
            return (Place::Elsewhere, inputs);
        };
        let test = choice.own.0;
        test.visit(&mut |part| {
            if let Kind::Name(name) = &part.kind {
                inputs.push(name);
            }
        });
        let is_asked = |subject: &Expr| self.is_asked(subject, origin.function, 2);
        let place = if choice.table_key().is_some_and(is_asked) {
            Place::Row
        } else if (choice.holds || context.guard == Guard::Failed) && asks_if_failed(test, context.guard) {
            Place::FailedState
        } else if context.guard == Guard::Unready && missing(test).is_some_and(is_asked) {
            Place::Rejection
        } else if context.guard == Guard::None && is_sentence(choice.own.1) && is_sentence(choice.rest) {
            Place::Fork
        } else {
            Place::Elsewhere
        };
        (place, inputs)
    }

    fn picks_the_tool(&self, test: &Expr) -> bool {
        let mut names_it = false;
        test.visit(&mut |part| names_it |= part.text().is_some_and(|own| Some(&**own) == self.tool));
        names_it
    }

    /// Whether the value is the caller's own input, and nothing that the tool has fetched.
    fn is_asked(&self, value: &Expr, site: Site, hops: usize) -> bool {
        let Some(function) = self.function(site) else { return false };
        let Some(position) = parameter_behind(function, value, NEAR) else {
            // A `switch` with a value is a lambda, which sees the variables around it.
            let caller = self.machine.graph.calls_of(site).first().filter(|_| hops > 0 && function.name.is_empty());
            return site != self.handler && caller.is_some_and(|call| self.is_asked(value, call.caller, hops - 1));
        };
        let passes_input = |call: &Call| {
            let Some(caller) = self.function(call.caller) else { return false };
            let statement = statements_around(&caller.body.statements, call.statement.at).pop();
            let mut is_input = false;
            visit_expressions(statement.map_or(&[], std::slice::from_ref), &mut |part| match &part.kind {
                Kind::Call(callee, given) if callee.is_named(&function.name) => {
                    is_input |= given.get(position).is_some_and(|own| self.is_asked(&own.value, call.caller, hops - 1));
                }
                _ => {}
            });
            is_input
        };
        site == self.handler || (hops > 0 && self.machine.graph.calls_of(site).iter().take(NEAR).any(passes_input))
    }

    fn others(&self) -> &Others {
        self.others.get_or_init(|| {
            let (failing, good): (Vec<&Alt>, Vec<&Alt>) =
                self.returns.alts().iter().partition(|alt| failure_of(self.machine, alt).is_some());
            let text = |alt: &Alt| message(&Lowering::new(self.machine, &[]).shape(&alt.shape));
            let says_no = |alt: &&&Alt| context_of(alt.origin.as_deref()).guard != Guard::Unready;
            Others {
                has_data: good.iter().any(|alt| !text(alt).is_some_and(|own| wording::says_no_match(&own))),
                only_yes: failing.iter().filter(says_no).count() == 1
                    && matches!(good[..], [only] if text(only).is_some_and(|own| wording::says_yes(&own))),
            }
        })
    }
}

fn catch_around<'a>(around: &[&'a Statement]) -> Option<(&'a Block, &'a Catch)> {
    let exit = around.last()?.at;
    around.iter().rev().find_map(|outer| match &outer.step {
        Step::Try { body, catches, .. } => Some((body, catches.iter().find(|catch| catch.at.contains(exit))?)),
        _ => None,
    })
}

/// Whether the catch calls something with a variable that the `try` has worked on, and not to tidy up or to report.
fn tries_another_way(body: &Block, catch: &Catch) -> bool {
    let (mut logs, mut given) = (Vec::new(), Vec::new());
    visit_statements(&catch.body, &mut |own| logs.extend(only_logs(own).then_some(own.at)));
    visit_expressions(&catch.body, &mut |part| {
        let Kind::Call(callee, arguments) = &part.kind else { return };
        let mut reports = logs.iter().any(|log| log.contains(part.at));
        part.visit(&mut |own| reports |= matches!(&own.kind, Kind::Name(name) if catch.name.as_ref() == Some(name)));
        let is_work = || callee.last_name().is_some_and(|name| !wording::names_aftermath(name));
        if !reports && arguments.iter().all(|own| own.value.text().is_none()) && is_work() {
            given.extend(variables_given(part));
        }
    });
    let mut is_shared = false;
    if !given.is_empty() {
        visit_expressions(body, &mut |part| is_shared |= variables_given(part).any(|name| given.contains(&name)));
    }
    is_shared
}

fn variables_given(call: &Expr) -> impl Iterator<Item = &Name> {
    let arguments = if let Kind::Call(_, arguments) = &call.kind { &arguments[..] } else { &[] };
    arguments.iter().filter_map(|own| if let Kind::Name(name) = &own.value.kind { Some(name) } else { None })
}

/// The last arm that starts before `at`.
fn arm_before(arms: &[(Expr, Block)], at: Extent) -> Option<usize> {
    arms.partition_point(|(test, _)| test.at.start <= at.start).checked_sub(1)
}

fn choice_around<'a>(function: &'a Function, around: &[&'a Statement]) -> Option<Choice<'a>> {
    let beside = |statement: &Statement| {
        let block = block_with(&function.body.statements, statement.at)?;
        let (before, after) = block.split_at(block.partition_point(|own| own.at.start < statement.at.start));
        Some((before, after.get(1..)?))
    };
    let exit = *around.last()?;
    let is_if = |own: &&Statement| matches!(own.step, Step::If { .. });
    // What stands in an `else`, or after an `if` that returns, is the other side of the last arm.
    let other_side = |(test, block): &'a (Expr, Block)| Choice {
        own: (test, std::slice::from_ref(exit)),
        holds: false,
        near: Vec::new(),
        rest: block,
    };
    let Some(outer @ Statement { step: Step::If { arms, otherwise }, .. }) = around.iter().rev().nth(1).copied() else {
        let Step::If { arms, .. } = &beside(exit)?.0.last()?.step else { return None };
        return arms.last().map(other_side);
    };
    let position = arm_before(arms, exit.at)?;
    let (test, own) = &arms[position];
    if !own.iter().any(|own| own.at == exit.at) {
        return Some(other_side(&arms[position]));
    }
    let (before, after) = beside(outer)?;
    let later = after.iter().take(NEAR).take_while(is_if).count();
    let beside = before.iter().rev().take(NEAR).take_while(is_if).chain(&after[..later]);
    let beside = beside
        .flat_map(|own| if let Step::If { arms, .. } = &own.step { arms.iter().take(NEAR) } else { [].iter().take(0) });
    let same = arms.iter().skip(position.saturating_sub(NEAR)).take(2 * NEAR);
    let near = same.chain(beside).map(|(test, block)| (test, &block[..])).collect();
    // A table with more rows than are read is taken to end like them.
    let rest = if !otherwise.is_empty() {
        otherwise
    } else {
        &after[later..(if later == NEAR { later } else { after.len() })]
    };
    Some(Choice { own: (test, own), holds: true, near, rest })
}

impl<'a> Choice<'a> {
    /// The value that picks among the arms, if there are several and each of them only gives a sentence.
    fn table_key(&self) -> Option<&'a Expr> {
        let own = key_of(self.own.0)?;
        let is_same = |other: &Expr| other.last_name() == own.last_name() && other.root_name() == own.root_name();
        let rows: Vec<_> = self.near.iter().filter(|(test, _)| key_of(test).is_some_and(is_same)).collect();
        let ends_in_words = match self.rest {
            [] | [Statement { step: Step::Raise(_), .. }] => true,
            [Statement { step: Step::Return(Some(value)), .. }] => !does_work(value),
            rest => is_sentence(rest),
        };
        (rows.len() > 1 && ends_in_words && rows.iter().all(|(_, block)| is_sentence(block))).then_some(own)
    }
}

/// What the test compares with a constant.
fn key_of(test: &Expr) -> Option<&Expr> {
    let is_label = |own: &Expr| match &own.kind {
        Kind::Text(_) | Kind::Number(_) | Kind::Tuple(_) | Kind::List(_) => true,
        Kind::Name(name) | Kind::Member(_, name) => is_constant(name),
        _ => false,
    };
    let (left, right): (&Expr, &Expr) = match &test.kind {
        Kind::Binary(Operator::Or, first, _) => return key_of(first),
        Kind::Binary(Operator::Equal | Operator::In, left, right) => (left, right),
        Kind::Call(callee, given) => match (&callee.kind, &given[..]) {
            (Kind::Member(left, name), [right]) if name.starts_with("equals") || &**name == "includes" => {
                (left, &right.value)
            }
            _ => return None,
        },
        _ => return None,
    };
    if is_label(right) { Some(left) } else { is_label(left).then_some(right) }
}

/// Whether the block only returns or assigns written words, in whatever wrapping.
fn is_sentence(block: &[Statement]) -> bool {
    let ([only] | [only, Statement { step: Step::Leave { .. }, .. }]) = block else { return false };
    let (Step::Return(Some(value)) | Step::Assign { value: Some(value), .. }) = &only.step else { return false };
    has_words(value) && !does_work(value)
}

fn has_words(value: &Expr) -> bool {
    let mut found = false;
    value.visit(&mut |part| found |= part.text().is_some_and(|own| !["text", ""].contains(&own.trim())));
    found
}

/// A call with words in it is taken to wrap them.
fn does_work(value: &Expr) -> bool {
    let mut found = false;
    value.visit(&mut |part| match &part.kind {
        Kind::Await(_) => found = true,
        Kind::Call(_, given) => found |= !given.is_empty() && !has_words(part),
        _ => {}
    });
    found
}

/// The position of the parameter that the value is read from, with no other call on the way.
fn parameter_behind(function: &Function, value: &Expr, steps: usize) -> Option<usize> {
    let behind = |inner: &Expr| parameter_behind(function, inner, steps.checked_sub(1)?);
    match &value.kind {
        Kind::Name(name) => {
            let mut given = function.parameters.iter().filter(|own| function.takes(&own.name));
            let assigned = |own: &Statement| match &own.step {
                Step::Assign { target: Expr { kind: Kind::Name(own), .. }, value, .. } if own == name => {
                    behind(value.as_ref()?)
                }
                _ => None,
            };
            let first = &function.body.statements[..function.body.statements.len().min(2 * NEAR)];
            given.position(|own| own.name == *name).or_else(|| first.iter().find_map(assigned))
        }
        Kind::Member(inner, _) | Kind::Index(inner, _) => behind(inner),
        Kind::Call(callee, given) if TIDYING.split(' ').any(|name| callee.is_named(name)) => match &callee.kind {
            Kind::Member(owner, _) if !owner.is_named("Integer") && !owner.is_named("String") => behind(owner),
            _ => behind(&given.first()?.value),
        },
        _ => None,
    }
}

/// The value that the test finds to be absent.
fn missing(test: &Expr) -> Option<&Expr> {
    match &test.kind {
        Kind::Not(value) => Some(value),
        Kind::Binary(Operator::Equal, value, null) if matches!(null.kind, Kind::Null) => Some(value),
        Kind::Binary(Operator::Or | Operator::And, first, _) => missing(first),
        _ => None,
    }
}

/// Whether the test asks for the state "failed", or for the error of something that runs, as `job.error` does.
fn asks_if_failed(test: &Expr, guard: Guard) -> bool {
    let mut found = false;
    test.visit(&mut |part| match &part.kind {
        Kind::Text(state) => found |= wording::names_failed_state(state),
        Kind::Member(_, state) | Kind::Name(state) if is_constant(state) => found |= wording::names_failed_state(state),
        Kind::Member(owner, _) | Kind::Index(owner, _) if guard == Guard::Failed => {
            found |= part.is_named("failed") || part.is_named("state");
            found |= owner.last_name().is_some_and(|name| wording::names_undertaking(name));
        }
        _ => {}
    });
    found
}
