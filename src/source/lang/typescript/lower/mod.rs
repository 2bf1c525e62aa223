//! Lowers the statements of TypeScript and JavaScript.
//!
//! A module's exports are its variables. The default export, `module.exports` and each `exports.name` are variables
//! of those very names.

mod classes;
mod expressions;
mod functions;
mod imports;
mod patterns;

use std::sync::Arc;

use oxc_ast::ast::{self, Declaration, Expression, Statement as Stmt};
use oxc_span::GetSpan;
use rustc_hash::FxHashSet;

use super::parse::parsed;
use super::semantics;
use crate::machine::ir::{
    Argument, Block, Catch, Expr, Extent, Function, Kind, Module, Name, Operator, Repeat, Statement, Step,
    visit_statements,
};
use crate::source::SourceFile;
use crate::source::lang::lower::{Reader, equals_any, unknown};

/// Functions that the lowering calls, under names that no code can have.
pub mod intrinsic {
    /// Makes one object of its arguments.
    pub const SPREAD: &str = "{spread}";
    /// Takes a method of `console` that is given to another object.
    pub const LENT: &str = "{lent}";
    /// The method that gives the items of a loop over pairs.
    pub const PAIRS: &str = "{pairs}";
    /// Stands for the steps that the compiler has made of an async function.
    pub const STATE_MACHINE: &str = "{steps}";
    pub const THROWN_TEXT: &str = "{text}";
    pub const THROWN_OBJECT: &str = "{object}";
}

/// A `try` with only such a call asks a question, and its catch is one of the answers.
const PROBES: &[&str] = &["access", "accessSync", "stat", "statSync", "lstat", "mkdir", "URL", "RegExp", "require"];

pub fn module(file: &SourceFile) -> Module {
    lowered(file, false)
}

/// Also keeps the logs to stderr, and each `?.` as the test that it is.
pub fn verbatim(file: &SourceFile) -> Module {
    lowered(file, true)
}

fn lowered(file: &SourceFile, is_verbatim: bool) -> Module {
    let lower = |program: &ast::Program, error_at| {
        let (model, shared) = semantics::read(program);
        file.keep_model(model);
        let mut lowerer = Lowerer { reader: Reader::new(file), shared, yields_await: false };
        lowerer.reader.is_verbatim = is_verbatim;
        let body = lowerer.block(&program.body);
        Module { body, error_at, too_deep: lowerer.reader.too_deep }
    };
    parsed(file, lower).unwrap_or(Module { too_deep: true, ..Module::default() })
}

struct Lowerer<'f> {
    reader: Reader<'f>,
    /// Where the variables are declared that an inner function assigns to.
    shared: FxHashSet<u32>,
    /// The generator is what the compiler has made of an async function.
    yields_await: bool,
}

fn extent(node: &impl GetSpan) -> Extent {
    Extent { start: node.span().start, end: node.span().end }
}

fn call(callee: Expr, arguments: impl IntoIterator<Item = Expr>) -> Kind {
    Kind::Call(callee.into(), arguments.into_iter().map(|value| Argument { name: None, value }).collect())
}

fn assignment(target: Expr, value: Expr, at: Extent) -> Statement {
    Statement { step: Step::Assign { target, value: Some(value), declared: None }, at }
}

impl Lowerer<'_> {
    fn deeper<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.reader.descend().then(|| {
            let result = read(self);
            self.reader.ascend();
            result
        })
    }

    fn name(&mut self, name: &str, at: Extent) -> Expr {
        Expr { kind: Kind::Name(self.reader.name(name)), at }
    }

    fn member(&mut self, object: Expr, name: &str, at: Extent) -> Expr {
        Expr { kind: Kind::Member(object.into(), self.reader.name(name)), at }
    }

    /// Imports and declared functions come first, as they do at run time.
    fn block(&mut self, statements: &[Stmt]) -> Block {
        let is_hoisted = |statement: &&Stmt| match statement {
            Stmt::ExportDeclaration(export) => matches!(export.declaration, Declaration::FunctionDeclaration(_)),
            other => matches!(other, Stmt::FunctionDeclaration(_) | Stmt::ImportDeclaration(_)),
        };
        let mut block = Block::with_capacity(statements.len());
        let in_order = statements.iter().filter(is_hoisted).chain(statements.iter().filter(|one| !is_hoisted(one)));
        self.deeper(|lowerer| in_order.for_each(|one| lowerer.statement(one, &mut block)));
        block
    }

    fn body(&mut self, statement: &Stmt) -> Block {
        match statement {
            Stmt::BlockStatement(block) => self.block(&block.body),
            one => self.block(std::slice::from_ref(one)),
        }
    }

    fn statement(&mut self, node: &Stmt, out: &mut Block) {
        let at = extent(node);
        self.reader.statements += 1;
        let step = match node {
            Stmt::ExpressionStatement(node) => return self.effect(&node.expression, at, out),
            Stmt::BlockStatement(node) => return out.extend(self.block(&node.body)),
            Stmt::ReturnStatement(node) => Step::Return(node.argument.as_ref().map(|value| self.expr(value))),
            Stmt::ThrowStatement(node) => Step::Raise(Some(self.thrown(&node.argument))),
            Stmt::IfStatement(node) => self.branches(node),
            Stmt::SwitchStatement(node) => self.cases(node, out),
            Stmt::TryStatement(node) => self.attempt(node),
            Stmt::BreakStatement(_) => Step::Leave { breaks: true },
            Stmt::ContinueStatement(_) => Step::Leave { breaks: false },
            Stmt::LabeledStatement(node) => Step::Loop(Repeat::Once, self.body(&node.body)),
            Stmt::WhileStatement(node) => Step::Loop(Repeat::While(self.test(&node.test)), self.body(&node.body)),
            Stmt::DoWhileStatement(node) => Step::Loop(Repeat::While(self.test(&node.test)), self.body(&node.body)),
            Stmt::ForStatement(node) => self.counting_loop(node, out),
            Stmt::ForOfStatement(node) => {
                let mut over = self.expr(&node.right);
                if let ast::ForStatementLeft::VariableDeclaration(left) = &node.left
                    && left.declarations.iter().any(|own| own.id.is_array_pattern())
                    && matches!(over.kind, Kind::Name(_) | Kind::Member(..))
                    && !self.reader.is_verbatim
                {
                    let at = over.at;
                    over = Expr { kind: call(self.member(over, intrinsic::PAIRS, at), []), at };
                }
                self.each(&node.left, over, &node.body)
            }
            Stmt::ForInStatement(node) => {
                let object = self.name("Object", at);
                let keys = call(self.member(object, "keys", at), [self.expr(&node.right)]);
                self.each(&node.left, Expr { kind: keys, at: extent(&node.right) }, &node.body)
            }
            _ if let Some(declaration) = node.as_declaration() => return self.declaration(declaration, at, out),
            _ => return self.import_or_export(node, at, out),
        };
        out.push(Statement { step, at });
    }

    fn declaration(&mut self, node: &Declaration, at: Extent, out: &mut Block) {
        let step = match node {
            Declaration::VariableDeclaration(node) if !node.declare => return self.variables(node, at, out),
            Declaration::FunctionDeclaration(node) if let (Some(name), Some(_)) = (&node.id, &node.body) => {
                let function = self.function(node);
                Step::Define(Arc::new(Function { name: name.name.as_str().into(), at, ..function }))
            }
            Declaration::ClassDeclaration(node) if let Some(name) = &node.id => self.class(node, &name.name),
            Declaration::TSEnumDeclaration(node) => {
                let entry = |member: &ast::TSEnumMember| {
                    let key = Expr { kind: Kind::Text(member.id.static_name().as_str().into()), at: extent(member) };
                    (Some(key), member.initializer.as_ref().map_or_else(unknown, |value| self.expr(value)))
                };
                let members = Expr { kind: Kind::Map(node.body.members.iter().map(entry).collect()), at };
                return out.push(assignment(self.name(&node.id.name, extent(&node.id)), members, at));
            }
            Declaration::TSImportEqualsDeclaration(node)
                if let ast::TSModuleReference::ExternalModuleReference(module) = &node.module_reference =>
            {
                imports::step(&node.id.name, &module.expression.value, super::modules::REQUIRED)
            }
            _ => return,
        };
        out.push(Statement { step, at });
    }

    /// An expression that is a whole statement.
    fn effect(&mut self, node: &Expression, at: Extent, out: &mut Block) {
        let value = match node.get_inner_expression() {
            Expression::AssignmentExpression(node) => return self.assign(node, at, out),
            Expression::SequenceExpression(all) => {
                self.deeper(|lowerer| all.expressions.iter().for_each(|one| lowerer.effect(one, at, out)));
                return;
            }
            Expression::UpdateExpression(node) => {
                return out.push(assignment(self.target(&node.argument), unknown(), at));
            }
            Expression::CallExpression(node) if let Some(import) = imports::of_call(node) => {
                return out.push(Statement { step: import, at });
            }
            Expression::CallExpression(node) if let Some(definition) = self.compiled_enum(node, at) => {
                return out.push(definition);
            }
            _ => self.expr(node),
        };
        if let Some(result) = filled_in_place(&value).filter(|_| !self.reader.is_verbatim) {
            return out.push(assignment(result.clone(), value, at));
        }
        // A log call does none of the work, and one to stderr changes nothing that a client sees.
        let value = match value.root_name().map(|name| &**name) {
            _ if self.reader.is_verbatim => value,
            Some("console") if value.is_named("error") || value.is_named("warn") => return,
            Some("console") => Expr { kind: Kind::Other(vec![value]), at },
            _ => value,
        };
        out.push(Statement { step: Step::Evaluate(value), at });
    }

    /// `(function (E) { E["A"] = "a"; })(E || (E = {}))`, which the compiler makes of an enum of strings.
    fn compiled_enum(&mut self, node: &ast::CallExpression, at: Extent) -> Option<Statement> {
        let (Expression::FunctionExpression(fill), [ast::Argument::LogicalExpression(given)]) =
            (node.callee.get_inner_expression(), &node.arguments[..])
        else {
            return None;
        };
        let name = given.left.get_identifier_reference()?.name.as_str();
        let mut entries = Vec::new();
        for statement in &fill.body.as_ref()?.statements {
            let Stmt::ExpressionStatement(statement) = statement else { return None };
            let Expression::AssignmentExpression(member) = &statement.expression else { return None };
            let key =
                member.left.as_member_expression()?.static_property_name().filter(|_| member.right.is_literal())?;
            entries.push((Some(Expr { kind: Kind::Text(key.into()), at }), self.expr(&member.right)));
        }
        Some(assignment(self.name(name, at), Expr { kind: Kind::Map(entries), at }, at))
    }

    fn thrown(&mut self, node: &Expression) -> Expr {
        let value = self.expr(node);
        let maker = match value.kind {
            Kind::Text(_) | Kind::Format(_) | Kind::Binary(Operator::Add, ..) => intrinsic::THROWN_TEXT,
            Kind::Map(_) => intrinsic::THROWN_OBJECT,
            _ => return value,
        };
        Expr { at: value.at, kind: call(self.name(maker, value.at), [value]) }
    }

    fn branches(&mut self, mut node: &ast::IfStatement) -> Step {
        let mut arms = Vec::new();
        loop {
            arms.push((self.test(&node.test), self.body(&node.consequent)));
            match &node.alternate {
                Some(Stmt::IfStatement(next)) => node = next,
                last => return Step::If { arms, otherwise: last.as_ref().map(|it| self.body(it)).unwrap_or_default() },
            }
        }
    }

    /// A case that runs on into the next is taken to leave the `switch`, in a way that cannot be seen.
    fn cases(&mut self, node: &ast::SwitchStatement, out: &mut Block) -> Step {
        let subject = self.expr(&node.discriminant);
        let subject = if matches!(subject.kind, Kind::Await(_)) { self.held(subject, out) } else { subject };
        let (mut arms, mut otherwise, mut is_plain) = (Vec::new(), Block::new(), true);
        for group in node.cases.chunk_by(|first, _| first.consequent.is_empty()) {
            let (first, last) = (&group[0], &group[group.len() - 1]);
            let mut body = self.block(&last.consequent);
            let breaks = body.pop_if(|last| matches!(last.step, Step::Leave { breaks: true })).is_some();
            is_plain &= breaks || ends(&body) || last.test.is_none();
            visit_statements(&body, &mut |own| is_plain &= !matches!(own.step, Step::Leave { breaks: true }));
            let labels: Option<Vec<Expr>> = group.iter().map(|case| Some(self.expr(case.test.as_ref()?))).collect();
            let at = Extent { start: first.span.start, end: last.test.as_ref().map_or(0, |test| test.span().end) };
            match labels {
                None => otherwise = body,
                Some(mut labels) if labels.len() == 1 && matches!(subject.kind, Kind::Bool(true)) => {
                    arms.push((labels.remove(0), body));
                }
                Some(labels) => arms.push((equals_any(&subject, labels, at), body)),
            }
        }
        let step = Step::If { arms, otherwise };
        if is_plain { step } else { Step::Loop(Repeat::Once, vec![Statement { step, at: extent(node) }]) }
    }

    fn counting_loop(&mut self, node: &ast::ForStatement, out: &mut Block) -> Step {
        if let Some(ast::ForStatementInit::VariableDeclaration(variables)) = &node.init {
            self.variables(variables, extent(&**variables), out);
        }
        let test = node.test.as_ref().map_or(Expr { kind: Kind::Bool(true), at: extent(node) }, |test| self.test(test));
        Step::Loop(Repeat::While(test), self.body(&node.body))
    }

    fn each(&mut self, left: &ast::ForStatementLeft, over: Expr, body: &Stmt) -> Step {
        let mut block = Block::new();
        let item = match left {
            ast::ForStatementLeft::VariableDeclaration(declared) if let [only] = &declared.declarations[..] => {
                let name = self.receiver_of(&only.id, &mut block);
                Expr { kind: Kind::Name(name), at: extent(only) }
            }
            other => other.as_simple_assignment_target().map_or_else(unknown, |target| self.target(target)),
        };
        block.extend(self.body(body));
        Step::Loop(Repeat::Each(item, over), block)
    }

    fn attempt(&mut self, node: &ast::TryStatement) -> Step {
        let body = self.block(&node.block.body);
        let catches = node.handler.as_ref().map(|handler| {
            let mut block = Block::new();
            let name = handler.param.as_ref().map(|caught| self.receiver_of(&caught.pattern, &mut block));
            block.extend(self.block(&handler.body.body));
            self.catches(&body, name, block, extent(&**handler))
        });
        let finally = node.finalizer.as_ref().map(|last| self.block(&last.body)).unwrap_or_default();
        Step::Try { body, catches: catches.unwrap_or_default(), otherwise: Block::new(), finally }
    }

    /// The language has one catch for all. Code that tells the causes apart is made to look as it does elsewhere.
    fn catches(&mut self, tried: &Block, name: Option<Name>, mut body: Block, at: Extent) -> Vec<Catch> {
        let passed_on = |statement: &Statement| match &statement.step {
            Step::If { arms, otherwise } if let ([(test, block)], []) = (&arms[..], &otherwise[..]) => {
                let is_caught = |expr: &Expr| matches!(&expr.kind, Kind::Name(own) if Some(own) == name.as_ref());
                let rethrows = matches!(&block.last()?.step, Step::Raise(Some(thrown)) if is_caught(thrown));
                classes_in(test, &is_caught).filter(|_| rethrows)
            }
            _ => None,
        };
        let mut all = Vec::new();
        while let Some((position, classes)) = body.iter().enumerate().find_map(|(at, it)| Some((at, passed_on(it)?))) {
            let Statement { step: Step::If { mut arms, .. }, at } = body.remove(position) else { break };
            all.push(Catch { classes, name: name.clone(), body: arms.remove(0).1, at });
        }
        let mut only_logs = true;
        visit_statements(tried, &mut |own| {
            only_logs &= matches!(own.step, Step::If { .. } | Step::Evaluate(Expr { kind: Kind::Other(_), .. }))
        });
        let mut is_narrow = only_logs || matches!(&tried[..], [only] if is_probe(only));
        visit_statements(&body, &mut |own| {
            is_narrow |= matches!(own.step, Step::Raise(_));
            let arms = if let Step::If { arms, .. } = &own.step { &arms[..] } else { &[] };
            arms.iter().for_each(|(test, _)| {
                test.visit(&mut |part| is_narrow |= part.text().is_some_and(|it| &**it == "ENOENT"))
            });
        });
        // Every exception is an `Error`, so this still takes all.
        let classes = Vec::from_iter(is_narrow.then(|| self.name("Error", at)));
        all.push(Catch { classes, name, body, at });
        all
    }
}

/// The variable of `Object.assign(result, { isError: … })`, or of the same with `content`.
fn filled_in_place(call: &Expr) -> Option<&Expr> {
    let Kind::Call(callee, arguments) = &call.kind else { return None };
    let (first, more) = arguments.split_first()?;
    let is_of_result = |given: &Argument| match &given.value.kind {
        Kind::Map(entries) => entries
            .iter()
            .filter_map(|(key, _)| key.as_ref()?.text())
            .any(|key| ["isError", "content"].contains(&&**key)),
        _ => false,
    };
    let assigns = matches!(&callee.kind, Kind::Member(owner, name) if owner.is_named("Object") && &**name == "assign");
    (assigns && matches!(first.value.kind, Kind::Name(_)) && more.iter().any(is_of_result)).then_some(&first.value)
}

/// The classes of `error instanceof A || error instanceof B`.
fn classes_in(test: &Expr, is_caught: &dyn Fn(&Expr) -> bool) -> Option<Vec<Expr>> {
    match &test.kind {
        Kind::Binary(Operator::InstanceOf, value, class) if is_caught(value) => Some(vec![(**class).clone()]),
        Kind::Binary(Operator::Or, left, right) => {
            Some([classes_in(left, is_caught)?, classes_in(right, is_caught)?].concat())
        }
        _ => None,
    }
}

fn is_probe(statement: &Statement) -> bool {
    let (Step::Evaluate(value) | Step::Assign { value: Some(value), .. } | Step::Return(Some(value))) = &statement.step
    else {
        return false;
    };
    let value = if let Kind::Await(inner) = &value.kind { inner } else { value };
    let parses = value.is_named("parse") && value.root_name().is_some_and(|name| &**name == "JSON");
    parses || PROBES.iter().any(|name| value.is_named(name))
}

/// Whether no path runs past the end of the block.
fn ends(block: &Block) -> bool {
    match block.last().map(|last| &last.step) {
        Some(Step::Return(_) | Step::Raise(_) | Step::Leave { .. }) => true,
        Some(Step::Try { body, catches, .. }) => ends(body) && catches.iter().all(|catch| ends(&catch.body)),
        Some(step @ Step::If { .. }) => step.blocks().into_iter().all(ends),
        _ => false,
    }
}
