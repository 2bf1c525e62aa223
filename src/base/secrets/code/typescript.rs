//! TypeScript and JavaScript as a `Tree`, by tree-sitter.

use tree_sitter::Node as Syntax;

use super::reader::{Grammar, Reader};
use super::tree::{Literal, Node};
use crate::base::syntax::{Language, arguments, children, last_name};

pub static GRAMMAR: Grammar = Grammar { language: Language::TypeScript, node, string: "string", parameter: "pattern" };

fn node<'a>(reader: Reader<'a>, node: Syntax) -> Node<'a> {
    let field = |name| node.child_by_field_name(name);
    let part = |name| reader.part(node, name);
    let two = |first, second| Box::new([part(first), part(second)]);
    match node.kind() {
        "string" if node.is_named() && node.child_count() > 0 => Node::text(inside(node)),
        "template_string" => {
            let mut holes = children(node);
            holes.retain(|inner| inner.kind() == "template_substitution");
            let literal = Literal { inside: inside(node), holes: holes.iter().map(Syntax::byte_range).collect() };
            Node::Text(literal, reader.all(holes))
        }
        "number" => Node::Number(node.byte_range()),
        kind if kind.ends_with("identifier") || kind.ends_with("identifier_pattern") => {
            Node::name(reader.text(node).trim_start_matches('#'))
        }
        "member_expression" => Node::Name(reader.spelt(node, "property"), vec![part("object")]),
        "subscript_expression" => Node::Index(two("object", "index")),
        "variable_declarator" | "public_field_definition" | "enum_assignment" => Node::Binding(two("name", "value")),
        "required_parameter" | "optional_parameter" => Node::Binding(two("pattern", "value")),
        "assignment_expression"
        | "augmented_assignment_expression"
        | "assignment_pattern"
        | "object_assignment_pattern" => Node::Binding(two("left", "right")),
        "pair" => Node::Binding(two("key", "value")),
        "jsx_attribute" if let [name, value] = children(node)[..] => {
            Node::Binding(Box::new([reader.node(name), reader.node(value)]))
        }
        "call_expression" | "new_expression" => {
            let callee = field("function").or(field("constructor"));
            let name = callee.map_or("", |callee| known_name(reader.text(callee)));
            let receiver = callee.map(|callee| callee.child_by_field_name("object").unwrap_or(callee));
            let receiver = reader.all(receiver.filter(|own| Some(*own) != callee || own.kind() != "identifier"));
            let tagged = field("arguments").filter(|list| list.kind() == "template_string");
            Node::Call {
                callee: name,
                receiver,
                arguments: reader.all(tagged.map_or_else(|| arguments(node), |own| vec![own])),
            }
        }
        "array" | "object" => Node::Items(reader.all(children(node))),
        "parenthesized_expression"
        | "as_expression"
        | "satisfies_expression"
        | "non_null_expression"
        | "await_expression"
        | "jsx_expression"
        | "return_statement" => Node::Choice(reader.all(children(node))),
        "ternary_expression" => {
            Node::Choice(vec![Node::Other(vec![part("condition")]), part("consequence"), part("alternative")])
        }
        "binary_expression" => match reader.spelt(node, "operator") {
            "+" => Node::Joined(vec![part("left"), part("right")]),
            "||" | "??" => Node::Choice(vec![part("left"), part("right")]),
            "==" | "===" | "!=" | "!==" => Node::Comparison(two("left", "right")),
            _ => Node::Other(reader.all(children(node))),
        },
        "function_declaration" | "method_definition" => reader.function(node),
        _ => Node::Other(reader.all(children(node))),
    }
}

/// The name of a callee, or that of the call which does the same in the other languages.
fn known_name(callee: &str) -> &str {
    match last_name(callee) {
        "default" | "prefault" | "catch" => "orElse",
        "btoa" | "Buffer" => "b64encode",
        "from" if callee.starts_with("Buffer") => "b64encode",
        name => name,
    }
}

/// What stands between the quotes. The parser may have made up the closing one.
fn inside(literal: Syntax) -> std::ops::Range<usize> {
    let closing = literal.children(&mut literal.walk()).last().filter(|last| !last.is_named());
    let start = literal.end_byte().min(literal.start_byte() + 1);
    start..closing.map_or(literal.end_byte(), |quote| quote.start_byte()).max(start)
}
