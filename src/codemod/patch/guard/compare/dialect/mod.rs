//! The facts in which languages differ, where the guard would otherwise ask for the language.
//!
//! An entry gives every field, so a new language cannot take another's answer by accident.

mod java;
mod python;
mod typescript;

use std::path::Path;

use tree_sitter::Node;

use super::Sides;
use super::imports::Import;
use super::steps::Step;
use super::syntax::{Call, Syntax};
use crate::base::syntax::Language;
use crate::codemod::typescript::Difference;
use crate::source::SourceFile;

/// As a clause, the code that would notice if the value of a step changed in this way.
type Noticed = for<'a> fn(&Step<'a>, Difference, &'a Sides<'a>) -> Option<String>;
/// The module, or the name in it, that the project does not have. The flag says that a finding asks for other imports.
type Lack = for<'i> fn(&'i Import, bool, &Sides) -> Option<&'i str>;

pub struct Dialect {
    /// Where the text first fails to parse, by the strictest parser at hand.
    pub first_error: fn(&Path, &str) -> Option<usize>,
    /// Whether the language refuses a node that the grammar takes. It gets the lines, and whether a function is around.
    pub refuses: fn(Node, &[&str], bool) -> bool,
    /// A sentence for each other thing that stops the new text from running, and did not stop the old.
    pub new_faults: fn(&Path, &str, &str) -> Vec<String>,
    /// The extension of a file whose name the files beside it may use with no import.
    pub sibling_extension: Option<&'static str>,
    /// What the new text can do to the machine, and the old could not.
    pub gained_powers: fn(&Path, &str, &str) -> Vec<&'static str>,
    pub has_power: fn(&SourceFile, &str) -> bool,

    /// The grammar fails on some right code, so a change near an error of its own cannot be compared.
    pub(super) grammar_has_gaps: bool,
    /// The kinds of node that only a compiler reads.
    pub(super) erased: &'static [&'static str],
    /// A declaration is a statement, and a method may stand in an expression.
    pub(super) nests_declarations: bool,
    /// A string that is a statement does something, as `"use strict"`.
    pub(super) has_directives: bool,
    /// The `elif` and `else` parts of an `if`.
    pub(super) later_arms: fn(Syntax<'_>) -> Vec<Syntax<'_>>,
    /// The operators that give their second operand in place of a missing first.
    pub(super) fallback_signs: &'static [&'static str],
    /// A handler names the classes that it takes.
    pub(super) catches_by_class: bool,

    /// The node whose children are a definition's decorators.
    pub(super) decorated_in: fn(Syntax<'_>) -> Option<Syntax<'_>>,
    pub(super) class_decorates_methods: bool,
    /// The names of a function's parameters, without its object.
    pub(super) parameters: fn(Syntax<'_>) -> Vec<&'_ str>,
    /// A lambda's parameters have no defaults and no patterns, so only their names count.
    pub(super) has_plain_lambdas: bool,
    /// A variable that holds a lambda defines a function.
    pub(super) names_lambdas: bool,
    /// Every function is a method. It is no value, and a bare name may call it.
    pub(super) has_only_methods: bool,
    pub(super) has_overloads: bool,
    /// A record's component is read by a call.
    pub(super) has_records: bool,
    /// A new field of a class does not become a part of a schema.
    pub(super) has_plain_fields: bool,
    /// Whether a call of the language's library only reads or builds a value.
    pub(super) is_pure: fn(&Call) -> bool,

    /// Whether a statement is an import whose place in the file does not matter.
    pub(super) is_import: fn(Syntax) -> bool,
    /// The module that any other statement loads, if it only gives names to that.
    pub(super) loaded_by: fn(Syntax<'_>) -> Option<&'_ str>,
    pub(super) imports: fn(Syntax<'_>) -> Vec<Import<'_>>,
    /// An import only shortens the name of a class. It hides no name, and code can do without it.
    pub(super) imports_only_shorten: bool,
    /// Whether an import is there for what its module does.
    pub(super) is_for_effect: fn(&Import) -> bool,
    pub(super) lack: Lack,

    /// For a language whose results are plain objects. Any code may see their flag, and no boundary sets it.
    pub(super) noticed: Option<Noticed>,
    /// Results come from builders and constructors, which take the flag with no name.
    pub(super) builds_results: bool,
    /// The compiler holds callers to a function's types and to the exceptions that it declares.
    pub(super) checks_signatures: bool,
    /// Whether an expression is one more way to get the text of the caught exception with this name.
    pub(super) words_caught: fn(Syntax, &str) -> bool,
    /// An exception's text has its class, and its second argument is its cause.
    pub(super) exceptions_chain: bool,
}

impl Dialect {
    pub fn of(language: Language) -> &'static Self {
        match language {
            Language::Python => &python::DIALECT,
            Language::Java => &java::DIALECT,
            Language::TypeScript => &typescript::DIALECT,
        }
    }
}
