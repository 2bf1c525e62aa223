//! Python, for the guard.

use std::collections::BTreeSet;

use tree_sitter::Node;

use super::Dialect;
use crate::base::syntax::{Language, PythonAst};
use crate::base::workers;
use crate::codemod::patch::guard::code;
use crate::codemod::patch::guard::compare::imports::{self, Import, written_in};
use crate::codemod::patch::guard::compare::sources::stem;
use crate::codemod::patch::guard::compare::vocabulary::Names;
use crate::codemod::patch::guard::compare::{Sides, syntax, work};
use crate::source::lang::python::editing::is_standard;
use crate::source::sdk;

/// What the Python SDKs always install.
const BROUGHT_BY_SDK: Names = Names("mcp anyio pydantic pydantic_core starlette typing_extensions uvicorn");

pub static DIALECT: Dialect = Dialect {
    // The parser recurses, and only a worker has the stack for that.
    first_error: |_, text| workers::run(|| PythonAst::parse(text).error_at),
    refuses: |node, lines, in_function| {
        (node.kind() == "return_statement" && !in_function) || is_misindented(node, lines)
    },
    new_faults: |_, _, _| Vec::new(),
    sibling_extension: None,
    gained_powers: code::gained_by_name,
    has_power: code::names_power,
    grammar_has_gaps: false,
    erased: &[],
    nests_declarations: false,
    has_directives: false,
    later_arms: |code| code.children().into_iter().filter(|part| part.is(&["elif_clause", "else_clause"])).collect(),
    fallback_signs: &["or"],
    catches_by_class: true,
    decorated_in: |code| code.parent().filter(|parent| parent.is(&["decorated_definition"])),
    class_decorates_methods: false,
    parameters: syntax::named_parameters,
    has_plain_lambdas: false,
    names_lambdas: false,
    has_only_methods: false,
    has_overloads: false,
    has_records: false,
    has_plain_fields: false,
    is_pure: work::has_pure_name,
    is_import: |code| code.is(&["import_statement", "import_from_statement"]),
    loaded_by: |_| None,
    imports: imports::declared,
    imports_only_shorten: false,
    is_for_effect: |_| false,
    lack,
    noticed: None,
    builds_results: false,
    checks_signatures: false,
    words_caught: |_, _| false,
    exceptions_chain: false,
};

/// The grammar takes an empty block, a `try` with no handler and uneven statements, all of which Python refuses.
fn is_misindented(node: Node, lines: &[&str]) -> bool {
    if node.kind() == "try_statement" {
        return !node.children(&mut node.walk()).any(|part| part.kind().ends_with("_clause"));
    }
    if !matches!(node.kind(), "block" | "module") {
        return false;
    }
    let mut cursor = node.walk();
    let statements: Vec<_> = node.named_children(&mut cursor).filter(|child| !child.is_extra()).collect();
    let indents =
        statements.iter().map(Node::start_position).filter_map(|start| lines.get(start.row)?.get(..start.column));
    let indents: BTreeSet<&str> = indents.filter(|before| before.trim().is_empty()).collect();
    indents.len() > 1 || (statements.is_empty() && node.kind() == "block")
}

fn lack<'i>(import: &'i Import, _: bool, sides: &Sides) -> Option<&'i str> {
    let (file, package) = (import.statement.file, import.path.split('.').next()?);
    let mut parts = import.path.rsplit('.');
    let (name, module) = (parts.next()?, parts.next().unwrap_or_default());
    let is_beside = ["", ".py"].iter().any(|end| file.path.with_file_name(format!("{package}{end}")).exists());
    let has_sdk = sides.tools.iter().any(|tool| tool.target.sdk.is_library());
    let is_there = package.is_empty() || is_standard(package) || (has_sdk && BROUGHT_BY_SDK.has(package));
    let is_imported = || written_in(Language::Python, sides).any(|file| file.semantics().imports_under(package));
    let is_declared = || sides.projects.depends_on(&file.path, &package.to_lowercase().replace('_', "-")) == Some(true);
    let is_own = package.is_empty() || is_beside || (!is_there && sides.after.has_module(package));
    if is_own {
        let mut homes = sides.after.files().filter(|home| stem(home) == module).peekable();
        let lacks_name = homes.peek().is_some()
            && homes.all(|home| [name, "import *"].iter().all(|code| !home.semantics().has_code(code)));
        return (lacks_name && name != "*").then_some(&import.path);
    }
    if name == "ToolError" && sdk::importable().all(|known| known != import.path) {
        return Some(&import.path);
    }
    (!is_there && !is_imported() && !is_declared()).then_some(package)
}
