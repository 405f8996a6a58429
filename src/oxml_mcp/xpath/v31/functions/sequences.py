"""Functions on sequences, on truth, and on the focus."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any, NoReturn
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import children, string_value
from oxml_mcp.errors import truncate
from oxml_mcp.xpath.v1.axes import expanded_name
from oxml_mcp.xpath.v31.context import Focus, Run
from oxml_mcp.xpath.v31.faults import Fault
from oxml_mcp.xpath.v31.functions.collations import folded, folding
from oxml_mcp.xpath.v31.functions.registry import function
from oxml_mcp.xpath.v31.values.arithmetic import rounded
from oxml_mcp.xpath.v31.values.atomic import (
    NUMBERS,
    TYPE_NAMES,
    Atomic,
    QName,
    Single,
    is_nan,
    to_double,
    to_single,
)
from oxml_mcp.xpath.v31.values.comparing import are_equal, comparable
from oxml_mcp.xpath.v31.values.items import (
    NODES,
    Array,
    Function,
    Item,
    Items,
    Map,
    atomize,
    describe_all,
    kind_of,
    truth,
)

function("true() as xs:boolean")(lambda: True)
function("false() as xs:boolean")(lambda: False)
function("boolean(item()*) as xs:boolean")(truth)
function("not(item()*) as xs:boolean")(lambda items: not truth(items))
function("data(item()*) as xs:anyAtomicType*", omitted=".")(atomize)
function("count(item()*) as xs:integer")(lambda items: len(items))
function("empty(item()*) as xs:boolean")(lambda items: not items)
function("exists(item()*) as xs:boolean")(lambda items: bool(items))
function("head(item()*) as item()?")(lambda items: items[:1])
function("tail(item()*) as item()*")(lambda items: items[1:])
function("reverse(item()*) as item()*")(lambda items: items[::-1])
function("unordered(item()*) as item()*")(lambda items: items)
function("trace(item()*, xs:string) as item()*")(lambda items, label="": items)


@function("position() as xs:integer", given="focus")
def _position(focus: Focus) -> int:
    focus.context_item()
    return focus.position


@function("last() as xs:integer", given="focus")
def _last(focus: Focus) -> int:
    focus.context_item()
    return focus.size


@function("error(xs:QName?, xs:string, item()*) as item()*")
def _error(code: QName | None = None, cause: str = "error() is called", _: Items = ()) -> NoReturn:
    raise Fault(truncate(code.qname) if code else "FOER0000", truncate(cause, 400))


@function("insert-before(item()*, xs:integer, item()*) as item()*", given="run")
def _insert_before(run: Run, items: Items, position: int, inserted: Items) -> Items:
    index = max(position - 1, 0)
    return run.concatenated([items[:index], inserted, items[index:]])


@function("remove(item()*, xs:integer) as item()*")
def _remove(items: Items, position: int) -> Items:
    return [*items[: position - 1], *items[position:]] if position > 0 else items


@function("subsequence(item()*, xs:double, xs:double) as item()*")
def _subsequence(items: Items, start: float, length: float | None = None) -> Items:
    first = float(rounded(start))
    end = math.inf if length is None else first + float(rounded(length))
    first, end = max(first, 1), min(end, len(items) + 1)  # in this order, they keep a NaN
    return items[int(first) - 1 : int(end) - 1] if first < end else []


@function("zero-or-one(item()*) as item()?")
def _zero_or_one(items: Items) -> Items:
    return _counted(items, len(items) <= 1, "FORG0003", "at most one item")


@function("one-or-more(item()*) as item()+")
def _one_or_more(items: Items) -> Items:
    return _counted(items, len(items) >= 1, "FORG0004", "at least one item")


@function("exactly-one(item()*) as item()")
def _exactly_one(items: Items) -> Items:
    return _counted(items, len(items) == 1, "FORG0005", "exactly one item")


def _counted(items: Items, fits: bool, code: str, wanted: str) -> Items:
    if not fits:
        raise Fault(code, f"{wanted} is wanted, not {describe_all(items)}")
    return items


@function("index-of(xs:anyAtomicType*, xs:anyAtomicType, xs:string) as xs:integer*")
def _index_of(values: Items, sought: Atomic, collation: str | None = None) -> Items:
    sought, *keys = folded([sought, *values], collation)
    return [place for place, key in enumerate(keys, 1) if are_equal(key, sought)]


@function("distinct-values(xs:anyAtomicType*, xs:string) as xs:anyAtomicType*")
def _distinct_values(values: Items, collation: str | None = None) -> Items:
    seen: set[Any] = set()
    distinct = []
    for value, key in zip(values, folded(values, collation), strict=True):
        sought, kept = _identities(key)
        if seen.isdisjoint(sought):
            seen.update(kept)
            distinct.append(value)
    return distinct


def _identities(value: Atomic) -> tuple[Iterable[Any], Iterable[Any]]:
    """The keys that an equal value would have left in a set, and those that this one leaves."""
    if type(value) not in NUMBERS or is_nan(value):
        own = [
            value if isinstance(value, str) else ("NaN",) if is_nan(value) else comparable(value)
        ]
        return own, own
    # A decimal equals the double and the float that it rounds to, but only the very same decimal.
    if isinstance(value, float):
        own_type = Single if type(value) is Single else float
        return [(Single, value), (float, value), ("rounds to", own_type, value)], [
            (own_type, value)
        ]
    roundings = [(float, to_double(value)), (Single, to_single(value))]
    return [value, *roundings], [value, *(("rounds to", *key) for key in roundings)]


@function("deep-equal(item()*, item()*, xs:string) as xs:boolean")
def _deep_equal(lefts: Items, rights: Items, collation: str | None = None) -> bool:
    fold = folding(collation)
    pending = [(lefts, rights)]
    while pending:
        lefts, rights = pending.pop()
        if len(lefts) != len(rights):
            return False
        for left, right in zip(lefts, rights, strict=True):
            if type(left) in TYPE_NAMES and type(right) in TYPE_NAMES:
                if not (
                    are_equal(*folded([left, right], collation)) or is_nan(left) & is_nan(right)
                ):
                    return False
                continue
            (own, parts), (other, other_parts) = _taken_apart(left, fold), _taken_apart(right, fold)
            if own != other:
                return False
            pending += ((part, other_parts[key]) for key, part in parts.items())
    return True


def _taken_apart(item: Item, fold: Callable[[str], str]) -> tuple[object, dict[Any, Items]]:
    """What an equal item must have too, and the sequences inside, which must be deep-equal."""
    if type(item) is Function:
        raise Fault("FOTY0015", "functions cannot be compared")
    if type(item) is Map:
        return item.entries.keys(), {key: value for key, (_, value) in item.entries.items()}
    if type(item) is Array:
        return len(item.members), dict(enumerate(item.members))
    if type(item) not in NODES:
        return None, {}
    identity = kind_of(item), expanded_name(item)
    if not (isinstance(item, Element) and isinstance(item.tag, str)):
        return (identity, fold(string_value(item))), {}
    content = [child for child in children(item) if kind_of(child) in ("element", "text")]
    return (identity, {name: fold(value) for name, value in item.items()}), {"content": content}
