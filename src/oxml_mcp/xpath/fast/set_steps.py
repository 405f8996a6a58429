"""A step over a whole node-set, in linear time, and without sorting where the order is known."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import TypeAlias
from xml.etree.ElementTree import Element

from oxml_mcp.document.built import ELEMENTS
from oxml_mcp.document.collector import collector_paused
from oxml_mcp.document.nodes import Node, Text
from oxml_mcp.document.tree import Document
from oxml_mcp.lazy import Record
from oxml_mcp.xpath.axes import REVERSE_AXES
from oxml_mcp.xpath.compiler.base import Stage
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.fast.indexes import in_order, nests
from oxml_mcp.xpath.fast.lists import (
    attribute_lister,
    child_lister,
    element_name,
    findable_name,
    matcher,
)
from oxml_mcp.xpath.fast.node_steps import last_within, walk
from oxml_mcp.xpath.syntax import UPWARD_AXES, Step

Nodes: TypeAlias = Sequence[Node]
_Reduction: TypeAlias = Callable[[Document, Nodes], Nodes]

_OWN_AXES = frozenset({"self", "attribute", "namespace"})
_MANY = 500  # fewer new objects do not wake the garbage collector
_DOWNWARD_AXES = frozenset({"child", "descendant", "descendant-or-self"})


class Shape(Record):
    """What is known of a node-set. If none of its nodes is inside another it is flat, and a
    downward step from each node in turn gives document order."""

    is_flat: bool = False
    #: It is flat as well in a document where one of these tags never nests.
    tags: tuple[str, ...] = ()

    def after(self, step: Step) -> Shape:
        if step.test.kind not in ("node", "element") or step.axis in ("attribute", "namespace"):
            return Shape(is_flat=True)
        name = element_name(step.test)
        own = (name,) if name else ()
        if step.axis in ("child", "self"):
            return Shape(self.is_flat, self.tags[:1] + own)
        return Shape(tags=own)

    def holds_flat(self, nodes: Nodes, frame: Frame) -> bool:
        if self.is_flat:
            return True
        document, tags = frame.context.document_of(nodes[0]), self.tags
        if not tags and ELEMENTS.issuperset(map(type, nodes)):  # as those of a variable may be
            found = set(map(attrgetter("tag"), nodes))
            tags = tuple(found) if len(found) == 1 else ()
        return any(not nests(document, tag) for tag in tags)


def from_each(step: Step, shape: Shape, select: Evaluate[Iterable[Node]]) -> Stage:
    """Unites what `select`, a part of the step's axis, gives from each node."""
    axis, name = step.axis, element_name(step.test)

    def advance(nodes: Nodes, frame: Frame) -> Nodes:
        if len(nodes) < 2:
            return nodes and _in_document_order(select(nodes[0], frame), axis)
        if axis in _OWN_AXES or (axis in _DOWNWARD_AXES and shape.holds_flat(nodes, frame)):
            return [found for node in nodes for found in select(node, frame)]
        united: set[Node] = set()
        for node in nodes:
            united.update(select(node, frame))
        return in_order(frame.context.document_of(nodes[0]), united, name)

    return advance


def set_step(step: Step, shape: Shape) -> Stage:
    """The step without its predicates."""
    along = walk(step.axis, step.test)
    one_by_one = from_each(
        step, shape, lambda node, frame: along(frame.context.document_of(node), node)
    )
    together = _together(step, shape, one_by_one)

    def advance(nodes: Nodes, frame: Frame) -> Nodes:
        if len(nodes) == 1:
            reached = along(frame.context.document_of(nodes[0]), nodes[0])
            return _in_document_order(reached, step.axis)
        if len(nodes) < _MANY:
            return together(nodes, frame)
        with collector_paused():
            return together(nodes, frame)

    return advance


def _together(step: Step, shape: Shape, one_by_one: Stage) -> Stage:
    if step.axis == "attribute":
        list_attributes = attribute_lister(step.test)
        return lambda nodes, frame: list_attributes(nodes)
    if step.axis == "child":
        return _children(step, shape)
    if step.axis in UPWARD_AXES:
        return _ancestors(step)
    if reduce := _REDUCTIONS.get(step.axis):
        return lambda nodes, frame: one_by_one(
            reduce(frame.context.document_of(nodes[0]), nodes), frame
        )
    return one_by_one


def _in_document_order(reached: Iterable[Node], axis: str) -> Nodes:
    nodes = reached if isinstance(reached, list) else list(reached)
    return nodes[::-1] if axis in REVERSE_AXES else nodes


def possible_parents(child_step: Step) -> Stage:
    """In place of a `//` before this step: only the nodes that have children of its kind."""
    wants_texts = child_step.test.kind in ("node", "text")
    name = findable_name(child_step.test)

    def advance(nodes: Nodes, frame: Frame) -> Nodes:
        outermost = (
            nodes if len(nodes) == 1 else _outermost(frame.context.document_of(nodes[0]), nodes)
        )
        return [
            parent
            for node in outermost
            if isinstance(node, Element)
            for parent in (node.iter() if wants_texts else filter(len, node.iter()))
            if name is None or parent.find(name) is not None
        ]

    return advance


def _children(step: Step, shape: Shape) -> Stage:
    list_children, name = child_lister(step.test), element_name(step.test)

    def advance(nodes: Nodes, frame: Frame) -> Nodes:
        found = list_children(nodes)
        if shape.holds_flat(nodes, frame):
            return found
        return in_order(frame.context.document_of(nodes[0]), set(found), name)

    return advance


def _ancestors(step: Step) -> Stage:
    matches, name = matcher(step.test), element_name(step.test)

    def advance(nodes: Nodes, frame: Frame) -> Nodes:
        document = frame.context.document_of(nodes[0])
        seen: set[Node] = set()
        for node in nodes:
            ancestor = node if step.axis == "ancestor-or-self" else document.parent(node)
            while ancestor is not None and ancestor not in seen:
                seen.add(ancestor)
                ancestor = None if step.axis == "parent" else document.parent(ancestor)
        return in_order(document, set(filter(matches, seen)), name)

    return advance


def _outermost(document: Document, nodes: Nodes) -> Nodes:
    """Leaves out each element that is inside another."""
    given = set(nodes)
    inner: set[Node] = set()
    outermost = []
    for node in nodes:
        if node not in inner:
            outermost.append(node)
            if isinstance(node, Element) and len(node):
                inner = given.intersection(node.iter())
    return outermost


def _one_per_parent(document: Document, nodes: Iterable[Node]) -> Nodes:
    """The last node given of each parent."""
    children = (node for node in nodes if isinstance(node, Element | Text))
    return list({document.parent(node): node for node in children}.values())


def _first_to_end(document: Document, nodes: Nodes) -> Nodes:
    return [min(nodes, key=lambda node: document.order_key(last_within(node)))]


#: Each reduces the context nodes to a subset with the same result on its axis.
_REDUCTIONS: dict[str, _Reduction] = {
    "descendant": _outermost,
    "descendant-or-self": _outermost,
    "following": _first_to_end,
    "following-sibling": lambda document, nodes: _one_per_parent(document, reversed(nodes)),
    "preceding": lambda document, nodes: nodes[-1:],
    "preceding-sibling": _one_per_parent,
}
