"""Finds `key = probe` tests on the same items in each turn of a loop, and gives them an index.

`changing` is always what differs between the turns of the innermost loop around the node.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.syntax import (
    FOCUS,
    ITEM,
    NOTHING,
    Clause,
    Filter,
    For,
    IndexLookup,
    Inputs,
    Path,
    Syntax,
    is_positional,
    origin,
    reads,
)

_LARGEST_SIDE = 60  # in nodes. A side is copied, so joins inside joins would double the tree.


def with_index(node: Syntax, changing: Inputs) -> Syntax:
    """The node itself, if it is no join."""
    if isinstance(node, Filter):
        return _filter(node.source, node.predicates, changing) or node
    if isinstance(node, Path):
        return _path(node, changing)
    if isinstance(node, syntax.Quantified) and not node.is_every:
        lookup = _lookup(node.source, node.slot, _equalities(node.test), changing)
        return replace(node, source=lookup) if lookup else node
    return node


def with_indexed_source(
    clause: For, later: Sequence[Clause], result: Syntax, changing: Inputs
) -> For:
    if clause.position_slot is not None or clause.allows_empty:
        return clause
    tests: list[tuple[Syntax, Syntax]] = []
    for each in later:
        if isinstance(each, syntax.Where):
            tests += _equalities(each.condition)
        elif not isinstance(each, For | syntax.Let):
            break
    else:
        tests += _needed_for_a_result(result)
    unbound = frozenset(slot for each in later for slot in each.slots)
    lookup = _lookup(clause.source, clause.slot, tests, changing, unbound)
    return replace(clause, source=lookup) if lookup else clause


def _path(path: Path, changing: Inputs) -> Syntax:
    for index, step in enumerate(path.steps):
        if step.inputs.isdisjoint(changing):
            continue
        counts = any(map(is_positional, step.predicates))
        candidates = replace(path, steps=(*path.steps[:index], replace(step, predicates=())))
        found = _filter(candidates, step.predicates, changing)
        if found is None or (counts and step.axis != "child"):
            break
        joined = syntax.SiblingFilter(found.source, found.predicates) if counts else found
        rest = path.steps[index + 1 :]
        return replace(path, source=joined, steps=rest) if rest else replace(joined, span=path.span)
    return path


def _filter(source: Syntax, predicates: Sequence[Syntax], changing: Inputs) -> Filter | None:
    tests: list[tuple[Syntax, Syntax]] = []
    for predicate in predicates:
        if is_positional(predicate):
            break
        tests += _equalities(predicate)
    lookup = _lookup(source, None, tests, changing)
    if lookup is None:
        return None
    return Filter(lookup, tuple(predicates), span=source.span, offset=source.offset)


def _lookup(
    source: Syntax,
    slot: int | None,
    tests: Iterable[tuple[Syntax, Syntax]],
    changing: Inputs,
    unbound: Inputs = NOTHING,
) -> IndexLookup | None:
    """`unbound` are variables that the tests may read, but that have no value yet at `source`."""
    if not source.type.many or not source.inputs.isdisjoint(changing):
        return None
    own, item = (FOCUS, ITEM) if slot is None else (frozenset([slot]), slot)
    for sides in tests:
        if any(next(islice(side.walk(), _LARGEST_SIDE, None), None) for side in sides):
            continue
        for key, probe in (sides, sides[::-1]):
            outside = {read for read in key.inputs if origin(read) not in own}
            if (
                item in reads(key)
                and outside.isdisjoint(changing)
                and reads(key).isdisjoint(unbound)
                and reads(probe).isdisjoint(own | unbound)
                and not reads(probe).isdisjoint(changing)
                and "boolean" not in (key.type.kind, probe.type.kind)
            ):
                return IndexLookup(source, slot, key, probe, span=source.span, offset=source.offset)
    return None


def _equalities(test: Syntax) -> Iterator[tuple[Syntax, Syntax]]:
    """The sides of each `=` or `eq` that must hold for the test to be true."""
    match test:
        case syntax.Logic("and", operands):
            for operand in operands:
                yield from _equalities(operand)
        case syntax.Comparison("=", left, right) | syntax.ValueComparison("=", left, right):
            yield left, right


def _needed_for_a_result(result: Syntax) -> Iterator[tuple[Syntax, Syntax]]:
    """The same for `if (a = b) then c else ()` and `$x[a = b]/c` to give any item."""
    match result:
        case syntax.If(condition, _, syntax.Concatenation(())):
            yield from _equalities(condition)
        case Path(source) | syntax.Slash(source) | syntax.SimpleMap(source):
            yield from _needed_for_a_result(source)
        case Filter(syntax.Variable() as source, (predicate, *_)) if not source.type.many:
            for sides in _equalities(predicate):
                left, right = (
                    side if reads(side).isdisjoint(FOCUS) else syntax.SimpleMap(source, side)
                    for side in sides
                )
                yield left, right
