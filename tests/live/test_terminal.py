"""The commands at a real terminal."""

import contextlib
import os
import pty
import re
import shutil
import subprocess
import termios
import unicodedata

import pytest
from harness.product import BINARY, ROOT

COLOUR = re.compile(r"\x1b\[[0-9;]*m")
CLEAR_LINE = "\r\x1b[2K"
SHOP = ["--", "sh", "shop.sh"]
WORDS = "the order is read-only and goes to the north-east warehouse " * 2
CHINESE = "查询失败，请检查参数。" * 5


def at_terminal(mcpfix, arguments, columns=80, stdout=None, typed="", **env):
    """All that the terminal gets."""
    screen, device = pty.openpty()
    termios.tcsetwinsize(device, (24, columns))
    env = {"PATH": os.defpath, "HOME": str(mcpfix.home), "TERM": "xterm", **env}
    streams = {"stdin": device if typed else subprocess.DEVNULL, "stdout": stdout or device, "stderr": device}
    with subprocess.Popen([BINARY, *arguments], cwd=mcpfix.folder, env=env, **streams):
        os.close(device)
        os.write(screen, typed.encode())
        shown = b""
        # Linux ends a terminal's output with an error.
        with contextlib.suppress(OSError):
            while chunk := os.read(screen, 65536):
                shown += chunk
    os.close(screen)
    return shown.decode().replace("\r\n", "\n")


def lines_left(shown):
    """Without colours, and without what was erased."""
    return [line.rpartition(CLEAR_LINE)[2] for line in COLOUR.sub("", shown).split("\n")]


def too_wide(lines, columns):
    wide = ("W", "F")
    return [line for line in lines if sum(1 + (unicodedata.east_asian_width(c) in wide) for c in line) > columns]


@pytest.mark.parametrize("columns", [60, 80])
def test_findings_fit_the_terminal_and_obey_no_color(mcpfix, columns):
    shutil.copytree(ROOT / "tests/fixtures/rules", mcpfix.folder, dirs_exist_ok=True)
    coloured, plain = (at_terminal(mcpfix, ["check", "."], columns, **env) for env in ({}, {"NO_COLOR": "1"}))
    assert "读取失败" in plain
    assert coloured != plain
    assert COLOUR.sub("", coloured) == plain
    assert too_wide(lines_left(plain), columns) == []


@pytest.fixture
def wordy(mcpfix):
    """A server with long answers, its source in a deep folder, and a transcript."""
    shop = (ROOT / "tests/cli/shop.sh").read_text()
    (mcpfix.folder / "shop.sh").write_text(shop.replace("Ordered.", WORDS).replace("no item gone", CHINESE))
    shutil.copytree(ROOT / "examples/python", mcpfix.folder / "services/warehouse/north/src")
    (mcpfix.folder / "services/warehouse/north/src/requirements.txt").unlink()
    (mcpfix.folder / "reply.md").write_text(f"{WORDS}\n\n- {CHINESE}\n")
    calls = ["--call", f'order={{"item":"{WORDS}"}}', "--call", 'stock={"item":"gone"}']
    mcpfix.run("capture", "-o", "t.jsonl", *calls, *SHOP, status=1)
    return calls


@pytest.mark.parametrize("columns", [60, 80])
def test_every_line_fits_and_no_word_is_broken(mcpfix, wordy, columns):
    for arguments in [
        ["tools", "services"],
        ["capture", "-o", "t.jsonl", *wordy, "--call", "nothing_of_that_name", "--timeout", "2", *SHOP],
        ["verify", "-t", "t.jsonl", *SHOP],
        ["compare", "t.jsonl", "t.jsonl"],
        ["ask", "Why?", "--reply", "reply.md"],
        ["check", "-t", "shop.sh"],
    ]:
        lines, piped = lines_left(at_terminal(mcpfix, arguments, columns)), mcpfix.run(*arguments)
        whole = piped.stdout + piped.stderr
        assert too_wide(whole.splitlines(), columns), f"{arguments} has nothing to wrap"
        assert too_wide(lines, columns) == []
        prose = (line for line in lines if "|" not in line)
        broken = {word for line in prose for word in line.split() if re.fullmatch("[a-z-]+", word)} - set(whole.split())
        assert broken == set(), lines


def test_a_pipe_beside_a_terminal_is_not_wrapped(mcpfix, wordy):
    with (mcpfix.folder / "out").open("w") as out:
        notes = at_terminal(mcpfix, ["check", "services", "-t", "t.jsonl"], 60, stdout=out)
    assert (mcpfix.folder / "out").read_text() == mcpfix.run("check", "services", "-t", "t.jsonl").stdout
    assert "assuming mcp" in notes and too_wide(lines_left(notes), 60) == []


def test_the_wait_for_a_slow_server_is_shown_and_then_erased(mcpfix, wordy):
    capture = ["capture", "-o", "t.jsonl", "--", "sh", "-c", "sleep 1; exec sh shop.sh"]
    shown = at_terminal(mcpfix, capture)
    assert "waiting for the server to start" in shown
    assert "waiting" not in "".join(lines_left(shown)) + mcpfix.run(*capture, status=0).stderr


def test_a_server_behind_the_proxy_cannot_steer_the_terminal(mcpfix):
    proxy = ["proxy", "--", "sh", "-c", r"printf '\033[2Jout\n'; printf '\033[2Jerr\n' >&2"]
    assert sorted(at_terminal(mcpfix, proxy).split()) == [r"\u{1b}[2Jerr", r"\u{1b}[2Jout"]
    piped = mcpfix.run(*proxy, status=0)
    assert (piped.stdout, piped.stderr) == ("\x1b[2Jout\n", "\x1b[2Jerr\n")


def test_fixes_are_chosen_one_by_one(mcpfix):
    tool = '\n\n@mcp.tool()\ndef {0}(name: str) -> str:\n    if not name:\n        return "Error: {0} needs a name"\n    return name\n'
    head = 'from mcp.server.fastmcp import FastMCP\n\nmcp = FastMCP("shop")\n'
    server = mcpfix.folder / "server.py"
    server.write_text(head + "".join(map(tool.format, ["first", "second", "third"])))
    shown = at_terminal(mcpfix, ["fix", "server.py", "--interactive", "--apply"], typed="n\ny\nq\n")
    assert shown.count("Fix this?") == 3 and "you declined the fix for 2 errors" in shown
    assert re.findall(r'raise ToolError\("Error: (\w+)', server.read_text()) == ["second"]


@pytest.mark.parametrize("words", ["give a {0}", "give a name and a price"])
def test_a_declined_fix_is_not_taken_for_one_that_starts_alike(mcpfix, words):
    failure = (
        '  if (!{0})\n    return {{\n      content: [{{ type: "text", text: "Error: ' + words + '" }}],\n    }};\n'
    )
    (mcpfix.folder / "server.mjs").write_text(
        'import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";\n'
        'new McpServer({ name: "shop", version: "1" }).tool("add", async ({ name, price }) => {\n'
        + "".join(map(failure.format, ["name", "price"]))
        + '  return { content: [{ type: "text", text: "Added." }] };\n});\n'
    )
    shown = at_terminal(mcpfix, ["fix", "server.mjs", "--interactive", "--apply"], typed="y\nn\n")
    assert "you declined the fix for 1 error" in shown
    assert (mcpfix.folder / "server.mjs").read_text().count("isError") == 1
