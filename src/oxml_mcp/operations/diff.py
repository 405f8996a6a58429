"""Compares two documents by meaning."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from oxml_mcp.diff import Result, compare
from oxml_mcp.document import Document
from oxml_mcp.operations.context import Context, Json
from oxml_mcp.operations.namespaces import bindings_for_comparing


class Request(NamedTuple):
    namespaces: Mapping[str, str] | None = None
    #: Whether `namespaces` only add to each document's own.
    own_namespaces: bool = False
    ignore: Sequence[str] = ()
    keys: Sequence[str] = ()
    ignore_order: bool = False


def run(request: Request, document: Document, other: Document, context: Context) -> Result:
    """The host reads each side with `context.tree`, so that it can say which one is at fault."""
    namespaces = others = request.namespaces or {}
    if request.own_namespaces:
        others = bindings_for_comparing(other, document, namespaces)
        namespaces = bindings_for_comparing(document, other, namespaces)
    result = compare(
        document,
        other,
        namespaces,
        context.limits,
        other_namespaces=others,
        ignore=list(filter(None, request.ignore)),
        keys=list(filter(None, request.keys)),
        ignore_order=request.ignore_order,
    )
    context.hints += result.hints
    return result


def to_json(result: Result) -> Json:
    """Without the changes, which a host may page."""
    return {"equal": not result.differences, "change_count": len(result.differences)}
