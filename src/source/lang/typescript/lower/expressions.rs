//! Lowers expressions. `undefined` and `null` are one value.

use std::sync::Arc;

use oxc_ast::ast::{self, ChainElement, Expression, MemberExpression, ObjectPropertyKind};

use super::super::modules::{EXPORTS, MODULE_EXPORTS};
use super::functions::parameter;
use super::{Lowerer, call, extent, intrinsic};
use crate::machine::ir::{CONSTRUCTOR, Expr, Extent, Gathers, Kind, Operator, SUPER, THIS};
use crate::source::flow::transport::transport_sides;
use crate::source::lang::lower::{binary, signed, unknown};

/// `left ?? right`. It differs from `||` where `left` is false, which only matters if `right` is true.
pub(super) fn or_else(left: Expr, right: Expr) -> Kind {
    if matches!(right.kind, Kind::Bool(true)) { Kind::Other(vec![left]) } else { binary("||", left, right) }
}

/// What `x.length` or `x.size` counts.
fn counted(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        Kind::Member(owner, name) if matches!(&**name, "length" | "size") => Some(owner),
        _ => None,
    }
}

/// The arm that a stdio server takes, where the transport chooses how to print.
fn printer_on_stdio([test, then, otherwise]: &[Expr; 3]) -> Option<&Expr> {
    let prints = |arm: &Expr| arm.root_name().is_some_and(|name| &**name == "console") || arm.is_named("stdout");
    (prints(then) || prints(otherwise)).then_some(())?;
    let mut is_simple = true;
    test.visit(&mut |part| is_simple &= !matches!(part.kind, Kind::Binary(Operator::And | Operator::Or, ..)));
    match transport_sides(test) {
        [true, false] if is_simple => Some(otherwise),
        [false, true] if is_simple => Some(then),
        _ => None,
    }
}

fn is_for_maps(class: &str) -> bool {
    class == "Object" || (class.starts_with("Zod") && class != "ZodError")
}

fn negated(kind: Kind, is_negated: bool, at: Extent) -> Kind {
    if is_negated { Kind::Not(Expr { kind, at }.into()) } else { kind }
}

impl Lowerer<'_> {
    pub(super) fn expr(&mut self, node: &Expression) -> Expr {
        let node = node.get_inner_expression();
        self.deeper(|lowerer| Expr { kind: lowerer.kind(node), at: extent(node) }).unwrap_or_else(unknown)
    }

    /// An expression of which only the truth counts. To the machine, a list with no items is false.
    pub(super) fn test(&mut self, node: &Expression) -> Expr {
        let test = self.expr(node);
        let mut is_entry = false;
        if matches!(test.kind, Kind::Binary(..) | Kind::Member(..)) {
            test.visit(&mut |part| {
                let Kind::Member(owner, name) = &part.kind else { return };
                is_entry |= (owner.is_named("import.meta") && matches!(&**name, "url" | "main"))
                    || (owner.is_named("require") && &**name == "main");
            });
        }
        match counted(&test) {
            _ if is_entry => Expr { kind: Kind::IsEntry, at: test.at },
            Some(items) => Expr { kind: items.kind.clone(), at: test.at },
            None => test,
        }
    }

    fn kind(&mut self, node: &Expression) -> Kind {
        let at = extent(node);
        match node {
            Expression::NullLiteral(_) => Kind::Null,
            Expression::BooleanLiteral(literal) => Kind::Bool(literal.value),
            Expression::NumericLiteral(literal) => {
                Kind::Number((literal.value.fract() == 0.0).then_some(literal.value as i64))
            }
            Expression::BigIntLiteral(_) => call(self.name("BigInt", at), []),
            Expression::StringLiteral(literal) => Kind::Text(literal.value.as_str().into()),
            Expression::TemplateLiteral(template) => self.template(template),
            Expression::TaggedTemplateExpression(tagged) if tagged.tag.is_specific_id("dedent") => {
                self.template(&tagged.quasi)
            }
            Expression::Identifier(name) if name.name == "undefined" => Kind::Null,
            Expression::Identifier(name) => self.name(&name.name, at).kind,
            Expression::ThisExpression(_) => self.name(THIS, at).kind,
            Expression::Super(_) => self.name(SUPER, at).kind,
            Expression::ImportMeta(_) => self.name("import.meta", at).kind,
            Expression::ArrayExpression(array) => {
                let item = |item: &ast::ArrayExpressionElement| match item {
                    ast::ArrayExpressionElement::SpreadElement(spread) => self.spread(spread),
                    other => other.as_expression().map_or_else(unknown, |value| self.expr(value)),
                };
                Kind::List(array.elements.iter().map(item).collect())
            }
            Expression::ObjectExpression(object) => self.object(object),
            Expression::CallExpression(node) => self.call(node),
            Expression::NewExpression(node) => call(self.expr(&node.callee), self.arguments(&node.arguments)),
            Expression::ImportExpression(import) => call(self.name("import", at), [self.expr(&import.source)]),
            Expression::ChainExpression(chain) => match &chain.expression {
                ChainElement::CallExpression(node) => self.call(node),
                ChainElement::TSNonNullExpression(inner) => self.expr(&inner.expression).kind,
                other => other.as_member_expression().map_or(unknown().kind, |member| self.access(member)),
            },
            Expression::AwaitExpression(node) => Kind::Await(self.expr(&node.argument).into()),
            Expression::YieldExpression(node) => {
                let value = node.argument.as_ref().map_or_else(unknown, |value| self.expr(value)).into();
                if self.yields_await { Kind::Await(value) } else { Kind::Yield(value) }
            }
            Expression::UnaryExpression(node) => match node.operator.as_str() {
                "!" => Kind::Not(self.test(&node.argument).into()),
                "void" if node.argument.is_literal() => Kind::Null,
                // The member is gone, or at least no longer known.
                "delete" => Kind::Bind(self.expr(&node.argument).into(), unknown().into()),
                symbol => signed(symbol, self.expr(&node.argument)),
            },
            Expression::UpdateExpression(node) => Kind::Bind(self.target(&node.argument).into(), unknown().into()),
            Expression::BinaryExpression(node) => self.operation(node),
            Expression::LogicalExpression(node) => match node.operator.as_str() {
                "??" => or_else(self.expr(&node.left), self.expr(&node.right)),
                "&&" => binary("&&", self.test(&node.left), self.expr(&node.right)),
                symbol => binary(symbol, self.expr(&node.left), self.expr(&node.right)),
            },
            Expression::ConditionalExpression(node) => {
                let parts = [self.test(&node.test), self.expr(&node.consequent), self.expr(&node.alternate)];
                match &parts[0].kind {
                    // The other arm is for the rare throw of something else.
                    Kind::Binary(Operator::InstanceOf, value, class)
                        if class.is_named("Error") && parts[1].root_name() == value.root_name() =>
                    {
                        parts[1].kind.clone()
                    }
                    _ if let Some(arm) = printer_on_stdio(&parts).filter(|_| !self.reader.is_verbatim) => {
                        arm.kind.clone()
                    }
                    _ => Kind::Choice(parts.into()),
                }
            }
            Expression::AssignmentExpression(node) => {
                let (target, value) = self.assigned(node);
                Kind::Bind(target.into(), value.into())
            }
            Expression::SequenceExpression(node) => match &node.expressions[..] {
                [first, last] if first.is_literal() => self.expr(last).kind,
                all => Kind::Other(all.iter().map(|one| self.expr(one)).collect()),
            },
            _ if let Some(member) = node.as_member_expression() => self.access(member),
            _ => self.lambda(node).map_or(unknown().kind, |function| Kind::Lambda(Arc::new(function))),
        }
    }

    fn template(&mut self, node: &ast::TemplateLiteral) -> Kind {
        let mut parts = Vec::new();
        for (position, piece) in node.quasis.iter().enumerate() {
            let text = piece.value.cooked.as_ref().unwrap_or(&piece.value.raw).as_str();
            if node.expressions.is_empty() {
                return Kind::Text(text.into());
            }
            parts.extend((!text.is_empty()).then(|| Expr { kind: Kind::Text(text.into()), at: extent(piece) }));
            parts.extend(node.expressions.get(position).map(|value| self.expr(value)));
        }
        Kind::Format(parts)
    }

    pub(super) fn access(&mut self, node: &MemberExpression) -> Kind {
        let (mut object, at) = (self.expr(node.object()), extent(node));
        if self.reader.is_verbatim && node.optional() {
            let at = Extent { end: object.at.end + 1, ..object.at };
            object = Expr { kind: binary("||", object, Expr { kind: Kind::Null, at }), at };
        }
        let name = match node {
            MemberExpression::PrivateFieldExpression(private) => private.field.name.as_str(),
            MemberExpression::StaticMemberExpression(member) => member.property.name.as_str(),
            MemberExpression::ComputedMemberExpression(entry) => match entry.expression.get_inner_expression() {
                Expression::StringLiteral(key) => key.value.as_str(),
                key => return Kind::Index(object.into(), self.expr(key).into()),
            },
        };
        match &object.kind {
            Kind::Name(owner) if &**owner == "module" && name == "exports" => self.name(MODULE_EXPORTS, at).kind,
            Kind::Name(owner) if &**owner == "exports" => self.name(&[EXPORTS, name].concat(), at).kind,
            _ => self.member(object, name, at).kind,
        }
    }

    fn spread(&mut self, node: &ast::SpreadElement) -> Expr {
        Expr { kind: Kind::Spread(self.expr(&node.argument).into()), at: extent(node) }
    }

    fn arguments(&mut self, all: &[ast::Argument]) -> Vec<Expr> {
        let one = |argument: &ast::Argument| match argument {
            ast::Argument::SpreadElement(spread) => self.spread(spread),
            other => other.as_expression().map_or_else(unknown, |value| self.expr(value)),
        };
        all.iter().map(one).collect()
    }

    fn call(&mut self, node: &ast::CallExpression) -> Kind {
        let (mut callee, at) = (self.expr(&node.callee), extent(node));
        let last = node.arguments.last().and_then(ast::Argument::as_expression).filter(|last| !last.is_literal());
        let name = callee.last_name().cloned().filter(|_| matches!(callee.kind, Kind::Member(..) | Kind::Name(_)));
        match (name.as_deref().unwrap_or_default(), callee.kind, last, node.arguments.len()) {
            ("catch" | "then", kind, ..) if self.reader.is_verbatim => callee.kind = kind,
            ("catch", Kind::Member(promise, _), Some(handler), 1) => return self.recovered(*promise, handler, at),
            ("then", kind @ Kind::Member(..), Some(handler), 2) => {
                let kind = call(Expr { kind, at: callee.at }, self.arguments(&node.arguments[..1]));
                return self.recovered(Expr { kind, at }, handler, at);
            }
            ("__awaiter", _, Some(body), _) => {
                let outer = std::mem::replace(&mut self.yields_await, true);
                let body = self.expr(body);
                self.yields_await = outer;
                return call(body, []);
            }
            ("__generator", _, Some(_), 2) if self.yields_await && !self.reader.is_verbatim => {
                return call(self.name(intrinsic::STATE_MACHINE, at), []);
            }
            (SUPER, kind, ..) => callee = self.member(Expr { kind, at: callee.at }, CONSTRUCTOR, callee.at),
            ("isArray", _, Some(value), 1) => {
                return Kind::Binary(Operator::InstanceOf, self.expr(value).into(), self.name("List", at).into());
            }
            (_, kind, ..) => callee.kind = kind,
        }
        call(callee, self.arguments(&node.arguments))
    }

    fn object(&mut self, node: &ast::ObjectExpression) -> Kind {
        let (at, mut parts, mut entries) = (extent(node), Vec::new(), Vec::new());
        for property in &node.properties {
            match property {
                ObjectPropertyKind::ObjectProperty(entry) => entries.push(self.entry(entry)),
                ObjectPropertyKind::SpreadProperty(spread) => {
                    parts.push(Expr { kind: Kind::Map(std::mem::take(&mut entries)), at });
                    let Expr { kind, at } = self.expr(&spread.argument);
                    let kind = match kind {
                        Kind::Binary(Operator::And, test, more) => {
                            Kind::Choice([*test, *more, Expr { kind: Kind::Map(Vec::new()), at }].into())
                        }
                        other => other,
                    };
                    parts.push(Expr { kind, at });
                }
            }
        }
        if parts.is_empty() {
            return Kind::Map(entries);
        }
        parts.push(Expr { kind: Kind::Map(entries), at });
        call(self.name(intrinsic::SPREAD, at), parts)
    }

    fn entry(&mut self, node: &ast::ObjectProperty) -> (Option<Expr>, Expr) {
        let key = match node.key.static_name() {
            Some(name) => Expr { kind: Kind::Text(self.reader.name(&name)), at: extent(&node.key) },
            None => node.key.as_expression().map_or_else(unknown, |key| self.expr(key)),
        };
        let value = match &node.value {
            _ if node.kind != ast::PropertyKind::Init => unknown(),
            // A call through the object gives `this` by name.
            Expression::FunctionExpression(method) => {
                let mut function = self.function(method);
                function.parameters.insert(function.parameters.len(), parameter(THIS, Gathers::One));
                function.at = extent(node);
                Expr { kind: Kind::Lambda(Arc::new(function)), at: extent(node) }
            }
            value => self.expr(value),
        };
        (Some(key), value)
    }

    fn operation(&mut self, node: &ast::BinaryExpression) -> Kind {
        let (symbol, at) = (node.operator.as_str(), extent(node));
        let (is_equality, is_negated) = (node.operator.is_equality(), symbol.starts_with('!'));
        if let (Expression::UnaryExpression(left), Expression::StringLiteral(kind)) = (&node.left, &node.right)
            && is_equality
            && left.operator.as_str() == "typeof"
        {
            let value = self.expr(&left.argument);
            let test = match kind.value.as_str() {
                "string" => Kind::Binary(Operator::InstanceOf, value.into(), self.name("String", at).into()),
                "undefined" => binary("==", value, Expr { kind: Kind::Null, at }),
                _ => Kind::Other(vec![value]),
            };
            return negated(test, is_negated, at);
        }
        let (left, right) = (self.expr(&node.left), self.expr(&node.right));
        let is_empty = match (symbol, &right.kind) {
            ("==" | "===" | "<=", Kind::Number(Some(0))) | ("<", Kind::Number(Some(1))) => Some(true),
            ("!=" | "!==" | ">", Kind::Number(Some(0))) | (">=", Kind::Number(Some(1))) => Some(false),
            _ => None,
        };
        match (counted(&left), is_empty) {
            (Some(items), Some(is_empty)) => negated(Kind::Not(items.clone().into()), !is_empty, at),
            _ if is_equality => binary(if is_negated { "!=" } else { "==" }, left, right),
            // To the machine, a schema is a plain map.
            _ if symbol == "instanceof" && right.last_name().is_some_and(|class| is_for_maps(class)) => {
                Kind::Other(vec![left])
            }
            _ if symbol == "instanceof" => Kind::Binary(Operator::InstanceOf, left.into(), right.into()),
            _ => binary(symbol, left, right),
        }
    }
}
