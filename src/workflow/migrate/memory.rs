//! What a migration leaves that the migrated project no longer shows, such as a changed default.
//!
//! A second run sees a project on the new version, and would call it finished. So each such place is stored, and is
//! listed again until its line changes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Request, Work};
use crate::base::error::Result;
use crate::base::paths::RealPath;
use crate::base::store::Store;
use crate::base::text::{self, sha256};
use crate::codemod::migrate::leftovers::Trail;
use crate::codemod::migrate::{Goal, Leftover, Migration};
use crate::codemod::patch::Bounds;
use crate::source::analysis::Analysis;
use crate::source::project::MAX_BUILD_FILE_BYTES;

const DISMISS: &str = "; if the line is right as it is, add a comment to it";

#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// A file that the last patch changes, and the digest of its old text. It tells whether that patch is applied.
    sample: Option<(PathBuf, String)>,
    unpatched: Vec<Item>,
    patched: Vec<Item>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Item {
    file: PathBuf,
    /// Only a digest, since the line may hold a secret.
    line: String,
    reason: String,
    help: String,
    kind: Kind,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Model,
    User,
    Doubt,
}

pub(super) struct Memory {
    name: String,
    items: Vec<Item>,
    sample: Option<(PathBuf, String)>,
}

impl Memory {
    /// `None` for a change of layer, where what is left stays on the old layer and so still shows.
    pub fn of(request: &Request) -> Result<Option<Self>> {
        let Goal::Version(sdk, _) = request.to else { return Ok(None) };
        let roots = Bounds::readable(&request.scope.paths)?;
        let name = format!("migrations/{}.json", sha256(format!("{} {roots:?}", sdk.name())));
        let Record { sample, unpatched, patched } = Store::open()?.load(&name)?.unwrap_or_default();
        let is_old = |(path, old): (PathBuf, String)| read(&path).is_some_and(|text| sha256(text) == old);
        Ok(Some(Self { name, sample: None, items: if sample.is_some_and(is_old) { unpatched } else { patched } }))
    }

    /// Adds the stored places whose lines are still there. Call it before any file is written.
    pub fn recall(&mut self, before: &Analysis, migration: &mut Migration) {
        self.sample = migration.changes.keys().find_map(|path| Some((path.real_or_same(), sha256(read(path)?))));
        let (here, seen) = (Path::new(".").real_or_same(), reasons(migration));
        for Item { file, line, reason, help, kind } in &self.items {
            let source = before
                .files
                .values()
                .find(|it| it.path.file_name() == file.file_name() && it.path.real_or_same() == *file);
            let path = source.map_or(file.strip_prefix(&here).unwrap_or(file), |source| &source.path);
            let Some(text) = read(path).filter(|_| !seen.contains(&(path.to_owned(), reason.clone()))) else {
                continue;
            };
            for code in text.lines().map(str::trim).filter(|code| sha256(code) == *line) {
                let start = code.as_ptr().addr() - text.as_ptr().addr();
                let mut left = Leftover::in_text(path, &text, start, reason, format!("{help}{DISMISS}"));
                left.at = source.map_or(left.at, |source| source.location(start..start + code.len()));
                let list = match kind {
                    Kind::Model => &mut migration.leftovers,
                    Kind::User => &mut migration.left_to_user,
                    Kind::Doubt => &mut migration.doubts,
                };
                list.extend((!list.contains(&left)).then_some(left));
            }
        }
    }

    /// `again` gives what a second run would find by itself.
    pub fn keep(self, before: &Analysis, work: &Work, is_built: bool, again: impl FnOnce() -> Migration) -> Result<()> {
        let trail = Trail::new(before, &work.after);
        let mut open: Vec<_> = work.leftovers.iter().map(|left| (left.clone(), Kind::Model)).collect();
        open.extend(work.left_to_user.iter().map(|left| (trail.follow(left).0, Kind::User)));
        open.extend(work.doubts.iter().filter(|_| !is_built).map(|left| (trail.follow(left).0, Kind::Doubt)));
        let seen = if open.is_empty() { BTreeSet::new() } else { reasons(&again()) };
        open.retain(|(left, _)| !seen.contains(&(left.at.file.clone(), left.reason.clone())));
        let item = |(left, kind): (Leftover, Kind)| Item {
            file: left.at.file.real_or_same(),
            line: sha256(left.at.code.lines().next().unwrap_or_default().trim()),
            help: left.help.trim_end_matches(DISMISS).to_owned(),
            reason: left.reason,
            kind,
        };
        let store = Store::open()?;
        if open.is_empty() && self.items.is_empty() {
            return store.remove(&self.name);
        }
        let changed = work.changes.keys().find_map(|path| before.files.get(path));
        let sample = self.sample.or(changed.map(|file| (file.path.real_or_same(), sha256(&file.text))));
        store.save(&self.name, &Record { sample, unpatched: self.items, patched: open.into_iter().map(item).collect() })
    }
}

fn reasons(migration: &Migration) -> BTreeSet<(PathBuf, String)> {
    let all = migration.leftovers.iter().chain(&migration.left_to_user).chain(&migration.doubts);
    all.map(|left| (left.at.file.clone(), left.reason.clone())).collect()
}

fn read(path: &Path) -> Option<String> {
    text::read(path, MAX_BUILD_FILE_BYTES).ok()
}
