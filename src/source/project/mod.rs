//! Which SDK versions a source file runs on, from the lock and build files of its package.

mod dependency;
mod files;
mod folder;
mod gradle;
mod imports;
mod jbang;
mod lock;
mod maven;
mod npm;
mod properties;
mod python;
mod spanned;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

pub use dependency::{Constraint, Dependency, Pin, Role};
pub use files::MAX_BUILD_FILE_BYTES;
pub use npm::workspace_members;

use self::files::Files;
use self::folder::Folder;
use crate::base::edit::Changes;
use crate::base::error::Result;
use crate::base::syntax::Language;
use crate::source::SourceFile;
use crate::source::contract::{Sdk, Target, Version};
use crate::source::sdk::Base;

const EVERY: Range<Version> = Version(0, 0, 0)..Version(u32::MAX, 0, 0);

type Slot = Arc<OnceLock<Arc<Folder>>>;

pub struct OpenRange {
    pub pin: Pin,
    /// The other open ranges of the SDK: for other platforms, or in a second file.
    pub others: Vec<Pin>,
    /// A lock file was made from this range.
    pub is_locked: bool,
}

/// Reads each package's files once. Shared between threads.
pub struct Projects<'a> {
    overrides: &'a [(Sdk, Version)],
    files: Files<'a>,
    folders: Mutex<FxHashMap<(PathBuf, Language), Slot>>,
}

impl<'a> Projects<'a> {
    /// `overlay` is read in place of the files on disk.
    pub fn new(overrides: &'a [(Sdk, Version)], overlay: &'a Changes) -> Self {
        Self { overrides, files: Files::new(overlay), folders: Mutex::default() }
    }

    /// The user's word, else the lock and build files, else the newest version that the file's own code suits.
    pub fn target(&self, source: &SourceFile, sdk: Sdk) -> Target {
        let (file, text) = (&*source.path, &*source.text);
        let exact = |version| Target { sdk, version, assumed: false };
        if let Some(version) = self.given(sdk).or((!sdk.is_library()).then(Version::default)) {
            return exact(version);
        }
        let declared = self.declarations(file, text, sdk);
        let constraint = declared.iter().map(|dependency| &dependency.constraint).find(|it| **it != Constraint::Any);
        let constraint = constraint.unwrap_or(&Constraint::Any);
        // In Python a constraints file narrows a range, where in Java a BOM gives way to it.
        let limits = || declared.iter().filter(|it| it.managed && source.language == Language::Python);
        let allows =
            |version: &Version| constraint.allows(*version) && limits().all(|it| it.constraint.allows(*version));
        // A range in one file is often pinned in another; a lock that the range does not allow is out of date.
        let pinned = declared.iter().filter_map(|dependency| dependency.constraint.exact());
        let locked = std::iter::once_with(|| self.locked(file, text, sdk)).flatten();
        let known = constraint.exact().or_else(|| locked.chain(pinned).find(allows));
        if let Some(version) = known {
            return exact(version);
        }
        if declared.iter().all(|dependency| dependency.constraint == Constraint::Any)
            && let Some(brought) = self.brought(source, sdk)
        {
            return brought;
        }
        let suited = self.suited(source, sdk);
        let allowed = sdk.releases().chain(constraint.bounds()).filter(allows);
        let best = allowed.max_by_key(|version| (suited.contains(version), *version));
        Target { sdk, version: best.or(sdk.releases().last()).unwrap_or_default(), assumed: true }
    }

    /// Each place in the package's build files, or in the file's own header, that gives the SDK's version.
    pub fn pins(&self, file: &Path, text: &str, sdk: Sdk) -> Vec<Pin> {
        let mut pins: Vec<Pin> = self.declarations(file, text, sdk).into_iter().filter_map(|it| it.pin).collect();
        pins.sort_by(|a, b| (&a.file, a.range.start).cmp(&(&b.file, b.range.start)));
        pins.dedup();
        pins
    }

    /// All that is declared for the environment that has the file's SDK.
    pub fn requirements(&self, file: &Path, text: &str) -> Vec<Dependency> {
        let with_sdk = |all: &[Dependency]| all.iter().any(|it| it.sdk().is_some()).then(|| all.to_vec());
        let in_package = || self.packages(file).find_map(|folder| with_sdk(folder.declared(&self.files)));
        with_sdk(&in_header(file, text)).or_else(in_package).unwrap_or_default()
    }

    /// Whether the name of a dependency of the file's package holds `part`. `None` with no build file.
    /// A Java dependency's name is `group:artifact`.
    pub fn depends_on(&self, file: &Path, part: &str) -> Option<bool> {
        let holds = |dependency: &Dependency| !dependency.managed && dependency.name.contains(part);
        Some(self.packages(file).next()?.declared(&self.files).iter().any(holds))
    }

    /// Whether this is the newest major version of the dependency that the file's package allows.
    pub fn has_major(&self, file: &Path, name: &str, major: u32) -> bool {
        let reaches = |it: &Dependency, major| it.constraint.reaches(Version(major, 0, 0));
        self.declared(file).iter().any(|it| it.name == name && reaches(it, major) && !reaches(it, major + 1))
    }

    /// The names of the dependencies that the usual build of the file's package ships.
    pub fn shipped(&self, file: &Path) -> Vec<String> {
        let Some(package) = self.packages(file).next() else { return Vec::new() };
        let shipped = package.declared(&self.files).iter().filter(|it| !it.managed && it.role == Role::Plain);
        shipped.map(|it| it.name.clone()).collect()
    }

    /// Where the file's package or header lets an installer take `next`, or a later version of the SDK.
    pub fn open_range(&self, source: &SourceFile, sdk: Sdk, next: Version) -> Option<OpenRange> {
        let declared = self.declarations(&source.path, &source.text, sdk);
        let (pin, own) = declared.iter().filter(|it| !it.managed).find_map(|it| Some((it.pin.clone()?, it)))?;
        let caps = |it: &Dependency| !it.constraint.reaches(next);
        let is_beside = |it: &&Dependency| it.pin.as_ref().is_none_or(|other| other.file == pin.file);
        let is_capped_by_framework = Sdk::all().any(|framework| match framework.about().base {
            Some(Base::Follows { sdk: base, own, needs }) if (base, needs) == (sdk, next) => {
                self.declarations(&source.path, &source.text, framework).iter().any(|it| !it.constraint.reaches(own))
            }
            _ => false,
        });
        if caps(own) || declared.iter().filter(is_beside).any(caps) || is_capped_by_framework {
            return None;
        }
        let is_locked = pin.file != source.path && self.folders(&source.path).any(|folder| folder.has_lock());
        // A lock or a second file holds where the project is run from its folder, and not where it is installed.
        let is_installed = || python::is_installed(&self.files, &pin.file);
        let open = declared.iter().filter(|it| !it.managed && !caps(it)).filter_map(|it| it.pin.clone());
        let mut others: Vec<Pin> = open.filter(|other| *other != pin).collect();
        others.sort_by(|a, b| (&a.file, a.range.start).cmp(&(&b.file, b.range.start)));
        others.dedup();
        (!(is_locked || declared.iter().any(caps)) || is_installed()).then_some(OpenRange { pin, others, is_locked })
    }

    /// The text of any file, as it would be with the overlay written. `None` if there is no such file.
    pub fn text_of(&self, path: &Path) -> Option<Result<String>> {
        self.files.text_of(path)
    }

    /// Every dependency of the file's package, with those that only set a version.
    pub fn declared(&self, file: &Path) -> Vec<Dependency> {
        self.packages(file).next().map_or_else(Vec::new, |package| package.declared(&self.files).to_vec())
    }

    /// From the file's folder up to the root of its repository.
    pub fn folders_above(&self, file: &Path) -> Vec<PathBuf> {
        self.folders(file).map(|folder| folder.path.clone()).collect()
    }

    /// The names in a folder, sorted.
    pub fn names_in(&self, folder: &Path) -> Vec<String> {
        self.files.list(folder)
    }

    /// Whether the package depends on a framework that brings the SDK.
    pub fn has_framework_for(&self, file: &Path, sdk: Sdk) -> bool {
        let brings = |it: &Dependency| !it.managed && bringers(sdk).any(|(framework, _)| it.sdk() == Some(framework));
        self.packages(file).next().is_some_and(|package| package.declared(&self.files).iter().any(brings))
    }

    /// Whether the package depends on a framework that has its own classes under the SDK's names.
    pub fn has_other_edition(&self, file: &Path, sdk: Sdk) -> bool {
        Sdk::all().any(|framework| match framework.about().base {
            Some(Base::Replaces { sdk: own, part }) => own == sdk && self.depends_on(file, part) == Some(true),
            _ => false,
        })
    }

    /// The folder of the nearest build file. For a relative `file`, the current folder is the empty path.
    pub fn package_root(&self, file: &Path) -> Option<PathBuf> {
        self.packages(file).next().map(|folder| folder.path.clone())
    }

    /// A note for each build file that was needed and could not be read.
    pub fn take_notes(&self) -> Vec<String> {
        self.files.take_problems()
    }

    fn given(&self, sdk: Sdk) -> Option<Version> {
        self.overrides.iter().rfind(|(named, _)| *named == sdk).map(|(_, version)| *version)
    }

    /// The nearest declarations of the SDK. Those that put it on the path come before those that manage its version.
    fn declarations(&self, file: &Path, text: &str, sdk: Sdk) -> Vec<Dependency> {
        let of_sdk = |all: &[Dependency]| {
            let mut found: Vec<_> = all.iter().filter(|dependency| dependency.sdk() == Some(sdk)).cloned().collect();
            found.sort_by_key(|dependency| (dependency.role == Role::Aside, dependency.managed));
            (!found.is_empty()).then_some(found)
        };
        // A Java module inherits through its build, not from whatever lies above it.
        let reach = if Language::of(file) == Some(Language::Java) { 1 } else { usize::MAX };
        let mut packages = self.packages(file).take(reach);
        let in_header = of_sdk(&in_header(file, text));
        in_header.unwrap_or_else(|| {
            let mut found = packages.find_map(|folder| of_sdk(folder.declared(&self.files))).unwrap_or_default();
            let of_workspace = |it: &Dependency| it.role == Role::Override { in_members: true };
            let outer = packages.filter_map(|folder| of_sdk(folder.declared(&self.files)));
            found.extend(outer.flatten().find(of_workspace));
            let overriding = found.iter().rfind(|it| matches!(it.role, Role::Override { .. }));
            if let Some(constraint) = overriding.map(|it| it.constraint.clone()) {
                found.iter_mut().for_each(|it| it.constraint = constraint.clone());
            }
            found
        })
    }

    /// The nearest lock's versions. A script with a header has an environment of its own.
    fn locked(&self, file: &Path, text: &str, sdk: Sdk) -> Vec<Version> {
        if python::in_script(file, text).iter().any(|dependency| dependency.sdk().is_some()) {
            return Vec::new();
        }
        let mut versions = self.folders(file).map(|folder| folder.resolved(&self.files, sdk));
        versions.find(|versions| !versions.is_empty()).unwrap_or_default()
    }

    /// The version of `sdk` that a framework of the package brings.
    fn brought(&self, source: &SourceFile, sdk: Sdk) -> Option<Target> {
        bringers(sdk).find_map(|(framework, brings)| {
            let declared = self.declarations(&source.path, &source.text, framework);
            if declared.is_empty() && self.given(framework).is_none() {
                return None;
            }
            let own = self.target(source, framework);
            let spelt = declared.into_iter().find_map(|dependency| match dependency.constraint {
                Constraint::Exact(spelt) if spelt.parse() == Ok(own.version) => Some(spelt),
                _ => None,
            });
            Some(Target { sdk, version: brings(&spelt.unwrap_or_else(|| own.version.to_string()))?, ..own })
        })
    }

    /// A framework and the SDK that it follows bound each other, where a package has both.
    fn suited(&self, source: &SourceFile, sdk: Sdk) -> Range<Version> {
        for framework in Sdk::all() {
            let Some(Base::Follows { sdk: base, own, needs }) = framework.about().base else { continue };
            let is_imported = || framework.about().imports.iter().any(|root| source.semantics().imports_under(root));
            if sdk == base && (self.given(framework).is_some() || is_imported()) {
                let is_later = self.target(source, framework).version >= own;
                return if is_later { needs..EVERY.end } else { EVERY.start..needs };
            }
            if sdk == framework && self.stays_below(&source.path, &source.text, base, needs) {
                return EVERY.start..own;
            }
        }
        imports::suited(sdk, source)
    }

    fn stays_below(&self, file: &Path, text: &str, sdk: Sdk, floor: Version) -> bool {
        let reaches = |it: &Dependency| sdk.releases().any(|known| known >= floor && it.constraint.allows(known));
        self.given(sdk).map_or_else(|| !self.declarations(file, text, sdk).iter().all(reaches), |given| given < floor)
    }

    fn packages(&self, file: &Path) -> impl Iterator<Item = Arc<Folder>> {
        self.folders(file).filter(|folder| folder.is_package())
    }

    /// From the file's folder up to the root of its repository. Each is read when it is reached.
    fn folders(&self, file: &Path) -> impl Iterator<Item = Arc<Folder>> {
        let language = Language::of(file).unwrap_or(Language::Python);
        let mut paths = files::above(file);
        let mut done = false;
        std::iter::from_fn(move || {
            let path = paths.next().filter(|_| !done)?;
            let mut slots = self.folders.lock().unwrap_or_else(PoisonError::into_inner);
            let slot = Arc::clone(slots.entry((path.clone(), language)).or_default());
            drop(slots);
            let folder = slot.get_or_init(|| Arc::new(Folder::new(&self.files, path, language)));
            done = folder.is_outermost;
            Some(Arc::clone(folder))
        })
    }
}

/// The dependencies that a script names itself.
fn in_header(file: &Path, text: &str) -> Vec<Dependency> {
    if Language::of(file) == Some(Language::Java) { jbang::declared(file, text) } else { python::in_script(file, text) }
}

/// The frameworks that bring the SDK, each with the version that a release of it brings.
fn bringers(sdk: Sdk) -> impl Iterator<Item = (Sdk, fn(&str) -> Option<Version>)> {
    Sdk::all().filter_map(move |framework| match framework.about().base? {
        Base::Brings { sdk: own, version } if own == sdk => Some((framework, version)),
        _ => None,
    })
}
