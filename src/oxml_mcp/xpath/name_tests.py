"""Writes names as XPath that means the same in both versions, under the caller's `namespaces`."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import XML_NAMESPACE, Attribute, split_name
from oxml_mcp.document.tree import Document
from oxml_mcp.xpath.vocabulary import Name, Vocabulary


class Prefixes:
    """The reverse of `namespaces`: the first prefix of each URI."""

    def __init__(self, namespaces: Mapping[str, str]) -> None:
        self._default = namespaces.get("", "")
        self._by_uri = {uri: prefix for prefix, uri in reversed(list(namespaces.items())) if prefix}
        self._by_uri[XML_NAMESPACE] = "xml"

    def qualified(self, name: Name) -> str | None:
        """The name with a prefix if it needs one. None if `namespaces` has no way to say it."""
        if name.uri == ("" if name.is_attribute else self._default):
            return name.local
        prefix = self._by_uri.get(name.uri)
        return prefix and f"{prefix}:{name.local}"


def wildcard_test(name: Name, vocabulary: Vocabulary) -> str:
    """A test for the name that needs no binding. It gives the URI only where that matters."""
    condition = f"local-name()='{name.local}'"
    if vocabulary.is_ambiguous(name):
        condition += f" and namespace-uri()={string_literal(name.uri)}"
    return f"*[{condition}]"


def string_literal(text: str) -> str:
    if "'" not in text:
        return f"'{text}'"
    if '"' not in text:
        return f'"{text}"'
    return "concat('" + text.replace("'", "',\"'\",'") + "')"


class NameTests:
    """The `name_test` for `Paths`."""

    def __init__(self, document: Document, namespaces: Mapping[str, str]) -> None:
        self._document = document
        self._prefixes = Prefixes(namespaces)
        self._tests: dict[tuple[str, bool], str] = {}

    def __call__(self, node: Element | Attribute) -> str:
        key = (node.name, True) if isinstance(node, Attribute) else (node.tag, False)
        if key not in self._tests:
            name = Name(*split_name(key[0]), is_attribute=key[1])
            bound = self._prefixes.qualified(name)
            self._tests[key] = bound or wildcard_test(name, self._vocabulary)
        return self._tests[key]

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self._document)
