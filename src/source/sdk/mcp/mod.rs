//! The official Python SDK. Its high level is `FastMCP` on 1.x and `MCPServer` on 2.x; its low level is `Server`.

mod highlevel;
mod lowlevel;

use super::{Boundary, Change, Descriptor, Hook, Method, Registers, Repair, Spelling};
use crate::base::syntax::Language;
use crate::source::contract::{Layer, Target, Version};

/// From here, both layers know titles, output schemas and `structuredContent`.
pub const STRUCTURED: Version = Version(1, 10, 0);
/// From here, both layers pass a `CallToolResult` through.
pub const RESULT_PASSES: Version = Version(1, 19, 0);
/// From here, a `FastMCP` that is made for a loopback address checks `Host` and `Origin`.
pub const CHECKS_HOST: Version = Version(1, 23, 0);
pub const LAST_OF_MCP_1: Version = Version(1, 30, 0);
pub const MCP_2: Version = Version(2, 0, 0);
/// From here, on the high level, only a `ToolError` shows its text, an error result skips the schema, and blocks get
/// no schema.
pub const MASKS: Version = Version(2, 1, 0);

const TOOL_ERROR_1: &str = "mcp.server.fastmcp.exceptions.ToolError";
const TOOL_ERROR_2: &str = "mcp.server.mcpserver.exceptions.ToolError";

pub static SDK: Descriptor = Descriptor {
    name: "mcp",
    language: Some(Language::Python),
    is_official: true,
    packages: &["mcp"],
    releases: "1.2.1 1.3.0 1.4.1 1.5.0 1.6.0 1.7.1 1.8.1 1.9.4 1.10.1 1.11.0 1.12.4 1.13.1 1.14.1 1.15.0 1.16.0 1.17.0 \
               1.18.0 1.19.0 1.20.0 1.21.2 1.22.0 1.23.3 1.24.0 1.25.0 1.26.0 1.27.2 1.28.1 1.29.1 1.30.0 \
               2.0.1 2.1.1 2.2.0 2.3.0 2.4.1",
    spellings: &[Spelling {
        change: Change::Required,
        version: Version(2, 0, 0),
        imports: &[
            "mcp.server.mcpserver",
            "mcp.server.MCPServer",
            "mcp_types",
            "mcp.Client",
            "mcp.MCPError",
            "mcp.shared.exceptions.MCPError",
        ],
        code: &[
            "mcp.server.mcpserver",
            "(on_call_tool=",
            ",on_call_tool=",
            "(on_list_tools=",
            ",on_list_tools=",
            ".add_request_handler(",
            "ServerRequestContext",
        ],
    }],
    imports: &["mcp", "mcp_types"],
    server_imports: &["mcp.server"],
    has_result_types: true,
    registers: &[
        Registers::Server { class: "FastMCP", layer: Layer::HighLevel },
        Registers::Server { class: "MCPServer", layer: Layer::HighLevel },
        Registers::Server { class: "Server", layer: Layer::LowLevel },
        Registers::Handler { keyword: "on_call_tool", method: "tools/call" },
        Registers::Handler { keyword: "on_list_tools", method: "tools/list" },
        Registers::Member("tool", Method::Tool),
        Registers::Member("add_tool", Method::AddTool),
        Registers::Member("call_tool", Method::Router),
        Registers::Member("list_tools", Method::ToolList),
        Registers::Member("add_request_handler", Method::AddHandler),
        Registers::Member("request_handlers", Method::Handlers),
        Registers::Member("_mcp_server", Method::Inner),
        Registers::Member("_lowlevel_server", Method::Inner),
        Registers::Member("run", Method::Run),
        Registers::Member("run_stdio_async", Method::Serve { on_stdio: true }),
        Registers::Member("run_sse_async", Method::Serve { on_stdio: false }),
        Registers::Member("run_streamable_http_async", Method::Serve { on_stdio: false }),
        Registers::Member("sse_app", Method::Serve { on_stdio: false }),
        Registers::Member("streamable_http_app", Method::Serve { on_stdio: false }),
        Registers::Schema { keyword: "structured_output" },
        Registers::Wrapper { name: "from_function" },
        Registers::Transport { name: "stdio_server", on_stdio: true },
        Registers::Transport { name: "SseServerTransport", on_stdio: false },
        Registers::Transport { name: "StreamableHTTPSessionManager", on_stdio: false },
        Registers::Sign("stdio_server"),
        Registers::Sign("CallToolRequest"),
    ],
    contract: |layer| if layer == Layer::LowLevel { &lowlevel::LowLevel } else { &highlevel::HighLevel },
    repair,
    importable: &[TOOL_ERROR_1, TOOL_ERROR_2],
    ..Descriptor::EMPTY
};

/// The package of the high level.
pub fn high_level_package(version: Version) -> &'static str {
    if version < MCP_2 { "mcp.server.fastmcp" } else { "mcp.server.mcpserver" }
}

/// mcp 2 points stdout at stderr while it serves. What is still buffered then reaches the wire at exit.
fn stdout_reaches_wire(version: Version, flushed: bool) -> bool {
    !flushed || version < MCP_2
}

fn repair(Target { version, .. }: Target, layer: Layer) -> Repair {
    let (is_low, is_2) = (layer == Layer::LowLevel, version >= MCP_2);
    Repair {
        exception: Some(if is_2 { TOOL_ERROR_2 } else { TOOL_ERROR_1 }),
        flags_exceptions: !(is_low && is_2),
        flags: match version {
            _ if is_2 => &[("CallToolResult", "is_error")],
            _ if version >= RESULT_PASSES => &[("CallToolResult", "isError")],
            _ => &[],
        },
        boundary: Boundary::Hook(Hook {
            template: if is_2 { "middleware" } else { "handler" },
            server_class: match (is_low, is_2) {
                (true, _) => "mcp.server.Server",
                (false, false) => "mcp.server.fastmcp.FastMCP",
                (false, true) => "mcp.server.mcpserver.MCPServer",
            },
            to_handlers: if is_low { "" } else { "._mcp_server" },
            follows_registration: is_low && !is_2,
            sees_results: true,
            sees_inner_calls: false,
        }),
        ..Repair::NONE
    }
}
