"""Other people's programs, and a way to run them with no route to the outside."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from .cache import installed, output_of

CODEX = "@openai/codex@0.177.3"
TYPESCRIPT_COMPILER = "typescript@5.9.3"
TYPESCRIPT_LIBRARIES = (
    "@modelcontextprotocol/sdk@1.32.3",
    "zod@3.25.76",
    "@types/node@20.19.9",
    "dotenv@17.4.2",
    "pino@10.4.0",
    "pino-pretty@13.2.0",
    "winston@3.19.0",
)
TYPESCRIPT_SERVERS = (
    "mcp-cli@1.0.5",
    "github-mcp-server@1.8.7",
    "@kazuph/mcp-taskmanager@1.1.1",
    "mcp-shrimp-task-manager@1.0.21",
)
# What those servers import. One of them declares much more.
THEIR_LIBRARIES = (
    "@modelcontextprotocol/sdk@1.32.3",
    "zod@3.25.76",
    "shelljs@0.8.5",
    "get-port@7.1.0",
    "uuid@9.0.1",
    "dotenv@16.5.0",
)


def npm_packages(*packages: str) -> Path:
    """The folder whose `node_modules` holds these pinned packages. None of their scripts runs."""
    options = ["--no-audit", "--no-fund", "--ignore-scripts"]
    return installed("npm", packages, lambda to: output_of("npm", "install", *options, "--prefix", to, *packages))


def npm_source(package: str) -> Path:
    """The files of one pinned npm package, without its dependencies."""

    def unpack(to: Path) -> None:
        archive = output_of("npm", "pack", "--silent", "--ignore-scripts", package, cwd=to).split()[-1]
        shutil.unpack_archive(to / archive, to, "gztar", filter="data")

    return installed("npm-source", [package], unpack) / "package"


def npm_program(package: str, program: str) -> str:
    """A program of the pinned npm package `name@version`."""
    folder = installed(
        "npm", [package], lambda to: output_of("npm", "install", "--no-audit", "--no-fund", "--prefix", to, package)
    )
    return str(folder / "node_modules/.bin" / program)


def codex() -> str:
    """Run it through `loopback_only`, with a scratch `CODEX_HOME`."""
    return npm_program(CODEX, "codex")


def loopback_only(command: Sequence[str | Path]) -> list[str]:
    """`command` in a new network namespace. Its loopback is its own, so a server that it needs must start inside."""
    return [
        "unshare",
        "--map-root-user",
        "--net",
        "sh",
        "-c",
        'ip link set lo up && exec "$@"',
        "sh",
        *map(str, command),
    ]
