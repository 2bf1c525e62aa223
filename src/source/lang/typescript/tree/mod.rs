//! A file's syntax as one flat list, in which every node knows its parent. Fixes search it and edit its ranges.
//!
//! `check` must say of each finding whether its fix is safe, and that takes the trees of many files. tree-sitter would
//! need more time for them than the whole analysis, so this tree is a copy of oxc's. It has no comments and no signs.

mod kinds;
#[cfg(test)]
mod tests;

use std::ops::Range;

use oxc_allocator::Vec as ArenaVec;
use oxc_ast::{AstKind, ast};
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};

use self::kinds::Form;
use super::parse::parsed;
use crate::base::workers;
use crate::source::SourceFile;

/// The root of a file that does not parse. Each word of the file is an `identifier` in it.
pub const ERROR: &str = "ERROR";

#[derive(Debug)]
pub struct Node {
    pub kind: &'static str,
    /// What it is to its parent, or nothing.
    pub field: &'static str,
    /// The operator of a binary expression, or the `async` of a function.
    pub keyword: &'static str,
    span: Span,
    /// The position in the list. The root has its own.
    pub parent: usize,
    /// The position after the last node inside it.
    pub next: usize,
}

impl Node {
    pub fn range(&self) -> Range<usize> {
        self.span.start as usize..self.span.end as usize
    }
}

impl SourceFile {
    /// The nodes of a script. Each stands before those inside it, so the root is first.
    pub fn nodes(&self) -> &[Node] {
        self.nodes.get().unwrap_or_else(|| workers::run(|| self.nodes.get_or_init(|| nodes(self))))
    }
}

fn nodes(file: &SourceFile) -> Vec<Node> {
    let copy = |program: &ast::Program, error_at: Option<usize>| {
        let mut copier = Copier::new(&file.text, "program");
        walk::walk_program(&mut copier, program);
        (error_at.is_none() || !program.body.is_empty()).then(|| copier.finish())
    };
    parsed(file, copy).flatten().unwrap_or_else(|| {
        let mut copier = Copier::new(&file.text, ERROR);
        for word in file.text.split(|c: char| !c.is_alphanumeric() && !"_$#".contains(c)).filter(|it| !it.is_empty()) {
            let start = word.as_ptr().addr() - file.text.as_ptr().addr();
            copier.leaf("identifier", "", span(start..start + word.len()));
        }
        copier.finish()
    })
}

fn span(range: Range<usize>) -> Span {
    Span::new(range.start as u32, range.end as u32)
}

/// One of oxc's nodes whose parts are being visited.
struct Visited<'a> {
    kind: AstKind<'a>,
    form: Form,
    field: &'static str,
}

struct Copier<'t, 'a> {
    text: &'t str,
    nodes: Vec<Node>,
    /// The node that gets the next one.
    open: usize,
    visited: Vec<Visited<'a>>,
}

impl<'t> Copier<'t, '_> {
    fn new(text: &'t str, kind: &'static str) -> Self {
        let mut copier = Self { text, nodes: Vec::with_capacity(text.len() / 16), open: 0, visited: Vec::new() };
        copier.enter(kind, "", span(0..text.len()));
        copier
    }

    fn finish(mut self) -> Vec<Node> {
        self.leave();
        self.nodes
    }

    fn enter(&mut self, kind: &'static str, field: &'static str, span: Span) {
        let parent = std::mem::replace(&mut self.open, self.nodes.len());
        self.nodes.push(Node { kind, field, keyword: "", span, parent, next: 0 });
    }

    fn leave(&mut self) {
        self.nodes[self.open].next = self.nodes.len();
        self.open = self.nodes[self.open].parent;
    }

    fn leaf(&mut self, kind: &'static str, field: &'static str, span: Span) {
        self.enter(kind, field, span);
        self.leave();
    }

    /// A node that only passes its part on gives it its own field.
    fn field(&self, part: Span) -> &'static str {
        let Some(outer) = self.visited.last() else { return "" };
        kinds::field(outer.kind, part).unwrap_or(if outer.form == Form::Passes { outer.field } else { "" })
    }

    /// Where `sign` is first found from `start` on, within the open node.
    fn find(&self, sign: char, start: u32) -> Option<usize> {
        self.text.get(start as usize..self.nodes[self.open].range().end)?.find(sign).map(|at| start as usize + at)
    }

    /// The list in parentheses that ends the open node.
    fn arguments(&mut self, after: u32, visit: impl FnOnce(&mut Self)) {
        let Some(start) = self.find('(', after) else { return };
        self.enter("arguments", "arguments", span(start..self.nodes[self.open].range().end));
        visit(self);
        self.leave();
    }
}

impl<'a> Visit<'a> for Copier<'_, 'a> {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        let (form, field) = (kinds::form(kind, self.visited.last().map(|outer| outer.kind)), self.field(kind.span()));
        if let Form::Node(name) = form {
            // oxc counts the sign after a member of a type as a part of it.
            let own = kind.span().source_text(self.text);
            let sign = u32::from(name.ends_with("_signature") && own.ends_with([';', ',']));
            self.enter(name, field, kind.span().shrink_right(sign));
        }
        if let Some(keyword) = kinds::keyword(kind) {
            self.nodes[self.open].keyword = keyword;
        }
        if matches!(kind, AstKind::StringLiteral(string) if string.span.size() > 2) {
            self.leaf("string_fragment", "", kind.span().shrink(1));
        }
        self.visited.push(Visited { kind, form, field });
    }

    fn leave_node(&mut self, kind: AstKind<'a>) {
        if let Some(start) = kinds::optional_after(kind).and_then(|object| self.find('?', object.end)) {
            self.leaf("optional_chain", "optional_chain", span(start..start + 2));
        }
        if let Some(Visited { form: Form::Node(_), .. }) = self.visited.pop() {
            self.leave();
        }
    }

    fn visit_arguments(&mut self, arguments: &ArenaVec<'a, ast::Argument<'a>>) {
        let (callee, types) = match self.visited.last().map(|outer| outer.kind) {
            Some(AstKind::CallExpression(call)) => (&call.callee, &call.type_arguments),
            Some(AstKind::NewExpression(call)) => (&call.callee, &call.type_arguments),
            _ => return walk::walk_arguments(self, arguments),
        };
        let before = types.as_ref().map_or(callee.span(), |types| types.span);
        self.arguments(before.end, |copier| walk::walk_arguments(copier, arguments));
    }

    fn visit_import_expression(&mut self, import: &ast::ImportExpression<'a>) {
        let keyword = Span::sized(import.span.start, "import".len() as u32);
        self.enter_node(AstKind::ImportExpression(self.alloc(import)));
        self.leaf("import", "function", keyword);
        self.arguments(keyword.end, |copier| {
            [&import.source].into_iter().chain(&import.options).for_each(|it| copier.visit_expression(it));
        });
        self.leave_node(AstKind::ImportExpression(self.alloc(import)));
    }

    fn visit_property_key(&mut self, key: &ast::PropertyKey<'a>) {
        if !self.visited.last().is_some_and(|outer| kinds::is_computed(outer.kind)) {
            return walk::walk_property_key(self, key);
        }
        let Span { start, end, .. } = key.span();
        let brackets = self.text[..start as usize].rfind('[').zip(self.find(']', end));
        let whole = brackets.map_or(key.span(), |(opening, closing)| span(opening..closing + 1));
        self.enter("computed_property_name", self.field(key.span()), whole);
        let inner = self.nodes.len();
        walk::walk_property_key(self, key);
        self.nodes[inner].field = "";
        self.leave();
    }
}
