"""A low-level server with a handler and a result of every kind."""

import asyncio

import mcp.server.stdio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.lowlevel.helper_types import ReadResourceContents
from mcp.server.lowlevel.server import request_ctx
from mcp.shared.exceptions import McpError
from pydantic import AnyUrl

server: Server[dict, None] = Server("handlers", "1.2.3", "These are instructions.")
COUNTED = {"type": "object", "properties": {"count": {"type": "integer"}}, "required": ["count"]}


class Refused(McpError):
    def __init__(self, what):
        super().__init__(types.ErrorData(code=types.INVALID_PARAMS, message=f"no {what}"))


@server.list_tools()
async def list_tools(request: types.ListToolsRequest) -> types.ListToolsResult:
    return types.ListToolsResult(
        tools=[
            types.Tool(name="shape", inputSchema={"properties": {"kind": {"type": "string"}}, "required": ["kind"]}),
            types.Tool(name="count", inputSchema={"type": "object"}, outputSchema=COUNTED),
        ]
    )


@server.call_tool()
async def call_tool(name, arguments):
    text = [types.TextContent(type="text", text=f"in request {bool(request_ctx.get().request_id)}")]
    if name == "count":
        return {"count": arguments.get("count")}
    match arguments["kind"]:
        case "pair":
            return text, {"é": 1}
        case "whole":
            result = types.CallToolResult(content=text)
            result.isError = True
            return result
        case "refused":
            raise Refused("shape")
    return text


@server.list_resources()
async def list_resources() -> list[types.Resource]:
    return [types.Resource(uri=AnyUrl("memo://text"), name="text")]


@server.list_resource_templates()
async def list_templates() -> list[types.ResourceTemplate]:
    return [types.ResourceTemplate(uriTemplate="memo://{name}", name="any")]


@server.read_resource()
async def read_resource(uri: AnyUrl):
    if uri.host == "both":
        return [ReadResourceContents("# title", "text/markdown"), ReadResourceContents(b"\xff", None)]
    return {"text": "plain", "bytes": b"\x00"}[uri.host]


@server.subscribe_resource()
async def subscribe(uri: AnyUrl) -> None:
    await server.request_context.session.send_resource_updated(uri)


@server.set_logging_level()
async def set_level(level: types.LoggingLevel) -> None:
    pass


@server.completion()
async def complete(ref, argument, context) -> types.Completion | None:
    return types.Completion(values=[argument.value + "ello"]) if argument.value else None


async def get_prompt(request):
    if request.params.name != "greet":
        raise Refused("prompt")
    message = types.PromptMessage(role="user", content=types.TextContent(type="text", text="hello"))
    return types.ServerResult(types.GetPromptResult(messages=[message]))


server.request_handlers[types.GetPromptRequest] = get_prompt


async def main():
    async with mcp.server.stdio.stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options(), stateless=False)


asyncio.run(main())
