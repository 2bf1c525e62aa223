"""The folder of installed parts: `MCPFIX_LIVE_CACHE`, or `mcpfix-live` in the user's cache folder."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
CACHE = Path(os.environ.get("MCPFIX_LIVE_CACHE") or USER_CACHE / "mcpfix-live").absolute()
INSTALL_SECONDS = 900


@contextmanager
def locked(name: str) -> Iterator[None]:
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def installed(kind: str, pins: Sequence[str], install: Callable[[Path], object]) -> Path:
    """The folder that `install` filled for these pins. An interrupted install starts again."""
    name = f"{kind}-{hashlib.sha256(' '.join(pins).encode()).hexdigest()[:12]}"
    folder, done = CACHE / name, CACHE / f"{name}.done"
    with locked(name):
        if not done.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            install(folder)
            done.write_text("\n".join(pins))
    return folder


def output_of(*command: str | Path, cwd: Path | None = None) -> str:
    """The stdout of a command that must succeed."""
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=INSTALL_SECONDS, check=False)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))[:300]} failed:\n{done.stdout[-4000:]}{done.stderr[-4000:]}")
    return done.stdout
