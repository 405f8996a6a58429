"""Traces a NaN back to the text that caused it."""

from __future__ import annotations

import math
from typing import Any

from oxml_mcp.xpath.numbers import text_to_number
from oxml_mcp.xpath.v1.compiler import Compiler
from oxml_mcp.xpath.v1.focus import Focus
from oxml_mcp.xpath.v1.functions import Wanted
from oxml_mcp.xpath.v1.syntax import Arithmetic, Call, Expression, type_of


def first_non_number(result: Expression, compiler: Compiler, focus: Focus) -> str | None:
    def value(expression: Expression, wanted: Wanted) -> Any:
        return compiler.compile(expression, wanted)(focus.document.top, focus)

    while isinstance(result, Call) and result.name == "string":
        result = result.arguments[0]
    culprit = result if type_of(result) == "number" else None
    while culprit is not None:
        match culprit:
            case Call("sum", (nodes,)):
                texts = value(nodes, "values")
                return next((text for text in texts if math.isnan(text_to_number(text))), None)
            case Call(arguments=parts, returns="number") | Arithmetic(operands=parts):
                culprit = next((part for part in parts if math.isnan(value(part, "number"))), None)
            case _:
                return str(value(culprit, "string"))
    return None
