# sdk: mcp@1.30.0
# tools: now later
from enum import Enum

from mcp import types
from mcp.server import Server


class Names(str, Enum):
    NOW = "now"
    LATER = "later"


class Handler:
    def __init__(self, name):
        self.name = name

    def describe(self):
        return types.Tool(name=self.name, inputSchema={"type": "object"})

    def run(self, arguments):
        raise NotImplementedError


class Now(Handler):
    def __init__(self):
        super().__init__(Names.NOW.value)

    def run(self, arguments):
        return "noon"  # ! wrong-shape


class Later(Handler):
    def __init__(self):
        super().__init__(Names.LATER)

    def run(self, arguments):
        hours = [types.TextContent(type="text", text=hour) for hour in HOURS.after(arguments["hour"])]
        return hours  # ! empty-result


handlers = {}
for one in (Now(), Later()):
    handlers[one.name] = one
server = Server("clock")


@server.list_tools()
async def list_tools():
    return [handler.describe() for handler in handlers.values()]


@server.call_tool()
async def call_tool(name, arguments):
    return handlers[name].run(arguments)
