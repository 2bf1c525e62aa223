//! Keeps the global names that a fix writes apart from the file's own names.

use crate::base::edit::Edit;
use crate::source::SourceFile;
use crate::source::lang::semantics::Meaning;

/// Each name with what follows it in a fix. An edit may hold a copy of the user's code, whose names must stay.
const WRITTEN: &[(&str, &[&str])] = &[
    ("Array", &[".isArray("]),
    ("Error", &["(", " ? "]),
    ("JSON", &[".parse(", ".stringify("]),
    ("Object", &["(", ".assign(", ".keys("]),
    ("Record", &["<string, "]),
    ("String", &["("]),
    ("console", &[".Console("]),
    ("process", &[".stderr"]),
];

/// Goes through `globalThis` where the name means something else.
pub fn unshadowed(file: &SourceFile, mut edit: Edit) -> Edit {
    let is_own = |name: &str| match file.semantics().resolve(name, edit.range.start) {
        Meaning::Unbound => false,
        Meaning::Imported(module) => module != name,
        _ => true,
    };
    let goes_on = |c: char| c.is_alphanumeric() || "_$.".contains(c);
    let mut places = Vec::new();
    for (name, endings) in WRITTEN {
        let is_written = |at: &usize| {
            let (before, after) = (&edit.text[..*at], &edit.text[at + name.len()..]);
            !before.ends_with(goes_on) && endings.iter().any(|ending| after.starts_with(ending))
        };
        places.extend(edit.text.match_indices(name).map(|(at, _)| at).filter(is_written).filter(|_| is_own(name)));
    }
    places.sort_unstable();
    places.into_iter().rev().for_each(|at| edit.text.insert_str(at, "globalThis."));
    edit
}
