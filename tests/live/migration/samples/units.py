"""The original of the port to Java."""

from typing import Literal

from mcp.server.fastmcp import FastMCP

mcp = FastMCP("units")

METRES = {"m": 1.0, "km": 1000.0, "mile": 1609.344}


def to_metres(value: float, unit: str) -> float:
    if value < 0:
        raise ValueError("a distance cannot be negative")
    return value * METRES[unit]


@mcp.tool()
def convert(value: float, unit: Literal["m", "km", "mile"], digits: int = 2) -> float:
    """Convert a distance to metres."""
    return round(to_metres(value, unit), digits)


@mcp.tool()
def units() -> list[str]:
    """List the known units."""
    return sorted(METRES)


@mcp.tool()
def label(name: str, unit: str | None = None) -> str:
    """Write an axis label."""
    return f"{name}（{unit}）" if unit else name


if __name__ == "__main__":
    mcp.run()
