"""Splits many documents into batches, some of which a host's other processes may take on."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from oxml_mcp.limits import KIB, MIB
from oxml_mcp.operations.context import Context

T = TypeVar("T")

#: A helper leaves a larger document to the caller, so that it adds little to the call's memory.
HELPER_BYTES = 4 * MIB
_LEAST_BYTES = 6 * MIB  # less is done before a helper could be of use
_BATCH_BYTES = 512 * KIB
_BYTES_PER_FILE = 4 * KIB  # what opening one costs
_MOST_BATCHES = 200
_MEASURED_FILES = 32


def in_batches(
    names: Sequence[str], context: Context, work: Callable[[Context, Sequence[str]], T | None]
) -> Iterator[tuple[Sequence[str], T | None]]:
    """Each batch in order, with what `work` made of it in a helper, or else with None.

    None leaves the batch to the caller. That also stands for any failure in the helper, so errors
    are always the caller's own. `work` and its result must pickle.
    """
    count = batch_count(names, context)
    if count < 2:
        return iter([(names, None)])
    batches = [names[len(names) * n // count : len(names) * (n + 1) // count] for n in range(count)]
    return zip(batches, context.share(work, batches), strict=True)


def batch_count(names: Sequence[str], context: Context) -> int:
    """Less than 2 if the work is too small to share. The sizes are estimated from a sample."""
    if not (names[1:] and context.store):
        return 0
    sizes = list(map(context.store.size, names[:: len(names) // _MEASURED_FILES + 1]))
    total = len(names) * (sum(sizes) // len(sizes) + _BYTES_PER_FILE)
    if total < _LEAST_BYTES or not context.has_helpers(names):
        return 0
    return min(total // _BATCH_BYTES, len(names), _MOST_BATCHES)
