//! The names of the languages and the SDKs that the comparison knows. What is not here, and is not the project's own,
//! is taken to do anything.

use super::syntax::is_capitalised;
use crate::base::syntax::{Language, last_name};
use crate::source::sdk::{self, Sdk};

pub struct Names(pub &'static str);

impl Names {
    pub fn has(&self, name: &str) -> bool {
        self.0.split_whitespace().any(|known| known == name)
    }
}

/// Calls whose result says all that their arguments say.
pub const CARRIERS: Names = Names(
    "str repr dict json.dumps String.format String.valueOf Objects.toString List.of Map.of Arrays.asList \
     Collections.singletonList Mono.just Mono.error CompletableFuture.completedFuture ToolResponse.error \
     ToolResponse.success JSON.stringify String Promise.resolve",
);
pub const SERIALISERS: Names = Names("writeValueAsString toJson toJSONString toJsonStr");
/// Methods that carry their receiver too.
pub const FORMATTERS: Names = Names("format formatted model_dump model_dump_json");
/// The SDKs' classes of results.
pub const RESULTS: Names = Names("CallToolResult TextContent ToolResult ToolResponse");
/// Their factories, and the methods of their builders.
pub const RESULT_METHODS: Names = Names(
    "builder build addTextContent addContent content textContent text isError structuredContent meta annotations",
);
/// Keys, keywords and tags of a result that are none of its words.
pub const ENVELOPE: Names = Names("content type text isError is_error structuredContent structured_content");
/// Keywords that only lay a text out.
pub const LAYOUT: Names = Names("indent ensure_ascii default separators sort_keys");

/// Functions that only read or build a value.
pub const PURE_FUNCTIONS: Names = Names(
    "abs all any asdict bool bytes enumerate filter float getattr hasattr int isinstance iter len list map max min \
     next range round set sorted sum super tuple type wraps zip",
);
/// Methods that do no more, whatever they are given.
pub const PURE_METHODS: Names = Names(
    "__init__ asdict b64encode decode dumps encode endswith exists join loads split startswith strip wraps contains \
     containsKey equals equalsIgnoreCase matches path startsWith endsWith substring valueOf of ofNullable orElse \
     requireNonNullElse collect joining filter map flatMap anyMatch noneMatch cast just justOrEmpty defer \
     fromCallable defaultIfEmpty switchIfEmpty onErrorResume onErrorReturn onErrorMap",
);
/// Methods that do no more if they are given nothing.
pub const PURE_READS: Names = Names(
    "format_exc is_dir is_file isdigit isoformat items keys lower splitlines upper values length size trim name value \
     asText toString toLowerCase toUpperCase empty stream toList findFirst arguments createObjectNode createArrayNode",
);
/// Methods that put something into a map, a list or a JSON node.
pub const FILLERS: Names = Names("put set add append push putArray putObject addObject");
/// Reactor's operators that stand in for nothing, and those that stand in for an error.
pub const ON_EMPTY: Names = Names("defaultIfEmpty switchIfEmpty");
pub const ON_ERROR: Names = Names("onErrorReturn onErrorResume");
pub const LOGGING: Names = Names("print println printf printStackTrace getLogger basicConfig StreamHandler");
pub const LOG_LEVELS: Names = Names("trace debug fine info warn warning error exception severe critical log");

const INERT_DECORATORS: Names = Names(
    "staticmethod classmethod override wraps dataclass Override Deprecated \
     SuppressWarnings Blocking NonBlocking RunOnVirtualThread Service Component Configuration Bean \
     SpringBootApplication Singleton ApplicationScoped Slf4j Log4j2 RequiredArgsConstructor \
     AllArgsConstructor NoArgsConstructor Data Getter Setter",
);
/// Context managers that close in the same way after an exception.
pub const INERT_MANAGERS: Names =
    Names("open closing contextlib.closing httpx.Client httpx.AsyncClient aiohttp.ClientSession");

/// The calls that hand a function to a Python SDK as a tool.
pub const REGISTRATIONS: Names = Names("tool call_tool add_tool");
/// What an SDK's server offers to a tool's code.
pub const SERVER_METHODS: Names = Names(
    "tool add_tool remove_tool run get_context add_request_handler resource add_resource prompt add_prompt custom_route \
     add_middleware mount import_server run_async run_stdio_async run_sse_async run_streamable_http_async \
     run_http_async sse_app http_app streamable_http_app list_tools call_tool get_tools get_tool list_resources \
     read_resource list_resource_templates list_prompts get_prompt create_initialization_options get_capabilities",
);
pub const CHECKED_EXCEPTIONS: Names =
    Names("Exception Throwable IOException FileNotFoundException SQLException TimeoutException");
pub const UNCHECKED_EXCEPTIONS: Names = Names(
    "RuntimeException IllegalStateException IllegalArgumentException UnsupportedOperationException SecurityException \
     ArithmeticException NumberFormatException NoSuchElementException UncheckedIOException",
);

/// Whether a decorator or an annotation treats an exception as it treats a value.
pub fn is_inert_decorator(name: &str) -> bool {
    INERT_DECORATORS.has(name) || sdk::has_mark(name)
}

/// Whether a fix may newly import a class of this name from a Java SDK.
pub fn is_sdk_class(name: &str) -> bool {
    sdk::importable().any(|path| last_name(path) == name && Sdk::of_import(Language::Java, path).is_some())
}

/// The keywords that a class or a function takes, where they are all known.
pub fn keywords(name: &str) -> Option<Names> {
    Some(Names(match name {
        "ToolError" => "",
        "TextContent" => "type text annotations meta _meta",
        "CallToolResult" => "content isError is_error structuredContent structured_content meta _meta result_type",
        "ToolResult" => "content structured_content meta is_error",
        "print" => "sep end file flush",
        _ => return None,
    }))
}

pub fn is_exception(name: &str) -> bool {
    is_capitalised(name) && ["Error", "Exception", "Throwable"].iter().any(|end| name.ends_with(end))
}

/// The class that a library's exception extends, below those that every exception does.
pub fn base_of(exception: &str) -> Option<&'static str> {
    Some(match exception {
        "KeyError" | "IndexError" => "LookupError",
        "FileNotFoundError" | "FileExistsError" | "PermissionError" | "TimeoutError" | "ConnectionError" => "OSError",
        "OSError" => "IOError",
        "NotImplementedError" => "RuntimeError",
        "ToolError" => "FastMCPError",
        "FastMCPError" => "MCPServerError",
        "NumberFormatException" => "IllegalArgumentException",
        _ => return None,
    })
}
