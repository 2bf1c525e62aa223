"""Published servers for mcp 1 that run offline, with good and failing calls for each."""

import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from harness.cache import installed, output_of
from harness.python import environment

from .exchange import Request, exchange

OLD, NEW = "mcp==1.30.0", "mcp==2.4.1"


@dataclass(frozen=True)
class Published:
    pin: str
    layer: str
    start: str
    """Python code. The server runs in an empty folder that is also its home, but for a git repository."""
    requests: Sequence[Request]
    needs: Sequence[str] = ()

    def copy(self, folder: Path) -> Path:
        def install(to: Path) -> None:
            output_of(
                "uv", "pip", "install", "--quiet", "--python", sys.executable, "--no-deps", "--target", to, self.pin
            )

        ignore = shutil.ignore_patterns("*.dist-info", "bin", ".lock")
        return Path(shutil.copytree(installed("source", [self.pin], install), folder, ignore=ignore))

    def answers(self, sdk: str, source: Path, home: Path, page: str) -> list[Any]:
        shutil.rmtree(home, ignore_errors=True)
        subprocess.run(["git", "init", "--quiet", "--initial-branch=main", home], check=True)
        variables = {"HOME": str(home), "XDG_DATA_HOME": str(home), "PYTHONPATH": str(source), "ALLOWED_DIR": str(home)}
        # With Node.js on the path, readabilipy would download its JavaScript half.
        variables |= {"PATH": str(only_git(home.with_name("programs"))), "NO_PROXY": "127.0.0.1", "PYTHONHASHSEED": "0"}
        filled = [(name, with_page(given, page)) for name, given in self.requests]
        return exchange([environment(sdk, *self.needs).python, "-c", self.start], filled, home, variables)


def only_git(folder: Path) -> Path:
    if not folder.exists():
        folder.mkdir()
        os.symlink(shutil.which("git") or "git", folder / "git")
    return folder


def with_page(value: Any, page: str) -> Any:
    if isinstance(value, dict):
        return {key: with_page(item, page) for key, item in value.items()}
    return value.replace("PAGE", page) if isinstance(value, str) else value


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def page_server(folder: Path) -> Iterator[str]:
    """The address of a small site on loopback."""
    folder.mkdir()
    (folder / "index.html").write_text("<html><body><h1>Title</h1><p>Some text.</p></body></html>")
    (folder / "robots.txt").write_text("User-agent: *\nDisallow: /private\n")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def main_of(module: str, *arguments: str) -> str:
    return f"import sys; sys.argv[1:] = {list(arguments)}; from {module} import main; main()"


IN_CI = [
    Published(
        "mcp-server-time==2026.1.26",
        "low",
        main_of("mcp_server_time", "--local-timezone", "UTC"),
        [
            ("convert_time", {"source_timezone": "UTC", "time": "09:00", "target_timezone": "Asia/Tokyo"}),
            ("get_current_time", {"timezone": "UTC"}),
            ("get_current_time", {"timezone": "Mars/Base"}),
            ("get_current_time", {}),
            ("unknown", {}),
        ],
        ["tzdata", "tzlocal"],
    ),
    Published(
        "mcp-server-git==2026.1.14",
        "low",
        main_of("mcp_server_git", "--repository", "."),
        [
            ("git_status", {"repo_path": "."}),
            ("git_branch", {"repo_path": ".", "branch_type": "bogus"}),
            ("git_show", {"repo_path": ".", "revision": "missing"}),
            ("git_status", {"repo_path": ".."}),
            ("git_log", {"repo_path": ".", "max_count": "many"}),
        ],
        ["click", "gitpython"],
    ),
    Published(
        "mcp-server-sqlite==2025.4.25",
        "low",
        main_of("mcp_server_sqlite", "--db-path", "test.db"),
        [
            ("create_table", {"query": "CREATE TABLE t (a)"}),
            ("write_query", {"query": "INSERT INTO t VALUES ('你好')"}),
            ("read_query", {"query": "SELECT * FROM t"}),
            ("read_query", {"query": "SELECT * FROM missing"}),
            ("read_query", {}),
            ("append_insight", {"insight": "It works."}),
            ("resources/list", {}),
            ("resources/read", {"uri": "memo://insights"}),
            ("resources/read", {"uri": "memo://other"}),
            ("prompts/list", {}),
            ("prompts/get", {"name": "mcp-demo", "arguments": {"topic": "tea"}}),
            ("prompts/get", {"name": "mcp-demo"}),
        ],
    ),
    Published(
        "mcp-server-fetch==2025.4.7",
        "low",
        main_of("mcp_server_fetch"),
        [
            ("fetch", {"url": "PAGE/index.html"}),
            ("fetch", {"url": "PAGE/index.html", "raw": True, "max_length": 20}),
            ("fetch", {"url": "PAGE/missing"}),
            ("fetch", {"url": "PAGE/private"}),
            ("fetch", {"url": "no address"}),
            ("prompts/get", {"name": "fetch", "arguments": {"url": "PAGE/missing"}}),
            ("prompts/get", {"name": "fetch"}),
        ],
        ["httpx<0.28", "markdownify", "protego", "readabilipy", "requests"],
    ),
    Published(
        "mcp-server-calculator==0.2.0",
        "high",
        main_of("mcp_server_calculator"),
        [("calculate", {"expression": "6 * 7"}), ("calculate", {"expression": "1 / 0"}), ("calculate", {})],
    ),
    Published(
        "mcp-think-tool==0.1.0",
        "high",
        main_of("think_tool.server"),
        [("get_thoughts", {}), ("think", {"thought": "嗯"}), ("get_thoughts", {}), ("think", {"thought": 1})],
    ),
    Published(
        "excel-mcp-server==0.1.7",
        "high",
        "from excel_mcp.server import run_stdio; run_stdio()",
        [
            ("create_workbook", {"filepath": "/proc/self/cwd/book.xlsx"}),
            (
                "write_data_to_excel",
                {"filepath": "/proc/self/cwd/book.xlsx", "sheet_name": "Sheet1", "data": [[1, "é"]]},
            ),
            ("read_data_from_excel", {"filepath": "/proc/self/cwd/book.xlsx", "sheet_name": "Sheet1"}),
            ("create_workbook", {"filepath": "relative.xlsx"}),
        ],
        ["openpyxl"],
    ),
]

FURTHER = [
    Published(
        "office-powerpoint-mcp-server==2.0.7",
        "high",
        main_of("ppt_mcp_server"),
        [
            ("create_presentation", {}),
            ("add_slide", {"title": "One"}),
            ("get_slide_info", {"slide_index": 9}),
            ("open_presentation", {}),
        ],
        ["fonttools", "pillow", "python-pptx"],
    ),
    Published(
        "mcp-csv-database==0.1.7",
        "high",
        # Its answers hold a random id.
        "import uuid; uuid.uuid4 = lambda: uuid.UUID(int=0); " + main_of("mcp_csv_database.server"),
        [("list_loaded_tables", {}), ("load_csv_folder", {"folder_path": "."}), ("execute_sql_query", {})],
        ["pandas"],
    ),
    Published(
        "mcp-server-duckdb==1.1.0",
        "low",
        main_of("mcp_server_duckdb", "--db-path", "test.db"),
        [
            ("query", {"query": "SELECT 42"}),
            ("query", {"query": "SELECT * FROM missing"}),
            ("query", {}),
            ("resources/list", {}),
        ],
        ["duckdb"],
    ),
    Published(
        "cli-mcp-server==0.2.5",
        "low",
        main_of("cli_mcp_server"),
        [("run_command", {"command": "date"}), ("run_command", {"command": ""}), ("run_command", {})],
    ),
    Published(
        "mcp-dice==0.1.2",
        "low",
        "import random; random.seed(1); " + main_of("mcp_dice"),
        [
            ("roll_dice", {"notation": "2d6"}),
            ("roll_dice", {"notation": "x"}),
            ("resources/read", {"uri": "dice://2d6"}),
        ],
        ["python-dotenv"],
    ),
    Published(
        "mcp-text-editor==1.0.2",
        "low",
        "from mcp_text_editor import run; run()",
        [
            (
                "get_text_file_contents",
                {"files": [{"file_path": "/proc/self/cwd/.git/HEAD", "ranges": [{"start": 1}]}]},
            ),
            ("get_text_file_contents", {"files": [{"file_path": "relative", "ranges": []}]}),
            ("unknown", {}),
        ],
        ["chardet"],
    ),
    Published(
        "mcp-shell-server==1.0.3",
        "low",
        main_of("mcp_shell_server"),
        [("shell_execute", {"command": ["date"], "directory": "/proc/self/cwd"}), ("shell_execute", {})],
    ),
    Published(
        "mcp-todo==0.0.4",
        "low",
        main_of("todo.server"),
        [("task_create", {"name": "Tea"}), ("task_get", {"id": 1}), ("task_get", {"id": 9}), ("task_get", {})],
        ["click", "tabulate", "toml", "wcwidth"],
    ),
]
