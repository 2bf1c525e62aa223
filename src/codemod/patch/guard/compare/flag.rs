//! The one change that is safe by its form: a failure goes out with the flag, and says what it said before.

use super::message::{CAUGHT_CLASS, Message, Reader};

use super::steps::{Role, Step};
use super::syntax::Syntax;
use super::vocabulary::CHECKED_EXCEPTIONS;
use super::way::Way;
use super::{Sides, form, work};
use crate::base::secrets;
use crate::codemod::typescript::Difference;

/// Why `new` does more than flag the failure of `old`, if it does. `locals` are the variables made for `new`.
pub fn harm<'a>(old: &Step<'a>, new: &Step<'a>, locals: &[(&'a str, Syntax<'a>)], sides: &'a Sides) -> Option<String> {
    let (was, is) = (old.code.quoted(), new.code.quoted());
    let before = Reader::new(&sides.before, &[]).read(old.value());
    let helped = new.value().and_then(|value| under_failure_helper(value, sides));
    let after = Reader::new(&sides.after, locals).read(helped.or(new.value()));
    let raises = new.role == Role::Raise || after.is_raised;
    let target = |step: &Step| step.code.assignment().map(|(target, _)| form::of(target));
    let keeps_role = old.role == new.role && target(old) == target(new) && (old.is_exit() || !raises);
    if !keeps_role && (old.role != Role::Return || !raises) {
        return Some(format!("{is} does not go on as {was} did; keep that kind of statement"));
    }
    if let Some(value) = after.values.iter().find(|(key, value)| !may_send(key, **value, &before, sides)) {
        return Some(format!("{is} sends or calls {}, which {was} did not; send only what it sent", value.1.quoted()));
    }
    let words = before.words.difference(&after.words).map(|word| format!("`{word}`"));
    let values = before.values.iter().filter(|(key, _)| !after.values.contains_key(*key));
    let mut lost: Vec<String> = words.chain(values.map(|(_, value)| value.quoted())).collect();
    lost.dedup();
    if !lost.is_empty() {
        return Some(format!("{is} loses {} of {was}; keep every word and value of the failure", lost.join(", ")));
    }
    let values = locals.iter().map(|(_, value)| *value).chain([helped.unwrap_or(new.code)]);
    let calls: Vec<_> = values.flat_map(|value| work::of(value, &sides.after)).collect();
    if let Some(difference) = work::difference(&work::of(old.code, &sides.before), &calls, work::identity) {
        return Some(difference);
    }
    if before.words.is_empty() && before.values.values().any(|value| is_choice(*value)) {
        return Some(format!("{was} also gives good answers; keep them, and flag only the failure"));
    }
    if raises != after.exception.is_some() && old.role == Role::Return {
        return Some(format!("{is} does not raise an exception; use the form that is given"));
    }
    let dialect = new.code.dialect();
    if let Some(noticed) = dialect.noticed {
        let is_reshaped = after.is_result && !before.is_result;
        let difference = if raises && !before.is_raised && old.role == Role::Return {
            Difference::Throw
        } else {
            is_reshaped.then_some(Difference::Form)?
        };
        let why = noticed(old, difference, sides)?;
        return Some(format!(
            "{is} changes more than the flag, since {why}; return a result with `isError: true` from the handler"
        ));
    }
    let way = match after.exception.filter(|_| raises && old.role == Role::Return && !before.is_raised) {
        Some(class) if dialect.checks_signatures && CHECKED_EXCEPTIONS.has(class) && !is_declared(class, new.code) => {
            return Some(format!(
                "{is} throws a checked exception, which does not compile here; throw an unchecked one"
            ));
        }
        Some(class) => Way::of_exception(class, new.code, sides),
        // A declared type keeps every caller working.
        None if after.is_result && !before.is_result && helped.is_none() && !dialect.checks_signatures => {
            Way::of_result(sides)
        }
        None => return None,
    };
    let why = way.harm(new.code)?;
    Some(format!("{is} changes more than the flag, since {why}; keep returning the same value there"))
}

/// Whether a statement does nothing but set the flag of a result that is filled step by step.
pub fn only_sets_flag(step: &Step) -> bool {
    let is_flag = |part: Syntax| matches!(part.text().trim_matches(['"', '\'']), "isError" | "is_error");
    let is_true = |part: Syntax| part.is(&["true"]);
    let calls = step.code.own().into_iter().filter_map(Syntax::call).count();
    match (step.code.assignment(), step.value().and_then(Syntax::call)) {
        (Some((target, value)), _) => calls == 0 && target.walk().any(is_flag) && is_true(value),
        (None, Some(call)) if calls == 1 && step.role == Role::Plain => match call.arguments[..] {
            [key, value] => is_flag(key) && is_true(value),
            [value] => matches!(call.name, "isError" | "setIsError") && is_true(value),
            _ => false,
        },
        _ => false,
    }
}

/// Whether a handler does nothing but let exceptions of `class` pass the handlers after it.
pub fn passes_on(handler: Syntax, class: &str) -> bool {
    let body = handler.children().pop().map(Syntax::children).unwrap_or_default();
    let is_same = |value: Syntax| handler.caught().is_some_and(|caught| caught.text() == value.text());
    handler.caught_classes() == [class]
        && matches!(body[..], [exit] if exit.is_raise() && exit.first().is_none_or(is_same))
}

/// What the client itself sent is no news to it, unless it is a secret or the old message took care to change it.
fn may_send(key: &str, value: Syntax, before: &Message, sides: &Sides) -> bool {
    let is_input = || {
        let is_parameter = |handler: Syntax| sides.is_handler(handler) && handler.parameters().contains(&value.text());
        let is_used = |part: Syntax| part.is_name() && part.text() == value.text();
        let is_assigned = |part: Syntax| part.assignment().is_some_and(|(target, _)| target.walk().any(is_used));
        value.function().is_some_and(|function| is_parameter(function) && !function.walk().any(is_assigned))
            && !secrets::is_name_of_one(value.text())
            && !before.values.values().any(|old| old.walk().any(is_used))
    };
    before.values.contains_key(key) || key == CAUGHT_CLASS || is_input()
}

/// The argument of a helper that the project already marks its failures with, where its body is more than a message.
fn under_failure_helper<'a>(value: Syntax<'a>, sides: &'a Sides) -> Option<Syntax<'a>> {
    let call = value.call()?;
    let [argument] = call.arguments[..] else { return None };
    let helper = sides.after.callee(&call)?;
    let is_old = sides.before.definitions(call.name, value).iter().any(|old| old.text() == helper.text());
    let is_opaque = || Reader::new(&sides.after, &[]).read(Some(value)).values.contains_key(&form::of(value));
    let is_for_failures = ["fail", "err"].iter().any(|word| call.name.to_lowercase().contains(word));

    (is_old && is_for_failures && is_opaque() && !helper.walk().any(Syntax::is_raise)).then_some(argument)
}

fn is_choice(value: Syntax) -> bool {
    let is_caught = value.caught_name().is_some_and(|name| value.text().starts_with(&format!("{name} instanceof ")));
    let words_caught = value.caught_name().is_some_and(|name| (value.dialect().words_caught)(value, name));
    let has_fallback =
        value.field("operator").is_some_and(|sign| value.dialect().fallback_signs.contains(&sign.text()));
    (value.is(&["boolean_operator", "conditional_expression", "ternary_expression"]) && !is_caught)
        || (has_fallback && !words_caught)
}

fn is_declared(class: &str, exit: Syntax) -> bool {
    let clauses = exit.function().map(Syntax::children).unwrap_or_default();
    let mut declared = clauses.into_iter().filter(|clause| clause.is(&["throws"])).flat_map(Syntax::children);
    declared.any(|name| [class, "Exception"].contains(&name.text()))
}
