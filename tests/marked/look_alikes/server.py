# sdk: mcp@1.30.0
# tools: rows poll releases mute store read get_latest_health_records
import asyncio
import json
import logging

import httpx
from mcp.server.fastmcp import FastMCP
from mcp.types import CallToolResult, TextContent

mcp = FastMCP("fine")
queue = asyncio.Queue()
VALUES = {}


@mcp.tool()
async def poll() -> dict:
    try:
        return {"events": [await asyncio.wait_for(queue.get(), 5)]}
    except TimeoutError:
        return {"events": [], "timed_out": True}


def releases_of(url):
    try:
        return httpx.get(url).raise_for_status().json()
    except httpx.HTTPError as e:
        if e.response.status_code == 404:
            return []
        raise


@mcp.tool()
def releases(url: str) -> str:
    return json.dumps(releases_of(url))


@mcp.tool()
def mute(alarm: str) -> str:
    httpx.post(alarm).raise_for_status()
    return f"Alarm {alarm} disabled"


def mirror(key):
    try:
        httpx.put(key)
    except Exception as e:
        logging.warning(e)


@mcp.tool()
def store(key: str, value: str) -> str:
    VALUES[key] = value
    mirror(key)
    return f"Stored {key}"


@mcp.tool()
def read(path: str) -> CallToolResult:
    failed = False
    try:
        text = open(path).read()
    except OSError:
        failed = True
    if failed:
        text = f"Error: could not read {path}"
    return CallToolResult(content=[TextContent(type="text", text=text)], isError=failed)


@mcp.tool()
def get_latest_health_records(url: str) -> dict:
    try:
        return httpx.get(url).json()
    except Exception as e:
        return {"success": False, "error": str(e)}  # ! error-as-success


@mcp.tool()
def rows(path: str) -> str:
    try:
        return open(path).read()
    except Exception as e:
        if isinstance(e, FileNotFoundError):
            return "No rows found."
        raise
