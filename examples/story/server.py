"""The time tool in Python. This one works."""

from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from mcp.server.fastmcp import FastMCP
from mcp.server.fastmcp.exceptions import ToolError

mcp = FastMCP("time")


@mcp.tool()
def get_time(timezone: str) -> str:
    """The current time in an IANA time zone."""
    try:
        zone = ZoneInfo(timezone)
    except (ZoneInfoNotFoundError, ValueError) as e:
        raise ToolError(f"Unknown time zone: {timezone}") from e
    return f"{datetime.now(zone):%Y-%m-%d %H:%M} in {timezone}"


if __name__ == "__main__":
    mcp.run()
