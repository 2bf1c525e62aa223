//! The files that a migration was not given, though its new pin holds for them too.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::companions::sources_under;
use super::{Leftover, Migration, has_script_header};
use crate::base::edit::Changes;
use crate::base::error::Result;
use crate::base::paths::RealPath;
use crate::base::text;
use crate::source::contract::Sdk;
use crate::source::project::Projects;
use crate::source::{SourceFile, walk};

/// `migrate` is tried on the `named` files with the others, and each other file that it would touch is listed.
pub fn find(
    paths: &[PathBuf],
    named: &[&SourceFile],
    done: &Migration,
    (sdk, projects): (Sdk, &Projects),
    migrate: impl Fn(&[&SourceFile]) -> Result<Migration>,
) -> Result<Vec<Leftover>> {
    let pin_files = |file: &SourceFile| -> Vec<_> {
        projects.pins(&file.path, &file.text, sdk).into_iter().map(|pin| pin.file).collect()
    };
    let sharing: Vec<_> = named.iter().filter(|file| !has_script_header(file)).collect();
    let Some(language) = sharing.first().map(|file| file.language) else { return Ok(Vec::new()) };
    let build_files: BTreeSet<_> = sharing.iter().flat_map(|file| pin_files(file)).collect();
    let packages = sharing.iter().filter_map(|file| projects.package_root(&file.path));
    let mut folders: BTreeSet<_> = packages.chain(build_files.iter().map(|file| file.with_file_name(""))).collect();
    folders.extend(paths.iter().filter(|path| path.is_dir()).cloned());
    let handled = named.iter().map(|file| &file.path).chain(done.changes.keys());
    let mut seen: BTreeSet<_> =
        handled.chain(done.leftovers.iter().map(|left| &left.at.file)).map(|it| it.real_or_same()).collect();
    let build_files: BTreeSet<_> = build_files.iter().map(|file| file.real_or_same()).collect();
    let shares_version = |file: &SourceFile| match &pin_files(file)[..] {
        _ if has_script_header(file) => false,
        [] => build_files.is_empty(),
        own => own.iter().any(|pin| build_files.contains(&pin.real_or_same())),
    };
    let others: Vec<_> = folders
        .iter()
        .flat_map(|folder| sources_under(folder, language, false))
        .filter(|path| seen.insert(path.real_or_same()))
        .filter_map(|path| Some(SourceFile::new(path.clone(), language, any_text(&path)?)))
        .filter(|file| {
            ["mcp", "Mcp", "MCP", "modelcontextprotocol", ".settings."].iter().any(|it| file.text.contains(it))
        })
        .filter(shares_version)
        .collect();
    if others.is_empty() {
        return Ok(Vec::new());
    }
    let whole = migrate(&named.iter().copied().chain(&others).collect::<Vec<_>>())?;
    let behind = |file: &SourceFile| {
        let changed = whole.changes.get(&file.path).map(|new| {
            let same =
                file.text.split_inclusive('\n').zip(new.split_inclusive('\n')).take_while(|(old, new)| old == new);
            let start: usize = same.map(|(line, _)| line.len()).sum();
            file.location(start..start + file.text[start..].lines().next().map_or(0, str::len))
        });
        let at = changed.or_else(|| Some(whole.leftovers.iter().find(|left| left.at.file == file.path)?.at.clone()))?;
        let reason = format!("this file is written for the old {}, and will run on the new one", sdk.name());
        Some(match walk::read(&file.path, &Changes::new()) {
            Ok(_) => Leftover::new(at, reason, "name it among the paths too, and migrate again"),
            Err(cause) => Leftover::new(at, format!("{reason}, but {cause}"), cause.next_step),
        })
    };
    Ok(others.iter().filter_map(behind).collect())
}

/// A file in another encoding still shows its imports.
fn any_text(path: &Path) -> Option<String> {
    let lossy = || fs::read(path).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    text::read(path, crate::source::project::MAX_BUILD_FILE_BYTES).ok().or_else(lossy)
}
