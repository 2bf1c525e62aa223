//! What the languages that tree-sitter reads have in common.

use tree_sitter::Node as Syntax;

use super::tree::{Node, Tree};
use crate::base::syntax::{Language, MAX_DEPTH, children, descendants, is_too_deep};

pub struct Grammar {
    pub language: Language,
    pub node: for<'a> fn(Reader<'a>, Syntax) -> Node<'a>,
    /// The kind of a string literal.
    pub string: &'static str,
    /// The field of a parameter that holds its name.
    pub parameter: &'static str,
}

impl Grammar {
    pub fn tree<'a>(&'static self, code: &'a str) -> Tree<'a> {
        let parsed = self.language.parse(code);
        let root = parsed.root_node();
        let is_prose = |node: &Syntax| node.kind().ends_with("comment") || node.kind() == "jsx_text";
        let comments = descendants(root).filter(is_prose).map(|node| node.byte_range());
        Tree {
            root: Reader { code, room: MAX_DEPTH, grammar: self }.node(root),
            comments: comments.collect(),
            is_whole: !root.has_error() && !is_too_deep(root),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    code: &'a str,
    /// How many levels deeper it may go.
    room: usize,
    grammar: &'static Grammar,
}

impl<'a> Reader<'a> {
    pub fn text(self, node: Syntax) -> &'a str {
        &self.code[node.byte_range()]
    }

    pub fn spelt(self, node: Syntax, field: &str) -> &'a str {
        node.child_by_field_name(field).map_or("", |child| self.text(child))
    }

    pub fn part(self, node: Syntax, field: &str) -> Node<'a> {
        node.child_by_field_name(field).map_or(Node::Other(Vec::new()), |child| self.node(child))
    }

    pub fn all<'t>(self, nodes: impl IntoIterator<Item = Syntax<'t>>) -> Vec<Node<'a>> {
        nodes.into_iter().map(|node| self.node(node)).collect()
    }

    pub fn node(self, node: Syntax) -> Node<'a> {
        match self.room.checked_sub(1) {
            Some(room) => (self.grammar.node)(Self { room, ..self }, node),
            None => {
                let literals = descendants(node).filter(|inner| inner.kind() == self.grammar.string);
                Node::Choice(literals.map(|literal| (self.grammar.node)(self, literal)).collect())
            }
        }
    }

    pub fn function(self, node: Syntax) -> Node<'a> {
        let name = self.spelt(node, "name");
        let declared = node.child_by_field_name("parameters").map(children).unwrap_or_default();
        let parameters = declared.into_iter().map(|parameter| self.spelt(parameter, self.grammar.parameter)).collect();
        let part = |part: Syntax| match children(part)[..] {
            [only] if only.kind() == "return_statement" => Node::binding(Node::name(name), self.node(only)),
            _ => self.node(part),
        };
        Node::Function { name, parameters, parts: children(node).into_iter().map(part).collect() }
    }
}
