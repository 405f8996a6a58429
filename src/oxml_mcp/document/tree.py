"""A tree of nodes with any root. What ElementTree lacks is derived on first use, and kept.

`parsed.py` has the trees that are read from XML text, and `built.py` all the others.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.document.doctype import Doctype
from oxml_mcp.document.external import Finder, Lookups, Unread, still_hold
from oxml_mcp.document.names import Names
from oxml_mcp.document.nodes import HOLDER, XML_ID, Attribute, Namespace, Node, Text, is_element
from oxml_mcp.document.positions import Positions
from oxml_mcp.document.source import Source

_FEW_ATTRIBUTES = 32  # up to here, a search costs less than an index


class Document:
    """A tree is shared between calls, and must never be changed once it is complete."""

    #: The node with no parent. Of a parsed text, that is the document node. A parentless
    #: attribute, text or namespace has a HOLDER here, which is no node.
    top: Element
    #: The first element, or `top` if there is none.
    root: Element
    names: Names
    #: Each distinct namespace declaration as (prefix, URI), in document order.
    bindings: list[tuple[str, str]]
    name: str | None = None
    #: What relative URIs start from, if that is not `name`.
    base_uri: str | None = None
    #: What `positions` refer to.
    text = ""
    source = Source(None, "", 0, Doctype(0, 0))
    hints: Sequence[str] = ()
    #: Another format, such as "html", or "repaired" or "recovered" if `text` is a repaired copy.
    read_as = "xml"
    declares_xinclude = False
    #: The parts of the DTD and the included files that are missing from the tree.
    unread: Sequence[Unread] = ()
    #: What entities, defaults and included files add to the text.
    added_bytes = 0
    #: With `lookups`, what the tree depends on besides its text. See `is_current`.
    settings: object = None
    #: The documents that XInclude merged into this one, beginning with its own text.
    parts: Sequence[Document] = ()

    @cached_property
    def lookups(self) -> Lookups:
        return {}

    @cached_property
    def indexes(self) -> dict[object, Any]:
        """What other layers build on first use, to last as long as the tree."""
        return {}

    @cached_property
    def positions(self) -> Positions:
        raise NotImplementedError

    @property
    def has_doctype(self) -> bool:
        return self.source.doctype.end > self.source.doctype.start

    @property
    def without_includes(self) -> Document:
        """The same document with its `xi:include` elements in place."""
        return self.parts[0] if self.parts else self

    def original(self, element: Element) -> tuple[Document, Element]:
        """The part that an element is from, and the element there."""
        return self, element

    def is_current(self, resolver: Finder | None) -> bool:
        """Whether parsing the text again with `resolver` would give the same tree."""
        if resolver and self.lookups:
            resolver = resolver.for_document(self.name)
        return self.settings == self.settings_of(resolver) and still_hold(self.lookups, resolver)

    def settings_of(self, resolver: Finder | None) -> object:
        """The resolver's settings that affect this tree, apart from the files that it finds."""
        dtd, includes = self.source.doctype.dtd, self.declares_xinclude
        refers = includes or self.lookups or (dtd and dtd.has_external_markup)
        if not resolver or not (refers or resolver.external_subset):
            return None
        base = resolver.base(self.name)
        reach = includes and resolver.reaches_any(base)
        return base, reach, resolver.validating, resolver.external_subset

    def by_tag(self, tag: Any) -> list[Element]:
        """All nodes with this tag, in document order. The caller must not change the list."""
        found: list[Element] | None = self.indexes.get((Element, tag))
        if found is None:
            found = list(self.top.iter(tag))
            if found:
                self.indexes[Element, tag] = found
        return found

    @cached_property
    def tree_nodes(self) -> list[Element]:
        """The top and all elements, comments and instructions, in document order."""
        return list(self.top.iter())

    @cached_property
    def order(self) -> Mapping[Element, int]:
        """Each tree node's index in `tree_nodes`."""
        return dict(zip(self.tree_nodes, range(len(self.tree_nodes)), strict=True))

    @cached_property
    def parents(self) -> Mapping[Element, Element]:
        return {child: parent for parent in filter(len, self.top.iter()) for child in parent}

    @cached_property
    def ids(self) -> Mapping[str, Element]:
        """The first element with each `xml:id`, or each ID that the DTD declares."""
        declared = defaultdict(set)
        for part in self.parts or [self]:
            for attribute in part.source.doctype.attributes:
                if attribute.type == "ID":
                    declared[attribute.element].add(attribute.name)
        found: dict[str, Element] = {}
        for element in filter(is_element, self.top.iter()):
            id_names = declared.get(self.names.qualified(element), ()) if declared else ()
            for name, value in element.items():
                if name == XML_ID or (
                    id_names and self.names.qualified(Attribute(element, name)) in id_names
                ):
                    found.setdefault(value.strip(" "), element)
        return found

    def parent(self, node: Node) -> Element | None:
        if isinstance(node, Element):
            return self.parents.get(node)
        if isinstance(node, Text) and node.is_tail:
            return self.parents[node.owner]
        return None if node.owner.tag is HOLDER else node.owner

    def ancestors(self, node: Node) -> Iterator[Element]:
        """From the parent outwards."""
        parent = self.parent(node)
        while parent is not None:
            yield parent
            parent = self.parents.get(parent)

    def root_node(self, node: Node) -> Node:
        """The outermost ancestor of one of this tree's nodes, or that node itself."""
        return node if self.top.tag is HOLDER else self.top

    def order_key(self, node: Node) -> tuple[int, int, int | str]:
        """Sorts nodes of any kind into document order."""
        if isinstance(node, Element):
            return self.order[node], 0, 0
        index = self.order[node.owner]
        if isinstance(node, Namespace):
            return index, 1, node.prefix
        if isinstance(node, Attribute):
            return index, 2, self._attribute_place(node)
        if not node.is_tail:
            return index, 3, 0
        # A tail follows its owner's last descendant, and the tails of deeper elements.
        last = node.owner
        while len(last):
            last = last[-1]
        return self.order[last], 4, -index

    def _attribute_place(self, attribute: Attribute) -> int:
        owner = attribute.owner
        places: dict[str, int] | None = self.indexes.get((Attribute, owner))
        if places is None:
            names = list(owner.keys())
            if len(names) <= _FEW_ATTRIBUTES:
                return names.index(attribute.name)
            places = self.indexes[Attribute, owner] = {name: at for at, name in enumerate(names)}
        return places[attribute.name]
