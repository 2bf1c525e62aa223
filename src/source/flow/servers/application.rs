//! A package whose files have all been read, so that what none of them names is not used.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::text::names;
use crate::base::word_index::WordIndex;
use crate::source::SourceFile;
use crate::source::flow::Package;
use crate::source::lang::Dialect;
use crate::source::project::Projects;

pub struct Application<'a> {
    files: &'a [Arc<SourceFile>],
    projects: &'a Projects<'a>,
    /// It only spares the parse of the files that lack a word.
    candidates: WordIndex,
    used: RefCell<FxHashMap<&'static str, bool>>,
}

impl<'a> Application<'a> {
    /// `None` where the user has named only a part of the package.
    pub fn of(package: &'a Package, projects: &'a Projects<'a>) -> Option<Self> {
        let dialect = Dialect::of(package.language);
        let code = package.root.join(dialect.code_folder);
        let is_whole = package.named.iter().any(|named| code.starts_with(named))
            && !dialect.unread_folders.iter().any(|folder| package.root.join(folder).exists());
        is_whole.then(|| Self {
            files: &package.files,
            projects,
            candidates: WordIndex::default(),
            used: RefCell::default(),
        })
    }

    /// The files that may have the word anywhere, even in a comment.
    pub fn candidates(&self, word: &str) -> impl Iterator<Item = &'a SourceFile> {
        let files = self.files;
        self.candidates
            .find(word, files.iter().map(|file| &*file.text))
            .into_iter()
            .map(move |position| &*files[position])
    }

    /// The files whose code has this name.
    pub fn files_with(&self, name: &str) -> impl Iterator<Item = &'a SourceFile> {
        self.candidates(name).filter(move |file| file.semantics().has_code(name))
    }

    /// Whether some file has the tokens of `pattern`, of which `name` is one.
    pub fn has_code(&self, name: &str, pattern: &str) -> bool {
        self.candidates(name).any(|file| file.semantics().has_code(pattern))
    }

    pub fn uses_any(&self, names: &[&'static str]) -> bool {
        names.iter().any(|name| *self.used.borrow_mut().entry(name).or_insert_with(|| self.has_code(name, name)))
    }

    /// Whether the name stands nowhere but in its declaration.
    pub fn is_unused(&self, name: &str) -> bool {
        let uses = self.candidates(name).flat_map(|file| file.semantics().find_code(name));
        uses.take(2).count() == 1 && !self.has_path_with(name)
    }

    /// Whether a string spells a path with this name, as `"shop.tools:add"` does.
    pub fn has_path_with(&self, name: &str) -> bool {
        let is_path =
            |text: &str| text.contains(['.', ':']) && !text.contains(' ') && names(text).any(|word| word == name);
        self.candidates(name).any(|file| file.semantics().strings_with(name).any(|(_, text)| is_path(text)))
    }

    pub fn depends_on(&self, file: &SourceFile, part: &str) -> bool {
        self.projects.depends_on(&file.path, part) == Some(true)
    }
}
