//! Types that say, from afar, what a function returns. mcpfix is no compiler, so each such type is taken to be narrow.

use std::sync::LazyLock;

use regex::Regex;

use super::nodes::Code;
use super::style::has_types;
use crate::base::syntax::Language;
use crate::source::SourceFile;
use crate::source::contract::Sdk;
use crate::source::lang::semantics::Meaning;

/// Types of functions, and of tables of them, that allow any result.
const OPEN: &[&str] = &["any", "Promise<any>", "any[]", "Function", "Record<string, any>", "Record<string, Function>"];

/// Whether a type holds `code` where it stands. It is a function or a table of functions, or its name or value.
pub fn holds_function(code: Code) -> bool {
    if !has_types(&code.file.path) {
        return has_types_in_comments(code.file);
    }
    let Some(user) = code.parent() else { return false };
    let is_typed = |owner: Code, field| owner.field(field).is_some_and(is_narrow);
    match user.kind() {
        "as_expression" | "satisfies_expression" => user.children().get(1).copied().is_some_and(is_narrow),
        "return_statement" => user.function().is_some_and(|it| is_typed(it, "return_type")),
        "arrow_function" => is_typed(user, "return_type"),
        "variable_declarator" => is_typed(user, "type") || user.value().is_some_and(|it| is_generic(it.bare())),
        "required_parameter" | "optional_parameter" | "property_signature" | "public_field_definition" => {
            is_typed(user, "type")
        }
        "method_signature" => !is_open(user.children().pop().unwrap_or(user)),
        "arguments" => user.parent().is_some_and(is_generic),
        // The place has its type from a declaration, or from its first value.
        "assignment_expression" => !user.spelt("left").contains("exports"),
        _ => false,
    }
}

/// The tags of a JSDoc comment that give a type, each with that type. The compiler may be set to check them.
fn documented_types(comment: &str) -> impl Iterator<Item = (&str, &str)> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s)@(returns?|type|satisfies|param)\s*\{(?:Promise<)?(.*?)>?\}").expect("the pattern is valid")
    });
    TAG.captures_iter(comment.strip_prefix("/**").unwrap_or_default()).map(|found| found.extract::<2>().1.into())
}

pub fn has_types_in_comments(file: &SourceFile) -> bool {
    let mut comments = file.semantics().comments().map(|comment| &file.text[comment]);
    comments.any(|comment| comment.starts_with("// @ts-check") || documented_types(comment).next().is_some())
}

/// Whether the JSDoc of the code around a result gives a type that may refuse a member which it does not name.
pub fn is_closed_by_comment(result: Code) -> bool {
    let is_open = |name: &str| ["*", "any", "object", "Object"].contains(&name) || name.ends_with("CallToolResult");
    let around = [result].into_iter().chain(result.ancestors()).filter(|it| !it.is(&["program"]));
    around.filter_map(Code::jsdoc).map(|comment| &result.file.text[comment]).any(|comment| {
        !comment.contains("isError") && documented_types(comment).any(|(tag, name)| tag != "param" && !is_open(name))
    })
}

fn is_generic(call: Code) -> bool {
    call.callee().is_some() && call.children().into_iter().any(|it| it.is(&["type_arguments"]) && is_narrow(it))
}

fn is_open(declared: Code) -> bool {
    let text = declared.text().trim_start_matches([':', ' ']);
    OPEN.contains(&text.rsplit("=> ").next().unwrap_or(text))
}

/// An SDK's own type for a tool allows every form of result.
fn is_narrow(declared: Code) -> bool {
    let is_of_sdk = |name: Code| match name.file.semantics().resolve(name.text(), name.start()) {
        Meaning::Imported(path) => Sdk::of_import(Language::TypeScript, &path).is_some(),
        _ => false,
    };
    !is_open(declared) && !declared.walk().find(|it| it.is(&["type_identifier"])).is_some_and(is_of_sdk)
}
