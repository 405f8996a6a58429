"""A document's shape: its elements grouped by the names on their way from the root."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.nodes import below, string_value
from oxml_mcp.document.tree import Document


@dataclass(slots=True, eq=False, repr=False)
class Branch:
    tag: str
    parent: Branch | None
    elements: list[Element]

    def attribute_names(self) -> list[str]:
        return list(dict.fromkeys(chain.from_iterable(map(Element.keys, self.elements))))

    def sample(self) -> str:
        """The string value of the first element that has text of its own."""
        for element in self.elements:
            if element.text and element.text.strip(SPACE):
                return string_value(element)
        return ""


def levels(document: Document) -> Iterator[list[Branch]]:
    """The branches at each depth, from the root down, each level in order of first appearance."""
    level = [Branch(document.root.tag, None, [document.root])]
    while level:
        yield level
        level = [child for branch in level for child in _child_branches(branch)]


def _child_branches(branch: Branch) -> list[Branch]:
    by_tag: dict[str, list[Element]] = defaultdict(list)
    for child in below(branch.elements):
        by_tag[child.tag].append(child)
    return [Branch(tag, branch, group) for tag, group in by_tag.items() if isinstance(tag, str)]
