"""Writes a new name with the prefixes that are in force where it lands."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import XML_NAMESPACE, join_name
from oxml_mcp.document.prefixes import suggested_prefixes
from oxml_mcp.document.qnames import free_prefix, split_qname
from oxml_mcp.edit.escaping import Escaper
from oxml_mcp.edit.request import Refusal
from oxml_mcp.errors import truncate
from oxml_mcp.remedies import Remedy


class Name(NamedTuple):
    written: str
    #: As `{uri}local`.
    expanded: str
    #: The prefix and URI that the tag must declare for it.
    binding: tuple[str, str] | None = None


class Naming:
    """A prefix means what `namespaces` says, or else what it means in the document there."""

    def __init__(self, document: Document, namespaces: Mapping[str, str], escaper: Escaper) -> None:
        self._document = document
        self._namespaces = namespaces
        self._escaper = escaper
        self._parts: dict[str, tuple[str, str]] = {}

    def qualify(self, name: str, scope: Mapping[str, str], *, is_attribute: bool) -> Name:
        prefix, local = self.split(name)
        if not prefix:
            return Name(name, name if is_attribute else join_name(scope.get("", ""), name))
        if prefix == "xml":
            return Name(name, join_name(XML_NAMESPACE, local))
        uri = self._namespaces.get(prefix) or scope.get(prefix)
        if not uri:
            raise self._unbound(prefix)
        expanded = join_name(uri, local)
        for known in (prefix, *scope):
            if scope.get(known) == uri and (known or not is_attribute):
                return Name(f"{known}:{local}" if known else local, expanded)
        # Rebinding a prefix would change what it means in the rest of the element.
        free = free_prefix(prefix, scope.__contains__)
        return Name(f"{free}:{local}", expanded, (free, uri))

    def split(self, name: str) -> tuple[str, str]:
        """The prefix and the local part of a name that the document can hold."""
        if name not in self._parts:
            if not (parts := split_qname(name)):
                raise Refusal(f'"{truncate(name)}" is not an XML name.')
            self._escaper.verbatim(name, "A name")
            self._parts[name] = parts
        return self._parts[name]

    def declaration(self, name: Name) -> str:
        """What to add to the tag that has this name, if anything."""
        if not name.binding:
            return ""
        prefix, uri = name.binding
        return f' xmlns:{prefix}="' + self._escaper.attribute(uri, '"') + '"'

    def _unbound(self, prefix: str) -> Refusal:
        cause = f"The prefix `{truncate(prefix)}` is not declared at that place."
        if uri := suggested_prefixes(self._document).get(prefix):
            return Refusal(cause, Remedy(namespaces={**self._namespaces, prefix: uri}))
        return Refusal(cause, Remedy("Bind it with {namespaces}, and it will be declared."))
