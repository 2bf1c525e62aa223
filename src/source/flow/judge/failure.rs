//! Whether a value reports a failure: by the code around it first, by its wording second.

use super::lower::Lowering;
use crate::base::outcome::{Confidence, Failure, HOLE, wording};
use crate::machine::ir::{Expr, Kind, Step, statements_around};
use crate::machine::value::{Alt, Catching, Context, Guard, Origin, Shape, Site, Throw};
use crate::source::contract;
use crate::source::contract::Value;
use crate::source::flow::Machine;

/// The context in which the value was made, or last handled.
pub fn context_of(origin: Option<&Origin>) -> Context {
    let mut origins = std::iter::successors(origin, |origin| origin.earlier.as_deref()).take(8);
    let own = origin.map(|origin| origin.context).unwrap_or_default();
    Context { catch: origins.find_map(|origin| origin.context.catch), ..own }
}

pub fn is_failing(machine: &Machine, alt: &Alt) -> bool {
    failure_of(machine, alt).is_some()
}

pub fn can_fail(shape: &Shape) -> bool {
    matches!(shape, Shape::Text(_) | Shape::List(_) | Shape::Record(_) | Shape::Cause)
}

pub fn thrown_message(machine: &Machine, throw: &Throw) -> Option<String> {
    throw.message.as_ref().map(|text| message(&Lowering::new(machine, &[]).value(text)).unwrap_or(HOLE.into()))
}

pub fn carries_answer(machine: &Machine, throw: &Throw) -> bool {
    let text = thrown_message(machine, throw).unwrap_or_default();
    throw.lineage.first().is_some_and(|class| wording::may_carry_answer(class, &text))
}

pub fn failure_of(machine: &Machine, alt: &Alt) -> Option<Failure> {
    if !can_fail(&alt.shape) {
        return None;
    }
    let mut lowering = Lowering::new(machine, &[]);
    let message = message(&lowering.shape(&alt.shape))?;
    let origin = alt.origin.as_deref();
    failure(&message, context_of(origin), lowering.has_cause)
        .unwrap_or_default()
        .or_else(|| by_factory(machine, &message, origin?, None))
}

/// A list that gives each item of the call the same failure, after a check or a catch for the call as a whole.
pub fn in_every_item(machine: &Machine, alt: &Alt) -> Option<Failure> {
    let (Shape::List(list), Some(origin)) = (&alt.shape, &alt.origin) else { return None };
    let is_for_all = |origin: &Origin| {
        let is_set_apart = origin.context.catch.is_some() || origin.context.guard >= Guard::Unready;
        let function = machine.graph.functions.get(&origin.function).filter(|_| is_set_apart);
        let statement = function.and_then(|own| statements_around(&own.body.statements, origin.site.at).pop());
        matches!(statement.map(|own| &own.step),
            Some(Step::Return(Some(Expr { kind: Kind::Comprehension(each), .. }))) if each.filter.is_none())
    };
    let [item] = &list.items[..] else { return None };
    let [item] = item.alts() else { return None };
    std::iter::successors(Some(&**origin), |origin| origin.earlier.as_deref()).find(|origin| is_for_all(origin))?;
    let own = failure_of(machine, item)?;
    Some(Failure { confidence: Confidence::Guess, why: format!("for each item, {}", own.why) })
}

/// A wrapper with a code says by its factory that it fails, as `Result.fail(…)` does, whatever its message is.
/// The `tool` itself is no factory, even if its name is `explain_error`.
pub fn by_factory(machine: &Machine, text: &str, origin: &Origin, tool: Option<Site>) -> Option<Failure> {
    let origins = std::iter::successors(Some(origin), |origin| origin.earlier.as_deref()).take(8);
    let mut makers = origins
        .filter(|origin| Some(origin.function) != tool)
        .filter_map(|origin| machine.graph.functions.get(&origin.function));
    let factory = makers.find(|maker| text.starts_with('{') && wording::names_failure(&maker.name))?;
    let why = format!("it comes from `{}`", factory.name);
    (wording::is_wrapper(text) && !wording::claims_success(text))
        .then_some(Failure { confidence: Confidence::Sure, why })
}

/// The text that a value carries to the model, whatever it is wrapped in.
pub fn message(value: &Value) -> Option<String> {
    let field = |fields: &[(String, Value)], name: &str| {
        fields.iter().find(|(own, _)| own == name).map(|(_, value)| value.clone())
    };
    match value {
        Value::Text(text) => Some(text.clone()),
        Value::Unknown => Some(HOLE.into()),
        Value::List { items, .. } if items.len() == 1 => message(&items[0]),
        Value::Block { fields, .. } => message(&field(fields, "text")?),
        Value::Result { fields, .. } => message(&field(fields, "content")?),
        Value::Map { entries, .. } if field(entries, "type") == Some(Value::Text("text".into())) => {
            message(&field(entries, "text")?)
        }
        Value::Map { .. } | Value::Object { .. } => Some(contract::json(value)),
        _ => None,
    }
}

/// The error is the excuse of a text that only looks like a failure.
pub fn failure(text: &str, context: Context, has_cause: bool) -> Result<Option<Failure>, &'static str> {
    let made = |confidence, why: &str| Some(Failure { confidence, why: why.to_owned() });
    let (worded, is_data) = (wording::failure_in_text(text), text.trim_start().starts_with(['{', '[']));
    let failure = match (context.catch, context.guard, worded) {
        (Some(Catching::Signal | Catching::Some), _, Some(_)) if !has_cause && wording::explains_emptiness(text) => {
            return Err("no failure: it only says that there is nothing yet");
        }
        (Some(_), _, Some(_)) => made(Confidence::Sure, "it is the answer to a caught exception"),
        (Some(Catching::Signal), _, None) if has_cause && !wording::claims_success(text) => {
            made(Confidence::Guess, "it is the answer to a caught exception, but that exception may carry an answer")
        }
        (Some(_), _, None) if has_cause && !wording::claims_success(text) => {
            let is_sure = !is_data || wording::has_message_field(text);
            made(if is_sure { Confidence::Sure } else { Confidence::Guess }, "it is the answer to a caught exception")
        }
        (_, Guard::NothingFound, Some(_)) if wording::only_says_absent(text) => {
            return Err("no failure: it only says that a look-up found nothing");
        }
        (None, Guard::None | Guard::NothingFound, Some(_)) if !has_cause && wording::reads_as_record(text) => {
            return Err("no failure: it lists the fields of a record, and one of them is an error");
        }
        (_, Guard::Failed | Guard::Unready, Some(worded)) => made(Confidence::Sure, &worded.why),
        (_, _, Some(worded)) if wording::reads_as_tally(text) => made(Confidence::Guess, &worded.why),
        (_, _, Some(worded)) if wording::leads_with_complaint(text) => made(Confidence::Sure, &worded.why),
        (_, _, Some(worded)) => Some(worded),
        (None, _, None) if has_cause && !is_data && wording::could_be_a_complaint(text) => {
            made(Confidence::Guess, "it quotes a caught exception")
        }
        (Some(_), _, None) if is_data && wording::failure_in_message(text).is_some() => {
            made(Confidence::Guess, "it is the answer to a caught exception")
        }
        (_, Guard::Failed, None) if is_data && (wording::passes_an_error_on(text) || wording::only_explains(text)) => {
            made(Confidence::Guess, "it is sent where a check has failed")
        }
        (_, Guard::Failed, None) if !is_data && wording::could_be_a_complaint(text) => {
            made(Confidence::Guess, "it is sent where a check has failed")
        }
        (_, Guard::Unready, None) if !is_data && wording::reads_as_refusal(text) => {
            made(Confidence::Guess, "it rejects the call")
        }
        (Some(Catching::Signal | Catching::Some), _, None) if !is_data && wording::reads_as_refusal(text) => {
            made(Confidence::Guess, "it is the answer to a caught exception")
        }
        (catch, _, None) if is_data && wording::holds_a_complaint(text, catch.is_some()) => {
            made(Confidence::Guess, "one of its fields reports a failure")
        }
        _ => None,
    };
    // That something could not be fetched is no verdict on whether it exists.
    let is_outage = context.catch == Some(Catching::Everything) && has_cause && wording::denies_existence(text);
    match failure {
        Some(_) if !is_outage && wording::reports_a_state(text) => Err("no failure: it reports the state of something"),
        failure => Ok(failure),
    }
}
