"""Changes nodes by XPath, and keeps every other byte. It writes no file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from oxml_mcp.document.signature import SIGNATURE_HINT, is_signed
from oxml_mcp.edit import Draft, Edit
from oxml_mcp.operations.context import Context
from oxml_mcp.operations.namespaces import bindings_in
from oxml_mcp.operations.sources import Documents, Source, each

_UNNAMED = "document.xml"


class Request(NamedTuple):
    edits: Sequence[Edit]
    namespaces: Mapping[str, str] | None = None
    #: Whether `namespaces` only add to each document's own.
    own_namespaces: bool = False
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
    from oxml_mcp.edit import Editor  # slow to import

    read = each(documents, partial(_draft, context=context.as_written()))
    drafts = list({draft.name: draft for draft in read}.values())  # links lead to one file
    if not drafts or (request.needs_all and not isinstance(documents, Source) and documents.errors):
        return Result([], [])
    given = request.namespaces or {}
    editor = Editor(
        drafts,
        given,
        context.limits,
        resolver=context.resolver,
        store=context.store,
        own_namespaces=partial(bindings_in, given=given) if request.own_namespaces else None,
    )
    context.hints += editor.apply(request.edits)
    signed = [draft for draft in drafts if draft.is_changed and is_signed(draft.original)]
    context.hints += [SIGNATURE_HINT] * bool(signed)
    return Result(drafts, signed)


def _draft(source: Source, context: Context) -> Draft:
    source = context.with_bytes(source)
    name = context.patch_name(source.name) if source.name else _UNNAMED
    return Draft(context.tree(source), name, source.saved)
