"""Strips white space from the documents that a stylesheet reads (section 4.4.2)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.builder import Builder
from oxml_mcp.document.characters import SPACE, words
from oxml_mcp.document.nodes import XML_SPACE, Node, split_name
from oxml_mcp.document.positions import Location, Positions
from oxml_mcp.limits import UNLIMITED, Limits
from oxml_mcp.xslt.modules import Declaration

# The copy is no larger than a document that was already accepted.
_ANY_SIZE = Limits(output_bytes=UNLIMITED, range_items=UNLIMITED)


class Stripper:
    """`honours_dtd` also strips where a DTD allows no text, as XSLT 2.0's data model does."""

    def __init__(self, declarations: Iterable[Declaration], *, honours_dtd: bool) -> None:
        self._honours_dtd = honours_dtd
        #: For each name test, its rank and whether it strips.
        self._tests: dict[tuple[str | None, str | None], tuple[tuple[int, int, int], bool]] = {}
        for place, (written, level) in enumerate(declarations):
            strips = written.kind == "strip-space"
            for word in words(written.attributes["elements"]):
                test = written.name_test(word, written.inherited.default_namespace)
                rank, other = self._tests.get(test, ((-1,), strips))
                if rank[0] == level.precedence and other != strips and not written.is_compatible:
                    raise written.error("XTSE0270", f"`{word}` is both stripped and preserved")
                self._tests[test] = (level.precedence, -test.count(None), place), strips

    def __call__(self, document: Document) -> Document:
        dtd = document.source.doctype.dtd if self._honours_dtd else None
        declared = dtd.elements.values() if dtd else ()
        textless = {each.name for each in declared if each.content == "children"}
        if not (textless or any(strips for _, strips in self._tests.values())):
            return document
        samples = {each.tag: each for each in document.root.iter() if isinstance(each.tag, str)}
        tags = {
            tag
            for tag, sample in samples.items()
            if self._strips(tag) or document.names.qualified(sample) in textless
        }
        if not any(map(_has_space, _stripped_elements(document.top, tags))):
            return document
        builder = Builder(_ANY_SIZE, document.base_uri)
        builder.copy(document, document.top)
        copy = builder.document
        for element in _stripped_elements(copy.top, tags):
            if element.text and not element.text.strip(SPACE):
                element.text = None
            for child in element:
                if child.tail and not child.tail.strip(SPACE):
                    child.tail = None
        copy.name, copy.source, copy.parts = document.name, document.source, document.parts
        copy.unread = document.unread
        copy.positions = _OriginalPositions(copy, document)
        return copy

    def _strips(self, tag: str) -> bool:
        uri, local = split_name(tag)
        tests = (uri, local), (uri, None), (None, local), (None, None)
        found = [self._tests[test] for test in tests if test in self._tests]
        return bool(found) and max(found)[1]


def _stripped_elements(top: Element, tags: set[str]) -> Iterator[Element]:
    preserved: set[Element] = set()
    for element in top.iter():
        if (space := element.get(XML_SPACE)) in ("preserve", "default"):
            (preserved.update if space == "preserve" else preserved.difference_update)(
                element.iter()
            )
        if element.tag in tags and element not in preserved:
            yield element


def _has_space(element: Element) -> bool:
    texts = element.text, *[child.tail for child in element]
    return any(not text.strip(SPACE) for text in texts if text)


class _OriginalPositions(Positions):
    def __init__(self, copy: Document, original: Document) -> None:
        self._copy, self._document = copy, original

    @cached_property
    def _originals(self) -> dict[Element, Element]:
        return dict(zip(self._copy.tree_nodes, self._document.tree_nodes, strict=True))

    def _original(self, node: Node) -> Node:
        if isinstance(node, Element):
            return self._originals[node]
        return node._replace(owner=self._originals[node.owner])

    def line(self, node: Node) -> int:
        return self._document.positions.line(self._original(node))

    def column(self, node: Node) -> int:
        return self._document.positions.column(self._original(node))

    def locate(self, node: Node) -> Location:
        return self._document.positions.locate(self._original(node))
