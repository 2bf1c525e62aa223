# sdk: mcp@1.30.0
# tools: switch
# unfixed: 1
from mcp.server import Server

import slides
from table import HANDLERS, TOOLS

server = Server("decks")


@server.list_tools()
async def list_tools():
    return list(TOOLS.values())


@server.call_tool()
async def call_tool(name, arguments):
    return await HANDLERS[name](arguments)
