//! Lets the cause of a failure reach the client. These fixes are unsafe.

use super::literal::{self, within};
use super::nodes::Code;
use super::style::Style;
use crate::base::edit::Edit;
use crate::codemod::fix::Change;
use crate::codemod::site::Site;
use crate::codemod::{Codemod, Way, proof};
use crate::source::contract::Layer;
use crate::source::contract::typescript::PROTOCOL_ERRORS;

const NAMES: &[&str] = &["error", "caught", "caughtError"];

fn failure(caught: &str, style: &Style) -> String {
    let (opening, closing) = style.result(true);
    format!("{opening}{caught} instanceof Error ? {caught}.message : String({caught}){closing}")
}

/// Sends what a `catch` of the tool has caught, in place of its ordinary answer.
pub fn show_cause(site: &Site, Way { served, route }: Way, _: &Codemod) -> Option<Change> {
    let exit = Code::from(*site);
    (route.is_whole && exit.is(&["return_statement"]) && proof::is_own_return(served, &route.statement))
        .then_some(())?;
    exit.function()?.field("return_type").is_none_or(|it| it.text().contains("CallToolResult")).then_some(())?;
    let catch = exit.ancestors().take_while(|it| !it.is_function()).find(|it| it.is(&["catch_clause"]))?;
    let (name, naming) = match catch.field("parameter") {
        Some(own) => (Some(own).filter(|it| it.is(&["identifier"]))?.text(), None),
        None => {
            let name = NAMES.iter().find(|name| catch.bound().all(|it| it.text() != **name))?;
            (*name, Some(Edit::insert(catch.start() + "catch".len(), format!(" ({name})"))))
        }
    };
    let result = Edit::replace(exit.first()?.range(), failure(name, &Style::around(exit)));
    Some(site.change(naming.into_iter().chain([result])))
}

/// Makes a thrown message reach the model.
pub fn unmask(site: &Site, Way { served, .. }: Way, codemod: &Codemod) -> Option<Change> {
    as_error(site)
        .or_else(|| catch_in_handler(codemod.script(&served.handler.span).filter(|_| served.layer == Layer::LowLevel)?))
}

/// The SDKs send the `message` of an `Error` only. The object keeps its members, for the code that catches it.
fn as_error(site: &Site) -> Option<Change> {
    let thrown = Some(Code::from(*site)).filter(|it| it.is(&["throw_statement"]))?.first()?;
    thrown.member("message").filter(|_| thrown.is(&["object"]))?;
    Some(site.change(thrown.wrapped("Object.assign(new Error(), ", ")")))
}

/// The low level turns no exception into a result, so the handler must.
fn catch_in_handler(handler: Code) -> Option<Change> {
    let function = handler.walk().find(|it| it.is_function()).filter(|it| it.is_async())?;
    let body = function.field("body").filter(|it| it.is(&["statement_block"]))?;
    let (first, style) = (body.first().filter(|it| it.starts_line())?, Style::around(body));
    let (indent, step, text) = (first.indent(), style.step, &body.file.text);
    let lines = body.file.next_line_start(body.start())..text[..body.end() - 1].trim_end().len();
    let is_in_text = |at: usize| body.at(at - 1..at).kind().contains("string");
    let starts = text[lines.clone()].match_indices('\n').map(|(at, _)| lines.start + at + 1);
    let starts = starts.filter(|at| !text[*at..].starts_with(['\r', '\n']) && !is_in_text(*at));
    let mut edits = vec![Edit::insert(lines.start, format!("{indent}try {{\n{step}"))];
    edits.extend(starts.map(|at| Edit::insert(at, step)));
    // A promise that is returned as it is would fail after the `try` has ended.
    let returned = literal::returned(function).into_iter().filter(|it| it.is(&["call_expression"]) && !it.is_tried());
    edits.extend(returned.map(|call| Edit::insert(call.start(), "await ")));
    let chosen = PROTOCOL_ERRORS.iter().find(|class| body.file.semantics().has_code(&format!("new {class}(")));
    let passes = chosen.map(|class| style.spell(&format!("if (error instanceof {class}) throw error;")));
    let handler = passes.into_iter().chain([format!("return {}{}", failure("error", &style), style.spell(";"))]);
    let handler: String = handler.map(|line| format!("\n{indent}{step}{line}")).collect();
    edits.push(Edit::insert(lines.end, format!("\n{indent}}} catch (error) {{{handler}\n{indent}}}")));
    Some(within(body, edits).collect())
}
