"""Finds the attribute or child that identifies an element among its siblings."""

from __future__ import annotations

from collections.abc import Collection
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import Attribute, Node, split_name

#: The surest first. Any other name that ends as an identifier's does comes after these.
_KEY_NAMES = (
    *("id", "key", "guid", "uuid", "artifactid", "name", "sku", "isbn", "code", "include"),
    *("ref", "loc", "path", "href"),
)
_KEY_ENDINGS = ("Id", "ID", "_id", "-id", "Key", "_key", "-key", "-name", "Code")
_NO_KEY = len(_KEY_NAMES) + 1


class KeyFinder:
    def __init__(self, ignored: Collection[Node] = ()) -> None:
        self._ignored = ignored
        self._ranks: dict[object, int] = {}

    def find(self, element: Element) -> Attribute | Element | None:
        best = _NO_KEY
        found: Attribute | Element | None = None
        for name, _ in element.items():
            if (rank := self._rank(name)) < best and Attribute(element, name) not in self._ignored:
                best, found = rank, Attribute(element, name)
        for child in element if best else ():
            rank = self._rank(child.tag)
            if rank < best and child.text and not len(child) and child not in self._ignored:
                best, found = rank, child
        return found

    def _rank(self, name: object) -> int:
        if name not in self._ranks:
            local = split_name(name)[1] if isinstance(name, str) else ""
            if local.lower() in _KEY_NAMES:
                self._ranks[name] = _KEY_NAMES.index(local.lower())
            else:
                self._ranks[name] = len(_KEY_NAMES) if local.endswith(_KEY_ENDINGS) else _NO_KEY
        return self._ranks[name]
