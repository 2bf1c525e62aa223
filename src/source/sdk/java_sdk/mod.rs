//! The official Java SDK.

mod contract;
mod modern;

use super::{Boundary, Change, Descriptor, JavaResult, Registers, Repair, Spelling};
use crate::base::syntax::Language;
use crate::source::contract::{Layer, Version};

/// From here, `CallToolResult` has a builder.
const HAS_BUILDER: Version = Version(0, 9, 0);
/// From here, it has `structuredContent` and `meta`.
const HAS_META: Version = Version(0, 11, 0);
pub const JAVA_SDK_2: Version = Version(2, 0, 0);

const HANDLER_FIELDS: &[&str] = &["callHandler", "call"];

/// The result as frameworks have it. Each that passes a result on has a version with all of these.
pub const RESULT: JavaResult = JavaResult {
    class: "io.modelcontextprotocol.spec.McpSchema.CallToolResult",
    text_block: "io.modelcontextprotocol.spec.McpSchema.TextContent",
    has_builder: true,
    block_has_builder: false,
    has_meta: true,
};

pub static SDK: Descriptor = Descriptor {
    name: "java-sdk",
    language: Some(Language::Java),
    is_official: true,
    packages: &["io.modelcontextprotocol.sdk:mcp*"],
    releases: "0.7.0 0.8.1 0.9.0 0.10.0 0.11.3 0.12.1 0.13.1 0.14.1 0.15.0 0.16.0 0.17.2 0.18.5 1.0.2 1.1.5 \
               2.0.1 2.1.0 2.2.0",
    spellings: &[
        Spelling {
            change: Change::Removed,
            version: Version(0, 9, 0),
            imports: &[],
            code: &["SyncToolRegistration", "AsyncToolRegistration", "new StdioServerTransport("],
        },
        Spelling { change: Change::Added, version: Version(0, 13, 0), imports: &[], code: &["McpJsonMapper"] },
        Spelling {
            change: Change::Removed,
            version: Version(0, 13, 0),
            imports: &[],
            code: &["new Tool(", "new McpSchema.Tool(", "TransportProvider()", "Provider(new ObjectMapper("],
        },
        Spelling { change: Change::Added, version: Version(0, 18, 0), imports: &[], code: &["McpJsonDefaults"] },
        Spelling {
            change: Change::Removed,
            version: Version(0, 18, 0),
            imports: &[],
            code: &["McpJsonMapper.getDefault(", "McpJsonMapper.createDefault("],
        },
        Spelling {
            change: Change::Removed,
            version: Version(1, 0, 0),
            imports: &[],
            code: &[
                "new CallToolResult(",
                "new McpSchema.CallToolResult(",
                "new McpError(\"",
                ".json.jackson.",
                ", args) ->",
                ", arguments) ->",
            ],
        },
        Spelling { change: Change::Added, version: Version(2, 0, 0), imports: &[], code: &["TextContent.builder("] },
        Spelling {
            change: Change::Added,
            version: Version(2, 2, 0),
            imports: &[],
            code: &["modelcontextprotocol.modern"],
        },
    ],
    imports: &["io.modelcontextprotocol"],
    server_imports: &["io.modelcontextprotocol.server", "io.modelcontextprotocol.modern.server"],
    has_result_types: true,
    registers: &[
        Registers::Definition {
            class: "Tool",
            of_constructor: |count| match count {
                ..=3 => &["name", "description", "inputSchema"],
                _ => &["name", "title", "description", "inputSchema", "outputSchema"],
            },
            of_builder: |count| if count == 3 { &["name", "mapper", "inputSchema"] } else { &["name", "inputSchema"] },
        },
        Registers::Specification { ending: "ToolSpecification", fields: HANDLER_FIELDS },
        Registers::Specification { ending: "ToolRegistration", fields: HANDLER_FIELDS },
        Registers::Paired { owner: "McpSyncTool", response: "McpSyncResponse", layer: Layer::Modern },
        Registers::Paired { owner: "McpAsyncTool", response: "McpAsyncResponse", layer: Layer::ModernAsync },
        Registers::Pair { method: "tool" },
        Registers::Pair { method: "toolCall" },
        Registers::Pair { method: "addTool" },
        Registers::Transport { name: "StdioServerTransport", on_stdio: true },
        Registers::Transport { name: "StdioServerTransportProvider", on_stdio: true },
        Registers::Transport { name: "StdioMcpTransport", on_stdio: true },
        Registers::Sign("McpServer."),
    ],
    contract: |layer| if is_modern(layer) { &modern::Modern } else { &contract::JavaSdk },
    repair: |target, layer| {
        if is_modern(layer) {
            Repair::NONE
        } else {
            Repair {
                result: Some(JavaResult {
                    has_builder: target.version >= HAS_BUILDER,
                    block_has_builder: target.version >= JAVA_SDK_2,
                    has_meta: target.version >= HAS_META,
                    ..RESULT
                }),
                boundary: Boundary::InResult,
                ..Repair::NONE
            }
        }
    },
    importable: &[
        RESULT.class,
        RESULT.text_block,
        "io.modelcontextprotocol.spec.McpSchema",
        "io.modelcontextprotocol.spec.McpSchema.CallToolRequest",
        "io.modelcontextprotocol.spec.McpSchema.Content",
        "io.modelcontextprotocol.spec.McpSchema.ImageContent",
        "io.modelcontextprotocol.spec.McpSchema.EmbeddedResource",
        "io.modelcontextprotocol.spec.McpSchema.Tool",
        "io.modelcontextprotocol.spec.McpSchema.JsonSchema",
        "io.modelcontextprotocol.spec.McpError",
        "io.modelcontextprotocol.modern.McpSchema",
        "io.modelcontextprotocol.modern.McpSchema.CallToolResult",
        "io.modelcontextprotocol.modern.McpSchema.TextContent",
        "io.modelcontextprotocol.modern.server.McpSyncResponse",
        "io.modelcontextprotocol.modern.server.McpAsyncResponse",
        "io.modelcontextprotocol.json.McpJsonMapper",
        "io.modelcontextprotocol.json.McpJsonDefaults",
    ],
    ..Descriptor::EMPTY
};

fn is_modern(layer: Layer) -> bool {
    matches!(layer, Layer::Modern | Layer::ModernAsync)
}
