"""`mcpfix check` at a real terminal."""

import contextlib
import os
import pty
import re
import subprocess
import termios
import unicodedata

import pytest
from harness.product import BINARY, ROOT

COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def check_at_terminal(columns, **env):
    screen, device = pty.openpty()
    termios.tcsetwinsize(device, (24, columns))
    command, folder = [BINARY, "check", "."], ROOT / "tests/fixtures/rules"
    with subprocess.Popen(command, cwd=folder, stdout=device, stderr=subprocess.DEVNULL, env={"TERM": "xterm", **env}):
        os.close(device)
        shown = b""
        # Linux ends a terminal's output with an error.
        with contextlib.suppress(OSError):
            while chunk := os.read(screen, 65536):
                shown += chunk
    os.close(screen)
    return shown.decode()


def width(line):
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in line)


@pytest.mark.parametrize("columns", [60, 80])
def test_findings_fit_the_terminal_and_obey_no_color(columns):
    coloured, plain = check_at_terminal(columns), check_at_terminal(columns, NO_COLOR="1")
    assert "读取失败" in plain
    assert coloured != plain
    assert COLOUR.sub("", coloured) == plain
    assert [line for line in plain.splitlines() if width(line) > columns] == []
