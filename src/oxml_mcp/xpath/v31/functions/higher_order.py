"""Functions that take or give functions."""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from oxml_mcp.xpath.v31.context import Focus, Run
from oxml_mcp.xpath.v31.functions.collations import folded, folding
from oxml_mcp.xpath.v31.functions.registry import find_builtin, function
from oxml_mcp.xpath.v31.values.atomic import NUMBERS, Atomic, QName, Single, is_nan, spell
from oxml_mcp.xpath.v31.values.casting import cast
from oxml_mcp.xpath.v31.values.comparing import are_equal, comparable, compare
from oxml_mcp.xpath.v31.values.items import Array, Function, Item, Items, Map, atomize
from oxml_mcp.xpath.v31.values.types import ANYTHING, Signature, as_function, with_arity


@function("function-lookup(xs:QName, xs:integer) as function(*)?", given="focus")
def _function_lookup(focus: Focus, name: QName, arity: int) -> Function | None:
    builtin = find_builtin(focus.run.parser, name.uri, name.local_name, int(arity))
    return builtin.as_item(focus) if builtin else None


@function("function-name(function(*)) as xs:QName?")
def _function_name(item: Item) -> QName | None:
    return as_function(item).name


@function("function-arity(function(*)) as xs:integer")
def _function_arity(item: Item) -> int:
    return len(as_function(item).signature.parameters)


@function("apply(function(*), array(*)) as item()*")
def _apply(item: Item, arguments: Array) -> Items:
    return with_arity(as_function(item), len(arguments.members)).call(arguments.members)


@function("for-each(item()*, function(item()) as item()*) as item()*", given="run")
def _for_each(run: Run, items: Items, action: Function) -> Items:
    return run.concatenated(action.call([[item]]) for item in items)


@function("array:for-each(array(*), function(item()*) as item()*) as array(*)")
def _for_each_member(array: Array, action: Function) -> Array:
    return Array([action.call([member]) for member in array.members])


@function(
    "map:for-each(map(*), function(xs:anyAtomicType, item()*) as item()*) as item()*", given="run"
)
def _for_each_entry(run: Run, source: Map, action: Function) -> Items:
    return run.concatenated(action.call([[key], value]) for key, value in source.entries.values())


@function(
    "for-each-pair(item()*, item()*, function(item(), item()) as item()*) as item()*", given="run"
)
def _for_each_pair(run: Run, lefts: Items, rights: Items, action: Function) -> Items:
    return run.concatenated(action.call([[a], [b]]) for a, b in zip(lefts, rights, strict=False))


@function(
    "array:for-each-pair(array(*), array(*), function(item()*, item()*) as item()*) as array(*)"
)
def _for_each_member_pair(left: Array, right: Array, action: Function) -> Array:
    return Array([action.call(pair) for pair in zip(left.members, right.members, strict=False)])


@function("filter(item()*, function(item()) as xs:boolean) as item()*")
def _filter(items: Items, test: Function) -> Items:
    return [item for item in items if test.call([[item]])[0]]


@function("array:filter(array(*), function(item()*) as xs:boolean) as array(*)")
def _filter_members(array: Array, test: Function) -> Array:
    return Array([member for member in array.members if test.call([member])[0]])


@function("fold-left(item()*, item()*, function(item()*, item()) as item()*) as item()*")
def _fold_left(items: Items, zero: Items, step: Function) -> Items:
    return _fold(([item] for item in items), zero, step, 1)


@function("fold-right(item()*, item()*, function(item(), item()*) as item()*) as item()*")
def _fold_right(items: Items, zero: Items, step: Function) -> Items:
    return _fold(([item] for item in reversed(items)), zero, step, -1)


@function("array:fold-left(array(*), item()*, function(item()*, item()*) as item()*) as item()*")
def _fold_members_left(array: Array, zero: Items, step: Function) -> Items:
    return _fold(array.members, zero, step, 1)


@function("array:fold-right(array(*), item()*, function(item()*, item()*) as item()*) as item()*")
def _fold_members_right(array: Array, zero: Items, step: Function) -> Items:
    return _fold(reversed(array.members), zero, step, -1)


def _fold(parts: Iterable[Items], result: Items, step: Function, direction: int) -> Items:
    for part in parts:
        result = step.call([result, part][::direction])
    return result


@function("sort(item()*, xs:string?, function(item()) as xs:anyAtomicType*) as item()*")
def _sort(items: Items, collation: str | None = None, key: Function | None = None) -> Items:
    return [items[index] for index in _order([[item] for item in items], collation, key)]


@function("array:sort(array(*), xs:string?, function(item()*) as xs:anyAtomicType*) as array(*)")
def _sort_members(array: Array, collation: str | None = None, key: Function | None = None) -> Array:
    return Array([array.members[index] for index in _order(array.members, collation, key)])


def _order(members: Sequence[Items], collation: str | None, key: Function | None) -> list[int]:
    """The members' indexes in sorted order. Each key is computed once."""
    folding(collation)
    values = [folded(key.call([part]) if key else atomize(part), collation) for part in members]
    classes = {type(value) for row in values for value in row}
    widest = "double" if float in classes else "float" if Single in classes else "numeric"
    keys = [[_sort_key(value, widest) for value in row] for row in values]
    order = sorted(range(len(members)), key=keys.__getitem__)
    # Python orders any two keys. If some values cannot be ordered, two of them are neighbours now.
    for before, after in pairwise(order):
        for left, right in zip(values[before], values[after], strict=False):
            if not (are_equal(left, right) or (is_nan(left) and is_nan(right))):
                compare("<", left, right)
                break
    return order


def _sort_key(value: Atomic, widest: str) -> tuple[Any, ...]:
    if is_nan(value):
        return ("number",)  # before every other number
    return comparable(cast(value, widest) if type(value) in NUMBERS else value)


@function("random-number-generator(xs:anyAtomicType?) as map(xs:string, item())", given="run")
def _random_number_generator(run: Run, seed: Atomic | None = None) -> Map:
    return _generator(run.now.isoformat() if seed is None else spell(seed))


def _generator(seed: str) -> Map:
    """elementpath's reseeds the `random` module of the whole process."""
    number = random.Random(seed).random()

    def permute(arguments: Sequence[Items]) -> Items:
        return random.Random(seed).sample(arguments[0], len(arguments[0]))

    parts = {
        "number": number,
        "next": Function(Signature((), ANYTHING), lambda _: [_generator(repr(number))]),
        "permute": Function(Signature((ANYTHING,), ANYTHING), permute),
    }
    return Map({name: (name, [part]) for name, part in parts.items()})
