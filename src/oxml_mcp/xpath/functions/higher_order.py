"""Functions that take or give functions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby

from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.functions.registry import function
from oxml_mcp.xpath.values.atomic import Atomic, QName, format_atomic
from oxml_mcp.xpath.values.collations import folding
from oxml_mcp.xpath.values.items import Array, FunctionItem, Item, Items, Map, atomize
from oxml_mcp.xpath.values.sorting import ranks
from oxml_mcp.xpath.values.types import ANYTHING, Signature, as_function, with_arity


@function("function-lookup(xs:QName, xs:integer) as function(*)?", given="item")
def _function_lookup(frame: Frame, item: Item, name: QName, arity: int) -> FunctionItem | None:
    return frame.environment.find_function(frame, item, name.uri, name.local_name, int(arity))


@function("function-name(function(*)) as xs:QName?")
def _function_name(item: Item) -> QName | None:
    return as_function(item).name


@function("function-arity(function(*)) as xs:integer")
def _function_arity(item: Item) -> int:
    return len(as_function(item).signature.parameters)


@function("apply(function(*), array(*)) as item()*")
def _apply(item: Item, arguments: Array) -> Items:
    return with_arity(as_function(item), len(arguments.members)).call(arguments.members)


@function("for-each(item()*, function(item()) as item()*) as item()*", given="frame")
def _for_each(frame: Frame, items: Items, action: FunctionItem) -> Items:
    return _results(frame, action, ([[item]] for item in items))


@function("array:for-each(array(*), function(item()*) as item()*) as array(*)")
def _for_each_member(array: Array, action: FunctionItem) -> Array:
    return Array([action.call([member]) for member in array.members])


@function(
    "map:for-each(map(*), function(xs:anyAtomicType, item()*) as item()*) as item()*", given="frame"
)
def _for_each_entry(frame: Frame, source: Map, action: FunctionItem) -> Items:
    return _results(frame, action, ([[key], value] for key, value in source.items()))


@function(
    "for-each-pair(item()*, item()*, function(item(), item()) as item()*) as item()*", given="frame"
)
def _for_each_pair(frame: Frame, lefts: Items, rights: Items, action: FunctionItem) -> Items:
    return _results(frame, action, ([[a], [b]] for a, b in zip(lefts, rights, strict=False)))


def _results(frame: Frame, action: FunctionItem, calls: Iterable[Sequence[Items]]) -> Items:
    found: list[Item] = []
    for arguments in calls:
        frame.extend(found, action.call(arguments))
    return found


@function(
    "array:for-each-pair(array(*), array(*), function(item()*, item()*) as item()*) as array(*)"
)
def _for_each_member_pair(left: Array, right: Array, action: FunctionItem) -> Array:
    return Array([action.call(pair) for pair in zip(left.members, right.members, strict=False)])


@function("filter(item()*, function(item()) as xs:boolean) as item()*", picks="in order")
def _filter(items: Items, test: FunctionItem) -> Items:
    return [item for item in items if test.call([[item]])[0]]


@function("array:filter(array(*), function(item()*) as xs:boolean) as array(*)")
def _filter_members(array: Array, test: FunctionItem) -> Array:
    return Array([member for member in array.members if test.call([member])[0]])


@function("fold-left(item()*, item()*, function(item()*, item()) as item()*) as item()*")
def _fold_left(items: Items, zero: Items, step: FunctionItem) -> Items:
    return _fold(([item] for item in items), zero, step, 1)


@function("fold-right(item()*, item()*, function(item(), item()*) as item()*) as item()*")
def _fold_right(items: Items, zero: Items, step: FunctionItem) -> Items:
    return _fold(([item] for item in reversed(items)), zero, step, -1)


@function("array:fold-left(array(*), item()*, function(item()*, item()*) as item()*) as item()*")
def _fold_members_left(array: Array, zero: Items, step: FunctionItem) -> Items:
    return _fold(array.members, zero, step, 1)


@function("array:fold-right(array(*), item()*, function(item()*, item()*) as item()*) as item()*")
def _fold_members_right(array: Array, zero: Items, step: FunctionItem) -> Items:
    return _fold(reversed(array.members), zero, step, -1)


def _fold(parts: Iterable[Items], result: Items, step: FunctionItem, direction: int) -> Items:
    for part in parts:
        result = step.call([result, part][::direction])
    return result


@function(
    "sort(item()*, xs:string?, function(item()) as xs:anyAtomicType*) as item()*",
    given="frame",
    picks="sorted",
)
def _sort(
    frame: Frame, items: Items, collation: str | None = None, key: FunctionItem | None = None
) -> Items:
    return [items[index] for index in _order(frame, [[item] for item in items], collation, key)]


@function(
    "array:sort(array(*), xs:string?, function(item()*) as xs:anyAtomicType*) as array(*)",
    given="frame",
)
def _sort_members(
    frame: Frame, array: Array, collation: str | None = None, key: FunctionItem | None = None
) -> Array:
    return Array([array.members[index] for index in _order(frame, array.members, collation, key)])


def _order(
    frame: Frame, members: Sequence[Items], collation: str | None, key: FunctionItem | None
) -> list[int]:
    """The members' indexes in sorted order."""
    folding(collation)
    rows = [key.call([member]) if key else atomize(member) for member in members]
    return order_by_keys(frame, rows, collation)


def order_by_keys(frame: Frame, rows: Sequence[Items], collation: str | None = None) -> list[int]:
    """A key of several values is compared part by part."""
    notes = frame.context.notes if frame.environment.dialect.is_auto else None
    if len(rows) > 1 and set(map(len, rows)) == {1}:
        firsts = ranks([row[0] for row in rows], collation, notes)
        return sorted(range(len(rows)), key=firsts.__getitem__)

    def ordered(indexes: list[int], part: int) -> list[int]:
        ended = [index for index in indexes if len(rows[index]) <= part]
        longer = [index for index in indexes if len(rows[index]) > part]
        if len(longer) < 2:
            return ended + longer
        keys = ranks([rows[index][part] for index in longer], collation, notes)
        order = sorted(range(len(longer)), key=keys.__getitem__)
        if all(len(rows[index]) == part + 1 for index in longer):
            return ended + [longer[place] for place in order]
        for _, ties in groupby(order, keys.__getitem__):
            ended += ordered([longer[place] for place in ties], part + 1)
        return ended

    return ordered(list(range(len(rows))), 0)


@function("random-number-generator(xs:anyAtomicType?) as map(xs:string, item())", given="frame")
def _random_number_generator(frame: Frame, seed: Atomic | None = None) -> Map:
    return _generator(frame.context.now.isoformat() if seed is None else format_atomic(seed))


def _generator(seed: str) -> Map:
    """elementpath's reseeds the `random` module of the whole process."""
    import random

    number = random.Random(seed).random()

    def permute(arguments: Sequence[Items]) -> Items:
        return random.Random(seed).sample(arguments[0], len(arguments[0]))

    parts = {
        "number": number,
        "next": FunctionItem(Signature((), ANYTHING), lambda _: [_generator(repr(number))]),
        "permute": FunctionItem(Signature((ANYTHING,), ANYTHING), permute),
    }
    return Map({name: (name, [part]) for name, part in parts.items()})
