"""Finds tests of equality on the same items in each turn of a loop, and gives them an index.

`changing` is always what differs between the turns of the innermost loop around the node.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.functions.registry import BUILT_IN
from oxml_mcp.xpath.optimizer.equalities import lookup
from oxml_mcp.xpath.static_types import BOOLEAN
from oxml_mcp.xpath.syntax import (
    FOCUS,
    NOTHING,
    POSITION,
    RANGE_AXES,
    SIZE,
    SPARE_SLOTS,
    Call,
    Clause,
    Comparison,
    Concatenation,
    ContextItem,
    Filter,
    For,
    Inputs,
    Path,
    SetOperation,
    Syntax,
    is_positional,
    is_range,
    reads,
)
from oxml_mcp.xpath.values.types import one

_A_BOOLEAN = one("boolean")
_BOTH_MARKS = Concatenation((syntax.Literal("left"), syntax.Literal("right")))


def with_index(node: Syntax, changing: Inputs) -> Syntax:
    """The node itself, if it is no join."""
    match node:
        case Filter(source, predicates):
            return _filter(source, predicates, changing) or node
        case Path():
            return _path(node, changing)
        case syntax.Quantified(is_every, slot, source, test):
            found = _indexed(source, slot, _needed_to_fail(test) if is_every else [test], changing)
            return replace(node, source=found) if found else node
        case Comparison("=", left, right):
            searches = (
                _as_search(node, *sides, changing) for sides in ((left, right), (right, left))
            )
            return next(filter(None, searches), node)
    return node


def with_indexed_source(
    clause: For, later: Sequence[Clause], result: Syntax, changing: Inputs
) -> For:
    if clause.position_slot is not None or clause.allows_empty:
        return clause
    tests: list[Syntax] = []
    for each in later:
        if isinstance(each, syntax.Where):
            tests.append(each.condition)
        elif not isinstance(each, For | syntax.Let):
            break
    else:
        tests += _needed_for_a_result(result)
    unbound = frozenset(slot for each in later for slot in each.slots)
    found = _indexed(clause.source, clause.slot, tests, changing, unbound)
    return replace(clause, source=found) if found else clause


def _path(path: Path, changing: Inputs) -> Syntax:
    for index, step in enumerate(path.steps):
        if step.inputs.isdisjoint(changing):
            continue
        counts = any(map(is_positional, step.predicates))
        candidates = replace(path, steps=(*path.steps[:index], replace(step, predicates=())))
        if is_range(candidates):  # such a step finds an index by itself
            break
        if not candidates.inputs.isdisjoint(changing) or (counts and step.axis != "child"):
            break
        if (found := _filter(candidates, step.predicates, changing)) is None:
            break
        has_several_parents = path.source.type.many or any(s.type.many for s in path.steps[:index])
        joined: Syntax = found
        if counts and has_several_parents:
            joined = syntax.SiblingFilter(found.source, found.predicates)
        rest = path.steps[index + 1 :]
        return replace(path, source=joined, steps=rest) if rest else replace(joined, span=path.span)
    return path


def _filter(source: Syntax, predicates: Sequence[Syntax], changing: Inputs) -> Filter | None:
    tests = list(takewhile(lambda each: not is_positional(each), predicates))
    found = _indexed(source, None, tests, changing)
    if found is None:
        return None
    return Filter(found, tuple(predicates), span=source.span, offset=source.offset)


def _indexed(
    source: Syntax,
    slot: int | None,
    tests: Sequence[Syntax],
    changing: Inputs,
    unbound: Inputs = NOTHING,
) -> Syntax | None:
    """The source, with an index on each part that stays the same, or is a range of an axis."""
    if not source.type.many or isinstance(source, syntax.IndexLookup):
        return None
    if source.inputs.isdisjoint(changing) or is_range(source):
        return lookup(source, slot, tests, changing, unbound)
    if not isinstance(source, SetOperation | Concatenation):
        return None
    # What `except` and `intersect` take away must stay whole.
    is_union = isinstance(source, Concatenation) or source.is_union
    parts = [
        (is_union or not number) and _indexed(operand, slot, tests, changing, unbound)
        for number, operand in enumerate(source.operands)
    ]
    operands = tuple(part or operand for part, operand in zip(parts, source.operands, strict=True))
    return replace(source, operands=operands) if any(parts) else None


def _as_search(test: Comparison, near: Syntax, far: Syntax, changing: Inputs) -> Syntax | None:
    """`x = preceding::a/@id` as `let $x := x return exists(preceding::a[@id = $x])`."""
    if near.type.kind == "boolean" or not near.inputs or reads(far).isdisjoint(changing):
        return None
    sought = syntax.Variable(slot := next(SPARE_SLOTS), near.type)
    nodes = _narrowed(far, lambda own: replace(test, left=own, right=sought), changing | {slot})
    if nodes is None:
        return None
    exists: Syntax = Call(BUILT_IN["exists"], (nodes,), offset=test.offset)
    if near.type.kind == "item":  # XPath 1.0 compares a boolean with whether there are any nodes
        unchanged = replace(test, left=syntax.Variable(slot, BOOLEAN), right=far)
        exists = syntax.If(syntax.InstanceOf(sought, _A_BOOLEAN), unchanged, exists)
    return syntax.Flwor((syntax.Let(slot, near),), exists, span=test.span, offset=test.offset)


def _narrowed(far: Syntax, test_of: Callable[[Syntax], Syntax], changing: Inputs) -> Syntax | None:
    """Moves the test into a predicate on a step of `far`. None if that gains no index."""
    if isinstance(far, syntax.Slash | syntax.SimpleMap):
        if far.left.type.kind != "node" or not far.right.inputs.isdisjoint((POSITION, SIZE)):
            return None
        return _narrowed(far.left, lambda own: test_of(replace(far, left=own)), changing)
    if not isinstance(far, Path):
        if far.type.kind != "node" or far.inputs.isdisjoint(changing):
            return None
        return _filter(far, [test_of(ContextItem(far.type.one))], changing)

    def onward(steps: Sequence[syntax.Step], own: Syntax) -> Syntax:
        return test_of(replace(far, source=own, steps=tuple(steps)) if steps else own)

    for index, step in enumerate(far.steps):
        if step.axis in RANGE_AXES or not step.inputs.isdisjoint(changing):
            test = onward(far.steps[index + 1 :], ContextItem(step.type.one))
            step = replace(step, predicates=(*step.predicates, test))
            nodes = replace(far, steps=(*far.steps[:index], step))
            if is_range(nodes):
                return nodes if lookup(nodes, None, [test], changing) else None
            if far.inputs.isdisjoint(changing):
                return None
            return None if (indexed := _path(nodes, changing)) is nodes else indexed
    if isinstance(far.source, SetOperation | Concatenation) and not far.inputs.isdisjoint(changing):
        return _narrowed(far.source, lambda own: onward(far.steps, own), changing)
    return None


def _needed_to_fail(test: Syntax) -> list[Syntax]:
    """Tests that hold wherever this one does not."""
    match test:
        case Call(function, (argument,)) if function is BUILT_IN["not"]:
            return [argument]
        case Comparison("!=", left, right) | syntax.ValueComparison("!=", left, right):
            # The sides are equal, or one is empty. That is written as an equality too.
            marks = [
                syntax.If(Call(BUILT_IN["empty"], (side,)), _BOTH_MARKS, mark)
                for side, mark in zip((left, right), _BOTH_MARKS.operands, strict=True)
            ]
            return [syntax.Logic("or", (Comparison("=", left, right), Comparison("=", *marks)))]
    return []


def _needed_for_a_result(result: Syntax) -> Iterator[Syntax]:
    """The tests that `if (test) then c else ()` and `$x[a = b]/c` need, to give any item."""
    match result:
        case syntax.If(condition, _, Concatenation(())):
            yield condition
        case Path(source) | syntax.Slash(source) | syntax.SimpleMap(source):
            yield from _needed_for_a_result(source)
        case Filter(syntax.Variable() as source, (predicate, *_)) if not source.type.many:
            yield _about(source, predicate)


def _about(item: Syntax, test: Syntax) -> Syntax:
    """The equalities of a test, with this item in place of the context item."""
    if isinstance(test, syntax.Logic):
        return test.rewrite(lambda operand, _: _about(item, operand))
    if not isinstance(test, Comparison | syntax.ValueComparison):
        return Concatenation(())
    return test.rewrite(
        lambda side, _: side if reads(side).isdisjoint(FOCUS) else syntax.SimpleMap(item, side)
    )
