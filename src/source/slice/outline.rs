//! A file's imports and definitions, as the `outline.scm` queries find them.

use std::ops::Range;
use std::sync::OnceLock;

use tree_sitter::{Node, Query, QueryCursor, StreamingIterator, Tree};

use crate::base::syntax::{Language, MAX_DEPTH, children};

/// A query with one text for each language, compiled on first use.
pub struct Queries {
    texts: [&'static str; Language::COUNT],
    /// For a language's usual grammar, and for its other one.
    compiled: [[OnceLock<Query>; 2]; Language::COUNT],
}

impl Queries {
    pub const fn new(python: &'static str, java: &'static str, typescript: &'static str) -> Self {
        Self {
            texts: [python, java, typescript],
            compiled: [const { [OnceLock::new(), OnceLock::new()] }; Language::COUNT],
        }
    }

    /// Calls `visit` with the captures of each match, by name.
    pub fn each_match<'t>(
        &self,
        language: Language,
        tree: &'t Tree,
        text: &str,
        mut visit: impl FnMut(&[(&str, Node<'t>)]),
    ) {
        let (at, grammar) = (language as usize, tree.language());
        let query = self.compiled[at][usize::from(*grammar != language.grammar())]
            .get_or_init(|| Query::new(&grammar, self.texts[at]).expect("the query suits the grammar"));
        let mut cursor = QueryCursor::new();
        // A query costs the square of the depth that it goes to.
        cursor.set_max_start_depth(Some(MAX_DEPTH as u32));
        let mut matches = cursor.matches(query, tree.root_node(), text.as_bytes());
        while let Some(found) = matches.next() {
            let named =
                found.captures().iter().map(|capture| (query.capture_names()[capture.index as usize], capture.node));
            visit(&named.collect::<Vec<_>>());
        }
    }
}

static OUTLINE: Queries = Queries::new(
    include_str!("../../../queries/python/outline.scm"),
    include_str!("../../../queries/java/outline.scm"),
    include_str!("../../../queries/typescript/outline.scm"),
);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Import,
    Constant,
    Class,
    Function,
    Lambda,
}

#[derive(Debug, Clone)]
pub struct Item {
    pub kind: Kind,
    /// Empty where it binds no single name.
    pub name: String,
    /// With its decorators.
    pub range: Range<usize>,
    /// From its name to the start of its body.
    pub head: Range<usize>,
    pub is_top_level: bool,
}

pub struct Outline {
    pub tree: Tree,
    /// In order of their start.
    pub items: Vec<Item>,
}

impl Outline {
    pub fn of(language: Language, text: &str) -> Self {
        let tree = language.parse(text);
        let mut items = Vec::new();
        OUTLINE.each_match(language, &tree, text, |captures| {
            let name = captures.iter().find(|(capture, _)| *capture == "name").map(|(_, node)| node.byte_range());
            for &(capture, node) in captures {
                let kind = match capture {
                    "import" => Kind::Import,
                    "constant" => Kind::Constant,
                    "class" => Kind::Class,
                    "function" => Kind::Function,
                    "lambda" => Kind::Lambda,
                    _ => continue,
                };
                let whole = node
                    .parent()
                    .filter(|parent| matches!(parent.kind(), "decorated_definition" | "export_statement"))
                    .unwrap_or(node);
                let start = name.as_ref().map_or(node.start_byte(), |name| name.start);
                let lambda = node
                    .named_child(0)
                    .and_then(|it| it.child_by_field_name("value"))
                    .filter(|_| node.kind() == "lexical_declaration");
                let signature = ["return_type", "parameters", "superclasses"]
                    .iter()
                    .find_map(|field| lambda.unwrap_or(node).child_by_field_name(field));
                items.push(Item {
                    kind,
                    name: name.clone().map(|name| text[name].to_owned()).unwrap_or_default(),
                    range: whole.byte_range(),
                    head: start..signature.map_or(start, |part| part.end_byte().max(start)),
                    is_top_level: whole.parent().is_some_and(|parent| parent.parent().is_none()),
                });
            }
        });
        // A script's function or import may have the form of a constant too.
        items.sort_by_key(|item| (item.range.start, item.kind == Kind::Constant));
        items.dedup_by(|later, first| {
            later.range == first.range && later.kind == Kind::Constant && first.kind != Kind::Constant
        });
        Self { tree, items }
    }

    /// The definitions around a range, innermost first.
    pub fn around(&self, range: &Range<usize>) -> impl Iterator<Item = &Item> {
        self.items.iter().rev().filter(move |item| holds(&item.range, range))
    }

    /// The nodes around a range, innermost first.
    pub fn nodes_around(&self, range: &Range<usize>) -> impl Iterator<Item = Node<'_>> + use<'_> {
        std::iter::successors(
            self.tree.root_node().named_descendant_for_byte_range(range.start, range.end),
            Node::parent,
        )
    }

    /// The identifiers in a range. Of a decorator or an annotation, only those of its arguments unless `all`.
    pub fn identifiers(&self, range: &Range<usize>, all: bool) -> Vec<Range<usize>> {
        let (mut found, mut pending) = (Vec::new(), vec![self.tree.root_node()]);
        let arguments = |call| Node::child_by_field_name(&call, "arguments");
        while let Some(node) = pending.pop() {
            match node.kind() {
                _ if node.end_byte() <= range.start || range.end <= node.start_byte() => {}
                "decorator" if !all => pending.extend(node.named_child(0).and_then(arguments)),
                "annotation" | "marker_annotation" if !all => pending.extend(arguments(node)),
                "identifier" | "type_identifier" | "property_identifier" | "shorthand_property_identifier" => {
                    found.push(node.byte_range())
                }
                _ => pending.extend(children(node)),
            }
        }
        found
    }

    /// The smallest statement or declaration around a range.
    pub fn statement(&self, range: &Range<usize>) -> Option<Range<usize>> {
        let is_statement =
            |node: &Node| ["_statement", "_declaration", "_definition"].iter().any(|end| node.kind().ends_with(end));
        self.nodes_around(range).find(is_statement).map(|node| node.byte_range())
    }
}

/// The words of some code that it calls, or hands on as `Class::method`.
pub fn called(code: &str) -> impl Iterator<Item = &str> {
    words(code).filter(|word| {
        let at = word.as_ptr().addr() - code.as_ptr().addr();
        code[at + word.len()..].starts_with('(') || code[..at].ends_with("::")
    })
}

pub fn holds(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// The identifiers of some code, and the words of its strings and comments.
pub fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The names that an import binds, or `*`.
pub fn bound_names(language: Language, import: &str) -> Vec<&str> {
    let list = import.split_once("import ").map_or(import, |(_, list)| list);
    // In a script, the module comes last, and `* as name` is a name.
    let list = match list.split_once(['"', '\'']).filter(|_| language == Language::TypeScript) {
        Some((before, _)) => before.rsplit_once('=').or(before.rsplit_once("from")).map_or("", |(names, _)| names),
        None => list,
    };
    let entries = list.lines().flat_map(|line| line.split('#').next().unwrap_or_default().split(','));
    let name = |entry| match (language, words(entry).next()) {
        _ if str::contains(entry, '*') && language != Language::TypeScript => Some("*"),
        (Language::Python, first) if !entry.contains(" as ") => first,
        _ => words(entry).last(),
    };
    entries.filter_map(name).collect()
}
