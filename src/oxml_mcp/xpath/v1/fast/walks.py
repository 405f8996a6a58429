"""One axis and node test from one node, in the axis's direction.

A walk reaches its first node without visiting the rest, so `[1]` and existence tests are cheap.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, filterfalse, islice
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import Attribute, Node, Text
from oxml_mcp.document.tree import Document
from oxml_mcp.xpath.v1.axes import AXES, Axis, node_matcher
from oxml_mcp.xpath.v1.fast.indexes import all_matching, children_matching, ranks
from oxml_mcp.xpath.v1.syntax import NodeTest

#: A parent with more children than this is worth an index.
WIDE = 32
# Element.findall() takes anything else for a path.
_FINDABLE = re.compile(r"(?:\{[^{}*][^{}]*\})?[^{}.]+")


def walk(axis: str, test: NodeTest) -> Axis:
    if axis == "child":
        return _child(test)
    if axis == "attribute" and test.kind == "attribute" and test.name:
        return _attribute(test.name)
    if axis in ("descendant", "descendant-or-self"):
        return _descendant(test, or_self=axis != "descendant")
    if axis in ("following-sibling", "preceding-sibling"):
        return _sibling(axis, test)
    if axis in ("following", "preceding"):
        return _following(test) if axis == "following" else _preceding(test)
    return _plain(axis, test)


def element_name(test: NodeTest) -> str | None:
    return test.name if test.kind == "element" else None


def findable_name(test: NodeTest) -> str | None:
    name = element_name(test)
    return name if name and _FINDABLE.fullmatch(name) else None


def matcher(test: NodeTest) -> Callable[[Node], bool]:
    if name := element_name(test):
        return lambda node: isinstance(node, Element) and node.tag == name
    return node_matcher(test)


def _plain(axis: str, test: NodeTest) -> Axis:
    along, matches = AXES[axis], matcher(test)
    if test.kind == "node" or (test == NodeTest("attribute") and axis == "attribute"):
        return along
    return lambda document, node: filter(matches, along(document, node))


def _child(test: NodeTest) -> Axis:
    name, matches, plain = findable_name(test), matcher(test), _plain("child", test)
    wants_elements, wants_texts = test.kind == "element", test.kind == "text"

    def child(document: Document, node: Node) -> Iterable[Node]:
        if not isinstance(node, Element):
            return []
        if len(node) > WIDE:
            return children_matching(document, node, test)
        if name:
            return node.findall(name)
        if wants_elements:
            return [child for child in node[:] if matches(child)]
        if wants_texts and not len(node):
            return [Text(node, False)] if node.text and isinstance(node.tag, str) else []
        return plain(document, node)

    return child


def _attribute(name: str) -> Axis:
    def attribute(document: Document, node: Node) -> Iterable[Node]:
        has_it = isinstance(node, Element) and node.get(name) is not None
        return [Attribute(node, name)] if has_it else []  # type: ignore[arg-type]

    return attribute


def _descendant(test: NodeTest, *, or_self: bool) -> Axis:
    name, matches = element_name(test), matcher(test)
    plain = _plain("descendant-or-self" if or_self else "descendant", test)

    def descendant(document: Document, node: Node) -> Iterable[Node]:
        if node is document.top:
            below = all_matching(document, test)
            return chain([node], below) if or_self and matches(node) else below
        if test.kind != "element" or not isinstance(node, Element):
            return plain(document, node)
        found = node.iter(name) if name else filter(matches, node.iter())
        return islice(found, 1, None) if not or_self and matches(node) else found

    return descendant


def _sibling(axis: str, test: NodeTest) -> Axis:
    matches, plain = matcher(test), _plain(axis, test)
    forward = axis == "following-sibling"

    def sibling(document: Document, node: Node) -> Iterable[Node]:
        parent = document.parent(node)
        if parent is None or not isinstance(node, Element | Text):
            return []
        only_elements = test.kind == "element" and isinstance(node, Element)
        if len(parent) > WIDE:
            pool = children_matching(document, parent, test)
            rank = ranks(document, parent, not only_elements).__getitem__
            if forward:
                return _from(pool, bisect_right(pool, rank(node), key=rank))
            return _back_from(pool, bisect_left(pool, rank(node), key=rank))
        if not only_elements:
            return plain(document, node)
        siblings: Sequence[Node] = parent[:] if forward else parent[::-1]
        return filter(matches, siblings[siblings.index(node) + 1 :])

    return sibling


def _following(test: NodeTest) -> Axis:
    def following(document: Document, node: Node) -> Iterable[Node]:
        pool, key = all_matching(document, test), document.order_key
        return _from(pool, bisect_right(pool, key(last_within(node)), key=key))

    return following


def _preceding(test: NodeTest) -> Axis:
    def preceding(document: Document, node: Node) -> Iterable[Node]:
        pool, key = all_matching(document, test), document.order_key
        ancestors = set(AXES["ancestor"](document, node))
        earlier = _back_from(pool, bisect_left(pool, key(node), key=key))
        return filterfalse(ancestors.__contains__, earlier)

    return preceding


def last_within(node: Node) -> Node:
    """The node's last descendant, or else the node."""
    while isinstance(node, Element):
        if not len(node):
            return Text(node, False) if node.text and isinstance(node.tag, str) else node
        node = Text(node[-1], True) if node[-1].tail else node[-1]
    return node


def _from(pool: Sequence[Node], start: int) -> Iterable[Node]:
    return map(pool.__getitem__, range(start, len(pool)))


def _back_from(pool: Sequence[Node], end: int) -> Iterable[Node]:
    return map(pool.__getitem__, reversed(range(end)))
