#!/usr/bin/env python3
"""Build mcpfix for release, and print every benchmark as Markdown tables.

A topic is a script in this folder. It imports `timing` and the live tests' `harness`, whose `BINARY` is the build.
With `MCPFIX` set, that binary is measured and nothing is built.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
from pathlib import Path

BENCHES = Path(__file__).resolve().parent
ROOT = BENCHES.parent
TOPICS = sorted({script.stem for script in BENCHES.glob("*.py")} - {"run", "timing"})


def release_build() -> str:
    command = ["cargo", "build", "--release", "--locked", "--message-format=json-render-diagnostics"]
    messages = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    return next(str(built) for message in messages if (built := json.loads(message).get("executable")))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"default: all of {', '.join(TOPICS)}")
    topics = parser.parse_args().topics or TOPICS
    if unknown := set(topics) - set(TOPICS):
        parser.error(f"no topic is named {', '.join(sorted(unknown))}; choose from {', '.join(TOPICS)}")
    env = {**os.environ, "MCPFIX": os.environ.get("MCPFIX") or release_build(), "PYTHONPATH": str(ROOT / "tests/live")}
    print(f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores\n", flush=True)
    failed = [
        t for t in topics if subprocess.run([sys.executable, BENCHES / f"{t}.py"], env=env, check=False).returncode
    ]
    if failed:
        print(f"failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
