//! The standalone `fastmcp` package, which is built on the official Python SDK.

mod contract;

use super::mcp::MCP_2;
use super::{Base, Boundary, Change, Descriptor, Hook, Method, Registers, Repair, Sdk, Spelling};
use crate::base::syntax::Language;
use crate::source::contract::{Layer, Target, Version};

/// From here, the return annotation is an output schema, and there is a `ToolResult`, which middleware gets.
const STRUCTURED: Version = Version(2, 10, 0);
/// From here, `ToolResult` takes `is_error`.
const HAS_FLAG: Version = Version(3, 4, 0);
/// From here, it runs on mcp 2, passes a `CallToolResult` through, and checks no output.
const ON_MCP_2: Version = Version(4, 0, 0);

const TOOL_ERROR: &str = "fastmcp.exceptions.ToolError";

pub static SDK: Descriptor = Descriptor {
    name: "fastmcp",
    language: Some(Language::Python),
    packages: &["fastmcp", "fastmcp-slim"],
    releases: "2.0.0 2.1.2 2.2.10 2.3.5 2.4.0 2.5.2 2.6.1 2.7.1 2.8.1 2.9.2 2.10.6 2.11.3 2.12.5 2.13.3 2.14.7 \
               3.0.2 3.1.1 3.2.4 3.3.1 3.4.16 4.0.11 4.1.8 4.2.10",
    spellings: &[Spelling {
        change: Change::Removed,
        version: Version(4, 0, 0),
        imports: &["mcp.server.fastmcp", "mcp.shared.exceptions.McpError", "mcp.McpError"],
        code: &[],
    }],
    imports: &["fastmcp"],
    server_imports: &["fastmcp"],
    base: Some(Base::Follows { sdk: Sdk::Mcp, own: ON_MCP_2, needs: MCP_2 }),
    // Its servers also have the members of the official SDK's.
    has_result_types: true,
    registers: &[
        Registers::Server { class: "FastMCP", layer: Layer::HighLevel },
        Registers::Masking { keyword: "mask_error_details" },
        Registers::Decorator { module: "fastmcp.tools", name: "tool" },
        Registers::Member("run_async", Method::Run),
        Registers::Member("run_http_async", Method::Serve { on_stdio: false }),
        Registers::Member("http_app", Method::Serve { on_stdio: false }),
        Registers::Member("mount", Method::Mount),
        Registers::Member("import_server", Method::Mount),
        Registers::Schema { keyword: "output_schema" },
        Registers::Middleware { method: "on_call_tool", added_by: &["add_middleware(", "middleware="] },
    ],
    listed_server: Some("fastmcp:FastMCP"),
    replaces_functions: Version(2, 7, 0)..Version(3, 0, 0),
    contract: |_| &contract::Fastmcp,
    repair,
    importable: &[TOOL_ERROR],
    ..Descriptor::EMPTY
};

fn repair(Target { version, assumed, .. }: Target, layer: Layer) -> Repair {
    Repair {
        exception: Some(TOOL_ERROR),
        flags_exceptions: layer != Layer::LowLevel,
        flags: match version {
            // An older release would refuse the flag.
            _ if assumed || version < HAS_FLAG => &[],
            _ if version < ON_MCP_2 => &[("ToolResult", "is_error")],
            _ => &[("ToolResult", "is_error"), ("CallToolResult", "is_error")],
        },
        boundary: Boundary::Hook(Hook {
            template: if version >= STRUCTURED { "fastmcp" } else { "handler" },
            server_class: "fastmcp.FastMCP",
            to_handlers: if layer == Layer::LowLevel { "" } else { "._mcp_server" },
            follows_registration: false,
            sees_results: false,
            sees_inner_calls: true,
        }),
        ..Repair::NONE
    }
}
