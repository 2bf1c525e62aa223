//! Findings that a project has accepted for now. They are known by their code, so they may move within a file.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::finding::Finding;
use crate::base::paths::RealPath;
use crate::base::{output, secrets, text};

const VERSION: u64 = 1;
const MAX_BYTES: u64 = 64 << 20;
const CODE_CHARS: usize = 300;
const WRITE_AGAIN: &str = "write it again with `mcpfix check --write-baseline FILE`";

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u64,
    accepted: Vec<Entry>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    /// From the baseline's folder, with forward slashes.
    file: String,
    rule: String,
    code: String,
    tools: Vec<String>,
}

impl Entry {
    fn of(finding: &Finding, folder: &Path) -> Option<Self> {
        let at = finding.at.as_ref()?;
        let code = text::one_line(&at.code).chars().take(CODE_CHARS).collect();
        let mut tools = finding.tools.clone();
        tools.sort();
        Some(Self { file: relative(&at.file, folder), rule: finding.rule.to_owned(), code, tools })
    }

    /// Leaves out what a formatter changes: white space, the kind of quote and trailing commas.
    fn key(&self) -> (String, String, String) {
        let code = self.code.chars().filter(|c| !matches!(c, ' ' | '"' | '\'' | ',')).collect();
        (self.file.clone(), self.rule.clone(), code)
    }

    /// The code, and whether its end was cut off.
    fn open_ended_code(&self) -> (&str, bool) {
        let is_cut = self.code.chars().count() == CODE_CHARS || self.code.ends_with('…');
        (if is_cut { self.code.trim_end_matches(['…', '*']) } else { &self.code }, is_cut)
    }
}

pub struct Baseline {
    folder: PathBuf,
    accepted: Vec<Entry>,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        let invalid = |cause| Error::new(format!("{} is not a baseline: {cause}", path.display()), WRITE_AGAIN);
        let json: serde_json::Value = serde_json::from_str(&text::read(path, MAX_BYTES)?).map_err(invalid)?;
        if let Some(version) = json["version"].as_u64().filter(|version| *version != VERSION) {
            let title = format!("{} is a baseline of version {version}, not {VERSION}", path.display());
            return Err(Error::new(title, format!("update mcpfix, or {WRITE_AGAIN}")));
        }
        Ok(Self { folder: folder_of(path), accepted: Stored::deserialize(json).map_err(invalid)?.accepted })
    }

    /// Replaces only an older baseline, so that a slip on the command line costs no source file.
    pub fn write(path: &Path, findings: &[Finding]) -> Result<()> {
        output::Kind::Baseline.may_replace(path, &[])?;
        let folder = folder_of(path);
        let mut accepted: Vec<_> = findings.iter().filter_map(|finding| Entry::of(finding, &folder)).collect();
        accepted.sort();
        let json = serde_json::to_string_pretty(&Stored { version: VERSION, accepted }).expect("entries are strings");
        output::write(path, &(json + "\n"))
    }

    /// Removes the accepted findings. Each entry accepts one, so a copy of an old fault is new.
    pub fn subtract(&self, findings: &mut Vec<Finding>) {
        let mut unused = self.accepted.clone();
        // What is masked depends on the release and on the environment, so equal code may be masked in other places.
        let masked_otherwise = |a: &Entry, b: &Entry| secrets::may_be_equal([a, b].map(Entry::open_ended_code));
        accept(findings, &self.folder, &mut unused, Entry::key, |_, _| true);
        accept(findings, &self.folder, &mut unused, |entry| (entry.file.clone(), entry.rule.clone()), masked_otherwise);
    }
}

/// Takes out each finding together with an entry that has its `key` and `fits` it.
fn accept<K: Hash + Eq>(
    findings: &mut Vec<Finding>,
    folder: &Path,
    entries: &mut Vec<Entry>,
    key: impl Fn(&Entry) -> K,
    fits: impl Fn(&Entry, &Entry) -> bool,
) {
    let mut unused: HashMap<K, Vec<Entry>> = HashMap::new();
    for entry in entries.drain(..) {
        unused.entry(key(&entry)).or_default().push(entry);
    }
    // Equal tools first, so that of two equal statements the one in a new tool is the one reported.
    for same_tools in [true, false] {
        findings.retain(|finding| {
            let Some(entry) = Entry::of(finding, folder) else { return true };
            let Some(candidates) = unused.get_mut(&key(&entry)) else { return true };
            let found =
                candidates.iter().position(|old| (!same_tools || old.tools == entry.tools) && fits(old, &entry));
            found.map(|index| candidates.swap_remove(index)).is_none()
        });
    }
    entries.extend(unused.into_values().flatten());
}

fn folder_of(file: &Path) -> PathBuf {
    Path::new(".").join(file).parent().unwrap_or(Path::new(".")).real_or_same()
}

fn relative(file: &Path, folder: &Path) -> String {
    let file = file.real_or_same();
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let parts = up.chain(file.components().skip(shared)).map(|part| part.as_os_str().to_string_lossy());
    parts.collect::<Vec<_>>().join("/")
}
