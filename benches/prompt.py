#!/usr/bin/env python3
"""How well the prompt works: replays the model-written replies to tests/tasks/measured.toml on the real SDKs.

A reply was written by a model that saw only the prompt. After a change to the prompt, write the prompts with
`--prompts FOLDER`, and put a model's fresh answers in tests/tasks/replies.
"""

import argparse
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness.product import Mcpfix
from harness.tasks import Task, tasks
from timing import print_table


@dataclass(frozen=True)
class Result:
    task: Task
    passed_in: int | None
    """The round in which a reply passed the guard."""
    is_right: bool
    prompt_bytes: int
    code_bytes: int
    """Of the prompt, the part that is cut from the source."""
    source_bytes: int


def answers_rightly(task: Task, folder: Path) -> bool:
    try:
        return not task.server.wrong_answers(folder)
    except (RuntimeError, EOFError):  # It does not compile, or it dies.
        return False


def replying(replies: list[Path]) -> list[str]:
    return [argument for reply in replies for argument in ("--reply", str(reply))]


def round_that_passes(task: Task, mcpfix: Mcpfix, fix: list[str]) -> int | None:
    for rounds in range(1, len(task.replies) + 1):
        if "model" in mcpfix.json(*fix, *replying(task.replies[:rounds]))["proposed_by"]:
            return rounds
    return None


def is_built_in(task: Task, mcpfix: Mcpfix, fix: list[str]) -> bool:
    if not mcpfix.json(*fix, "--offline", "--apply")["applied"]:
        return False
    is_right = answers_rightly(task, mcpfix.folder)
    mcpfix.run("undo", status=0)
    return is_right


def measure(task: Task, mcpfix: Mcpfix, fix: list[str]) -> Result:
    prompt = mcpfix.run(*fix, "--show-prompt", status=0).stdout
    code = prompt[min(prompt.index(heading) for name in task.server.source if (heading := f"\n# {name}\n") in prompt) :]
    source_bytes = sum((mcpfix.folder / name).stat().st_size for name in task.server.source)
    passed_in = round_that_passes(task, mcpfix, fix)
    if passed_in:
        mcpfix.run("apply", status=0)
    is_right = bool(passed_in) and answers_rightly(task, mcpfix.folder)
    return Result(task, passed_in, is_right, len(prompt.encode()), len(code.encode()), source_bytes)


def write_next_prompt(task: Task, mcpfix: Mcpfix, fix: list[str], folder: Path) -> None:
    # No prompt follows a reply that passes the guard, or one that asks a question.
    if prompt := mcpfix.run(*fix, *replying(task.replies), "--show-prompt").stdout:
        name = f"{task.name}.round{len(task.replies) + 1}" if task.replies else task.name
        (folder / f"{name}.prompt.md").write_text(prompt)


def report(results: list[Result], built_in: list[str]) -> None:
    rows = [(r.task.name, r.passed_in or "never", "yes" if r.is_right else "no", r.prompt_bytes) for r in results]
    print_table("Prompt, by task", ["Task", "Passes the guard in round", "Answers rightly", "Prompt bytes"], rows)
    counts = {
        "Pass the guard in round one": sum(r.passed_in == 1 for r in results),
        "Pass by round two": sum(r.passed_in in (1, 2) for r in results),
        "Then answer rightly": sum(r.is_right for r in results),
    }
    ratios = {
        "Whole prompt / source files": [r.prompt_bytes / r.source_bytes for r in results],
        "Whole prompt / the same prompt with whole files": [
            r.prompt_bytes / (r.prompt_bytes - r.code_bytes + r.source_bytes) for r in results
        ],
        "Code in the prompt / source files": [r.code_bytes / r.source_bytes for r in results],
    }
    figures = [(what, f"{count} of {len(results)}") for what, count in counts.items()]
    figures += [(f"{what}, median", f"{statistics.median(values):.0%}") for what, values in ratios.items()]
    figures.append(("Left out, since a built-in rewrite does them", ", ".join(built_in) or "none"))
    print_table("Prompt", ["Figure", "Value"], figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", choices=["measured", "story"], default="measured")
    parser.add_argument("--prompts", type=Path, metavar="FOLDER", help="only write the prompts that await a reply")
    options = parser.parse_args()
    results, built_in = [], []
    for task in tasks(options.suite):
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as home:
            mcpfix, fix = Mcpfix(Path(folder), Path(home)), task.lay_out(Path(folder))
            if options.prompts:
                write_next_prompt(task, mcpfix, fix, options.prompts)
            elif is_built_in(task, mcpfix, fix):
                built_in.append(task.name)
            else:
                results.append(measure(task, mcpfix, fix))
    if not options.prompts:
        report(results, built_in)


if __name__ == "__main__":
    main()
