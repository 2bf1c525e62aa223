//! package.json, and the lock files of npm, pnpm, Yarn and Bun.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::dependency::{Constraint, Dependency, Role};
use super::files::Files;
use crate::base::syntax::Language;
use crate::source::contract::{Sdk, Version};

pub const MANIFEST: &str = "package.json";
/// Starts the name of each dependency, since PyPI has some of the same names.
const REGISTRY: &str = "npm:";
const LOCKS: [&str; 5] = ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"];
/// How far below its root a workspace is searched for packages.
const MAX_MEMBER_DEPTH: usize = 4;

pub fn declared(files: &Files, folder: &Path) -> Vec<Dependency> {
    let path = folder.join(MANIFEST);
    let manifest: Value =
        files.read(&path).and_then(|text| files.parsed(&path, serde_json::from_str(&text))).unwrap_or_default();
    let mut all = Vec::new();
    for (section, role) in
        [("dependencies", Role::Plain), ("peerDependencies", Role::Plain), ("devDependencies", Role::Aside)]
    {
        all.extend(manifest[section].as_object().into_iter().flatten().map(|(name, range)| Dependency {
            name: format!("{REGISTRY}{name}"),
            constraint: constraint(range.as_str().unwrap_or_default()),
            pin: None,
            managed: false,
            role,
        }));
    }
    all
}

/// From `^1.2`, `~1.2`, `1.x`, `>=1.2 <2` or a version. Of alternatives, the last counts.
fn constraint(range: &str) -> Constraint {
    let range = range.rsplit('|').next().unwrap_or(range).trim().trim_start_matches(['=', 'v']);
    let start = range.trim_end_matches(['x', 'X', '*', '.']);
    match (range.strip_prefix("^0."), range.chars().next()) {
        (Some(rest), _) => Constraint::poetry(&format!("~0.{rest}")),
        (_, Some('^' | '~')) => Constraint::poetry(start.split('-').next().unwrap_or(start)),
        (_, Some('<' | '>')) => Constraint::pep440(&range.replace(" <", ",<")),
        (_, Some('0'..='9')) if start.matches('.').count() < 2 => Constraint::pep440(&format!("=={start}.*")),
        (_, Some('0'..='9')) => Constraint::Exact(range.to_owned()),
        _ => Constraint::Any,
    }
}

/// The versions that are locked, and then the one that is installed.
pub fn resolved(files: &Files, folder: &Path, names: &[String]) -> Vec<(Sdk, Version)> {
    let has = |name: &&str| names.iter().any(|present| present == name);
    let locks: Vec<String> = LOCKS.into_iter().filter(has).filter_map(|name| files.read(&folder.join(name))).collect();
    let mut found = Vec::new();
    for sdk in Sdk::of_language(Language::TypeScript) {
        for name in sdk.about().packages.iter().filter_map(|name| name.strip_prefix(REGISTRY)) {
            let installed =
                has(&"node_modules").then(|| files.read(&folder.join("node_modules").join(name).join(MANIFEST)));
            let installed = installed.flatten().and_then(|text| serde_json::from_str::<Value>(&text).ok());
            let installed = installed.and_then(|manifest| manifest["version"].as_str()?.parse().ok());
            found.extend(
                locks.iter().flat_map(|lock| locked(lock, name)).chain(installed).map(|version| (sdk, version)),
            );
        }
    }
    found
}

/// Lock files are large, and each format has the version in an entry's key or on the line after it, so they are not
/// parsed. npm's own copy of the package comes first, and then the newest.
fn locked(lock: &str, name: &str) -> Vec<Version> {
    let mut found = Vec::new();
    for at in memchr::memmem::find_iter(lock.as_bytes(), name) {
        let (before, mut lines) = (&lock[..at], lock[at + name.len()..].lines());
        let (rest, next) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default().trim_start());
        let is_whole =
            before.ends_with(['"', '\'', ' ', '\n']) || before.ends_with("node_modules/") || before.ends_with(" /");
        let is_key = rest.starts_with('@') || rest.starts_with("\": {");
        let below = next.trim_start_matches('"').strip_prefix("version").filter(|_| is_key);
        let version = below.map(|own| own.trim_start_matches(['"', ':', ' '])).or(rest.strip_prefix(['@', '/']));
        let version = version.and_then(|own| own.parse::<Version>().ok()).filter(|_| is_whole);
        found.extend(version.map(|version| (before.ends_with("\"node_modules/"), version)));
    }
    // A tool may have written npm's file on one line, or in another order.
    if found.is_empty() && lock.starts_with('{') && lock.contains(&format!("node_modules/{name}\"")) {
        let parsed: Value = serde_json::from_str(lock).unwrap_or_default();
        let version = parsed["packages"][format!("node_modules/{name}")]["version"].as_str();
        return version.and_then(|own| own.parse().ok()).into_iter().collect();
    }
    found.sort_unstable_by(|a, b| b.cmp(a));
    found.into_iter().map(|(_, version)| version).collect()
}

fn manifest(folder: &Path) -> Option<Value> {
    let text = crate::base::text::read(&folder.join(MANIFEST), super::MAX_BUILD_FILE_BYTES).ok()?;
    serde_json::from_str(&text).ok()
}

/// The folders of the packages in the workspace around `package`, by their names.
pub fn workspace_members(package: &Path) -> FxHashMap<String, PathBuf> {
    let is_root = |folder: &&Path| {
        folder.join("pnpm-workspace.yaml").exists()
            || manifest(folder).is_some_and(|own| own.get("workspaces").is_some())
    };
    let in_repository =
        package.ancestors().position(|folder| folder.join(".git").exists()).map_or(usize::MAX, |at| at + 1);
    let Some(root) = package.ancestors().take(in_repository).find(is_root) else { return FxHashMap::default() };
    let mut walk = ignore::WalkBuilder::new(root);
    walk.max_depth(Some(MAX_MEMBER_DEPTH)).filter_entry(|entry| entry.file_name() != "node_modules");
    let folders = walk.build().flatten().filter(|entry| entry.file_name() == MANIFEST);
    let named = |file: ignore::DirEntry| {
        let folder = file.path().parent()?;
        Some((manifest(folder)?["name"].as_str()?.to_owned(), folder.to_owned()))
    };
    folders.filter_map(named).collect()
}
