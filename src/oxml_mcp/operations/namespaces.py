"""The bindings of an expression that takes its documents' own. `given` ones override them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import split_name
from oxml_mcp.document.prefixes import own_namespaces, prefixes_for


def bindings_of(document: Document) -> Mapping[str, str]:
    """Its prefixes, and its default namespace under the key ""."""
    if (own := document.indexes.get(own_namespaces)) is None:
        own = document.indexes[own_namespaces] = (
            own_namespaces(document) if document.bindings else {}
        )
    return own


def growing_bindings(documents: Iterable[Document]) -> Iterator[tuple[Mapping[str, str], Document]]:
    """The first document's bindings, and then those with the prefixes that each later one adds."""
    bindings: Mapping[str, str] | None = None
    declarations: dict[tuple[str, str], None] = {}
    for document in documents:
        known = len(declarations)
        declarations |= dict.fromkeys(document.bindings)
        if bindings is None:
            yield (bindings := bindings_of(document)), document
        elif len(declarations) > known:
            prefixes = {key: uri for key, uri in bindings_of(document).items() if key}
            # A merged outline numbers the prefixes that clash, so those are bound too.
            yield (bindings := {**prefixes_for(declarations), **prefixes, **bindings}), document


def overridden(own: Mapping[str, str], given: Mapping[str, str]) -> dict[str, str]:
    """An empty URI for the key "" removes the default namespace."""
    return {prefix: uri for prefix, uri in {**own, **given}.items() if prefix or uri}


def bindings_in(document: Document, given: Mapping[str, str]) -> dict[str, str]:
    return overridden(bindings_of(document), given)


def bindings_for_comparing(
    document: Document, other: Document, given: Mapping[str, str]
) -> dict[str, str]:
    """An expression finds the same nodes in both documents, whatever prefixes each uses."""
    own, others = dict(bindings_of(document)), bindings_of(other)
    if others.get("") == split_name(document.root.tag)[0]:
        own[""] = others[""]
    return overridden({**others, "": "", **own}, given)
