//! What each language gives to the built-in fixes.

use super::fix::{Change, Safety};
use super::site::Site;
use super::{Codemod, Fault, Way, java, proof, python, typescript};
use crate::base::edit::Edit;
use crate::base::syntax::Language;
use crate::source::SourceFile;

/// The change to one statement, for one tool that it serves.
pub type Rewrite = fn(&Site, Way, &Codemod) -> Option<Change>;

pub struct Rewrites {
    /// Gives a result the form that the SDK takes.
    pub reshape: Rewrite,
    /// Puts words in place of an empty result.
    pub say_so: Rewrite,
    /// Sends a caught exception in place of an ordinary answer.
    pub show_cause: Rewrite,
    /// Makes the message of an exception arrive.
    pub unmask: Rewrite,
}

/// A method that gives `None` has no fix.
pub trait Fixer {
    fn can_flag(&self, fault: &Fault, codemod: &Codemod) -> Option<Safety>;

    /// For all the chosen failures at once, since they may share a helper.
    fn flag<'a>(&self, faults: &[&Fault<'a>], codemod: &Codemod<'a>) -> Vec<Change>;

    fn can_move(&self, fault: &Fault, codemod: &Codemod) -> Option<Safety>;

    fn to_stderr(&self, fault: &Fault, codemod: &Codemod) -> Option<Change>;

    fn empty_input(&self, fault: &Fault, codemod: &Codemod) -> Option<Change>;

    fn recode(&self, _: &Fault, _: &Codemod) -> Option<Change> {
        None
    }

    /// Gives an answer the `structuredContent` that its tool has promised.
    fn add_structure(&self, _: &Fault, _: &Codemod) -> Option<(Change, Safety)> {
        None
    }

    fn reshaping(&self, fault: &Fault, codemod: &Codemod) -> Safety {
        proof::reshaping(fault, codemod)
    }

    fn rewrites(&self) -> Rewrites;

    /// A file's edits, and those that they need besides.
    fn completed(&self, _: &SourceFile, edits: Vec<Edit>) -> Vec<Edit> {
        edits
    }
}

pub fn fixer(language: Language) -> &'static dyn Fixer {
    match language {
        Language::Python => &python::Python,
        Language::Java => &java::Java,
        Language::TypeScript => &typescript::TypeScript,
    }
}
