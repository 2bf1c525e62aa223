//! Lowers Python.

use std::sync::Arc;

use tree_sitter::Node;

use super::{Reader, binary, equals_any, field, parts, skim, unescape, unknown};
use crate::source::ir::{
    Argument, Block, Body, Catch, Class, Comprehension, Expr, Function, Gathers, Import, Kind, LazyBody, Parameter,
    Repeat, Statement, Step,
};

pub(super) fn block(reader: &mut Reader, node: Node) -> Block {
    let mut block = Block::new();
    reader.deeper(|reader| parts(node).into_iter().for_each(|child| statement(reader, child, &mut block)));
    block
}

fn body(reader: &mut Reader, node: Node, name: &str) -> Block {
    field(node, name).map(|body| block(reader, body)).unwrap_or_default()
}

fn statement(reader: &mut Reader, node: Node, out: &mut Block) {
    let at = reader.extent(node);
    let step = match node.kind() {
        "expression_statement" => match node.named_child(0) {
            Some(inner) if !matches!(inner.kind(), "string" | "integer") => simple_statement(reader, inner),
            _ => return,
        },
        "return_statement" => Step::Return(parts(node).first().map(|value| expr(reader, *value))),
        "raise_statement" => Step::Raise(parts(node).first().map(|value| expr(reader, *value))),
        "if_statement" => branches(reader, node),
        "match_statement" => cases(reader, node),
        "for_statement" | "while_statement" => {
            let repeat = match field(node, "condition") {
                Some(test) => Repeat::While(expr(reader, test)),
                None => Repeat::Each(part(reader, node, "left"), part(reader, node, "right")),
            };
            out.push(Statement { step: Step::Loop(repeat, body(reader, node, "body")), at });
            let Some(otherwise) = field(node, "alternative") else { return };
            Step::If { arms: vec![(unknown(), body(reader, otherwise, "body"))], otherwise: Block::new() }
        }
        "break_statement" => Step::Leave { breaks: true },
        "continue_statement" => Step::Leave { breaks: false },
        "try_statement" => attempt(reader, node),
        "with_statement" => {
            let clauses = parts(node).into_iter().filter(|clause| clause.kind() == "with_clause");
            for item in clauses.flat_map(parts) {
                out.push(Statement { step: Step::Evaluate(part(reader, item, "value")), at: reader.extent(item) });
            }
            return out.extend(body(reader, node, "body"));
        }
        "function_definition" | "class_definition" => definition(reader, node, node, Vec::new()),
        "decorated_definition" => {
            let Some(inner) = field(node, "definition") else { return };
            let marks = parts(node).into_iter().filter(|child| child.kind() == "decorator");
            let decorators = marks.filter_map(|mark| mark.named_child(0)).map(|mark| expr(reader, mark)).collect();
            definition(reader, inner, node, decorators)
        }
        "import_statement" | "import_from_statement" => return imports(reader, node, out),
        "ERROR" | "block" => return out.extend(block(reader, node)),
        _ => return,
    };
    reader.statements += 1;
    out.push(Statement { step, at });
}

fn simple_statement(reader: &mut Reader, node: Node) -> Step {
    match node.kind() {
        "assignment" => Step::Assign {
            target: part(reader, node, "left"),
            value: field(node, "right").map(|value| expr(reader, value)),
            declared: field(node, "type").map(|declared| expr(reader, declared)),
        },
        "augmented_assignment" => {
            let target = part(reader, node, "left");
            let symbol = field(node, "operator").map_or("", |symbol| symbol.kind());
            let kind = binary(symbol, target.clone(), part(reader, node, "right"));
            Step::Assign { target, value: Some(Expr { kind, at: reader.extent(node) }), declared: None }
        }
        _ => Step::Evaluate(expr(reader, node)),
    }
}

fn branches(reader: &mut Reader, node: Node) -> Step {
    let mut arms = vec![(part(reader, node, "condition"), body(reader, node, "consequence"))];
    let mut otherwise = Block::new();
    for clause in parts(node) {
        match clause.kind() {
            "elif_clause" => arms.push((part(reader, clause, "condition"), body(reader, clause, "consequence"))),
            "else_clause" => otherwise = body(reader, clause, "body"),
            _ => {}
        }
    }
    Step::If { arms, otherwise }
}

fn cases(reader: &mut Reader, node: Node) -> Step {
    let subject = part(reader, node, "subject");
    let (mut arms, mut otherwise) = (Vec::new(), Block::new());
    for case in field(node, "body").map(parts).unwrap_or_default() {
        let Some(pattern) = case.named_child(0) else { continue };
        let block = body(reader, case, "consequence");
        if field(case, "guard").is_some() {
            arms.push((unknown(), block));
        } else if reader.text(pattern).chars().all(|c| c == '_' || c.is_ascii_lowercase()) {
            otherwise = block;
        } else {
            let choices = parts(pattern).into_iter();
            let choices = choices.flat_map(|one| if one.kind() == "union_pattern" { parts(one) } else { vec![one] });
            arms.push((
                equals_any(&subject, choices.map(|one| expr(reader, one)).collect(), reader.extent(pattern)),
                block,
            ));
        }
    }
    Step::If { arms, otherwise }
}

fn attempt(reader: &mut Reader, node: Node) -> Step {
    let guarded = body(reader, node, "body");
    let (mut catches, mut otherwise, mut finally) = (Vec::new(), Block::new(), Block::new());
    for clause in parts(node) {
        let Some(last) = parts(clause).pop() else { continue };
        match clause.kind() {
            "except_clause" => {
                let (caught, name) = match field(clause, "value").map(|value| expr(reader, value)) {
                    Some(Expr { kind: Kind::Bind(name, caught), .. }) => (Some(*caught), name.last_name().cloned()),
                    caught => (caught, None),
                };
                let classes = match caught {
                    Some(Expr { kind: Kind::Tuple(classes), .. }) => classes,
                    caught => caught.into_iter().collect(),
                };
                catches.push(Catch { classes, name, body: block(reader, last), at: reader.extent(clause) });
            }
            "else_clause" => otherwise = block(reader, last),
            "finally_clause" => finally = block(reader, last),
            _ => {}
        }
    }
    Step::Try { body: guarded, catches, otherwise, finally }
}

fn imports(reader: &mut Reader, node: Node, out: &mut Block) {
    let from = field(node, "module_name");
    let prefix = from.map(|module| reader.text(module)).unwrap_or_default();
    let dot = if prefix.is_empty() || prefix.ends_with('.') { "" } else { "." };
    for item in parts(node).into_iter().filter(|item| Some(*item) != from) {
        let (alias, path) = match item.kind() {
            "aliased_import" => (reader.name(field(item, "alias")), reader.name(field(item, "name"))),
            "wildcard_import" => ("*".into(), "*".into()),
            _ => {
                let first = reader.text(item).split('.').next().unwrap_or_default();
                (first.into(), first.into())
            }
        };
        let import = Import { alias, path: format!("{prefix}{dot}{path}").into() };
        out.push(Statement { step: Step::Import(import), at: reader.extent(node) });
    }
}

fn definition(reader: &mut Reader, node: Node, whole: Node, decorators: Vec<Expr>) -> Step {
    let name = reader.name(field(node, "name"));
    if node.kind() == "class_definition" {
        let bases = field(node, "superclasses").map(|list| arguments(reader, list)).unwrap_or_default();
        let bases = bases.into_iter().filter(|base| base.name.is_none()).map(|base| base.value).collect();
        let class = Class { name, bases, decorators, body: body(reader, node, "body"), at: reader.extent(whole) };
        return Step::Class(Arc::new(class));
    }
    let mut at = reader.extent(whole);
    let last = (at.end as usize).saturating_sub(1);
    let skipped =
        reader.skipped.get(reader.skipped.partition_point(|body| body.end <= last)).filter(|body| body.contains(&last));
    let body = match skipped.cloned() {
        Some(range) => {
            at.end = range.end as u32;
            let file = reader.file.clone();
            LazyBody::new(move || {
                let tree = skim::parse(&file.text, range.clone(), false).tree;
                function_body(&mut Reader::new(&file, range.start, &[]), Some(tree.root_node()))
            })
        }
        None => {
            let body = function_body(reader, field(node, "body"));
            LazyBody::new(move || body)
        }
    };
    Step::Define(Arc::new(Function {
        name,
        parameters: parameters(reader, node),
        returns: field(node, "return_type").map(|returns| expr(reader, returns)),
        decorators,
        body,
        is_async: reader.text(node).starts_with("async"),
        at,
        name_at: field(node, "name").map(|node| reader.extent(node)).unwrap_or_default(),
        parameters_at: field(node, "parameters").map(|node| reader.extent(node)).unwrap_or_default(),
    }))
}

fn function_body(reader: &mut Reader, node: Option<Node>) -> Body {
    let (before, outer_yields) = (reader.statements, std::mem::take(&mut reader.yields));
    let statements = node.map(|node| block(reader, node)).unwrap_or_default();
    Body {
        statements,
        is_generator: std::mem::replace(&mut reader.yields, outer_yields),
        size: reader.statements - before,
    }
}

fn parameters(reader: &mut Reader, function: Node) -> Vec<Parameter> {
    let all = field(function, "parameters").map(parts).unwrap_or_default();
    let named = all.into_iter().filter(|node| !node.kind().ends_with("_separator"));
    let parameter = |node: Node| {
        let spelt = reader.text(node.named_child(0).filter(|_| node.kind().ends_with("parameter")).unwrap_or(node));
        let name = spelt.trim_start_matches('*');
        Parameter {
            name: name.into(),
            gathers: [Gathers::One, Gathers::Positionals, Gathers::Keywords][(spelt.len() - name.len()).min(2)],
            declared: field(node, "type").map(|declared| expr(reader, declared)),
            default: field(node, "value").map(|default| expr(reader, default)),
        }
    };
    named.map(parameter).collect()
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

fn expr(reader: &mut Reader, node: Node) -> Expr {
    reader.deeper(|reader| Expr { kind: kind(reader, node), at: reader.extent(node) }).unwrap_or_else(unknown)
}

fn kind(reader: &mut Reader, node: Node) -> Kind {
    match node.kind() {
        "identifier" => Kind::Name(reader.text(node).into()),
        "attribute" => Kind::Member(part(reader, node, "object").into(), reader.name(field(node, "attribute"))),
        "string" | "concatenated_string" => string(reader, node),
        "call" => {
            let callee = part(reader, node, "function").into();
            Kind::Call(callee, field(node, "arguments").map(|list| arguments(reader, list)).unwrap_or_default())
        }
        "none" => Kind::Null,
        "true" => Kind::Bool(true),
        "false" => Kind::Bool(false),
        "integer" | "float" => Kind::Number(reader.text(node).parse().ok()),
        "type" | "parenthesized_expression" | "as_pattern_target" => first(reader, node).kind,
        "subscript" | "generic_type" => {
            let mut pieces = all(reader, node).into_iter();
            let (base, mut index) = (pieces.next().unwrap_or_else(unknown), pieces.collect::<Vec<_>>());
            let index = if index.len() == 1 { index.remove(0) } else { Expr { kind: Kind::Tuple(index), at: base.at } };
            Kind::Index(base.into(), index.into())
        }
        "list" | "set" => Kind::List(all(reader, node)),
        "tuple" | "expression_list" | "pattern_list" | "tuple_pattern" | "list_pattern" | "type_parameter" => {
            Kind::Tuple(all(reader, node))
        }
        "dictionary" => Kind::Map(parts(node).into_iter().map(|entry| pair(reader, entry)).collect()),
        "list_splat" | "dictionary_splat" => Kind::Spread(first(reader, node).into()),
        "list_comprehension" | "set_comprehension" | "dictionary_comprehension" | "generator_expression" => {
            comprehension(reader, node)
        }
        "binary_operator" | "boolean_operator" | "comparison_operator" | "union_type" => {
            let symbol = field(node, "operator").or(field(node, "operators")).map_or("|", |symbol| symbol.kind());
            match <[Expr; 2]>::try_from(all(reader, node)) {
                Ok([left, right]) => binary(symbol, left, right),
                Err(chain) => Kind::Other(chain),
            }
        }
        "not_operator" => Kind::Not(first(reader, node).into()),
        "conditional_expression" => match <[Expr; 3]>::try_from(all(reader, node)) {
            Ok([then, test, otherwise]) => Kind::Choice([test, then, otherwise].into()),
            Err(broken) => Kind::Other(broken),
        },
        "await" => Kind::Await(first(reader, node).into()),
        "yield" => {
            reader.yields = true;
            Kind::Yield(first(reader, node).into())
        }
        "named_expression" => Kind::Bind(part(reader, node, "name").into(), part(reader, node, "value").into()),
        "assignment" => Kind::Bind(part(reader, node, "left").into(), part(reader, node, "right").into()),
        "as_pattern" => Kind::Bind(part(reader, node, "alias").into(), first(reader, node).into()),
        "dotted_name" => {
            let mut names = reader.text(node).split('.');
            let root = Kind::Name(names.next().unwrap_or_default().into());
            let names = names.take(super::MAX_NESTING as usize);
            names.fold(root, |kind, name| Kind::Member(Expr { kind, at: reader.extent(node) }.into(), name.into()))
        }
        "lambda" => {
            let (value, at) = (part(reader, node, "body"), reader.extent(node));
            let body = vec![Statement { at: value.at, step: Step::Return(Some(value)) }];
            let parameters = parameters(reader, node);
            Kind::Lambda(Arc::new(Function {
                parameters,
                body: LazyBody::of(body, 1),
                at,
                name_at: at,
                ..Function::default()
            }))
        }
        _ => Kind::Other(all(reader, node)),
    }
}

fn pair(reader: &mut Reader, node: Node) -> (Option<Expr>, Expr) {
    match field(node, "key") {
        Some(key) => (Some(expr(reader, key)), part(reader, node, "value")),
        None => (None, first(reader, node)),
    }
}

fn arguments(reader: &mut Reader, list: Node) -> Vec<Argument> {
    let nodes = if list.kind() == "argument_list" { parts(list) } else { vec![list] };
    let argument = |node: Node| match node.kind() {
        "keyword_argument" => {
            Argument { name: Some(reader.name(field(node, "name"))), value: part(reader, node, "value") }
        }
        _ => Argument { name: None, value: expr(reader, node) },
    };
    nodes.into_iter().map(argument).collect()
}

fn comprehension(reader: &mut Reader, node: Node) -> Kind {
    let (key, item) = match field(node, "body") {
        Some(body) if body.kind() == "pair" => pair(reader, body),
        _ => (None, part(reader, node, "body")),
    };
    let (mut loops, mut filter) = (Vec::new(), None);
    for clause in parts(node) {
        match clause.kind() {
            "for_in_clause" => loops.push((part(reader, clause, "left"), part(reader, clause, "right"))),
            "if_clause" => filter = Some(first(reader, clause)),
            _ => {}
        }
    }
    let is_generator = node.kind() == "generator_expression";
    Kind::Comprehension(Comprehension { key, item, loops, filter, is_generator }.into())
}

fn string(reader: &mut Reader, node: Node) -> Kind {
    let (mut pieces, mut literal) = (Vec::new(), String::new());
    let at = reader.extent(node);
    let text = |literal: &mut String| Expr { kind: Kind::Text(std::mem::take(literal).into()), at };
    for one in if node.kind() == "string" { vec![node] } else { parts(node) } {
        let prefix = reader.text(one).split(['"', '\'']).next().unwrap_or_default();
        for piece in parts(one) {
            match piece.kind() {
                "string_content" if prefix.contains(['r', 'R']) => literal.push_str(reader.text(piece)),
                "string_content" if prefix.contains(['f', 'F']) => {
                    literal.push_str(&unescape(reader.text(piece)).replace("{{", "{").replace("}}", "}"));
                }
                "string_content" => literal.push_str(&unescape(reader.text(piece))),
                "interpolation" => pieces.extend([text(&mut literal), part(reader, piece, "expression")]),
                _ => {}
            }
        }
        if prefix.contains(['b', 'B']) {
            return Kind::Bytes {
                is_utf8: std::str::from_utf8(&literal.chars().map(|c| c as u8).collect::<Vec<_>>()).is_ok(),
            };
        }
    }
    if pieces.is_empty() {
        return Kind::Text(literal.into());
    }
    pieces.push(text(&mut literal));
    Kind::Format(pieces)
}
