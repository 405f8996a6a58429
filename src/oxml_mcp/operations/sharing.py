"""Splits many documents into batches, some of which a host's other processes may take on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import partial
from typing import TypeVar

from oxml_mcp.limits import KIB, MIB
from oxml_mcp.operations.context import Context
from oxml_mcp.operations.sources import Documents, selection_of
from oxml_mcp.store import Selection

T = TypeVar("T")

#: A helper leaves a larger document to the caller, so that it adds little to the call's memory.
HELPER_BYTES = 4 * MIB
_LEAST_BYTES = 6 * MIB  # less is done before a helper could be of use
_BATCH_BYTES = 512 * KIB
_BYTES_PER_FILE = 4 * KIB  # what opening one costs
_MOST_BATCHES = 200
_MEASURED_FILES = 32


def each_shared(
    documents: Documents, context: Context, run: Callable[[Documents, Context], Iterable[T]]
) -> Iterator[T]:
    """`run(documents, context)`, for an operation whose results for batches add up to that."""
    if not isinstance(documents, Selection):
        yield from run(documents, context)
        return
    for names, results in in_batches(documents.names, context, partial(_run_on_batch, run)):
        batch = copy(documents)  # which shares its errors
        batch.names = list(names)
        yield from run(batch, context) if results is None else results


def _run_on_batch(
    run: Callable[[Selection, Context], Iterable[T]], context: Context, names: Sequence[str]
) -> list[T] | None:
    store = context.store
    if not store or any(store.size(name) > HELPER_BYTES or store.is_packed(name) for name in names):
        return None
    results = list(run(batch := selection_of(store, names), context))
    return None if batch.errors or context.hints else results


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
