//! Python files that are named or placed as tests are, and yet belong to a server, as `tools/speed_test.py` may.
//!
//! Three signs speak for such a file: the project's own code imports it, it declares a tool, and it holds no test. One
//! sign alone also fits a test's helper or a test with a small server in it, so two must hold.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memmem;
use rayon::prelude::*;
use ruff_python_ast::Stmt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{client, needs};
use crate::base::syntax::Language;
use crate::base::text::is_in_name;
use crate::machine::value::UnitId;
use crate::source::flow::Units;
use crate::source::lang::semantics::{Import, prefilter};
use crate::source::{SourceFile, walk};

const DECLARATIONS: &[&str] = &["@tool", ".tool(", ".add_tool(", ".call_tool()", "on_call_tool="];
const TEST_LIBRARIES: &[&str] = &["pytest", "unittest"];

/// Moves those of `doubtful` that are no tests to `files`, which stay in order of path.
pub fn add_false_tests(files: &mut Vec<Arc<SourceFile>>, mut doubtful: Vec<Arc<SourceFile>>) {
    let (count, mut searched) = (files.len(), 0);
    while !doubtful.is_empty() {
        let imported = imported_among(&doubtful, &files[searched..]);
        let is_own = |(position, file): (usize, &Arc<SourceFile>)| match imported.contains(&position) {
            true => declares_tool(file) || !holds_test(file),
            false => searched == 0 && declares_tool(file) && !holds_test(file),
        };
        let mut verdicts = doubtful.par_iter().enumerate().map(is_own).collect::<Vec<_>>().into_iter();
        searched = files.len();
        files.extend(doubtful.extract_if(.., |_| verdicts.next() == Some(true)));
        if files.len() == searched {
            break;
        }
    }
    if files.len() > count {
        files.sort_by(|a, b| a.path.cmp(&b.path));
    }
}

/// Adds to `entries` the modules with tools that those import from a folder which the walk of `named` passes over.
pub fn add_imported_tools(entries: &mut Vec<UnitId>, units: &mut Units, named: &[PathBuf]) {
    let is_passed_over =
        |path: &Path| named.iter().any(|folder| path.strip_prefix(folder).is_ok_and(walk::is_passed_over));
    let (mut importers, mut seen) = (entries.clone(), FxHashSet::default());
    while let Some(unit) = importers.pop() {
        let file = units.all[unit].file.clone();
        let imports = file.semantics().imports().iter();
        // Outside such a folder, an import must spell the folder's name to lead into it.
        let is_inside = is_passed_over(&units.all[unit].path);
        for import in imports.filter(|import| is_inside || import.path.split('.').any(walk::is_name_passed_over)) {
            for path in needs::files_of(&import.path, unit, units) {
                let is_new = is_passed_over(&path) && seen.insert(path.clone());
                let Some(module) = is_new.then(|| units.read(&path)).flatten() else { continue };
                let has_tools = declares_tool(&module) && !holds_test(&module);
                let Some(loaded) = (has_tools || path.ends_with("__init__.py")).then(|| units.load(&path)).flatten()
                else {
                    continue;
                };
                importers.push(loaded);
                entries.extend((has_tools && !entries.contains(&loaded)).then_some(loaded));
            }
        }
    }
}

/// The positions of the files in `doubtful` that one of `importers` imports.
fn imported_among(doubtful: &[Arc<SourceFile>], importers: &[Arc<SourceFile>]) -> FxHashSet<usize> {
    let mut by_stem = FxHashMap::<&str, Vec<usize>>::default();
    for (position, file) in doubtful.iter().enumerate() {
        by_stem
            .entry(file.path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default())
            .or_default()
            .push(position);
    }
    let names_one = |text: &str| {
        // Each such name has these letters in one case or another.
        let mut places = ["est", "EST"].into_iter().flat_map(|part| memmem::find_iter(text.as_bytes(), part));
        places.any(|at| {
            let start = text[..at].trim_end_matches(is_in_name).len();
            by_stem.contains_key(text[start..].split(|c| !is_in_name(c)).next().unwrap_or_default())
        })
    };
    let of_file = |importer: &Arc<SourceFile>| {
        let mut found = Vec::new();
        for import in importer.semantics().imports() {
            let namesakes = import.path.split('.').filter_map(|name| by_stem.get(name)).flatten();
            found.extend(namesakes.filter(|position| loads(import, &importer.path, &doubtful[**position].path)));
        }
        found
    };
    let importers = importers.par_iter().filter(|file| file.language == Language::Python);
    importers.filter(|file| prefilter(|| names_one(&file.text))).flat_map_iter(of_file).collect()
}

/// Whether `import`, in the file `importer`, runs the file `module`.
fn loads(import: &Import, importer: &Path, module: &Path) -> bool {
    let (dotted, module) = (import.path.trim_start_matches('.'), module.with_extension(""));
    let written = dotted.replace('.', "/");
    let mut stems = Path::new(&written).ancestors().filter(|stem| module.ends_with(stem) && stem.parent().is_some());
    match import.path.len() - dotted.len() {
        0 => {
            stems.any(|stem| stem.iter().count() > 1 || module.parent().is_some_and(|near| importer.starts_with(near)))
        }
        dots => importer.ancestors().nth(dots).is_some_and(|start| stems.any(|stem| start.join(stem) == module)),
    }
}

fn declares_tool(file: &SourceFile) -> bool {
    let semantics = file.semantics();
    let is_decorator = |at: usize| file.text[file.line_start(at)..].trim_start().starts_with('@');
    let answers_calls = || semantics.has_code("sys.stdin") && semantics.has_string("tools/call");
    DECLARATIONS.iter().any(|code| semantics.has_code(code))
        || semantics.find_code(".tool").any(|member| is_decorator(member.start))
        || answers_calls()
}

/// A tool may be named `test_connection`, and has a decorator then. A script that calls tools is a test too.
fn holds_test(file: &SourceFile) -> bool {
    let semantics = file.semantics();
    let is_test = |statement: &Stmt| match statement {
        Stmt::FunctionDef(own) => own.name.starts_with("test") && own.decorator_list.is_empty(),
        Stmt::ClassDef(own) => own.name.starts_with("Test"),
        _ => false,
    };
    TEST_LIBRARIES.iter().any(|library| semantics.imports_under(library))
        || client::may_call_tools(semantics)
        || file.python_ast().body.iter().any(is_test)
}
