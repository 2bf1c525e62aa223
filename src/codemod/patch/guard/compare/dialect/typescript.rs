//! TypeScript and JavaScript, for the guard.

use std::path::Path;

use super::Dialect;
use crate::base::syntax::Language;
use crate::codemod::patch::guard::compare::Sides;
use crate::codemod::patch::guard::compare::imports::{self, Import};
use crate::codemod::patch::guard::compare::steps::Step;
use crate::codemod::patch::guard::compare::syntax::{Call, Syntax, quoted};
use crate::codemod::patch::guard::compare::vocabulary::Names;
use crate::codemod::patch::guard::script;
use crate::codemod::typescript::{Code, Difference, Witness, witness};
use crate::source::lang::typescript::files::is_script;
use crate::source::lang::typescript::modules::{dotted, split_package};
use crate::source::sdk::Sdk;
use crate::source::walk;

/// These only read or build a value.
const PURE_FUNCTIONS: Names = Names(
    "Array.from Array.isArray Boolean Date Date.now JSON.parse Math.abs Math.ceil Math.floor Math.max Math.min Math.round \
     Number Number.isFinite Number.isInteger Number.isNaN Object.entries Object.keys Object.values isNaN parseFloat \
     parseInt super",
);
const PURE_METHODS: Names = Names(
    "at concat endsWith every filter flatMap has includes indexOf join map slice some split startsWith substring toFixed \
     toISOString toLowerCase toString toUpperCase trim",
);
/// These do no more if they are given a function. A database has such methods too.
const SEARCHES: Names = Names("find findIndex findLast reduce");
/// The modules of Node.js that are also imported without `node:`.
const NODE_MODULES: Names = Names(
    "assert async_hooks buffer child_process console crypto dns events fs http https module net os path perf_hooks \
     process querystring readline stream string_decoder timers tls url util vm worker_threads zlib",
);
/// The exceptions of the TypeScript SDKs, each after its module.
const SDK_ERRORS: Names =
    Names("@modelcontextprotocol/sdk/types.js:McpError @modelcontextprotocol/server:ProtocolError fastmcp:UserError");
const SDK_1: &str = "@modelcontextprotocol/sdk";
/// What its modules start with. The package itself is no module.
const SDK_1_PARTS: Names = Names("client examples experimental inMemory server shared spec types validation");

pub static DIALECT: Dialect = Dialect {
    first_error: script::first_error,
    refuses: |_, _, _| false,
    new_faults: script::problems,
    sibling_extension: None,
    gained_powers: script::gained_powers,
    has_power: |file, power| script::powers(file).contains(power),
    grammar_has_gaps: true,
    erased: &[
        "type_annotation",
        "type_arguments",
        "type_parameters",
        "interface_declaration",
        "type_alias_declaration",
    ],
    nests_declarations: true,
    has_directives: true,
    later_arms: |code| Vec::from_iter(code.field("alternative").and_then(Syntax::first)),
    fallback_signs: &["||", "??"],
    catches_by_class: false,
    decorated_in: |code| code.is_class().then_some(code),
    class_decorates_methods: false,
    parameters: |function| code(function).parameters().into_iter().flat_map(Code::bound).map(Code::text).collect(),
    has_plain_lambdas: false,
    names_lambdas: true,
    has_only_methods: false,
    has_overloads: false,
    has_records: false,
    has_plain_fields: false,
    is_pure,
    is_import: |code| code.is(&["import_statement"]) && code.field("source").is_some(),
    loaded_by: |statement| Some(required(statement)?.1),
    imports: |root| imports::declared(root).into_iter().chain(root.children().into_iter().flat_map(requires)).collect(),
    imports_only_shorten: false,
    is_for_effect: |import| import.statement.is_import() && import.statement.children().len() == 1,
    lack,
    noticed: Some(noticed),
    builds_results: false,
    checks_signatures: false,
    words_caught,
    exceptions_chain: false,
};

fn code(Syntax { node, file }: Syntax<'_>) -> Code<'_> {
    Code::root(file).at(node.byte_range())
}

fn unquoted(literal: Syntax<'_>) -> &str {
    literal.text().trim_matches(['"', '\''])
}

fn is_pure(call: &Call) -> bool {
    let (name, first) = (call.qualified(), call.arguments.first());
    let is_search = SEARCHES.has(call.name) && first.is_some_and(|it| it.is_lambda());
    let is_stderr = name == "pino.destination" && first.is_some_and(|it| it.text() == "2");
    (call.receiver.is_some() && (PURE_METHODS.has(call.name) || is_search)) || PURE_FUNCTIONS.has(&name) || is_stderr
}

/// Anything can be thrown, so code often asks first whether it has an `Error`.
fn words_caught(value: Syntax, name: &str) -> bool {
    let value = value.bare();
    let is_caught = |part: Option<Syntax>| part.is_some_and(|it| it.bare().text() == name);
    let all_do = |fields: [&str; 2]| fields.iter().all(|it| value.field(it).is_some_and(|it| words_caught(it, name)));
    match (value.kind(), value.call()) {
        (_, Some(call)) if call.name == "String" => is_caught(call.arguments.first().copied()),
        (_, Some(call)) => call.name == "toString" && is_caught(call.receiver),
        ("member_expression", _) => {
            is_caught(value.field("object")) && value.field("property").is_some_and(|it| it.text() == "message")
        }
        ("ternary_expression", _) => {
            is_caught(value.field("condition").and_then(|it| it.bare().field("left")))
                && all_do(["consequence", "alternative"])
        }
        ("binary_expression", _) => {
            value.field("operator").is_some_and(|it| DIALECT.fallback_signs.contains(&it.text()))
                && all_do(["left", "right"])
        }
        _ => value.text() == name,
    }
}

/// The names and the module of `const … = require("…")` at the top of a file.
fn required(statement: Syntax<'_>) -> Option<(Syntax<'_>, &str)> {
    let (names, value) = statement.assignment().filter(|_| statement.kind().ends_with("_declaration"))?;
    let call = value.call().filter(|call| call.name == "require" && call.receiver.is_none())?;
    let [module] = call.arguments[..] else { return None };
    let is_plain =
        names.walk().all(|part| !part.kind().contains("assignment") && !part.is(&["computed_property_name"]));
    (is_plain && module.is(&["string"]) && statement.parent()?.is(&["program"])).then(|| (names, unquoted(module)))
}

fn requires(statement: Syntax<'_>) -> Vec<Import<'_>> {
    let Some((names, module)) = required(statement) else { return Vec::new() };
    if names.is_name() {
        return vec![Import { statement, path: dotted(module), name: names.text() }];
    }
    let entries = names.children().into_iter();
    let imports = entries.map(|entry| Import {
        statement,
        path: format!("{}.{}", dotted(module), code(entry).key()),
        name: entry.field("value").unwrap_or(entry).text(),
    });
    imports.collect()
}

fn noticed<'a>(old: &Step<'a>, difference: Difference, sides: &'a Sides<'a>) -> Option<String> {
    let (witness, does) = match witness(code(old.value()?), difference, &|| sides.scripts())? {
        Witness::ReadsFlag(code) => (code, "reads the flag"),
        Witness::GetsValue(code) if difference == Difference::Throw => (code, "would meet the exception"),
        Witness::GetsValue(code) => (code, "gets the value"),
        // The patch may change that code too.
        Witness::ReplacesFlag | Witness::DeclaresType => return None,
    };
    Some(format!("{} in {} {does}", quoted(witness.text()), witness.file.path.display()))
}

fn lack<'i>(import: &'i Import, _: bool, sides: &Sides) -> Option<&'i str> {
    let (statement, file) = (import.statement, import.statement.file);
    let module = statement.field("source").map(unquoted).or_else(|| Some(required(statement)?.1))?;
    let name = import.path.strip_prefix(&dotted(module)).and_then(|rest| rest.strip_prefix('.'));
    let scripts = || sides.before.files().filter(|it| it.language == Language::TypeScript);
    if module.starts_with('.') {
        let place = walk::absolute(Path::new("/"), &file.path.with_file_name(module));
        // Node.js adds no extension in an ES module. Code that a bundler reads often leaves it out.
        let mut others =
            statement.ancestors().flat_map(Syntax::children).filter_map(|it| it.field("source").map(unquoted));
        let needs_extension = others.any(|it| it.starts_with('.') && is_script(Path::new(it)));
        if statement.is_import() && needs_extension && place.extension().is_none() {
            return Some(module);
        }
        let stem = if is_script(&place) { place.with_extension("") } else { place };
        let is_home = |path: &Path| {
            let own = walk::absolute(Path::new("/"), path).with_extension("");
            own == stem || own == stem.join("index")
        };
        return match sides.after.files().find(|home| is_home(&home.path)) {
            Some(home) => {
                name.filter(|name| !home.semantics().has_code(name) && !home.semantics().has_code("export *"))
            }
            None => (!file.path.with_file_name(module).is_file()).then_some(module),
        };
    }
    let (package, inner) = split_package(module);
    if package == SDK_1 && !inner.split(['/', '.']).nth(1).is_some_and(|part| SDK_1_PARTS.has(part)) {
        return Some(module);
    }
    // The SDKs have few exceptions, and no function that makes a failure.
    let is_for_failures = |name: &&str| {
        let makes_one = ["error", "fail", "toolresult"].iter().any(|word| name.to_lowercase().contains(word));
        name.ends_with("Error") || (makes_one && name.starts_with(char::is_lowercase) && !name.starts_with("is"))
    };
    if let Some(name) = name.filter(is_for_failures).filter(|_| Sdk::of_import(Language::TypeScript, package).is_some())
    {
        let is_known = SDK_ERRORS.has(&format!("{module}:{name}"));
        return (!is_known && scripts().all(|it| it.semantics().imports().iter().all(|own| own.path != import.path)))
            .then_some(name);
    }
    let is_there = module.starts_with("node:")
        || NODE_MODULES.has(package)
        || scripts().any(|it| it.semantics().imports_under(package))
        || sides.projects.shipped(&file.path).iter().any(|own| own.strip_prefix("npm:") == Some(package));
    (!is_there).then_some(package)
}
