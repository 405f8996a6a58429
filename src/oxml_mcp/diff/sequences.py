"""Two classic algorithms on sequences, each in about linear time."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from math import isqrt

# Finding a distance of d takes about d² steps, so this many for each item keeps the time linear.
_STEPS_PER_ITEM = 8
_FREE_STEPS = 1_000


def longest_increasing(numbers: Sequence[int]) -> list[int]:
    """The indexes of a longest increasing subsequence, by patience sorting."""
    tops: list[int] = []
    top_indexes: list[int] = []
    previous: list[int] = []
    for index, number in enumerate(numbers):
        pile = bisect_left(tops, number)
        previous.append(top_indexes[pile - 1] if pile else -1)
        if pile == len(tops):
            tops.append(number)
            top_indexes.append(index)
        else:
            tops[pile], top_indexes[pile] = number, index
    indexes, index = [], top_indexes[-1] if tops else -1
    while index >= 0:
        indexes.append(index)
        index = previous[index]
    return indexes[::-1]


def align(old: Sequence[int], new: Sequence[int]) -> list[tuple[int, int]] | None:
    """The indexes of the items that a shortest edit script keeps. None if that script is long.

    This is Ukkonen's algorithm for the Levenshtein distance. A substitution is one edit, so a
    value that changed among many equal ones stays in its place.
    """
    most_edits = isqrt(_FREE_STEPS + _STEPS_PER_ITEM * (len(old) + len(new)))
    goal = len(new) - len(old)
    # For each distance and diagonal: where its run of equal items starts and ends in `old`, and
    # the diagonal that it came from.
    rounds: list[dict[int, tuple[int, int, int]]] = []
    last = {0: (0, -1, 0)}
    for distance in range(most_edits + 1 if abs(goal) <= most_edits else 0):
        current = {}
        for diagonal in range(max(-distance, -len(old)), min(distance, len(new)) + 1):
            start, origin = -1, 0
            limit = min(len(old), len(new) - diagonal)
            for source, step in ((diagonal, 1), (diagonal + 1, 1), (diagonal - 1, 0)):
                if source in last and start < last[source][1] + step <= limit:
                    start, origin = last[source][1] + step, source
            if start >= 0:
                end = start
                while end < limit and old[end] == new[end + diagonal]:
                    end += 1
                current[diagonal] = start, end, origin
        rounds.append(last := current)
        if goal in current and current[goal][1] == len(old):
            return _kept(rounds, goal)
    return None


def _kept(rounds: list[dict[int, tuple[int, int, int]]], diagonal: int) -> list[tuple[int, int]]:
    pairs: list[tuple[int, int]] = []
    for runs in reversed(rounds):
        start, end, origin = runs[diagonal]
        pairs += ((index, index + diagonal) for index in reversed(range(start, end)))
        diagonal = origin
    return pairs[::-1]
