"""Replaces spans of a text, and remembers which parts of the original have changed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

#: The start and end of what is replaced, and its replacement.
Splice: TypeAlias = tuple[int, int, str]
#: The start and end of a changed part in the old text, then in the new.
Region: TypeAlias = tuple[int, int, int, int]


def apply_splices(text: str, splices: Sequence[Splice]) -> tuple[str, list[Region]]:
    """`splices` are in order and do not overlap."""
    pieces: list[str] = []
    regions: list[Region] = []
    done = growth = 0
    for start, end, replacement in splices:
        pieces += (text[done:start], replacement)
        new_start = start + growth
        regions.append((start, end, new_start, new_start + len(replacement)))
        growth += len(replacement) - (end - start)
        done = end
    pieces.append(text[done:])
    return "".join(pieces), regions


def compose(first: Sequence[Region], second: Sequence[Region]) -> list[Region]:
    """The regions of two changes in a row, as those of one."""
    if not first:
        return list(second)
    # Each as a span of the text between the two changes, and the growth that it makes in each.
    spans = [(c, d, (d - c) - (b - a), 0) for a, b, c, d in first]
    spans += [(a, b, 0, (d - c) - (b - a)) for a, b, c, d in second]
    regions: list[Region] = []
    first_growth = second_growth = 0
    reached = -1
    for start, end, grown_first, grown_second in sorted(spans):
        if start > reached:
            old_start, new_start = start - first_growth, start + second_growth
        else:
            old_start, _, new_start, _ = regions.pop()
        reached = max(reached, end)
        first_growth += grown_first
        second_growth += grown_second
        regions.append((old_start, reached - first_growth, new_start, reached + second_growth))
    return regions
