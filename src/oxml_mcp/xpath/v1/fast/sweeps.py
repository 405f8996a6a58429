"""A step over a whole node-set, in linear time, and without sorting where the order is known."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import Attribute, Node, Text
from oxml_mcp.document.tree import Document
from oxml_mcp.xpath.v1.axes import REVERSE_AXES
from oxml_mcp.xpath.v1.compiler import Nodes, Stage
from oxml_mcp.xpath.v1.fast.indexes import in_order, nests
from oxml_mcp.xpath.v1.fast.walks import element_name, last_within, matcher, walk
from oxml_mcp.xpath.v1.focus import Evaluate, Focus
from oxml_mcp.xpath.v1.syntax import Step

_Thinning: TypeAlias = Callable[[Document, Nodes], Nodes]

_OWN_AXES = frozenset({"self", "attribute", "namespace"})
_DOWNWARD_AXES = frozenset({"child", "descendant", "descendant-or-self"})
_new_tuple: Any = tuple.__new__  # a NamedTuple's own constructor takes twice as long


@dataclass(frozen=True)
class Shape:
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

    def flat_in(self, document: Document) -> bool:
        return self.is_flat or any(not nests(document, tag) for tag in self.tags)


def from_each(step: Step, shape: Shape, select: Evaluate[Iterable[Node]]) -> Stage:
    """Unites what `select`, a part of the step's axis, gives from each node."""
    axis, name = step.axis, element_name(step.test)
    is_reverse = axis in REVERSE_AXES

    def advance(nodes: Nodes, focus: Focus) -> Nodes:
        if len(nodes) == 1:
            reached = select(nodes[0], focus)
            reached = reached if isinstance(reached, list) else list(reached)
            return reached[::-1] if is_reverse else reached
        if axis in _OWN_AXES or (axis in _DOWNWARD_AXES and shape.flat_in(focus.document)):
            return [found for node in nodes for found in select(node, focus)]
        united: set[Node] = set()
        for node in nodes:
            united.update(select(node, focus))
        return in_order(focus.document, united, name)

    return advance


def sweep(step: Step, shape: Shape) -> Stage:
    """The step without its predicates."""
    if step.axis == "attribute" and step.test.kind in ("attribute", "node"):
        if step.test.name:
            return _named_attributes(step.test.name)
        if step.test.uri is None and step.test.local is None:
            return _all_attributes
    along = walk(step.axis, step.test)
    advance = from_each(step, shape, lambda node, focus: along(focus.document, node))
    if step.axis in ("ancestor", "ancestor-or-self"):
        many = _ancestors(step)
    elif thin := _THINNINGS.get(step.axis):

        def many(nodes: Nodes, focus: Focus, /) -> Nodes:
            return advance(thin(focus.document, nodes), focus)
    else:
        return advance
    return lambda nodes, focus: (advance if len(nodes) == 1 else many)(nodes, focus)


def possible_parents(child_step: Step) -> Stage:
    """In place of a `//` before this step: only the nodes that have children of its kind."""
    wants_texts = child_step.test.kind in ("node", "text")

    def advance(nodes: Nodes, focus: Focus) -> Nodes:
        outermost = nodes if len(nodes) == 1 else _outermost(focus.document, nodes)
        return [
            parent
            for node in outermost
            if isinstance(node, Element)
            for parent in (node.iter() if wants_texts else filter(len, node.iter()))
        ]

    return advance


def _named_attributes(name: str) -> Stage:
    return lambda nodes, focus: [
        _new_tuple(Attribute, (node, name))
        for node in nodes
        if isinstance(node, Element) and node.get(name) is not None
    ]


def _all_attributes(nodes: Nodes, focus: Focus) -> Nodes:
    return [
        _new_tuple(Attribute, (node, name))
        for node in nodes
        if isinstance(node, Element)
        for name in node.keys()  # noqa: SIM118 (iterating over an element gives its children)
    ]


def _ancestors(step: Step) -> Stage:
    matches, name = matcher(step.test), element_name(step.test)

    def advance(nodes: Nodes, focus: Focus) -> Nodes:
        document = focus.document
        seen: set[Node] = set()
        for node in nodes:
            ancestor = document.parent(node) if step.axis == "ancestor" else node
            while ancestor is not None and ancestor not in seen:
                seen.add(ancestor)
                ancestor = document.parent(ancestor)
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


#: For each axis, the few nodes from which it reaches all that it does from the whole set.
_THINNINGS: dict[str, _Thinning] = {
    "descendant": _outermost,
    "descendant-or-self": _outermost,
    "following": _first_to_end,
    "following-sibling": lambda document, nodes: _one_per_parent(document, reversed(nodes)),
    "preceding": lambda document, nodes: nodes[-1:],
    "preceding-sibling": _one_per_parent,
}
