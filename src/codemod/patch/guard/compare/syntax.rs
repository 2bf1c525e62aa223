//! A node of any language with its file, and the few constructs that all languages have.

use std::iter;
use std::ops::Range;

use tree_sitter::Node;

use super::Dialect;
use crate::base::syntax::{children, descendants, last_name};
use crate::base::{secrets, text};
use crate::codemod::typescript::{DECLARED_FUNCTIONS, LAMBDAS, SHELLS};
use crate::source::SourceFile;

const QUOTED_BYTES: usize = 160;
const FUNCTIONS: &[&str] =
    &["function_definition", "method_declaration", "constructor_declaration", "lambda_expression"];
const CLASSES: &[&str] = &[
    "class_definition",
    "class_declaration",
    "record_declaration",
    "enum_declaration",
    "interface_declaration",
    "abstract_class_declaration",
];
const BLOCKS: &[&str] = &[
    "module",
    "program",
    "block",
    "class_body",
    "interface_body",
    "enum_body",
    "constructor_body",
    "switch_block",
    "statement_block",
    "switch_body",
];
const CLAUSES: &[&str] =
    &["elif_clause", "else_clause", "except_clause", "catch_clause", "finally_clause", "switch_case", "switch_default"];

#[derive(Clone, Copy)]
pub struct Syntax<'a> {
    pub node: Node<'a>,
    pub file: &'a SourceFile,
}

/// A call, or a `new`.
pub struct Call<'a> {
    pub code: Syntax<'a>,
    pub name: &'a str,
    pub receiver: Option<Syntax<'a>>,
    pub arguments: Vec<Syntax<'a>>,
}

impl PartialEq for Syntax<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.node == other.node
    }
}

impl<'a> Syntax<'a> {
    fn with(self, node: Node<'a>) -> Self {
        Self { node, ..self }
    }

    pub fn kind(self) -> &'a str {
        self.node.kind()
    }

    pub fn is(self, kinds: &[&str]) -> bool {
        kinds.contains(&self.kind())
    }

    pub fn dialect(self) -> &'static Dialect {
        Dialect::of(self.file.language)
    }

    pub fn is_erased(self) -> bool {
        self.is(self.dialect().erased)
    }

    pub fn text(self) -> &'a str {
        self.file.code(self.node)
    }

    pub fn range(self) -> Range<usize> {
        self.node.byte_range()
    }

    pub fn holds(self, other: Self) -> bool {
        std::ptr::eq(self.file, other.file) && holds(&self.range(), &other.range())
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.node.child_by_field_name(name).map(|node| self.with(node))
    }

    pub fn name(self) -> &'a str {
        // A script's lambda has the name of its variable.
        let variable = self.is(LAMBDAS).then(|| self.parent()).flatten().filter(|it| it.is(&["variable_declarator"]));
        self.file.field(variable.unwrap_or(self).node, "name")
    }

    pub fn children(self) -> Vec<Self> {
        children(self.node).into_iter().map(|node| self.with(node)).collect()
    }

    pub fn first(self) -> Option<Self> {
        self.children().first().copied()
    }

    /// The children with their keywords and signs, and without comments.
    pub fn parts(self) -> Vec<Self> {
        let is_code = |node: &Node| !node.is_extra() || node.is_error();
        self.node.children(&mut self.node.walk()).filter(is_code).map(|node| self.with(node)).collect()
    }

    pub fn parent(self) -> Option<Self> {
        self.node.parent().map(|node| self.with(node))
    }

    pub fn is_field(self, name: &str) -> bool {
        self.parent().and_then(|parent| parent.field(name)) == Some(self)
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        iter::successors(self.parent(), |inner| inner.parent())
    }

    pub fn walk(self) -> impl Iterator<Item = Self> {
        descendants(self.node).map(move |node| self.with(node))
    }

    /// This node and all below it, up to the statements that are nested in it.
    pub fn own(self) -> Vec<Self> {
        let (mut own, mut pending) = (Vec::new(), vec![self]);
        while let Some(code) = pending.pop() {
            own.push(code);
            pending.extend(code.children().into_iter().rev().filter(|child| !child.is_nested()));
        }
        own
    }

    /// Whether it holds statements of its own, which are no part of the statement around it.
    pub fn is_nested(self) -> bool {
        self.is_block()
            || self.is(CLAUSES)
            || self.is_lambda()
            || self.kind().ends_with("_statement")
            || (self.dialect().nests_declarations && (self.is_function() || self.kind().ends_with("_declaration")))
    }

    /// Python's has no statements, and does not count.
    pub fn is_lambda(self) -> bool {
        self.is(&["lambda_expression"]) || self.is(LAMBDAS)
    }

    pub fn is_block(self) -> bool {
        self.is(BLOCKS)
    }

    pub fn is_function(self) -> bool {
        self.is(FUNCTIONS) || self.is(LAMBDAS) || self.is(DECLARED_FUNCTIONS)
    }

    pub fn is_class(self) -> bool {
        self.is(CLASSES)
    }

    pub fn is_name(self) -> bool {
        self.is(&["identifier", "type_identifier", "property_identifier", "shorthand_property_identifier"])
    }

    pub fn is_handler(self) -> bool {
        self.is(&["except_clause", "catch_clause"])
    }

    pub fn is_try(self) -> bool {
        self.is(&["try_statement", "try_with_resources_statement"])
    }

    pub fn is_raise(self) -> bool {
        self.is(&["raise_statement", "throw_statement"])
    }

    pub fn is_import(self) -> bool {
        (self.dialect().is_import)(self)
    }

    pub fn is_string(self) -> bool {
        self.is(&["string", "string_literal", "template_string"])
    }

    /// Whether a name stands for a variable, and not for a member or a keyword.
    pub fn is_variable(self) -> bool {
        let is_label = |parent: Self| parent.is(&["keyword_argument", "method_invocation"]) && self.is_field("name");
        self.is(&["identifier", "shorthand_property_identifier"])
            && !self.is_field("attribute")
            && !self.is_field("field")
            && !self.parent().is_some_and(is_label)
    }

    pub fn function(self) -> Option<Self> {
        self.ancestors().find(|outer| outer.is_function())
    }

    /// Without its parentheses and casts.
    pub fn bare(self) -> Self {
        self.first().filter(|_| self.is(SHELLS)).map_or(self, Self::bare)
    }

    /// The definition under Python's decorators.
    pub fn undecorated(self) -> Self {
        self.field("definition").unwrap_or(self)
    }

    /// The decorators or annotations of a definition.
    pub fn decorators(self) -> Vec<Self> {
        let all = (self.dialect().decorated_in)(self).map(Self::children).unwrap_or_default();
        all.into_iter().filter(|one| one.is(&["decorator", "annotation", "marker_annotation"])).collect()
    }

    /// `tool` of `@mcp.tool(…)`.
    pub fn decorator_name(self) -> &'a str {
        last_name(self.text().split('(').next().unwrap_or_default()).trim_start_matches('@').trim()
    }

    /// The names of a function's parameters, without `self`.
    pub fn parameters(self) -> Vec<&'a str> {
        (self.dialect().parameters)(self)
    }

    /// The variable that a handler gives to its exception.
    pub fn caught(self) -> Option<Self> {
        let named = |part: Self| match part.kind() {
            "catch_formal_parameter" => part.field("name"),
            "as_pattern_target" => part.first().or(Some(part)),
            _ => None,
        };
        self.field("alias").or(self.field("parameter")).or_else(|| self.own().into_iter().find_map(named))
    }

    /// The classes that a handler catches, by their last names.
    pub fn caught_classes(self) -> Vec<&'a str> {
        let variable = self.caught();
        let is_class = |part: &Self| part.is_name() && Some(*part) != variable && !part.is_field("object");
        self.own().into_iter().filter(|_| self.dialect().catches_by_class).filter(is_class).map(Self::text).collect()
    }

    /// The name of the exception that is being handled here.
    pub fn caught_name(self) -> Option<&'a str> {
        self.ancestors().find(|outer| outer.is_handler())?.caught().map(Self::text)
    }

    /// The target and the value of a plain assignment or of a variable's declaration.
    pub fn assignment(self) -> Option<(Self, Self)> {
        let is_declaration = self.is(&["lexical_declaration", "variable_declaration"]) && self.children().len() == 1;
        if let Some(declarator) = self.field("declarator").or_else(|| self.first().filter(|_| is_declaration)) {
            return declarator.field("name").zip(declarator.field("value"));
        }
        let inner = self.first().filter(|_| self.is(&["expression_statement"])).unwrap_or(self);
        let is_plain = inner.is(&["assignment", "assignment_expression"])
            && inner.field("operator").is_none_or(|sign| sign.text() == "=");
        inner.field("left").zip(inner.field("right")).filter(|_| is_plain)
    }

    pub fn call(self) -> Option<Call<'a>> {
        let (name, receiver) = match self.kind() {
            "call" => {
                let callee = self.field("function")?;
                (callee.field("attribute").unwrap_or(callee).text(), callee.field("object"))
            }
            "call_expression" | "new_expression" => {
                // The compiler writes `(0, module.name)` for an imported function.
                let callee = self.field("function").or(self.field("constructor"))?.bare();
                let callee = if callee.is(&["sequence_expression"]) { callee.children().pop()? } else { callee };
                (callee.field("property").unwrap_or(callee).text(), callee.field("object"))
            }
            "method_invocation" => (self.name(), self.field("object")),
            "object_creation_expression" => (last_name(self.field("type")?.text().split('<').next()?), None),
            "explicit_constructor_invocation" => (self.field("constructor")?.text(), None),
            _ => return None,
        };
        let arguments = match self.field("arguments") {
            Some(list) if list.is(&["argument_list", "arguments"]) => list.children(),
            other => Vec::from_iter(other),
        };
        Some(Call { code: self, name, receiver, arguments })
    }

    /// For a sentence: on one line, without its nested statements, and with its secrets masked.
    pub fn quoted(self) -> String {
        let is_body = |part: &Self| *part != self && (part.is_block() || part.is_field("consequence"));
        let nested = self.own().into_iter().flat_map(Self::children).filter(|part| part.is_nested()).filter(is_body);
        let end = nested.map(|part| part.range().start).min().unwrap_or(self.range().end);
        quoted(&self.file.text[self.range().start..end])
    }
}

pub fn quoted(code: &str) -> String {
    format!("`{}`", text::clipped(&text::one_line(&secrets::mask(code)), QUOTED_BYTES))
}

impl<'a> Call<'a> {
    /// `Mono.just` of `reactor.Mono.just(…)`.
    pub fn qualified(&self) -> String {
        self.receiver.map_or(self.name.to_owned(), |owner| format!("{}.{}", last_name(owner.text()), self.name))
    }

    /// The first call of a chain.
    pub fn origin(&self) -> Call<'a> {
        let chain = iter::successors(self.code.call(), |call| call.receiver?.call());
        chain.last().expect("a call is the first of its own chain")
    }

    pub fn keywords(&self) -> impl Iterator<Item = &'a str> {
        self.arguments.iter().filter(|argument| argument.is(&["keyword_argument"])).map(|argument| argument.name())
    }
}

/// Of a function whose parameters are no patterns.
pub fn named_parameters<'a>(function: Syntax<'a>) -> Vec<&'a str> {
    let Some(list) = function.field("parameters") else { return Vec::new() };
    let each = if list.is_name() { vec![list] } else { list.children() };
    let name = |one: Syntax<'a>| one.field("name").or_else(|| one.walk().find(|part| part.is(&["identifier"])));
    each.into_iter().filter_map(name).map(Syntax::text).filter(|name| !matches!(*name, "self" | "cls")).collect()
}

pub fn holds(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

pub fn is_capitalised(name: &str) -> bool {
    name.trim_start_matches('_').starts_with(char::is_uppercase)
}
