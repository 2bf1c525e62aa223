"""`mcpfix trial` with a real model server, and with a real MCP server's tool list."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from harness.llama import ModelServer
from harness.python import environment

SERVER = """
from mcp.server.fastmcp import FastMCP

mcp = FastMCP("shop")

@mcp.tool()
def stock(item: str) -> str:
    "Counts an item."
    return "12"

mcp.run()
"""
ENDINGS_OF_A_MODEL = {"answered", "asked", "text_only", "no_text", "loop_exhausted"}


def configure(mcpfix, llama, wire_api):
    (mcpfix.codex_home / "config.toml").write_text(
        f'model = "{llama.model}"\nmodel_provider = "local"\n[model_providers.local]\nname = "Local"\n'
        f'base_url = "{llama.base_url}"\nenv_key = "LOCAL_KEY"\nwire_api = "{wire_api}"\n'
    )
    mcpfix.env["LOCAL_KEY"] = llama.key


def only_run(mcpfix, *arguments):
    trial = mcpfix.json("trial", "--mode", "empty_ok", "--max-tokens", "12", *arguments, status=0)["trial"]
    [run] = trial["runs"]
    assert run["outcome"] in ENDINGS_OF_A_MODEL
    assert run["usage"]["input_tokens"] > 0
    return trial


def recorded_server(mcpfix):
    (mcpfix.folder / "server.py").write_text(SERVER)
    return ["--", "sh", "-c", 'tee -a received.jsonl | "$0" server.py', environment("mcp==1.30.0").python]


def methods_received(mcpfix):
    methods = {json.loads(line).get("method") for line in (mcpfix.folder / "received.jsonl").read_text().splitlines()}
    assert "tools/list" in methods
    return methods


def test_the_built_in_scenario_runs(mcpfix, llama):
    configure(mcpfix, llama, "chat")
    assert len(only_run(mcpfix)["tool_names"]) == 12


@pytest.mark.parametrize("wire_api", ["chat", "responses"])
def test_a_real_server_gives_its_tools_and_gets_no_call(mcpfix, llama, wire_api):
    configure(mcpfix, llama, wire_api)
    assert only_run(mcpfix, "--task", "How much tea is there?", *recorded_server(mcpfix))["tool_names"] == ["stock"]
    assert "tools/call" not in methods_received(mcpfix)


class AlwaysCalls(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        call = {"id": "c1", "type": "function", "function": {"name": "stock", "arguments": '{"item": "tea"}'}}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        choice = {"message": {"role": "assistant", "tool_calls": [call]}, "finish_reason": "tool_calls"}
        self.wfile.write(json.dumps({"choices": [choice]}).encode())


def test_no_call_reaches_the_server_from_a_model_that_surely_calls(mcpfix):
    """The tiny model seldom calls a tool, so it alone would not show this."""
    with HTTPServer(("127.0.0.1", 0), AlwaysCalls) as provider:
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        configure(mcpfix, ModelServer(provider.server_port), "chat")
        table = mcpfix.json("trial", "--task", "How much tea is there?", *recorded_server(mcpfix), status=0)["table"]
        provider.shutdown()
    assert [(cell["met"], cell["outcomes"]) for cell in table] == [(1, {"loop_exhausted": 1})] * 5
    assert "tools/call" not in methods_received(mcpfix)
