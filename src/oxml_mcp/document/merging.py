"""Builds one tree from a document and all that it includes with XInclude.

The tree is a copy. Names and positions are those of the node that each copy was made from.
"""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote
from xml.etree.ElementTree import Element

from oxml_mcp.document.expat_input import too_deep
from oxml_mcp.document.external import File, Unread
from oxml_mcp.document.locations import is_absolute
from oxml_mcp.document.names import Names
from oxml_mcp.document.nodes import XML_BASE, XML_NAMESPACE, Attribute, Node, Text, is_element
from oxml_mcp.document.parsed import ParsedDocument
from oxml_mcp.document.positions import Location, Origin, Positions, Span, TextPositions
from oxml_mcp.document.tokens import normalize_line_ends
from oxml_mcp.document.tree import Document
from oxml_mcp.document.xinclude import Content, Inclusions, include_error
from oxml_mcp.limits import ELEMENT_DEPTH

_XML_LANG = f"{{{XML_NAMESPACE}}}lang"


class _Original(NamedTuple):
    document: Document
    node: Node
    #: The outermost `xi:include` that brought it in.
    include: Element | None


def merge(document: Document, inclusions: Inclusions) -> Document:
    """`document` itself, if nothing could be included."""
    document.lookups |= inclusions.lookups
    if any(inclusion.content for inclusion in inclusions.found.values()):
        return MergedDocument(document, inclusions)
    failed = (
        Unread("xinclude", include.get("href", ""), include, inclusion.failure or "")
        for include, inclusion in inclusions.found.items()
    )
    document.unread = [*document.unread, *failed]
    return document


class MergedDocument(ParsedDocument):
    def __init__(self, document: Document, inclusions: Inclusions) -> None:
        copier = _Copier(inclusions)
        top = copier.copy(document, document.top, None, 0)
        if sum(map(is_element, top)) != 1 or any(
            text.strip() for text in (top.text or "", *(node.tail or "" for node in top))
        ):
            cause = "in place of the root element, exactly one element must be included."
            raise include_error(document, document.root, cause, None)
        top.text = None
        for node in top:
            node.tail = None
        parts = list(inclusions.files)
        super().__init__(document.source, top, [pair for part in parts for pair in part.bindings])
        self.parts = parts
        self.hints = list(dict.fromkeys(hint for part in parts for hint in part.hints))
        self.unread = [
            *dict.fromkeys(each for part in parts for each in part.unread),
            *copier.unread,
        ]
        self.lookups = document.lookups
        self.added_bytes += 2 * inclusions.added_bytes + len(document.text)
        self.names = _MergedNames(self, copier)
        self._copier = copier

    @cached_property
    def positions(self) -> Positions:
        return _MergedPositions(self, self._copier)

    def original(self, element: Element) -> tuple[Document, Element]:
        document, node, _ = self._copier.originals[element]
        assert isinstance(node, Element)
        return document, node


class _Copier:
    def __init__(self, inclusions: Inclusions) -> None:
        self.inclusions = inclusions
        #: For a text that is joined from several, that of the first.
        self.originals: dict[Element | Text, _Original] = {}
        self.joined_texts: set[Text] = set()
        #: The copies that have another parent than their original.
        self.moved: set[Element] = set()
        self.unread: list[Unread] = []
        self._pending: list[str] = []

    def copy(
        self, document: Document, node: Element, include: Element | None, depth: int
    ) -> Element:
        copy = Element(node.tag, dict(node.items()))
        self.originals[copy] = _Original(document, node, include)
        if not isinstance(node.tag, str):
            copy.text = node.text
            return copy
        if depth > ELEMENT_DEPTH:
            raise too_deep()
        self._append(copy, Content(document, node, list(node), True), include, depth)
        self._end_text(copy)
        return copy

    def _append(self, parent: Element, content: Content, outer: Element | None, depth: int) -> None:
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
                    self._append(parent, part, include, depth)
            else:
                self._end_text(parent)
                parent.append(self.copy(document, node, outer, depth + 1))
                if content.parent is not self.originals[parent].node:
                    self._adopt(parent, parent[-1])
            if inclusion and inclusion.failure is not None:
                place = parent if included else parent[-1]
                self.unread.append(
                    Unread("xinclude", node.get("href", ""), place, inclusion.failure)
                )
            if content.with_text and node.tail:
                self._add_text(parent, node.tail, document, Text(node, True), outer)

    def _adopt(self, parent: Element, child: Element) -> None:
        """Keeps its language and links. As in libxml2, only another folder adds `xml:base`."""
        self.moved.add(child)
        if not is_element(child):
            return
        if (language := self._language(child)) not in (None, self._language(parent)):
            child.set(_XML_LANG, language or "")
        outer, inner = (self._base(element) for element in (parent, child))
        if is_absolute(inner) != is_absolute(outer) or "://" in inner:
            child.set(XML_BASE, inner)
        elif posixpath.dirname(inner) != posixpath.dirname(outer):
            child.set(XML_BASE, quote(_relative(inner, posixpath.dirname(outer)), "/"))
        elif child.get(XML_BASE):
            child.set(XML_BASE, posixpath.basename(inner))

    def _language(self, copy: Element) -> str | None:
        """In the file that it comes from."""
        document, node, _ = self.originals[copy]
        element = node if isinstance(node, Element) else None
        while element is not None and element.get(_XML_LANG) is None:
            element = document.parents.get(element)
        return None if element is None else element.get(_XML_LANG)

    def _base(self, copy: Element) -> str:
        document, node, _ = self.originals[copy]
        assert isinstance(node, Element)
        return self.inclusions.base(document, node).name

    def _add_text(
        self, parent: Element, text: str, document: Document, node: Node, include: Element | None
    ) -> None:
        if not self._pending:
            self.originals[_last_text(parent)] = _Original(document, node, include)
        self._pending.append(text)

    def _end_text(self, parent: Element) -> None:
        if self._pending:
            text = _last_text(parent)
            setattr(text.owner, "tail" if text.is_tail else "text", "".join(self._pending) or None)
            if len(self._pending) > 1 or not isinstance(self.originals[text].node, Text):
                self.joined_texts.add(text)
            self._pending.clear()


def _last_text(parent: Element) -> Text:
    return Text(parent[-1], True) if len(parent) else Text(parent, False)


def _relative(path: str, folder: str) -> str:
    steps, start = path.split("/"), folder.split("/") if folder else []
    while start and len(steps) > 1 and steps[0] == start[0]:
        del steps[0], start[0]
    return "/".join([".."] * len(start) + steps)


class _MergedNames(Names):
    def __init__(self, document: MergedDocument, copier: _Copier) -> None:
        self._document = document
        self._moved = copier.moved

    def qualified(self, node: Element | Attribute) -> str:
        if isinstance(node, Attribute):
            part, original = self._document.original(node.owner)
            return part.names.qualified(Attribute(original, node.name))
        part, original = self._document.original(node)
        return part.names.qualified(original)

    def in_scope(self, element: Element) -> Mapping[str, str]:
        part, original = self._document.original(element)
        return part.names.in_scope(original)

    def declared(self, element: Element) -> Mapping[str, str]:
        part, original = self._document.original(element)
        own = part.names.declared(original)
        if element not in self._moved or not is_element(element):
            return own
        parent = self._document.parents[element]
        outer = self.in_scope(parent) if is_element(parent) else {}
        needed = {"": "", **self.in_scope(element)}
        return {prefix: uri for prefix, uri in needed.items() if outer.get(prefix, "") != uri} | {
            **own
        }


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
