//! The facts in which languages differ, where `flow` would otherwise ask for the language.

use std::sync::OnceLock;

use super::{java, python, typescript};
use crate::base::syntax::Language;
use crate::source::SourceFile;
use crate::source::flow::boundary::Form;
use crate::source::flow::servers::{Application, Sign, Signs};

pub struct Dialect {
    /// The SDK waits for a promise or a future that a handler gives.
    pub awaits_results: bool,
    /// Results and content blocks have no classes, and are written as literals.
    pub writes_results_as_maps: bool,
    /// A lambda's parameters may be a tool's input. Otherwise they are what a library has found.
    pub handlers_are_lambdas: bool,
    /// A null in a map is surely sent.
    pub sends_nulls: bool,
    /// A launcher of the SDK serves on stdio if the code starts no transport.
    pub has_stdio_launcher: bool,
    /// Each import spells the name of its module's file, so a module that none spells is never run.
    pub imports_spell_files: bool,
    /// Whether the file with this stem may run all the same.
    pub may_load: fn(&Application, &SourceFile, &str) -> bool,
    /// A transport is made apart from its server, and is then handed to it.
    pub connects_transports: bool,
    /// Reading an item or a member that is not there gives a null, and does not raise.
    pub reads_give_undefined: bool,
    /// The folder of a package that holds its code, and those with code that may use it and is not read.
    pub code_folder: &'static str,
    pub unread_folders: &'static [&'static str],
    /// The decorators or annotations under which the SDK calls a function that is no tool.
    pub hooks: &'static [&'static str],
    /// A framework finds those by itself. Otherwise each is a method of its server.
    pub hooks_are_scanned: bool,
    /// The code by which a function reads the program's stdin, if one name is all that it takes.
    pub stdin: Option<&'static str>,
    /// Stdin and stdout have the encoding of the locale, unless the code sets another. The words say when.
    pub streams_follow_locale: Option<&'static str>,
    /// A loop over stdin that answers must flush, too.
    pub buffers_stdout: bool,
    /// Code that points stdout elsewhere.
    pub redirects: fn() -> Vec<Sign>,
    /// Code that only gives the functions for printing another stream. A log library does not use those.
    pub replaces_prints: fn() -> Vec<Sign>,
    /// Code that may write to stdout while its module loads.
    pub writes_at_load: fn() -> Vec<Sign>,
    /// The file that stands for its folder in an import, without its extension.
    pub index_file: &'static str,
    /// The files that usually start a program, without their extension, and the call that prints.
    pub launchers: &'static [&'static str],
    pub print: &'static str,
    /// What marks a tool in a framework that mcpfix does not know.
    pub tool_marks: &'static [&'static str],
    /// Names of code that may call a function without spelling its name.
    pub reflects: &'static [&'static str],
    /// The code that `fix` adds to flag failures.
    pub boundary: Option<Form>,
    /// All code lies in classes, each in a file of its name, so an import runs nothing.
    pub has_only_classes: bool,
    /// A class without a constructor has that of its base.
    pub inherits_constructors: bool,
    /// A function must declare some exceptions, and libraries throw these for an outage.
    pub has_checked_exceptions: bool,
    /// The code that adds a member to a JSON tree, where trees are filled after they are made.
    pub fills_trees_by: Option<&'static str>,
    /// Code that makes a null on purpose, as a `return` does.
    pub gives_null: &'static [&'static str],
    /// A tool's entry may have its input schema as JSON text.
    pub takes_schema_as_text: bool,
    /// A tool's entry is its place, even where a constant gives the name. Otherwise entries are made from tables.
    pub spells_out_entries: bool,
    /// The code that makes a server, where no class of the SDK does.
    pub server_factory: Option<&'static str>,
    /// What may stand right before the module in an import.
    pub import_leads: &'static [&'static str],
    /// Each file that calls a tool as a client is read anyway, since it imports an SDK.
    pub clients_import_sdk: bool,
    /// Modules may fill a table of tools as they load, although no name leads to them.
    pub fills_tables_on_import: bool,
    /// Routers often choose by tables and tests that the machine cannot follow.
    pub routes_by_any_code: bool,
}

impl Dialect {
    /// Says nothing. A language takes from it each field that it leaves out.
    pub const PLAIN: Self = Self {
        awaits_results: false,
        writes_results_as_maps: false,
        handlers_are_lambdas: false,
        sends_nulls: false,
        has_stdio_launcher: false,
        imports_spell_files: false,
        may_load: |_, _, _| false,
        connects_transports: false,
        reads_give_undefined: false,
        code_folder: "",
        unread_folders: &[],
        hooks: &[],
        hooks_are_scanned: false,
        stdin: None,
        streams_follow_locale: None,
        buffers_stdout: false,
        redirects: Vec::new,
        replaces_prints: Vec::new,
        writes_at_load: Vec::new,
        index_file: "index",
        launchers: &[],
        print: "print(",
        tool_marks: &[],
        reflects: &[],
        boundary: None,
        has_only_classes: false,
        inherits_constructors: false,
        has_checked_exceptions: false,
        fills_trees_by: None,
        gives_null: &[],
        takes_schema_as_text: false,
        spells_out_entries: false,
        server_factory: None,
        import_leads: &[""],
        clients_import_sdk: false,
        fills_tables_on_import: false,
        routes_by_any_code: false,
    };

    pub fn of(language: Language) -> &'static Self {
        match language {
            Language::Python => &python::DIALECT,
            Language::Java => &java::DIALECT,
            Language::TypeScript => &typescript::DIALECT,
        }
    }
}

/// Signs that differ by language. Those of one language are compiled when they are first needed.
pub struct SignsByLanguage {
    list: fn(Language) -> Vec<Sign>,
    compiled: [OnceLock<Signs>; Language::COUNT],
}

impl SignsByLanguage {
    pub const fn new(list: fn(Language) -> Vec<Sign>) -> Self {
        Self { list, compiled: [const { OnceLock::new() }; Language::COUNT] }
    }

    pub fn of(&self, language: Language) -> &Signs {
        self.compiled[language as usize].get_or_init(|| Signs::new((self.list)(language)))
    }
}
