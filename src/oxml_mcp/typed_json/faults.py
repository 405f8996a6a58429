"""The faults of a JSON value that is written by a schema. All are reported in one error."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches
from typing import TypeAlias

from oxml_mcp.errors import TransformError, truncate
from oxml_mcp.json_mapping.pointers import format_place

#: The keys that lead to a value.
Place: TypeAlias = tuple[str | int, ...]

_REPORT_CHARACTERS = 9_000  # clients cut an error's text at about 10,000
_LONGEST_CHOICES = 2_000  # for a type too deep for its tool's schema, this is the only list
_MOST_ALIKE = 3


class Fault(TransformError):
    def __init__(self, place: Place, problem: str) -> None:
        super().__init__(f"At {format_place(place)}: {problem}")
        self.place, self.problem = place, problem


def report(faults: Iterable[Fault]) -> TransformError:
    """Lists distinct faults first, and repeats of one fault in an array's items last."""
    alike: Counter[Place] = Counter()
    first: list[Fault] = []
    others: list[Fault] = []
    for fault in faults:
        alike[keys := tuple(key for key in fault.place if isinstance(key, str))] += 1
        (first if alike[keys] <= _MOST_ALIKE else others).append(fault)
    lines: list[str] = []
    room = _REPORT_CHARACTERS
    for fault in first + others:
        if (room := room - len(fault.cause) - 1) < 0 and lines:
            lines.append(f"And {len(first) + len(others) - len(lines):,} more.")
            break
        lines.append(fault.cause)
    return TransformError("\n".join(lines))


def suggestion(given: str, known: Iterable[str]) -> str:
    by_lower = {name.lower(): name for name in known}
    if close := get_close_matches(truncate(given).lower(), by_lower, n=1, cutoff=0.8):
        return f'Did you mean "{by_lower[close[0]]}"?'
    choices = truncate(", ".join(by_lower.values()), _LONGEST_CHOICES)
    return f"Use one of: {choices}." if choices else "Leave it out."
