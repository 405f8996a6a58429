"""Indexes on the items that a loop searches again and again, such as the children of one parent."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import accumulate, compress, count, pairwise
from typing import Any, TypeAlias

from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.compiler.base import Compiler
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.fast.axis_ranges import AxisRange, whole
from oxml_mcp.xpath.fast.node_steps import WIDE
from oxml_mcp.xpath.faults import FAILURES
from oxml_mcp.xpath.syntax import IndexLookup, Syntax, origin
from oxml_mcp.xpath.values.index import FEW, ValueIndex
from oxml_mcp.xpath.values.items import Item, Items

#: The items that may pass a test, and whether all of those are known to.
Candidates: TypeAlias = tuple[Iterable[Item], bool]
#: Takes a range of an axis, the context item and the frame.
Search: TypeAlias = Callable[[AxisRange, Item, Frame], Candidates]
_IndexedSearch: TypeAlias = Callable[["_Pool", AxisRange, Item, Frame], Candidates]


class _Pool:
    """Items that are searched. They get an index once scans have visited that many items."""

    def __init__(self, items: Items) -> None:
        self.items = items
        self._visits = count(1)
        self._is_due = False
        #: Each is None if making it failed. The test itself may never meet that fault.
        self._indexes: dict[int, Any] = {}

    def index(self, number: int, make: Callable[[], Any]) -> Any:
        if number not in self._indexes:
            self._indexes[number] = None
            self._indexes[number] = make()
        return self._indexes[number]

    def search(self, by_index: _IndexedSearch, found: Any, item: Item, frame: Frame) -> Candidates:
        """`found` are all the items, or a range of them."""
        if not self._is_due:
            # A range of integers takes no memory, and its index would.
            if len(self.items) <= FEW or isinstance(self.items, range):
                return found, False
            if next(self._visits) <= len(self.items):
                return compress(found, self._visits), False
            self._is_due = True
        try:
            return by_index(self, whole(found) if found is self.items else found, item, frame)
        except FAILURES:
            return found, False


def _in_ranges(compiler: Compiler, inputs: syntax.Inputs, by_index: _IndexedSearch) -> Search:
    """The indexes are kept while the inputs stay the same."""
    pools_of: Evaluate[dict[int, _Pool]] = compiler.memoized(inputs, lambda item, frame: {})

    def search(found: AxisRange, item: Item, frame: Frame) -> Candidates:
        is_shared = type(found) is AxisRange and type(found.pool) is list
        if not is_shared or len(found.pool) <= WIDE:
            return found, False
        pools, key = pools_of(item, frame), id(found.pool)
        pool = pools.get(key) or pools.setdefault(key, _Pool(found.pool))
        return pool.search(by_index, found, item, frame)

    return search


def in_source(compiler: Compiler, node: IndexLookup) -> Evaluate[Candidates]:
    """For a source that stays the same from one search to the next."""
    source, by_index = compiler.compile(node.source, "items"), _by_keys(compiler, node)
    inputs = node.source.inputs | _inputs_of_keys(node)
    pool_of = compiler.memoized(inputs, lambda item, frame: _Pool(source(item, frame)))
    return lambda item, frame: (pool := pool_of(item, frame)).search(
        by_index, pool.items, item, frame
    )


def by_keys(compiler: Compiler, node: IndexLookup) -> Search:
    return _in_ranges(compiler, _inputs_of_keys(node), _by_keys(compiler, node))


def _inputs_of_keys(node: IndexLookup) -> syntax.Inputs:
    bound = node.binds("keys") | {syntax.NEW}  # only the values of a key count
    return frozenset(each for key in node.keys for each in key.inputs if origin(each) not in bound)


def _by_keys(compiler: Compiler, node: IndexLookup) -> _IndexedSearch:
    keys, probes = [list(map(compiler.values, each)) for each in (node.keys, node.probes)]
    conditions = [range(*ends) for ends in pairwise([0, *accumulate(node.sizes)])]

    def index_of(key: Evaluate[Items], items: Items, item: Item, frame: Frame) -> ValueIndex:
        values = []
        for each in items:
            if node.slot is not None:
                frame.variables[node.slot] = [each]
            values.append(key(each if node.slot is None else item, frame))
        return ValueIndex(values, compiler.dialect.read_number)

    def search(pool: _Pool, found: AxisRange, item: Item, frame: Frame) -> Candidates:
        best, is_exact = None, False
        for condition in conditions:
            alternatives = []
            for number in condition:
                index = pool.index(number, lambda: index_of(keys[number], pool.items, item, frame))  # noqa: B023
                sought = probes[number](item, frame)
                alternatives.append(index and index.candidates(sought))
                is_exact = bool(node.is_whole and index and index.is_exact_for(sought))
            if None in alternatives:
                continue
            places = alternatives[0] if len(condition) == 1 else sorted(set().union(*alternatives))
            if best is None or len(places) < len(best):
                best = places
            if len(best) <= FEW:
                break
        if best is None:
            return found, False
        picked = found.among(best, found.left_out)
        return iter(picked) if found.left_out else picked, is_exact

    return search


def by_test(compiler: Compiler, test: Syntax) -> Search:
    """For a test that depends on nothing but the node, such as `self::h or @level`."""
    keep = compiler.each_kept(test)

    def passing(items: Items, frame: Frame) -> tuple[set[Item], list[int]]:
        kept = set(keep(items, frame))
        return kept, list(compress(count(), map(kept.__contains__, items)))

    def search(pool: _Pool, found: AxisRange, item: Item, frame: Frame) -> Candidates:
        if not (index := pool.index(0, lambda: passing(pool.items, frame))):
            return found, False
        return found.among(index[1], index[0].intersection(found.left_out)), True

    return _in_ranges(compiler, syntax.NOTHING, search)
