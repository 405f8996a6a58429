"""Which names a wildcard admits."""

from __future__ import annotations

from collections.abc import Container
from typing import Any

from xmlschema.validators import Xsd11AnyAttribute, XsdAnyAttribute

from oxml_mcp.document.nodes import split_name
from oxml_mcp.errors import format_list
from oxml_mcp.validation.xsd.names import BUILT_IN_NAMESPACES, format_namespace


def admits(wildcard: Any, name: str, siblings: Container[str] = ()) -> bool:
    """`siblings` are the names that the wildcard's content model declares."""
    excluded = wildcard.not_qname
    return (
        _admits_namespace(wildcard, split_name(name)[0])
        and name not in excluded
        and not ("##defined" in excluded and _is_defined(wildcard, name))
        and not ("##definedSibling" in excluded and name in siblings)
    )


def _is_defined(wildcard: Any, name: str) -> bool:
    """What is built in, such as xml:lang, counts only where it is imported."""
    maps, uri = wildcard.maps, split_name(name)[0]
    defined = maps.attributes if isinstance(wildcard, XsdAnyAttribute) else maps.elements
    return name in defined and (
        uri not in BUILT_IN_NAMESPACES or uri in wildcard.schema.imported_namespaces
    )


def describe(wildcard: Any) -> str:
    """Such as `an element in the namespace "urn:a"`."""
    if excluded := _excluded_namespaces(wildcard):
        named = [format_namespace(uri) for uri in sorted(excluded) if uri]
        return (
            f"an element outside {format_list(named, 'and')}" if named else "a namespaced element"
        )
    if "##any" in wildcard.namespace:
        return "any element"
    return f"an element in {format_list(map(format_namespace, sorted(wildcard.namespace)), 'or')}"


def _admits_namespace(wildcard: Any, uri: str) -> bool:
    # xmlschema's own answer is always yes for the xsi namespace.
    if excluded := _excluded_namespaces(wildcard):
        return uri not in excluded
    return "##any" in wildcard.namespace or uri in wildcard.namespace


def _excluded_namespaces(wildcard: Any) -> set[str]:
    if "##other" in wildcard.namespace:
        return {"", wildcard.target_namespace}
    return set(wildcard.not_namespace)


class AnyAttribute(Xsd11AnyAttribute):
    """Holds `##other` as the namespaces that it excludes, so that it combines across schemas."""

    def _parse(self) -> None:
        super()._parse()
        if "##other" in self.namespace:
            self.not_namespace, self.namespace = _excluded_namespaces(self), set()

    def is_matching(self, name: str | None, *_: Any, **__: Any) -> bool:
        return name is not None and admits(self, name)

    def union(self, other: Any) -> None:
        excluded = {
            name
            for one, another in ((self, other), (other, self))
            for name in one.not_qname
            if name in another.not_qname or not (name == "##defined" or admits(another, name))
        }
        super().union(other)
        self.not_qname = excluded
