"""Makes a growing tree smaller, by letting equal runs of text share one string.

ElementTree keeps each line break with its indentation as a list of strings, which in a file of
records takes more memory than the elements do.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain
from xml.etree.ElementTree import Element


class Compactor:
    def __init__(self, top: Element) -> None:
        self._top = top
        #: For each element that is still open, how many of its children are done.
        self._done: dict[Element, int] = {}

    def catch_up(self) -> None:
        """Compacts the new nodes, except each last child, which the parser may still add to."""
        done, parent = {}, self._top
        while len(parent):
            finished = parent[self._done.get(parent, 0) : -1]
            _share_texts(chain.from_iterable(map(Element.iter, finished)))
            done[parent] = len(parent) - 1
            parent = parent[-1]
        self._done = done


def _share_texts(nodes: Iterable[Element]) -> None:
    share = dict[str | None, str | None]().setdefault
    for node in nodes:
        text, tail = node.text, node.tail
        node.text, node.tail = share(text, text), share(tail, tail)
