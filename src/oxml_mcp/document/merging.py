"""Builds one tree from a document and all that it includes with XInclude.

The tree is a copy. Its positions are those of the node that each copy was made from.
"""

from __future__ import annotations

import posixpath
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote
from xml.etree.ElementTree import Element

from oxml_mcp.document.builder import Builder
from oxml_mcp.document.built import BuiltDocument
from oxml_mcp.document.external import File, Unread
from oxml_mcp.document.locations import is_absolute
from oxml_mcp.document.nodes import DOCUMENT, XML_BASE, XML_LANG, Attribute, Node, Text, is_element
from oxml_mcp.document.positions import Location, Origin, Positions, Span, TextPositions
from oxml_mcp.document.tokens import normalize_line_ends
from oxml_mcp.document.tree import Document
from oxml_mcp.document.xinclude import Content, Inclusions, include_error
from oxml_mcp.limits import UNPAGED


class _Original(NamedTuple):
    document: Document
    node: Node
    #: The outermost `xi:include` that brought it in.
    include: Element | None


def merge(document: Document, inclusions: Inclusions) -> Document:
    """`document` itself, if nothing could be included."""
    document.lookups |= inclusions.lookups
    if any(inclusion.content for inclusion in inclusions.found.values()):
        return merged_document(document, inclusions)
    failed = (
        Unread("xinclude", include.get("href", ""), include, inclusion.failure or "")
        for include, inclusion in inclusions.found.items()
    )
    document.unread = [*document.unread, *failed]
    return document


def merged_document(document: Document, inclusions: Inclusions) -> Document:
    copier, parts = _Copier(inclusions), list(inclusions.files)
    copier.add(document, document.top, None, is_moved=False)
    merged = copier.document
    assert isinstance(merged, MergedDocument)
    if sum(map(is_element, merged.top)) != 1 or copier.has_stray_text:
        cause = "in place of the root element, exactly one element must be included."
        raise include_error(document, document.root, cause, None)
    merged.copier, merged.parts, merged.lookups = copier, parts, document.lookups
    merged.source, merged.name, merged.text = document.source, document.name, document.text
    merged.declares_xinclude = True
    merged.bindings = list(dict.fromkeys(pair for part in parts for pair in part.bindings))
    merged.hints = list(dict.fromkeys(hint for part in parts for hint in part.hints))
    merged.unread = [*dict.fromkeys(each for part in parts for each in part.unread), *copier.unread]
    merged.added_bytes = document.added_bytes + 2 * inclusions.added_bytes + len(document.text)
    return merged


class MergedDocument(BuiltDocument):
    copier: _Copier

    @cached_property
    def positions(self) -> Positions:
        return _MergedPositions(self, self.copier)

    def original(self, element: Element) -> tuple[Document, Element]:
        document, node, _ = self.copier.originals[element]
        assert isinstance(node, Element)
        return document, node


class _Copier(Builder):
    document_class = MergedDocument
    replaces_attributes = True

    def __init__(self, inclusions: Inclusions) -> None:
        super().__init__(UNPAGED)  # `inclusions` has checked the size
        self.inclusions = inclusions
        #: The original of each copy. A text that joins several has the first one's.
        self.originals: dict[Element | Text, _Original] = {}
        self.joined_texts: set[Text] = set()
        self.unread: list[Unread] = []
        self.has_stray_text = False

    def add(
        self, document: Document, node: Element, include: Element | None, *, is_moved: bool
    ) -> None:
        """A node `is_moved` if its copy has another parent than it has."""
        parent, names = self.current, document.names
        if not isinstance(node.tag, str):
            self.copy(document, node)
            self.originals[parent[-1]] = _Original(document, node, include)
            return
        if node is document.top:
            self.start_document()
        elif is_moved:
            prefix = names.qualified(node).rpartition(":")[0]
            self.start(node.tag, prefix, {"": "", **names.in_scope(node)})
        else:
            self.open_copy(document, node)
        self.originals[self.current] = _Original(document, node, include)
        for name in node.keys():  # noqa: SIM118 (an element is no dict)
            self.copy(document, Attribute(node, name))
        if is_moved:
            self._adopt(parent, self.current)
        self._append(self.current, Content(document, node, list(node), True), include)
        self.end()

    def _append(self, parent: Element, content: Content, outer: Element | None) -> None:
        document = content.document
        if content.with_text and content.parent.text:
            self._add_text(
                parent, content.parent.text, document, Text(content.parent, False), outer
            )
        for node in content.nodes:
            inclusion = self.inclusions.found.get(node)
            included = inclusion.content if inclusion else None
            include = node if outer is None else outer
            if isinstance(included, File):
                text = normalize_line_ends(included.text.removeprefix("\ufeff"))
                self._add_text(parent, text, document, node, include)
            elif included:
                for part in included:
                    self._append(parent, part, include)
            else:
                is_moved = content.parent is not self.originals[parent].node
                self.add(document, node, outer, is_moved=is_moved)
            if inclusion and inclusion.failure is not None:
                place = parent if included else parent[-1]
                self.unread.append(
                    Unread("xinclude", node.get("href", ""), place, inclusion.failure)
                )
            if content.with_text and node.tail:
                self._add_text(parent, node.tail, document, Text(node, True), outer)

    def _adopt(self, parent: Element, child: Element) -> None:
        """Adds xml:lang and xml:base. As in libxml2, only another folder needs a base."""
        if (language := self._language(child)) not in (None, self._language(parent)):
            self.attribute(XML_LANG, language or "")
        outer, inner = (self._base(element) for element in (parent, child))
        if is_absolute(inner) != is_absolute(outer) or "://" in inner:
            self.attribute(XML_BASE, inner)
        elif posixpath.dirname(inner) != posixpath.dirname(outer):
            self.attribute(XML_BASE, quote(_relative(inner, posixpath.dirname(outer)), "/"))
        elif child.get(XML_BASE):
            self.attribute(XML_BASE, posixpath.basename(inner))

    def _language(self, copy: Element) -> str | None:
        """The xml:lang in force at the original of `copy`."""
        document, node, _ = self.originals[copy]
        elements = (node, *document.ancestors(node)) if isinstance(node, Element) else ()
        return next((each.get(XML_LANG) for each in elements if XML_LANG in each.attrib), None)

    def _base(self, copy: Element) -> str:
        document, node, _ = self.originals[copy]
        assert isinstance(node, Element)
        return self.inclusions.base(document, node).name

    def _add_text(
        self, parent: Element, text: str, document: Document, node: Node, include: Element | None
    ) -> None:
        if parent.tag == DOCUMENT:
            self.has_stray_text |= bool(text.strip())
            return
        copy = Text(parent[-1], True) if len(parent) else Text(parent, False)
        if copy in self.originals or not isinstance(node, Text):
            self.joined_texts.add(copy)
        self.originals.setdefault(copy, _Original(document, node, include))
        self.text(text)


def _relative(path: str, folder: str) -> str:
    steps, start = path.split("/"), folder.split("/") if folder else []
    while start and len(steps) > 1 and steps[0] == start[0]:
        del steps[0], start[0]
    return "/".join([".."] * len(start) + steps)


class _MergedPositions(TextPositions):
    def __init__(self, document: MergedDocument, copier: _Copier) -> None:
        self._document = document
        self._main = document.without_includes
        self._text = document.text
        self._copier = copier
        self._has_files = True
        self._file_lines = {}

    def start(self, node: Node) -> int:
        return self.span(node)[0]

    def span(self, node: Node) -> Span:
        _, original, include = self._original(node)
        return self._main.positions.span(original if include is None else include)

    def locate(self, node: Node) -> Location:
        part, original, _ = self._original(node)
        location = part.positions.locate(original)
        if location.file or part is self._main:
            return location
        return location._replace(file=self._copier.inclusions.files[part])

    def origin(self, node: Node) -> Origin:
        part, original, _ = self._original(node)
        if node in self._copier.joined_texts:
            return "entity"
        origin = part.positions.origin(original)
        if origin == "document" and self._original(node).include is not None:
            return "entity" if part is self._main else "file"
        return origin

    def node_at(self, offset: int) -> Node:
        node = self._main.positions.node_at(offset)
        while True:
            if isinstance(node, Attribute):
                owner = self._copies.get(node.owner)
                if isinstance(owner, Element) and self._original(owner).node is node.owner:
                    return node._replace(owner=owner)
            if node in self._copies:
                return self._copies[node]
            parent = self._main.parent(node)
            assert parent is not None  # the document node has a copy
            node = parent

    def _original(self, node: Node) -> _Original:
        if isinstance(node, Element | Text):
            return self._copier.originals[node]
        owner = self._document.original(node.owner)[1]
        return self._copier.originals[node.owner]._replace(node=node._replace(owner=owner))

    @cached_property
    def _copies(self) -> dict[Node, Node]:
        """For an `xi:include`, the first node that it brought in."""
        originals = reversed(self._copier.originals.items())
        return {
            node if include is None else include: copy for copy, (_, node, include) in originals
        }
