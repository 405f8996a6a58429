"""Where a section's nodes are in the whole file: their lines, and the numbers in their paths."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import Node, children
from oxml_mcp.document.paths import sibling_kind
from oxml_mcp.document.sections import Section
from oxml_mcp.errors import line_and_column


class Origin:
    def __init__(self, section: Section, earlier: dict[Element, Counter[str]]) -> None:
        self._section = section
        #: For each element that is split, how many children of each kind earlier sections had.
        self.earlier = earlier

    def line(self, document: Document, node: Node) -> int:
        line, start = document.positions.line(node), document.positions.span(node)[0]
        if document.positions.file(node):
            return line
        if start < len(self._context):
            return self._section.place_in_file(start).line
        return line + self._lines_left_out

    @cached_property
    def _context(self) -> str:
        return self._section.prolog + "".join(tag.text for tag in self._section.reopened)

    @cached_property
    def _lines_left_out(self) -> int:
        return self._section.place.line - line_and_column(self._context, len(self._context))[0]


def origin_of(document: Document) -> Origin | None:
    """None for a whole document."""
    return document.indexes.get(Origin)


def with_origins(
    sections: Iterable[tuple[Section, Document]],
) -> Iterator[tuple[Section, Document]]:
    carried: list[Counter[str]] = []
    for section, document in sections:
        if section.reopened or section.still_open:
            reopened = _outer_elements(document.root, 0, len(section.reopened))
            still_open = _outer_elements(document.root, -1, len(section.still_open))
            earlier = {element: Counter[str]() for element in (document.top, *still_open)}
            earlier.update(zip(reopened, carried, strict=True))
            document.indexes[Origin] = Origin(section, earlier)
            # A child that is still open comes again in the next section, and is counted there.
            carried = [
                earlier[parent]
                + Counter(sibling_kind(child) for child in children(parent) if child is not inner)
                for parent, inner in zip(still_open, [*still_open[1:], None], strict=False)
            ]
        yield section, document


def _outer_elements(root: Element, index: int, length: int) -> list[Element]:
    """The root, its first or last child, that one's, and so on."""
    elements = [root][:length]
    while len(elements) < length:
        elements.append(elements[-1][index])
    return elements
