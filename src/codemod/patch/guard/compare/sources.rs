//! The project's files on one side of a change, searched by name. A file is parsed when it is first needed.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::Path;

use tree_sitter::Tree;

use super::syntax::{Call, Syntax, is_capitalised};
use crate::base::syntax::{is_too_deep, last_name};
use crate::base::text::is_in_name;
use crate::source::SourceFile;
use crate::source::analysis::Analysis;

/// A file by its index, and the bytes of a name in it.
type Mention = (usize, usize, usize);

pub struct Sources<'a> {
    files: Vec<(&'a SourceFile, OnceCell<Tree>)>,
    too_deep: RefCell<Vec<usize>>,
    mentions: RefCell<HashMap<String, Vec<Mention>>>,
}

impl<'a> Sources<'a> {
    pub fn of(analysis: &'a Analysis) -> Self {
        let files = analysis.files.values().map(|file| (&**file, OnceCell::new())).collect();
        Self { files, too_deep: RefCell::default(), mentions: RefCell::default() }
    }

    pub fn files(&self) -> impl Iterator<Item = &'a SourceFile> {
        self.files.iter().map(|(file, _)| *file)
    }

    pub fn root(&self, path: &Path) -> Option<Syntax<'_>> {
        self.files().position(|file| file.path == path).map(|index| self.root_at(index))
    }

    fn root_at(&self, index: usize) -> Syntax<'_> {
        let (file, tree) = &self.files[index];
        let parse = || match file.parse() {
            tree if is_too_deep(tree.root_node()) => {
                self.too_deep.borrow_mut().push(index);
                file.language.parse("")
            }
            tree => tree,
        };
        Syntax { node: tree.get_or_init(parse).root_node(), file }
    }

    /// The files that were needed, and were taken for empty since recursion cannot follow their trees.
    pub fn too_deep(&self) -> Vec<&'a Path> {
        self.too_deep.borrow().iter().map(|index| &*self.files[*index].0.path).collect()
    }

    /// Each place where `name` stands in code of the language of `near`.
    pub fn mentions(&self, name: &str, near: Syntax) -> impl Iterator<Item = Syntax<'_>> {
        let search = || {
            let files = self.files().enumerate();
            files.flat_map(|(index, file)| whole_words(&file.text, name).map(move |at| (index, at, at + name.len())))
        };
        let found = self.mentions.borrow_mut().entry(name.to_owned()).or_insert_with(|| search().collect()).clone();
        let language = near.file.language;
        let found = found.into_iter().filter(move |(index, ..)| self.files[*index].0.language == language);
        found.filter_map(|(index, start, end)| {
            let root = self.root_at(index);
            Some(Syntax { node: root.node.descendant_for_byte_range(start, end)?, ..root }).filter(|it| it.is_name())
        })
    }

    pub fn has_name(&self, name: &str, near: Syntax) -> bool {
        self.mentions(name, near).next().is_some()
    }

    /// The functions and classes of that name, those in the file of `near` first.
    pub fn definitions(&self, name: &str, near: Syntax) -> Vec<Syntax<'_>> {
        let named = self.mentions(name, near).filter(|mention| mention.is_field("name")).filter_map(Syntax::parent);
        let named = named.map(|owner| {
            owner.field("value").filter(|it| it.dialect().names_lambdas && it.is_lambda()).unwrap_or(owner)
        });
        let mut found: Vec<_> = named.filter(|owner| owner.is_function() || owner.is_class()).collect();
        found.sort_by_key(|definition| definition.file.path != near.file.path);
        found
    }

    pub fn class(&self, name: &str, near: Syntax) -> Option<Syntax<'_>> {
        self.definitions(name, near).into_iter().find(|definition| definition.is_class())
    }

    /// The project's function or class that a call names. What a variable's method is, the syntax does not tell.
    pub fn callee(&self, call: &Call) -> Option<Syntax<'_>> {
        let owner = call.receiver.map(|receiver| last_name(receiver.text()));
        let is_own = |owner: &str| matches!(owner, "self" | "this" | "cls");
        if owner.is_some_and(|owner| !is_own(owner) && !is_capitalised(owner) && !self.has_module(owner)) {
            return None;
        }
        let is_meant = |definition: &Syntax| {
            let class = definition.ancestors().find(|outer| outer.is_class());
            let is_here = definition.file.path == call.code.file.path;
            let is_reached = match owner {
                None if call.code.dialect().has_only_methods => true,
                None => class.is_none() && (is_here || is_imported(call.name, call.code)),
                Some(owner) if is_own(owner) => class.is_some(),
                Some(owner) => class.map_or(stem(definition.file), Syntax::name) == owner,
            };
            let is_overload = definition.dialect().has_overloads
                && definition.is_function()
                && definition.parameters().len() != call.arguments.len()
                && !definition.field("parameters").is_some_and(|list| list.text().contains("..."));
            is_reached && !is_overload
        };
        self.definitions(call.name, call.code).into_iter().find(is_meant)
    }

    /// Whether a file or a folder of the source has that name.
    pub fn has_module(&self, name: &str) -> bool {
        self.files().any(|file| stem(file) == name || file.path.iter().any(|part| part == name))
    }
}

pub fn stem(file: &SourceFile) -> &str {
    file.path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

/// Where `word` stands, other than as a part of a longer name.
pub fn whole_words<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    let is_whole =
        move |at: &usize| !text[..*at].ends_with(is_in_name) && !text[at + word.len()..].starts_with(is_in_name);
    text.match_indices(word).map(|(at, _)| at).filter(is_whole)
}

pub fn has_word(text: &str, word: &str) -> bool {
    whole_words(text, word).next().is_some()
}

/// Whether the file of `code` imports the name, or everything from somewhere.
pub fn is_imported(name: &str, code: Syntax) -> bool {
    code.file.semantics().imports().iter().any(|import| [name, "*"].contains(&import.name()))
}
