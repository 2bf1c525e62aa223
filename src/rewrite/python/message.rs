//! The code for the message that a failing value carries.

use tree_sitter::Node;

use super::imports::Imports;
use super::{entry, is_call_of, keyword, unbracketed};
use crate::contract::Value;
use crate::rewrite::site::Site;
use crate::source::syntax::{arguments, children};

const MESSAGE_KEYS: &[&str] = &["error", "message", "msg", "detail", "error_message", "errmsg"];
/// Once the failure is raised, these say nothing more.
const VERDICT_KEYS: &[&str] = &["status", "success", "ok", "isError", "is_error"];

pub fn is_text(site: &Site, node: Node) -> bool {
    match node.kind() {
        "string" | "concatenated_string" => true,
        "binary_operator" | "parenthesized_expression" => children(node).into_iter().any(|part| is_text(site, part)),
        _ => ["str", "format", "dumps", "join", "format_exc", "model_dump_json"]
            .iter()
            .any(|name| is_call_of(site, node, name)),
    }
}

/// The text inside blocks and results that are written out in place.
pub fn unwrapped<'a>(site: &Site<'a>, node: Node<'a>) -> Option<Node<'a>> {
    let inner = match (node.kind(), &children(node)[..]) {
        ("list", [only]) => *only,
        ("dictionary", _) if entry(site, node, &["type"]).is_some() => return entry(site, node, &["text"]),
        ("dictionary", _) => entry(site, node, &["content"])?,
        ("call", _) if is_call_of(site, node, "TextContent") => return keyword(site, node, &["text"]),
        ("call", _) if site.field(node, "function").ends_with("ToolResult") => keyword(site, node, &["content"])?,
        _ => return None,
    };
    if is_text(site, inner) { Some(inner) } else { unwrapped(site, inner) }
}

/// `node` makes the value `made`.
pub fn message(site: &Site, node: Node, made: &Value, imports: &mut Imports) -> Option<String> {
    if let Some(text) = unwrapped(site, node) {
        return message(site, unbracketed(text), &Value::Text(String::new()), imports);
    }
    let (code, first) = (site.code(node), arguments(node).first().copied());
    let fields = if is_call_of(site, node, "dumps") { first? } else { node };
    if let Some(only) = only_message(site, fields) {
        return Some(if is_text(site, only) {
            site.code(only).to_owned()
        } else {
            format!("str({})", site.code(only))
        });
    }
    let as_json = |imports: &mut Imports, code: &str| {
        format!("{}.dumps({code}, ensure_ascii=False, default=str)", imports.module("json"))
    };
    Some(match made {
        Value::Text(_) if node.kind() == "parenthesized_expression" => code[1..code.len() - 1].to_owned(),
        Value::Text(_) => code.to_owned(),
        // A helper that only dresses up its one argument.
        _ if arguments(node).len() == 1 && first.is_some_and(|first| is_text(site, first)) => {
            site.code(first?).to_owned()
        }
        Value::List { items, .. } => match &items[..] {
            [Value::Block { .. }] if node.kind() != "await" => format!("{code}[0].text"),
            [Value::Map { entries, .. }] if entries.iter().any(|(key, _)| key == "text") && node.kind() != "await" => {
                format!("{code}[0][\"text\"]")
            }
            [only] if node.kind() == "list" => message(site, children(node).pop()?, only, imports)?,
            _ => return None,
        },
        Value::Block { .. } if node.kind() != "await" => format!("{code}.text"),
        Value::Map { entries, .. } if !entries.iter().any(|(key, _)| key == "content") => as_json(imports, code),
        Value::Object { lineage, .. } if lineage.iter().any(|base| base == "BaseModel") && node.kind() != "await" => {
            keyword(site, node, MESSAGE_KEYS)
                .filter(|text| is_text(site, *text))
                .map_or(format!("{code}.model_dump_json()"), |text| site.code(text).to_owned())
        }
        Value::Object { .. } => format!("str({})", site.code(keyword(site, node, MESSAGE_KEYS)?)),
        _ => return None,
    })
}

/// The one entry of a dict display that says more than that the call failed.
fn only_message<'a>(site: &Site<'a>, dictionary: Node<'a>) -> Option<Node<'a>> {
    let key = |pair: &Node| site.field(*pair, "key").trim_matches(['"', '\'']);
    let is_void = |pair: &Node| matches!(site.field(*pair, "value"), "None" | "[]" | "{}" | "0" | "True" | "False");
    let telling: Vec<Node> =
        children(dictionary).into_iter().filter(|pair| !VERDICT_KEYS.contains(&key(pair)) && !is_void(pair)).collect();
    match telling[..] {
        [only] if dictionary.kind() == "dictionary" && MESSAGE_KEYS.contains(&key(&only)) => {
            only.child_by_field_name("value")
        }
        _ => None,
    }
}
