"""Makes a growing tree smaller, by letting equal runs of text share one string.

ElementTree keeps each line break with its indentation as a list of strings, which in a file of
records takes more memory than the elements do.
"""

from __future__ import annotations

from collections.abc import Iterable
from xml.etree.ElementTree import Element


def share_texts(nodes: Iterable[Element]) -> None:
    """Only for nodes whose text and tail the parser has finished."""
    share = dict[str | None, str | None]().setdefault
    for node in nodes:
        text, tail = node.text, node.tail
        node.text, node.tail = share(text, text), share(tail, tail)
