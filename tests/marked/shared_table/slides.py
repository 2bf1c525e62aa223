from mcp.types import Tool

from table import HANDLERS, TOOLS, to_content


def switch(name):
    if name not in DECKS:
        return {"error": f"Deck {name} is not open"}  # ! error-as-success
    return {"current": name}


async def handle_switch(arguments):
    return to_content(switch(arguments["name"]))


TOOLS["switch"] = Tool(name="switch", inputSchema={"type": "object"})
HANDLERS["switch"] = handle_switch
