//! The code that moves with a server though `check` passes over it: tests, scripts and vendored files.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use crate::base::edit::Changes;
use crate::base::paths::RealPath;
use crate::base::syntax::Language;
use crate::source::walk;

const MAX_SHEBANG_BYTES: u64 = 256;

/// Many projects ignore `test_*.py` and still keep such files in git, so ignored tests count.
/// A file that cannot be read is left out here, and [`behind`](super::behind) lists it.
pub fn under(paths: &[PathBuf], language: Language) -> Vec<PathBuf> {
    let mut found = BTreeSet::new();
    for folder in paths.iter().filter(|path| path.is_dir()) {
        found.extend(sources_under(folder, language, true));
        found.extend(sources_under(folder, language, false).filter(|path| walk::is_test(path)));
    }
    // Paths may overlap, and spell one file in two ways.
    let loaded = if paths.len() > 1 { walk::load(paths, &Changes::new()).map(|it| it.files).ok() } else { None };
    let mut seen: BTreeSet<_> = loaded.iter().flatten().map(|file| file.path.real_or_same()).collect();
    found
        .into_iter()
        .filter(|path| seen.insert(path.real_or_same()) && walk::read(path, &Changes::new()).is_ok())
        .collect()
}

pub fn sources_under(folder: &Path, language: Language, heeds_git: bool) -> impl Iterator<Item = PathBuf> + use<> {
    let is_source = move |path: &PathBuf| Language::of(path).or_else(|| language_of_script(path)) == Some(language);
    walk::project_files(folder, heeds_git).into_iter().filter(is_source)
}

/// A command such as `bin/notes` has no extension, and its first line names its interpreter.
fn language_of_script(path: &Path) -> Option<Language> {
    let file = path.extension().is_none().then(|| fs::File::open(path).ok())??;
    let first = BufReader::new(file.take(MAX_SHEBANG_BYTES)).lines().next()?.ok()?;
    (first.starts_with("#!") && (first.contains("python") || first.contains("uv run"))).then_some(Language::Python)
}
