"""Paths that name a record by its key, as in `/project/dependency[artifactId='junit']/version`.

Such a path says which record is meant, and finds it in both documents, where a position may not.
"""

from __future__ import annotations

from collections import Counter
from xml.etree.ElementTree import Element

from oxml_mcp.diff.keys import KeyFinder
from oxml_mcp.document import Document
from oxml_mcp.document.nodes import Attribute, Node, is_element, string_value
from oxml_mcp.document.paths import NameTest, Paths

_LONGEST_KEY = 80


class KeyedPaths:
    def __init__(self, document: Document, finder: KeyFinder) -> None:
        self._document = document
        self._finder = finder
        self._plain = Paths(document)
        self._namesakes: dict[Element, dict[object, dict[Element, int]]] = {}
        self._value_counts: dict[tuple[Element, str, str], Counter[str | None]] = {}

    def path(self, node: Node, name_test: NameTest) -> str:
        steps = []
        while (parent := self._document.parent(node)) is not None:
            if isinstance(node, Attribute):
                steps.append("@" + name_test(node))
            elif isinstance(node, Element) and is_element(node):
                steps.append(name_test(node) + self._predicate(node, parent, name_test))
            else:
                steps.append(self._plain.path(node).rpartition("/")[2])
            node = parent
        return "/" + "/".join(reversed(steps))

    def _predicate(self, element: Element, parent: Element, name_test: NameTest) -> str:
        if parent not in self._namesakes:
            by_tag = self._namesakes[parent] = {}
            for child in parent:
                places = by_tag.setdefault(child.tag, {})
                places[child] = len(places) + 1
        places = self._namesakes[parent][element.tag]
        if len(places) == 1:
            return ""
        key = self._finder.find(element)
        if key is not None and _is_quotable(value := string_value(key)):
            axis, name = ("@", key.name) if isinstance(key, Attribute) else ("", key.tag)
            group = parent, element.tag, axis + name
            if group not in self._value_counts:
                self._value_counts[group] = Counter(
                    [sibling.get(name) for sibling in places]
                    if axis
                    else [string_value(c) for sibling in places for c in sibling if c.tag == name]
                )
            if self._value_counts[group][value] == 1:
                return f"[{axis}{name_test(key)}='{value}']"
        return f"[{places[element]}]"


def _is_quotable(value: str) -> bool:
    return len(value) <= _LONGEST_KEY and "'" not in value and value.isprintable()
