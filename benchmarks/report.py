"""Results as Markdown, ready for the manual."""

from __future__ import annotations

import os
import platform
from collections.abc import Iterable, Sequence

from benchmarks.timing import Contest, run

CONTEST_HEADINGS = ["Work", "Ours", "Other", "Ratio", "At most", "Target"]


def machine() -> str:
    python = f"{platform.python_implementation()} {platform.python_version()}"
    return f"{python} on {platform.system()} {platform.machine()}, {os.cpu_count()} cores"


def table(headings: Sequence[str], lines: Iterable[Sequence[str]]) -> None:
    """Prints each line as soon as it is known."""
    print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for line in lines:
        print(f"| {' | '.join(line)} |", flush=True)


def contest_line(contest: Contest, most: float, seconds: float, *, cpu: bool = True) -> list[str]:
    """Runs it, for a table with `CONTEST_HEADINGS`."""
    outcome = run(contest, seconds, cpu=cpu)
    assert outcome.agreed, f"the answers differ: {contest.label}"
    times = [f"{each * 1000:,.1f} ms" for each in (outcome.ours, outcome.peer)]
    ratio = f"{outcome.ratio:.2f}"
    return [contest.label, *times, ratio, f"{most:g}", verdict(outcome.ratio <= most)]


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"
