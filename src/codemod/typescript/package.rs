//! The scripts of one package, its tests too, searched by name. A file is parsed when it is first needed.

use std::sync::Arc;

use memchr::memmem;

use super::nodes::{Code, LAMBDAS};
use crate::base::syntax::Language;
use crate::base::word_index::WordIndex;
use crate::source::SourceFile;

pub struct Package {
    files: Vec<Arc<SourceFile>>,
    words: WordIndex,
}

impl Package {
    pub fn new(files: impl IntoIterator<Item = Arc<SourceFile>>) -> Self {
        let mut files: Vec<_> = files.into_iter().filter(|file| file.language == Language::TypeScript).collect();
        files.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        files.dedup_by(|a, b| a.path.as_os_str() == b.path.as_os_str());
        Self { files, words: WordIndex::default() }
    }

    /// Each name in code that is spelt so.
    pub fn mentions<'p, 'n>(&'p self, name: &'n str) -> impl Iterator<Item = Code<'p>> + use<'p, 'n> {
        let found = self.words.find(name, self.files.iter().map(|file| &*file.text));
        let files = found.into_iter().filter(move |_| !name.is_empty()).map(|at| &self.files[at]);
        let places = files.flat_map(move |file| {
            memmem::find_iter(file.text.as_bytes(), name).map(move |at| Code::root(file).at(at..at + name.len()))
        });
        places.filter(move |code| code.text() == name && code.kind().contains("identifier"))
    }

    /// The functions and methods of that name.
    pub fn functions(&self, name: &str) -> Vec<Code<'_>> {
        self.mentions(name).filter_map(defined_by).collect()
    }

    /// The project's functions that a call may mean.
    pub fn callees<'p>(&'p self, call: Code) -> Vec<Code<'p>> {
        let Some(callee) = call.callee() else { return Vec::new() };
        let mut found = self.functions(callee.last_name());
        if callee.is(&["identifier"]) {
            found.retain(|function| !function.is(&["method_definition"]));
            if found.iter().any(|function| function.file.path == call.file.path) {
                found.retain(|function| function.file.path == call.file.path);
            }
        }
        found
    }

    /// The strings that may name this file as a module.
    pub fn specifiers(&self, file: &SourceFile) -> Vec<Code<'_>> {
        let stem = file.path.file_stem().filter(|stem| *stem != "index");
        let name = stem.or(file.path.parent().and_then(|folder| folder.file_name())).unwrap_or_default();
        let name = format!("/{}", name.to_string_lossy());
        let is_imported = |text: &Code| {
            let holder = text.parent().filter(|it| !it.is(&["arguments"])).or_else(|| text.ancestors().nth(1));
            holder.is_some_and(|it| it.field("source").is_some() || is_load(it))
        };
        let roots = self.files.iter().filter(|file| file.text.contains(&name)).map(|file| Code::root(file));
        roots
            .flat_map(Code::walk)
            .filter(|it| it.is(&["string"]) && it.text().contains(&name))
            .filter(is_imported)
            .collect()
    }

    /// Whether a `*` or a call of `import` takes all that the file exports.
    pub fn is_imported_whole(&self, file: &SourceFile) -> bool {
        let takes_all = |specifier: Code| {
            let holder = specifier.ancestors().find(|it| !it.is(&["arguments"]));
            let has_star = |it: Code| it.file.semantics().without_comments(it.start()..specifier.start()).contains('*');
            holder.is_some_and(|it| has_star(it) || it.callee().is_some_and(|it| it.text() == "import"))
        };
        self.specifiers(file).into_iter().any(takes_all)
    }
}

/// Whether it is a call of `require` or `import`.
pub fn is_load(call: Code) -> bool {
    call.callee().is_some_and(|callee| matches!(callee.text(), "require" | "import"))
}

/// The function that gets this name.
fn defined_by(name: Code<'_>) -> Option<Code<'_>> {
    let owner = name.parent().filter(|owner| owner.field("name").or(owner.field("key")) == Some(name))?;
    if owner.is_function() { Some(owner) } else { Some(owner.field("value")?.bare()).filter(|it| it.is(LAMBDAS)) }
}
