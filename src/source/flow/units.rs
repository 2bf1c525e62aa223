//! Finds, reads and lowers a package's files as they are needed.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::edit::Changes;
use crate::base::error::Error;
use crate::base::finding::Location;
use crate::base::outcome::Observation;
use crate::base::outcome::gap::Extent;
use crate::machine::ir::Module;
use crate::machine::value::{Site, UnitId};
use crate::source::lang::{lower, python};
use crate::source::skipped::{Cause, Skipped};
use crate::source::{SourceFile, Span, walk};

/// Folders above a file in which an import may start.
pub const MAX_ROOT_DISTANCE: usize = 12;

/// The files in scope, and how to find each by its absolute path.
pub struct Sources<'a> {
    pub in_scope: &'a [Arc<SourceFile>],
    files: FxHashMap<PathBuf, Arc<SourceFile>>,
    overlay: &'a Changes,
    /// The files that only the overlay has.
    unwritten: Vec<PathBuf>,
    working_folder: PathBuf,
    by_name: OnceLock<FxHashMap<OsString, Vec<PathBuf>>>,
}

impl<'a> Sources<'a> {
    pub fn new(in_scope: &'a [Arc<SourceFile>], overlay: &'a Changes, working_folder: PathBuf) -> Self {
        let (files, unwritten, by_name) = Default::default();
        let mut sources = Self { in_scope, files, overlay, unwritten, working_folder, by_name };
        sources.files = in_scope.iter().map(|file| (sources.absolute(&file.path), file.clone())).collect();
        sources.unwritten = overlay.keys().filter(|path| !path.exists()).map(|path| sources.absolute(path)).collect();
        sources
    }

    pub fn named(&self, name: &OsStr) -> Option<&Vec<PathBuf>> {
        let index = || {
            let mut by_name = FxHashMap::<_, Vec<_>>::default();
            for path in self.in_scope.iter().map(|file| self.absolute(&file.path)) {
                by_name.entry(path.file_name().unwrap_or_default().to_owned()).or_default().push(path);
            }
            by_name
        };
        self.by_name.get_or_init(index).get(name)
    }

    pub fn absolute(&self, path: &Path) -> PathBuf {
        walk::absolute(&self.working_folder, path)
    }
}

pub struct Unit {
    pub file: Arc<SourceFile>,
    pub path: PathBuf,
    pub module: Arc<Module>,
}

pub struct Units<'a> {
    pub sources: &'a Sources<'a>,
    /// Imports are not followed out of this folder, except within the file's own package.
    pub root: PathBuf,
    pub all: Vec<Unit>,
    pub skipped: Vec<Skipped>,
    /// Where a limit dropped something.
    pub gaps: Vec<Observation>,
    by_path: FxHashMap<OsString, Option<UnitId>>,
    previews: FxHashMap<OsString, Arc<Module>>,
    /// The files that are not in scope, once they have been read.
    outside: FxHashMap<OsString, Option<Arc<SourceFile>>>,
    /// Paths are kept as plain strings here, which hash much faster.
    listings: FxHashMap<OsString, FxHashSet<OsString>>,
    pub python: python::search::Found,
}

impl<'a> Units<'a> {
    pub fn new(sources: &'a Sources<'a>, root: PathBuf) -> Self {
        let (by_path, previews, outside, listings, python) = Default::default();
        Self {
            sources,
            root,
            all: Vec::new(),
            skipped: Vec::new(),
            gaps: Vec::new(),
            by_path,
            previews,
            outside,
            listings,
            python,
        }
    }

    pub fn add(&mut self, file: Arc<SourceFile>, module: Arc<Module>) -> UnitId {
        self.skipped.extend(module.error_at.map(|offset| Skipped::unparsed(&file, offset)));
        if module.too_deep {
            let (path, limit) = (file.path.display(), lower::MAX_NESTING);
            let why = Error::new(
                format!("{path} nests deeper than the limit of {limit} levels"),
                "split the deepest statement",
            );
            match module.body.is_empty() {
                true => self.skipped.push(Skipped::new(&file.path, why, Cause::Unreadable)),
                false => {
                    self.gaps.push(Extent::Part.at(file.top(), format!("{why}; that code was skipped"), why.next_step))
                }
            }
        }
        let path = self.sources.absolute(&file.path);
        self.by_path.insert(path.clone().into(), Some(self.all.len()));
        self.all.push(Unit { file, path, module });
        self.all.len() - 1
    }

    /// Records that something at `site` was not checked.
    pub fn leave_out(&mut self, site: Site, what: impl Into<String>, next_step: &str) {
        let gap = Extent::Part.at(self.location(site), what, next_step);
        if self.gaps.last() != Some(&gap) {
            self.gaps.push(gap);
        }
    }

    pub fn loaded(&self, path: &Path) -> Option<UnitId> {
        *self.by_path.get(path.as_os_str())?
    }

    pub fn load(&mut self, path: &Path) -> Option<UnitId> {
        if let Some(known) = self.by_path.get(path.as_os_str()) {
            return *known;
        }
        self.by_path.insert(path.into(), None);
        let file = self.read(path)?;
        let module = self.previews.remove(path.as_os_str()).unwrap_or_else(|| lower::file(&file).into());
        Some(self.add(file, module))
    }

    /// The file's code, to decide whether it is needed. That does not make it a unit.
    pub fn preview(&mut self, file: &SourceFile) -> Arc<Module> {
        let path = self.sources.absolute(&file.path);
        match self.loaded(&path) {
            Some(unit) => self.all[unit].module.clone(),
            None => self.previews.entry(path.into()).or_insert_with(|| lower::file(file).into()).clone(),
        }
    }

    pub fn read(&mut self, path: &Path) -> Option<Arc<SourceFile>> {
        if let Some(file) = self.sources.files.get(path) {
            return Some(file.clone());
        }
        if !self.exists(path) {
            return None;
        }
        let shown = path.strip_prefix(&self.sources.working_folder).unwrap_or(path);
        let read = || {
            let file = walk::read(shown, self.sources.overlay);
            file.map_err(|error| self.skipped.push(Skipped::new(shown, error, Cause::Unreadable))).ok().map(Arc::new)
        };
        self.outside.entry(path.into()).or_insert_with(read).clone()
    }

    pub fn exists(&mut self, path: &Path) -> bool {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return false };
        if let Some(names) = self.listings.get(folder.as_os_str()) {
            return names.contains(name);
        }
        let on_disk = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let below = self.sources.unwritten.iter().filter_map(|new| new.strip_prefix(folder).ok());
        let unwritten = below.filter_map(|new| new.iter().next().map(OsString::from));
        self.listings.entry(folder.into()).or_insert(on_disk.chain(unwritten).collect()).contains(name)
    }

    pub fn text(&self, site: Site) -> &str {
        self.all[site.unit].file.text.get(site.at.range()).unwrap_or_default()
    }

    pub fn location(&self, site: Site) -> Location {
        self.all[site.unit].file.location(site.at.range())
    }

    pub fn span(&self, site: Site) -> Span {
        Span { file: self.all[site.unit].file.path.clone(), range: site.at.range() }
    }
}
