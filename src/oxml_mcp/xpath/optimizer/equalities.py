"""Finds the equalities that a test implies, so that an index can leave out items that fail it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeAlias
from xml.etree.ElementTree import Element

from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.functions.registry import Function
from oxml_mcp.xpath.syntax import (
    FOCUS,
    ITEM,
    NOTHING,
    Call,
    Comparison,
    ContextItem,
    IndexLookup,
    Inputs,
    Literal,
    Path,
    Syntax,
    origin,
    reads,
)
from oxml_mcp.xpath.values.items import Items

#: Two expressions that have a value in common.
_Pair: TypeAlias = tuple[Syntax, Syntax]

_LARGEST_SIDE = 60  # in nodes. A side is copied, so joins inside joins would double the tree.


def lookup(
    source: Syntax,
    slot: int | None,
    tests: Sequence[Syntax],
    changing: Inputs | None,
    unbound: Inputs = NOTHING,
) -> IndexLookup | None:
    """For items of `source` that must pass all the tests. None if no index would help.

    The tests have the item in `slot`, or else as their context item. `changing` is what differs
    from one search to the next, or None if any variable may. `unbound` are variables that the
    tests may read, but that have no value yet at `source`.
    """
    own, item = (FOCUS, ITEM) if slot is None else (frozenset([slot]), slot)

    def as_key_and_probe(sides: _Pair) -> _Pair | None:
        if any(next(islice(side.walk(), _LARGEST_SIDE, None), None) for side in sides):
            return None
        for key, probe in (sides, sides[::-1]):
            outside = {read for read in key.inputs if origin(read) not in own}
            if (
                item in reads(key)
                and outside.isdisjoint(changing or ())
                and reads(key).isdisjoint(unbound)
                and reads(probe).isdisjoint(own | unbound)
                and "boolean" not in (key.type.kind, probe.type.kind)
            ):
                return key, probe
        return None

    def changes(probe: Syntax) -> bool:
        return bool(probe.inputs) if changing is None else not reads(probe).isdisjoint(changing)

    found = (pairs for test in tests for pairs in _implied(test, as_key_and_probe))
    conditions = [pairs for pairs in found if any(changes(probe) for _, probe in pairs)]
    if not conditions:
        return None
    keys, probes = zip(*[pair for pairs in conditions for pair in pairs], strict=True)
    is_whole = len(tests) == 1 and tests[0] in (
        Comparison("=", keys[0], probes[0]),
        Comparison("=", probes[0], keys[0]),
    )
    sizes = tuple(map(len, conditions))
    return IndexLookup(
        source, slot, keys, probes, sizes, is_whole, span=source.span, offset=source.offset
    )


def _implied(test: Syntax, usable: Callable[[_Pair], _Pair | None]) -> Iterator[list[_Pair]]:
    """Lists of pairs. If the test is true, then so is one pair of each list."""
    match test:
        case syntax.Logic("and", operands):
            for operand in operands:
                yield from _implied(operand, usable)
        case syntax.Logic("or", operands):
            alternatives = [next(_implied(operand, usable), []) for operand in operands]
            if all(alternatives):
                yield [pair for pairs in alternatives for pair in pairs]
        case _:
            yield from ([pair] for pair in map(usable, _pairs(test)) if pair)


def _pairs(test: Syntax) -> Iterator[_Pair]:
    match test:
        case Comparison(
            "=", Call(function, (syntax.SetOperation(symbols, sides),)), Literal(1)
        ) if function.name == "count" and symbols in (("|",), ("union",)):
            # XPath 1.0's test of identity. It also holds if one side is empty.
            for one, other in (sides, sides[::-1]):
                if one.type.is_one:
                    blank = syntax.Concatenation((_identities(one), Literal("")))
                    yield _identities(other), blank
        case Comparison("=", left, right) | syntax.ValueComparison("=", left, right):
            yield left, right
        case syntax.ValueComparison("is", left, right):
            yield _identities(left), _identities(right)
        case Path(ContextItem(), (*before, last)) if len(last.predicates) == 1:
            # As in `name[. = $x]`.
            nodes = replace(test, steps=(*before, replace(last, predicates=())))
            for sides in _pairs(last.predicates[0]):
                counts = not reads(sides[0]).isdisjoint((syntax.POSITION, syntax.SIZE))
                if not counts and reads(sides[1]).isdisjoint(FOCUS):
                    yield syntax.SimpleMap(nodes, sides[0]), sides[1]


def _identities(nodes: Syntax) -> Syntax:
    return Call(_IDENTITIES, (nodes,), offset=nodes.offset)


def _identity_texts(nodes: Items) -> list[str]:
    """One text for each node, or else the empty one."""
    return [
        str(id(node)) if isinstance(node, Element) else f"{id(node[0])} {node[1]}" for node in nodes
    ] or [""]


_IDENTITIES = Function("identities(node()*) as xs:string+", _identity_texts)
