//! Servers whose tools the analysis has not found. A pass would say too much of them.

use crate::base::outcome::Observation;
use crate::base::outcome::gap::Extent;
use crate::machine::{ir, top_level};
use crate::source::SourceFile;
use crate::source::flow::{CAPTURE_IT, Machine};

/// Frameworks that register tools, and make their results, in ways that mcpfix does not know.
pub const FRAMEWORKS: &[&str] = &[
    "@cyanheads/mcp-ts-core",
    "@nestjs-mcp/server",
    "@rekog/mcp-nest",
    "easy-mcp",
    "litemcp",
    "mcp-framework",
    "mcp-lite",
    "mcp-use.server",
    "tmcp",
    "xmcp",
];
/// A server with one of these may well have no tool.
const OTHER_OFFERS: &[&str] = &[
    ".resource(",
    ".prompt(",
    "registerResource",
    "registerPrompt",
    "addResource",
    "addResourceTemplate",
    "addPrompt",
    "setRequestHandler",
];

/// A server with one of these surely means to have some.
const TOOL_OFFERS: &[&str] = &[".tool(", ".tool.", ".registerTool", ".addTool", "(CallToolRequestSchema"];

pub fn gap(machine: &Machine, has_tools: bool) -> Option<Observation> {
    let (files, registry) = (machine.host.files, &machine.host.registry);
    if let Some(gap) = files.iter().find_map(|file| of_framework(file, has_tools)) {
        return Some(gap);
    }
    let made = registry.servers.iter().find_map(|server| server.unit).filter(|_| !has_tools);
    let served = machine.host.effects.serves.first().filter(|_| !has_tools).map(|serve| serve.function.unit);
    let unit = made.or(served)?;
    let offers = |code: &&str| files.iter().any(|file| file.semantics().has_code(code));
    if registry.unresolved.is_empty() && OTHER_OFFERS.iter().any(offers) && !TOOL_OFFERS.iter().any(offers) {
        return None;
    }
    // A library may leave the tools to those who use it, and a launcher may start another package's server.
    let is_whole = !registry.unresolved.is_empty() || (made.is_some() && served.is_some());
    let site = registry.homes.first().map_or(top_level(unit), |home| home.statement);
    let what = "none of this server's tools was found, so none was checked";
    Some((if is_whole { Extent::Whole } else { Extent::Part }).at(machine.host.units.location(site), what, CAPTURE_IT))
}

/// For ES5, the compiler makes numbered steps of an async function. One finding stands for all those of a file.
pub fn note_state_machine(machine: &mut Machine, at: ir::Extent) {
    let site = machine.site(at);
    if machine.host.script.with_state_machines.insert(site.unit) {
        let what = "the async functions of this file are compiled for ES5, so they were not checked";
        machine.host.units.leave_out(site, what, "check the TypeScript source, or run `mcpfix capture`");
    }
}

fn of_framework(file: &SourceFile, has_tools: bool) -> Option<Observation> {
    let root = FRAMEWORKS.iter().find(|root| file.semantics().imports_under(root))?;
    let import = file.semantics().imports().iter().find(|import| import.is_under(root))?;
    let what = format!("mcpfix does not know `{}`, so its tools were not checked", root.replace('.', "/"));
    Some((if has_tools { Extent::Part } else { Extent::Whole }).at(
        file.location(import.statement.clone()),
        what,
        CAPTURE_IT,
    ))
}
