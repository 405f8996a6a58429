"""Functions on sequences, on truth, and on the focus."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NoReturn
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import children, string_value
from oxml_mcp.errors import truncate
from oxml_mcp.xpath.axes import expanded_name
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.functions.registry import function
from oxml_mcp.xpath.values.arithmetic import rounded
from oxml_mcp.xpath.values.atomic import (
    TYPE_NAMES,
    Atomic,
    QName,
    Untyped,
    is_nan,
)
from oxml_mcp.xpath.values.collations import folded, folding
from oxml_mcp.xpath.values.comparing import are_equal
from oxml_mcp.xpath.values.items import (
    NODES,
    Array,
    FunctionItem,
    Item,
    Items,
    Map,
    context_item,
    describe_all,
    kind_of,
    truth,
)
from oxml_mcp.xpath.values.sorting import group_numbers

function("true() as xs:boolean", xpath1="()")(lambda: True)
function("false() as xs:boolean", xpath1="()")(lambda: False)
function("boolean(item()*) as xs:boolean", xpath1="(object)")(truth)
function("not(item()*) as xs:boolean", xpath1="(boolean)")(lambda items: not truth(items))
function("data(xs:anyAtomicType*) as xs:anyAtomicType*", omitted=".")(lambda values: values)
function("count(item()*) as xs:integer", xpath1="(node-set)")(len)
function("empty(item()*) as xs:boolean")(lambda items: not items)
function("exists(item()*) as xs:boolean")(bool)
function("head(item()*) as item()?", picks="in order")(lambda items: items[0] if items else None)
function("tail(item()*) as item()*", picks="in order")(lambda items: items[1:])
function("reverse(item()*) as item()*", picks="sorted")(lambda items: items[::-1])
function("unordered(item()*) as item()*", picks="in order")(lambda items: items)
function("trace(item()*, xs:string) as item()*", picks="in order")(lambda items, label="": items)


@function("position() as xs:integer", given="item", xpath1="()")
def _position(frame: Frame, item: Item) -> int:
    context_item(item)
    return frame.position


@function("last() as xs:integer", given="item", xpath1="()")
def _last(frame: Frame, item: Item) -> int:
    context_item(item)
    return frame.size


@function("error(xs:QName?, xs:string, item()*) as item()*")
def _error(
    code: QName | None = None, cause: str = "error() is called", value: Items = ()
) -> NoReturn:
    fault = Fault(truncate(code.qname) if code else "FOER0000", truncate(cause, 400))
    fault.own_name, fault.description, fault.value = code, cause, value
    raise fault


@function("insert-before(item()*, xs:integer, item()*) as item()*", given="frame")
def _insert_before(frame: Frame, items: Items, position: int, inserted: Items) -> Items:
    index = max(position - 1, 0)
    return frame.concatenated([items[:index], inserted, items[index:]])


@function("remove(item()*, xs:integer) as item()*", picks="in order")
def _remove(items: Items, position: int) -> Items:
    return [*items[: position - 1], *items[position:]] if position > 0 else items


@function("subsequence(item()*, xs:double, xs:double) as item()*", picks="in order")
def _subsequence(items: Items, start: float, length: float | None = None) -> Items:
    first = float(rounded(start))
    end = math.inf if length is None else first + float(rounded(length))
    first, end = max(first, 1), min(end, len(items) + 1)  # in this order, they keep a NaN
    return items[int(first) - 1 : int(end) - 1] if first < end else []


@function("zero-or-one(item()*) as item()?", picks="in order")
def _zero_or_one(items: Items) -> Item:
    return next(iter(_counted(items, len(items) <= 1, "FORG0003", "at most one item")), None)


@function("one-or-more(item()*) as item()+", picks="in order")
def _one_or_more(items: Items) -> Items:
    return _counted(items, len(items) >= 1, "FORG0004", "at least one item")


@function("exactly-one(item()*) as item()", picks="in order")
def _exactly_one(items: Items) -> Item:
    return _counted(items, len(items) == 1, "FORG0005", "exactly one item")[0]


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
    if collation is None and set(map(type, values)) <= {str, Untyped}:
        return list(dict.fromkeys(values))
    return [values[index] for index in dict.fromkeys(group_numbers(folded(values, collation)))]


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
    if type(item) is FunctionItem:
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
