//! The SDK's version and artifacts in Maven and Gradle builds.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::defaults::crosses;
use crate::contract::Version;
use crate::edit::{self, Edit};
use crate::error::Result;
use crate::finding::Location;
use crate::migrate::{Leftover, Migration};
use crate::project::Pin;
use crate::text::{self, LineIndex};

const MAX_BYTES: u64 = 4 << 20;
const NAMES: [&str; 4] = ["pom.xml", "build.gradle", "build.gradle.kts", "gradle/libs.versions.toml"];
/// Libraries beside which Jackson 3 may meet annotations that are too old for it.
const JACKSON_2_USERS: [&str; 2] = ["com.fasterxml.jackson", "org.springframework.boot"];
/// An artifact of the SDK's group, as a POM, a Gradle script or a version catalog spells it.
static ARTIFACT: LazyLock<Regex> = LazyLock::new(|| {
    let (group, name) = (r"io\.modelcontextprotocol\.sdk", "(mcp[a-z0-9-]*)");
    let between = r#":|</groupId>\s*<artifactId>|["']\s*,\s*name\s*[:=]\s*["']"#;
    Regex::new(&format!(r"{group}(?:{between}){name}|{name}</artifactId>\s*<groupId>{group}"))
        .expect("the pattern is valid")
});

#[derive(Default)]
pub struct BuildFiles(BTreeMap<PathBuf, BuildFile>);

struct BuildFile {
    text: String,
    pins: Vec<Range<usize>>,
}

impl BuildFiles {
    pub fn add_package(&mut self, root: &Path, pins: Vec<Pin>) -> Result<()> {
        for path in NAMES.map(|name| root.join(name)).iter().filter(|path| path.is_file()) {
            self.open(path)?;
        }
        for pin in pins {
            self.open(&pin.file)?;
            self.0.entry(pin.file).and_modify(|file| file.pins.push(pin.range));
        }
        Ok(())
    }

    fn open(&mut self, path: &Path) -> Result<()> {
        if !self.0.contains_key(path) {
            self.0.insert(path.to_owned(), BuildFile { text: text::read(path, MAX_BYTES)?, pins: Vec::new() });
        }
        Ok(())
    }

    pub fn upgrade(&self, versions: &RangeInclusive<Version>, code_uses_jackson_2: bool, migration: &mut Migration) {
        let (to, names) = (*versions.end(), |part: &str| self.0.values().any(|file| file.text.contains(part)));
        let keeps_jackson_2 =
            crosses(versions, Version(1, 0, 0)) && (code_uses_jackson_2 || JACKSON_2_USERS.into_iter().any(names));
        let mut swapped = false;
        for (path, file) in &self.0 {
            let mut edits: Vec<Edit> = file.pins.iter().map(|pin| Edit::replace(pin.clone(), to.to_string())).collect();
            for artifact in ARTIFACT.captures_iter(&file.text).filter_map(|found| found.get(1).or(found.get(2))) {
                match artifact.as_str() {
                    "mcp" if keeps_jackson_2 => {
                        let instead = if names("mcp-json-jackson2") { "mcp-core" } else { "mcp-json-jackson2" };
                        edits.push(Edit::replace(artifact.range(), instead));
                        swapped = true;
                    }
                    "mcp-json" if to >= Version(0, 18, 0) => edits.push(Edit::replace(artifact.range(), "mcp-core")),
                    name if name.starts_with("mcp-spring-") && to >= Version(1, 0, 0) => {
                        migration.leftovers.push(moved_to_spring(file.location(path, artifact.start()), name));
                    }
                    _ => {}
                }
            }
            let changed = edit::apply(&file.text, &edits).filter(|new| *new != file.text);
            migration.changes.extend(changed.map(|new| (path.clone(), new)));
        }
        if swapped {
            let why = "`mcp` brings Jackson 3 from 1.0 on, and the project uses Jackson 2";
            migration.notes.push(format!("{why}: it now depends on `mcp-json-jackson2`, the same SDK on Jackson 2"));
        }
    }
}

impl BuildFile {
    fn location(&self, path: &Path, offset: usize) -> Location {
        let line = LineIndex::new(&self.text).line(offset);
        Location::new(path, line, self.text.lines().nth(line - 1).unwrap_or_default())
    }
}

fn moved_to_spring(at: Location, artifact: &str) -> Leftover {
    let reason = format!("`{artifact}` left the SDK in 1.0, and its successor needs Spring AI 2");
    let help = format!("depend on `org.springframework.ai:{artifact}`, or migrate to java-sdk@0.18.4");
    Leftover::new(at, reason, help)
}
