"""The bindings of an expression that takes its document's own. `given` ones override them."""

from __future__ import annotations

from collections.abc import Mapping

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import split_name
from oxml_mcp.document.prefixes import own_namespaces


def overridden(own: Mapping[str, str], given: Mapping[str, str]) -> dict[str, str]:
    """An empty URI for the key "" removes the default namespace."""
    return {prefix: uri for prefix, uri in {**own, **given}.items() if prefix or uri}


def bindings_in(document: Document, given: Mapping[str, str]) -> dict[str, str]:
    return overridden(own_namespaces(document), given)


def bindings_for_comparing(
    document: Document, other: Document, given: Mapping[str, str]
) -> dict[str, str]:
    """An expression finds the same nodes in both documents, whatever prefixes each uses."""
    own, others = own_namespaces(document), own_namespaces(other)
    if others.get("") == split_name(document.root.tag)[0]:
        own[""] = others[""]
    return overridden({**others, "": "", **own}, given)
