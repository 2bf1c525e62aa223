"""Servers written for old Java SDKs answer as before once they are migrated."""

import re
import shutil
from pathlib import Path

import pytest
from harness.client import Client
from harness.java import class_path, compile_java, java_command

SERVERS = Path(__file__).with_name("java_servers")
NEWEST = "2.2.0"
POM = """<project><dependencies>
<dependency><groupId>io.modelcontextprotocol.sdk</groupId><artifactId>mcp</artifactId><version>{}</version></dependency>
</dependencies></project>"""
# A call without `item` breaks the input schema, which only java-sdk 2 enforces.
CALLS = [("stock", {"item": "rice"}), ("stock", {"item": "tea"}), ("stock", {}), ("count", {}), ("count", {})]
OTHER_REQUESTS = {
    "0.7.0": [
        ("resources/list", {}),
        ("resources/read", {"uri": "pantry://shelf"}),
        ("prompts/get", {"name": "cook"}),
    ]
}


def answers(project, others):
    """Builds on the dependency that the project's POM names."""
    dependency = re.search("<dependency>(.*)</dependency>", (project / "pom.xml").read_text())[1]
    shutil.rmtree(project / "target", ignore_errors=True)
    classes = compile_java(project, class_path(":".join(re.findall(">([^<]+)<", dependency))))
    command = java_command(classes, "Server")
    command.insert(1, "-Dfile.encoding=UTF-8")
    with Client(command, revision="2024-11-05") as client:
        tools = sorted(client.tools(), key=lambda tool: tool["name"])
        replies = [client.call(*call) for call in CALLS] + [client.request(*request) for request in others]
    return tools, [reply.get("result") or reply["error"]["message"] for reply in replies]


@pytest.mark.parametrize(
    ("old", "new"),
    [("0.7.0", NEWEST), ("0.9.0", NEWEST), ("0.11.3", NEWEST), ("0.17.2", NEWEST), ("0.7.0", "0.17.2")],
)
def test_a_migrated_server_answers_as_before(mcpfix, tmp_path, old, new):
    shutil.copytree(SERVERS / old, tmp_path / "src/main/java")
    (tmp_path / "pom.xml").write_text(POM.format(old))
    others = OTHER_REQUESTS.get(old, [])
    before = answers(tmp_path, others)
    assert before[1][4]["content"][0]["text"] == "call 2"

    def removed(*options):
        return [it for it in mcpfix.json("check", ".", *options)["findings"] if it["rule"] == "removed-api"]

    assert not removed()
    assert removed("--sdk", f"java-sdk@{new}")
    mcpfix.run("migrate", ".", "--to", f"java-sdk@{new}", "--offline", "--apply", status=0)

    assert f"<version>{new}</version>" in (tmp_path / "pom.xml").read_text()
    assert answers(tmp_path, others) == before
    assert not removed()
