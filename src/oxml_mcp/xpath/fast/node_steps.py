"""One axis and node test from one node, in the axis's direction.

Each reaches its first node without visiting the rest, so `[1]` and existence tests are cheap.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import HOLDER, Node, Text
from oxml_mcp.document.tree import Document
from oxml_mcp.xpath.axes import AXES, Axis
from oxml_mcp.xpath.fast.axis_ranges import AxisRange
from oxml_mcp.xpath.fast.indexes import all_matching, children_matching, ranks
from oxml_mcp.xpath.fast.lists import (
    all_children,
    attribute_lister,
    child_lister,
    element_name,
    findable_name,
    matcher,
)
from oxml_mcp.xpath.syntax import NodeTest

#: A parent with more children than this is worth an index.
WIDE = 32


def walk(axis: str, test: NodeTest) -> Axis:
    if axis == "child":
        return _child(test)
    if axis == "attribute":
        list_attributes = attribute_lister(test)
        return lambda document, node: list_attributes((node,))
    if axis in ("descendant", "descendant-or-self"):
        return _descendant(test, or_self=axis != "descendant")
    if axis in ("following-sibling", "preceding-sibling"):
        return _sibling(axis, test)
    if axis in ("following", "preceding"):
        return _following(test) if axis == "following" else _preceding(test)
    return _plain(axis, test)


def _plain(axis: str, test: NodeTest) -> Axis:
    along, matches = AXES[axis], matcher(test)
    if test.kind == "node":
        return along
    return lambda document, node: filter(matches, along(document, node))


def _child(test: NodeTest) -> Axis:
    name, list_children = findable_name(test), child_lister(test)

    def child(document: Document, node: Node) -> Iterable[Node]:
        if not isinstance(node, Element):
            return []
        if len(node) > WIDE:
            return children_matching(document, node, test)
        return node.findall(name) if name else list_children((node,))

    return child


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
    matches = matcher(test)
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
        siblings: Sequence[Node] = parent[:] if only_elements else all_children((parent,))
        if not forward:
            siblings = siblings[::-1]
        return filter(matches, siblings[siblings.index(node) + 1 :])

    return sibling


def _following(test: NodeTest) -> Axis:
    def following(document: Document, node: Node) -> Iterable[Node]:
        pool = all_matching(document, test)
        return _from(pool, _count_up_to(document, pool, test, last_within(node)))

    return following


def _preceding(test: NodeTest) -> Axis:
    matches = matcher(test)

    def preceding(document: Document, node: Node) -> Iterable[Node]:
        if document.top.tag is HOLDER:
            return []
        pool = all_matching(document, test)
        unfinished = {
            outer
            for outer in AXES["ancestor-or-self"](document, node)
            if matches(outer) and isinstance(outer, Element | Text) and outer is not document.top
        }
        return _back_from(pool, _count_up_to(document, pool, test, node), unfinished)

    return preceding


def _count_up_to(document: Document, pool: Sequence[Any], test: NodeTest, node: Node) -> int:
    """How many nodes of the pool, which all pass the test, start no later than this one."""
    key = document.order_key(node)
    if test.kind == "element":
        return bisect_right(pool, key[0], key=document.order.__getitem__)
    return bisect_right(pool, key, key=document.order_key)


def last_within(node: Node) -> Node:
    """The node's last descendant, or else the node."""
    while isinstance(node, Element):
        if not len(node):
            return Text(node, False) if node.text and isinstance(node.tag, str) else node
        node = Text(node[-1], True) if node[-1].tail else node[-1]
    return node


def _from(pool: Sequence[Node], start: int) -> AxisRange:
    return AxisRange(pool, range(start, len(pool)))


def _back_from(pool: Sequence[Node], end: int, left_out: Collection[Node] = ()) -> AxisRange:
    return AxisRange(pool, range(end - 1, -1, -1), left_out)
