"""Paths that name a record by its key, as in `/project/dependency[artifactId='junit']/version`.

Such a path says which record is meant, and finds it in both documents, where a position may not.
"""

from __future__ import annotations

from collections import Counter
from xml.etree.ElementTree import Element

from oxml_mcp.diff.keys import KeyFinder
from oxml_mcp.document import Document
from oxml_mcp.document.nodes import Attribute, Text, is_element, string_value
from oxml_mcp.document.paths import NameTest, Paths

_LONGEST_KEY = 80


class KeyedPaths(Paths):
    def __init__(self, document: Document, finder: KeyFinder, name_test: NameTest | None) -> None:
        super().__init__(document, name_test)
        self._finder = finder
        self._value_counts: dict[tuple[Element, str, str], Counter[str | None]] = {}

    def _predicate(self, node: Element | Text, parent: Element) -> str:
        if not (isinstance(node, Element) and is_element(node)):
            return super()._predicate(node, parent)
        if (key := self._finder.find(node)) is not None and _is_quotable(
            value := string_value(key)
        ):
            axis, name = ("@", key.name) if isinstance(key, Attribute) else ("", key.tag)
            group = parent, node.tag, axis + name
            if group not in self._value_counts:
                siblings = [child for child in parent if child.tag == node.tag]
                self._value_counts[group] = Counter(
                    [sibling.get(name) for sibling in siblings]
                    if axis
                    else [string_value(c) for sibling in siblings for c in sibling if c.tag == name]
                )
            if self._value_counts[group][value] == 1:
                return f"{axis}{self._name_test(key)}='{value}'"
        return super()._predicate(node, parent)


def _is_quotable(value: str) -> bool:
    return len(value) <= _LONGEST_KEY and "'" not in value and value.isprintable()
