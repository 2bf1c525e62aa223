"""The way to the model, against a real model server and the real Codex."""

import subprocess
import sys
from pathlib import Path

import pytest
from harness.peers import codex, loopback_only


def configure(mcpfix, llama, path="/api/v1", wire="responses", key=None):
    mcpfix.env["LLAMA_KEY"] = key or llama.key
    (mcpfix.codex_home / "config.toml").write_text(
        f'model = "{llama.model}"\nmodel_provider = "llama"\n\n[model_providers.llama]\nname = "llama.cpp"\n'
        f'base_url = "{llama.origin}{path}"\nenv_key = "LLAMA_KEY"\nwire_api = "{wire}"\n'
    )


@pytest.mark.parametrize(("wire", "endpoint"), [("responses", "/responses"), ("chat", "/chat/completions")])
def test_smoke_succeeds_on_both_wire_apis(mcpfix, llama, wire, endpoint):
    configure(mcpfix, llama, wire=wire)
    report = mcpfix.json("smoke", "--max-tokens", "16", status=0)
    assert report["reply"].strip()
    assert report["url"] == llama.base_url + endpoint
    assert 0 < report["usage"]["output_tokens"] <= 16
    assert report["codex"]["can_use"] == (wire == "responses")
    call = mcpfix.json("usage")["calls"][0]
    assert (call["usage"], call["request_id"]) == (report["usage"], report["request_id"])


@pytest.mark.parametrize(
    ("change", "rule"), [({"key": "sk-wrong-0123456789"}, "key-rejected"), ({"path": "/v1"}, "base-url-invalid")]
)
def test_smoke_names_the_cause(mcpfix, llama, change, rule):
    configure(mcpfix, llama, **change)
    assert [finding["rule"] for finding in mcpfix.json("smoke", status=1)["findings"]] == [rule]


def test_agreement_with_codex():
    """Codex calls outside hosts by itself, so these tests and their servers run where there is only loopback."""
    codex()
    inside = [sys.executable, "-m", "pytest", "--quiet", Path(__file__).with_name("beside_codex.py")]
    done = subprocess.run(loopback_only(inside), capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
