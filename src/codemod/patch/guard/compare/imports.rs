//! A reply may import what the project has, under a name that means nothing else.

use std::collections::BTreeSet;

use super::Sides;
use super::syntax::Syntax;
use crate::base::syntax::Language;
use crate::source::SourceFile;
use crate::source::lang::semantics;

pub struct Import<'a> {
    pub statement: Syntax<'a>,
    /// What is imported, with dots.
    pub path: String,
    /// The name that it gives.
    pub name: &'a str,
}

impl Import<'_> {
    fn key(&self) -> (&str, &str, Option<&str>) {
        (&self.path, self.name, self.statement.function().map(Syntax::name))
    }
}

/// Those that the file's import statements give.
pub fn declared<'a>(root: Syntax<'a>) -> Vec<Import<'a>> {
    let with_node = |import: &'a semantics::Import| {
        let node = root.node.named_descendant_for_byte_range(import.statement.start, import.statement.end)?;
        let statement = Some(Syntax { node, ..root }).filter(|statement| statement.is_import())?;
        Some(Import { statement, path: import.path.clone(), name: import.name() })
    };
    root.file.semantics().imports().iter().filter_map(with_node).collect()
}

/// One sentence for each new import that is wrong. `used` holds the old file's names, and `is_ported` tells the
/// imports that a finding asks to replace.
pub fn problems(
    old: &[Import],
    new: &[Import],
    used: &BTreeSet<&str>,
    is_ported: impl Fn(&Import) -> bool,
    sides: &Sides,
) -> Vec<String> {
    let present: BTreeSet<_> = old.iter().map(Import::key).collect();
    let problem = |import: &Import| {
        let (code, name, dialect) = (import.statement.quoted(), import.name, import.statement.dialect());
        let namesake = old.iter().find(|old| old.name == name);
        // `import a.b` after `import a.c` gives `a` again.
        let is_same = |old: &Import| {
            old.path == import.path || [old, import].iter().all(|it| it.path.split('.').next() == Some(name))
        };
        let is_new_meaning = match namesake {
            _ if name == "*" => !dialect.imports_only_shorten,
            Some(old) => !is_ported(old) && !is_same(old),
            None => used.contains(name) && !dialect.imports_only_shorten && is_bound(name, import.statement),
        };
        if is_new_meaning {
            return Some(format!("{code} gives a name of the file another meaning; import under a new name"));
        }
        (dialect.lack)(import, old.iter().any(&is_ported), sides)
            .map(|what| format!("{code} needs `{what}`, which the project does not have; use its own SDK and packages"))
    };
    new.iter().filter(|import| !present.contains(&import.key())).filter_map(problem).collect()
}

/// One sentence for each import that was there for what it does, and is gone.
pub fn lost(old: &[Import], new: &[Import]) -> Vec<String> {
    let is_gone =
        |was: &&Import| (was.statement.dialect().is_for_effect)(was) && new.iter().all(|is| is.path != was.path);
    old.iter().filter(is_gone).map(|import| format!("{} is gone; keep it", import.statement.quoted())).collect()
}

/// Whether the file defines or assigns the name.
fn is_bound(name: &str, code: Syntax) -> bool {
    let binds = |statement: Syntax| {
        statement != code
            && !statement.is_import()
            && statement.assignment().map_or(statement.undecorated().name(), |(target, _)| target.text()) == name
    };
    code.ancestors().flat_map(Syntax::children).any(binds)
}

pub fn written_in<'s>(language: Language, sides: &'s Sides) -> impl Iterator<Item = &'s SourceFile> {
    sides.before.files().filter(move |file| file.language == language)
}
