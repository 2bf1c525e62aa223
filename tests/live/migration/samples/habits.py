"""A high-level server that leans on what version 1 did for free."""

import asyncio
import sqlite3
import sys
from typing import Any, Dict  # noqa: UP035

from mcp import McpError, types
from mcp.server.fastmcp import Context, FastMCP
from mcp.server.session import ServerSession

mcp = FastMCP("habits", "These are instructions.", host="127.0.0.1", stateless_http=True)
database = sqlite3.connect(":memory:")


@mcp.tool()
def query(sql: str) -> str:
    asyncio.get_running_loop()
    return str(database.execute(sql).fetchall())


@mcp.tool()
async def refuse() -> str:
    raise McpError(types.ErrorData(code=types.INVALID_PARAMS, message="not today"))


@mcp.tool()
async def about(ctx: Context[ServerSession, None]) -> str:
    await ctx.info(message="asked")
    tools = await ctx.fastmcp.list_tools()
    dumped = [tool.model_dump() for tool in tools]
    return f"{ctx.client_id} {tools[0].inputSchema['required']} {'inputSchema' in dumped[0]} {request_known()}"


@mcp.tool()
async def table() -> Dict[str, Any]:  # noqa: UP006
    return {"rows": 1}


@mcp.tool()
async def blocks() -> list[types.TextContent]:
    return [types.TextContent(type="text", text="one")]


def request_known():
    return bool(mcp.get_context().request_id)


@mcp.resource("rows://{count}")
def rows(count: int) -> str:
    return str(database.execute("SELECT ?", [10 // count]).fetchall())


@mcp.prompt()
def review(code: str) -> str:
    if not code:
        raise ValueError("there is no code")
    return f"Review {code}"


if __name__ == "__main__":
    if sys.argv[1:]:
        mcp.settings.port = int(sys.argv[1])
    mcp.run(transport="streamable-http" if sys.argv[1:] else "stdio")
