"""Results as Markdown, ready for the manual."""

from __future__ import annotations

import os
import platform
from collections.abc import Iterable, Sequence


def machine() -> str:
    python = f"{platform.python_implementation()} {platform.python_version()}"
    return f"{python} on {platform.system()} {platform.machine()}, {os.cpu_count()} cores"


def table(headings: Sequence[str], lines: Iterable[Sequence[str]]) -> None:
    """Prints each line as soon as it is known."""
    print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for line in lines:
        print(f"| {' | '.join(line)} |", flush=True)


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"
