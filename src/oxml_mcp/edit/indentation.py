"""Reads a document's lines and indentation, so that an edit can follow them."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import islice
from typing import NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.nodes import XML_SPACE, has_text
from oxml_mcp.document.positions import Span
from oxml_mcp.document.tokens import COMMENT
from oxml_mcp.edit.draft import Draft

_REST_OF_LINE = re.compile(r"[ \t]*+(?:\r\n?|\n|\Z)")
_SPACE = re.compile(f"[{SPACE}]*+")
_TRAILING_COMMENTS = re.compile(rf"(?:[ \t]*+{COMMENT})++(?=[ \t]*+[\r\n])", re.DOTALL)
_SAMPLED_PARENTS = 20
_USUAL_STEP = "  "


class Indentation(NamedTuple):
    line_end: str
    indent: str
    #: What each level adds.
    step: str

    @property
    def new_line(self) -> str:
        return self.line_end + self.indent

    def at(self, depth: int) -> str:
        return self.indent + self.step * depth

    def deeper(self) -> Indentation:
        return self._replace(indent=self.at(1))


class Lines:
    def __init__(self, document: Document, line_end: str, draft: Draft) -> None:
        self._document = document
        self._draft = draft
        self._text = document.text
        self._line_end = line_end
        self._may_preserve = "xml:space" in self._text or bool(document.source.doctype.attributes)
        self._has_layout: dict[Element, bool] = {}
        self._mixed_tags: dict[str, bool] = {}

    def indentation(self, offset: int, parent: Element) -> Indentation | None:
        """The indentation of the child at `offset`, if it begins a line whose layout may change."""
        start = self._line_start(offset)
        if start is None or not self.allows_layout(parent):
            return None
        before = self._text[max(start - 2, 0) : start]
        line_end = "\r\n" if before == "\r\n" else before[-1:].lstrip("\ufeff") or self._line_end
        if line_end not in before and line_end not in self._text:
            return None  # the document is one line
        step = _USUAL_STEP if self._step is None else self._step
        return Indentation(line_end, self._text[start:offset], step)

    def indentation_of_empty(self, element: Element) -> Indentation | None:
        """The indentation of a childless element, if its first child should get its own line."""
        if element.tag not in self._mixed_tags:
            namesakes = self._document.by_tag(element.tag)
            self._mixed_tags[element.tag] = any(map(has_text, namesakes))
        if self._mixed_tags[element.tag] or self._preserves_space(element):
            return None
        parent = self._document.parents[element]
        if self._step is None and "\n" not in (element.text or ""):
            return None  # nothing shows that this document is indented
        indentation = self.indentation(self._document.positions.start(element), parent)
        is_prose = (
            indentation and self._document.names.qualified(element) in self._draft.prose_names
        )
        return None if is_prose else indentation

    @property
    def is_indented(self) -> bool:
        return self._step is not None

    def begins_line(self, offset: int) -> bool:
        return self._line_start(offset) is not None

    def past_trailing_comments(self, offset: int) -> int:
        """Comments that end a line are about what stands before them, and stay with it."""
        comments = _TRAILING_COMMENTS.match(self._text, offset)
        return comments.end() if comments else offset

    def space_end(self, offset: int) -> int:
        space = _SPACE.match(self._text, offset)
        assert space  # it may be empty
        return space.end()

    def with_own_lines(self, span: Span, node: Element) -> Span:
        """`span`, widened to whole lines if nothing else is on them."""
        start, rest = self._line_start(span[0]), _REST_OF_LINE.match(self._text, span[1])
        if start is None or not rest:
            return span
        if self._may_preserve and self._preserves_space(self._document.parents[node]):
            return span
        return start, rest.end()

    def space_start(self, offset: int, characters: str = " \t") -> int:
        """Where the run of `characters` that ends at `offset` begins."""
        while offset:
            window = self._text[max(offset - 64, 0) : offset]
            kept = len(window.rstrip(characters))
            offset -= len(window) - kept
            if kept:
                break
        return offset

    def _line_start(self, offset: int) -> int | None:
        """Where the line begins, if it has only indentation before `offset`."""
        start = self.space_start(offset)
        before = self._text[start - 1] if start else "\n"
        return start if before in "\r\n" or (start == 1 and before == "\ufeff") else None

    def allows_layout(self, parent: Element) -> bool:
        if parent not in self._has_layout:
            self._has_layout[parent] = not has_text(parent) and not self._preserves_space(parent)
        return self._has_layout[parent]

    def _preserves_space(self, element: Element | None) -> bool:
        while self._may_preserve and element is not None:
            if setting := element.get(XML_SPACE):
                return setting == "preserve"
            element = self._document.parents.get(element)
        return False

    @cached_property
    def _step(self) -> str | None:
        """What a level adds to the indentation. None if the first elements do not show it."""
        if self._draft.indent_step is None:
            parents = islice(filter(len, self._document.root.iter()), _SAMPLED_PARENTS)
            if steps := [step for step in map(self._own_step, parents) if step is not None]:
                self._draft.indent_step = next(filter(None, steps), "")
        return self._draft.indent_step

    def _own_step(self, parent: Element) -> str | None:
        outer, inner = self._indent(parent), self._indent(parent[0])
        if outer is None or inner is None or not inner.startswith(outer):
            return None
        return inner[len(outer) :]

    def _indent(self, node: Element) -> str | None:
        offset = self._document.positions.start(node)
        start = self._line_start(offset)
        return None if start is None else self._text[start:offset]
