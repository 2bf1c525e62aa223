"""One way for a tool to end, and what came of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from harness.client import Client, Frame

# An author's message that `generic-error` has no reason to flag.
CAUSE = "cannot open orders.db: it is locked by another process"
SILENCE_SECONDS = 5.0


@dataclass(frozen=True)
class Case:
    code: str
    """A statement, or an expression to return. `CAUSE` stands for the author's message, and marks a failure."""
    returns: str = ""
    """The declared return type."""
    options: str = ""
    """Arguments of the tool's registration."""

    @property
    def fails(self) -> bool:
        return "CAUSE" in self.code

    @property
    def throws(self) -> bool:
        return self.code.startswith(("raise ", "throw ", "Mono.error("))

    def statement(self, openings: tuple[str, ...]) -> str:
        """The code as a function's body. It is returned, unless it starts with one of `openings`."""
        code = self.code.replace("CAUSE", f'"{CAUSE}"')
        return code if code.startswith(openings) else f"return {code}"

    def __str__(self) -> str:
        return " ".join(
            filter(None, [self.options and f"[{self.options}]", self.returns and f"-> {self.returns}:", self.code])
        )


@dataclass(frozen=True)
class Seen:
    tool: Frame | None
    """The tool's entry in `tools/list`; `None` if the SDK refused to register it."""
    response: Frame | None
    """`None` if no reply came."""
    stray: bool = False


@dataclass(frozen=True)
class Server:
    """One layer of one release of an SDK."""

    sdk: str
    version: str
    layer: str
    file_name: ClassVar[str]

    @property
    def release(self) -> tuple[int, ...]:
        return tuple(int(part) for part in self.version.partition("-")[0].split(".")[:3])

    @property
    def cases(self) -> list[Case]:
        raise NotImplementedError

    def source(self, cases: Sequence[Case]) -> str:
        """A server with one tool for each case, named `t0`, `t1` and so on."""
        raise NotImplementedError

    def build_files(self) -> dict[str, str]:
        """The files from which mcpfix learns the version."""
        raise NotImplementedError

    def __str__(self) -> str:
        return f"{self.sdk} {self.version} {self.layer}"

    def observe(self, folder: Path) -> list[list[Seen]]:
        """What each case gave, on each protocol revision that this release handles in a way of its own."""
        raise NotImplementedError


def call_each(client: Client, count: int) -> list[Seen]:
    """Calls the tools `t0`, `t1` and so on. The first of them must answer; it also warms the server up."""
    listed = {tool["name"]: tool for tool in client.tools()}
    client.call("t0")
    seen = []
    for name in (f"t{number}" for number in range(count)):
        strays = len(client.stray)
        try:
            response = client.call(name, seconds=SILENCE_SECONDS) if name in listed else None
        except TimeoutError:
            response = None
            # Silence counts only from a server that still answers.
            client.call("t0", seconds=4 * SILENCE_SECONDS)
        seen.append(Seen(listed.get(name), response, len(client.stray) > strays))
    return seen
