"""Refuses a computed value that came from arithmetic without a result."""

from __future__ import annotations

import math
import re

from oxml_mcp.document.nodes import Node, string_value
from oxml_mcp.edit.request import Refusal
from oxml_mcp.errors import truncate
from oxml_mcp.json_text import encode_json
from oxml_mcp.xpath import DynamicContext, Function, Items, XPath, syntax

_NOT_FINITE = re.compile("NaN|Infinity|INF")


def check_finite(value: str, xpath: XPath, context: DynamicContext, node: Node) -> None:
    """The same words may be ordinary text, so the expression is rerun to record its numbers."""
    word = _NOT_FINITE.search(value)
    if not word:
        return
    numbers: list[float] = []

    def record(items: Items) -> Items:
        numbers.extend(item for item in items if isinstance(item, float))
        return items

    recorder = Function("record(item()*) as item()*", record, picks="in order")

    def recorded(part: syntax.Syntax, _: object = None) -> syntax.Syntax:
        part = part.rewrite(recorded)
        return syntax.Call(recorder, (part,)) if part.type.kind == "number" else part

    record(xpath.with_tree(recorded(xpath.tree)).evaluate(context, node))
    if not all(map(math.isfinite, numbers)):
        raise Refusal(
            f"The value's expression gives {word[0]} here, where the text is "
            f"{encode_json(truncate(string_value(node)))}: it divides by zero, or a value is empty "
            "or no plain number. Read one such as 1,250.00 with oxml:number(.), and leave the "
            "others out with a predicate such as [normalize-space()]."
        )
