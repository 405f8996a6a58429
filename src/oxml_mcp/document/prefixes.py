"""A prefix for each of a document's namespaces, ready to use in an expression."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import count

from oxml_mcp.document.nodes import XML_NAMESPACE, is_element, split_name
from oxml_mcp.document.tree import Document

# XPath 3.1 binds these, so a made-up prefix must not hide one.
_RESERVED = frozenset({"xs", "fn", "math", "map", "array", "err"})
_URI_NOISE = frozenset({"http", "https", "www", "urn", "org", "com", "net", "ns", "xsd", "schema"})
_LONGEST_MADE_UP = 8


def suggested_prefixes(document: Document) -> dict[str, str]:
    """Prefix to URI. The document's own prefixes are kept, the first binding of each.

    A namespace left without one, as a default namespace is, gets a short made-up prefix.
    """
    return prefixes_for(document.bindings)


def prefixes_for(declarations: Iterable[tuple[str, str]]) -> dict[str, str]:
    """As `suggested_prefixes`, for the (prefix, URI) pairs of any number of documents."""
    bindings = [(prefix, uri) for prefix, uri in declarations if uri not in ("", XML_NAMESPACE)]
    prefixes: dict[str, str] = {}
    for prefix, uri in bindings:
        if prefix:
            prefixes.setdefault(prefix, uri)
    named = set(prefixes.values())
    numbers = count(2)
    for prefix, uri in bindings:
        if uri not in named:
            stem = made_up = prefix or _stem(uri)
            while made_up in prefixes or made_up in _RESERVED:
                made_up = f"{stem}{next(numbers)}"
            prefixes[made_up] = uri
            named.add(uri)
    return prefixes


def default_namespace(document: Document) -> str:
    """What an unprefixed name means on hosts that bind a document's own namespaces.

    It is the root's default namespace. If the root has none, it is the first one declared, as in
    the payload of a SOAP envelope, unless that would hide elements that are in no namespace.
    """
    if default := document.names.in_scope(document.root).get(""):
        return default
    inner = next((uri for prefix, uri in document.bindings if uri and not prefix), "")
    tags = {node.tag for node in document.root.iter() if is_element(node)} if inner else ()
    return inner if all(split_name(tag)[0] for tag in tags) else ""


def own_namespaces(*documents: Document) -> dict[str, str]:
    """The suggested prefixes, after the key "" if the documents agree on a default namespace."""
    defaults = set(map(default_namespace, documents))
    prefixes = prefixes_for(binding for document in documents for binding in document.bindings)
    return (
        {"": default, **prefixes}
        if len(defaults) == 1 and (default := defaults.pop())
        else prefixes
    )


def _stem(uri: str) -> str:
    """The URI's last word, such as `atom` or `pom`, or its initial if that is long."""
    words = re.findall("[a-z]{2,}", uri.lower())
    telling = [word for word in words if word not in _URI_NOISE and not word.startswith("xml")]
    word = telling[-1] if telling else "d"
    return word if len(word) <= _LONGEST_MADE_UP else word[0]
