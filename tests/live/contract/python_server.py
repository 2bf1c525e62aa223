"""Servers on the Python SDKs."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import indent

from harness.client import Client
from harness.python import environment

from . import python_cases
from .case import Case, Seen, Server, call_each

HEAD = """\
from contextlib import suppress
from typing import Any

import anyio
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import {protocol_error}
from mcp.types import CallToolResult, ErrorData, ImageContent, ListToolsResult, TextContent, Tool
from pydantic import BaseModel
from {package}.exceptions import ResourceError, ToolError
from {package}.utilities.types import Image
from {package} import {server}
{more}

class Out(BaseModel):
    a: int

class Refusal(ToolError):
    pass

async def helper():
    return "hello"

async def stream():
    yield TextContent(type="text", text="hello")
"""
LOW_LEVEL_1 = """
server = Server("measure")

@server.list_tools()
async def list_tools():
    return [{tools}]

@server.call_tool()
async def call_tool(name, arguments):
{body}
"""
LOW_LEVEL_2 = """
async def list_tools(ctx, params):
    return ListToolsResult(tools=[{tools}])

async def call_tool(ctx, params):
    name = params.name
{body}

server = Server("measure", on_list_tools=list_tools, on_call_tool=call_tool)
"""
SERVE_LOW_LEVEL = """
async def main():
    async with stdio_server() as (read, write):
        await server.run(read, write, server.create_initialization_options())

anyio.run(main)
"""


class PythonServer(Server):
    """The layers are `highlevel` and `lowlevel`."""

    file_name = "server.py"

    @property
    def requirements(self) -> list[str]:
        """Old releases of fastmcp do not bound what they depend on."""
        pin = f"{self.sdk}=={self.version}"
        if self.sdk == "mcp" or self.release >= (2, 13):
            return [pin, "mcp<2"] if self.release[:2] == (2, 14) else [pin]
        return [pin, "mcp<1.17" if self.release >= (2, 10) else "mcp<1.10", "pydantic<2.12"]

    @property
    def on_mcp_2(self) -> bool:
        return self.release >= ((4,) if self.sdk == "fastmcp" else (2,))

    @property
    def cases(self) -> list[Case]:
        if self.layer == "lowlevel":
            return python_cases.EVERY_LAYER + (python_cases.LOW_LEVEL if self.release >= (1, 10) else [])
        cases = python_cases.EVERY_LAYER + python_cases.HIGH_LEVEL
        if self.sdk == "fastmcp":
            return cases + (python_cases.STANDALONE if self.release >= (2, 10) else [])
        return cases + (python_cases.OFFICIAL_HIGH_LEVEL if self.release >= (1, 10) else [])

    def source(self, cases: Sequence[Case]) -> str:
        official = ("mcp.server.mcpserver", "MCPServer") if self.on_mcp_2 else ("mcp.server.fastmcp", "FastMCP")
        package, server = ("fastmcp", "FastMCP") if self.sdk == "fastmcp" else official
        more = ""
        if self.sdk == "fastmcp" and self.release >= (2, 10):
            more = f"from fastmcp.tools{'' if self.release >= (3, 2) else '.tool'} import ToolResult"
        error = "MCPError" if self.on_mcp_2 else "McpError"
        head = HEAD.format(protocol_error=error, package=package, server=server, more=more)
        return head + (self.low_level(cases) if self.layer == "lowlevel" else self.high_level(cases, server))

    def body(self, case: Case) -> str:
        good = f"[{python_cases.BLOCK}]"
        if self.on_mcp_2 and self.layer == "lowlevel":
            good = f"CallToolResult(content={good})"
        error = "MCPError(-32602, CAUSE)" if self.on_mcp_2 else "McpError(ErrorData(code=-32602, message=CAUSE))"
        code = case.code.replace("GOOD", good).replace("PROTOCOL_ERROR(CAUSE)", error)
        return Case(code).statement(("raise ", "print(", "pass"))

    def high_level(self, cases: Sequence[Case], server: str) -> str:
        parts = [f'app = {server}("measure")']
        for number, case in enumerate(cases):
            arrow = f" -> {case.returns}" if case.returns else ""
            tool = f"@app.tool({case.options})\nasync def t{number}(){arrow}:\n    {self.body(case)}"
            # A tool that the SDK refuses must not stop the others.
            parts.append(tool if len(cases) == 1 else f"with suppress(Exception):\n{indent(tool, '    ')}")
        return "\n" + "\n\n".join([*parts, "app.run()\n"])

    def low_level(self, cases: Sequence[Case]) -> str:
        tools = [f'Tool(name="t{n}", inputSchema={{"type": "object"}}, {case.options})' for n, case in enumerate(cases)]
        branches = [f'    if name == "t{n}":\n        {self.body(case)}' for n, case in enumerate(cases)]
        body = f"    {self.body(cases[0])}" if len(cases) == 1 else "\n".join(branches)
        template = LOW_LEVEL_2 if self.on_mcp_2 else LOW_LEVEL_1
        return template.format(tools=", ".join(tools), body=body) + SERVE_LOW_LEVEL

    def build_files(self) -> dict[str, str]:
        return {"requirements.txt": "\n".join(self.requirements)}

    def observe(self, folder: Path) -> list[list[Seen]]:
        script = folder / self.file_name
        script.write_text(self.source(self.cases))
        python = environment(*self.requirements).python
        runs = []
        for revision in ["2025-11-25", "2026-07-28"] if self.on_mcp_2 else ["2025-11-25"]:
            with Client([python, script], revision=revision) as client:
                runs.append(call_each(client, len(self.cases)))
        return runs
