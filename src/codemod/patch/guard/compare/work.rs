//! Tells the calls that may do something from those that only build a value or write to a log.

use super::form;
use super::sources::{Sources, is_imported};
use super::syntax::{Call, Syntax, is_capitalised};
use super::vocabulary::{self as known, is_exception};

/// How far helpers are followed before they are taken to do work.
const HELPER_DEPTH: usize = 3;

/// The calls of a step that may do something, in the order of the source.
pub fn of<'a>(code: Syntax<'a>, sources: &Sources) -> Vec<Call<'a>> {
    code.own().into_iter().filter_map(Syntax::call).filter(|call| !is_idle(call, sources, HELPER_DEPTH)).collect()
}

/// Equal for the same work, wherever in a chain it stands.
pub fn identity(call: &Call) -> String {
    let receiver = call.receiver.filter(|receiver| receiver.call().is_none());
    let parts = receiver.into_iter().chain(call.arguments.iter().copied()).filter(|part| !part.is_nested());
    format!("{} {}", call.name, parts.map(form::of).collect::<String>())
}

/// Whether a statement only writes to a log.
pub fn only_logs(statement: Syntax) -> bool {
    let value = statement.first().filter(|_| statement.is(&["expression_statement"]));
    let value = value.map(|value| value.first().filter(|_| value.is(&["await", "await_expression"])).unwrap_or(value));
    value.and_then(Syntax::call).is_some_and(|call| is_logging(&call))
}

fn is_logging(call: &Call) -> bool {
    let is_log = |receiver: Syntax| {
        let name = receiver.text().to_lowercase();
        name.contains("log")
            || matches!(
                &*name,
                "ctx" | "context" | "sys.stderr" | "sys.stdout" | "console" | "process.stderr" | "process.stdout"
            )
    };
    known::LOGGING.has(call.name)
        || (call.receiver.is_some_and(is_log) && (known::LOG_LEVELS.has(call.name) || call.name == "write"))
}

/// A sentence about the first call that is not the same in both lists.
pub fn difference(old: &[Call], new: &[Call], identity: impl Fn(&Call) -> String) -> Option<String> {
    let same = old.iter().zip(new).take_while(|(was, is)| identity(was) == identity(is)).count();
    match old.get(same).filter(|_| new.len() <= old.len()) {
        Some(call) => Some(format!("the call {} is changed or gone; keep it as it was", call.code.quoted())),
        None => {
            Some(format!("the call {} is new, and no finding calls for it; leave it out", new.get(same)?.code.quoted()))
        }
    }
}

/// Whether it is a step in building one of the SDKs' results.
pub fn builds_result(call: &Call) -> bool {
    let origin = call.origin();
    let is_builder = origin.qualified().strip_suffix(".builder").is_some_and(|class| known::RESULTS.has(class));
    known::RESULTS.has(call.name) || (is_builder && known::RESULT_METHODS.has(call.name))
}

/// The variable that a call, or its statement, fills: a plain container that the function itself has made.
pub fn filled(code: Syntax<'_>) -> Option<Syntax<'_>> {
    let call = code.first().filter(|_| code.is(&["expression_statement"])).unwrap_or(code).call()?;
    let origin = call.origin();
    let variable = origin.receiver.filter(|_| known::FILLERS.has(call.name) && known::FILLERS.has(origin.name))?;
    let is_container = |value: Syntax| {
        let is_made = |call: Call| {
            ["Map", "List", "Node", "JSONObject", "JsonObject"].iter().any(|end| call.name.ends_with(end))
                && call.arguments.is_empty()
                && !is_accessor(&call)
        };
        value.is(&["list", "dictionary", "array"]) || value.call().is_some_and(is_made)
    };
    let mut assignments = code.function()?.walk().filter_map(Syntax::assignment);
    assignments.any(|(target, value)| target.text() == variable.text() && is_container(value)).then_some(variable)
}

pub fn is_accessor(call: &Call) -> bool {
    let has_prefix = |prefix: &&str| call.name.strip_prefix(*prefix).is_some_and(is_capitalised);
    call.arguments.is_empty() && ["get", "is", "has"].iter().any(has_prefix)
}

fn is_idle(call: &Call, sources: &Sources, depth: usize) -> bool {
    if is_logging(call) || builds_result(call) || filled(call.code).is_some() {
        return true;
    }
    if call.code.parent().is_some_and(|parent| parent.is(&["await", "await_expression"])) {
        return false;
    }
    if let Some(callee) = sources.callee(call) {
        let body = if callee.is_class() { constructor(callee) } else { Some(callee) };
        return body.is_none_or(|body| depth > 0 && does_nothing(body, callee.is_class(), sources, depth - 1));
    }
    known::CARRIERS.has(&call.qualified())
        || (call.code.dialect().is_pure)(call)
        || known::FORMATTERS.has(call.name)
        || known::SERIALISERS.has(call.name)
        || is_exception(call.name)
        || is_accessor(call)
        || reads_component(call, sources)
}

/// By the libraries of Python and Java.
pub fn has_pure_name(call: &Call) -> bool {
    match call.receiver {
        None => known::PURE_FUNCTIONS.has(call.name),
        // That of a module or of a client makes a request.
        Some(receiver) if call.name == "get" => {
            let is_client =
                ["client", "session", "http"].iter().any(|word| receiver.text().to_lowercase().contains(word));
            let is_module = receiver.is_name()
                && !receiver.dialect().imports_only_shorten
                && is_imported(receiver.text(), receiver);
            !is_client && !is_module
        }
        Some(_) => {
            known::PURE_METHODS.has(call.name) || (call.arguments.is_empty() && known::PURE_READS.has(call.name))
        }
    }
}

fn does_nothing(function: Syntax, is_constructor: bool, sources: &Sources, depth: usize) -> bool {
    let is_quiet = |part: Syntax| match (part.call(), part.field("left")) {
        (Some(call), _) => is_idle(&call, sources, depth),
        (_, Some(target)) if part.kind().contains("assignment") => is_constructor || target.is_name(),
        _ if part.is(&["delete"]) => false,
        _ => !part.is(&["global_statement", "nonlocal_statement", "delete_statement", "update_expression"]),
    };
    function.field("body").is_some_and(|body| body.walk().all(is_quiet))
}

pub fn constructor(class: Syntax<'_>) -> Option<Syntax<'_>> {
    let mut members = class.field("body")?.children().into_iter();
    members
        .find(|member| member.is(&["constructor_declaration"]) || matches!(member.name(), "__init__" | "constructor"))
}

/// Whether it is the accessor of a component of a Java record: the project's, or the SDK's result.
fn reads_component(call: &Call, sources: &Sources) -> bool {
    let is_component = |name: Syntax| name.ancestors().nth(2).is_some_and(|owner| owner.is(&["record_declaration"]));
    call.code.dialect().has_records
        && call.arguments.is_empty()
        && (known::ENVELOPE.has(call.name) || sources.mentions(call.name, call.code).any(is_component))
}
