import pydantic_core
from mcp.types import ContentBlock, TextContent

HANDLERS = {}
TOOLS = {}


def to_content(result):
    if isinstance(result, ContentBlock):
        return [result]
    if isinstance(result, list | tuple):
        return [block for item in result for block in to_content(item)]
    if not isinstance(result, str):
        result = pydantic_core.to_json(result).decode()
    return [TextContent(type="text", text=result)]
