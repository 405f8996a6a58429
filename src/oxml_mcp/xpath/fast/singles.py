"""Fast paths for a variable of unknown type that holds one string, number or node.

A template's parameter mostly does. For any other value, `plain` reads the variable again.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from oxml_mcp.document.built import ELEMENTS
from oxml_mcp.document.nodes import Attribute, Text, string_value
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.values.atomic import Untyped
from oxml_mcp.xpath.values.comparing import COMPARISONS, ORDERINGS
from oxml_mcp.xpath.values.items import Item, Items


def untyped_text(item: Any) -> str | None:
    """None unless its value is untyped text, which a comment's or an instruction's is not."""
    cls = type(item)
    if cls in ELEMENTS:
        if type(item.tag) is not str:
            return None
        return string_value(item) if len(item) else item.text or ""
    return string_value(item) if cls is Attribute or cls is Text else None


def atomic(items: Evaluate[Items], plain: Evaluate[Any]) -> Evaluate[Any]:
    def one(item: Item, frame: Frame) -> Any:
        found = items(item, frame)
        if len(found) == 1:
            if type(first := found[0]) is str or type(first) is int:
                return first
            if (text := untyped_text(first)) is not None:
                return Untyped(text)
        return plain(item, frame) if found else None

    return one


def against_literal(
    items: Evaluate[Items],
    symbol: str,
    literal: Item,
    accepts: Callable[[str], bool | None],
    plain: Evaluate[bool],
) -> Evaluate[bool]:
    compare, own = COMPARISONS[symbol], type(literal)
    is_direct = (own is int and literal < 2**53) or (own is str and symbol not in ORDERINGS)

    def holds(item: Item, frame: Frame) -> bool:
        found = items(item, frame)
        if len(found) != 1:
            return plain(item, frame) if found else False
        if type(first := found[0]) is own and is_direct:
            return compare(first, literal)
        verdict = None if (text := untyped_text(first)) is None else accepts(text)
        return plain(item, frame) if verdict is None else verdict

    return holds
