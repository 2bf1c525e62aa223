//! Methods and keywords that do not exist, where the source or the SDK shows which do.

use super::sources::{has_word, is_imported};
use super::syntax::{Call, Syntax, is_capitalised};
use super::vocabulary::{self as known, is_exception};
use super::{Sides, work};
use crate::base::syntax::last_name;

/// A sentence about the first call in `code` that cannot work.
pub fn problem(code: Syntax, sides: &Sides) -> Option<String> {
    code.own().into_iter().filter_map(Syntax::call).find_map(|call| {
        let callee = sides.after.callee(&call);
        if let Some(keyword) = call.keywords().find(|keyword| !takes(&call, callee, keyword)) {
            return Some(format!("`{}` takes no keyword `{keyword}`; put that into the message", call.name));
        }
        if callee.is_some_and(|callee| has_too_many(&call, callee)) {
            return Some(format!("{} gives `{}` more arguments than it takes", call.code.quoted(), call.name));
        }
        let sentence =
            || format!("{} calls something that does not exist; use the forms that are given", call.code.quoted());
        (callee.is_none() && is_missing(&call, sides)).then(sentence)
    })
}

fn parameter_list(callee: Syntax<'_>) -> Option<Syntax<'_>> {
    if callee.is_class() { work::constructor(callee) } else { Some(callee) }?.field("parameters")
}

fn takes(call: &Call, callee: Option<Syntax>, keyword: &str) -> bool {
    match (callee, known::keywords(call.name)) {
        (Some(callee), _) => {
            parameter_list(callee).is_none_or(|list| list.text().contains("**") || has_word(list.text(), keyword))
        }
        (None, Some(keywords)) => keywords.has(keyword),
        // The language's own exceptions take none.
        (None, None) => !is_exception(call.name) || call.receiver.is_some() || is_imported(call.name, call.code),
    }
}

fn has_too_many(call: &Call, callee: Syntax) -> bool {
    let list = parameter_list(callee)
        .filter(|list| !list.dialect().has_overloads && !list.text().contains('*') && !list.text().contains("..."));
    list.is_some_and(|list| call.arguments.len() > list.children().len())
}

fn is_missing(call: &Call, sides: &Sides) -> bool {
    let is_called_so = || {
        let is_same = |old: Call| old.qualified() == call.qualified() && old.arguments.len() == call.arguments.len();
        let mut mentions = sides.before.mentions(call.name, call.code);
        mentions.any(|name| name.ancestors().take(2).filter_map(Syntax::call).any(is_same))
    };
    let is_unknown = || !work::is_accessor(call) && !sides.before.has_name(call.name, call.code);
    let origin = call.origin();
    let owner = origin.receiver.map(|owner| last_name(owner.text()));
    let is_direct = origin.code == call.code;
    if call.code.is(&["object_creation_expression"]) && is_exception(call.name) {
        let is_known = known::is_sdk_class(call.name)
            || [known::UNCHECKED_EXCEPTIONS, known::CHECKED_EXCEPTIONS].iter().any(|names| names.has(call.name));
        let takes_them = call.arguments.len() <= 2
            && call.arguments.get(1).is_none_or(|cause| cause.is_name() || cause.call().is_some());
        let is_named_elsewhere = || {
            sides
                .after
                .mentions(call.name, call.code)
                .any(|name| name.parent().is_some_and(|it| it.is(&["scoped_identifier"])))
        };
        return if is_known { !takes_them && !is_called_so() } else { is_unknown() && !is_named_elsewhere() };
    }
    match owner {
        Some(module) if call.name == "ToolError" => module != "exceptions" && !is_called_so(),
        None => {
            call.code.is(&["method_invocation"])
                && is_direct
                && !is_imported(call.name, call.code)
                && !is_called_so()
                && !work::is_accessor(call)
        }
        Some("self" | "this") => is_direct && is_unknown(),
        Some(class) if known::RESULTS.has(class) && call.code.dialect().builds_results => {
            !known::RESULT_METHODS.has(call.name) && !known::CARRIERS.has(&call.qualified()) && !is_called_so()
        }
        Some(server) if is_direct && call.code.file.text.contains(&format!("\n@{server}.")) => {
            !known::SERVER_METHODS.has(call.name) && !is_called_so()
        }
        Some(class) if is_direct && is_capitalised(class) => {
            let is_closed = sides.after.class(class, call.code).is_some() || known::keywords(class).is_some();
            is_closed
                && is_unknown()
                && !matches!(call.name, "valueOf" | "values" | "builder")
                && !call.name.starts_with("model_")
        }
        Some(_) => false,
    }
}
