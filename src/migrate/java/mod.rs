//! From one version of the Java SDK to a later one.

mod build_files;
mod defaults;
mod draft;
mod handler;
mod repair;
mod splice;
mod template;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use tree_sitter::Tree;

use self::build_files::BuildFiles;
use self::defaults::crosses;
use self::draft::Goal;
use super::{Leftover, Migration};
use crate::contract::{Sdk, Version};
use crate::edit::{self, Changes, Edit};
use crate::error::{Error, Result};
use crate::flow::api::java::{is_part_of_sdk, mentions_sdk};
use crate::flow::java_types::{Members, Types};
use crate::project::{Projects, known_releases};
use crate::source::java_imports::JavaImports;
use crate::source::{SourceFile, walk};

const OLDEST: Version = Version(0, 7, 0);
const JACKSON_2_PACKAGES: [&str; 4] =
    ["com.fasterxml.jackson.databind", "com.fasterxml.jackson.core", ".jackson2.", "com.networknt.schema"];
const VALIDATION_NOTE: &str = "java-sdk 2 checks arguments against the input schema; `validateToolInputs(false)` keeps \
    the old answers, and can go once the schemas are right. A schema that is not valid JSON Schema now stops the \
    server at start";

/// The edits that repair just the uses that `version` lacks. A use with no sure repair stays as it is.
pub fn repair(file: &SourceFile, tree: &Tree, version: Version) -> Vec<Edit> {
    repair::repair_file(&Types::new(file, tree, None), Goal { version, written_for: None }).0
}

/// `files` are the Java files in scope. `to` is `None` for the newest version.
pub fn upgrade(files: &[&SourceFile], projects: &Projects, to: Option<Version>) -> Result<Migration> {
    let newest = known_releases(Sdk::JavaSdk).last().unwrap_or(OLDEST);
    let to = to.unwrap_or(newest);
    let tests = tests_of(files, projects)?;
    let files: Vec<&SourceFile> = files.iter().copied().chain(tests.iter().map(Arc::as_ref)).collect();
    let trees: Vec<Tree> = files.par_iter().map(|file| file.parse()).collect();
    let mut members = Members::default();
    for (file, tree) in files.iter().zip(&trees) {
        members.add(file, tree, &JavaImports::of(file, tree));
    }

    let (mut migration, mut builds, mut oldest) = (Migration::default(), BuildFiles::default(), None);
    for (file, tree) in files.iter().zip(&trees).filter(|(file, _)| mentions_sdk(file)) {
        let types = Types::new(file, tree, Some(&members));
        if is_part_of_sdk(&types) {
            continue;
        }
        let from = starting_version(file, projects, to)?;
        oldest = Some(oldest.map_or(from, |oldest: Version| oldest.min(from)));
        let pins = projects.pins(&file.path, &file.text, Sdk::JavaSdk);
        if pins.is_empty() {
            note(&mut migration, format!("no build file here names the SDK's version: set it to {to} yourself"));
        }
        if let Some(root) = projects.package_root(&file.path) {
            builds.add_package(&root, pins)?;
        }
        upgrade_file(&types, from, to, &mut migration);
    }
    let from = oldest.ok_or_else(|| {
        Error::new(
            "no file here uses the Java SDK",
            "name a project that imports io.modelcontextprotocol, 0.7 or later",
        )
    })?;
    let uses_jackson_2 = files.iter().any(|file| {
        let text = migration.changes.get(&file.path).unwrap_or(&file.text);
        JACKSON_2_PACKAGES.iter().any(|package| text.contains(package))
    });
    builds.upgrade(&(from..=to), uses_jackson_2, &mut migration);
    if to > newest {
        migration.notes.push(format!("mcpfix knows the Java SDK up to {newest}; later changes are not migrated"));
    }
    Ok(migration)
}

/// A build compiles its tests too, though a walk leaves them out.
fn tests_of(files: &[&SourceFile], projects: &Projects) -> Result<Vec<Arc<SourceFile>>> {
    let roots: BTreeSet<PathBuf> = files.iter().filter_map(|file| projects.package_root(&file.path)).collect();
    let folders: Vec<PathBuf> = roots.iter().map(|root| root.join("src/test/java")).filter(|it| it.is_dir()).collect();
    let named: BTreeSet<&PathBuf> = files.iter().map(|file| &file.path).collect();
    Ok(walk::load(&folders, &Changes::new())?.files.into_iter().filter(|test| !named.contains(&test.path)).collect())
}

fn starting_version(file: &SourceFile, projects: &Projects, to: Version) -> Result<Version> {
    let (path, from) = (file.path.display(), projects.target(&file.path, &file.text, Sdk::JavaSdk));
    let is_pinned = !projects.pins(&file.path, &file.text, Sdk::JavaSdk).is_empty();
    let framework = ["org.springframework.ai", "org.noear"]
        .into_iter()
        .find(|group| !is_pinned && from.version != to && projects.depends_on(&file.path, group) == Some(true));
    if let Some(group) = framework {
        let next_step = "upgrade that framework, then run `mcpfix fix --offline` to repair what no longer compiles";
        return Err(Error::new(format!("{path} gets the Java SDK through {group}, which sets its version"), next_step));
    }
    if to < OLDEST || (to < from.version && !from.assumed) {
        let title = format!("{path} is on java-sdk {}, and {to} is older", from.version);
        return Err(Error::new(title, "name a later version; mcpfix does not downgrade"));
    }
    Ok(from.version.min(to))
}

fn upgrade_file(types: &Types, from: Version, to: Version, migration: &mut Migration) {
    let file = types.file;
    let (mut edits, leftovers) =
        repair::repair_file(types, Goal { version: to, written_for: (from < to).then_some(from) });
    migration.leftovers.extend(leftovers);
    if crosses(&(from..=to), Version(0, 11, 0)) {
        edits.extend(defaults::complete_raw_builders(types));
    }
    if crosses(&(from..=to), Version(2, 0, 0)) {
        let switches = defaults::keep_inputs_unvalidated(types);
        if !switches.is_empty() {
            note(migration, VALIDATION_NOTE.to_owned());
        }
        edits.extend(switches);
    }
    match edit::apply(&file.text, &edits) {
        Some(text) => migration.changes.extend((text != file.text).then(|| (file.path.clone(), text))),
        None => {
            let at = file.location(edits[0].range.clone());
            migration.leftovers.push(Leftover::new(at, "the steps for this file overlap", "migrate it by hand"));
        }
    }
}

fn note(migration: &mut Migration, text: String) {
    if !migration.notes.contains(&text) {
        migration.notes.push(text);
    }
}
