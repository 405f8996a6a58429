"""Writes names as XPath that means the same in both versions, under the caller's `namespaces`."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import XML_NAMESPACE, Attribute, split_name
from oxml_mcp.document.tree import Document
from oxml_mcp.xpath.vocabulary import Name, Vocabulary


def bound_name(name: Name, namespaces: Mapping[str, str]) -> str | None:
    """The name with a prefix if it needs one. None if `namespaces` has no way to say it."""
    if name.uri == ("" if name.is_attribute else namespaces.get("", "")):
        return name.local
    for prefix, uri in (("xml", XML_NAMESPACE), *namespaces.items()):
        if prefix and uri == name.uri:
            return f"{prefix}:{name.local}"
    return None


def wildcard_test(name: Name, vocabulary: Vocabulary) -> str:
    """A test for the name that needs no binding. It gives the URI only where that matters."""
    condition = f"local-name()='{name.local}'"
    if (
        sum(other.is_attribute == name.is_attribute for other in vocabulary.namesakes(name.local))
        > 1
    ):
        condition += f" and namespace-uri()={_literal(name.uri)}"
    return f"*[{condition}]"


def _literal(text: str) -> str:
    if "'" not in text:
        return f"'{text}'"
    return "concat('" + text.replace("'", "',\"'\",'") + "')"


class NameTests:
    """The `name_test` for `Paths`."""

    def __init__(self, document: Document, namespaces: Mapping[str, str]) -> None:
        self._document = document
        self._namespaces = namespaces
        self._spelled: dict[tuple[str, bool], str] = {}

    def __call__(self, node: Element | Attribute) -> str:
        key = (node.name, True) if isinstance(node, Attribute) else (node.tag, False)
        if key not in self._spelled:
            name = Name(*split_name(key[0]), is_attribute=key[1])
            bound = bound_name(name, self._namespaces)
            self._spelled[key] = bound or wildcard_test(name, self._vocabulary)
        return self._spelled[key]

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self._document)
