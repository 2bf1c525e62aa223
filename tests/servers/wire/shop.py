"""A server for any release of the Python SDK. Its arguments are a transport and a port."""

import sys
from typing import Annotated

from pydantic import Field

transport, port = (sys.argv[1], int(sys.argv[2])) if len(sys.argv) > 1 else ("stdio", 0)
try:
    from mcp.server.fastmcp import FastMCP

    mcp, options = FastMCP("shop", host="127.0.0.1", port=port), {}
except ImportError:
    from mcp.server.mcpserver import MCPServer

    mcp, options = MCPServer("shop"), {"host": "127.0.0.1", "port": port} if port else {}


@mcp.tool()
def stock(item: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Item"})]) -> str:
    return "12" if item == "钉子" else f"Error: no item {item}"


@mcp.tool()
def orders():
    return []


if __name__ == "__main__":
    mcp.run(transport, **options)
