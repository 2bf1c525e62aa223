//! The constructs of TypeScript's syntax tree that fixes read.

use std::iter;
use std::ops::Range;

use crate::base::edit::Edit;
use crate::codemod::site::Site;
use crate::source::SourceFile;
use crate::source::lang::semantics::Meaning;
use crate::source::lang::typescript::modules::dotted;
use crate::source::lang::typescript::tree::Node;

pub const LAMBDAS: &[&str] = &["arrow_function", "function_expression", "generator_function"];
pub const DECLARED_FUNCTIONS: &[&str] =
    &["function_declaration", "generator_function_declaration", "method_definition"];
/// Each has the value of its first part.
pub const SHELLS: &[&str] =
    &["parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"];
/// How many members and variables may lead to a library.
const MAX_STEPS: usize = 8;
const LOG_LEVELS: &[&str] = &["log", "trace", "debug", "info", "warn", "error"];

#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub file: &'a SourceFile,
    nodes: &'a [Node],
    position: usize,
}

impl<'a> From<Site<'a>> for Code<'a> {
    fn from(Site { file, node, .. }: Site<'a>) -> Self {
        Self::root(file).at(node.byte_range())
    }
}

impl PartialEq for Code<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl<'a> Code<'a> {
    pub fn root(file: &'a SourceFile) -> Self {
        Self { file, nodes: file.nodes(), position: 0 }
    }

    fn with(self, position: usize) -> Self {
        Self { position, ..self }
    }

    fn node(self) -> &'a Node {
        &self.nodes[self.position]
    }

    /// The innermost code in it that covers `range`.
    pub fn at(self, range: Range<usize>) -> Self {
        let inner = |outer: &Self| outer.parts().find(|part| part.start() <= range.start && range.end <= part.end());
        iter::successors(Some(self), inner).last().unwrap_or(self)
    }

    pub fn identity(self) -> *const Node {
        self.node()
    }

    pub fn kind(self) -> &'a str {
        self.node().kind
    }

    pub fn is(self, kinds: &[&str]) -> bool {
        kinds.contains(&self.kind())
    }

    pub fn text(self) -> &'a str {
        &self.file.text[self.range()]
    }

    pub fn range(self) -> Range<usize> {
        self.node().range()
    }

    pub fn start(self) -> usize {
        self.range().start
    }

    pub fn end(self) -> usize {
        self.range().end
    }

    fn parts(self) -> impl Iterator<Item = Self> {
        let inside = move |position: usize| (position < self.node().next).then(|| self.with(position));
        iter::successors(inside(self.position + 1), move |before| inside(before.node().next))
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.parts().find(|part| part.node().field == name)
    }

    /// The code of a field, or nothing.
    pub fn spelt(self, field: &str) -> &'a str {
        self.field(field).map_or("", Self::text)
    }

    pub fn operator(self) -> &'a str {
        self.node().keyword
    }

    pub fn children(self) -> Vec<Self> {
        self.parts().collect()
    }

    pub fn first(self) -> Option<Self> {
        self.parts().next()
    }

    pub fn parent(self) -> Option<Self> {
        (self.position > 0).then(|| self.with(self.node().parent))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        iter::successors(self.parent(), |inner| inner.parent())
    }

    pub fn walk(self) -> impl Iterator<Item = Self> {
        (self.position..self.node().next).map(move |position| self.with(position))
    }

    pub fn is_function(self) -> bool {
        self.is(LAMBDAS) || self.is(DECLARED_FUNCTIONS)
    }

    pub fn is_async(self) -> bool {
        self.node().keyword == "async"
    }

    pub fn function(self) -> Option<Self> {
        self.ancestors().find(|outer| outer.is_function())
    }

    /// Without its parentheses, and without what only the compiler reads.
    pub fn bare(self) -> Self {
        let inwards = iter::successors(Some(self), |outer| outer.first().filter(|_| outer.is(SHELLS)));
        inwards.last().unwrap_or(self)
    }

    pub fn starts_line(self) -> bool {
        self.file.line_start(self.start()) + self.indent().len() == self.start()
    }

    pub fn indent(self) -> &'a str {
        self.file.indent_at(self.start())
    }

    /// What a statement returns or assigns. The short body of an arrow function is its own value.
    pub fn value(self) -> Option<Self> {
        match self.kind() {
            "return_statement" => self.first(),
            "expression_statement" | "export_statement" => {
                self.first().filter(|it| !it.is(&["call_expression"]))?.value()
            }
            "assignment_expression" => self.field("right"),
            "variable_declarator" => self.field("value"),
            "lexical_declaration" | "variable_declaration" => match self.children()[..] {
                [only] => only.value(),
                _ => None,
            },
            kind if kind.ends_with("_statement") || kind.ends_with("_declaration") => None,
            _ => Some(self),
        }
    }

    pub fn arguments(self) -> Vec<Self> {
        self.field("arguments").map(Self::children).unwrap_or_default()
    }

    /// What a call or a `new` names. The compiler writes `(0, module.name)` for an imported function.
    pub fn callee(self) -> Option<Self> {
        let callee = self.field("function").or(self.field("constructor"))?.bare();
        if callee.is(&["sequence_expression"]) { callee.children().pop() } else { Some(callee) }
    }

    /// `c` of `a.b.c`.
    pub fn last_name(self) -> &'a str {
        self.field("property").unwrap_or(self).text()
    }

    pub fn is_log_call(self) -> bool {
        let is_log = |owner: Self| owner.text() == "console" || owner.last_name().to_lowercase().starts_with("log");
        self.callee().is_some_and(|it| LOG_LEVELS.contains(&it.last_name()) && it.field("object").is_some_and(is_log))
    }

    /// The name of a member of an object, a pattern or a type.
    pub fn key(self) -> &'a str {
        self.field("key").or(self.field("name")).unwrap_or(self).text().trim_matches(['"', '\''])
    }

    pub fn member(self, key: &str) -> Option<Self> {
        self.children().into_iter().rfind(|member| member.key() == key)
    }

    /// The pattern of each parameter.
    pub fn parameters(self) -> Vec<Self> {
        let listed = self.field("parameters").map(Self::children).unwrap_or_default();
        listed.into_iter().filter_map(|one| one.field("pattern")).collect()
    }

    /// The names that a pattern binds.
    pub fn bound(self) -> impl Iterator<Item = Self> {
        self.walk().filter(|part| part.is(&["identifier", "shorthand_property_identifier_pattern"]))
    }

    /// The block or the function that declares this name. `None` for a name of the module.
    pub fn scope(self) -> Option<Self> {
        let binds = |pattern: Self| pattern.bound().any(|name| name.text() == self.text());
        let declares = |statement: Self| match statement.kind() {
            "lexical_declaration" => statement.children().into_iter().filter_map(|it| it.field("name")).any(binds),
            _ => statement.is(DECLARED_FUNCTIONS) && statement.spelt("name") == self.text(),
        };
        let has_var = |function: Self| {
            let lists =
                function.walk().filter(|it| it.is(&["variable_declaration"]) && it.function() == Some(function));
            function.text().contains("var ")
                && lists.flat_map(Self::children).filter_map(|it| it.field("name")).any(binds)
        };
        self.ancestors().find(|outer| match outer.kind() {
            "statement_block" | "for_statement" => outer.parts().any(declares),
            "switch_statement" => outer.children().into_iter().flat_map(Self::children).any(declares),
            "for_in_statement" => {
                outer.field("left").is_some_and(|it| it.kind().ends_with("_declaration") && binds(it))
            }
            "catch_clause" => outer.field("parameter").is_some_and(binds),
            _ => outer.is_function() && (outer.parameters().into_iter().any(binds) || has_var(*outer)),
        })
    }

    /// Whether a `catch` of its own function would take what it throws.
    pub fn is_tried(self) -> bool {
        let mut around = self.ancestors().take_while(|outer| !outer.is_function());
        let holds = |body: Self| body.range().contains(&self.start());
        around.any(|outer| outer.field("handler").and(outer.field("body")).is_some_and(holds))
    }

    /// The calls that run with this statement, and not in a function inside it.
    pub fn own_calls(self) -> impl Iterator<Item = Self> {
        let is_own = move |call: &Self| {
            !call.ancestors().take_while(|it| it.start() >= self.start() && *it != self).any(Self::is_function)
        };
        self.walk().filter(|it| it.is(&["call_expression", "new_expression"])).filter(is_own)
    }

    /// Gives a call one more argument.
    pub fn with_argument(self, argument: &str) -> Edit {
        match (self.arguments().last(), self.field("arguments")) {
            (Some(last), _) => Edit::insert(last.end(), format!(", {argument}")),
            (None, Some(list)) => Edit::insert(list.start() + 1, argument),
            (None, None) => Edit::insert(self.end(), format!("({argument})")),
        }
    }

    /// The JSDoc comment that stands right before it.
    pub fn jsdoc(self) -> Option<Range<usize>> {
        let before = Some(self.file.text[..self.start()].trim_end()).filter(|text| text.ends_with("*/"))?;
        let comment = self.file.semantics().comments().find(|comment| comment.end == before.len())?;
        before[comment.start..].starts_with("/**").then_some(comment)
    }

    /// Makes it the argument of a function.
    pub fn passed_to(self, function: &str) -> Vec<Edit> {
        let (text, is_grouped) = (&self.file.text, self.is(&["parenthesized_expression"]));
        // Parentheses after JSDoc are a cast, which stays whole.
        let cast = self.jsdoc().filter(|_| is_grouped);
        let start = cast.as_ref().map_or(self.start(), |comment| comment.start);
        let gap = if text[..start].ends_with(char::is_alphabetic) { " " } else { "" };
        match is_grouped && cast.is_none() {
            true => vec![Edit::insert(start, format!("{gap}{function}"))],
            false => vec![Edit::insert(start, format!("{gap}{function}(")), Edit::insert(self.end(), ")")],
        }
    }

    /// The value of an object's member, as `bare` gives it. That of `{ name }` is the name.
    pub fn value_of(self, key: &str) -> Option<Self> {
        self.member(key).map(|member| member.field("value").unwrap_or(member).bare())
    }

    /// The declarator of this name, in its own file.
    pub fn declarator(self) -> Option<Self> {
        let (scope, root) = (self.scope(), Self::root(self.file));
        let declares = |it: &Self| {
            let name = it.field("name").filter(|_| it.is(&["variable_declarator"]));
            name.is_some_and(|name| name.bound().any(|own| own.text() == self.text() && own.scope() == scope))
        };
        self.kind().contains("identifier").then(|| scope.unwrap_or(root).walk().find(declares))?
    }

    /// The full name of something from a library, as `pino.destination`.
    pub fn library_path(self) -> Option<String> {
        let (mut own, mut members) = (self.bare(), String::new());
        for _ in 0..MAX_STEPS {
            if let Meaning::Imported(path) = self.file.semantics().resolve(own.text(), own.start())
                && own.is(&["identifier"])
            {
                return Some(path + &members);
            } else if own.callee().is_some_and(|it| it.text() == "require") {
                return Some(dotted(own.arguments().first()?.text().trim_matches(['"', '\''])) + &members);
            }
            let (member, next) = match own.field("object") {
                Some(object) => (Some(own.last_name()), object),
                None => {
                    let declarator = own.declarator()?;
                    let gives_it = |entry: &Self| entry.field("value").unwrap_or(*entry).text() == own.text();
                    (
                        declarator.field("name")?.children().into_iter().find(gives_it).map(Self::key),
                        declarator.value()?,
                    )
                }
            };
            members.insert_str(0, &member.map_or(String::new(), |name| format!(".{name}")));
            own = next.bare();
        }
        None
    }

    /// Two insertions, so that edits inside it stay possible.
    pub fn wrapped(self, opening: &str, closing: &str) -> Vec<Edit> {
        let is_body = self.parent().is_some_and(|it| it.is(&["arrow_function"])) && opening.starts_with('{');
        let (left, right) = if is_body { ("(", ")") } else { ("", "") };
        vec![Edit::insert(self.start(), [left, opening].concat()), Edit::insert(self.end(), [closing, right].concat())]
    }
}
