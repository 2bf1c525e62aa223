//! From an input schema to typed parameters.

use serde_json::{Map, Value};

use crate::migrate::python::code::Code;
use crate::migrate::python::literal::{self, written};
use crate::migrate::python::sources::{Editors, Found, Sources};
use crate::migrate::python::spelling::{identifier, listed};

const CONSTRAINTS: [(&str, &str); 11] = [
    ("description", "description"),
    ("minimum", "ge"),
    ("maximum", "le"),
    ("exclusiveMinimum", "gt"),
    ("exclusiveMaximum", "lt"),
    ("minLength", "min_length"),
    ("maxLength", "max_length"),
    ("minItems", "min_length"),
    ("maxItems", "max_length"),
    ("pattern", "pattern"),
    ("examples", "examples"),
];

pub struct Input {
    pub name: String,
    /// A template of the whole parameter.
    pub declaration: String,
    pub has_default: bool,
    /// `None` stands for an argument that was left out.
    pub may_be_absent: bool,
    /// An expression for it as the JSON data that the router got.
    pub data: String,
}

/// The parameters for a schema, those without a default first. `place` is where they will stand.
pub fn inputs<'s, 'a>(
    sources: &'s Sources<'a>,
    (module, schema): Found<'s, 'a>,
    place: Found<'s, 'a>,
    editors: &mut Editors<'s, 'a>,
) -> Result<Vec<Input>, &'static str> {
    let model = schema.receiver().filter(|_| matches!(schema.callee_name(), "model_json_schema" | "schema"));
    let mut inputs = match model.and_then(|model| sources.definition(module, model, "class_definition")) {
        Some(class) => fields(class, place, editors)?,
        None => properties(sources, sources.constant(module, schema).unwrap_or((module, schema)), place, editors)?,
    };
    if inputs.iter().any(|input| identifier(&input.name) != input.name || input.name.starts_with('_')) {
        return Err("an argument's name cannot be that of a parameter");
    }
    inputs.sort_by_key(|input| input.has_default);
    Ok(inputs)
}

/// The fields of a pydantic model read as parameters too.
fn fields<'s, 'a>(
    (home, class): Found<'s, 'a>,
    (module, place): Found<'s, 'a>,
    editors: &mut Editors<'s, 'a>,
) -> Result<Vec<Input>, &'static str> {
    if class.arguments().iter().any(|base| base.last_name() != "BaseModel") || class.text().contains("alias=") {
        return Err("its model inherits or renames fields");
    }
    let fields = class.body().into_iter().map(Code::bare).filter(|field| field.field("type").is_some());
    let input = |field: Code<'a>| {
        let name = field.field_text("left").to_owned();
        let is_plain = field.field("type").into_iter().flat_map(Code::variables).all(|part| {
            part.text().starts_with(char::is_lowercase) && !part.text().starts_with("date")
                || matches!(part.text(), "Optional" | "Annotated" | "Field" | "Literal" | "List")
        });
        Input {
            declaration: editors.of(module).borrow((home, field), place),
            has_default: field.field("right").is_some(),
            may_be_absent: field.field_text("right") == "None"
                || field.field_text("type").contains("None")
                || field.field_text("type").contains("Optional"),
            data: if is_plain { name.clone() } else { format!("<<pydantic_core.to_jsonable_python>>({name})") },
            name,
        }
    };
    Ok(fields.map(input).collect())
}

fn properties<'s, 'a>(
    sources: &'s Sources<'a>,
    (home, schema): Found<'s, 'a>,
    (module, place): Found<'s, 'a>,
    editors: &mut Editors<'s, 'a>,
) -> Result<Vec<Input>, &'static str> {
    const UNKNOWN: &str = "its input schema is only known at run time";
    let evaluate = |code| literal::evaluate(sources, (home, code)).ok_or(UNKNOWN);
    let keys = schema
        .of_kind("dictionary")
        .ok_or(UNKNOWN)?
        .children()
        .into_iter()
        .map(|pair| pair.field("key").and_then(Code::string));
    if keys.into_iter().any(|key| {
        !matches!(
            key,
            Some("type" | "properties" | "required" | "title" | "description" | "additionalProperties" | "$schema")
        )
    }) {
        return Err("its input schema says more than parameters can");
    }
    let required = schema.entry("required").map_or(Ok(Value::Null), evaluate)?;
    let mut inputs = Vec::new();
    for pair in schema
        .entry("properties")
        .map_or(Ok(Vec::new()), |all| all.of_kind("dictionary").map(Code::children).ok_or(UNKNOWN))?
    {
        let (name, property) = pair.field("key").and_then(Code::string).zip(pair.field("value")).ok_or(UNKNOWN)?;
        // A description is often an f-string, which moves as it is.
        let description = property.entry("description").map(|text| editors.of(module).borrow((home, text), place));
        let mut keywords = Map::new();
        if description.is_some() {
            for entry in property
                .children()
                .into_iter()
                .filter(|entry| entry.field("key").and_then(Code::string) != Some("description"))
            {
                let (key, value) =
                    entry.field("key").and_then(Code::string).zip(entry.field("value")).ok_or(UNKNOWN)?;
                keywords.insert(key.to_owned(), evaluate(value)?);
            }
        } else {
            keywords = evaluate(property)?.as_object().cloned().ok_or(UNKNOWN)?;
        }
        let is_required = required.as_array().is_some_and(|names| names.contains(&name.into()));
        inputs.push(input(name, keywords, description, is_required));
    }
    Ok(inputs)
}

fn input(name: &str, mut keywords: Map<String, Value>, description: Option<String>, is_required: bool) -> Input {
    keywords.shift_remove("title");
    let default = keywords.shift_remove("default").filter(|default| !is_required && !default.is_null());
    let may_be_absent = !is_required && default.is_none();
    let constraints = CONSTRAINTS
        .iter()
        .filter_map(|(keyword, argument)| Some(format!("{argument}={}", written(&keywords.shift_remove(*keyword)?))));
    let constraints: Vec<_> =
        description.map(|text| format!("description={text}")).into_iter().chain(constraints).collect();
    let optional = if may_be_absent { " | None" } else { "" };
    let schema = Value::Object(keywords);
    let mut parts = match exact_type(&schema) {
        Some(exact) => vec![exact + optional],
        // The client still sees the whole schema, though pydantic only checks its type.
        None => {
            vec![loose_type(&schema["type"]) + optional, format!("<<pydantic.WithJsonSchema>>({})", written(&schema))]
        }
    };
    parts.extend((!constraints.is_empty()).then(|| listed("<<pydantic.Field>>(", &constraints, ")")));
    let annotation =
        if let [only] = parts.as_slice() { only.clone() } else { listed("<<typing.Annotated>>[", &parts, "]") };
    let default = if is_required { String::new() } else { format!(" = {}", written(&default.unwrap_or_default())) };
    Input {
        name: name.to_owned(),
        declaration: format!("{name}: {annotation}{default}"),
        has_default: !is_required,
        may_be_absent,
        data: name.to_owned(),
    }
}

/// The annotation whose schema is this one.
fn exact_type(schema: &Value) -> Option<String> {
    let keywords: Vec<_> = schema.as_object()?.keys().map(String::as_str).filter(|key| *key != "type").collect();
    match (schema["type"].as_str()?, keywords.as_slice()) {
        // `float` would turn 1 into 1.0.
        ("number", _) => None,
        (_, []) => Some(loose_type(&schema["type"])),
        ("string" | "integer", ["enum"]) => Some(listed(
            "<<typing.Literal>>[",
            &schema["enum"].as_array()?.iter().map(written).collect::<Vec<_>>(),
            "]",
        )),
        ("array", ["items"]) => Some(format!("list[{}]", exact_type(&schema["items"])?)),
        _ => None,
    }
}

fn loose_type(kind: &Value) -> String {
    match kind.as_str() {
        Some("string") => "str",
        Some("integer") => "int",
        Some("number") => "int | float",
        Some("boolean") => "bool",
        Some("array") => "list",
        Some("object") => "dict",
        _ => "<<typing.Any>>",
    }
    .to_owned()
}
