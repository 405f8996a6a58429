"""Changes nodes by XPath, and keeps every other byte. It writes no file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from oxml_mcp.document import Document
from oxml_mcp.document.signature import SIGNATURE_HINT, is_signed
from oxml_mcp.edit import Draft, Edit
from oxml_mcp.errors import OxmlError
from oxml_mcp.operations.context import Context
from oxml_mcp.operations.namespaces import bindings_in, bindings_of, growing_bindings
from oxml_mcp.operations.sources import Documents, Source, each
from oxml_mcp.query import Request as QueryRequest

_UNNAMED = "document.xml"


class Request(NamedTuple):
    edits: Sequence[Edit]
    namespaces: Mapping[str, str] | None = None
    #: Whether `namespaces` only add to each document's own.
    own_namespaces: bool = False
    #: Whether each document is a context of its own, as on the command line.
    one_by_one: bool = False
    #: Whether nothing is edited if a document cannot be read.
    needs_all: bool = False


class Result(NamedTuple):
    drafts: list[Draft]
    #: Those with a signature, which the edits break.
    signed: list[Draft]

    @property
    def changed(self) -> list[Draft]:
        return [draft for draft in self.drafts if draft.is_changed]

    @property
    def changes(self) -> int:
        return sum(draft.changes for draft in self.drafts)


def run(request: Request, documents: Documents, context: Context) -> Result:
    """Applies all the edits in order, or raises EditError."""
    from oxml_mcp.edit.editor import Editor  # slow to import

    read = each(documents, partial(_draft, context=context.as_written()))
    drafts = list({draft.name: draft for draft in read}.values())  # links lead to one file
    if not drafts or (request.needs_all and not isinstance(documents, Source) and documents.errors):
        return Result([], [])
    given, edits = request.namespaces or {}, request.edits
    own: Mapping[str, str] = {}
    if request.own_namespaces and not request.one_by_one:
        trees = [draft.document for draft in drafts]
        *_, (own, _) = growing_bindings(trees)
        if any(bindings_of(tree) != own for tree in trees):
            # An edit may select what an earlier one has made.
            edits = [_for_all(e, own, trees, n > 0, context) for n, e in enumerate(edits)]
    editor = Editor(
        drafts,
        given,
        context.limits,
        resolver=context.resolver,
        store=context.store,
        own_namespaces=partial(bindings_in, given=given) if request.one_by_one else None,
        implicit=own,
    )
    context.hints += editor.apply(edits)
    signed = [draft for draft in drafts if draft.is_changed and is_signed(draft.original)]
    context.hints += [SIGNATURE_HINT] * bool(signed)
    return Result(drafts, signed)


def _for_all(
    edit: Edit, own: Mapping[str, str], trees: list[Document], is_open: bool, context: Context
) -> Edit:
    """The edit with names that fit each document. With `is_open`, any name may occur in any."""
    from oxml_mcp.operations.mixed_namespaces import MixedNamespaces
    from oxml_mcp.query.compiling import compile_query

    value = {"value": edit.value_xpath} if edit.value_xpath else {}
    try:
        query = compile_query(
            QueryRequest(edit.xpath, own, columns=value, limits=context.limits, implicit=own),
            context.compiled,
        )
    except OxmlError:
        return edit  # for the editor to report
    parts = ((tree, is_open) for tree in trees)
    request = MixedNamespaces(query).request_for_all(parts, keeps_bindings=True)
    return replace(edit, xpath=request.xpath, value_xpath=request.columns.get("value"))


def _draft(source: Source, context: Context) -> Draft:
    context.require_xml(source)
    source = context.with_bytes(source)
    context = context.changed(reading=context.reading._replace(format="xml"))  # XHTML in .html
    name = context.patch_name(source.name) if source.name else _UNNAMED
    return Draft(context.tree(source), name, source.saved)
