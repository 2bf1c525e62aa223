//! From a tree-sitter tree to the shared tree.

mod java;
mod python;
mod skim;

use std::ops::Range;
use std::sync::Arc;

use tree_sitter::{Node, Tree};

use super::ir::{Expr, Extent, Kind, Module, Name, Operator};
use super::{Language, SourceFile};

/// Statements and expressions nested deeper than this are not followed.
pub const MAX_NESTING: u32 = 300;

/// The file's tree, which is good for byte offsets only, and what it lowers to. With `lazily`, the tree of a Python
/// file lacks the bodies of functions, and each is parsed when it is first run.
pub fn lower(file: &Arc<SourceFile>, lazily: bool) -> (Tree, Module) {
    let skim::Skimmed { tree, bodies } = match file.language {
        Language::Python => skim::parse(&file.text, 0..file.text.len(), lazily),
        Language::Java => skim::Skimmed { tree: file.parse(), bodies: Vec::new() },
    };
    let mut reader = Reader::new(file, 0, &bodies);
    let body = match file.language {
        Language::Python => python::block(&mut reader, tree.root_node()),
        Language::Java => java::block(&mut reader, tree.root_node()),
    };
    let module = Module { body, error_at: first_error(tree.root_node()), too_deep: reader.too_deep };
    (tree, module)
}

fn first_error(root: Node) -> Option<usize> {
    let mut node = Some(root).filter(Node::has_error)?;
    while let Some(child) = node.children(&mut node.walk()).find(Node::has_error).filter(|_| !node.is_error()) {
        node = child;
    }
    Some(node.start_byte())
}

struct Reader<'a> {
    file: &'a Arc<SourceFile>,
    /// Where in the file the tree's offsets count from.
    base: usize,
    /// The function bodies that the tree lacks.
    skipped: &'a [Range<usize>],
    depth: u32,
    too_deep: bool,
    statements: u32,
    yields: bool,
}

impl<'a> Reader<'a> {
    fn new(file: &'a Arc<SourceFile>, base: usize, skipped: &'a [Range<usize>]) -> Self {
        Self { file, base, skipped, depth: 0, too_deep: false, statements: 0, yields: false }
    }

    fn extent(&self, node: Node) -> Extent {
        Extent { start: (self.base + node.start_byte()) as u32, end: (self.base + node.end_byte()) as u32 }
    }

    fn text(&self, node: Node) -> &'a str {
        self.file.text.get(self.extent(node).range()).unwrap_or_default()
    }

    fn name(&self, node: Option<Node>) -> Name {
        node.map_or("", |node| self.text(node)).into()
    }

    fn deeper<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == MAX_NESTING {
            self.too_deep = true;
            return None;
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        Some(result)
    }
}

/// The named children, comments aside.
fn parts(node: Node) -> Vec<Node> {
    let is_code = |child: &Node| child.is_error() || !child.is_extra();
    // A cursor costs an allocation, and indexing is quadratic.
    match node.named_child_count() {
        count @ 0..=3 => (0..count).filter_map(|index| node.named_child(index as _)).filter(is_code).collect(),
        _ => node.named_children(&mut node.walk()).filter(is_code).collect(),
    }
}

fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    node.child_by_field_name(name)
}

fn unknown() -> Expr {
    Expr { kind: Kind::Other(Vec::new()), at: Extent::default() }
}

fn binary(symbol: &str, left: Expr, right: Expr) -> Kind {
    let operator = match symbol {
        "+" | "+=" => Operator::Add,
        "%" => Operator::Percent,
        "|" | "|=" => Operator::Bar,
        "and" | "&&" => Operator::And,
        "or" | "||" => Operator::Or,
        "==" | "is" | "!=" | "is not" => Operator::Equal,
        "in" | "not in" => Operator::In,
        "<" | ">" | "<=" | ">=" => Operator::Order,
        _ => Operator::Other,
    };
    let at = Extent { start: left.at.start, end: right.at.end.max(left.at.end) };
    let kind = Kind::Binary(operator, left.into(), right.into());
    if matches!(symbol, "!=" | "is not" | "not in") { Kind::Not(Expr { kind, at }.into()) } else { kind }
}

/// The test of a `case` with these labels.
fn equals_any(subject: &Expr, labels: Vec<Expr>, at: Extent) -> Expr {
    Expr { kind: Kind::Binary(Operator::In, subject.clone().into(), Expr { kind: Kind::Tuple(labels), at }.into()), at }
}

/// Resolves the escapes that the two languages share.
fn unescape(literal: &str) -> String {
    let (mut text, mut characters) = (String::with_capacity(literal.len()), literal.chars());
    while let Some(character) = characters.next() {
        match character {
            '\r' => {}
            '\\' => match characters.next() {
                Some('n') => text.push('\n'),
                Some('t') => text.push('\t'),
                Some('r' | '\r' | '\n') | None => {}
                Some(kind @ ('u' | 'x')) => {
                    let digits: String = characters.by_ref().take(if kind == 'u' { 4 } else { 2 }).collect();
                    text.extend(u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32));
                }
                Some(other) => text.push(other),
            },
            other => text.push(other),
        }
    }
    text
}
