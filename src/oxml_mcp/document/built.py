"""The trees that `builder.py` makes.

Each element knows its tree and its prefixes. So nothing has to keep a list of the trees, and one
that is no longer used is freed.
"""

from __future__ import annotations

import gc
from collections.abc import Mapping
from functools import cached_property
from itertools import count
from xml.etree.ElementTree import Element

from oxml_mcp.document.names import Names
from oxml_mcp.document.nodes import Attribute, Node, is_element, split_name
from oxml_mcp.document.positions import Location, Origin, Positions, Span
from oxml_mcp.document.tree import Document
from oxml_mcp.errors import LimitError
from oxml_mcp.limits import KIB, Limits, format_size

#: What a node counts as, beside its text. With it, 32 MiB are at most two million nodes.
NODE_BYTES = 16
_BYTES_PER_ITEM = 32  # bounds the trees of a host that has no output limit
_TREE_BYTES = 7 * NODE_BYTES  # about what a tree takes beside its nodes
_BYTES_PER_COLLECTION = 512 * KIB
_serials = count()


class Naming:
    """An element's name as written and its namespaces. Similar elements share one."""

    __slots__ = ("declared", "outer", "qualified", "scope")

    def __init__(
        self,
        qualified: str,
        outer: Mapping[str, str] | None,
        scope: Mapping[str, str],
        declared: Mapping[str, str],
    ) -> None:
        self.qualified = qualified
        #: The bindings in force at the parent and at the element, and how they differ.
        self.outer, self.scope, self.declared = outer, scope, declared


class BuiltElement(Element):
    __slots__ = ("attribute_names", "naming", "tree")

    tree: BuiltDocument
    naming: Naming
    #: Set only where an attribute is in a namespace: each such name as it is written.
    attribute_names: dict[str, str]


#: The classes of the document, element, comment and instruction nodes.
ELEMENTS: frozenset[type] = frozenset((Element, BuiltElement))


class Budget:
    """Bounds the total size of the built trees that are still in use."""

    _uncollected = 0

    def __init__(self, limits: Limits) -> None:
        self.limit = self.room = min(limits.output_bytes, _BYTES_PER_ITEM * limits.range_items)

    def charge(self, tree: BuiltDocument, size: int) -> None:
        size += 0 if tree.size else _TREE_BYTES
        Budget._uncollected += size
        if Budget._uncollected > _BYTES_PER_COLLECTION and not tree.size:
            # A tree and its elements refer to each other, and a host may seldom collect cycles.
            Budget._uncollected = 0
            gc.collect(1)
        tree.size += size
        self.room -= size
        # The margin keeps a query that is near the limit from collecting for each small tree.
        if self.room < 0 and (tree.size > self.limit or self.room < -self.limit // 4):
            if tree.size <= self.limit:
                gc.collect()
            if self.room < 0:
                raise LimitError(
                    f"The nodes that were built are larger than the limit of "
                    f"{format_size(self.limit)}. Each counts as its text and {NODE_BYTES} bytes."
                )


class _BuiltNames(Names):
    def qualified(self, node: Element | Attribute) -> str:
        if isinstance(node, BuiltElement):
            return node.naming.qualified
        assert isinstance(node, Attribute)
        uri, local = split_name(node.name)
        return node.owner.attribute_names[node.name] if uri else local  # type: ignore[attr-defined]

    def declared(self, element: Element) -> Mapping[str, str]:
        return element.naming.declared  # type: ignore[attr-defined, no-any-return]

    def in_scope(self, element: Element) -> Mapping[str, str]:
        return element.naming.scope  # type: ignore[attr-defined, no-any-return]


class BuiltDocument(Document):
    names = _BuiltNames()
    size = 0
    #: Given by `Builder.place`: the line, the column and the span in `text`.
    places: Mapping[Node, tuple[int, int, Span]] = {}

    def __init__(self, top: BuiltElement, budget: Budget, base_uri: str | None) -> None:
        self.top, self.budget, self.base_uri = top, budget, base_uri
        #: Puts trees in the order in which they were begun.
        self.serial = next(_serials)

    def __del__(self) -> None:
        self.budget.room += self.size

    @cached_property
    def root(self) -> Element:  # type: ignore[override]
        return next(filter(is_element, self.top.iter()), self.top)

    @cached_property
    def bindings(self) -> list[tuple[str, str]]:  # type: ignore[override]
        declared = map(self.names.declared, filter(is_element, self.top.iter()))
        return list(dict.fromkeys(pair for each in declared for pair in each.items()))

    @cached_property
    def positions(self) -> Positions:
        return _GivenPositions(self)


class _GivenPositions(Positions):
    """A node with no place of its own has that of its nearest ancestor, or else line 0."""

    def __init__(self, document: BuiltDocument) -> None:
        self._document = document

    def line(self, node: Node) -> int:
        return self._place(node)[0]

    def column(self, node: Node) -> int:
        return self._place(node)[1]

    def span(self, node: Node) -> Span:
        return self._place(node)[2]

    def locate(self, node: Node) -> Location:
        return Location(None, *self.span(node))

    def origin(self, node: Node) -> Origin:
        return "default"

    def node_at(self, offset: int) -> Node:
        places = self._document.places.items()
        around = [node for node, (_, _, span) in places if span[0] <= offset < span[1]]
        return around[-1] if around else self._document.top

    def _place(self, node: Node | None) -> tuple[int, int, Span]:
        places = self._document.places
        while places and node is not None:
            if node in places:
                return places[node]
            node = self._document.parent(node)
        return 0, 0, (0, 0)


def built_tree(node: Node) -> BuiltDocument | None:
    """The node's tree, unless it was parsed."""
    element = node if isinstance(node, Element) else node.owner
    return element.tree if type(element) is BuiltElement else None
