"""Where each node stands in the text. Offsets count characters from 0, lines from 1.

A node that comes from an entity stands at the reference, and a defaulted attribute at its tag.
"""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from xml.etree.ElementTree import Element

from oxml_mcp.document import tokens
from oxml_mcp.document.nodes import DOCUMENT, Attribute, Namespace, Node, Text, is_element
from oxml_mcp.document.source import Source
from oxml_mcp.document.tokens import CDATA, COMMENT, INSTRUCTION, REFERENCE, TAG

Span = tuple[int, int]

_MARKUP = f"{COMMENT}|{INSTRUCTION}|{CDATA}|{TAG}"
_TOKEN = re.compile(_MARKUP, re.DOTALL)
_TOKEN_OR_REFERENCE = re.compile(f"{_MARKUP}|{REFERENCE}", re.DOTALL)
_NODE_OPENING = re.compile(f"{COMMENT}|{INSTRUCTION}|<[^/]", re.DOTALL)
_TEXT_RUN = re.compile(f"(?:[^<]++|{CDATA})*+", re.DOTALL)
_LINE_END = re.compile("\r\n?|\n")
_LINE_FEED = re.compile("\n")


class Positions:
    def __init__(
        self, source: Source, tree_nodes: Sequence[Element], order: Mapping[Element, int]
    ) -> None:
        self._text = text = source.text
        self._entities = source.doctype.entities
        self._entity_nodes: dict[str, int] = {}
        self._tree_nodes = tree_nodes
        self._order = order
        self._last_tag: tuple[Element | None, dict[str, Span]] = None, {}
        declaration = tokens.XML_DECLARATION.match(text, source.start)
        start = declaration.end() if declaration else source.start
        #: What comes before the DOCTYPE, and after it.
        self._parts = (start, source.doctype.start), (max(start, source.doctype.end), len(text))

    def line(self, node: Node) -> int:
        return bisect_right(self._line_starts, self.start(node))

    def column(self, node: Node) -> int:
        """From 1. A byte order mark takes none."""
        line_start = self._line_starts[self.line(node) - 1]
        return self.start(node) - (line_start or self._text.startswith("\ufeff")) + 1

    def start(self, node: Node) -> int:
        return self._starts[self._order[node]] if isinstance(node, Element) else self.span(node)[0]

    def span(self, node: Node) -> Span:
        if isinstance(node, Element):
            index = self._order[node]
            return self._starts[index], self._ends[index]
        if isinstance(node, Text):
            tag_start, tag_end = self.span(node.owner) if node.is_tail else self._tag(node.owner)
            if self._text[tag_start] == "&":
                return tag_start, tag_end
            return tag_end, self._run_end(tag_end)
        key = tokens.declaration_name(node.prefix) if isinstance(node, Namespace) else node.name
        return self._attribute_spans(node.owner).get(key) or self._tag(node.owner)

    def node_at(self, offset: int) -> Node:
        """The innermost node that holds the character at `offset`."""
        index = bisect_right(self._starts, offset) - 1
        previous = None  # the last child that ends before the offset
        while index > 0 and self._ends[index] <= offset:
            if previous is None or self._ends[index] >= self._ends[previous]:
                previous = index
            index -= 1
        element = self._tree_nodes[max(index, 0)]
        if not is_element(element):
            return element
        if offset < self._tag(element)[1]:
            for name, (start, end) in self._attribute_spans(element).items():
                if start <= offset < end and not tokens.is_declaration(name):
                    return Attribute(element, name)
            return element
        text = Text(element, False) if previous is None else Text(self._tree_nodes[previous], True)
        exists = text.owner.tail if text.is_tail else element.text
        return text if exists and offset < self.span(text)[1] else element

    @cached_property
    def _starts(self) -> array[int]:
        """Where only "<" can begin a node, one search finds them all, with no Python per node."""
        if self._entities or "<![CDATA[" in self._text:
            return self._scanned[0]
        return array("q", chain([0], map(re.Match.start, self._find(_NODE_OPENING))))

    @cached_property
    def _ends(self) -> array[int]:
        return self._scanned[1]

    def _find(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        return chain.from_iterable(pattern.finditer(self._text, *part) for part in self._parts)

    @cached_property
    def _scanned(self) -> tuple[array[int], array[int]]:
        text = self._text
        starts, ends = array("q", [0]), array("q", [len(text)])
        open_elements: list[int] = []
        for token in self._find(_TOKEN_OR_REFERENCE if self._entities else _TOKEN):
            start, end = token.span()
            second = text[start + 1]
            if second == "/":
                ends[open_elements.pop()] = end
            elif text[start] == "&":
                count = self._nodes_in_entity(token["entity"])
                starts.extend([start] * count)
                ends.extend([end] * count)
            elif second != "!" or text[start + 2] == "-":
                if second not in "!?" and text[end - 2] != "/":
                    open_elements.append(len(starts))
                starts.append(start)
                ends.append(end)
        return starts, ends

    def _nodes_in_entity(self, name: str) -> int:
        if name not in self._entity_nodes:
            count = 0
            for token in _TOKEN_OR_REFERENCE.finditer(self._entities[name]):
                if token["entity"]:
                    count += self._nodes_in_entity(token["entity"])
                elif not token[0].startswith(("</", "<![")):
                    count += 1
            self._entity_nodes[name] = count
        return self._entity_nodes[name]

    def _tag(self, element: Element) -> Span:
        tag = element.tag != DOCUMENT and tokens.TAG_PATTERN.match(self._text, self.start(element))
        return tag.span() if tag else self.span(element)

    def _run_end(self, start: int) -> int:
        run = _TEXT_RUN.match(self._text, start)
        assert run  # it may be empty
        return run.end()

    def _attribute_spans(self, element: Element) -> dict[str, Span]:
        """By name in the tree, and by name as written for declarations."""
        if self._last_tag[0] is not element:
            names = iter(element.keys())  # in the order written, before any defaults
            self._last_tag = (
                element,
                {
                    written[1] if tokens.is_declaration(written[1]) else next(names): written.span()
                    for written in tokens.ATTRIBUTE.finditer(self._text, *self._tag(element))
                },
            )
        return self._last_tag[1]

    @cached_property
    def _line_starts(self) -> array[int]:
        starts = array("q", [0])
        line_end = _LINE_END if "\r" in self._text else _LINE_FEED  # a literal is quicker to find
        starts.extend(map(re.Match.end, line_end.finditer(self._text)))
        return starts
