"""The functions that elementpath gets right, once their arguments have been converted."""

from __future__ import annotations

from functools import partial
from typing import Any

from elementpath.xpath31 import XPath31Parser
from elementpath.xpath_tokens import ValueToken

from oxml_mcp.xpath.v31.context import Run
from oxml_mcp.xpath.v31.functions.registry import DECLARED, Declaration
from oxml_mcp.xpath.v31.values.items import Items

_NAMES = """
    upper-case lower-case normalize-unicode codepoint-equal string-to-codepoints
    encode-for-uri iri-to-uri escape-html-uri default-collation static-base-uri
    math:pi math:sqrt math:sin math:cos math:tan math:asin math:acos math:atan math:atan2
    years-from-duration months-from-duration days-from-duration hours-from-duration
    minutes-from-duration seconds-from-duration
    year-from-dateTime month-from-dateTime day-from-dateTime hours-from-dateTime
    minutes-from-dateTime year-from-date month-from-date day-from-date hours-from-time
    minutes-from-time
"""


def _evaluate(token_class: Any, run: Run, *arguments: Any) -> Items:
    token = token_class(run.parser)
    for argument in arguments:
        value = list(argument) if isinstance(argument, range | tuple) else argument
        token.append(ValueToken(run.parser, [] if value is None else value))
    results = list(token.select(None))
    run.check_items(len(results))
    if results and isinstance(results[0], str):
        run.check_text(len(results[0]))  # it is at most a few times as long as an argument
    return results


def _borrow(name: str) -> Declaration:
    prefix, _, local = name.rpartition(":")
    key = f"{{{XPath31Parser.DEFAULT_NAMESPACES[prefix]}}}{local}" if prefix else local
    token_class: Any = XPath31Parser.symbol_table[key]
    *parameters, returns = token_class.sequence_types
    fewest = token_class.nargs if isinstance(token_class.nargs, int) else token_class.nargs[0]
    signature = f"({', '.join(parameters)}) as {returns}"
    arities = range(fewest, len(parameters) + 1)
    return Declaration(name, signature, arities, partial(_evaluate, token_class), given="run")


DECLARED.update({name: _borrow(name) for name in _NAMES.split()})
