"""TypeScript and JavaScript servers, run on their real SDK before and after `fix --offline`."""

import json
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from harness.client import Client, is_tool_error, text_of
from harness.peers import (
    THEIR_LIBRARIES,
    TYPESCRIPT_COMPILER,
    TYPESCRIPT_SERVERS,
    loopback_only,
    npm_packages,
    npm_source,
)

HERE = Path(__file__).with_name("typescript")
TWINS = tomllib.loads((HERE / "servers.toml").read_text())
SDK = ["@modelcontextprotocol/sdk@1.32.3", "zod@3.25.76"]
DATA = {"good.txt": "a page", "log.txt": "Error: a line of a log", "failed.json": '{"success": false, "error": "old"}'}


def project(folder, packages, files):
    dependencies = dict(package.rsplit("@", 1) for package in packages)
    for name, text in {"package.json": json.dumps({"type": "module", "dependencies": dependencies}), **files}.items():
        (folder / name).write_text(text)
    (folder / "node_modules").symlink_to(npm_packages(*packages) / "node_modules")


def flagged(response):
    return {**response, "result": {**response["result"], "isError": True}}


def converse(folder, calls):
    with Client(["node", next(folder.glob("server.*"))], cwd=folder) as client:
        responses = [
            client.request("resources/read", {"uri": name}) if "://" in name else client.call(name, {"n": given})
            for name, given, *_ in calls
        ]
        tools = client.tools()
        client.kill()
    return responses, tools, client.stray


@pytest.mark.parametrize("twin", TWINS["server"], ids=lambda twin: twin["name"])
def test_a_safe_fix_changes_only_the_flag(mcpfix, twin):
    files = {"server.mjs": TWINS["prelude"].replace("CODE", twin["code"])} if "code" in twin else {}
    project(mcpfix.folder, twin.get("packages", SDK), {**DATA, **files, **twin.get("files", {})})
    calls = [call.split(" ", 3) for call in twin["calls"]]
    before, tools, _ = converse(mcpfix.folder, calls)
    done = mcpfix.run("fix", ".", "--offline", "--apply")
    assert done.returncode in (0, 1) and "refused" not in done.stderr, done.stderr
    after, same_tools, stray = converse(mcpfix.folder, calls)
    assert same_tools == tools and not (twin.get("frees_stdout") and stray)
    for (name, given, fate, *words), old, new in zip(calls, before, after, strict=True):
        if fate == "repaired":
            assert "error" in old and [text_of(new)] == words and not is_tool_error(new), name
        else:
            allowed = {"same": [old], "flagged": [flagged(old)], "either": [old, flagged(old)]}[fate]
            assert new in allowed and not is_tool_error(old), f"{name} {given}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize(("name", "more"), [("typed.ts", []), ("checked.mjs", ["--unsafe-fixes"])])
def test_a_patch_passes_the_strictest_compiler(mcpfix, name, more):
    project(mcpfix.folder, SDK, {name: (HERE / name).read_text()})
    mcpfix.run("fix", ".", "--offline", "--apply", *more, status=0)
    mcpfix.run("check", ".", "--fail-on", "warning", status=0)
    assert "function withErrorFlag" in (mcpfix.folder / name).read_text()
    checks = "strict noUnusedParameters noUncheckedIndexedAccess noPropertyAccessFromIndexSignature skipLibCheck noEmit"
    options = [f"--{check}" for check in checks.split()] + ["--checkJs", "--module", "nodenext", "--target", "es2022"]
    tsc = npm_packages(TYPESCRIPT_COMPILER) / "node_modules/typescript/bin/tsc"
    done = subprocess.run(["node", tsc, *options, name], cwd=mcpfix.folder, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout.decode()


def published_calls(work):
    """For each package: its arguments, its variables, a good call and a failing call."""
    return {
        "mcp-cli": (
            [work],
            {},
            ("readFile", {"workingDirectory": str(work), "path": "a.txt"}),
            ("readFile", {"workingDirectory": str(work), "path": "nope.txt"}),
        ),
        "github-mcp-server": (
            [],
            {},
            ("git-status", {"directory": str(work / "repository")}),
            ("git-status", {"directory": str(work)}),
        ),
        "@kazuph/mcp-taskmanager": (
            [],
            {"TASK_MANAGER_FILE_PATH": str(work / "tasks.json")},
            ("list_requests", {}),
            ("get_next_task", {"requestId": "nope"}),
        ),
        "mcp-shrimp-task-manager": (
            [],
            {"DATA_DIR": str(work / "data")},
            ("list_tasks", {"status": "all"}),
            ("list_tasks", {"status": "nope"}),
        ),
    }


def without_clock(response):
    """github-mcp-server puts the time into each answer."""
    return re.sub(r"(duration|timestamp)\W+[-\d:.TZ]+", "", json.dumps(response, sort_keys=True))


@pytest.mark.parametrize("package", TYPESCRIPT_SERVERS)
def test_a_published_server_flags_its_failing_call(mcpfix, tmp_path_factory, package):
    work = tmp_path_factory.mktemp("work")
    subprocess.run(["git", "init", "--quiet", work / "repository"], check=True)
    (work / "a.txt").write_text("hello")
    shutil.copytree(npm_source(package), mcpfix.folder, dirs_exist_ok=True)
    (mcpfix.folder / "node_modules").symlink_to(npm_packages(*THEIR_LIBRARIES) / "node_modules")
    arguments, variables, *calls = published_calls(work)[package.rsplit("@", 1)[0]]

    def answers():
        command = loopback_only(["node", "dist/index.js", *arguments])
        with Client(command, cwd=mcpfix.folder, env={**variables, "HOME": str(work)}) as client:
            responses = [client.call(*call) for call in calls]
            client.kill()
        return responses

    good, failing = answers()
    assert not is_tool_error(good) and not is_tool_error(failing)
    mcpfix.run("fix", "dist", "--offline", "--apply")
    assert list(map(without_clock, answers())) == [without_clock(good), without_clock(flagged(failing))]
