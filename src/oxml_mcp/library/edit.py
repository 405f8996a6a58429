"""Edits by XPath that keep every other byte."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from oxml_mcp.document.decoding import decode_file, encode_as_declared
from oxml_mcp.document.resolver import Resolver
from oxml_mcp.document.signature import SIGNATURE_HINT, is_signed
from oxml_mcp.edit import Draft, Edit
from oxml_mcp.library.corpus import Corpus
from oxml_mcp.library.parsed import Parsed
from oxml_mcp.limits import UNPAGED
from oxml_mcp.store import Store

#: One edit or several. A mapping has the fields of an `Edit`.
Edits: TypeAlias = Edit | Mapping[str, Any] | Iterable[Edit | Mapping[str, Any]]


class Edited:
    """One document after its edits."""

    def __init__(self, draft: Draft, hints: list[str]) -> None:
        self._draft = draft
        self.xml = draft.text
        #: The number of nodes that were edited.
        self.changes = draft.changes
        self.hints = hints + [SIGNATURE_HINT] * (draft.is_changed and is_signed(draft.original))

    @cached_property
    def patch(self) -> str:
        return self._draft.patch()

    def to_bytes(self) -> bytes:
        """In the encoding and with the mark that it was read with, or else as it declares."""
        saved = self._draft.saved
        return saved.encode(self.xml) if saved else encode_as_declared(self.xml)


@dataclass(frozen=True)
class EditedCollection:
    #: Those that changed, by name.
    documents: dict[str, Edited]
    changes: int
    hints: list[str]

    @property
    def patch(self) -> str:
        return "".join(edited.patch for edited in self.documents.values())


class EditMethods(Parsed):
    def edit(self, edits: Edits, namespaces: Mapping[str, str] | None = None) -> Edited:
        """Applies all the edits in order, or raises EditError. This document stays as it is."""
        draft = Draft(self._document, self._document.name or "document.xml", self._saved)
        return Edited(draft, _apply([draft], edits, namespaces, self._resolver))


class CollectionEditMethods(Corpus):
    def edit(
        self,
        edits: Edits,
        namespaces: Mapping[str, str] | None = None,
        *,
        documents: str | Iterable[str] | None = None,
    ) -> EditedCollection:
        """Writes no file. Raises if a document cannot be read, so that none is left out."""
        drafts = []
        for name in self._selection(documents).names:
            saved = decode_file(self._store.read_bytes(name))
            drafts.append(Draft(self._parse(saved.text, name), name, saved))
        hints = _apply(drafts, edits, namespaces, Resolver(self._schemas, self._store), self._store)
        edited = {draft.name: Edited(draft, []) for draft in drafts if draft.is_changed}
        hints += {hint for each in edited.values() for hint in each.hints}
        return EditedCollection(edited, sum(draft.changes for draft in drafts), hints)


def _apply(
    drafts: Sequence[Draft],
    edits: Edits,
    namespaces: Mapping[str, str] | None,
    resolver: Resolver | None,
    store: Store | None = None,
) -> list[str]:
    from oxml_mcp.edit import Editor  # slow to import

    given = [edits] if isinstance(edits, Edit | Mapping) else edits
    editor = Editor(drafts, namespaces or {}, UNPAGED, resolver=resolver, store=store)
    return editor.apply([each if isinstance(each, Edit) else Edit(**each) for each in given])
