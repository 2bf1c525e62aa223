//! Gives a value the form of a result.

use super::literal::{appended, within};
use super::nodes::Code;
use super::style::Style;
use super::uses::Difference;
use super::{safety_of, value_at};
use crate::base::edit::Edit;
use crate::codemod::fix::{Change, Hazard, Safety};
use crate::codemod::site::Site;
use crate::codemod::{Codemod, Fault, NOTHING, Way, proof};
use crate::source::contract::typescript::{blocks, fields};
use crate::source::contract::{Value, render};

pub fn reshape(site: &Site, Way { route, .. }: Way, codemod: &Codemod) -> Option<Change> {
    let value = value_at(&route.statement, codemod).filter(|_| route.is_whole && !route.is_inner)?;
    let edits =
        if has_content(&route.made) { inside(value, &route.made) } else { as_result(value, &route.made, false)? };
    Some(site.change(edits))
}

/// A new form is safe where no client can read the old one, and nothing but the SDK gets it.
pub fn safety(fault: &Fault, codemod: &Codemod) -> Safety {
    match (value_at(&fault.statement, codemod), fault.ways.first()) {
        (Some(value), Some(way)) if !fault.ways.iter().copied().any(arrives) => {
            safety_of(value, Difference::Form, *way, codemod)
        }
        _ => Safety::Unsafe(Hazard::ChangesAnswer),
    }
}

/// An object with no `content` passes as a result with keys of its own. Clients refuse any other wrong form.
pub fn arrives(Way { route, .. }: Way) -> bool {
    !route.is_refused && matches!(route.made, Value::Map { .. } | Value::Block { .. }) && !has_content(&route.made)
}

pub fn has_content(made: &Value) -> bool {
    render::field(fields(made), &["content"]).is_some()
}

fn is_block(item: &Value) -> bool {
    matches!(item, Value::Block { .. })
}

/// What stands around a value to make text of it. An object of a class may have nothing that JSON shows.
fn as_text(made: &Value) -> Option<(&'static str, &'static str)> {
    match made {
        Value::Text(_) => Some(("", "")),
        Value::Map { .. } | Value::List { .. } | Value::Number(_) | Value::Bool(_) => Some(("JSON.stringify(", ")")),
        _ => None,
    }
}

/// For a value that has no `content`.
pub fn as_result(value: Code, made: &Value, is_error: bool) -> Option<Vec<Edit>> {
    let own_flag = render::field(fields(made), &["isError"]);
    own_flag.is_none_or(|it| matches!(it, Value::Bool(Some(_)))).then_some(())?;
    let is_error = is_error || own_flag == Some(&Value::Bool(Some(true)));
    if render::structured(fields(made)).is_some() {
        return with_text_of_data(value.bare()).filter(|_| !is_error);
    }
    let flag = if is_error { ", isError: true" } else { "" };
    Some(match made {
        Value::Block { .. } => value.wrapped("{ content: [", &format!("]{flag} }}")),
        Value::List { items, .. } if !items.is_empty() && items.iter().all(is_block) => {
            value.wrapped("{ content: ", &format!("{flag} }}"))
        }
        // It may be a promise, or what other paths have put into a variable.
        _ if value.bare().is(&["call_expression"]) && !value.text().starts_with("JSON.") => return None,
        _ => {
            let ((opening, closing), (left, right)) = (Style::around(value).result(is_error), as_text(made)?);
            value.wrapped(&(opening + left), &[right, closing].concat())
        }
    })
}

/// A result that has only `structuredContent` keeps it. Its code is copied, so it must do nothing but read.
fn with_text_of_data(result: Code) -> Option<Vec<Edit>> {
    let data = result.value_of("structuredContent").filter(|it| only_reads(*it) && !it.text().contains('\n'))?;
    appended(result, &format!("content: [{}JSON.stringify({}) }}]", Style::around(result).block(), data.text()))
}

fn only_reads(code: Code) -> bool {
    let acts =
        |kind: &str| ["call", "new", "await", "assignment", "update", "yield"].iter().any(|it| kind.contains(it));
    code.walk().all(|part| !acts(part.kind()))
}

/// Repairs the `content` of a result that is written out.
pub fn inside(result: Code, made: &Value) -> Vec<Edit> {
    let Some((member, content)) = result.bare().member("content").zip(render::field(fields(made), &["content"])) else {
        return Vec::new();
    };
    let block = |value: &Value| {
        as_text(value).map(|(left, right)| (Style::around(result).block() + left, format!("{right} }}")))
    };
    let items = member.field("value").map(Code::bare).filter(|it| it.is(&["array"])).map(Code::children);
    let Some(items) = items else {
        return match content {
            Value::Block { .. } => around_value(member, "[", "]"),
            Value::List { .. } => Vec::new(),
            other => block(other)
                .map_or(Vec::new(), |(left, right)| around_value(member, &format!("[{left}"), &(right + "]"))),
        };
    };
    let repair = |(item, made): (&Code, &Value)| match made {
        Value::Text(_) => block(made).map(|(left, right)| item.wrapped(&left, &right)),
        Value::Map { entries, .. } if render::field(entries, &["type"]) == Some(&Value::Text("text".into())) => {
            let (left, right) = as_text(render::field(entries, &["text"])?).filter(|(left, _)| !left.is_empty())?;
            Some(around_value(item.bare().member("text")?, left, right))
        }
        _ => None,
    };
    let is_plain = items.len() == blocks(made).len() && items.iter().all(|it| !it.is(&["spread_element"]));
    items.iter().zip(blocks(made)).filter(|_| is_plain).filter_map(repair).flatten().collect()
}

fn around_value(member: Code, opening: &str, closing: &str) -> Vec<Edit> {
    match member.field("value") {
        Some(value) => value.wrapped(opening, closing),
        None => member.wrapped(&format!("{}: {opening}", member.text()), closing),
    }
}

/// Puts words in place of an empty answer.
pub fn say_so(site: &Site, Way { served, route }: Way, _: &Codemod) -> Option<Change> {
    let (exit, style) = (Code::from(*site), Style::around((*site).into()));
    (route.is_whole && !route.is_inner && proof::is_own_return(served, &route.statement)).then_some(())?;
    let ((opening, closing), words) = (style.result(false), style.spell(NOTHING));
    let edit = match exit.value().map(Code::bare) {
        None => Edit::insert(exit.start() + "return".len(), format!(" {opening}{words}{closing}")),
        Some(value) if value.is(&["null", "undefined"]) && exit.is(&["return_statement"]) => {
            Edit::replace(value.range(), format!("{opening}{words}{closing}"))
        }
        Some(value) if let Some(items) = value.value_of("content").and_then(items_of) => {
            let edits = around_value(
                value.member("content")?,
                &format!("{}.length ? ", items.text()),
                &format!(" : [{}{words} }}]", style.block()),
            );
            return Some(within(exit, edits).collect());
        }
        Some(value) if let Some(list) = value.member("content").and_then(|it| it.field("value")) => {
            match list.children()[..] {
                [] if list.is(&["array"]) => Edit::replace(list.range(), format!("[{}{words} }}]", style.block())),
                [only] => Edit::replace(only.member("text")?.field("value").filter(is_blank)?.range(), words),
                _ => return None,
            }
        }
        Some(value) => Edit::replace(Some(value).filter(is_blank)?.range(), words),
    };
    Some(within(exit, vec![edit]).collect())
}

/// The list that is empty when these blocks are.
fn items_of(blocks: Code<'_>) -> Option<Code<'_>> {
    let mapped = blocks.callee().filter(|it| it.last_name() == "map").and_then(|it| it.field("object"));
    Some(mapped.unwrap_or(blocks)).filter(|it| {
        (it.kind().contains("identifier") || it.is(&["member_expression"]))
            && only_reads(*it)
            && !it.text().contains("?.")
    })
}

fn is_blank(value: &Code) -> bool {
    value.is(&["string", "template_string"]) && value.children().is_empty()
}
