//! Java, for the guard.

use super::Dialect;
use crate::base::syntax::{Language, descendants};
use crate::codemod::patch::guard::code;
use crate::codemod::patch::guard::compare::imports::{self, Import, written_in};
use crate::codemod::patch::guard::compare::syntax::{self, is_capitalised};
use crate::codemod::patch::guard::compare::vocabulary::{Names, is_sdk_class};
use crate::codemod::patch::guard::compare::{Sides, work};

/// The first two parts of the Java SDKs' packages.
const JAVA_SDKS: &[&str] = &["io.modelcontextprotocol", "io.quarkiverse", "org.springaicommunity"];
/// The first two parts of the packages that the Java SDKs bring.
const BROUGHT_BY_JAVA_SDK: Names = Names("reactor.core org.slf4j com.fasterxml");

pub static DIALECT: Dialect = Dialect {
    first_error: |_, text| {
        let tree = Language::Java.parse(text);
        descendants(tree.root_node()).find(|node| node.is_error() || node.is_missing()).map(|node| node.start_byte())
    },
    refuses: |_, _, _| false,
    new_faults: |_, _, _| Vec::new(),
    sibling_extension: Some("java"),
    gained_powers: code::gained_by_name,
    has_power: code::names_power,
    grammar_has_gaps: false,
    erased: &[],
    nests_declarations: false,
    has_directives: false,
    later_arms: |code| Vec::from_iter(code.field("alternative")),
    fallback_signs: &[],
    catches_by_class: true,
    decorated_in: |code| code.first().filter(|first| first.is(&["modifiers"])),
    class_decorates_methods: true,
    parameters: syntax::named_parameters,
    has_plain_lambdas: true,
    names_lambdas: false,
    has_only_methods: true,
    has_overloads: true,
    has_records: true,
    has_plain_fields: true,
    is_pure: work::has_pure_name,
    is_import: |code| code.is(&["import_declaration"]),
    loaded_by: |_| None,
    imports: imports::declared,
    imports_only_shorten: true,
    is_for_effect: |_| false,
    lack,
    noticed: None,
    builds_results: true,
    checks_signatures: true,
    words_caught: |_, _| false,
    exceptions_chain: true,
};

fn lack<'i>(import: &'i Import, is_porting: bool, sides: &Sides) -> Option<&'i str> {
    let path = &*import.path;
    let prefix = |parts: usize| path.match_indices('.').nth(parts - 1).map_or(path, |(at, _)| &path[..at]);
    let class = path.split('.').rfind(|part| is_capitalised(part) && part.contains(char::is_lowercase)).unwrap_or("*");
    let is_in_source =
        |start: &str| written_in(Language::Java, sides).any(|file| file.semantics().has_code(&format!("{start}.")));
    let is_named = || class == "*" || sides.before.has_name(class, import.statement);
    let is_own =
        || written_in(Language::Java, sides).any(|file| file.semantics().has_code(&format!("package {}", prefix(2))));
    let is_declared = || sides.projects.depends_on(&import.statement.file.path, prefix(2)) == Some(true);
    let is_there = match prefix(2) {
        _ if matches!(prefix(1), "java" | "javax") => true,
        sdk if JAVA_SDKS.contains(&sdk) => {
            let is_there =
                is_in_source(sdk) || is_declared() || (sdk == JAVA_SDKS[0] && is_in_source("org.springframework"));
            is_there && (is_porting || is_sdk_class(class) || is_named())
        }
        _ if is_own() => is_named() || import.statement.file.path.with_file_name(format!("{class}.java")).exists(),
        group => BROUGHT_BY_JAVA_SDK.has(group) || is_in_source(prefix(3)) || is_declared(),
    };
    (!is_there).then_some(path)
}
