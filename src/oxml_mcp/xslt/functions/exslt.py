"""EXSLT's common, strings, sets and math modules, which stylesheets of version 1.0 rely on."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable
from itertools import takewhile
from typing import Any
from urllib.parse import quote, unquote

from oxml_mcp.document.built import built_tree
from oxml_mcp.document.characters import FORBIDDEN
from oxml_mcp.document.nodes import DOCUMENT, string_value
from oxml_mcp.xpath import BUILT_IN, Frame, Items, is_node
from oxml_mcp.xpath.values.atomic import NUMBERS
from oxml_mcp.xpath.values.items import string_of
from oxml_mcp.xpath.values.numerals import text_to_number
from oxml_mcp.xslt.functions import registry
from oxml_mcp.xslt.output import XsltOutput

_MODULES = {"exsl": "common", "str": "strings", "set": "sets", "math": "math"}
_CONSTANTS = {
    "PI": math.pi,
    "E": math.e,
    "SQRRT2": math.sqrt(2),
    "LN2": math.log(2),
    "LN10": math.log(10),
    "LOG2E": 1 / math.log(2),
    "SQRT1_2": math.sqrt(0.5),
}


def function(head: str, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    return registry.function(
        head, f"http://exslt.org/{_MODULES[head.partition(':')[0]]}", **options
    )


# common. Its element `exsl:document` is in `instructions/results.py`.


@registry.function(
    "msxsl:node-set(item()*) as node()*", "urn:schemas-microsoft-com:xslt", given="frame"
)
@function("exsl:node-set(item()*) as node()*", given="frame")
def _node_set(frame: Frame, items: Items) -> Items:
    if all(map(is_node, items)):
        return items
    out = XsltOutput(frame)
    for each in items:
        out.add([each]) if is_node(each) else out.text(
            frame.environment.dialect.format_atomic(each)
        )
    return out.items


@function("exsl:object-type(item()*) as xs:string")
def _object_type(items: Items) -> str:
    if not items or is_node(first := items[0]):
        tree = built_tree(items[0]) if len(items) == 1 else None
        is_fragment = tree and not tree.source.text and getattr(items[0], "tag", None) == DOCUMENT
        return "RTF" if is_fragment else "node-set"
    if isinstance(first, str | bool):
        return "string" if isinstance(first, str) else "boolean"
    return "number" if type(first) in NUMBERS else "external"


# strings


def _tokens(frame: Frame, texts: Iterable[str]) -> Items:
    out = XsltOutput(frame)
    out.start_document()
    for text in filter(None, texts):
        out.start("token")
        out.text(text)
        out.end()
    out.end()
    return list(out.document.top)


@function("str:tokenize(xs:string?, xs:string) as element()*", given="frame", creates_nodes=True)
def _tokenize(frame: Frame, text: str | None, delimiters: str = "\t\n\r ") -> Items:
    return _tokens(
        frame, re.split(f"[{re.escape(delimiters)}]", text or "") if delimiters else text or ""
    )


@function("str:split(xs:string?, xs:string) as element()*", given="frame", creates_nodes=True)
def _split(frame: Frame, text: str | None, separator: str = " ") -> Items:
    return _tokens(frame, (text or "").split(separator) if separator else text or "")


@function("str:concat(item()*) as xs:string", given="frame")
def _concat(frame: Frame, items: Items) -> str:
    return frame.joined(list(map(string_of, items)))


@function("str:replace(xs:string?, item()*, item()*) as xs:string", given="frame")
def _replace(frame: Frame, text: str | None, searches: Items, replacements: Items) -> str:
    """The longest search string wins. As in libxslt, the result is text."""
    new = [*map(string_of, replacements), *[""] * len(searches)]
    pairs = dict(reversed(list(zip(map(string_of, searches), new, strict=False))))
    options = [re.escape(each) or r"(?<=.)(?=.)" for each in sorted(pairs, key=len, reverse=True)]
    parts = re.split(f"({'|'.join(options) or '(?!)'})", text or "", flags=re.DOTALL)
    parts[1::2] = map(pairs.__getitem__, parts[1::2])
    return frame.joined(parts)


@function("str:padding(xs:double, xs:string) as xs:string", given="frame")
def _padding(frame: Frame, length: float, pattern: str = " ") -> str:
    if not (pattern and length >= 1):
        return ""
    frame.check_text(size := int(min(length, 2**62)))
    frame.check_items(size // 32)  # for a host that has no output limit
    return (pattern * (size // len(pattern) + 1))[:size]


@function("str:align(xs:string, xs:string, xs:string) as xs:string")
def _align(text: str, padding: str, alignment: str = "left") -> str:
    room = max(len(padding) - len(text), 0)
    start = {"right": room, "center": room // 2}.get(alignment, 0)
    return (padding[:start] + text + padding[start + len(text) :])[: len(padding)]


@function("str:encode-uri(xs:string, item()*, xs:string) as xs:string")
def _encode_uri(text: str, escapes_reserved: Items, encoding: str = "UTF-8") -> str:
    is_all = BUILT_IN["boolean"].body(escapes_reserved)
    return (
        quote(text, "!*'()" + ("" if is_all else ";/?:@&=+$,[]"))
        if encoding.upper() == "UTF-8"
        else ""
    )


@function("str:decode-uri(xs:string, xs:string) as xs:string")
def _decode_uri(text: str, encoding: str = "UTF-8") -> str:
    return FORBIDDEN.sub("", unquote(text, errors="ignore")) if encoding.upper() == "UTF-8" else ""


# sets


@function("set:difference(node()*, node()*) as node()*", given="frame")
def _difference(frame: Frame, nodes: Items, others: Items) -> Items:
    return frame.context.in_document_order(set(nodes).difference(others))


@function("set:intersection(node()*, node()*) as node()*", given="frame")
def _intersection(frame: Frame, nodes: Items, others: Items) -> Items:
    return frame.context.in_document_order(set(nodes).intersection(others))


@function("set:has-same-node(node()*, node()*) as xs:boolean")
def _has_same_node(nodes: Items, others: Items) -> bool:
    return not set(nodes).isdisjoint(others)


@function("set:distinct(node()*) as node()*", given="frame")
def _distinct(frame: Frame, nodes: Items) -> Items:
    first: dict[str, Any] = {}
    for node in frame.context.in_document_order(nodes):
        first.setdefault(string_value(node), node)
    return list(first.values())


def _side(frame: Frame, nodes: Items, marks: Items, direction: int) -> Items:
    ordered = frame.context.in_document_order(nodes)
    if not marks:
        return ordered
    mark = frame.context.in_document_order(marks)[0]
    side = list(takewhile(lambda node: node != mark, ordered[::direction]))[::direction]
    return side if len(side) < len(ordered) else []


@function("set:leading(node()*, node()*) as node()*", given="frame")
def _leading(frame: Frame, nodes: Items, marks: Items) -> Items:
    return _side(frame, nodes, marks, 1)


@function("set:trailing(node()*, node()*) as node()*", given="frame")
def _trailing(frame: Frame, nodes: Items, marks: Items) -> Items:
    return _side(frame, nodes, marks, -1)


# math. It has no random(), since a run can always be repeated.


def _numbers(items: Items) -> list[float]:
    return [text_to_number(string_of(each)) for each in items]


def _declare_extreme(
    value_name: str, nodes_name: str, choose: Callable[[list[float]], float]
) -> None:
    @function(f"math:{value_name}(item()*) as xs:double")
    def extreme(items: Items) -> float:
        numbers = _numbers(items)
        return math.nan if not numbers or any(map(math.isnan, numbers)) else choose(numbers)

    @function(f"math:{nodes_name}(node()*) as node()*")
    def holders(nodes: Items) -> Items:
        best = extreme(nodes)
        return [node for node, number in zip(nodes, _numbers(nodes), strict=True) if number == best]


_declare_extreme("min", "lowest", min)
_declare_extreme("max", "highest", max)

for _name in ("sqrt", "log", "exp", "sin", "cos", "tan", "asin", "acos", "atan"):
    function(f"math:{_name}(xs:double) as xs:double")(BUILT_IN[f"math:{_name}"].body)
function("math:abs(xs:double) as xs:double")(lambda number: abs(number))
function("math:power(xs:double, xs:double) as xs:double")(BUILT_IN["math:pow"].body)
function("math:atan2(xs:double, xs:double) as xs:double")(BUILT_IN["math:atan2"].body)


@function("math:constant(xs:string, xs:double) as xs:double")
def _constant(name: str, precision: float) -> float:
    """As in libxslt, `precision` counts characters."""
    if name not in _CONSTANTS or not precision >= 1:
        return math.nan
    return float(repr(_CONSTANTS[name])[: int(min(precision, 30))])
