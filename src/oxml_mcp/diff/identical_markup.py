"""A fast path: siblings that are written with the same characters need no closer look.

Two versions of a file share most of their text, so few nodes are ever fingerprinted.
"""

from __future__ import annotations

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from oxml_mcp.diff.content import Child
from oxml_mcp.diff.matching import Matching
from oxml_mcp.document import Document
from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.spans import Spans


class IdenticalMarkup:
    def __init__(self, document: Document, other: Document) -> None:
        self._documents = document, other
        self._spans = Spans(document), Spans(other)

    @staticmethod
    def can_decide(document: Document, other: Document) -> bool:
        """Whether the same characters make the same nodes in both documents."""
        doctypes = document.source.doctype, other.source.doctype
        return (
            "html" not in (document.read_as, other.read_as)
            and Spans(document).is_all_written
            and Spans(other).is_all_written
            and doctypes[0].entities == doctypes[1].entities
            and doctypes[0].attributes == doctypes[1].attributes
        )

    def pair(self, matching: Matching, old: Element, new: Element) -> list[int]:
        """Pairs the children of `old` and `new` that are written alike, and gives the new ones."""
        document, other = self._documents
        if old is document.top or document.names.in_scope(old) != other.names.in_scope(new):
            return []
        sources = {
            matching.old: _sources(document.text, self._spans[0], old, matching.old.children),
            matching.new: _sources(other.text, self._spans[1], new, matching.new.children),
        }
        return matching.pair_unique(lambda side, index: sources[side][index])


def _sources(
    text: str, spans: Spans, parent: Element, children: Sequence[Child]
) -> list[str | None]:
    """Each child's markup, up to its next sibling: starts are much quicker to find than ends."""
    if not len(parent):
        return [None] * len(children)
    starts = list(map(spans.start, parent))
    ends = [*starts[1:], spans.end(parent[-1])]
    written = [text[start:end].rstrip(SPACE) for start, end in zip(starts, ends, strict=True)]
    return list(map(dict[Child, str](zip(parent, written, strict=True)).get, children))
