from mcp.server.fastmcp import FastMCP

mcp = FastMCP("stock-python")
STOCK = {"nail": 12}


@mcp.tool(annotations={"readOnlyHint": True})
def stock(item: str) -> str:
    if item not in STOCK:
        return f"Error: no item {item}"
    return str(STOCK[item])


if __name__ == "__main__":
    mcp.run()
