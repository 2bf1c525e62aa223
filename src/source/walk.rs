//! From the paths that the user names to source files.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ignore::{DirEntry, Walk, WalkBuilder};
use rayon::prelude::*;

use super::SourceFile;
use super::lang::typescript::files as scripts;
use super::skipped::{Cause, Skipped};
use crate::base::edit::Changes;
use crate::base::error::{Error, Result};
use crate::base::paths::{self, RealPath};
use crate::base::syntax::Language;
use crate::base::text;

const MAX_FILE_BYTES: u64 = 8 << 20;
/// A link may lead to a whole disk.
const MAX_LINKED_ENTRIES: usize = 20_000;
const FOREIGN_FOLDERS: &[&str] =
    &["__pycache__", "node_modules", "site-packages", "vendor", "vendored", "_vendor", "third_party", "thirdparty"];
const INSTALLED_FOLDERS: &[&str] =
    &[".git", ".gradle", "__pycache__", "__pypackages__", "node_modules", "site-packages"];
const TEST_FOLDERS: &[&str] = &["test", "tests", "testdata"];
const BUILD_FOLDERS: &[&str] = &["build", "target", "dist"];
const BUILD_FILES: &[&str] = &["pom.xml", "build.gradle", "build.gradle.kts", "pyproject.toml", "setup.py"];

pub struct Loaded {
    /// In order of path.
    pub files: Vec<Arc<SourceFile>>,
    /// The files that only their names mark as tests, as `speed_test.py`. They are in no folder of tests.
    pub named_as_tests: Vec<Arc<SourceFile>>,
    pub skipped: Vec<Skipped>,
    pub survey: Survey,
}

/// What the walk has passed. It spares a second walk of each package, which would compile its ignore rules again.
#[derive(Debug, Default)]
pub struct Survey {
    folders: Vec<PathBuf>,
    /// Source files, Dockerfiles, folders of tests, and the scripts that their names mark as tests.
    entries: Vec<PathBuf>,
    by_place: OnceLock<BTreeSet<PathBuf>>,
}

/// The files of one package, by their absolute paths.
#[derive(Default)]
pub struct Contents {
    pub code: Vec<PathBuf>,
    pub tests: Vec<PathBuf>,
    pub dockerfiles: Vec<PathBuf>,
    /// TypeScript and JavaScript of any kind. Beside a server in another language they belong to a web page.
    pub scripts: Vec<PathBuf>,
}

/// Reads the named files, and those under the named folders that are the project's own code.
pub fn load(paths: &[PathBuf], overlay: &Changes) -> Result<Loaded> {
    let (mut found, mut skipped, mut survey) = (BTreeSet::new(), Vec::new(), Survey::default());
    for path in paths {
        if path.is_dir() || overlay.keys().any(|new| new != path && new.starts_with(path)) {
            let mut sources = sources_under(path, true, &mut skipped, &mut survey);
            if sources.is_empty() {
                // A named folder counts even where a folder above ignores it, as a virtual environment does.
                sources = sources_under(path, false, &mut skipped, &mut survey);
            }
            found.extend(sources);
            survey.folders.push(path.clone());
            let folder = without_dot(path);
            let is_own =
                |new: &&PathBuf| new.strip_prefix(&folder).is_ok_and(|inner| !inner.ancestors().any(is_test_folder));
            found.extend(
                overlay.keys().filter(|new| Language::of(new).is_some() && !new.exists()).filter(is_own).cloned(),
            );
        } else if !path.exists() && !overlay.contains_key(path) {
            return Err(Error::new(format!("no such file or folder: {}", path.display()), "check the path"));
        } else if Language::of(path).is_none() {
            let title = format!("{} is not a Python, Java or TypeScript file", path.display());
            return Err(Error::new(
                title,
                "name .py, .java, .ts or .js files, or a folder; a transcript goes after -t",
            ));
        } else {
            found.insert(path.clone());
        }
    }
    let mut found: Vec<PathBuf> = found.into_iter().collect();
    if paths.len() > 1 {
        let mut seen = BTreeSet::new();
        found.retain(|path| seen.insert(path.real_or_same()));
    }
    let (mut files, mut named_as_tests) = (Vec::new(), Vec::new());
    for (path, result) in found.par_iter().map(|path| (path, read(path, overlay))).collect::<Vec<_>>() {
        let is_doubtful = is_named_as_test(path) && !paths.iter().any(|named| without_dot(named) == without_dot(path));
        match result {
            Ok(file) if is_doubtful => named_as_tests.push(Arc::new(file)),
            Ok(file) => files.push(Arc::new(file)),
            Err(_) if is_doubtful => {}
            Err(error) if matches!(paths, [only] if !only.is_dir()) => return Err(error),
            Err(error) => skipped.push(Skipped::new(path, error, Cause::Unreadable)),
        }
    }
    Ok(Loaded { files, named_as_tests, skipped, survey })
}

pub fn read(path: &Path, overlay: &Changes) -> Result<SourceFile> {
    let text = overlay.get(path).cloned().map_or_else(|| text::read(path, MAX_FILE_BYTES), Ok)?;
    if !text.contains('\n') && text.contains('\r') {
        return Err(Error::new(format!("{} ends its lines with CR alone", path.display()), "save it with LF or CRLF"));
    }
    Ok(SourceFile::new(path.to_owned(), Language::of(path).unwrap_or(Language::Python), text))
}

impl Survey {
    pub fn has_passed(&self, source: &Path) -> bool {
        self.entries.iter().any(|entry| entry == source)
    }

    /// What lies under the absolute path `root`. Only what the first walk has left out is walked now.
    pub fn contents(&self, working_folder: &Path, root: &Path) -> Contents {
        let place = |path: &PathBuf| absolute(working_folder, path);
        let from_root = self.by_place.get_or_init(|| self.entries.iter().map(place).collect()).range(root.to_owned()..);
        let mut passed = from_root.take_while(|path| path.starts_with(root)).peekable();
        let is_walked = passed.peek().is_some() && self.folders.iter().any(|folder| root.starts_with(place(folder)));
        let with_tests =
            |path: &PathBuf| if is_test_folder(path) { all_under(path, false) } else { vec![path.clone()] };
        let paths = if is_walked { passed.flat_map(with_tests).collect() } else { all_under(root, true) };
        let mut contents = Contents::default();
        for path in paths {
            let is_in_tests = || path.ancestors().take_while(|outer| *outer != root).any(is_test_folder);
            match Language::of(&path) {
                Some(Language::TypeScript) => contents.scripts.push(path),
                Some(_) if is_named_as_test(&path) || is_in_tests() => contents.tests.push(path),
                Some(_) => contents.code.push(path),
                None if is_dockerfile(&path) => contents.dockerfiles.push(path),
                None => {}
            }
        }
        contents
    }
}

/// To heed ignore rules is to compile those of every folder above.
fn all_under(folder: &Path, heeds_rules: bool) -> Vec<PathBuf> {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(heeds_rules).hidden(true);
    walk.require_git(false).git_global(false).parents(false).filter_entry(|entry| !is_foreign(entry));
    walk.build().flatten().map(DirEntry::into_path).collect()
}

/// Every file under a folder that is the project's own, tests too. No link is followed.
pub fn unignored_files(folder: &Path) -> Vec<PathBuf> {
    let files = |parents_ignore: bool| -> Vec<PathBuf> {
        let mut walk = WalkBuilder::new(folder);
        walk.require_git(false).parents(parents_ignore).filter_entry(|entry| !is_foreign(entry));
        let files = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        files.map(DirEntry::into_path).collect()
    };
    Some(files(true)).filter(|found| !found.is_empty()).unwrap_or_else(|| files(false))
}

/// Every file under a folder that runs on the project's packages or sets them up: tests, vendored code and hidden
/// files too. Installed packages, build output and other repositories are left out.
pub fn project_files(folder: &Path, heeds_git: bool) -> Vec<PathBuf> {
    let is_own = |entry: &DirEntry| {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().to_lowercase());
        let is_installed = || INSTALLED_FOLDERS.contains(&&*name) || path.join("pyvenv.cfg").exists();
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        !(is_folder && (is_installed() || is_build_output(path, &name) || path.join(".git").exists()))
    };
    let start = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let mut walk = WalkBuilder::new(start);
    walk.hidden(false).parents(false).require_git(false).git_global(false).git_ignore(heeds_git).git_exclude(heeds_git);
    let entries = walk.filter_entry(is_own).sort_by_file_name(Ord::cmp).build().flatten();
    let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file())).map(DirEntry::into_path);
    files.map(|path| if start == Path::new(".") { without_dot(&path) } else { path }).collect()
}

pub fn is_test(path: &Path) -> bool {
    is_named_as_test(path) || scripts::is_test(path) || path.ancestors().skip(1).any(is_test_folder)
}

/// Without `.` and `..`.
pub fn absolute(working_folder: &Path, path: &Path) -> PathBuf {
    let joined = working_folder.join(path);
    let is_needless = |part: &[u8]| matches!(part, b"" | b"." | b"..");
    if cfg!(unix) && !joined.as_os_str().as_encoded_bytes().split(|byte| *byte == b'/').skip(1).any(is_needless) {
        return joined;
    }
    let mut absolute = PathBuf::new();
    for component in joined.components() {
        match component {
            Component::ParentDir => drop(absolute.pop()),
            other => absolute.push(other),
        }
    }
    absolute
}

fn without_dot(path: &Path) -> PathBuf {
    path.strip_prefix(".").unwrap_or(path).to_owned()
}

/// A folder of tests is listed, and what it holds is not.
fn own_code(folder: &Path, parents_ignore: bool) -> Walk {
    let mut walk = WalkBuilder::new(folder);
    walk.require_git(false).git_global(false).parents(parents_ignore);
    let is_in_tests = |entry: &DirEntry| entry.depth() > 1 && entry.path().parent().is_some_and(is_test_folder);
    walk.filter_entry(move |entry| !is_in_tests(entry) && !is_foreign(entry)).build()
}

fn is_source(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_file())
        && Language::of(entry.path()).is_some()
        && !scripts::is_passed_over(entry.path())
}

fn sources_under(folder: &Path, parents_ignore: bool, skipped: &mut Vec<Skipped>, survey: &mut Survey) -> Vec<PathBuf> {
    let shown =
        |path: &Path| paths::portable(if folder == Path::new(".") { without_dot(path) } else { path.to_owned() });
    let mut sources = Vec::new();
    for entry in own_code(folder, parents_ignore) {
        match entry {
            Ok(entry) if is_source(&entry) => sources.push(shown(entry.path())),
            Ok(entry)
                if entry.depth() > 0
                    && (is_test_folder(entry.path())
                        || is_dockerfile(entry.path())
                        || scripts::is_test(entry.path())) =>
            {
                survey.entries.push(entry.into_path());
            }
            Ok(entry) if entry.depth() > 0 && entry.path_is_symlink() => skipped.extend(link(&shown(entry.path()))),
            // A folder that only the overlay has is not on disk yet.
            Err(ignore::Error::WithPath { path, err })
                if path.is_dir() && (path == folder || !is_test_folder(&path)) =>
            {
                let path = if path == folder { path } else { shown(&path) };
                let cause = err.io_error().map_or_else(|| err.to_string(), |cause| cause.kind().to_string());
                skipped.push(Skipped::new(&path, Error::io("list", &path, cause), Cause::Unlisted));
            }
            _ => {}
        }
    }
    survey.entries.extend(sources.iter().cloned());
    sources
}

/// A link is not followed, since it may lead out of the project. `None` if no source lies behind it.
fn link(path: &Path) -> Option<Skipped> {
    let mut files = if path.is_dir() {
        let leads_up = Path::new(".").join(path).parent()?.real().ok()?.starts_with(path.real().ok()?);
        let entries = own_code(path, false).take(if leads_up { 0 } else { MAX_LINKED_ENTRIES });
        entries.flatten().filter(is_source).map(DirEntry::into_path).collect()
    } else {
        Vec::from_iter(Language::of(path).map(|_| path.to_owned()))
    };
    files.retain(|file| !is_named_as_test(file));
    let why = Error::new(
        format!("{} is a link", path.display()),
        "name it among the paths too, or list it in an .ignore file",
    );
    (!files.is_empty()).then(|| Skipped::new(path, why, Cause::Link(files)))
}

/// Under src/main, the names of foreign and test folders are Java packages.
fn is_java_package(folder: &Path) -> bool {
    folder.ancestors().any(|folder| folder.ends_with("src/main"))
}

fn is_test_folder(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    TEST_FOLDERS.iter().any(|folder| name.eq_ignore_ascii_case(folder)) && !is_java_package(path)
}

/// Whether a folder of this name is taken to hold tests or the code of others.
pub fn is_name_passed_over(folder: &str) -> bool {
    TEST_FOLDERS.iter().chain(FOREIGN_FOLDERS).any(|known| known.eq_ignore_ascii_case(folder))
}

pub fn is_passed_over(relative: &Path) -> bool {
    relative.iter().any(|folder| folder.to_str().is_some_and(is_name_passed_over))
}

fn is_dockerfile(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().contains("Dockerfile"))
}

fn is_named_as_test(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    (name.starts_with("test_") && name.ends_with(".py")) || name.ends_with("_test.py") || name == "conftest.py"
}

fn is_foreign(entry: &DirEntry) -> bool {
    let (path, name) = (entry.path(), entry.file_name().to_string_lossy().to_lowercase());
    if entry.file_type().is_none_or(|kind| kind.is_file()) || is_java_package(path) {
        return false;
    }
    FOREIGN_FOLDERS.contains(&&*name) || is_build_output(path, &name) || path.join("pyvenv.cfg").exists()
}

fn is_build_output(folder: &Path, name: &str) -> bool {
    BUILD_FOLDERS.contains(&name) && BUILD_FILES.iter().any(|file| folder.with_file_name(file).exists())
}
