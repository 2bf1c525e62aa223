#!/usr/bin/env python3
"""Run small servers on the real SDKs, and fail where `mcpfix check` predicts something else than they send."""

import argparse
import sys
import tempfile
from pathlib import Path

from contract.compare import measure
from contract.releases import MEASURED, servers


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "releases", nargs="*", type=servers, metavar="SDK[@VERSION]", help=f"default: {' '.join(MEASURED)}"
    )
    chosen = parser.parse_args().releases or map(servers, MEASURED)
    right = total = 0
    for server in (server for release in chosen for server in release):
        with tempfile.TemporaryDirectory() as folder:
            rows = measure(server, Path(folder))
        wrong = [row for row in rows if not row.agrees]
        print(f"{server}: {len(rows) - len(wrong)} of {len(rows)}", *wrong, sep="\n  ", flush=True)
        right, total = right + len(rows) - len(wrong), total + len(rows)
    print(f"{right} of {total} rows agree")
    return 0 if right == total else 1


if __name__ == "__main__":
    sys.exit(main())
