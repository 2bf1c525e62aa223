//! A file as a flat list of steps: each statement, and each header of a block.
//!
//! Ways to write the same branching give the same steps: `return a if test else b` is an `if` and two exits, and an
//! `else` after a branch that leaves is what follows the `if`.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::form;
use super::syntax::Syntax;
use crate::base::outcome::wording;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The header of a function or a class, with its decorators, or the parameters of a lambda.
    Definition,
    Test,
    Try,
    Handler,
    /// A `return`, or another way to give a function's value.
    Return,
    Raise,
    Plain,
}

pub struct Step<'a> {
    pub code: Syntax<'a>,
    pub role: Role,
    pub form: String,
    /// Stands for the definitions, tests, loops and handlers around it. A `try` or a lambda is not among them, so that
    /// to wrap steps in one leaves them the same.
    pub context: u64,
    /// The step that it is nested in.
    pub parent: Option<usize>,
    /// It is the good side of a choice between an answer and a failure.
    pub is_answer: bool,
}

impl<'a> Step<'a> {
    pub fn is_exit(&self) -> bool {
        matches!(self.role, Role::Return | Role::Raise)
    }

    pub fn is_lambda(&self) -> bool {
        self.role == Role::Definition && self.code.is_lambda()
    }

    /// What it returns, raises, assigns or evaluates.
    pub fn value(&self) -> Option<Syntax<'a>> {
        match self.code.assignment() {
            Some((_, value)) => Some(value),
            None if self.code.kind().ends_with("_statement") => self.code.first(),
            None => Some(self.code),
        }
    }

    /// The name that it defines or assigns.
    pub fn binds(&self) -> Option<&'a str> {
        match self.role {
            Role::Definition => Some(self.code.undecorated().name()).filter(|name| !name.is_empty()),
            _ => self.code.assignment().map(|(target, _)| target).filter(|target| target.is_name()).map(Syntax::text),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.code.own().into_iter().filter(|part| part.is_name()).map(Syntax::text)
    }
}

pub fn of(root: Syntax<'_>) -> Vec<Step<'_>> {
    let mut list = List(Vec::new());
    list.statement(root, Place { context: 0, parent: None });
    list.0
}

/// The steps around the one at `index`, innermost first.
pub fn around(steps: &[Step], index: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(steps[index].parent, |outer| steps[*outer].parent)
}

#[derive(Clone, Copy)]
struct Place {
    context: u64,
    parent: Option<usize>,
}

impl Place {
    fn under(self, header: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        (self.context, header).hash(&mut hasher);
        Self { context: hasher.finish(), ..self }
    }
}

struct List<'a>(Vec<Step<'a>>);

impl<'a> List<'a> {
    /// Gives the place of what is nested in the new step.
    fn push(&mut self, code: Syntax<'a>, role: Role, form: String, place: Place) -> Place {
        self.0.push(Step { code, role, form, context: place.context, parent: place.parent, is_answer: false });
        Place { parent: Some(self.0.len() - 1), ..place }
    }

    fn statement(&mut self, code: Syntax<'a>, place: Place) {
        match code.kind() {
            "pass_statement" | "empty_statement" => {}
            _ if code.is_import() || code.is_erased() => {}
            _ if let Some(module) = (code.dialect().loaded_by)(code) => {
                self.push(code, Role::Plain, format!("load {module}"), place);
            }
            "export_statement" if let Some(inner) = code.field("declaration") => {
                let first = self.0.len();
                self.statement(inner, place);
                self.0.get_mut(first).into_iter().for_each(|step| step.form.insert_str(0, &form::of(code)));
            }
            _ if code.is_block() || code.is(&["enum_body_declarations"]) => {
                code.children().into_iter().for_each(|inner| self.statement(inner, place));
            }
            "if_statement" => self.branches(code, place),
            "return_statement" => self.exit(code, code.first(), place),
            "expression_statement" | "yield_statement" if is_returned_arm(code) => self.exit(code, code.first(), place),
            _ if code.is_lambda() => {
                let head = if code.dialect().has_plain_lambdas {
                    code.parameters().join(" ")
                } else {
                    form::without(code, code.field("body"))
                };
                let inside = self.push(code, Role::Definition, head + " ->", place);
                code.field("parameters").into_iter().for_each(|defaults| self.nested(defaults, inside));
                match code.field("body") {
                    Some(body) if body.is_block() => self.statement(body, inside),
                    Some(body) if body.is_lambda() => self.statement(body, inside),
                    Some(body) => self.exit(body, Some(body), inside),
                    None => {}
                }
            }
            _ => {
                let (role, form) = (role_of(code), form::of(code));
                let inside = self.push(code, role, form.clone(), place);
                let inside = match role {
                    Role::Definition => inside.under(code.undecorated().name()),
                    _ if code.is_try() || code.assignment().is_some() => inside,
                    _ if code.is(&["expression_statement", "throw_statement"]) => inside,
                    _ => inside.under(&form),
                };
                self.nested(code, inside);
            }
        }
    }

    fn nested(&mut self, code: Syntax<'a>, place: Place) {
        for child in code.children() {
            if child.is_nested() { self.statement(child, place) } else { self.nested(child, place) }
        }
    }

    fn test(&mut self, test: Syntax<'a>, is_turned: bool, place: Place) -> Place {
        let (form, is_true) = form::of_test(test);
        let form = format!("if {} {form}", is_true != is_turned);
        let inside = self.push(test.bare(), Role::Test, form.clone(), place).under(&form);
        self.nested(test, inside);
        inside
    }

    fn branches(&mut self, code: Syntax<'a>, mut place: Place) {
        for arm in [code].into_iter().chain((code.dialect().later_arms)(code)) {
            let is_tested = arm == code || arm.is(&["elif_clause"]);
            let Some((test, body)) = arm.field("condition").zip(arm.field("consequence")).filter(|_| is_tested) else {
                return self.statement(arm.field("body").filter(|_| arm.is(&["else_clause"])).unwrap_or(arm), place);
            };
            let inside = self.test(test, false, place);
            self.statement(body, inside);
            let last = if body.is_block() { body.children().pop() } else { Some(body) };
            if !last.is_some_and(|last| last.is_raise() || last.is(&["return_statement"])) {
                place = inside.under("else");
            }
        }
    }

    fn exit(&mut self, code: Syntax<'a>, value: Option<Syntax<'a>>, place: Place) {
        let Some([test, yes, no]) = value.and_then(choice) else {
            let inside =
                self.push(code, Role::Return, format!("return {}", value.map_or(String::new(), form::of)), place);
            return self.nested(code, inside);
        };
        // A failure goes under the test, as it does in a guard clause.
        let is_turned = reads_as_failure(no) && !reads_as_failure(yes);
        let (first, second) = if is_turned { (no, yes) } else { (yes, no) };
        let inside = self.test(test, is_turned, place);
        self.exit(first, Some(first), inside);
        let rest = self.0.len();
        self.exit(second, Some(second), place);
        self.0[rest].is_answer = reads_as_failure(first) && !reads_as_failure(second);
    }
}

fn role_of(code: Syntax) -> Role {
    match code.undecorated() {
        inner if inner.is_function() || inner.is_class() => Role::Definition,
        _ if code.is(&["try_statement"]) => Role::Try,
        _ if code.is_handler() => Role::Handler,
        _ if code.is_raise() => Role::Raise,
        _ => Role::Plain,
    }
}

/// The test of a conditional expression, and its value for yes and for no.
fn choice(value: Syntax<'_>) -> Option<[Syntax<'_>; 3]> {
    match (value.bare().kind(), &value.bare().children()[..]) {
        ("conditional_expression", [yes, test, no]) | ("ternary_expression", [test, yes, no]) => {
            Some([*test, *yes, *no])
        }
        _ => None,
    }
}

pub fn reads_as_failure(value: Syntax) -> bool {
    let mut pieces = value.walk().filter(|piece| form::is_characters(*piece));
    pieces.any(|piece| wording::failure_in_text(piece.text()).is_some() || wording::reads_as_refusal(piece.text()))
}

/// Whether it gives the value of `return switch (…) {…}`.
fn is_returned_arm(code: Syntax) -> bool {
    let is_arm = || code.is(&["yield_statement"]) || code.parent().is_some_and(|rule| rule.is(&["switch_rule"]));
    let switch = || code.ancestors().find(|outer| outer.is(&["switch_expression"]));
    is_arm() && switch().and_then(Syntax::parent).is_some_and(|user| user.is(&["return_statement"]))
}
