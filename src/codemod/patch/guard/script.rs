//! What can be told from one TypeScript or JavaScript file, and not from a file of another language.

use std::collections::BTreeSet;
use std::path::Path;

use crate::base::syntax::Language;
use crate::base::workers;
use crate::codemod::typescript::{Code, is_load};
use crate::source::{SourceFile, lang};

/// A fix never needs these modules of Node.js and npm, nor the code below.
const MODULES: &[&str] = &[
    "child_process",
    "cluster",
    "dgram",
    "dns",
    "http",
    "http2",
    "https",
    "inspector",
    "module",
    "net",
    "tls",
    "vm",
    "worker_threads",
    "axios",
    "execa",
    "got",
    "node-fetch",
    "shelljs",
    "undici",
    "ws",
];
const NAMES: &[&str] = &[
    "eval",
    "Function",
    "fetch",
    "WebSocket",
    "XMLHttpRequest",
    "createRequire",
    "getBuiltinModule",
    "dlopen",
    "exec",
    "execSync",
    "execFile",
    "execFileSync",
    "spawn",
    "spawnSync",
    "rm",
    "rmSync",
    "rmdir",
    "rmdirSync",
    "unlink",
    "unlinkSync",
    "Deno",
    "Bun",
];
pub const ENVIRONMENT: &str = "process.env";
const ANY_MODULE: &str = "import(…)";

fn file(path: &Path, text: &str) -> SourceFile {
    SourceFile::new(path.to_owned(), Language::TypeScript, text.to_owned())
}

/// By oxc, which refuses much that the grammar takes.
pub fn first_error(path: &Path, text: &str) -> Option<usize> {
    workers::run(|| lang::lower::first_error(&file(path, text)))
}

/// What the code uses to start a process, open a connection, read the environment, delete files or run other code.
pub fn powers(file: &SourceFile) -> BTreeSet<&'static str> {
    let power = |code: Code| match code.kind() {
        "string" if code.ancestors().take(2).any(|it| it.field("source") == Some(code) || is_load(it)) => {
            let module = code.text().trim_matches(['"', '\'']).trim_start_matches("node:").split('/').next()?;
            MODULES.iter().find(|known| **known == module).copied()
        }
        "call_expression" if is_load(code) => {
            code.arguments().first().filter(|it| !it.is(&["string"])).map(|_| ANY_MODULE)
        }
        "property_identifier" | "shorthand_property_identifier_pattern" | "string_fragment" if code.text() == "env" => {
            code.ancestors().take(3).any(|it| it.text().contains("process")).then_some(ENVIRONMENT)
        }
        // A regular expression has an `exec` too.
        "property_identifier" if code.text() == "exec" => None,
        kind if kind.contains("identifier") && kind != "type_identifier" => {
            NAMES.iter().find(|it| **it == code.text()).copied()
        }
        _ => None,
    };
    Code::root(file).walk().filter_map(power).collect()
}

pub fn gained_powers(path: &Path, old: &str, new: &str) -> Vec<&'static str> {
    powers(&file(path, new)).difference(&powers(&file(path, old))).copied().collect()
}

/// One sentence for each thing that stops `new` from loading or running, and did not stop `old`.
pub fn problems(path: &Path, old: &str, new: &str) -> Vec<String> {
    let known = faults(&file(path, old));
    faults(&file(path, new)).into_iter().filter(|fault| !known.contains(fault)).collect()
}

fn faults(file: &SourceFile) -> BTreeSet<String> {
    let (root, mut faults) = (Code::root(file), BTreeSet::new());
    for block in root.walk().filter(|it| it.is(&["program", "statement_block", "switch_statement"])) {
        let mut statements = block.children();
        if block.is(&["switch_statement"]) {
            statements = statements.into_iter().flat_map(Code::children).collect();
        }
        let mut seen = BTreeSet::new();
        let twice = statements.into_iter().flat_map(declared).filter(|name| !seen.insert(*name));
        faults
            .extend(twice.map(|name| format!("`{name}` is declared twice; use the one that is there, or a new name.")));
    }
    let is_erased = |it: &Code| {
        it.text().starts_with("import type ") || (it.is(&["import_specifier"]) && it.text().starts_with("type "))
    };
    let imports = root.children().into_iter().filter(|it| it.is(&["import_statement"]));
    let types: BTreeSet<&str> =
        imports.flat_map(Code::walk).filter(is_erased).flat_map(Code::bound).map(Code::text).collect();
    let used = root.walk().filter_map(|it| it.field("object").or_else(|| it.callee()));
    let used = used.filter(|it| types.contains(it.text()) && it.scope().is_none());
    faults
        .extend(used.map(|it| format!("`{}` is imported as a type and used as a value; leave `type` out.", it.text())));
    let is_wrong_flag = |it: &Code| {
        it.is(&["pair"]) && it.key() == "isError" && it.field("value").is_some_and(|it| it.is(&["string", "number"]))
    };
    faults.extend(root.walk().filter(is_wrong_flag).map(|it| format!("`{}` is no boolean; write `true`.", it.text())));
    let is_common =
        root.walk().any(|it| matches!(it.text(), "require" | "module.exports") && !it.is(&["string_fragment"]))
            && !file.semantics().has_code("createRequire");
    let is_javascript = file.path.extension().is_some_and(|end| end == "js" || end == "cjs");
    if is_javascript && is_common && root.children().iter().any(|it| it.is(&["import_statement", "export_statement"])) {
        faults.insert("the file mixes `import` or `export` with CommonJS; keep to the kind that it has.".to_owned());
    }
    faults
}

/// The names that a statement gives, and that its block cannot have twice.
fn declared(statement: Code<'_>) -> Vec<&str> {
    let statement = statement.field("declaration").unwrap_or(statement);
    let names: Vec<Code> = match statement.kind() {
        "lexical_declaration" => {
            let is_default = |name: &Code| name.parent().is_some_and(|it| it.field("right") == Some(*name));
            let patterns = statement.children().into_iter().filter_map(|it| it.field("name"));
            patterns.flat_map(Code::bound).filter(|name| !is_default(name)).collect()
        }
        "function_declaration" | "class_declaration" => Vec::from_iter(statement.field("name")),
        "import_statement" => {
            let is_renamed =
                |name: &Code| name.parent().and_then(|it| it.field("alias")).is_some_and(|alias| alias != *name);
            statement.bound().filter(|name| !is_renamed(name)).collect()
        }
        _ => Vec::new(),
    };
    names.into_iter().map(Code::text).collect()
}
