//! The outcome of each way in which a handler can end.

use std::cell::Cell;
use std::rc::Rc;

use super::dropped::follows_retry;
use super::failure::{by_factory, context_of, failure, failure_of, in_every_item, message, thrown_message};
use super::inner::{self, Inner};
use super::lower::Lowering;
use super::place::Places;
use crate::base::outcome::wording::{Evidence, Purpose};
use crate::base::outcome::{Confidence, Content, Defect, Fact, Failure, HOLE, Outcome, Reply, wording};
use crate::base::text::names;
use crate::machine::Summary;
use crate::machine::text::Part;
use crate::machine::value::{Alt, Catching, Guard, Length, Maker, Origin, Shape, Site, Throw, Val};
use crate::source::contract;
use crate::source::contract::{Annotation, Exit, Handler, Layer, Thrown, Value, render};
use crate::source::flow::Machine;

const MAX_PIECES: usize = 64;

/// A fact about the statement at `origin`.
pub struct Seen {
    pub origin: Rc<Origin>,
    pub fact: Fact,
    pub confidence: Confidence,
    /// Where the parts of the value were made.
    pub parts: Vec<Rc<Origin>>,
    /// The other statements that handle the fault.
    pub others: Vec<Site>,
    /// What the statement itself makes.
    pub made: Value,
    /// What the handler returns, and the branches on which that shows the fact.
    pub exit: Option<Alt>,
    pub branches: Vec<u32>,
    /// Why it is no failure, although it looks like one.
    pub excuse: Option<&'static str>,
}

impl Seen {
    pub fn new(origin: Rc<Origin>, fact: Fact, confidence: Confidence) -> Self {
        let (parts, others, exit, branches) = Default::default();
        Self { origin, fact, confidence, parts, others, made: Value::Unknown, exit, branches, excuse: None }
    }

    pub fn is_fine(&self) -> bool {
        let Fact::Outcome(Outcome { failure: None, defect: None, content, reply }) = &self.fact else { return false };
        !content.is_vacant() && *reply != Reply::None
    }
}

pub struct Judge<'a, 'p> {
    pub machine: &'a Machine<'p>,
    pub handler: &'a Handler,
    pub function: Site,
    pub takes_input: bool,
    pub tool: Option<&'a str>,
    pub purpose: Purpose,
    pub places: Places<'a, 'p>,
    /// How many possibilities inside its values have been looked at.
    pub visits: Cell<usize>,
}

impl Judge<'_, '_> {
    pub fn exits(&self, summary: &Summary, returns: &Val) -> Vec<Seen> {
        let mut seen: Vec<Seen> = summary.throws.iter().map(|throw| self.thrown(throw)).collect();
        for alt in returns.alts() {
            match (&alt.shape, &alt.origin) {
                (Shape::Failed(throw), _) => seen.push(self.thrown(throw)),
                (_, Some(origin)) => self.returned(alt, origin, returns.alts().len() > 1, &mut seen),
                _ => {}
            }
        }
        seen
    }

    fn thrown(&self, throw: &Throw) -> Seen {
        let message = thrown_message(self.machine, throw);
        let thrown = Thrown { lineage: throw.lineage.iter().map(|name| name.to_string()).collect(), message };
        let fact = Fact::Outcome(contract::predict(self.handler, &Exit::Throw(thrown)));
        // A library throws for some values only, which the code may have ruled out.
        let confidence = if throw.origin.made_by == Maker::Part { Confidence::Guess } else { Confidence::Sure };
        Seen::new(throw.origin.clone(), fact, confidence)
    }

    fn outcome(&self, alt: &Alt, branches: &[u32], origin: &Origin) -> (Value, Outcome, Option<&'static str>) {
        let mut lowering = Lowering::new(self.machine, branches);
        (lowering.counts_matches, lowering.made_in) = (self.takes_input, Some(origin.function));
        let value = match lowering.shape(&alt.shape) {
            Value::Unknown if self.handler.annotation == Annotation::Text && self.handler.layer != Layer::LowLevel => {
                Value::Text(HOLE.into())
            }
            Value::Unknown
                if self.takes_input
                    && self.handler.target.contract(self.handler.layer).splits_declared_lists()
                    && matches!(self.handler.annotation, Annotation::List(_)) =>
            {
                Value::List { items: vec![Value::Text(HOLE.into())], exact: false }
            }
            // What a failed call has left behind is no result of the SDK.
            Value::Unknown
                if (self.handler.layer, &self.handler.annotation) == (Layer::HighLevel, &Annotation::Absent)
                    && (lowering.has_cause || origin.context.guard == Guard::Failed) =>
            {
                Value::Text(HOLE.into())
            }
            value => value,
        };
        let mut outcome = contract::predict(self.handler, &Exit::Return(value.clone()));
        if self.is_outside_data(alt) {
            let data = Value::Map { entries: Vec::new(), exact: true };
            let defect =
                contract::predict(self.handler, &Exit::Return(data)).defect.filter(|it| matches!(it, Defect::Shape(_)));
            let how = "it is the body of an HTTP response, which is unlikely to have `content`";
            outcome.defect = defect.map(|_| Defect::Shape(how.to_owned()));
        }
        if self.takes_input && outcome.reply == Reply::Success && outcome.defect.is_none() && may_be_blank(&alt.shape) {
            outcome.content = Content::SometimesEmpty;
        }
        let text = match &outcome.content {
            Content::Text(text) if outcome.defect.is_none() && self.handler.layer != Layer::ToolCallback => {
                Some(text.clone())
            }
            _ => message(&value),
        };
        let judged = text.map_or(Ok(None), |text| self.failure_in(&text, origin, lowering.has_cause));
        let excuse = judged.as_ref().err().copied().filter(|_| outcome.failure.is_none());
        outcome.failure = outcome.failure.or(judged.unwrap_or_default()).or_else(|| in_every_item(self.machine, alt));
        if let (Value::Result { fields, .. }, Reply::Success, None) = (&value, outcome.reply, &outcome.failure)
            && let Some(data @ (Value::Map { .. } | Value::Object { .. })) = render::structured(fields)
            && let Ok(Some(failure)) = self.failure_in(&contract::json(data), origin, lowering.has_cause)
        {
            // The result is not empty to a client that reads its data.
            let content = if outcome.content.is_vacant() { Content::Unknown } else { outcome.content };
            outcome = Outcome { failure: Some(failure), content, ..outcome };
        }
        (value, outcome, excuse)
    }

    /// Without an SDK, such data may be a whole response that is handed on.
    fn is_outside_data(&self, alt: &Alt) -> bool {
        self.handler.layer != Layer::JsonRpc && self.machine.host.runtime.is_outside_data(&alt.shape)
    }

    fn failure_in(&self, text: &str, origin: &Origin, has_cause: bool) -> Result<Option<Failure>, &'static str> {
        if self.purpose == Purpose::Probe && text.starts_with('{') {
            return Err("no failure: the tool is a health check, and this is its verdict");
        }
        let context = context_of(Some(origin));
        let found = match failure(text, context, has_cause) {
            Ok(Some(found)) => found,
            _ if let Some(found) = by_factory(self.machine, text, origin, Some(self.function)) => found,
            other => return other,
        };
        if let (None, Some(excuse)) = (context.catch, self.purpose.excuse(self.tool.unwrap_or_default(), text)) {
            return Err(excuse);
        }
        if found.confidence == Confidence::Guess {
            return Ok(Some(found));
        }
        let (place, inputs) = self.places.of(origin, self.purpose.judges());
        Ok(Some(match (Evidence { text, place, purpose: self.purpose, inputs: &inputs }).doubt() {
            Some(doubt) => Failure { confidence: Confidence::Guess, why: format!("{}, but {doubt}", found.why) },
            None => found,
        }))
    }

    fn returned(&self, alt: &Alt, origin: &Rc<Origin>, is_one_of_several: bool, seen: &mut Vec<Seen>) {
        let (value, mut outcome, excuse) = self.outcome(alt, &[origin.branch], origin);
        let is_returned = origin.made_by == Maker::FallingOff
            || names(self.machine.host.units.text(origin.site)).next() == Some("return")
            || self.machine.host.dialect.gives_null.iter().any(|code| self.machine.has_code(origin.site, code))
            || (origin.function.at.end == origin.site.at.end
                && self.machine.graph.functions.get(&origin.function).is_some_and(|own| own.name.is_empty()));
        let is_placeholder =
            origin.made_by != Maker::Return && !is_returned && is_one_of_several && alt.shape.truth() == Some(false);
        if is_placeholder && origin.context.catch.is_none() {
            return;
        }

        let is_own = origin.function == self.function && origin.made_by == Maker::Return;
        let is_uncertain = self.is_outside_data(alt)
            || (!is_own && is_one_of_several && outcome.failure.is_none() && self.handler.layer != Layer::JsonRpc);
        let confidence =
            if is_uncertain && !matches!(value, Value::EmptyPublisher) { Confidence::Guess } else { Confidence::Sure };
        let mut pieces = Vec::new();
        alt.shape.parts().for_each(|part| collect_pieces(part, 5, &mut pieces));
        if let Some(failure) = &mut outcome.failure
            && pieces.iter().chain([&alt]).any(|piece| may_open_as_answer(&piece.shape))
        {
            failure.confidence = Confidence::Guess;
        }
        let parts =
            chain(origin).skip(1).chain(pieces.iter().filter_map(|piece| piece.origin.as_ref())).cloned().collect();
        let mut others: Vec<Site> = Vec::new();
        if outcome.failure.is_some() {
            let failing = pieces
                .iter()
                .filter(|piece| failure_of(self.machine, piece).is_some())
                .filter_map(|piece| piece.origin.as_ref());
            others.extend(chain(origin).chain(failing.flat_map(chain)).map(|other| other.site));
        }
        seen.extend(after_dropped(origin, &value, &outcome));

        let dropped = self.drops_failure(alt, &value, &outcome);
        if let (Some(breadth), true) = (dropped, outcome.content.is_vacant() && outcome.reply == Reply::Success) {
            let confidence = if breadth == Catching::Everything { Confidence::Sure } else { Confidence::Guess };
            outcome.failure = Some(Failure { confidence, why: "it is the answer to a caught exception".to_owned() });
        } else if dropped >= Some(Catching::Outage) && outcome.reply == Reply::Success {
            let is_sure = is_own && dropped == Some(Catching::Everything);
            seen.push(swallowed(origin, &value, if is_sure { Confidence::Sure } else { Confidence::Guess }));
        }
        if outcome.failure.is_none() {
            let inner = inner::possibilities(self.machine, &alt.shape, origin.branch, &self.visits);
            seen.extend(inner.iter().filter_map(|one| self.with_inner(alt, one, &outcome)));
        }
        let is_dropped = outcome.failure.is_some() && dropped.is_some();
        let confidence = if is_dropped && origin.function == self.function { Confidence::Sure } else { confidence };
        // Without an SDK, a malformed result is made where its content is set.
        let content = if let Shape::Record(result) = &alt.shape { result.get("content") } else { None };
        let is_misshapen =
            self.handler.layer == Layer::JsonRpc && outcome.defect.is_some() && outcome.failure.is_none();
        let set = content.filter(|_| is_misshapen).and_then(|content| content.alts().first()?.origin.clone());
        others.push(origin.site);
        // A form that a helper gives to all its values is that helper's fault, whoever passes them on.
        let is_of_form =
            outcome.failure.is_none() && (outcome.defect.is_some() || outcome.content == Content::SometimesEmpty);
        let returns =
            chain(origin).take_while(|own| is_of_form && own.made_by == Maker::Return && own.context.catch.is_none());
        let is_schema = matches!(outcome.defect, Some(Defect::Schema(_)));
        let (exit, branches) = (Some(alt.clone()), vec![origin.branch]);
        let origin = returns.last().filter(|_| !is_schema && !self.is_outside_data(alt)).unwrap_or(origin);
        let origin = set.filter(|set| set.function == origin.function).unwrap_or(origin.clone());
        let plain = Seen::new(origin, Fact::Outcome(outcome), confidence);
        seen.push(Seen { parts, others, made: value, exit, branches, excuse, ..plain });
    }

    /// The catch in which a fixed, ordinary answer was made, if it was.
    fn drops_failure(&self, alt: &Alt, value: &Value, outcome: &Outcome) -> Option<Catching> {
        let origin = alt.origin.as_ref()?;
        let is_fixed = alt.shape.truth() == Some(false)
            || alt.shape.number().is_some_and(|number| number <= 0)
            || matches!(alt.shape, Shape::NoItem)
            || (message(value).is_some_and(|text| !text.contains(HOLE))
                && !matches!(value, Value::Map { exact: false, .. })
                && !follows_retry(self.machine, origin))
            || outcome.content.is_vacant()
            || alt.shape.is_answer_without_items();
        let is_answer = (origin.made_by == Maker::Return || alt.stands_for_failure())
            && outcome.failure.is_none()
            && outcome.content != Content::SometimesEmpty;
        let is_verdict = message(value).is_some_and(|text| wording::reports_a_state(&text));
        origin.context.catch.filter(|_| is_fixed && is_answer && !is_verdict && self.purpose != Purpose::Probe)
    }

    /// What the exit becomes on the path that makes one of its parts, if that is worse than on the others.
    fn with_inner(&self, outer: &Alt, inner: &Inner, usual: &Outcome) -> Option<Seen> {
        let origin = inner.alt.origin.as_ref()?;
        let own = inner.failure.clone();
        let is_dropped = inner.alt.stands_for_failure()
            && (inner.within == 0
                || (inner.is_the_data && origin.made_by == Maker::Return && matches!(inner.alt.shape, Shape::List(_))));
        let follows_dropped = origin.context.dropped.is_some()
            && origin.made_by == Maker::Return
            && inner.is_the_data
            && inner.alt.shape.truth() == Some(false);
        if own.is_none() && !inner.is_telling && !is_dropped && !follows_dropped {
            return None;
        }
        let (value, mut outcome, _) = self.outcome(outer, &inner.branches, origin);
        if follows_dropped && let Some(seen) = after_dropped(origin, &value, &outcome) {
            return Some(seen);
        }
        if is_dropped && outcome.reply == Reply::Success {
            return Some(swallowed(origin, &value, Confidence::Guess));
        }
        let made = Lowering::new(self.machine, &inner.branches).shape(&inner.alt.shape);
        // Inside a larger answer, a failure may be that of one part only.
        let is_all_there_is = inner.within == 0
            || (inner.within == 1 && message(&value).is_some_and(|text| text.matches(HOLE).count() <= 3));
        let is_set_apart = origin.context.catch.is_some() || origin.context.guard >= Guard::Unready;
        let has_verdict = || message(&value).is_some_and(|text| wording::leaves_verdict_open(&text));
        let is_plain = (is_worded(&made) && (origin.made_by == Maker::Return || has_verdict()))
            || (is_set_apart && inner.within == 0 && is_under_heading(&made, &outcome.content));
        let embedded = own.filter(|_| is_all_there_is && is_plain && self.purpose != Purpose::Probe);
        outcome.failure = outcome.failure.or(embedded.map(|own| Failure { confidence: Confidence::Guess, ..own }));
        let is_new_defect = outcome.defect.is_some()
            && usual.defect.is_none()
            && origin.made_by == Maker::Return
            && inner.alt.shape.truth() != Some(false);
        if outcome.failure.is_none() && !is_new_defect {
            return None;
        }
        if usual.defect.is_some() && usual.reply == Reply::Success {
            outcome.defect = None;
        }
        let mut pieces = vec![inner.alt];
        inner.alt.shape.parts().for_each(|part| collect_pieces(part, 4, &mut pieces));
        let failing = pieces.into_iter().filter(|piece| failure_of(self.machine, piece).is_some());
        let parts: Vec<_> =
            failing.filter_map(|piece| piece.origin.as_ref()).flat_map(chain).chain(&outer.origin).cloned().collect();
        let others = parts.iter().map(|part| part.site).collect();
        let plain = Seen::new(origin.clone(), Fact::Outcome(outcome), Confidence::Sure);
        Some(Seen { parts, others, made, exit: Some(outer.clone()), branches: inner.branches.clone(), ..plain })
    }
}

fn swallowed(origin: &Rc<Origin>, value: &Value, confidence: Confidence) -> Seen {
    let answer = message(value).unwrap_or_else(|| contract::json(value));
    Seen::new(origin.clone(), Fact::Swallowed { answer }, confidence)
}

/// The catch whose empty value a test has taken for "nothing found", which led to this answer.
fn after_dropped(origin: &Origin, value: &Value, outcome: &Outcome) -> Option<Seen> {
    let is_ordinary = outcome.failure.is_none() && outcome.reply == Reply::Success;
    let (site, function) = origin.context.dropped.filter(|_| is_ordinary)?;
    let catch = Rc::new(Origin { site, function, earlier: None, made: None, ..*origin });
    Some(Seen { others: vec![origin.site], ..swallowed(&catch, value, Confidence::Guess) })
}

/// Whether all that the result says is a text with one piece per match.
fn may_be_blank(result: &Shape) -> bool {
    let all = |part: &Val| !part.alts().is_empty() && part.shapes().all(may_be_blank);
    match result {
        Shape::Text(text) => text.may_be_blank,
        Shape::List(list) => list.length == Length::Exact && matches!(&list.items[..], [only] if all(only)),
        Shape::Record(own) if own.get("structuredContent").is_none() => {
            own.get("content").or(own.get("text")).is_some_and(all)
        }
        _ => false,
    }
}

/// Whether a text has several openings, of which one only says that nothing was found.
fn may_open_as_answer(shape: &Shape) -> bool {
    matches!(shape, Shape::Text(text) if matches!(&text.parts[..], [Part::Varying(opening), _, ..]
        if opening.shapes().filter_map(Shape::literal).any(wording::only_says_absent)))
}

fn is_under_heading(part: &Value, answer: &Content) -> bool {
    matches!((answer, message(part)), (Content::Text(all), Some(own)) if wording::only_heads(all, &own))
}

fn is_worded(value: &Value) -> bool {
    message(value)
        .and_then(|text| wording::failure_in_text(&text))
        .is_some_and(|failure| failure.confidence == Confidence::Sure)
}

/// The statement, and those that had its value just before.
fn chain(origin: &Rc<Origin>) -> impl Iterator<Item = &Rc<Origin>> {
    std::iter::successors(Some(origin), |origin| origin.earlier.as_ref()).take(4)
}

fn collect_pieces<'a>(value: &'a Val, depth: usize, all: &mut Vec<&'a Alt>) {
    for alt in value.alts() {
        if all.len() < MAX_PIECES {
            all.push(alt);
            alt.shape.parts().filter(|_| depth > 0).for_each(|part| collect_pieces(part, depth - 1, all));
        }
    }
}
