"""The action delete, which also removes the white space that only separated the node."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.nodes import Attribute, Node, Text
from oxml_mcp.edit.editable import EditableSpans
from oxml_mcp.edit.indentation import Lines
from oxml_mcp.edit.request import Refusal
from oxml_mcp.edit.splices import Splice

_SPACES = re.compile(r"[ \t]*+")


def deletion(document: Document, spans: EditableSpans, node: Node) -> Splice:
    """Just the node's own characters."""
    if node is document.root or node is document.top:
        raise Refusal("The root element cannot be deleted, as a document needs one. Use replace.")
    start, end = spans.span(node)
    if isinstance(node, Attribute):
        spans.check_no_default(node)
    return start, end, ""


def with_layout(text: str, lines: Lines, deleted: Sequence[tuple[Splice, Node]]) -> list[Splice]:
    """Widens the deletions, which are in order and do not overlap."""
    splices: list[Splice] = []
    for group in _groups_on_one_line(text, deleted):
        (start, _, _), node = group[0]
        end = group[-1][0][1]
        if isinstance(node, Element):
            spans = [lines.with_own_lines((start, end), node)]
            if spans[0] == (start, end):
                spans = [splice[:2] for splice, _ in group]
        elif isinstance(node, Text):
            spans = [(start, end)]
        else:
            spans = [_with_separator(text, lines, start, end)]
        for start, end in spans:
            if splices and start <= splices[-1][1]:
                start, end = splices[-1][0], max(end, splices.pop()[1])
            splices.append((start, end, ""))
    if splices and splices[-1][1] == len(text) and text[-1] not in "\r\n":
        # The last line had no line end, so the one that becomes last loses its own.
        start = splices[-1][0]
        line_end = 2 if text.endswith("\r\n", 0, start) else text[start - 1] in "\r\n"
        splices[-1] = start - line_end, len(text), ""
    return splices


def _groups_on_one_line(
    text: str, deleted: Sequence[tuple[Splice, Node]]
) -> Iterator[list[tuple[Splice, Node]]]:
    """Groups neighbours that only spaces separate, since together they may fill a line."""
    group: list[tuple[Splice, Node]] = []
    for splice, node in deleted:
        if group and (
            isinstance(node, Text)
            or isinstance(group[-1][1], Text)
            or not _SPACES.fullmatch(text, group[-1][0][1], splice[0])
        ):
            yield group
            group = []
        group.append((splice, node))
    if group:
        yield group


def _with_separator(text: str, lines: Lines, start: int, end: int) -> tuple[int, int]:
    """An attribute goes with the space before it, unless the next one takes its place on a line."""
    before = lines.space_start(start, SPACE)
    spaces = _SPACES.match(text, end)
    assert spaces  # there may be none
    if text[before:start].strip(" \t") and text[spaces.end()] not in "\r\n/>":
        return start, spaces.end()
    return before, end
