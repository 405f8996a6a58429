"""The constraints of Namespaces in XML 1.0 on one start tag that is about to be written."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeAlias

from oxml_mcp.document.nodes import XML_NAMESPACE, XMLNS_NAMESPACE
from oxml_mcp.document.qnames import split_qname
from oxml_mcp.errors import TransformError, truncate

#: Prefix to URI.
Scope: TypeAlias = Mapping[str, str]

ROOT_SCOPE: Scope = {"xml": XML_NAMESPACE}


def split_qualified(name: str) -> tuple[str, str]:
    if not (parts := split_qname(name)):
        raise TransformError(
            f'"{truncate(name)}" is no XML name. A name starts with a letter or `_`, '
            "and has no spaces or signs other than `-`, `_`, `.` and a prefix's `:`"
        )
    return parts


def check_declaration(prefix: str, uri: str) -> None:
    """`prefix` is "" for the default namespace."""
    if prefix == "xmlns" or uri == XMLNS_NAMESPACE:
        raise TransformError("the prefix xmlns and its namespace cannot be declared")
    if (prefix == "xml") != (uri == XML_NAMESPACE):
        raise TransformError(f"the prefix xml and {XML_NAMESPACE} belong to each other alone")
    if prefix and not uri:
        raise TransformError(f'the prefix "{truncate(prefix)}" needs a namespace that is not empty')


def resolve_prefix(prefix: str, scope: Scope) -> str:
    if prefix not in scope:
        raise TransformError(
            f'the prefix "{truncate(prefix)}" is not declared. '
            f'Add "@xmlns:{truncate(prefix)}" with its URI to this element or to one above it'
        )
    return scope[prefix]
