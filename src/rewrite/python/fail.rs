//! Makes a Python tool fail in the way that its SDK passes on.

use tree_sitter::Node;

use super::imports::Imports;
use super::message::message;
use super::{add_argument, entry, is_call_of, keyword, reshape, unbracketed, value_of};
use crate::contract::{Layer, Sdk, Target, Value, Version};
use crate::edit::Edit;
use crate::outcome::wording;
use crate::rewrite::Fault;
use crate::rewrite::site::{Plan, Site, last_statement};
use crate::source::syntax::{arguments, children};

pub const MCP_2: Version = Version(2, 0, 0);
const RESULT_PASSES: Version = Version(1, 19, 0);
const PLAIN_EXCEPTIONS: &[&str] = &[
    "ValueError",
    "RuntimeError",
    "Exception",
    "KeyError",
    "TypeError",
    "FileNotFoundError",
    "PermissionError",
    "LookupError",
    "ConnectionError",
];

fn tool_error(target: Target, imports: &mut Imports) -> String {
    let module = match target.sdk {
        Sdk::Fastmcp => "fastmcp.exceptions",
        _ if target.version >= MCP_2 => "mcp.server.mcpserver.exceptions",
        _ => "mcp.server.fastmcp.exceptions",
    };
    imports.name(module, "ToolError")
}

/// The variable of an `except … as name`.
fn caught_name<'a>(site: &Site<'a>, catch: Node<'a>) -> Option<&'a str> {
    Some(site.field(catch.child_by_field_name("value")?, "alias")).filter(|name| !name.is_empty())
}

fn takes(site: &Site, catch: Node, class: &str) -> bool {
    let caught = catch.child_by_field_name("value");
    caught.is_none_or(|caught| ["Exception", "BaseException", class].iter().any(|name| site.mentions(caught, name)))
}

/// Whether the `except` ends by sending on what it caught, in some form.
fn passes_on(site: &Site, catch: Node) -> bool {
    let Some(last) = last_statement(catch) else { return false };
    let quotes_it = caught_name(site, catch)
        .is_some_and(|name| children(catch).pop().is_some_and(|body| site.mentions(body, name)));
    site.code(last) == "raise"
        || (quotes_it
            && (matches!(last.kind(), "raise_statement" | "return_statement") || site.code(last).contains("isError")))
}

/// Each `except` that would take `class` on its way to the SDK.
fn takers<'a>(fault: &Fault<'a>, class: &str) -> Vec<(Site<'a>, Node<'a>)> {
    let first = |site: Site<'a>| {
        site.catches()
            .into_iter()
            .filter_map(move |all| Some((site, all.into_iter().find(|one| takes(&site, *one, class))?)))
    };
    fault.way().into_iter().flat_map(first).collect()
}

/// Lets a `ToolError` through each `except` on the way, so that the message arrives as it was written.
fn clear_the_way(fault: &Fault) -> Plan {
    let mut plan = Plan::new();
    for (site, catch) in takers(fault, "ToolError") {
        let Some(last) = last_statement(catch)
            .filter(|last| site.code(*last) != "raise" && !site.code(catch).contains("except ToolError"))
        else {
            continue;
        };
        let (mut imports, indent) = (Imports::new(&site), site.indent(catch));
        let inner = if last.start_position().row > catch.start_position().row {
            site.indent(last).to_owned()
        } else {
            format!("{indent}    ")
        };
        let guard = format!("{indent}except {}:\n{inner}raise\n", tool_error(fault.route.target, &mut imports));
        plan.extend(
            site.plan(imports.edits.into_iter().chain([Edit::insert(site.file.line_start(catch.start_byte()), guard)])),
        );
    }
    plan
}

pub fn report(fault: &Fault) -> Option<Plan> {
    let (site, route) = (&fault.site, fault.route);
    let is_own_layer =
        route.layer == Layer::JsonRpc || (route.layer == Layer::LowLevel && route.target.version >= MCP_2);
    if let Some(plan) = value_of(site).filter(|_| route.is_whole).and_then(|value| flag(fault, value)) {
        return Some(plan);
    }
    let (mut imports, mut plan) = (Imports::new(site), Plan::new());
    let (condition, value) = failing_part(fault)?;
    let mut cause = site.enclosing_catch().and_then(|catch| caught_name(site, catch)).map(str::to_owned);
    let text = match value.filter(|_| fault.rule != "empty-result" && fault.rule != "swallowed-exception") {
        Some(value) => message(site, value, &route.made, &mut imports)?,
        None => {
            let name = cause.get_or_insert_with(|| site.free_name(&["e", "error", "failure"]).to_owned());
            plan.extend(site.plan(name_the_exception(site, name)?));
            format!("f\"{} failed: {{{name}}}\"", site.function_name())
        }
    };
    let statement = if is_own_layer
        && fault.is_in_handler()
        && site.node.kind() == "return_statement"
        && route.layer != Layer::JsonRpc
    {
        format!("return {}", reshape::result(&text, true, &mut imports))
    } else {
        let class = exception_class(fault, &mut imports, &mut plan)?;
        format!("raise {class}({text}){}", cause.map(|cause| format!(" from {cause}")).unwrap_or_default())
    };
    let (indent, step) = (site.indent(site.node), site.indent_step());
    let code = match condition {
        Some((test, other)) => format!("if {test}:\n{indent}{step}{statement}\n{indent}return {}", site.code(other)),
        None => statement,
    };
    plan.extend(site.plan(imports.edits.into_iter().chain([Edit::replace(site.node.byte_range(), code)])));
    Some(plan)
}

/// The failing value; and if it is one arm of a conditional, the test for it and the other arm.
type FailingPart<'a> = (Option<(String, Node<'a>)>, Option<Node<'a>>);

fn failing_part<'a>(fault: &Fault<'a>) -> Option<FailingPart<'a>> {
    let (site, value) = (&fault.site, value_of(&fault.site));
    if site.node.kind() != "return_statement" {
        // What follows an assignment in its block would be skipped.
        let is_last = site
            .around()
            .get(1)
            .and_then(|block| children(*block).pop())
            .is_some_and(|last| last.end_byte() == site.node.end_byte());
        return (value.is_some() && is_last && fault.route.is_whole).then_some((None, value));
    }
    if fault.route.is_whole {
        return Some((None, value));
    }
    let value = value.map(|value| {
        if value.kind() == "parenthesized_expression" { children(value).pop().unwrap_or(value) } else { value }
    })?;
    let [then, test, otherwise] = children(value)[..] else { return None };
    let fails = |arm: Node| {
        arm.kind() == "string"
            && wording::failure_in_text(site.code(arm).trim_start_matches(['f', '"', '\''])).is_some()
    };
    let is_simple = matches!(test.kind(), "identifier" | "call" | "attribute" | "subscript");
    let on_one_line = |node: Node| node.start_position().row == node.end_position().row;
    match (
        value.kind() == "conditional_expression" && [then, test, otherwise].into_iter().all(on_one_line),
        fails(then),
        fails(otherwise),
    ) {
        (true, true, false) => Some((Some((site.code(test).to_owned(), otherwise)), Some(then))),
        (true, false, true) if is_simple => Some((Some((format!("not {}", site.code(test)), then)), Some(otherwise))),
        (true, false, true) => Some((Some((format!("not ({})", site.code(test)), then)), Some(otherwise))),
        _ => None,
    }
}

fn name_the_exception(site: &Site, name: &str) -> Option<Option<Edit>> {
    let catch = site.enclosing_catch()?;
    Some(match catch.child_by_field_name("value") {
        _ if caught_name(site, catch).is_some() => None,
        Some(classes) => Some(Edit::insert(classes.end_byte(), format!(" as {name}"))),
        None => Some(Edit::insert(catch.start_byte() + "except".len(), format!(" Exception as {name}"))),
    })
}

/// A class that gets out with its message, and in `plan` what that takes.
fn exception_class(fault: &Fault, imports: &mut Imports, plan: &mut Plan) -> Option<String> {
    if !fault.only_tools_get_it() {
        return None;
    }
    let route = fault.route;
    if route.layer != Layer::HighLevel {
        let preferred = if fault.site.enclosing_catch().is_some() {
            ["RuntimeError", "ValueError"]
        } else {
            ["ValueError", "RuntimeError"]
        };
        let gets_out = |class: &&str| {
            let takers = takers(fault, class);
            let is_flagged = route.layer != Layer::JsonRpc
                || takers.iter().any(|(site, catch)| site.code(*catch).contains("isError"));
            is_flagged && takers.iter().all(|(site, catch)| passes_on(site, *catch))
        };
        match preferred.into_iter().find(gets_out) {
            Some(class) => return Some(class.to_owned()),
            None if route.layer == Layer::JsonRpc => return None,
            None => {}
        }
    }
    plan.extend(clear_the_way(fault));
    Some(tool_error(route.target, imports))
}

/// Sets the flag of a result that is written out in place, where the SDK passes it on.
fn flag(fault: &Fault, value: Node) -> Option<Plan> {
    let (site, route) = (&fault.site, fault.route);
    if route.layer == Layer::JsonRpc {
        let result = entry(site, value, &["result"]).unwrap_or(value);
        return reshape::hand_rolled(site, result, true);
    }
    let passes =
        route.target.sdk == Sdk::Mcp && route.target.version >= RESULT_PASSES && fault.rule == "error-as-success";
    if !(passes && is_call_of(site, value, "CallToolResult") && matches!(route.made, Value::Result { .. })) {
        return None;
    }
    let set = format!("{}=True", if route.target.version >= MCP_2 { "is_error" } else { "isError" });
    let edit = match keyword(site, value, &["isError", "is_error"]).and_then(|flag| flag.parent()) {
        Some(argument) => Edit::replace(argument.byte_range(), set),
        None => add_argument(site, value, &set)?,
    };
    Some(site.plan([edit]))
}

/// Makes a raised message reach the model.
pub fn unmask(fault: &Fault) -> Option<Plan> {
    if fault.route.layer == Layer::LowLevel {
        return catch_in_handler(fault);
    }
    let site = &fault.site;
    let call =
        children(site.node).first().copied().map(unbracketed).filter(|_| site.node.kind() == "raise_statement")?;
    let class = call.child_by_field_name("function").filter(|class| PLAIN_EXCEPTIONS.contains(&site.code(*class)))?;
    // An `except` for the old class would no longer see it.
    let is_awaited = |(site, catch): &(Site, Node)| {
        catch.child_by_field_name("value").is_some_and(|caught| site.mentions(caught, fault.site.code(class)))
    };
    let is_expected = site.code(class) != "Exception" && takers(fault, site.code(class)).iter().any(is_awaited);
    if arguments(call).len() != 1 || is_expected || !fault.only_tools_get_it() {
        return None;
    }
    let mut imports = Imports::new(site);
    let edit = Edit::replace(class.byte_range(), tool_error(fault.route.target, &mut imports));
    Some(site.plan(imports.edits.into_iter().chain([edit])))
}

/// The low level of SDK 2 turns no exception into a result, so the handler must.
fn catch_in_handler(fault: &Fault) -> Option<Plan> {
    let handler = fault.handler()?;
    let definition = handler.node.child_by_field_name("definition").unwrap_or(handler.node);
    let mut statements = children(definition.child_by_field_name("body")?);
    statements.retain(|statement| {
        statement
            .named_child(0)
            .is_none_or(|first| first.kind() != "string" || statement.kind() != "expression_statement")
    });
    let (first, last) = (Site { node: *statements.first()?, ..handler }, statements.last()?);
    if first.node.start_position().row == definition.start_position().row {
        return None;
    }
    let (indent, step, name) =
        (first.indent(first.node), first.indent_step(), first.free_name(&["error", "failure", "caught"]));
    let end = handler.file.text[..handler.file.next_line_start(last.end_byte() - 1)].trim_end().len();
    let range = handler.file.line_start(first.node.start_byte())..end;
    let mut imports = Imports::new(&first);
    let (body, result) =
        (handler.indented(range.clone(), step)?, reshape::result(&format!("str({name})"), true, &mut imports));
    let code = format!("{indent}try:\n{body}\n{indent}except Exception as {name}:\n{indent}{step}return {result}");
    Some(handler.plan(imports.edits.into_iter().chain([Edit::replace(range, code)])))
}
