"""`doctor` beside `codex doctor`, and a failing `smoke` beside `codex exec`, where there is only loopback."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness.peers import codex, loopback_only
from harness.product import BINARY
from harness.recorder import Sent, recorder
from timing import measure, print_table

KEY = "sk-bench-0123456789"
INSIDE = "--inside-namespace"
# The path of `base_url`, the key, and the rule that `smoke` must report.
FAULTS = {
    "wrong key": ("/v1", "sk-wrong-0123456789", "key-rejected"),
    "wrong path": ("/nowhere", KEY, "wire-unsupported"),
    "server error": ("/down/v1", KEY, "bad-reply"),
}


def answer(sent: Sent) -> tuple[int, str]:
    if sent.target.startswith("/down/"):
        return 502, "Upstream is down"
    if sent.target != "/v1/responses":
        return 404, "Invalid URL"
    return (200, "pong") if sent.headers.get("authorization") == f"Bearer {KEY}" else (401, "Invalid token")


def configured(home: Path, base_url: str, key: str) -> dict[str, str]:
    (home / "config.toml").write_text(
        'model = "m"\nmodel_provider = "gw"\n\n'
        f'[model_providers.gw]\nname = "Gateway"\nbase_url = "{base_url}"\nenv_key = "GW_KEY"\n'
    )
    homes = dict.fromkeys(["HOME", "CODEX_HOME", "MCPFIX_HOME"], str(home))
    return {"PATH": os.environ["PATH"], "GW_KEY": key, **homes}


def compare(home: Path, origin: str) -> None:
    env = configured(home, f"{origin}/v1", KEY)
    pairs = {
        "`doctor`, `codex doctor`": (
            measure([BINARY, "doctor"], cwd=home, env=env, statuses=[0]),
            measure([codex(), "doctor"], cwd=home, env=env),
        )
    }
    for fault, (path, key, rule) in FAULTS.items():
        env = configured(home, origin + path, key)
        ours = measure([BINARY, "smoke", "--format", "json"], runs=3, cwd=home, env=env, statuses=[1])
        if [finding["rule"] for finding in json.loads(ours.stdout)["findings"]] != [rule]:
            raise RuntimeError(f"smoke did not report {rule}: {ours.stdout}")
        theirs = measure([codex(), "exec", "--skip-git-repo-check", "hello"], runs=1, cwd=home, env=env, statuses=[1])
        pairs[f"`smoke`, `codex exec`: {fault}"] = ours, theirs
    rows = [[job, *a.cells, *b.cells, f"{a.seconds / b.seconds:.3f}"] for job, (a, b) in pairs.items()]
    print_table("Provider checks", ["Job", "mcpfix", "Memory", "Codex", "Memory", "Ratio of times"], rows)


if __name__ == "__main__":
    if INSIDE in sys.argv:
        with tempfile.TemporaryDirectory() as folder, recorder(answer) as (served_at, _):
            compare(Path(folder), served_at)
    else:
        codex()
        sys.exit(subprocess.run(loopback_only([sys.executable, __file__, INSIDE]), check=False).returncode)
