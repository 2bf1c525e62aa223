//! Who else uses a function. It goes by names, and counts a use that it cannot rule out.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::WalkBuilder;

use super::sources::{Sources, has_word, is_imported, stem, whole_words};
use super::syntax::Syntax;
use crate::base::edit::Changes;
use crate::base::paths::RealPath;
use crate::base::syntax::{Language, last_name};
use crate::source::analysis::Analysis;
use crate::source::lang::typescript::files as scripts;
use crate::source::{SourceFile, walk};

/// The places that name `function`, other than to define or import it.
pub fn in_source<'a>(function: Syntax<'a>, sources: &'a Sources) -> Vec<Syntax<'a>> {
    let class = function.ancestors().find(|outer| outer.is_class() || outer.is_function()).filter(|it| it.is_class());
    let has_namesake = sources.definitions(function.name(), function).len() > 1;
    let is_use = |name: &Syntax| {
        let Some(parent) = name.parent().filter(|parent| !parent.is_function() && !parent.is_class()) else {
            return false;
        };
        if let Some(import) = name.ancestors().take(3).find(|outer| outer.is_import()) {
            // Its uses under another name cannot be followed.
            let is_renamed = name.ancestors().take(2).any(|outer| outer.is(&["aliased_import"]));
            return is_renamed && has_word(import.text(), module_name(function.file));
        }
        let is_here = name.file.path == function.file.path;
        let is_member = ["attribute", "name"].iter().any(|field| name.is_field(field));
        let owner = match parent.kind() {
            "attribute" | "method_invocation" if is_member => parent.field("object"),
            "method_reference" => parent.first().filter(|first| first != name),
            _ if name.dialect().has_only_methods || !name.is_variable() => return false,
            _ => None,
        };
        match (owner.map(|owner| last_name(owner.text())), class) {
            (None, None) if function.function().is_some() => {
                function.function().is_some_and(|outer| outer.holds(*name))
            }
            (None, None) => (is_here || is_imported(name.text(), *name)) && !is_shadowed(*name),
            (Some(owner), None) => {
                !is_here && is_imported(owner, *name) && has_word(&name.file.text, module_name(function.file))
            }
            (None, Some(_)) if !name.dialect().has_only_methods => false,
            (None | Some("self" | "this" | "cls"), Some(class)) => is_here || has_word(&name.file.text, class.name()),
            (Some(owner), Some(class)) if is_here => owner == class.name() || !(has_namesake || function.holds(*name)),
            (Some(_), Some(class)) => !has_namesake || supertypes(class).any(|known| has_word(&name.file.text, known)),
        }
    };
    sources.mentions(function.name(), function).filter(is_use).collect()
}

/// The name by which Python imports the file.
fn module_name(file: &SourceFile) -> &str {
    let package = || file.path.parent()?.file_name()?.to_str();
    package().filter(|_| stem(file) == "__init__").unwrap_or(stem(file))
}

/// The class's own name, and those of what it extends and implements.
fn supertypes(class: Syntax<'_>) -> impl Iterator<Item = &str> {
    let parts = ["name", "superclass", "superclasses", "interfaces"].into_iter().filter_map(move |it| class.field(it));
    parts.flat_map(Syntax::walk).filter(|part| part.is_name()).map(Syntax::text)
}

/// Whether the name is a local variable of its function.
fn is_shadowed(name: Syntax) -> bool {
    let is_binding = |part: Syntax| {
        part.text() == name.text()
            && part.is_field("left")
            && part.parent().is_some_and(|it| it.is(&["assignment", "for_statement"]))
    };
    name.function()
        .is_some_and(|function| function.parameters().contains(&name.text()) || function.walk().any(is_binding))
}

/// The files of the changed packages that the analysis leaves out: their tests, and what the user did not name.
pub struct Unread<'a> {
    folders: BTreeSet<PathBuf>,
    read: &'a Analysis,
    files: OnceCell<Vec<Arc<SourceFile>>>,
}

impl<'a> Unread<'a> {
    pub fn new(folders: BTreeSet<PathBuf>, read: &'a Analysis) -> Self {
        Self { folders, read, files: OnceCell::new() }
    }

    /// A file that names the function's module or class, and calls something of its name.
    pub fn caller_of(&self, function: Syntax) -> Option<&Path> {
        let (name, home) = (function.name(), module_name(function.file));
        let calls = |file: &&Arc<SourceFile>| {
            let is_call =
                |at: usize| file.text[at + name.len()..].starts_with('(') && !file.text[..at].ends_with("def ");
            let names_home = |line: &str| {
                (function.dialect().imports_only_shorten || line.contains("import")) && has_word(line, home)
            };
            file.language == function.file.language
                && whole_words(&file.text, name).any(is_call)
                && file.text.lines().any(names_home)
        };
        self.files().iter().find(calls).map(|file| &*file.path)
    }

    pub fn files(&self) -> &[Arc<SourceFile>] {
        self.files.get_or_init(|| self.load())
    }

    fn load(&self) -> Vec<Arc<SourceFile>> {
        let read: BTreeSet<PathBuf> = self.read.files.keys().filter_map(|path| path.real().ok()).collect();
        let is_own =
            |entry: &ignore::DirEntry| entry.file_name() != "node_modules" && !entry.path().join("pyvenv.cfg").exists();
        let walk = |folder: &PathBuf| {
            WalkBuilder::new(Path::new(".").join(folder)).require_git(false).filter_entry(is_own).build()
        };
        let paths = self.folders.iter().flat_map(walk).flatten().map(ignore::DirEntry::into_path);
        let is_unread =
            |path: &PathBuf| Language::of(path).is_some() && path.real().is_ok_and(|real| !read.contains(&real));
        let load = |path: PathBuf| walk::read(path.strip_prefix(".").unwrap_or(&path), &Changes::new()).ok();
        let is_built =
            |path: &PathBuf| self.folders.iter().any(|root| scripts::is_built(path, &Path::new(".").join(root)));
        paths.filter(|path| is_unread(path) && !is_built(path)).filter_map(load).map(Arc::new).collect()
    }
}
