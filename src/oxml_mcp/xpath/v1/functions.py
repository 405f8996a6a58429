"""The 27 functions of section 4. Arguments arrive converted to what `parameters` asks for."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal, TypeAlias
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import normalize_space, words
from oxml_mcp.document.nodes import XML_NAMESPACE, Attribute, Node
from oxml_mcp.document.tree import Document
from oxml_mcp.xpath.numbers import text_to_number
from oxml_mcp.xpath.v1.axes import AXES, expanded_name
from oxml_mcp.xpath.v1.focus import Focus
from oxml_mcp.xpath.v1.syntax import ValueType

#: Beside the four types: a node-set's first node or None, its string values in document order,
#: and the string values of any object in any order.
Wanted: TypeAlias = ValueType | Literal["node", "values", "object"]
NEEDS_NODES = frozenset({"node-set", "node", "values"})

_XML_LANG = f"{{{XML_NAMESPACE}}}lang"


@dataclass(frozen=True)
class Function:
    returns: ValueType
    parameters: tuple[Wanted, ...]
    body: Callable[..., Any]
    #: How often the last parameter may occur. An only one that is left out is the context node.
    last: Literal["", "?", "+"] = ""
    #: Whether the body takes the context node and the focus before its arguments.
    takes_context: bool = False

    def accepts(self, count: int) -> bool:
        extra = count - len(self.parameters)
        return extra == 0 or (self.last == "?" and extra == -1) or (self.last == "+" and extra > 0)

    def wants(self, count: int) -> tuple[Wanted, ...]:
        return (self.parameters + self.parameters[-1:] * count)[:count]

    @property
    def signature(self) -> str:
        """Such as `(string, number, number?)`."""
        types = ("node-set" if wanted in NEEDS_NODES else wanted for wanted in self.parameters)
        return f"({', '.join(types)}{self.last})"


def _id(node: Node, focus: Focus, texts: Iterable[str]) -> list[Node]:
    ids = focus.document.ids
    found = {ids[word] for text in texts for word in words(text) if word in ids}
    return sorted(found, key=focus.document.order_key) if len(found) > 1 else list(found)


def written_name(document: Document, node: Node | None) -> str:
    uri, local = expanded_name(node)
    if uri and isinstance(node, Element | Attribute):
        return document.names.qualified(node)
    return local


def _name(context: Node, focus: Focus, node: Node | None) -> str:
    return written_name(focus.document, node)


def _lang(node: Node, focus: Focus, wanted: str) -> bool:
    return has_language(focus.document, node, wanted)


def has_language(document: Document, node: Node, wanted: str) -> bool:
    for ancestor in AXES["ancestor-or-self"](document, node):
        if isinstance(ancestor, Element) and (language := ancestor.get(_XML_LANG)) is not None:
            return f"{language}-".lower().startswith(f"{wanted}-".lower())
    return False


def _substring_before(text: str, mark: str) -> str:
    return text[: max(text.find(mark), 0)]


def _substring_after(text: str, mark: str) -> str:
    return text.partition(mark)[2] if mark else text


def substring(text: str, start: float, length: float | None = None) -> str:
    first = _round(start)
    end = math.inf if length is None else first + _round(length)
    if not (first < end and first <= len(text) and end > 1):  # also when either is NaN
        return ""
    return text[int(max(first, 1)) - 1 : int(min(end, len(text) + 1)) - 1]


def translate(text: str, old: str, new: str) -> str:
    table: dict[int, str | None] = {}
    for index, character in enumerate(old):
        table.setdefault(ord(character), new[index : index + 1] or None)
    return text.translate(table)


def _sum(texts: Iterable[str]) -> float:
    # sum() rounds differently from Python 3.12 on, so hosts would disagree.
    return reduce(operator.add, map(text_to_number, texts), 0.0)


def _whole(rounding: Callable[[float], int]) -> Callable[[float], float]:
    """The rounding on all of IEEE 754: it keeps NaN, the infinities and the sign of zero."""
    return lambda x: math.copysign(rounding(x), x) if math.isfinite(x) else x


# Adding a half first would round 0.49999999999999994 up.
_round = _whole(lambda x: math.floor(x) + (x - math.floor(x) >= 0.5))

_TWO_STRINGS: tuple[Wanted, ...] = ("string", "string")

FUNCTIONS: Mapping[str, Function] = {
    "last": Function("number", (), lambda _, focus: float(focus.size), takes_context=True),
    "position": Function("number", (), lambda _, focus: float(focus.position), takes_context=True),
    "count": Function("number", ("node-set",), lambda nodes: float(len(nodes))),
    "id": Function("node-set", ("object",), _id, takes_context=True),
    "local-name": Function("string", ("node",), lambda node: expanded_name(node)[1], "?"),
    "namespace-uri": Function("string", ("node",), lambda node: expanded_name(node)[0], "?"),
    "name": Function("string", ("node",), _name, "?", takes_context=True),
    "string": Function("string", ("string",), str, "?"),
    "concat": Function("string", _TWO_STRINGS, lambda *texts: "".join(texts), "+"),
    "starts-with": Function("boolean", _TWO_STRINGS, str.startswith),
    "contains": Function("boolean", _TWO_STRINGS, operator.contains),
    "substring-before": Function("string", _TWO_STRINGS, _substring_before),
    "substring-after": Function("string", _TWO_STRINGS, _substring_after),
    "substring": Function("string", ("string", "number", "number"), substring, "?"),
    "string-length": Function("number", ("string",), lambda text: float(len(text)), "?"),
    "normalize-space": Function("string", ("string",), normalize_space, "?"),
    "translate": Function("string", ("string", "string", "string"), translate),
    "boolean": Function("boolean", ("boolean",), bool),
    "not": Function("boolean", ("boolean",), operator.not_),
    "true": Function("boolean", (), lambda: True),
    "false": Function("boolean", (), lambda: False),
    "lang": Function("boolean", ("string",), _lang, takes_context=True),
    "number": Function("number", ("number",), float, "?"),
    "sum": Function("number", ("values",), _sum),
    "floor": Function("number", ("number",), _whole(math.floor)),
    "ceiling": Function("number", ("number",), _whole(math.ceil)),
    "round": Function("number", ("number",), _round),
}
