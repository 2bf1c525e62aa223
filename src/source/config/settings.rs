//! Every setting of a config file, as its own parser reads it. A value may stand far from its key in the text.

use std::path::Path;

use super::document::{Document, or_default};
use super::{files, properties, yaml};

/// Each dotted key with its value. Nothing for another kind of file, or for one that does not parse.
pub fn settings(path: &Path, text: &str) -> Vec<(String, String)> {
    let flat = |documents: Vec<Document>| {
        let entries = documents.into_iter().flat_map(|document| document.entries);
        entries.map(|entry| (entry.key, or_default(&entry.value).to_owned())).collect()
    };
    match &*extension(path) {
        "yml" | "yaml" | "json" => flat(yaml::parse(&files::without_filters(text)).unwrap_or_default()),
        "properties" => {
            let entries = properties::parse(text).into_iter().flat_map(|document| document.entries);
            let parts = |key: &str, written: &str| {
                let lines = written.lines().map(|line| or_default(line.trim_end_matches('\\')).to_owned());
                lines.map(|line| (key.to_owned(), line)).collect::<Vec<_>>()
            };
            entries.flat_map(|entry| parts(&entry.key, &text[entry.value_at])).collect()
        }
        "toml" => text.parse().map(|table| of_toml("", &toml::Value::Table(table))).unwrap_or_default(),
        "xml" => of_xml(text).unwrap_or_default(),
        _ => Vec::new(),
    }
}

/// Why the file's own parser would refuse it.
pub fn syntax_error(path: &Path, text: &str) -> Option<String> {
    Some(match &*extension(path) {
        "toml" => text.parse::<toml::Table>().err()?.message().to_owned(),
        "xml" => files::parse_xml(text).err()?.to_string(),
        "yml" | "yaml" => yaml::error(&files::without_filters(text))?,
        "json" => serde_json::from_str::<serde_json::Value>(text).err()?.to_string(),
        _ => return None,
    })
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn of_toml(key: &str, value: &toml::Value) -> Vec<(String, String)> {
    match value {
        toml::Value::String(text) => vec![(key.to_owned(), text.clone())],
        toml::Value::Array(items) => items.iter().flat_map(|item| of_toml(key, item)).collect(),
        toml::Value::Table(table) => table.iter().flat_map(|(own, it)| of_toml(&format!("{key}.{own}"), it)).collect(),
        _ => Vec::new(),
    }
}

fn of_xml(text: &str) -> Option<Vec<(String, String)>> {
    let document = files::parse_xml(text).ok()?;
    let setting = |node: roxmltree::Node| {
        let key = node.attribute("name").or(node.attribute("key")).unwrap_or(node.tag_name().name());
        Some((key.to_owned(), or_default(node.text()?).to_owned()))
    };
    Some(document.descendants().filter(roxmltree::Node::is_element).filter_map(setting).collect())
}
