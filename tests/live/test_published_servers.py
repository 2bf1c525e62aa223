"""Published servers, fixed offline and then run."""

import subprocess
import sys

from harness.client import Client, is_tool_error, text_of
from harness.python import environment, importing


def fixed(mcpfix, env, package, sdk):
    """Patches a copy of the package, and gives the variables under which a server runs that copy."""
    env.copy_source(package, mcpfix.folder)
    mcpfix.run("fix", package, "--sdk", sdk, "--offline", "--apply")
    return importing(mcpfix.folder)


def answers(command, calls, env=None):
    with Client(command, env=env) as client:
        responses = [client.call(name, arguments) for name, arguments in calls]
    return responses, client.stray


def test_sqlite_reports_a_failing_query(mcpfix, tmp_path):
    env = environment("mcp-server-sqlite==2025.4.25", "mcp==1.30.0")
    calls = [
        ("read_query", {"query": "SELECT * FROM missing"}),
        ("create_table", {"query": "CREATE TABLE t (n INTEGER)"}),
        ("write_query", {"query": "INSERT INTO t VALUES (1)"}),
        ("read_query", {"query": "SELECT * FROM t"}),
        ("list_tables", {}),
    ]
    command = [env.program("mcp-server-sqlite"), "--db-path"]
    before, _ = answers([*command, tmp_path / "a.db"], calls)
    after, _ = answers([*command, tmp_path / "b.db"], calls, fixed(mcpfix, env, "mcp_server_sqlite", "mcp@1.30.0"))
    assert not is_tool_error(before[0])
    assert is_tool_error(after[0]) and "no such table: missing" in text_of(after[0])
    assert after[1:] == before[1:] and not any(map(is_tool_error, after[1:]))


def test_git_reports_a_wrong_branch_type(mcpfix, tmp_path):
    env = environment("mcp-server-git==2026.7.10", "mcp==1.30.0")
    repository = tmp_path / "repository"
    subprocess.run(["git", "init", "--quiet", repository], check=True)
    place = {"repo_path": str(repository)}
    calls = [
        ("git_branch", {**place, "branch_type": "bogus"}),
        ("git_branch", {**place, "branch_type": "local"}),
        ("git_status", place),
    ]
    command = [env.program("mcp-server-git"), "--repository", repository]
    before, _ = answers(command, calls)
    after, _ = answers(command, calls, fixed(mcpfix, env, "mcp_server_git", "mcp@1.30.0"))
    assert not is_tool_error(before[0])
    assert is_tool_error(after[0]) and "Invalid branch type: bogus" in text_of(after[0])
    assert after[1:] == before[1:] and not any(map(is_tool_error, after[1:]))


def test_word_reports_a_missing_file_and_keeps_stdout_clean(mcpfix, tmp_path):
    env = environment("office-word-mcp-server==1.1.11", "fastmcp==4.2.10", "mcp==2.4.1")
    document = {"filename": str(tmp_path / "a.docx")}
    calls = [
        ("get_document_text", {"filename": str(tmp_path / "missing.docx")}),
        ("create_document", document),
        ("add_paragraph", {**document, "text": "hello"}),
        ("get_document_text", document),
    ]
    command = [env.program("word_mcp_server")]
    before, stray_before = answers(command, calls)
    after, stray = answers(command, calls, fixed(mcpfix, env, "word_document_server", "fastmcp@4.2.10"))
    assert not is_tool_error(before[0]) and stray_before
    assert is_tool_error(after[0]) and "missing.docx does not exist" in text_of(after[0])
    assert after[1:] == before[1:] and text_of(after[3]) == "hello"
    assert stray == []
    lint = [sys.executable, "-m", "ruff", "check", "--isolated", "--select=F821", tmp_path / "word_document_server"]
    subprocess.run(lint, check=True)
