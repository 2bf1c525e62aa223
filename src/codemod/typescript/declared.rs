//! Types that say, from afar, what a function returns. mcpfix is no compiler, so each such type is taken to be narrow.

use super::nodes::Code;
use super::style::has_types;
use crate::base::syntax::Language;
use crate::base::text::Marks;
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

/// The compiler may be set to check JavaScript against its JSDoc.
fn has_types_in_comments(file: &SourceFile) -> bool {
    static TAGS: Marks = Marks::new(&["@return", "@type", "@satisfies"]);
    file.semantics().comments().any(|comment| TAGS.any_in(&file.text[comment]))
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
