"""Reads `.`, `text()`, `@name` and `name`, which most predicates are made of, directly."""

from __future__ import annotations

from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import Node, string_value
from oxml_mcp.xpath.v1.fast.bounds import Accepts
from oxml_mcp.xpath.v1.fast.lists import findable_name
from oxml_mcp.xpath.v1.focus import Evaluate, Focus
from oxml_mcp.xpath.v1.functions import Wanted
from oxml_mcp.xpath.v1.syntax import CONTEXT_NODE, Expression, NodeTest, Path, Step

_TEXTS = Path(None, (Step("child", NodeTest("text")),))


def read(expression: Expression, wanted: Wanted) -> Evaluate[Any] | None:
    """None where there is no shortcut."""
    if expression == CONTEXT_NODE:
        return _OF_CONTEXT.get(wanted)
    if expression == _TEXTS and wanted == "string":
        return _first_text
    if name := _attribute_name(expression):
        if wanted == "string":
            return lambda node, focus: node.get(name, "") if isinstance(node, Element) else ""
        if wanted == "boolean":
            return lambda node, focus: isinstance(node, Element) and node.get(name) is not None
    elif tag := _child_name(expression):
        if wanted == "string":
            return _child_string(tag)
        if wanted == "boolean":
            return lambda node, focus: isinstance(node, Element) and node.find(tag) is not None
    return None


def has_value(expression: Expression, accepts: Accepts) -> Evaluate[bool] | None:
    """Whether the path has a node whose string value is accepted. None without a shortcut."""
    if expression == CONTEXT_NODE:
        return lambda node, focus: accepts(string_value(node))
    if expression == _TEXTS:
        return _has_text(accepts)
    if name := _attribute_name(expression):
        return lambda node, focus: (
            isinstance(node, Element) and (text := node.get(name)) is not None and accepts(text)
        )
    if tag := _child_name(expression):
        return _child_has_value(tag, accepts)
    return None


_OF_CONTEXT: dict[Wanted, Evaluate[Any]] = {
    "node": lambda node, focus: node,
    "string": lambda node, focus: string_value(node),
    "object": lambda node, focus: [string_value(node)],
}


def _first_text(node: Node, focus: Focus) -> str:
    if not (isinstance(node, Element) and isinstance(node.tag, str)):
        return ""
    return node.text or next((child.tail for child in node if child.tail), "")


def _has_text(accepts: Accepts) -> Evaluate[bool]:
    def holds(node: Node, focus: Focus) -> bool:
        if not (isinstance(node, Element) and isinstance(node.tag, str)):
            return False
        if node.text and accepts(node.text):
            return True
        return len(node) > 0 and any(accepts(child.tail) for child in node if child.tail)

    return holds


def _child_string(name: str) -> Evaluate[str]:
    def child_string(node: Node, focus: Focus) -> str:
        child = node.find(name) if isinstance(node, Element) else None
        if child is None:
            return ""
        return string_value(child) if len(child) else child.text or ""

    return child_string


def _child_has_value(name: str, accepts: Accepts) -> Evaluate[bool]:
    def holds(node: Node, focus: Focus) -> bool:
        if isinstance(node, Element):
            for child in node.findall(name):
                if accepts(string_value(child) if len(child) else child.text or ""):
                    return True
        return False

    return holds


def _attribute_name(expression: Expression) -> str | None:
    match expression:
        case Path(None, (Step("attribute", NodeTest("attribute") as test, ()),)):
            return test.name
    return None


def _child_name(expression: Expression) -> str | None:
    match expression:
        case Path(None, (Step("child", test, ()),)):
            return findable_name(test)
    return None
