//! Repairs an input schema that is written out, where only one thing can be meant.
//!
//! JSON is a Python expression too, so the JSON in a Java string is edited as a Python dict is.

use std::path::PathBuf;

use tree_sitter::Node;

use super::site::Site;
use crate::base::edit::{self, Edit};
use crate::base::syntax::{Language, ancestors, arguments, children, descendants};
use crate::source::SourceFile;

/// Each type of JSON Schema, with what programmers write for it.
const TYPES: [(&str, &[&str]); 6] = [
    ("string", &["str"]),
    ("integer", &["int", "long"]),
    ("number", &["float", "double"]),
    ("boolean", &["bool"]),
    ("array", &["list"]),
    ("object", &["dict", "map"]),
];
const TEXT_BLOCK: &str = "\"\"\"";

/// `site` is a tool's definition, or its name in one.
pub fn repair(site: &Site) -> Option<Vec<Edit>> {
    match site.file.language {
        Language::Python => in_python(site),
        Language::Java => in_java(site),
        Language::TypeScript => in_script(site),
    }
}

fn in_python(site: &Site) -> Option<Vec<Edit>> {
    let mut around = std::iter::successors(Some(site.node), Node::parent);
    let holder = around.find(|node| ["call", "dictionary"].contains(&node.kind()))?;
    let mut edits = Vec::new();
    let schema = match Dict::of(site.file, holder) {
        Some(entry) => {
            edits.extend(
                entry.get("description").filter(|it| it.kind() == "none").and_then(|_| entry.without("description")),
            );
            entry.get("inputSchema")?
        }
        None => {
            let is_schema = |it: &Node| ["inputSchema", "input_schema"].contains(&site.field(*it, "name"));
            arguments(holder).into_iter().find(is_schema)?.child_by_field_name("value")?
        }
    };
    Dict::of(site.file, value_of(site, schema)?)?.repair(true, &mut edits);
    Some(edits)
}

fn in_script(site: &Site) -> Option<Vec<Edit>> {
    let is_schema = |pair: &Node| site.field(*pair, "key").trim_matches(['"', '\'']) == "inputSchema";
    let mut around = std::iter::successors(Some(site.node), Node::parent);
    let tool = around.find(|node| node.kind() == "object")?;
    let schema = children(tool).into_iter().find(is_schema)?;
    let has_null = |tool: &Dict| tool.get("description").is_some_and(|it| it.kind() == "null");
    let mut edits = Vec::from_iter(Dict::of(site.file, tool).filter(has_null).and_then(|it| it.without("description")));
    Dict::of(site.file, value_of(site, schema.child_by_field_name("value")?)?)?.repair(true, &mut edits);
    Some(edits)
}

fn in_java(site: &Site) -> Option<Vec<Edit>> {
    let chain = std::iter::successors(Some(site.node), |call| {
        call.parent().filter(|next| next.child_by_field_name("object") == Some(*call))
    });
    let calls = descendants(chain.last()?).filter(|it| it.child_by_field_name("arguments").is_some());
    let given = calls.filter(|call| site.field(*call, "name") != "outputSchema").flat_map(arguments);
    let is_object =
        |(_, json): &(Node, String)| serde_json::from_str(json).is_ok_and(|it: serde_json::Value| it.is_object());
    let literals = given.filter_map(|argument| value_of(site, argument)).filter(|it| it.kind() == "string_literal");
    let (literal, json) = literals.filter_map(|it| Some((it, content(site.code(it))?))).find(is_object)?;
    let file = SourceFile::new(PathBuf::new(), Language::Python, json.trim().to_owned());
    let (tree, mut edits) = (file.parse(), Vec::new());
    descendants(tree.root_node()).find_map(|node| Dict::of(&file, node))?.repair(true, &mut edits);
    let json = json.replacen(&file.text, &edit::apply(&file.text, &edits).filter(|_| !edits.is_empty())?, 1);
    let spelt = match site.code(literal).starts_with(TEXT_BLOCK) {
        true => format!("{TEXT_BLOCK}{json}{TEXT_BLOCK}"),
        false => serde_json::Value::from(json).to_string(),
    };
    Some(vec![Edit::replace(literal.byte_range(), spelt)])
}

/// Of a Java string literal. A text block keeps its escapes and its layout.
fn content(literal: &str) -> Option<String> {
    match literal.strip_prefix(TEXT_BLOCK) {
        Some(rest) => rest.strip_suffix(TEXT_BLOCK).map(str::to_owned),
        None => serde_json::from_str(literal).ok(),
    }
}

/// The node, or for a name its only value in the nearest code that sets it.
fn value_of<'a>(site: &Site<'a>, node: Node<'a>) -> Option<Node<'a>> {
    if node.kind() != "identifier" {
        return Some(node);
    }
    let value = |setter: Node<'a>| {
        let (name, value) = match setter.kind() {
            "assignment" | "assignment_expression" => ("left", "right"),
            "variable_declarator" => ("name", "value"),
            _ => return None,
        };
        setter.child_by_field_name(value).filter(|_| site.field(setter, name) == site.code(node))
    };
    let mut scopes = ancestors(site.tree.root_node(), node);
    scopes.retain(|scope| ["module", "block", "class_body", "program", "statement_block"].contains(&scope.kind()));
    let values = |scope| {
        children(scope)
            .into_iter()
            .map(|it| it.child_by_field_name("declaration").unwrap_or(it))
            .flat_map(children)
            .filter_map(value)
            .collect::<Vec<_>>()
    };
    let nearest = scopes.into_iter().map(values).find(|values| !values.is_empty())?;
    (nearest.len() == 1).then(|| nearest[0])
}

/// A dict or an object whose keys are all plain strings or names.
struct Dict<'a> {
    file: &'a SourceFile,
    node: Node<'a>,
    /// Each key with its pair.
    pairs: Vec<(&'a str, Node<'a>)>,
}

fn string<'a>(file: &'a SourceFile, node: Node) -> Option<&'a str> {
    file.code(node).strip_prefix(['"', '\''])?.strip_suffix(['"', '\'']).filter(|_| node.kind() == "string")
}

/// Without `as const` and the like.
fn bare(node: Node) -> Node {
    node.named_child(0).filter(|_| ["as_expression", "satisfies_expression"].contains(&node.kind())).map_or(node, bare)
}

impl<'a> Dict<'a> {
    fn of(file: &'a SourceFile, node: Node<'a>) -> Option<Self> {
        let node = bare(node);
        matches!(node.kind(), "dictionary" | "object").then_some(())?;
        let name =
            |key: Node<'a>| if key.kind() == "property_identifier" { Some(file.code(key)) } else { string(file, key) };
        let pair = |pair: Node<'a>| Some((name(pair.child_by_field_name("key")?)?, pair));
        Some(Self { file, node, pairs: children(node).into_iter().map(pair).collect::<Option<_>>()? })
    }

    fn get(&self, key: &str) -> Option<Node<'a>> {
        self.pairs.iter().find(|pair| pair.0 == key)?.1.child_by_field_name("value").map(bare)
    }

    fn inner(&self, key: &str) -> Option<Self> {
        Self::of(self.file, self.get(key)?)
    }

    /// `code` with the quotes that this dict uses.
    fn quoted(&self, code: &str) -> String {
        let written = self.file.code(self.node);
        let has_bare_keys = self.pairs.first().is_some_and(|(key, pair)| self.file.code(*pair).starts_with(key));
        let code = match code.split_once("\": ") {
            Some((key, value)) if has_bare_keys => format!("{}: {value}", key.trim_start_matches('"')),
            _ => code.to_owned(),
        };
        if written.matches(['"', '\'']).next() == Some("'") { code.replace('"', "'") } else { code }
    }

    /// What stands between two pairs.
    fn separator(&self) -> String {
        match self.pairs.first().filter(|(_, pair)| pair.start_position().row > self.node.start_position().row) {
            Some((_, pair)) => format!(",\n{}", self.file.indent_at(pair.start_byte())),
            None => ", ".to_owned(),
        }
    }

    /// The end of the pair with this value.
    fn end_of(&self, value: Node) -> usize {
        let mut ends = self.pairs.iter().map(|(_, pair)| pair.end_byte());
        ends.find(|end| *end >= value.end_byte()).unwrap_or(value.end_byte())
    }

    fn add_after(&self, value: Node, pair: &str) -> Edit {
        Edit::insert(self.end_of(value), self.separator() + &self.quoted(pair))
    }

    /// `None` where a comment would go too.
    fn without(&self, key: &str) -> Option<Edit> {
        let at = self.pairs.iter().position(|pair| pair.0 == key)?;
        let range = match (at.checked_sub(1), self.pairs.get(at + 1)) {
            (Some(before), _) => self.pairs[before].1.end_byte()..self.pairs[at].1.end_byte(),
            (_, Some((_, next))) => self.pairs[at].1.start_byte()..next.start_byte(),
            _ => self.node.start_byte() + 1..self.node.end_byte() - 1,
        };
        (!["#", "//", "/*"].iter().any(|mark| self.file.text[range.clone()].contains(mark)))
            .then(|| Edit::replace(range, ""))
    }

    fn repair(&self, is_root: bool, edits: &mut Vec<Edit>) {
        match (self.get("type"), self.pairs.first()) {
            (Some(kind), _) => self.repair_type(kind, edits),
            (None, None) if is_root => {
                let is_json = self.node.kind() == "dictionary";
                let members = if is_json {
                    r#""type": "object", "properties": {}"#
                } else {
                    r#" type: "object", properties: {} "#
                };
                edits.push(Edit::insert(self.node.start_byte() + 1, members));
            }
            // Without `properties`, the keys may be meant as the parameters.
            (None, Some((_, first))) if is_root && self.get("properties").is_some() => {
                edits.push(Edit::insert(first.start_byte(), self.quoted(r#""type": "object""#) + &self.separator()));
            }
            _ => {}
        }
        self.inner("items").iter().for_each(|items| items.repair(false, edits));
        let Some(table) = self.inner("properties") else { return };
        let properties: Vec<_> = table.pairs.iter().filter_map(|(name, _)| Some((*name, table.inner(name)?))).collect();
        properties.iter().for_each(|(_, property)| property.repair(false, edits));
        self.gather_required(table.node, &properties, edits);
    }

    fn repair_type(&self, kind: Node, edits: &mut Vec<Edit>) {
        let Some(written) = string(self.file, kind) else { return };
        let lowered = written.to_lowercase();
        let Some((right, _)) = TYPES.iter().find(|(own, others)| *own == lowered || others.contains(&&*lowered)) else {
            return;
        };
        edits.extend((*right != written).then(|| Edit::replace(kind.start_byte() + 1..kind.end_byte() - 1, *right)));
        if *right == "array" && self.get("items").or(self.get("prefixItems")).is_none() {
            edits.push(self.add_after(kind, r#""items": {}"#));
        }
    }

    /// The boolean `required` of a property.
    fn flag(&self) -> Option<bool> {
        self.file.code(self.get("required")?).to_lowercase().parse().ok()
    }

    fn gather_required(&self, table: Node, properties: &[(&str, Self)], edits: &mut Vec<Edit>) {
        let list = self.get("required").filter(|_| self.flag().is_none());
        let Some(listed) =
            list.map_or(Some(Vec::new()), |list| matches!(list.kind(), "list" | "array").then(|| children(list)))
        else {
            return;
        };
        let mut names = Vec::new();
        for (name, property) in properties {
            let Some((is_required, removal)) = property.flag().zip(property.without("required")) else { continue };
            edits.push(removal);
            if is_required && listed.iter().all(|own| string(self.file, *own) != Some(name)) {
                names.push(format!("\"{name}\""));
            }
        }
        let names = self.quoted(&names.join(", "));
        edits.extend((!names.is_empty()).then(|| match (list, listed.last()) {
            (_, Some(last)) => Edit::insert(last.end_byte(), format!(", {names}")),
            (Some(list), None) => Edit::insert(list.start_byte() + 1, names),
            (None, _) => self.add_after(table, &format!("\"required\": [{names}]")),
        }));
    }
}
