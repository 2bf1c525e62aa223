//! Good, missing and wrong arguments, drawn from a tool's input schema.

use serde_json::{Map, Value, json};

const MAX_DEPTH: usize = 6;
const MAX_LENGTH: u64 = 1000;
const MAX_ITEMS: u64 = 5;
/// How many values one set of arguments may hold, since references can multiply a small schema.
const MAX_VALUES: usize = 2000;
/// Addresses are under a name that never resolves.
const FORMATS: &[(&str, &str)] = &[
    ("date-time", "2026-01-05T10:00:00Z"),
    ("date", "2026-01-05"),
    ("time", "10:00:00Z"),
    ("duration", "PT1M"),
    ("email", "probe@example.invalid"),
    ("hostname", "example.invalid"),
    ("uri", "https://example.invalid/"),
    ("url", "https://example.invalid/"),
    ("uuid", "00000000-0000-4000-8000-000000000000"),
];

/// Good arguments; then, where the schema allows, the same without a required one, and with one of the wrong type.
pub fn arguments(schema: &Value) -> Vec<Value> {
    let mut sampler = Sampler { root: schema, budget: MAX_VALUES };
    let good = sampler.object(sampler.resolved(schema), 0);
    let mut sets = vec![good.clone()];
    if let Some(required) = good.keys().next() {
        let mut missing = good.clone();
        missing.shift_remove(required);
        sets.push(missing);
    }
    let properties = || sampler.resolved(schema)["properties"].as_object().into_iter().flatten();
    let required_first = properties().filter(|(name, _)| good.contains_key(*name)).chain(properties());
    let wrong = |(name, property): (&String, _)| Some((name.clone(), wrong_value(sampler.resolved(property))?));
    if let Some(wrong) = required_first.filter_map(wrong).next() {
        sets.push(good.clone().into_iter().chain([wrong]).collect());
    }
    sets.into_iter().map(Value::Object).collect()
}

fn type_of(schema: &Value) -> Option<&str> {
    let listed = || schema["type"].as_array()?.iter().filter_map(Value::as_str).find(|&name| name != "null");
    schema["type"].as_str().or_else(listed).or(schema.get("properties").map(|_| "object"))
}

/// A value that no SDK coerces to the right type.
fn wrong_value(schema: &Value) -> Option<Value> {
    match type_of(schema) {
        Some("string") => Some(json!({"wrong": "type"})),
        Some(_) => Some("wrong type".into()),
        None => schema.get("enum").map(|_| "none of these".into()),
    }
}

struct Sampler<'a> {
    root: &'a Value,
    budget: usize,
}

impl<'a> Sampler<'a> {
    /// Follows references, and takes the first alternative that is not null.
    fn resolved(&self, mut schema: &'a Value) -> &'a Value {
        for _ in 0..MAX_DEPTH {
            let referred = schema["$ref"].as_str().and_then(|path| self.root.pointer(path.strip_prefix('#')?));
            let choices = ["anyOf", "oneOf", "allOf"].iter().filter_map(|word| schema[word].as_array()).flatten();
            let choice = || choices.filter(|_| type_of(schema).is_none()).find(|choice| choice["type"] != "null");
            match referred.or_else(choice) {
                Some(next) => schema = next,
                None => break,
            }
        }
        schema
    }

    fn value(&mut self, name: &str, outer: &'a Value, depth: usize) -> Value {
        let schema = self.resolved(outer);
        let given = [outer, schema].map(|it| [&it["const"], &it["default"], &it["examples"][0], &it["enum"][0]]);
        if let Some(given) = given.into_iter().flatten().find(|given| !given.is_null()) {
            return given.clone();
        }
        self.budget = self.budget.saturating_sub(1);
        match type_of(schema) {
            _ if depth > MAX_DEPTH || self.budget == 0 => Value::Null,
            Some("null") => Value::Null,
            Some("boolean") => false.into(),
            Some(kind @ ("integer" | "number")) => number(schema, kind == "integer"),
            Some("object") => self.object(schema, depth + 1).into(),
            Some("array") => {
                let length = schema["minItems"].as_u64().unwrap_or(1).clamp(1, MAX_ITEMS);
                (0..length).map(|_| self.value(name, &schema["items"], depth + 1)).collect()
            }
            _ => text(name, schema).into(),
        }
    }

    fn object(&mut self, schema: &'a Value, depth: usize) -> Map<String, Value> {
        let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        required.map(|name| (name.to_owned(), self.value(name, &schema["properties"][name], depth))).collect()
    }
}

fn number(schema: &Value, whole: bool) -> Value {
    let bound = |name: &str| schema[name].as_f64();
    let fits = |number: &f64| {
        bound("minimum").is_none_or(|least| *number >= least)
            && bound("maximum").is_none_or(|most| *number <= most)
            && bound("exclusiveMinimum").is_none_or(|below| *number > below)
            && bound("exclusiveMaximum").is_none_or(|above| *number < above)
    };
    let low = bound("minimum").or(bound("exclusiveMinimum")).unwrap_or(f64::NAN);
    let high = bound("maximum").or(bound("exclusiveMaximum")).unwrap_or(f64::NAN);
    let tries = [bound("multipleOf").unwrap_or(1.0), low, low + 1.0, high, high - 1.0, low.midpoint(high)];
    let number =
        tries.into_iter().filter(|it| it.is_finite() && (!whole || it.fract() == 0.0)).find(fits).unwrap_or(1.0);
    if number.fract() == 0.0 { (number as i64).into() } else { number.into() }
}

fn text(name: &str, schema: &Value) -> String {
    let name = name.to_lowercase();
    let format = schema["format"].as_str().unwrap_or(name.rsplit('_').next().unwrap_or_default());
    if let Some((_, sample)) = FORMATS.iter().find(|(known, _)| *known == format) {
        return (*sample).to_owned();
    }
    let length =
        schema["minLength"].as_u64().unwrap_or(0).max(4).min(schema["maxLength"].as_u64().unwrap_or(MAX_LENGTH));
    "test".chars().cycle().take(length.min(MAX_LENGTH) as usize).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_good_arguments_fit_the_schema_and_the_others_do_not() {
        let schema = json!({
            "type": "object",
            "$defs": {"Unit": {"enum": ["km", "mi"]}, "Place": {"properties": {"url": {"type": "string"}}, "required": ["url"]}},
            "properties": {
                "code": {"type": "string", "minLength": 6},
                "count": {"type": "integer", "exclusiveMinimum": 10},
                "share": {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
                "unit": {"anyOf": [{"type": "null"}, {"$ref": "#/$defs/Unit"}]},
                "places": {"type": "array", "minItems": 2, "items": {"$ref": "#/$defs/Place"}},
            },
            "required": ["code", "count", "share", "unit", "places"],
        });
        let fitting: Vec<_> = arguments(&schema).iter().map(|set| jsonschema::is_valid(&schema, set)).collect();
        assert_eq!(fitting, [true, false, false]);
    }

    #[test]
    fn a_tool_without_parameters_gets_one_call_and_a_cycle_ends() {
        assert_eq!(arguments(&json!({"type": "object"})), [json!({})]);
        assert_eq!(arguments(&json!({"properties": {"next": {"$ref": "#"}}, "required": ["next"]})).len(), 3);
    }
}
