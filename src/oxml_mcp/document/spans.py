"""The parts of a node's markup, read from where the node starts.

`Positions` scans the whole text to find every end. This is quicker when an edit needs only a few.
"""

from __future__ import annotations

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import Text
from oxml_mcp.document.positions import Span
from oxml_mcp.document.tokens import COMMENT, INSTRUCTION, LITERAL, NAME, TEXT_RUN, S
from oxml_mcp.document.tree import Document

_START_TAG = re.compile(
    f"<({NAME})(?:({S}++){NAME}{S}*+={S}*+{LITERAL}())*{S}*+(/?)>",
)
_COMMENT_OR_INSTRUCTION = re.compile(f"{COMMENT}|{INSTRUCTION}", re.DOTALL)


class StartTag(NamedTuple):
    name_end: int
    #: The white space before the last attribute. Empty if there is none.
    last_separator: str
    attributes_end: int
    end: int
    is_empty: bool  # as <a/> is


class Spans:
    """Only for nodes that are written in the document's own text."""

    def __init__(self, document: Document) -> None:
        self._text = document.text
        self._positions = document.positions
        self._ends: dict[Element, int] = {}
        self.start = document.positions.start
        #: No element, comment or instruction comes from an entity or another file.
        self.is_all_written = document.without_includes is document and not any(
            "<" in text for text in document.source.doctype.entities.values()
        )

    def start_tag(self, element: Element) -> StartTag:
        tag = _START_TAG.match(self._text, self.start(element))
        assert tag
        name_end = tag.end(1)
        return StartTag(name_end, tag[2] or "", max(name_end, tag.end(3)), tag.end(), bool(tag[4]))

    def content(self, element: Element) -> Span | None:
        """What stands between the tags. None for an empty-element tag."""
        tag = _START_TAG.match(self._text, self.start(element))
        assert tag
        if tag[4]:
            return None
        if not self.is_all_written:
            return tag.end(), self._text.rindex("<", 0, self._positions.span(element)[1])
        return tag.end(), self._run_end(self.end(element[-1]) if len(element) else tag.end())

    def end(self, node: Element) -> int:
        if not isinstance(node.tag, str):
            markup = _COMMENT_OR_INSTRUCTION.match(self._text, self.start(node))
            assert markup
            return markup.end()
        if node not in self._ends:
            content = self.content(node)
            end = self._text.index(">", content[1]) + 1 if content else self.start_tag(node).end
            self._ends[node] = end
        return self._ends[node]

    def text(self, node: Text) -> Span:
        if not self.is_all_written:
            return self._positions.span(node)
        start = self.end(node.owner) if node.is_tail else self.start_tag(node.owner).end
        return start, self._run_end(start)

    def _run_end(self, start: int) -> int:
        run = TEXT_RUN.match(self._text, start)
        assert run  # it may be empty
        return run.end()
