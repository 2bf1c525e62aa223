//! What an expression says to the client: its fixed words, and the values that it passes on.
//!
//! Strings, containers, the SDKs' results, exceptions and the project's plain wrappers only carry what is put into
//! them. Any other expression is a value, known by its form.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::form::{self, CAUGHT};
use super::sources::Sources;
use super::syntax::{Call, Syntax};
use super::vocabulary::{self as known, is_exception};
use super::work;
use crate::base::syntax::MAX_DEPTH;
use crate::base::text;
use crate::source::contract::typescript::PROTOCOL_ERRORS;

/// How far wrappers of wrappers are followed.
const WRAPPER_DEPTH: usize = 3;

/// The two things that a caught exception can give.
const CAUGHT_TEXT: &str = "$caught text";
pub const CAUGHT_CLASS: &str = "$caught class";

/// Escapes, and the holes of a format, which would read as letters of a word.
static NO_WORDS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\\[nrt]|%[-+.0-9]*[sdfrn]|\{[0-9]*\}").expect("the pattern is valid"));

#[derive(Default)]
pub struct Message<'a> {
    /// In lower case.
    pub words: BTreeSet<String>,
    pub values: BTreeMap<String, Syntax<'a>>,
    /// The class of the exception that it is.
    pub exception: Option<&'a str>,
    /// A wrapper raises that exception, or a publisher fails with it.
    pub is_raised: bool,
    /// It is one of the SDK's whole results, and no plain value.
    pub is_result: bool,
}

#[derive(Clone, Copy)]
pub struct Reader<'r, 'a> {
    sources: &'a Sources<'a>,
    /// Variables that stand for their value.
    locals: &'r [(&'a str, Syntax<'a>)],
    depth: usize,
    /// How much deeper it may go. Variables can lead further than any one tree does.
    room: usize,
}

impl<'r, 'a> Reader<'r, 'a> {
    pub fn new(sources: &'a Sources<'a>, locals: &'r [(&'a str, Syntax<'a>)]) -> Self {
        Self { sources, locals, depth: WRAPPER_DEPTH, room: MAX_DEPTH }
    }

    pub fn read(self, code: Option<Syntax<'a>>) -> Message<'a> {
        let mut message = Message::default();
        code.into_iter().for_each(|code| self.add(code, &mut message));
        message
    }

    fn add(mut self, code: Syntax<'a>, message: &mut Message<'a>) {
        let Some(room) = self.room.checked_sub(1) else { return message.values.extend([(form::of(code), code)]) };
        self.room = room;
        let sign = code.field("operator").map_or("", Syntax::text);
        match code.kind() {
            _ if form::is_characters(code) => message.say(&form::characters(code)),
            "string_start" | "string_end" | "none" | "null_literal" | "null" | "undefined" => {}
            "true" | "false" if code.dialect().builds_results => {}
            "true" | "false" | "integer" | "float" | "decimal_integer_literal" | "number" => message.say(code.text()),
            _ if code.is_string() && known::ENVELOPE.has(code.text().trim_matches(['"', '\''])) => {}
            "property_identifier" if known::ENVELOPE.has(code.text()) => {}
            "property_identifier" => message.say(code.text()),
            "shorthand_property_identifier" if code.text() == "isError" => {}
            "object" => {
                let members = code.children();
                let names = members.iter().filter(|it| it.is_name() && !known::ENVELOPE.has(it.text()));
                names.for_each(|name| message.say(name.text()));
                message.is_result |= members
                    .iter()
                    .any(|it| it.field("key").unwrap_or(*it).text().trim_matches(['"', '\'']) == "content");
                self.add_all(&members, message);
            }
            "interpolation"
            | "template_substitution"
            | "spread_element"
            | "await_expression"
            | "as_expression"
            | "satisfies_expression"
            | "non_null_expression" => code.first().into_iter().for_each(|inner| self.add(inner, message)),
            "pair" | "keyword_argument" => self.add_entry(code, message),
            "string"
            | "string_literal"
            | "concatenated_string"
            | "parenthesized_expression"
            | "list"
            | "array"
            | "template_string"
            | "tuple"
            | "dictionary" => self.add_all(&code.children(), message),
            "binary_operator" | "binary_expression" if matches!(sign, "+" | "%") => {
                self.add_all(&code.children(), message);
            }
            _ => {
                let local = self.locals.iter().rposition(|(name, _)| *name == code.text());
                if let Some(at) = local {
                    Self { locals: &self.locals[..at], ..self }.add(self.locals[at].1, message);
                } else if !message.add_caught(code) && !code.call().is_some_and(|call| self.add_call(&call, message)) {
                    message.values.insert(form::of(code), code);
                }
            }
        }
    }

    fn add_all(self, parts: &[Syntax<'a>], message: &mut Message<'a>) {
        parts.iter().for_each(|part| self.add(*part, message));
    }

    fn add_entry(self, entry: Syntax<'a>, message: &mut Message<'a>) {
        let [key, value] = entry.children()[..] else { return };
        let name = key.text().trim_matches(['"', '\'']);
        let is_keyword = entry.is(&["keyword_argument"]);
        if matches!(name, "isError" | "is_error") || (is_keyword && known::LAYOUT.has(name)) {
            return;
        }
        let is_of_dict = || entry.ancestors().find_map(Syntax::call).is_some_and(|call| call.name == "dict");
        match is_keyword {
            true if is_of_dict() => message.say(name),
            true => {}
            false => self.add(key, message),
        }
        self.add(value, message);
    }

    /// Whether the call only carries its parts, which are then added.
    fn add_call(self, call: &Call<'a>, message: &mut Message<'a>) -> bool {
        if let Some(callee) = self.sources.callee(call) {
            return self.add_wrapped(call, callee, message);
        }
        if let Some(source) = call.receiver.filter(|_| known::ON_EMPTY.has(call.name) || known::ON_ERROR.has(call.name))
        {
            return self.add_fallback(call, source, message);
        }
        // The JSON of an `Error` is `{}`.
        if call.name == "stringify" && call.arguments.first().is_some_and(|it| Some(it.text()) == it.caught_name()) {
            return false;
        }
        message.is_raised |= call.qualified() == "Mono.error";
        let is_qualified = known::CARRIERS.has(&call.qualified());
        let carries_receiver = match work::builds_result(call) {
            true => call.receiver.is_some_and(|receiver| receiver.call().is_some()),
            false if work::filled(call.code).is_some() => true,
            false => !is_qualified && known::FORMATTERS.has(call.name) && call.receiver.is_some(),
        };
        let makes_exception = is_exception(call.name);
        message.exception = message.exception.or(makes_exception.then_some(call.name));
        let is_carrier = is_qualified
            || carries_receiver
            || work::builds_result(call)
            || known::SERIALISERS.has(call.name)
            || makes_exception
            || matches!(call.name, "super" | "__init__");
        message.is_result |= matches!(call.name, "CallToolResult" | "ToolResult");
        if is_carrier {
            call.receiver.filter(|_| carries_receiver).into_iter().for_each(|receiver| self.add(receiver, message));
            self.add_all(without_cause(call), message);
        }
        is_carrier
    }

    /// A publisher says what its source and its fallback say. A lambda has steps of its own.
    fn add_fallback(self, call: &Call<'a>, source: Syntax<'a>, message: &mut Message<'a>) -> bool {
        let is_on_error = known::ON_ERROR.has(call.name);
        if is_on_error && self.read(Some(source)).is_raised {
            return false;
        }
        message.values.insert(format!("$fallback {is_on_error}"), call.code);
        self.add(source, message);
        call.arguments
            .iter()
            .filter(|argument| !argument.is_nested())
            .for_each(|argument| self.add(*argument, message));
        true
    }

    /// A wrapper is a function that does nothing but put its parameters into a message, or a class that hands them to
    /// its base.
    fn add_wrapped(self, call: &Call<'a>, callee: Syntax<'a>, message: &mut Message<'a>) -> bool {
        let function = if callee.is_class() { work::constructor(callee) } else { Some(callee) };
        if callee.is_class() {
            let heritage = || callee.children().into_iter().find(|it| it.is(&["class_heritage"]))?.first();
            let base =
                callee.field("superclasses").or(callee.field("superclass")).or_else(heritage).and_then(Syntax::first);
            let is_failure =
                |base: Syntax| is_exception(base.text()) || self.sources.class(base.text(), base).is_some();
            message.exception = message.exception.or(base.is_some_and(is_failure).then_some(call.name));
            if callee.walk().any(|member| member.is_function() && matches!(member.name(), "__str__" | "getMessage")) {
                return false;
            }
        }
        let Some(function) = function else {
            let is_plain = !callee.walk().any(Syntax::is_function) && callee.field("parameters").is_none();
            is_plain.then(|| self.add_all(&call.arguments, message));
            return is_plain;
        };
        let Some(inner) = self.message_of(function, callee.is_class()) else { return false };
        let parameters = function.parameters();
        if !inner.values.values().all(|value| parameters.contains(&value.text())) {
            return false;
        }
        for (position, argument) in call.arguments.iter().enumerate() {
            let is_keyword = argument.is(&["keyword_argument"]);
            let name = if is_keyword { Some(argument.name()) } else { parameters.get(position).copied() };
            if inner.values.values().any(|value| Some(value.text()) == name) {
                self.add(*argument, message);
            }
        }
        let defaults = function
            .field("parameters")
            .map(Syntax::children)
            .unwrap_or_default()
            .into_iter()
            .skip(call.arguments.len());
        let defaults = defaults.filter(|it| inner.values.values().any(|value| value.text() == it.name()));
        defaults.filter_map(|parameter| parameter.field("value")).for_each(|value| self.add(value, message));
        message.words.extend(inner.words);
        message.is_result |= inner.is_result;
        message.exception = message.exception.or(inner.exception);
        message.is_raised |= inner.is_raised;
        true
    }

    fn message_of(self, function: Syntax<'a>, is_constructor: bool) -> Option<Message<'a>> {
        let whole = function.field("body").filter(|_| self.depth > 0)?;
        if !whole.is_block() {
            return Some(Reader { locals: &[], depth: self.depth - 1, ..self }.read(Some(whole)));
        }
        let mut body = whole.children();
        body.retain(|statement| !form::is_docstring(*statement) && !work::only_logs(*statement));
        let reader = |locals| Reader { locals, depth: self.depth - 1, ..self };
        if is_constructor {
            let mut calls = body.into_iter().flat_map(Syntax::own).filter_map(Syntax::call);
            return Some(reader(&[]).read(Some(calls.find(|call| matches!(call.name, "super" | "__init__"))?.code)));
        }
        let exit = body.pop().filter(|last| last.is_raise() || last.is(&["return_statement"]))?;
        let local = |statement: Syntax<'a>| statement.assignment().map(|(target, value)| (target.text(), value));
        let locals = body.into_iter().map(local).collect::<Option<Vec<_>>>()?;
        let mut message = Reader { locals: &locals, ..reader(&[]) }.read(exit.first());
        message.is_raised |= exit.is_raise();
        Some(message)
    }
}

impl<'a> Message<'a> {
    fn say(&mut self, fixed: &str) {
        self.words.extend(text::names(&NO_WORDS.replace_all(fixed, " ")).map(str::to_lowercase));
    }

    /// Whether `code` is one of the ways to word the caught exception.
    fn add_caught(&mut self, code: Syntax<'a>) -> bool {
        let Some(name) = code.caught_name() else { return false };
        let parts: &[&str] = match &*code.text().replacen(&format!("({name})"), CAUGHT, 1) {
            "type$caught.__name__" => &[CAUGHT_CLASS],
            _ if (code.dialect().words_caught)(code, name) => &[CAUGHT_TEXT],
            written => match written.strip_prefix(name) {
                Some("" | ".toString()") if code.dialect().exceptions_chain => &[CAUGHT_TEXT, CAUGHT_CLASS],
                Some("" | ".getMessage()" | ".message") => &[CAUGHT_TEXT],
                Some(".__class__.__name__" | ".getClass().getName()" | ".getClass().getSimpleName()") => {
                    &[CAUGHT_CLASS]
                }
                _ => &[],
            },
        };
        self.values.extend(parts.iter().map(|part| ((*part).to_owned(), code)));
        !parts.is_empty()
    }
}

/// The class that a `raise` or a `throw` names.
pub fn raised_class(exit: Syntax<'_>) -> &str {
    exit.first().map_or("", |value| value.call().map_or(value.text(), |call| call.name))
}

/// The cause of a Java exception is not in its message.
fn without_cause<'c, 'a>(call: &'c Call<'a>) -> &'c [Syntax<'a>] {
    let has_cause = call.code.dialect().exceptions_chain
        && (is_exception(call.name) || call.name == "super")
        && call.arguments.len() == 2;
    // The other arguments of `JSON.stringify` only lay the text out.
    let is_laid_out = call.name == "stringify" && call.arguments.get(1).is_some_and(|it| it.is(&["null", "undefined"]));
    // A protocol error's code comes before its words.
    if call.code.is(&["new_expression"]) && PROTOCOL_ERRORS.contains(&call.name) && call.arguments.len() == 2 {
        return &call.arguments[1..];
    }
    if has_cause || is_laid_out { &call.arguments[..1] } else { &call.arguments }
}
