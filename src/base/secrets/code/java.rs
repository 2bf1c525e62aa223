//! Java as a `Tree`, by tree-sitter.

use tree_sitter::Node as Syntax;

use super::reader::{Grammar, Reader};
use super::tree::Node;
use crate::base::syntax::{Language, arguments, children, last_name};

pub static GRAMMAR: Grammar = Grammar { language: Language::Java, node, string: "string_literal", parameter: "name" };

fn node<'a>(reader: Reader<'a>, node: Syntax) -> Node<'a> {
    let field = |name| node.child_by_field_name(name);
    let part = |name| reader.part(node, name);
    let two = |first, second| Box::new([part(first), part(second)]);
    match node.kind() {
        "string_literal" => literal(reader, node),
        "decimal_integer_literal" => Node::Number(node.byte_range()),
        "identifier" => Node::name(reader.text(node)),
        "field_access" => Node::Name(reader.spelt(node, "field"), vec![part("object")]),
        "variable_declarator" => Node::Binding(two("name", "value")),
        "assignment_expression" => Node::Binding(two("left", "right")),
        "element_value_pair" => Node::Binding(two("key", "value")),
        "method_invocation" => call(reader, reader.spelt(node, "name"), reader.all(field("object")), node),
        "annotation" | "enum_constant" => {
            call(reader, last_name(reader.spelt(node, "name")), reader.all(field("body")), node)
        }
        "object_creation_expression" => {
            let class = last_name(reader.spelt(node, "type").split('<').next().unwrap_or_default());
            call(reader, class, reader.all(children(node).pop().filter(|last| last.kind() == "class_body")), node)
        }
        "array_initializer" | "element_value_array_initializer" => array(reader, node),
        "array_creation_expression" | "parenthesized_expression" | "cast_expression" => {
            Node::Choice(reader.all(children(node)))
        }
        "ternary_expression" => {
            Node::Choice(vec![Node::Other(vec![part("condition")]), part("consequence"), part("alternative")])
        }
        "binary_expression" if reader.spelt(node, "operator") == "+" => Node::Joined(vec![part("left"), part("right")]),
        "method_declaration" | "constructor_declaration" | "record_declaration" => reader.function(node),
        "return_statement" => Node::Choice(reader.all(children(node))),
        _ => Node::Other(reader.all(children(node))),
    }
}

fn literal<'a>(reader: Reader<'a>, node: Syntax) -> Node<'a> {
    let written = reader.text(node);
    let quote = if written.starts_with("\"\"\"") { "\"\"\"" } else { "\"" };
    let inside = written.strip_prefix(quote).unwrap_or(written);
    let start = node.end_byte() - inside.len();
    Node::text(start..start + inside.strip_suffix(quote).unwrap_or(inside).len())
}

fn call<'a>(reader: Reader<'a>, callee: &'a str, mut receiver: Vec<Node<'a>>, node: Syntax) -> Node<'a> {
    let mut arguments = reader.all(arguments(node));
    if callee.starts_with("equals") && receiver.len() == 1 && arguments.len() == 1 {
        return Node::Comparison(Box::new([receiver.remove(0), arguments.remove(0)]));
    }
    Node::Call { callee, receiver, arguments }
}

/// `{'a', 'b', 'c'}` is how Java's own API takes a password.
fn array<'a>(reader: Reader<'a>, node: Syntax) -> Node<'a> {
    let items = children(node);
    match (items.first(), items.last()) {
        (Some(first), Some(last)) if items.len() > 3 && items.iter().all(|it| it.kind() == "character_literal") => {
            Node::text(first.start_byte() + 1..last.end_byte() - 1)
        }
        _ => Node::Items(reader.all(items)),
    }
}
