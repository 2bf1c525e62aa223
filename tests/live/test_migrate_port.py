"""A port in each direction, from a model-written reply, runs and answers in the shape of its original."""

import json
import shutil
from pathlib import Path

from harness import java
from harness.python import environment
from migration.published import NEW, OLD

MIGRATION = Path(__file__).parent / "migration"
JAVA_SDK = "2.2.0"


def capture(mcpfix, name, calls, command):
    options = [part for tool, given in calls for part in ("--call", f"{tool}={json.dumps(given)}")]
    mcpfix.run("capture", "-o", name, *options, "--", *command)


def java_server(folder):
    main = next(source for source in folder.rglob("*.java") if "void main(" in source.read_text())
    name = ".".join(main.relative_to(folder / "src/main/java").with_suffix("").parts)
    return java.java_command(java.compile_java(folder, java.sdk(JAVA_SDK)), name)


def port(mcpfix, source, language):
    reply = MIGRATION / f"replies/port-to-{language}.md"
    mcpfix.run("migrate", source, "--to", language, "--reply", reply, "--apply", status=0)


def assert_same_shapes(mcpfix, calls):
    compared = mcpfix.json("compare", "original.jsonl", "port.jsonl", status=0)
    assert [pair["differences"] for pair in compared["pairs"]] == [[]] * len(calls)


def test_from_python_to_java(mcpfix, tmp_path):
    shutil.copy(MIGRATION / "samples/units.py", tmp_path)
    calls = [
        ("convert", {"value": 2, "unit": "mile"}),
        ("convert", {"value": -1, "unit": "m"}),
        ("units", {}),
        ("label", {"name": "距离", "unit": "km"}),
    ]
    capture(mcpfix, "original.jsonl", calls, [environment(OLD).python, "units.py"])
    port(mcpfix, "units.py", "java")
    capture(mcpfix, "port.jsonl", calls, java_server(tmp_path / "java-port"))
    assert_same_shapes(mcpfix, calls)


def test_from_java_to_python(mcpfix, tmp_path):
    library = shutil.copytree(MIGRATION / "samples/library", tmp_path / "library")
    calls = [("year", {"title": "红楼梦"}), ("year", {"title": "Ulysses"}), ("before", {}), ("before", {"year": 1800})]
    capture(mcpfix, "original.jsonl", calls, java_server(library))
    port(mcpfix, "library", "python")
    capture(mcpfix, "port.jsonl", calls, [environment(NEW).python, "library/python-port/server.py"])
    assert_same_shapes(mcpfix, calls)
