"""Reads `.`, `@name` and `name`, which most predicates are made of, directly.

Each function gives None where it has no shortcut. `start_node` raises for an item that is no node.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import Attribute, string_value
from oxml_mcp.xpath.compiler.base import Stage
from oxml_mcp.xpath.compiler.paths import start_node
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.fast.lists import all_children, findable_name
from oxml_mcp.xpath.syntax import Comparison, ContextItem, Literal, NodeTest, Path, Step, Syntax
from oxml_mcp.xpath.values.items import Item, Items

#: Whether a text passes a test. None if only the slower, full test can tell.
Accepts: TypeAlias = Callable[[str], bool | None]
FullTest: TypeAlias = Callable[[str, Frame], bool]


def nodes(path: Path) -> Evaluate[Items] | None:
    """For `@a`, `@*`, `node()`, `a` and `a/b/c`."""
    match path:
        case Path(ContextItem(), (Step("child", NodeTest("node"), ()),)):
            return lambda node, frame: (
                all_children([node]) if isinstance(node, Element) else _nothing(node, path, [])
            )
        case Path(ContextItem(), (Step("attribute", NodeTest("attribute", None, None), ()),)):
            return lambda node, frame: (
                [Attribute(node, name) for name, _ in node.items()]
                if isinstance(node, Element)
                else _nothing(node, path, [])
            )
    if (name := attribute_name(path)) and (has := exists(path)):
        return lambda node, frame: [Attribute(node, name)] if has(node, frame) else []
    names = _child_names(path)
    if not names:
        return None
    first, *rest = names

    def select(node: Item, frame: Frame) -> Items:
        if not isinstance(node, Element):
            return _nothing(node, path, [])  # type: ignore[no-any-return]
        found = node.findall(first)
        for tag in rest:
            if not found:
                break
            if len(found) == 1:
                found = found[0].findall(tag)
            else:
                found = [child for parent in found for child in parent.findall(tag)]
        return found

    return select


def exists(path: Syntax) -> Evaluate[bool] | None:
    if name := attribute_name(path):
        return lambda node, frame: (
            node.get(name) is not None if isinstance(node, Element) else _nothing(node, path, False)
        )
    if tag := _child_name(path):
        return lambda node, frame: (
            node.find(tag) is not None if isinstance(node, Element) else _nothing(node, path, False)
        )
    return None


def text(
    path: Syntax, default: str | None, choose: Callable[[Iterable[Item], Frame], Item] | None
) -> Evaluate[Any] | None:
    """The string value of one node. Without `choose`, the first of several is taken."""
    if isinstance(path, ContextItem):
        return lambda node, frame: string_value(node)
    if name := attribute_name(path):
        return lambda node, frame: (
            node.get(name, default) if isinstance(node, Element) else _nothing(node, path, default)
        )
    if not (tag := _child_name(path)):
        return None

    def of_child(node: Item, frame: Frame) -> Any:
        if not isinstance(node, Element):
            return _nothing(node, path, default)
        if choose is None:
            child = node.find(tag)
        elif len(found := node.findall(tag)) == 1:
            child = found[0]
        else:
            child = choose(found, frame) if found else None
        if child is None:
            return default
        return string_value(child) if len(child) else child.text or ""

    return of_child


def of_text(path: Syntax, body: Callable[[str], Any], text: Evaluate[str]) -> Evaluate[Any]:
    """`body` of the path's `text`, which is read in the same call for one simple child."""
    if not (tag := _child_name(path)):
        return lambda item, frame: body(text(item, frame))

    def of_child(node: Item, frame: Frame) -> Any:
        if isinstance(node, Element) and len(found := node.findall(tag)) == 1 and not len(found[0]):
            return body(found[0].text or "")
        return body(text(node, frame))

    return of_child


def has_value(path: Syntax, accepts: Accepts, full: FullTest) -> Evaluate[bool] | None:
    """Whether the path has a node whose string value passes."""
    name, tag = attribute_name(path) or "", _child_name(path) or ""

    def of_self(node: Item, frame: Frame) -> bool:
        is_leaf = isinstance(node, Element) and not len(node) and type(node.tag) is str
        value = node.text or "" if is_leaf else string_value(node)
        return full(value, frame) if (verdict := accepts(value)) is None else verdict

    def of_attribute(node: Item, frame: Frame) -> bool:
        value = node.get(name) if isinstance(node, Element) else _nothing(node, path, None)
        if value is None:
            return False
        return full(value, frame) if (verdict := accepts(value)) is None else verdict

    def of_children(node: Item, frame: Frame) -> bool:
        for child in node.findall(tag) if isinstance(node, Element) else _nothing(node, path, ()):
            value = string_value(child) if len(child) else child.text or ""
            if (verdict := accepts(value)) or (verdict is None and full(value, frame)):
                return True
        return False

    if isinstance(path, ContextItem):
        return of_self
    return of_attribute if name else of_children if tag else None


def simple_filter(predicate: Syntax) -> Stage | None:
    """For `[a]` and `[@a = 'text']`, the commonest predicates, with no call for each node."""
    match predicate:
        case Path(source) if source.type.kind == "node" and (tag := _child_name(predicate)):
            return lambda items, frame: [
                node
                for node in filter(len, items)
                if isinstance(node, Element) and node.find(tag) is not None
            ]
        case Comparison("=", Path(source) as path, Literal(str(wanted))) if (
            source.type.kind == "node" and (name := attribute_name(path))
        ):
            return lambda items, frame: [
                node for node in items if isinstance(node, Element) and node.get(name) == wanted
            ]
    return None


def attribute_name(path: Syntax) -> str | None:
    match path:
        case Path(ContextItem(), (Step("attribute", NodeTest("attribute") as test, ()),)):
            return test.name
    return None


def _nothing(item: Item, path: Syntax, result: Any) -> Any:
    """Other nodes than elements have neither children nor attributes."""
    start_node(item, path)
    return result


def _child_names(path: Syntax) -> list[str]:
    if not (isinstance(path, Path) and isinstance(path.source, ContextItem)):
        return []
    names = [
        step.axis == "child" and not step.predicates and findable_name(step.test)
        for step in path.steps
    ]
    return names if all(names) else []  # type: ignore[return-value]


def _child_name(path: Syntax) -> str | None:
    names = _child_names(path)
    return names[0] if len(names) == 1 else None
