"""Where each node stands. Offsets count characters from 0, and lines and columns from 1.

A span is always in the document's own text: a node from an entity has the reference's, and a
defaulted attribute its tag's. A line is in the file that holds the node, which `file` names.
"""

from __future__ import annotations

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, filterfalse
from operator import attrgetter
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document import tokens
from oxml_mcp.document.external import File
from oxml_mcp.document.nodes import Attribute, Namespace, Node, Text, is_element
from oxml_mcp.document.source import Source
from oxml_mcp.document.tokens import CDATA, COMMENT, INSTRUCTION, REFERENCE, TAG, TEXT_RUN
from oxml_mcp.lazy import regex

Span = tuple[int, int]
#: "document" and "file" mean that the node's location holds exactly its own markup.
Origin = Literal["document", "file", "entity", "default"]

_MARKUP = f"{COMMENT}|{INSTRUCTION}|{CDATA}|{TAG}"
_TOKEN = regex(_MARKUP, re.DOTALL)
_TOKEN_OR_REFERENCE = regex(f"{_MARKUP}|{REFERENCE}", re.DOTALL)
_NODE_OPENING = regex(f"{COMMENT}|{INSTRUCTION}|{CDATA}(?P<text>)|<[^/]", re.DOTALL)
_TEXT_DECLARATION = regex(f"\ufeff?(?:{tokens.XML_DECLARATION.pattern})?")
_LINE_END = regex("\r\n?|\n")
_LINE_FEED = regex("\n")


class Location(NamedTuple):
    #: None for the document's own text.
    file: File | None
    start: int
    end: int


class _Layout:
    """The spans of the elements, comments and instructions in one text: a document or an entity."""

    def __init__(
        self, text: str, parts: Iterable[Span], entity: Callable[[str], _Layout] | None
    ) -> None:
        self.text = text
        self._parts = parts
        self._entity = entity

    @cached_property
    def starts(self) -> array[int]:
        """Where only "<" can begin a node, one search finds them all, with no Python per node."""
        if self._entity:
            return self._scanned[0]
        openings = self.find(_NODE_OPENING)
        if "<![CDATA[" in self.text:
            openings = filterfalse(attrgetter("lastgroup"), openings)
        return array("q", map(re.Match.start, openings))

    @cached_property
    def ends(self) -> array[int]:
        return self._scanned[1]

    def find(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        return chain.from_iterable(pattern.finditer(self.text, *part) for part in self._parts)

    @cached_property
    def _scanned(self) -> tuple[array[int], array[int]]:
        text = self.text
        starts, ends = array("q"), array("q")
        open_elements: list[int] = []
        for token in self.find(_TOKEN_OR_REFERENCE if self._entity else _TOKEN):
            start, end = token.span()
            second = text[start + 1]
            if second == "/":
                ends[open_elements.pop()] = end
            elif text[start] == "&" and self._entity:
                count = len(self._entity(token["entity"]).starts)
                starts.extend([start] * count)
                ends.extend([end] * count)
            elif second != "!" or text[start + 2] == "-":
                if second not in "!?" and text[end - 2] != "/":
                    open_elements.append(len(starts))
                starts.append(start)
                ends.append(end)
        return starts, ends


class Positions:
    def file(self, node: Node) -> str | None:
        """The name of the other file that holds the node. None for the document itself."""
        file = self.locate(node).file
        return file.name if file else None

    def line(self, node: Node) -> int:
        """0 for a node that was built with no place."""
        raise NotImplementedError

    def column(self, node: Node) -> int:
        """A byte order mark takes none."""
        raise NotImplementedError

    def start(self, node: Node) -> int:
        return self.span(node)[0]

    def span(self, node: Node) -> Span:
        raise NotImplementedError

    def locate(self, node: Node) -> Location:
        """The node's span in the file that holds it."""
        raise NotImplementedError

    def origin(self, node: Node) -> Origin:
        raise NotImplementedError

    def node_at(self, offset: int) -> Node:
        """The innermost node that holds the character at `offset` in the document's own text."""
        raise NotImplementedError


class TextPositions(Positions):
    """Found by scanning the XML text that the tree was parsed from."""

    def __init__(
        self, source: Source, tree_nodes: Sequence[Element], order: Mapping[Element, int]
    ) -> None:
        self._text = text = source.text
        self._doctype = doctype = source.doctype
        self._has_files = bool(doctype.files)
        self._tree_nodes = tree_nodes
        self._order = order
        declaration = tokens.XML_DECLARATION.match(text, source.start)
        start = declaration.end() if declaration else source.start
        around_doctype = (start, doctype.start), (max(start, doctype.end), len(text))
        self._layout = _Layout(text, around_doctype, self._entity if doctype.entities else None)
        self._entity_layouts: dict[str, _Layout] = {}
        self._file_lines: dict[File, array[int]] = {}
        self._last_tag: tuple[object, dict[str, Span]] = None, {}

    def file(self, node: Node) -> str | None:
        return super().file(node) if self._has_files else None

    def line(self, node: Node) -> int:
        if isinstance(node, Element) and not self._has_files:  # the common case, kept short
            index = self._order[node]
            return bisect_right(self._own_lines, self._layout.starts[index - 1]) if index else 1
        file, start, _ = self.locate(node)
        return bisect_right(self._lines(file), start)

    def column(self, node: Node) -> int:
        file, start = self.locate(node)[:2] if self._has_files else (None, self.start(node))
        text = file.text if file else self._text
        line_start = self._lines(file)[self.line(node) - 1]
        return start - (line_start or text.startswith("\ufeff")) + 1

    def start(self, node: Node) -> int:
        if isinstance(node, Element):
            index = self._order[node]
            return self._layout.starts[index - 1] if index else 0
        return self.span(node)[0]

    def span(self, node: Node) -> Span:
        index = self._order[_owner(node)] - 1
        if index < 0:
            return 0, len(self._text)
        return self._span_in(self._layout, index, node)

    def locate(self, node: Node) -> Location:
        layout, index, file = self._layout, self._order[_owner(node)] - 1, None
        if index < 0 or not self._has_files:
            return Location(None, *self.span(node))
        found = layout, index
        while layout.text[start := layout.starts[index]] == "&":
            name = layout.text[start + 1 : layout.ends[index] - 1]
            index -= bisect_left(layout.starts, start)
            layout = self._entity(name)
            if name in self._doctype.files:
                file, found = self._doctype.files[name], (layout, index)
        return Location(file, *self._span_in(*found, node))

    def origin(self, node: Node) -> Origin:
        file, start, end = self.locate(node)
        text = file.text if file else self._text
        if isinstance(node, Text):
            is_cut = end == len(text) or self._holds_markup(text, start, end)
            return "entity" if is_cut else "file" if file else "document"
        if text[start] == "&":
            return "entity"
        if text[start] == "<" and not isinstance(node, Element):
            return "default"
        return "file" if file else "document"

    def node_at(self, offset: int) -> Node:
        ends = self._layout.ends
        index = bisect_right(self._layout.starts, offset) - 1
        previous = None  # the last child that ends before the offset
        while index >= 0 and ends[index] <= offset:
            if previous is None or ends[index] >= ends[previous]:
                previous = index
            index -= 1
        element = self._tree_nodes[index + 1]
        if not is_element(element):
            return element
        if offset < _tag(self._layout, index)[1]:
            for name, (start, end) in self._attribute_spans(self._layout, index, element).items():
                if start <= offset < end and not tokens.is_declaration(name):
                    return Attribute(element, name)
            return element
        text = Text(element, False)
        if previous is not None:
            text = Text(self._tree_nodes[previous + 1], True)
        exists = text.owner.tail if text.is_tail else element.text
        return text if exists and offset < self.span(text)[1] else element

    def _span_in(self, layout: _Layout, index: int, node: Node) -> Span:
        """`index` is that of the node, or of its owner."""
        if isinstance(node, Element) or layout.text[layout.starts[index]] == "&":
            return layout.starts[index], layout.ends[index]
        if isinstance(node, Text):
            start = layout.ends[index] if node.is_tail else _tag(layout, index)[1]
            run = TEXT_RUN.match(layout.text, start)
            assert run  # it may be empty
            return run.span()
        key = tokens.declaration_name(node.prefix) if isinstance(node, Namespace) else node.name
        return self._attribute_spans(layout, index, node.owner).get(key) or _tag(layout, index)

    def _attribute_spans(self, layout: _Layout, index: int, element: Element) -> dict[str, Span]:
        """By name in the tree, and by name as written for declarations."""
        if self._last_tag[0] != (layout, index):
            names = iter(element.keys())  # in the order written, before any defaults
            spans = {
                written[1] if tokens.is_declaration(written[1]) else next(names): written.span()
                for written in tokens.ATTRIBUTE.finditer(layout.text, *_tag(layout, index))
            }
            self._last_tag = (layout, index), spans
        return self._last_tag[1]

    def _holds_markup(self, text: str, start: int, end: int) -> bool:
        return any(
            token["entity"] and self._entity(token["entity"]).starts
            for token in _TOKEN_OR_REFERENCE.finditer(text, start, end)
        )

    def _entity(self, name: str) -> _Layout:
        if name not in self._entity_layouts:
            text, start = self._doctype.entities[name], 0
            if file := self._doctype.files.get(name):
                declaration = _TEXT_DECLARATION.match(file.text)
                assert declaration  # it may be empty
                text, start = file.text, declaration.end()
            self._entity_layouts[name] = _Layout(text, [(start, len(text))], self._entity)
        return self._entity_layouts[name]

    @cached_property
    def _own_lines(self) -> array[int]:
        return line_starts(self._text)

    def _lines(self, file: File | None) -> array[int]:
        if file and file not in self._file_lines:
            self._file_lines[file] = line_starts(file.text)
        return self._file_lines[file] if file else self._own_lines


def line_starts(text: str) -> array[int]:
    line_end = _LINE_END if "\r" in text else _LINE_FEED  # a literal is quicker to find
    return array("q", chain([0], map(re.Match.end, line_end.finditer(text))))


def _owner(node: Node) -> Element:
    return node if isinstance(node, Element) else node.owner


def _tag(layout: _Layout, index: int) -> Span:
    tag = tokens.TAG_PATTERN.match(layout.text, layout.starts[index])
    return tag.span() if tag else (layout.starts[index], layout.ends[index])
