"""A tree that was parsed from a text. It is ElementTree's own, with no Python for each node."""

from __future__ import annotations

from functools import cached_property
from operator import itemgetter
from xml.etree.ElementTree import Element

from oxml_mcp.document.names import ParsedNames
from oxml_mcp.document.nodes import XINCLUDE_NAMESPACE, is_element
from oxml_mcp.document.positions import Positions, TextPositions
from oxml_mcp.document.source import Source
from oxml_mcp.document.tree import Document


class ParsedDocument(Document):
    def __init__(self, source: Source, top: Element, declarations: list[tuple[str, str]]) -> None:
        self.source = source
        self.name = source.name
        self.text = source.text
        self.hints = source.hints
        self.top = top
        self.root = next(filter(is_element, top))
        self.bindings = list(dict.fromkeys(declarations))
        self.declares_xinclude = XINCLUDE_NAMESPACE in map(itemgetter(1), self.bindings)
        self.names = ParsedNames(source, self.root, self.bindings, len(declarations))
        dtd = source.doctype.dtd
        self.unread = list(dtd.unread) if dtd else []
        self.added_bytes = source.doctype.added_bytes
        self.indexes = {}
        self.lookups = dict(source.doctype.lookups)

    @cached_property
    def positions(self) -> Positions:
        return TextPositions(self.source, self.tree_nodes, self.order)
