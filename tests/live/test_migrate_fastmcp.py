"""A project that is moved to fastmcp 3 or 4 answers as it did, passes its own tests, and keeps its checks."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness.python import environment, importing
from migration.exchange import exchange, meaning
from test_protections import FOREIGN_HOST, FOREIGN_ORIGIN, statuses

SAMPLES = Path(__file__).parent / "migration/samples"
SDK_1, SDK_2 = ["mcp==1.30.0"], ["mcp==2.4.1"]
FASTMCP = {
    2: ["fastmcp==2.14.7", "mcp<2", "pyyaml==6.0.3"],
    3: ["fastmcp==3.4.16"],
    4: ["fastmcp==4.2.10"],
}
GREET = ("prompts/get", {"name": "greet", "arguments": {"name": "ann"}})
OF_FASTMCP = [
    *((name, {"sql": "SELECT 2"}) for name in ["query", "double"]),
    *((name, {}) for name in ["whoami", "first_item", "stock_count", "prices_lowest"]),
    *(("refuse", {"hard": hard}) for hard in [True, False]),
    *((name, {}) for name in ["wipe", "draft", "retired"]),
    ("resources/read", {"uri": "shop://item"}),
    GREET,
]
OF_SDK = [
    *(("add", {"a": a}) for a in [1, -1]),
    *((name, {}) for name in ["table", "plain", "picture", "note"]),
    ("parse", {"text": "7"}),
    ("loud", {"text": "é"}),
    ("resources/read", {"uri": "shop://note"}),
    ("prompts/get", {"name": "ask", "arguments": {"name": "ann"}}),
    GREET,
]
# The environments have no pytest, and the samples' tests need none. With fastmcp 2, Python sometimes aborts while it
# shuts down, so that step is skipped.
RUN_TESTS = """
import asyncio, os, test_server
for name, test in list(vars(test_server).items()):
    if name.startswith("test_") and (result := test()):
        asyncio.run(result)
os._exit(0)
"""
OWN_WORDS = re.compile(r"^Error (executing|calling) tool '?\w+'?: |^Unknown tool: .*")


def essence(frame):
    """What a client acts on, without the server's own words in a failure."""
    result = frame["result"]
    blocks = [{**block, "text": OWN_WORDS.sub("", block.get("text", ""))} for block in result.get("content", [])]
    kept = {key: result.get(key) for key in ["structuredContent", "contents", "messages"]}
    return meaning({**kept, "content": blocks, "isError": result.get("isError", False)})


def observed(requirements, folder, requests):
    python, env = environment(*requirements).python, importing(folder)
    done = subprocess.run([python, "-c", RUN_TESTS], cwd=folder, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    tools, *answers = exchange([python, "server.py"], requests, folder, env)
    listed = {tool["name"]: (tool["inputSchema"].get("required"), "outputSchema" in tool) for tool in tools}
    return [listed, *map(essence, answers)]


def migrate(mcpfix, major):
    return mcpfix.run("migrate", ".", "--to", f"fastmcp@{major}", "--offline", "--apply", status=0)


@pytest.mark.parametrize(
    ("sample", "old", "requests"), [("fastmcp_2", FASTMCP[2], OF_FASTMCP), ("sdk_to_fastmcp", SDK_1, OF_SDK)]
)
def test_answers_and_tests_are_kept_in_steps_and_at_once(mcpfix, tmp_path, sample, old, requests):
    def start():
        shutil.copytree(SAMPLES / sample, tmp_path, dirs_exist_ok=True)
        (tmp_path / "requirements.txt").write_text(old[0] + "\n")

    start()
    before = observed(old, tmp_path, requests)
    for way in [[3, 4], [4]]:
        start()
        for major in way:
            migrate(mcpfix, major)
            assert observed(FASTMCP[major], tmp_path, requests) == before, (way, major)
            assert migrate(mcpfix, major).stdout == ""


def test_mcp_2_still_hides_the_text_of_an_exception(mcpfix, tmp_path):
    (tmp_path / "requirements.txt").write_text(SDK_2[0])
    (tmp_path / "server.py").write_text(
        "from mcp.server.mcpserver import Context, MCPServer\n\nmcp = MCPServer('shop')\n\n\n"
        "@mcp.tool()\ndef name(ctx: Context) -> str:\n    return ctx.mcp_server.name\n\n\n"
        "@mcp.tool()\ndef fail() -> str:\n    raise OSError('private')\n\n\nmcp.run()\n"
    )
    requests = [("name", {}), ("fail", {})]
    before = exchange([environment(*SDK_2).python, "server.py"], requests, tmp_path)
    migrate(mcpfix, 4)
    after = exchange([environment(*FASTMCP[4]).python, "server.py"], requests, tmp_path, importing(tmp_path))
    assert essence(after[1]) == essence(before[1])
    assert after[2]["result"]["isError"]
    assert "private" not in str(before[2]) + str(after[2])


SERVER = """import sys

import uvicorn
from mcp.server.fastmcp import FastMCP
from mcp.server.transport_security import TransportSecuritySettings

port = int(sys.argv[1])
mcp = FastMCP("shop", streamable_http_path="/shop", {options})
{start}
"""
APP = 'uvicorn.run(mcp.streamable_http_app(), host="127.0.0.1", port=port)'
OWN_LIST = 'transport_security=TransportSecuritySettings(allowed_hosts=["127.0.0.1:*", "shop.invalid"])'


@pytest.mark.parametrize(
    ("major", "options", "start", "expected"),
    [
        (3, "json_response=True", APP, [200, 421, 403]),
        (4, "json_response=True", 'mcp.settings.port = port\nmcp.run("streamable-http")', [200, 421, 403]),
        (4, f"port=port, {OWN_LIST}", 'mcp.run(transport="streamable-http")', [200, 200, 403]),
    ],
)
def test_the_address_and_the_host_checks_are_kept(mcpfix, tmp_path, monkeypatch, major, options, start, expected):
    monkeypatch.setenv("FASTMCP_CHECK_FOR_UPDATES", "off")
    server, requests = tmp_path / "server.py", [{}, FOREIGN_HOST, FOREIGN_ORIGIN]
    server.write_text(SERVER.format(options=options, start=start))
    (tmp_path / "requirements.txt").write_text(SDK_1[0])
    assert statuses(SDK_1[0], server, "/shop", requests) == expected
    migrate(mcpfix, major)
    assert statuses(FASTMCP[major][0], server, "/shop", requests) == expected
