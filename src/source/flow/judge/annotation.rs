//! A handler's declared return type, as the contract takes it.

use crate::machine::ir::{Expr, Kind, Operator};
use crate::machine::value::{ClassId, Closure, Shape};
use crate::source::contract::Annotation;
use crate::source::flow::Machine;

/// Types that only carry another.
const CARRIERS: &[&str] =
    &["Annotated", "Mono", "Uni", "CompletableFuture", "CompletionStage", "Awaitable", "ResponseEntity"];

pub fn of(machine: &mut Machine, handler: &Closure) -> Annotation {
    let handler = handler.unwrapped();
    let Some(declared) = &handler.function.returns else { return Annotation::Absent };
    machine.within(handler.scope, |machine| read(machine, declared))
}

fn read(machine: &mut Machine, declared: &Expr) -> Annotation {
    let inner: &[Expr] = match &declared.kind {
        Kind::Null => return Annotation::Nothing,
        Kind::Binary(Operator::Bar, left, right) => return union([read(machine, left), read(machine, right)]),
        Kind::Index(_, inner) => {
            if let Kind::Tuple(several) = &inner.kind {
                several
            } else {
                std::slice::from_ref(inner)
            }
        }
        _ => &[],
    };
    let mut nth = |position: usize| inner.get(position).map_or(Annotation::Absent, |inner| read(machine, inner));
    match declared.last_name().map_or("", |name| name) {
        "void" | "Void" => Annotation::Nothing,
        "str" | "String" => Annotation::Text,
        "bool" | "boolean" | "Boolean" => Annotation::Bool,
        "int" | "float" | "long" | "double" | "Integer" | "Long" | "Double" => Annotation::Number,
        "bytes" => Annotation::Bytes,
        "list" | "List" | "Sequence" => Annotation::List(nth(0).into()),
        "dict" | "Dict" | "Map" | "Mapping" => Annotation::Map(nth(1).into()),
        "Optional" => union([nth(0), Annotation::Nothing]),
        "Union" => union((0..inner.len()).map(nth).collect::<Vec<_>>()),
        "TextContent" | "ImageContent" | "AudioContent" | "EmbeddedResource" | "ContentBlock" | "Content" => {
            Annotation::Block
        }
        "CallToolResult" | "ToolResult" | "ToolResponse"
            if !matches!(machine.evaluate(declared).only(), Some(Shape::Class(_))) =>
        {
            Annotation::Result
        }
        _ if machine.host.runtime.is_media(machine, declared) => Annotation::Media,
        name if CARRIERS.contains(&name) => inner.first().map_or(Annotation::Unknown, |inner| read(machine, inner)),
        _ => model(machine, declared).unwrap_or(Annotation::Unknown),
    }
}

fn union(members: impl IntoIterator<Item = Annotation>) -> Annotation {
    let flat = |member| if let Annotation::Union(inner) = member { inner } else { vec![member] };
    Annotation::Union(members.into_iter().flat_map(flat).collect())
}

fn model(machine: &mut Machine, declared: &Expr) -> Option<Annotation> {
    let &Shape::Class(class) = machine.evaluate(declared).only()? else { return None };
    let lineage = machine.lineage(class);
    if machine.result_base(class).is_some() {
        return Some(Annotation::Result);
    }
    if lineage.iter().any(|name| &**name == "TypedDict") {
        return Some(typed_dict(machine, class));
    }
    let definition = &machine.classes[class].definition;

    let required = definition.fields().filter(|(_, value, _)| value.is_none()).map(|(name, ..)| name.to_string());
    let is_model = definition.fields().next().is_some()
        && !lineage.iter().any(|name| name.ends_with("Enum") || &**name == "RootModel");
    is_model.then(|| Annotation::Model {
        name: definition.name.to_string(),
        required: required.collect(),
        not_null: Vec::new(),
    })
}

fn typed_dict(machine: &mut Machine, class: ClassId) -> Annotation {
    let (mut required, mut not_null) = (Vec::new(), Vec::new());
    for owner in machine.ancestry(class).0.iter() {
        for (name, _, declared) in machine.classes[*owner].definition.fields() {
            let Some(declared) = declared else { continue };
            let (mut is_optional, mut is_required) = (false, false);
            declared.visit(&mut |part| {
                is_optional |= part.is_named("NotRequired");
                is_required |= part.is_named("Required");
            });
            match &declared.kind {
                Kind::Text(_) => {}
                _ if is_required || !is_optional => required.push(name.to_string()),
                _ if refuses_null(declared) => not_null.push(name.to_string()),
                _ => {}
            }
        }
    }
    Annotation::Model { name: machine.classes[class].definition.name.to_string(), required, not_null }
}

fn refuses_null(declared: &Expr) -> bool {
    match &declared.kind {
        Kind::Index(outer, inner) if outer.is_named("NotRequired") => refuses_null(inner),
        Kind::Binary(Operator::Bar, left, right) => refuses_null(left) && refuses_null(right),
        _ => ["str", "int", "float", "bool", "list", "List", "dict", "Dict"].iter().any(|name| declared.is_named(name)),
    }
}
