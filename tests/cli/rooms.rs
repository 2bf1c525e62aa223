//! The layout that docs/architecture.md describes.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// Each room, with those that it may import besides `base`.
const ROOMS: [(&str, &[&str]); 9] = [
    ("base", &[]),
    ("cli", &["codemod", "provider", "rules", "source", "wire", "workflow"]),
    ("codemod", &["rules", "source"]),
    ("machine", &[]),
    ("provider", &[]),
    ("rules", &[]),
    ("source", &["machine"]),
    ("wire", &["rules"]),
    ("workflow", &["codemod", "provider", "rules", "source", "wire"]),
];

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// Each Rust file of the room, by its path below `src`.
fn files(room: &str) -> Vec<(PathBuf, String)> {
    let paths = ignore::Walk::new(source().join(room)).map(|entry| entry.unwrap().into_path());
    let read = |path: PathBuf| (path.strip_prefix(source()).unwrap().to_owned(), fs::read_to_string(&path).unwrap());
    paths.filter(|path| path.extension().is_some_and(|end| end == "rs")).map(read).collect()
}

#[track_caller]
fn assert_nowhere(room: &str, pattern: &str) {
    let pattern = Regex::new(pattern).unwrap();
    let found =
        |(path, text): &(PathBuf, String)| Some(format!("{}: {}", path.display(), pattern.find(text)?.as_str()));
    assert_eq!(files(room).iter().filter_map(found).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn there_are_nine_rooms_and_each_says_what_it_is_for() {
    let mut entries: Vec<_> = fs::read_dir(source()).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    entries.retain(|name| name != "main.rs");
    entries.sort();
    assert_eq!(entries, ROOMS.map(|(room, _)| room));
    for (room, _) in ROOMS {
        assert!(fs::read_to_string(source().join(room).join("mod.rs")).unwrap().starts_with("//! "), "{room}");
    }
}

#[test]
fn a_room_imports_only_what_its_row_allows() {
    for (room, allowed) in ROOMS {
        let others = ROOMS.map(|(other, _)| other).into_iter();
        let forbidden: Vec<_> =
            others.filter(|other| ![room, "base"].contains(other) && !allowed.contains(other)).collect();
        // A group right after `crate::` could hide a room, and so could a way up from the room's own top.
        assert_nowhere(room, &format!(r"crate::(\{{|({})\b)", forbidden.join("|")));
        for (path, text) in files(room) {
            let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            assert!(!code.contains(&"super::".repeat(depth)), "{}", path.display());
        }
    }
}

#[test]
fn the_machine_names_no_language_and_no_sdk() {
    assert_nowhere("machine", r"(?i)python|java|typescript|\blanguage::|fastmcp|spring|quarkus|solon|lombok|\bmcp\b");
}

/// A `match` is allowed, since the compiler asks for its new case. A comparison gives a new language some old branch.
#[test]
fn the_flow_asks_for_facts_and_compares_no_language() {
    assert_nowhere(
        "source/flow",
        r"\bis_(java|python|typescript)\b|[=!]= Language::|\(Language::(Java|Python|TypeScript)",
    );
}

#[test]
fn only_the_command_line_knows_the_terminal() {
    for room in ["workflow", "codemod", "source", "rules", "machine"] {
        assert_nowhere(room, r"\be?print(ln)?!|\b(clap|indicatif|anstream|anstyle)::");
    }
}

#[test]
fn rules_read_and_write_nothing() {
    assert_nowhere("rules", r"\b(fs|io|net|process|env)::|text::read");
}
