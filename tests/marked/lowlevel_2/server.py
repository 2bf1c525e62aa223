# sdk: mcp@2.4.1
# tools: half echo
from mcp.server.lowlevel import Server
from mcp.types import CallToolResult, ListToolsResult, TextContent, Tool


def half(number):
    if number % 2:
        raise ValueError(f"{number} is odd")  # ! hidden-error
    return number // 2


async def list_tools(ctx, params):
    schema = {"type": "object"}
    return ListToolsResult(tools=[Tool(name="half", input_schema=schema), Tool(name="echo", input_schema=schema)])


async def call_tool(ctx, params):
    match params.name:
        case "half":
            return CallToolResult(content=[TextContent(type="text", text=str(half(params.arguments["n"])))])
        case "echo":
            if not params.arguments:
                return CallToolResult(content=[TextContent(type="text", text="Error: no words")])  # ! error-as-success
            return [TextContent(type="text", text=params.arguments["words"])]  # ! wrong-shape


server = Server("numbers", on_list_tools=list_tools, on_call_tool=call_tool)
