//! The Python modules that the code of tools imports. A broken one stops the server, whether or not a value leads there.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::machine::value::UnitId;
use crate::source::Tool;
use crate::source::flow::Units;
use crate::source::skipped::Skipped;

/// The absolute paths that the files of `tools` import, also by way of other files that the analysis has loaded. What
/// those files import themselves is parsed too; parsing all the rest would cost more than the analysis.
pub fn imported_by(tools: &[Tool], units: &mut Units) -> Vec<PathBuf> {
    let own: FxHashSet<&Path> = tools.iter().flat_map(Tool::files).collect();
    let mut reached: Vec<UnitId> = (0..units.all.len()).filter(|it| own.contains(&*units.all[*it].file.path)).collect();
    let mut needed: FxHashSet<PathBuf> = reached.iter().map(|unit| units.all[*unit].path.clone()).collect();
    let (direct, mut next, mut unloaded) = (reached.len(), 0, Vec::new());
    while let Some(&unit) = reached.get(next) {
        for import in units.all[unit].file.clone().semantics().imports() {
            for path in files_of(&import.path, unit, units).into_iter().filter(|path| needed.insert(path.clone())) {
                match units.loaded(&path) {
                    Some(imported) => reached.push(imported),
                    None if next < direct => unloaded.extend(units.read(&path)),
                    None => {}
                }
            }
        }
        next += 1;
    }
    let broken = unloaded.par_iter().filter_map(|file| Some(Skipped::unparsed(file, file.python_ast().error_at?)));
    units.skipped.par_extend(broken);
    needed.into_iter().collect()
}

/// The project's files that run when `unit` imports this dotted path.
pub fn files_of(import: &str, unit: UnitId, units: &mut Units) -> Vec<PathBuf> {
    let dotted = import.trim_start_matches('.');
    let mut names = dotted.split('.');
    let start = match import.len() - dotted.len() {
        0 => units.package(unit, names.next().unwrap_or_default()).map(|stem| stem.to_path_buf()),
        dots => units.all[unit].path.ancestors().nth(dots).map(Path::to_owned),
    };
    let (Some(mut stem), mut files) = (start, Vec::new()) else { return Vec::new() };
    loop {
        let file = units.module_file(&stem);
        let is_package = file.as_ref().is_none_or(|file| file.file_name() == Some("__init__.py".as_ref()));
        files.extend(file.map(|file| file.to_path_buf()));
        match names.next().filter(|_| is_package) {
            Some(name) => stem.push(name),
            None => return files,
        }
    }
}
