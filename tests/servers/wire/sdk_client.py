"""The SDK's own client. It calls the server that its arguments start, and prints the results."""

import asyncio
import json
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def main():
    server = StdioServerParameters(command=sys.argv[1], args=sys.argv[2:])
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        calls = [("stock", {"item": "钉子"}), ("stock", {"item": "gold"}), ("orders", {})]
        results = [await session.call_tool(*call) for call in calls]
    print(json.dumps([[result.isError, *(block.text for block in result.content)] for result in results]))


asyncio.run(main())
