//! What a fix needs to know of each exit: where its failure can be marked, and what the tool's other answers say.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use super::exits::Seen;
use super::failure::failure_of;
use super::sources::{calls_fixed_failure, shows_failure, sources};
use super::{Examiner, Run};
use crate::base::outcome::wording::{self, CODE_FIELDS};
use crate::base::outcome::{Confidence, Fact, Outcome, Reply};
use crate::machine::ir::{Argument, CONSTRUCTOR, Expr, Function, Kind, Name, Operator, Step, statements_around};
use crate::machine::value::{
    Alt, Closure, Guard, Length, Maker, Origin, Record, RecordKind, Shape, Site, Val, made_on,
};
use crate::source::Span;
use crate::source::contract::Layer;
use crate::source::flow::Machine;
use crate::source::flow::boundary::Form;
use crate::source::flow::payload::{Unwrapping, address, core, inside, layers, visit_cores};
use crate::source::flow::route::{Definition, Payload, Route};

const MAX_CHAIN: usize = 16;

/// How far a boundary of this handler can be made to look into what it gets.
pub fn unwrapping(machine: &Machine, run: &Run) -> Unwrapping {
    let takes_results = run.handler.target.repair(run.handler.layer).gate_sees_text();
    if machine.boundary_is(Form::Class) && !takes_results { Unwrapping::Nothing } else { Unwrapping::Json }
}

/// The part of the exit's value that a boundary compares. Of a result that is a map, that is its `content`.
fn compared<'a>(machine: &Machine, exit: &'a Alt, run: &Run, branches: &[u32]) -> &'a Alt {
    match &exit.shape {
        Shape::Record(result) if run.handler.layer == Layer::JsonRpc || machine.host.dialect.writes_results_as_maps => {
            result.get("content").and_then(|content| made_on(branches, content.alts())).unwrap_or(exit)
        }
        _ => exit,
    }
}

pub fn chain(alt: &Alt) -> impl Iterator<Item = &Rc<Origin>> {
    std::iter::successors(alt.origin.as_ref(), |origin| origin.earlier.as_ref()).take(MAX_CHAIN)
}

pub fn holders<'a>(machine: &Machine, exits: impl Iterator<Item = &'a Alt>) -> Vec<Span> {
    let (exits, mut known) = (exits.filter(|_| machine.host.dialect.writes_results_as_maps), FxHashSet::default());
    exits.flat_map(chain).filter(|own| known.insert(own.site)).map(|own| machine.host.units.span(own.site)).collect()
}

impl Seen {
    fn unflagged_failure(&self) -> Option<&Alt> {
        let is_one = matches!(&self.fact, Fact::Outcome(Outcome { reply: Reply::Success, failure: Some(_), .. }));
        self.exit.as_ref().filter(|_| is_one)
    }
}

impl Examiner<'_, '_> {
    /// Turns the failures that the project's boundary flags into errors.
    pub(super) fn pass_boundary(&mut self, run: &Run, seen: &mut [Seen]) {
        if self.machine.boundary_is(Form::OwnGates) {
            return self.pass_own_gates(run, seen);
        }
        let own = self.server_file(run);
        let Some(test) = self.machine.boundary_test(own.as_deref()).cloned() else { return };
        let (is_around_all, unwrapping) =
            (self.has_boundary(run), unwrapping(self.machine, run).min(self.machine.unwrapping()));
        for one in seen {
            let Some(exit) = one.unflagged_failure() else { continue };
            if !is_around_all && !self.machine.has_passed_gate(&exit.shape, &one.branches) {
                let content = &compared(self.machine, exit, run, &one.branches).shape;
                if !self.machine.has_passed_gate(content, &one.branches) {
                    continue;
                }
            }
            let sent = &compared(self.machine, exit, run, &one.branches).shape;
            let (marked, tested) =
                (core(sent, self.machine.unwrapping(), &one.branches), core(sent, unwrapping, &one.branches));
            let is_flagged = self.machine.host.boundary.is_marked(marked)
                || self.machine.meets_test(&test, run.tool, on_path(tested, &one.branches));
            if is_flagged && let Fact::Outcome(outcome) = &mut one.fact {
                // However the failure is wrapped, its words now arrive in an error.
                (outcome.reply, outcome.defect) = (Reply::ToolError, None);
            }
        }
    }

    /// The same where each file may have a gate, with a test of its own.
    fn pass_own_gates(&mut self, run: &Run, seen: &mut [Seen]) {
        for one in seen {
            let Some(exit) = one.unflagged_failure() else { continue };
            let content = &compared(self.machine, exit, run, &one.branches).shape;
            let tested = || on_path(core(content, Unwrapping::Json, &one.branches), &one.branches);
            if self.machine.keeps_flag(&exit.shape)
                && self.machine.is_flagged_by_gate(content, tested)
                && let Fact::Outcome(outcome) = &mut one.fact
            {
                (outcome.reply, outcome.defect) = (Reply::ToolError, None);
            }
        }
    }

    /// What the tool may send besides its reported failures. Notes the statements that make these answers.
    pub(super) fn answers(&mut self, run: &Run, seen: &[Seen]) -> Vec<Payload> {
        let (machine, unwrapping) = (&*self.machine, unwrapping(self.machine, run));
        let (mut failing, mut failing_branches) = (FxHashSet::default(), FxHashSet::default());
        for one in seen.iter().filter(|one| matches!(&one.fact, Fact::Outcome(outcome) if outcome.failure.is_some())) {
            let Some(exit) = &one.exit else { continue };
            let own = core(&compared(machine, exit, run, &one.branches).shape, unwrapping, &one.branches);
            let varying = own.parts().filter(|_| matches!(own, Shape::Record(_))).filter(|part| part.alts().len() > 1);
            let mut set_here = varying.filter_map(|part| made_on(&one.branches[1..], part.alts())?.origin.as_ref());
            match set_here.next() {
                Some(origin) => _ = failing_branches.insert(origin.branch),
                None => failing.extend(address(own)),
            }
        }
        let mut answers = Vec::new();
        for exit in seen.iter().filter(|one| one.branches.len() == 1).filter_map(|one| one.exit.as_ref()) {
            let mut path = vec![compared(machine, exit, run, &[])];
            visit_cores(&mut path, unwrapping, &mut |path| {
                let own = &path[path.len() - 1].shape;
                if address(own).is_some_and(|address| failing.contains(&address)) || fails_in_catch(machine, exit, own)
                {
                    return;
                }
                self.answering
                    .extend(path.iter().chain([&exit]).flat_map(|layer| chain(layer)).map(|origin| origin.site));
                let is_good = |alt: &Alt| alt.origin.as_ref().is_none_or(|own| !failing_branches.contains(&own.branch));
                let is_lent = path
                    .iter()
                    .flat_map(|layer| chain(layer))
                    .any(|own| machine.host.effects.lend_maps.contains(&own.function));
                let answer = match payload(machine, own, &is_good) {
                    Payload::Fields { class: None, .. } if is_lent => Payload::Unknown,
                    known => known,
                };
                if !answers.last().is_some_and(|last| *last == answer) {
                    answers.push(answer);
                }
            });
        }
        answers
    }

    pub(super) fn route(&self, run: &Run, seen: &Seen) -> Route {
        let (machine, origin, branches) = (&*self.machine, &seen.origin, &seen.branches[..]);
        let outcome = if let Fact::Outcome(outcome) = &seen.fact { Some(outcome) } else { None };
        let (unwrapping, failure) = (unwrapping(machine, run), seen.unflagged_failure());
        let sent = failure.map(|exit| compared(machine, exit, run, branches));
        let (made, exit) = (origin.made.as_ref(), seen.exit.as_ref());
        let own = sent.map(|sent| on_path(core(&sent.shape, unwrapping, branches), branches));
        let statement = machine.host.units.span(origin.site);
        let marked = if machine.host.dialect.writes_results_as_maps { failure } else { sent };
        let sources = marked.map(|sent| sources(machine, sent, unwrapping, branches)).unwrap_or_default();
        let is_evident = failure.is_none()
            || run.handler.layer == Layer::JsonRpc
            || shows_failure(machine, origin)
            || calls_fixed_failure(machine, origin)
            || sources.iter().any(|source| source.statement == statement);
        Route {
            statement,
            made: seen.made.clone(),
            is_whole: is_evident
                && origin.made_by != Maker::Part
                && made.is_none_or(|made| has_one_core(made, machine.unwrapping())),
            is_sent_as_it_is: made.zip(exit).is_some_and(|(made, exit)| address(made) == address(&exit.shape)),
            is_inner: branches.len() > 1,
            is_failure: outcome.is_some_and(|outcome| outcome.failure.is_some()),
            is_sure: outcome
                .and_then(|outcome| outcome.failure.as_ref())
                .is_none_or(|own| own.confidence == Confidence::Sure),
            is_refused: outcome.is_some_and(|outcome| outcome.reply != Reply::Success),
            is_mangled: outcome.is_some_and(|outcome| outcome.defect.is_some()),
            follows_trouble: origin.context.catch.is_some() || origin.context.guard == Guard::Failed,
            flag_is_read: machine.host.effects.flags_read.contains(&origin.site),
            exit: machine.host.units.span(exit.and_then(|exit| exit.origin.as_ref()).unwrap_or(origin).site),
            exit_is_whole: exit.and_then(|exit| Some((exit, exit.origin.as_ref()?))).is_some_and(|(exit, origin)| {
                origin.made_by != Maker::Part
                    && origin.made.as_ref().is_some_and(|made| address(made) == address(&exit.shape))
            }),
            exit_only_fails: exit.and_then(|exit| exit.origin.as_ref()).is_some_and(|own| own.context.catch.is_some()),
            builder: machine.host.units.span(exit.and_then(|exit| chain(exit).last()).unwrap_or(origin).site),
            holders: holders(machine, exit.into_iter()),
            serialiser: sent.and_then(|sent| {
                let mut all = [sent].into_iter().chain(layers(&sent.shape, unwrapping, branches));
                let call = |layer: &Alt| if let Shape::Text(text) = &layer.shape { text.serialised_at } else { None };
                all.find_map(call).map(|call| machine.host.units.span(call))
            }),
            sources,
            text_fit: super::written_schema::fit_of_text(machine, run, seen),
            payload: own.map_or(Payload::Unknown, |own| payload(machine, &own, &|_| true)),
        }
    }
}

pub fn definition(machine: &Machine, closure: &Closure) -> Definition {
    Definition {
        span: machine.host.units.span(machine.function_site(closure)),
        function: closure.function.clone(),
        class: closure.class.map(|class| machine.classes[class].definition.clone()),
    }
}

/// The class of `raise AppError("…")` in the handler's file, if it is a general one of the project's whose text arrives.
pub fn own_exception(machine: &Machine, run: &Run, seen: &Seen) -> Option<Name> {
    let Fact::Outcome(Outcome { reply: Reply::ToolError, defect: None, .. }) = &seen.fact else { return None };
    let function = machine.graph.functions.get(&seen.origin.function)?;
    let Step::Raise(Some(raised)) = &statements_around(&function.body.statements, seen.origin.site.at).last()?.step
    else {
        return None;
    };
    let (Kind::Call(class, given) | Kind::New(class, given, _)) = &raised.kind else { return None };
    let (Kind::Name(name), [Argument { name: None, value }]) = (&class.kind, &given[..]) else { return None };
    let is_text = matches!(value.kind, Kind::Text(_) | Kind::Format(_) | Kind::Binary(Operator::Add, ..));
    let is_near = seen.origin.site.unit == machine.function_site(run.closure.unwrapped()).unit;
    let own = machine.classes.iter().find(|own| own.definition.name == *name).filter(|_| is_text && is_near)?;
    // A constructor of its own must hand the one text on as it is.
    let hands_on = |constructor: &&Arc<Function>| match (
        &constructor.parameters[..],
        constructor.body.statements.first().map(|own| &own.step),
    ) {
        ([only], Some(Step::Evaluate(Expr { kind: Kind::Call(_, passed), .. }))) => {
            passed.len() == 1 && passed[0].value.is_named(&only.name)
        }
        _ => false,
    };
    let mut constructors = own.definition.methods().filter(|method| &*method.name == CONSTRUCTOR);
    let dialect = machine.host.dialect;
    let keeps_text = if dialect.inherits_constructors {
        constructors.next().is_none()
    } else {
        constructors.any(|one| hands_on(&one))
    };
    let is_unchecked =
        !dialect.has_checked_exceptions || own.definition.bases.iter().all(|base| !base.is_named("Exception"));
    (keeps_text && is_unchecked && wording::names_general_exception(name)).then(|| name.clone())
}

/// Whether one of the texts that a catch puts into its result is surely a failure.
fn fails_in_catch(machine: &Machine, exit: &Alt, text: &Shape) -> bool {
    let is_caught = exit.origin.as_ref().is_some_and(|own| own.context.catch.is_some());
    let failure = || failure_of(machine, &Alt { shape: text.clone(), origin: exit.origin.clone() });
    machine.host.dialect.writes_results_as_maps
        && is_caught
        && failure().is_some_and(|own| own.confidence == Confidence::Sure)
}

fn has_one_core(shape: &Shape, unwrapping: Unwrapping) -> bool {
    inside(shape, unwrapping).is_none() || inside(core(shape, unwrapping, &[]), unwrapping).is_none()
}

/// The value with each field as it is on the path through `branches`. A failure's own code is no success's.
fn on_path(shape: &Shape, branches: &[u32]) -> Shape {
    let Shape::Record(record) = shape else { return shape.clone() };
    let fields = record.fields.iter().map(|(name, value)| {
        let value = made_on(branches, value.alts()).map_or_else(|| value.clone(), |alt| Val::One(alt.clone()));
        let is_open =
            CODE_FIELDS.contains(&&**name) && shape.object_class().is_some() && constant(value.only()).is_none();
        (name.clone(), if is_open && &**name != "status" { Shape::Number(Some(-1)).into() } else { value })
    });
    Shape::Record(Record { fields: fields.collect(), kind: record.kind.clone(), exact: record.exact }.into())
}

fn constant(shape: Option<&Shape>) -> Option<Json> {
    match shape? {
        Shape::Null => Some(Json::Null),
        Shape::Bool(truth) => truth.map(Json::from),
        Shape::Number(number) => number.map(Json::from),
        other => other.literal().map(Json::from),
    }
}

fn payload(machine: &Machine, shape: &Shape, keep: &dyn Fn(&Alt) -> bool) -> Payload {
    match shape {
        Shape::Text(text) => Payload::Text { prefix: text.prefix().to_owned(), is_whole: text.literal().is_some() },
        Shape::Record(record) if matches!(record.kind, RecordKind::Map | RecordKind::Object(_)) => {
            let options = |value: &Val| {
                let set = value.alts().iter().filter(|alt| !matches!(alt.shape, Shape::Absent));
                set.filter(|alt| value.alts().len() == 1 || keep(alt)).map(|alt| constant(Some(&alt.shape))).collect()
            };
            let mut fields: Vec<_> = record.fields.iter().map(|(name, value)| (name.clone(), options(value))).collect();
            let class = shape.object_class().map(|class| &machine.classes[class]);
            let unset =
                class.iter().flat_map(|class| class.definition.fields()).filter(|own| record.get(own.0).is_none());
            fields.extend(unset.map(|(name, ..)| (name.clone(), vec![None])));
            let site = class.map(|class| Site { unit: machine.scopes[class.scope].unit, at: class.definition.at });
            Payload::Fields { class: site.map(|site| machine.host.units.span(site)), fields, is_exact: record.exact }
        }
        // A list of unknown length may have one item, which is then all that the answer says.
        Shape::List(list) if list.length == Length::Exact || machine.boundary_is(Form::Class) => Payload::Other,
        Shape::Null | Shape::Bool(_) | Shape::Number(_) | Shape::NoItem => Payload::Other,
        Shape::Record(record) if matches!(record.kind, RecordKind::Block(_)) => Payload::Other,
        _ => Payload::Unknown,
    }
}
