//! What a name or a call does where it stands, for the search in `uses`.

use super::literal::returned;
use super::nodes::Code;
use super::package::{Package, is_load};
use crate::source::lang::semantics::BindingKind;

/// Whether a `Proxy` may stand for the server. It can put its own code around each handler, under no name.
pub fn has_proxy(package: &Package) -> bool {
    let names_server = |part: Code| {
        let is_word = part.kind().contains("identifier") || part.is(&["string_fragment"]);
        is_word && ["server", "mcp", "tool", "handler"].iter().any(|word| part.text().to_lowercase().contains(word))
    };
    let statement = |name: Code<'_>| {
        name.ancestors().take_while(|it| !it.is(&["program"])).last().is_some_and(|it| it.walk().any(names_server))
    };
    package.mentions("Proxy").any(statement)
}

/// The compiler's call of `__awaiter`, which makes a promise of this generator.
pub fn awaiter(generator: Code<'_>) -> Option<Code<'_>> {
    generator.ancestors().nth(1).filter(|call| call.callee().is_some_and(|it| it.last_name() == "__awaiter"))
}

/// Whether the value ends on stdout, as a command's does. A function that also returns it only logs it.
pub fn is_output(log: Code, value: Code) -> bool {
    let is_whole = |it: Code| {
        it.text() == value.text()
            && !log.range().contains(&it.start())
            && !it.parent().is_some_and(|user| user.is(&["member_expression"]))
    };
    let returns_it =
        |function| !ends_chain(function) && returned(function).into_iter().flat_map(Code::walk).any(is_whole);
    log.callee().is_some_and(|it| matches!(it.text(), "console.log" | "console.info"))
        && !(value.is(&["identifier"]) && log.function().is_some_and(returns_it))
}

/// Whether it is the callback of a `then` whose promise nothing uses.
fn ends_chain(callback: Code) -> bool {
    let is_link = |it: &Code| it.is(&["member_expression", "call_expression", "await_expression"]);
    let call = callback.ancestors().nth(1).filter(|call| call.callee().is_some_and(|it| it.last_name() == "then"));
    call.and_then(|it| it.ancestors().find(|it| !is_link(it))).is_some_and(|it| it.is(&["expression_statement"]))
}

/// Whether it is the `b` of the type `typeof a.b`.
pub fn is_queried(name: Code) -> bool {
    name.ancestors()
        .nth(1)
        .is_some_and(|it| it.is(&["type_query"]) && it.first().is_some_and(|it| it.end() == name.end()))
}

pub fn takes_anything(annotation: Code) -> bool {
    matches!(annotation.text().trim_start_matches([':', ' ']), "any" | "Promise<any>")
}

/// Whether a name is used here, and not declared.
pub fn is_read(name: Code) -> bool {
    let declares = |user: Code| {
        ["name", "pattern", "parameter", "alias"].iter().any(|field| user.field(field) == Some(name))
            || (user.is(&["for_in_statement"]) && user.field("left") == Some(name))
            || user.kind().ends_with("_pattern")
    };
    name.is(&["identifier", "shorthand_property_identifier"]) && !name.parent().is_some_and(declares)
}

/// Whether the name stands for something of another module.
pub fn is_imported(name: Code) -> bool {
    if name.walk().any(is_load) {
        return true;
    }
    let Some(binding) = name.file.semantics().binding(name.text(), name.start()) else { return false };
    let declared = Code::root(name.file).at(binding.name.clone());
    let declarator = declared.ancestors().take(4).find(|outer| outer.is(&["variable_declarator"]));
    matches!(binding.kind, BindingKind::Import(_))
        || declarator.and_then(Code::value).is_some_and(|value| !value.is_function() && value.walk().any(is_load))
}

/// The `new Promise` whose first parameter this is.
pub fn settled_by(callee: Code<'_>) -> Option<Code<'_>> {
    let executor = Some(callee).filter(|it| it.is(&["identifier"]))?.scope()?;
    let promise = executor.ancestors().nth(1).filter(|it| it.spelt("constructor") == "Promise")?;
    (executor.parameters().first()?.text() == callee.text()).then_some(promise)
}
