//! Adds the flag to a result, in the layout of its literal and within its declared type.

use std::iter;
use std::path::PathBuf;

use super::declared::{has_types_in_comments, is_closed_by_comment};
use super::nodes::Code;
use super::package::Package;
use super::style::has_types;
use crate::base::edit::Edit;
use crate::codemod::fix::Change;
use crate::codemod::{Codemod, Way};

const FLAG: &str = "isError";
const MISSPELT: &[&str] = &["is_error", "iserror", "IsError"];
/// The SDKs' types that have the flag, and those that only wrap a type.
const OPEN_TYPES: &[&str] = &["CallToolResult", "ServerResult", "ContentResult", "Promise", "PromiseLike", "Awaited"];
const MAX_TYPES: usize = 32;
pub const MAX_HELPERS: usize = 4;

/// The edits by which this expression gives its result with the flag.
pub fn flagged(value: Code, way: Way, codemod: &Codemod) -> Option<Change> {
    let package = || codemod.scripts(way.served);
    let (mut change, mut entry) = (Change::new(), format!("{FLAG}: true"));
    let admits = if has_types(&value.file.path) {
        declared_type(value).map(|declared| admits_flag(declared, package()))
    } else {
        may_be_closed(value).then_some(Admits::Unknown)
    };
    match admits {
        None | Some(Admits::Yes) => {}
        Some(Admits::Never) => return None,
        Some(Admits::IfAddedTo(shape)) if codemod.analysis.files.contains_key(&shape.file.path) => {
            change.extend(within(shape, appended(shape, &format!("{FLAG}?: boolean"))?));
        }
        // The compiler does not hold what is spread against the type.
        Some(_) => entry = format!("...{{ {entry} }}"),
    }
    let edits = match value.bare() {
        object if object.is(&["object"]) => with_flag(object, &entry)?,
        waited if waited.is(&["await_expression", "yield_expression"]) => {
            value.wrapped("{ ...(", &format!("), {entry} }}"))
        }
        call if builds_result(call, package()) => value.wrapped("{ ...", &format!(", {entry} }}")),
        name if is_constant_result(name, package()) => value.wrapped("{ ...", &format!(", {entry} }}")),
        // It may be a promise. To wait for it here must not bring its exception into a `catch`.
        other if other.is(&["call_expression", "identifier"]) && is_returned_freely(value) => {
            value.wrapped("{ ...(await ", &format!("), {entry} }}"))
        }
        _ => return None,
    };
    change.extend(within(value, edits));
    Some(change)
}

pub fn within(code: Code, edits: Vec<Edit>) -> impl Iterator<Item = (PathBuf, Edit)> {
    edits.into_iter().map(move |edit| (code.file.path.clone(), edit))
}

/// Whether it names a constant of a module, or a member of one, that is surely no promise.
fn is_constant_result(name: Code, package: &Package) -> bool {
    let root = iter::successors(Some(name), |it| it.field("object")).last().unwrap_or(name);
    let is_built = |value: Code| {
        let is_frozen = value.bare().callee().is_some_and(|it| it.text() == "Object.freeze");
        is_frozen || builds_result(value, package)
    };
    let declared = |own: Code<'_>| own.parent()?.field("value").filter(|it| *it != own).map(is_built);
    let mut values = package.mentions(name.last_name()).filter_map(declared).peekable();
    root.is(&["identifier"]) && root.scope().is_none() && values.peek().is_some() && values.all(|is_built| is_built)
}

fn is_returned_freely(value: Code) -> bool {
    let is_guarded = |it: Code| it.is(&["try_statement"]) && it.field("finalizer").is_some();
    value.parent().is_some_and(|it| it.is(&["return_statement", "arrow_function"]))
        && value.function().is_some_and(Code::is_async)
        && !value.is_tried()
        && !value.ancestors().take_while(|it| !it.is_function()).any(is_guarded)
}

/// Whether it is an object literal, or a call that at once gives nothing else.
pub fn builds_result(value: Code, package: &Package) -> bool {
    builds(value, package, MAX_HELPERS)
}

/// Whether it is a result that is written out, here or in a helper that has no other.
pub fn is_one_result<'p>(value: Code, package: &dyn Fn() -> &'p Package) -> bool {
    let has_one_exit = || package().callees(value.bare()).into_iter().all(|it| returned(it).len() == 1);
    value.bare().member("content").is_some() || (builds_result(value, package()) && has_one_exit())
}

fn builds(value: Code, package: &Package, depth: usize) -> bool {
    let only_builds = |function: Code| {
        let returns = returned(function);
        !function.is_async() && !returns.is_empty() && returns.into_iter().all(|it| builds(it, package, depth - 1))
    };
    match value.bare() {
        call if call.is(&["call_expression"]) && depth > 0 => {
            let callees = package.callees(call);
            !callees.is_empty() && callees.into_iter().all(only_builds)
        }
        // fastmcp also takes a single block, which cannot carry a flag.
        other => other.is(&["object"]) && (other.member("type").is_none() || other.member("content").is_some()),
    }
}

/// The values that a function returns.
pub fn returned(function: Code<'_>) -> Vec<Code<'_>> {
    match function.field("body") {
        Some(body) if body.is(&["statement_block"]) => {
            let exits = body.walk().filter(|it| it.is(&["return_statement"]) && it.function() == Some(function));
            exits.map(|exit| exit.first().unwrap_or(exit)).collect()
        }
        short => Vec::from_iter(short),
    }
}

fn with_flag(object: Code, entry: &str) -> Option<Vec<Edit>> {
    let is_set = |member: &Code| member.spelt("value") == "true";
    if let Some(own) = object.member(FLAG) {
        let value = own.field("value").filter(|value| value.is(&["false", "undefined"]))?;
        return Some(vec![Edit::replace(value.range(), "true")]);
    }
    if let Some(key) = MISSPELT.iter().find_map(|key| object.member(key).filter(is_set)?.field("key")) {
        return Some(vec![Edit::replace(key.range(), key.text().replace(key.key(), FLAG))]);
    }
    let blocks = object.member("content").and_then(|it| it.field("value")).map(Code::children).unwrap_or_default();
    let misplaced = blocks.into_iter().filter_map(|block| without(block.member(FLAG).filter(is_set)?));
    let quote = object.first().and_then(|it| it.text().chars().next()).filter(|c| matches!(c, '"' | '\''));
    let entry = quote.map_or(entry.to_owned(), |quote| entry.replace(FLAG, &format!("{quote}{FLAG}{quote}")));
    Some(misplaced.chain(appended(object, &entry)?).collect())
}

/// `None` where a comment would go too.
fn without(member: Code) -> Option<Edit> {
    let members = member.parent()?.children();
    let range = match members.iter().position(|it| *it == member)?.checked_sub(1) {
        Some(before) => members[before].end()..member.end(),
        None => member.start()..members.get(1)?.start(),
    };
    member.file.semantics().comments().all(|it| !range.contains(&it.start)).then(|| Edit::replace(range, ""))
}

/// Adds a last member to an object or to the type of one.
pub fn appended(object: Code, member: &str) -> Option<Vec<Edit>> {
    let Some(last) = object.children().pop() else {
        return (object.text() == "{}").then(|| vec![Edit::insert(object.start() + 1, format!(" {member} "))]);
    };
    let text = &object.file.text;
    let rest = object.file.semantics().without_comments(last.end()..object.end());
    let trailing = [",", ";"].into_iter().find(|sign| rest.trim_start().starts_with(sign));
    let inner_end = text[..object.end() - 1].trim_end().len();
    let is_tall = last.starts_line() && text[inner_end..object.end()].contains('\n');
    let separator = if object.is(&["object"]) { "," } else { ";" };
    if !is_tall {
        return Some(vec![Edit::insert(last.end(), format!("{} {member}", trailing.unwrap_or(separator)))]);
    }
    let comma = (trailing.is_none() && separator == ",").then(|| Edit::insert(last.end(), ","));
    let line = format!("\n{}{member}{}", last.indent(), trailing.unwrap_or_default());
    Some(comma.into_iter().chain([Edit::insert(inner_end, line)]).collect())
}

/// The type against which the compiler checks a literal here for members that it does not know. Where that is not
/// written nearby, the code that has one stands for it.
fn declared_type(value: Code<'_>) -> Option<Code<'_>> {
    let user = user_of(value.bare())?;
    match user.kind() {
        "satisfies_expression" => user.children().pop(),
        "as_expression" if user.children().len() > 1 => None,
        "as_expression" => declared_type_of_user(user_of(user)?),
        _ => declared_type_of_user(user),
    }
}

fn user_of(value: Code<'_>) -> Option<Code<'_>> {
    value.ancestors().find(|it| !it.is(&["parenthesized_expression", "ternary_expression"]))
}

/// Whether JavaScript has a type for this result, from JSDoc or from the first value of its variable.
fn may_be_closed(value: Code) -> bool {
    let is_typed_afar = |user: Code| match user.kind() {
        "return_statement" | "arrow_function" | "variable_declarator" => false,
        "assignment_expression" if declared_type_of_user(user).is_some() => true,
        _ => has_types_in_comments(value.file),
    };
    is_closed_by_comment(value) || user_of(value.bare()).is_some_and(is_typed_afar)
}

fn declared_type_of_user(user: Code<'_>) -> Option<Code<'_>> {
    match user.kind() {
        "return_statement" => user.function()?.field("return_type"),
        "arrow_function" => user.field("return_type"),
        "variable_declarator" => user.field("type"),
        "assignment_expression" => {
            let (name, scope) = (user.spelt("left"), user.field("left")?.scope());
            let mut declarators = scope.into_iter().flat_map(Code::walk).filter(|it| it.is(&["variable_declarator"]));
            match declarators.find(|it| it.spelt("name") == name) {
                Some(own) => own.field("type").or(own.field("value").map(|_| user)),
                None => Some(user),
            }
        }
        _ => Some(user),
    }
}

enum Admits<'a> {
    Yes,
    Never,
    IfAddedTo(Code<'a>),
    Unknown,
}

fn admits_flag<'a>(declared: Code<'a>, package: &'a Package) -> Admits<'a> {
    let (mut pending, mut shapes, mut is_known) = (vec![declared], Vec::new(), true);
    // The types that every member must have.
    let mut of_all = Vec::new();
    for _ in 0..MAX_TYPES {
        let Some(part) = pending.pop() else { break };
        match part.kind() {
            "object_type" | "interface_body" => shapes.push(part),
            "generic_type" if part.spelt("name") == "Record" => {
                of_all.extend(part.field("type_arguments").and_then(|it| it.children().pop()));
                is_known = false;
            }
            "mapped_type" => {
                of_all.extend(part.field("type"));
                is_known = false;
            }
            "predefined_type" | "literal_type" | "type_parameters" => {}
            "type_annotation"
            | "generic_type"
            | "type_arguments"
            | "union_type"
            | "intersection_type"
            | "parenthesized_type"
            | "extends_type_clause" => pending.extend(part.children()),
            "type_identifier" => {
                let is_definition = |it: &Code| it.is(&["interface_declaration", "type_alias_declaration"]);
                let named = package
                    .mentions(part.text())
                    .filter_map(|it| it.parent().filter(|own| own.field("name") == Some(it)));
                let mut own: Vec<Code> = named.filter(is_definition).collect();
                if own.iter().any(|it| it.file.path == part.file.path) {
                    own.retain(|it| it.file.path == part.file.path);
                }
                is_known &= own.len() == 1 || (own.is_empty() && OPEN_TYPES.contains(&part.text()));
                pending.extend(own.into_iter().flat_map(|it| it.children().split_off(1)));
            }
            _ => is_known = false,
        }
    }
    let flags: Vec<&str> = shapes.iter().filter_map(|shape| shape.member(FLAG)).map(|it| it.spelt("type")).collect();
    let is_open = |shape: &Code| shape.children().iter().any(|it| it.is(&["index_signature"]));
    let signatures = shapes.iter().flat_map(|shape| shape.children()).filter(|it| it.is(&["index_signature"]));
    of_all.extend(signatures.filter_map(|it| it.field("type")));
    match shapes[..] {
        _ if flags.is_empty() && !of_all.into_iter().all(takes_true) => Admits::Never,
        _ if !flags.is_empty() && flags.iter().all(|it| !it.contains("boolean") && !it.contains("true")) => {
            Admits::Never
        }
        _ if !is_known || !pending.is_empty() => Admits::Unknown,
        _ if shapes.is_empty() || !flags.is_empty() || shapes.iter().any(is_open) => Admits::Yes,
        [only] if only.member("content").is_some() && can_grow(only, package) => Admits::IfAddedTo(only),
        _ => Admits::Unknown,
    }
}

fn takes_true(declared: Code) -> bool {
    match declared.kind() {
        "type_annotation" | "union_type" | "parenthesized_type" => declared.children().into_iter().any(takes_true),
        _ => matches!(declared.text(), "any" | "unknown" | "boolean" | "true"),
    }
}

fn can_grow(shape: Code, package: &Package) -> bool {
    let definition = shape.ancestors().find(|it| it.is(&["interface_declaration", "type_alias_declaration"]));
    definition
        .is_none_or(|own| package.mentions(own.spelt("name")).all(|name| only_describes(name, package, MAX_HELPERS)))
}

/// Whether this use of a type only describes values. A type that is made from it, as by `keyof` or `Required`, would
/// get a new member too. `depth` aliases are followed.
pub fn only_describes(used: Code, package: &Package, depth: usize) -> bool {
    let only_wraps = |it: &Code| match it.kind() {
        "generic_type" => [OPEN_TYPES, &["ReturnType"]].iter().any(|names| names.contains(&it.spelt("name"))),
        kind => matches!(kind, "type_arguments" | "union_type" | "array_type" | "nested_type_identifier"),
    };
    used.ancestors().find(|it| !only_wraps(it)).is_some_and(|user| match user.kind() {
        "type_annotation" | "as_expression" | "satisfies_expression" => true,
        "import_specifier" | "export_specifier" => user.field("alias").is_none(),
        "generic_type" if user.spelt("name") == "Parameters" => true,
        _ if user.field("name") == Some(used) => true,
        "type_alias_declaration" if depth > 0 => {
            package.mentions(user.spelt("name")).all(|name| only_describes(name, package, depth - 1))
        }
        _ => false,
    })
}
