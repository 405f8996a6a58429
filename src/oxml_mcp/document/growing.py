"""Follows a tree while it is parsed, to visit each node while it is in the processor's cache."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, filterfalse
from xml.etree.ElementTree import Element

from oxml_mcp.document.expat_input import too_deep
from oxml_mcp.document.nodes import below, is_element
from oxml_mcp.limits import ELEMENT_DEPTH


class GrowingTree:
    def __init__(self, top: Element) -> None:
        self.newest = self._top = top
        #: The top and each last child, which the parser may still add to, with their lengths.
        self._open = {top: 0}

    def catch_up(self) -> Iterator[Element]:
        """Refuses a tree that is too deep. Gives the nodes that were finished since last time."""
        levels: list[list[Element]] = []
        level: list[Element] = []
        for parent, length in self._open.items():
            levels.append(level := below(level) + parent[length:])
        while level and len(levels) <= ELEMENT_DEPTH:
            levels.append(level := below(level))
        # The deepest element may hold a comment.
        if len(levels) > ELEMENT_DEPTH and any(map(is_element, levels[ELEMENT_DEPTH])):
            raise too_deep()
        was_open, self._open, node = self._open, {}, self._top
        while length := self._open.setdefault(node, len(node)):
            node = node[length - 1]
        self.newest = node
        return filterfalse(self._open.__contains__, chain(was_open, *levels))
