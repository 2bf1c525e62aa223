# sdk: mcp@1.30.0
# tools: nested curried bound added looped wrapped unwrapped
import functools

from mcp.server.fastmcp import FastMCP
from pydantic_ai import Agent

agent = Agent("model")


def friendly(function):
    @functools.wraps(function)
    async def wrapper(*args, **kwargs):
        try:
            return await function(*args, **kwargs)
        except Exception as error:
            return {"status": "error", "message": str(error)}  # ! error-as-success

    return wrapper


def never_runs(function):
    def wrapper():
        return "Error: this wrapper stands above the registration"

    return wrapper


def register(server):
    @server.tool()
    def nested():
        return "ok"

    @server.tool()
    @friendly
    async def wrapped(path: str):
        if not path:
            raise ValueError("path is required")
        return path

    @never_runs
    @server.tool()
    def unwrapped():
        return "ok"


class Reports:
    def __init__(self, server):
        server.tool(name="bound")(self.build)

    def build(self, month: int):
        if month > 12:
            return {"error": f"month {month} is out of range"}  # ! error-as-success
        return {"month": month}


def plain():
    return "ok"


def looped():
    return []  # ! empty-result


@agent.tool
def not_mcp():
    return "Error: this tool belongs to an agent"


def main():
    app = FastMCP("all")
    register(app)
    Reports(app)
    app.tool(name="curried")(plain)
    app.add_tool(plain, name="added")
    for function in [looped]:
        app.add_tool(function)
    app.run(transport="streamable-http")
