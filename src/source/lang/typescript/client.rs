//! The calls of a tool on a client of the TypeScript SDKs.

use crate::base::syntax::Language;
use crate::machine::ir::{Argument, Expr, Kind, Step};
use crate::source::SourceFile;
use crate::source::flow::client::follow::{Held, Start};
use crate::source::flow::client::index::Index;
use crate::source::lang::semantics::prefilter;
use crate::source::sdk::Sdk;

/// From 2.0, clients have a package of their own.
const CLIENT_PACKAGE: &str = "@modelcontextprotocol/client";

pub fn imports_sdk(file: &SourceFile) -> bool {
    let mut roots = Sdk::official(Language::TypeScript).about().imports.iter().chain([&CLIENT_PACKAGE]);
    roots.any(|root| file.semantics().imports_under(root))
}

pub fn may_call_tools(file: &SourceFile) -> bool {
    let code = file.semantics();
    let may_call =
        || file.text.contains("callTool") || (file.text.contains(".request") && file.text.contains("tools/call"));
    let calls = || code.has_code(".callTool(") || (code.has_code(".request(") && code.has_string("tools/call"));
    // Another file may make the client. Then the call must have the SDK's own form.
    let has_form = || code.has_code(".callTool({") && code.has_code("arguments") && code.has_code("content");
    prefilter(may_call) && ((imports_sdk(file) && calls()) || has_form())
}

pub fn tool_calls(index: &Index) -> Vec<Start> {
    let start = |(call, callee, arguments): (_, &Expr, &[Argument])| {
        let Kind::Member(receiver, method) = &callee.kind else { return None };
        let first = &arguments.first()?.value;
        let calls_tool = match &**method {
            // A method of the project's own may have the same name and the same argument.
            "callTool" if receiver.is_named("this") => false,
            "callTool" => is_client(index, receiver).unwrap_or_else(|| entry(first, "name").is_some()),
            "request" if arguments.get(1).is_some_and(|schema| schema.value.is_named("CallToolResultSchema")) => true,
            "request" => entry(first, "method").and_then(Expr::text).is_some_and(|it| &**it == "tools/call"),
            _ => false,
        };
        let (value, held) = match (calls_tool.then(|| index.awaited(call))?, &index.nodes[call].statement.step) {
            (Some(awaited), _) => (awaited, Held::Result),
            (None, Step::Return(_)) if index.parent(call).is_none() => (call, Held::Result),
            (None, _) => (call, Held::Pending),
        };
        Some(Start { value, held, raises: false })
    };
    index.calls().filter_map(start).collect()
}

fn entry<'e>(object: &'e Expr, name: &str) -> Option<&'e Expr> {
    let Kind::Map(entries) = &object.kind else { return None };
    let is_wanted = |key: &Option<Expr>| key.as_ref().and_then(Expr::text).is_some_and(|key| **key == *name);
    entries.iter().find(|(key, _)| is_wanted(key)).map(|(_, value)| value)
}

/// `None` if no declaration of that name shows a class.
fn is_client(index: &Index, receiver: &Expr) -> Option<bool> {
    let name = receiver.last_name()?;
    let parts = index.declarations.iter().filter(|own| own.name == &**name).flat_map(|own| own.parts).flatten();
    let classes = parts.map(|part| if let Kind::Call(class, _) = &part.kind { &**class } else { part });
    let is_class = |class: &&Expr| class.last_name().is_some_and(|name| name.starts_with(char::is_uppercase));
    let is_official = |class: &Expr| {
        index.imported(class).map_or(class.is_named("Client"), |path| path.starts_with("@modelcontextprotocol/"))
    };
    classes.filter(is_class).map(is_official).max()
}
