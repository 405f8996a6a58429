"""Conversions, arithmetic and comparisons on plain values: sections 3.4, 3.5 and 4."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from typing import Any

from oxml_mcp.document.nodes import string_value
from oxml_mcp.xpath.numbers import number_to_text, text_to_number
from oxml_mcp.xpath.ordering import ORDERINGS

COMPARISONS: Mapping[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    **ORDERINGS,
}


def _divide(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


def _remainder(left: float, right: float) -> float:
    return math.fmod(left, right) if right and math.isfinite(left) else math.nan


ARITHMETIC: Mapping[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "div": _divide,
    "mod": _remainder,
}

#: By (what there is, what is wanted). Any other pair goes by way of a string.
CONVERSIONS: Mapping[tuple[str, str], Callable[[Any], Any]] = {
    ("node-set", "node"): lambda nodes: nodes[0] if nodes else None,
    ("node-set", "values"): lambda nodes: map(string_value, nodes),
    ("node-set", "object"): lambda nodes: map(string_value, nodes),
    ("node-set", "string"): lambda nodes: string_value(nodes[0]) if nodes else "",
    ("node-set", "boolean"): bool,
    ("string", "object"): lambda text: (text,),
    ("string", "number"): text_to_number,
    ("string", "boolean"): bool,
    ("number", "string"): number_to_text,
    ("number", "boolean"): lambda number: abs(number) > 0,  # NaN is false
    ("boolean", "string"): lambda truth: "true" if truth else "false",
    ("boolean", "number"): float,
}
