"""A high-level server with a tool of every kind."""

import functools
from dataclasses import dataclass
from enum import Enum
from typing import Annotated, Any, Literal

from mcp.server.fastmcp import Context, FastMCP, Image
from mcp.server.fastmcp.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

mcp = FastMCP("typed", instructions="Try every tool.")

LIMIT = 3


class Colour(Enum):
    RED = "red"
    BLUE = "blue"


class Point(BaseModel):
    x: float
    y: float = 0


@dataclass
class Box:
    width: int
    height: int


def traced(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


# Integers arrive as floats.
@mcp.tool()
def divide(a: float, b: float = 2) -> float:
    """Divide one number by another.

    Fails on zero.
    """
    return a / b


@mcp.tool(name="say-hello", description="Greet somebody.", annotations=ToolAnnotations(readOnlyHint=True))
async def greet(
    name: Annotated[str, Field(description="Who", min_length=1)], tone: Literal["warm", "dry"] = "warm"
) -> str:
    if name == "nobody":
        raise ToolError("nobody is there")
    return f"你好, {name} ({tone})"


@mcp.tool()
@traced
def search(words: list[str], max_count: int = Field(LIMIT, ge=0), prefix: str | None = None) -> list[str]:
    return [word for word in words if word.startswith(prefix or "")][:max_count]


@mcp.tool()
def describe(schema: str, extra=None) -> dict[str, Any]:
    return {"城市": schema, "extra": extra}


@mcp.tool()
def loose(nothing: bool = False) -> dict:
    return None if nothing else {"é": [1, 2.5]}


@mcp.tool()
def move(point: Point, colour: Colour = Colour.RED) -> Point:
    return Point(x=point.x + len(colour.value), y=point.y)


@mcp.tool()
def boxes(count: int) -> list[Box]:
    return [Box(size, size) for size in range(count)]


@mcp.tool()
def picture() -> Image:
    return Image(data=b"\x89PNG", format="png")


@mcp.tool(structured_output=False)
async def progress(steps: int, ctx: Context) -> str:
    await ctx.report_progress(1, steps)
    return f"{steps} steps, in request {bool(ctx.request_id)}"


def shout(text: str) -> str:
    """Upper case."""
    return text.upper()


mcp.add_tool(shout)

if __name__ == "__main__":
    mcp.run()
