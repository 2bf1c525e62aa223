//! Lowers Java.

use std::sync::Arc;

use tree_sitter::Node;

use super::{Reader, binary, equals_any, field, parts, unescape, unknown};
use crate::source::ir::{
    Argument, Block, CONSTRUCTOR, Catch, Class, Expr, Extent, Function, Gathers, Import, Kind, LazyBody, Operator,
    Parameter, Repeat, Statement, Step,
};

pub(super) fn block(reader: &mut Reader, node: Node) -> Block {
    statements(reader, parts(node))
}

fn statements(reader: &mut Reader, nodes: Vec<Node>) -> Block {
    let mut block = Block::new();
    reader.deeper(|reader| nodes.into_iter().for_each(|child| statement(reader, child, &mut block)));
    block
}

fn body(reader: &mut Reader, node: Node, name: &str) -> Block {
    statements(reader, field(node, name).into_iter().collect())
}

fn child<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    parts(node).into_iter().find(|child| child.kind() == kind)
}

fn statement(reader: &mut Reader, node: Node, out: &mut Block) {
    let at = reader.extent(node);
    let step = match node.kind() {
        "expression_statement" => match first(reader, node) {
            Expr { kind: Kind::Bind(target, value), .. } => {
                Step::Assign { target: *target, value: Some(*value), declared: None }
            }
            other => Step::Evaluate(other),
        },
        "local_variable_declaration" | "field_declaration" | "constant_declaration" => {
            for variable in parts(node).into_iter().filter(|child| child.kind() == "variable_declarator") {
                out.push(Statement { step: declaration(reader, variable, node), at });
            }
            return reader.statements += 1;
        }
        "resource" | "formal_parameter" => declaration(reader, node, node),
        "return_statement" | "yield_statement" => Step::Return(parts(node).first().map(|value| expr(reader, *value))),
        "throw_statement" => Step::Raise(Some(first(reader, node))),
        "if_statement" => branches(reader, node),
        "switch_expression" => Step::Loop(Repeat::Once, vec![Statement { step: cases(reader, node, false), at }]),
        "enhanced_for_statement" => {
            let repeat = Repeat::Each(part(reader, node, "name"), part(reader, node, "value"));
            Step::Loop(repeat, body(reader, node, "body"))
        }
        "while_statement" => Step::Loop(Repeat::While(part(reader, node, "condition")), body(reader, node, "body")),
        "for_statement" | "do_statement" => Step::Loop(Repeat::While(unknown()), body(reader, node, "body")),
        "break_statement" => Step::Leave { breaks: true },
        "continue_statement" => Step::Leave { breaks: false },
        "try_statement" | "try_with_resources_statement" => attempt(reader, node),
        "explicit_constructor_invocation" => {
            let owner = Expr { kind: Kind::Name(reader.name(field(node, "constructor"))), at };
            let callee = Expr { kind: Kind::Member(owner.into(), CONSTRUCTOR.into()), at };
            Step::Evaluate(Expr { kind: Kind::Call(callee.into(), arguments(reader, node)), at })
        }
        "method_declaration" | "constructor_declaration" => Step::Define(method(reader, node)),
        "class_declaration" | "interface_declaration" | "record_declaration" | "enum_declaration" => {
            Step::Class(class(reader, node))
        }
        "import_declaration" => {
            let Some(path) = node.named_child(0).map(|path| reader.text(path)) else { return };
            Step::Import(match child(node, "asterisk") {
                Some(_) => Import { alias: "*".into(), path: format!("{path}.*").into() },
                None => Import { alias: path.rsplit('.').next().unwrap_or(path).into(), path: path.into() },
            })
        }
        "block"
        | "constructor_body"
        | "class_body"
        | "interface_body"
        | "enum_body"
        | "enum_body_declarations"
        | "labeled_statement"
        | "synchronized_statement"
        | "resource_specification"
        | "formal_parameters"
        | "ERROR" => {
            return out.extend(block(reader, node));
        }
        _ => return,
    };
    reader.statements += 1;
    out.push(Statement { step, at });
}

fn declaration(reader: &mut Reader, variable: Node, typed: Node) -> Step {
    let value = field(variable, "value").map(|value| expr(reader, value));
    Step::Assign { target: part(reader, variable, "name"), value, declared: Some(part(reader, typed, "type")) }
}

fn branches(reader: &mut Reader, mut node: Node) -> Step {
    let mut arms = Vec::new();
    loop {
        arms.push((part(reader, node, "condition"), body(reader, node, "consequence")));
        match field(node, "alternative") {
            Some(next) if next.kind() == "if_statement" => node = next,
            _ => return Step::If { arms, otherwise: body(reader, node, "alternative") },
        }
    }
}

/// As a value, a switch becomes a function whose arms return.
fn cases(reader: &mut Reader, node: Node, is_value: bool) -> Step {
    let subject = part(reader, node, "condition");
    let (mut arms, mut otherwise, mut labels, mut is_default) = (Vec::new(), None, Vec::new(), false);
    for case in field(node, "body").map(parts).unwrap_or_default() {
        let (own, rest): (Vec<_>, Vec<_>) = parts(case).into_iter().partition(|one| one.kind() == "switch_label");
        is_default |= own.iter().any(|label| reader.text(*label).ends_with("default"));
        labels.extend(own.into_iter().flat_map(parts).map(|label| expr(reader, label)));
        let block = match rest[..] {
            [] => continue,
            [value] if is_value && value.kind() == "expression_statement" => {
                vec![Statement { step: Step::Return(Some(first(reader, value))), at: reader.extent(value) }]
            }
            _ => statements(reader, rest),
        };
        let test = equals_any(
            &subject,
            std::mem::take(&mut labels),
            case.named_child(0).map(|node| reader.extent(node)).unwrap_or_default(),
        );
        if std::mem::take(&mut is_default) {
            otherwise = Some(block);
        } else {
            arms.push((test, block));
        }
    }
    let otherwise = otherwise.or_else(|| is_value.then(|| arms.pop().map(|(_, block)| block)).flatten());
    Step::If { arms, otherwise: otherwise.unwrap_or_default() }
}

fn attempt(reader: &mut Reader, node: Node) -> Step {
    let mut guarded = body(reader, node, "resources");
    guarded.extend(body(reader, node, "body"));
    let mut catches = Vec::new();
    for clause in parts(node).into_iter().filter(|clause| clause.kind() == "catch_clause") {
        let Some(caught) = child(clause, "catch_formal_parameter") else { continue };
        let classes = child(caught, "catch_type").map(|classes| all(reader, classes)).unwrap_or_default();
        let name = Some(reader.name(field(caught, "name")));
        catches.push(Catch { classes, name, body: body(reader, clause, "body"), at: reader.extent(clause) });
    }
    let finally = child(node, "finally_clause").map(|clause| block(reader, clause)).unwrap_or_default();
    Step::Try { body: guarded, catches, otherwise: Block::new(), finally }
}

fn annotations(reader: &mut Reader, node: Node) -> Vec<Expr> {
    let annotation = |node: Node| {
        let callee = part(reader, node, "name").into();
        Expr { kind: Kind::Call(callee, arguments(reader, node)), at: reader.extent(node) }
    };
    child(node, "modifiers").map(parts).unwrap_or_default().into_iter().map(annotation).collect()
}

fn class(reader: &mut Reader, node: Node) -> Arc<Class> {
    let mut bases = Vec::new();
    for clause in parts(node) {
        match clause.kind() {
            "superclass" => bases.push(first(reader, clause)),
            "super_interfaces" | "extends_interfaces" => {
                bases.extend(child(clause, "type_list").map(|list| all(reader, list)).unwrap_or_default());
            }
            _ => {}
        }
    }
    let mut members = body(reader, node, "parameters");
    members.extend(body(reader, node, "body"));
    let (name, decorators) = (reader.name(field(node, "name")), annotations(reader, node));
    Arc::new(Class { name, bases, decorators, body: members, at: reader.extent(node) })
}

fn method(reader: &mut Reader, node: Node) -> Arc<Function> {
    let (before, name) = (reader.statements, field(node, "name"));
    let body = body(reader, node, "body");
    Arc::new(Function {
        name: if node.kind() == "method_declaration" { reader.name(name) } else { CONSTRUCTOR.into() },
        parameters: parameters(reader, node),
        returns: field(node, "type").map(|returns| expr(reader, returns)),
        decorators: annotations(reader, node),
        body: LazyBody::of(body, reader.statements - before),
        at: reader.extent(node),
        name_at: name.map(|node| reader.extent(node)).unwrap_or_default(),
        parameters_at: field(node, "parameters").map(|node| reader.extent(node)).unwrap_or_default(),
        ..Function::default()
    })
}

fn parameters(reader: &mut Reader, function: Node) -> Vec<Parameter> {
    let Some(list) = field(function, "parameters") else { return Vec::new() };
    let parameter = |node: Node| {
        let variadic = child(node, "variable_declarator");
        Parameter {
            name: reader.name(field(variadic.unwrap_or(node), "name").or(Some(node))),
            gathers: if variadic.is_some() { Gathers::Positionals } else { Gathers::One },
            declared: field(node, "type").map(|declared| expr(reader, declared)),
            default: None,
        }
    };
    (if list.kind() == "identifier" { vec![list] } else { parts(list) }).into_iter().map(parameter).collect()
}

fn lambda(at: Extent, parameters: Vec<Parameter>, body: Block, size: u32) -> Kind {
    Kind::Lambda(Arc::new(Function {
        parameters,
        body: LazyBody::of(body, size),
        at,
        name_at: at,
        ..Function::default()
    }))
}

fn part(reader: &mut Reader, node: Node, name: &str) -> Expr {
    field(node, name).map_or_else(unknown, |child| expr(reader, child))
}

fn first(reader: &mut Reader, node: Node) -> Expr {
    parts(node).first().map_or_else(unknown, |child| expr(reader, *child))
}

fn all(reader: &mut Reader, node: Node) -> Vec<Expr> {
    parts(node).into_iter().map(|child| expr(reader, child)).collect()
}

fn arguments(reader: &mut Reader, call: Node) -> Vec<Argument> {
    let argument = |node: Node| match field(node, "key") {
        Some(key) => Argument { name: Some(reader.text(key).into()), value: part(reader, node, "value") },
        None => Argument { name: None, value: expr(reader, node) },
    };
    field(call, "arguments").map(parts).unwrap_or_default().into_iter().map(argument).collect()
}

fn expr(reader: &mut Reader, node: Node) -> Expr {
    reader.deeper(|reader| Expr { kind: kind(reader, node), at: reader.extent(node) }).unwrap_or_else(unknown)
}

fn kind(reader: &mut Reader, node: Node) -> Kind {
    let (at, before) = (reader.extent(node), reader.statements);
    match node.kind() {
        "identifier"
        | "type_identifier"
        | "this"
        | "super"
        | "void_type"
        | "boolean_type"
        | "integral_type"
        | "floating_point_type" => Kind::Name(reader.text(node).into()),
        "field_access" | "scoped_identifier" | "scoped_type_identifier" | "method_reference" => {
            let last = node.child((node.child_count().max(1) - 1) as _);
            Kind::Member(first(reader, node).into(), reader.name(last))
        }
        "method_invocation" => {
            let name = reader.name(field(node, "name"));
            let callee = match field(node, "object") {
                Some(object) => Kind::Member(expr(reader, object).into(), name),
                None => Kind::Name(name),
            };
            Kind::Call(Expr { kind: callee, at }.into(), arguments(reader, node))
        }
        "object_creation_expression" => {
            let base = part(reader, node, "type");
            let anonymous = child(node, "class_body").map(|members| {
                Arc::new(Class { bases: vec![base.clone()], body: block(reader, members), at, ..Class::default() })
            });
            Kind::New(base.into(), arguments(reader, node), anonymous)
        }
        "string_literal" => {
            let spelt = reader.text(node);
            let inner = match spelt.strip_prefix("\"\"\"").and_then(|rest| rest.strip_suffix("\"\"\"")) {
                Some(lines) => lines.trim_start(),
                None => spelt.get(1..spelt.len().max(2) - 1).unwrap_or_default(),
            };
            Kind::Text(unescape(inner).into())
        }
        "null_literal" => Kind::Null,
        "true" => Kind::Bool(true),
        "false" => Kind::Bool(false),
        "decimal_integer_literal" | "decimal_floating_point_literal" => Kind::Number(reader.text(node).parse().ok()),
        "parenthesized_expression" => first(reader, node).kind,
        "cast_expression" | "array_creation_expression" => part(reader, node, "value").kind,
        "array_initializer" => Kind::List(all(reader, node)),
        "array_access" => Kind::Index(part(reader, node, "array").into(), part(reader, node, "index").into()),
        "generic_type" => {
            let inner = child(node, "type_arguments").map(|inner| all(reader, inner)).unwrap_or_default();
            Kind::Index(first(reader, node).into(), Expr { kind: Kind::Tuple(inner), at }.into())
        }
        "binary_expression" => {
            let symbol = field(node, "operator").map_or("", |symbol| symbol.kind());
            binary(symbol, part(reader, node, "left"), part(reader, node, "right"))
        }
        "instanceof_expression" => {
            Kind::Binary(Operator::InstanceOf, part(reader, node, "left").into(), part(reader, node, "right").into())
        }
        "unary_expression" if reader.text(node).starts_with('!') => Kind::Not(part(reader, node, "operand").into()),
        "update_expression" => Kind::Bind(first(reader, node).into(), Expr { kind: Kind::Number(None), at }.into()),
        "ternary_expression" => {
            Kind::Choice(["condition", "consequence", "alternative"].map(|name| part(reader, node, name)).into())
        }
        "assignment_expression" => {
            let (target, value) = (part(reader, node, "left"), part(reader, node, "right"));
            let value = match field(node, "operator").map_or("=", |symbol| symbol.kind()) {
                "=" => value,
                symbol => Expr { kind: binary(symbol, target.clone(), value), at },
            };
            Kind::Bind(target.into(), value.into())
        }
        "lambda_expression" => {
            let body = match field(node, "body") {
                Some(inner) if inner.kind() == "block" => block(reader, inner),
                _ => {
                    let value = part(reader, node, "body");
                    vec![Statement { at: value.at, step: Step::Return(Some(value)) }]
                }
            };
            lambda(at, parameters(reader, node), body, reader.statements - before + 1)
        }
        "switch_expression" => {
            let body = vec![Statement { step: cases(reader, node, true), at }];
            let function = lambda(at, Vec::new(), body, reader.statements - before + 1);
            Kind::Call(Expr { kind: function, at }.into(), Vec::new())
        }
        _ => Kind::Other(all(reader, node)),
    }
}
