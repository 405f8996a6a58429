"""Many documents for one question."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from oxml_mcp.document.cache import DocumentCache
from oxml_mcp.document.signature import SIGNATURE_HINT
from oxml_mcp.errors import ArgumentError
from oxml_mcp.library.context import for_one_call
from oxml_mcp.library.document import Edits, as_list, edit_request
from oxml_mcp.library.matches import Matches
from oxml_mcp.library.query import Query, QueryOptions, ask
from oxml_mcp.library.results import Edited, EditedCollection, Reports
from oxml_mcp.library.schemas import Rules, Schema, validator_for
from oxml_mcp.limits import MIB
from oxml_mcp.operations import Context, check, edit, inspect, validate
from oxml_mcp.remedies import Wording, distinct_hints
from oxml_mcp.store import MemoryStore, Selection
from oxml_mcp.store.memory import Content

_TREE_BYTES = 256 * MIB


class XmlCollection:
    """Compressed files and zip archives are read too, and a large file in one pass.

    In each method, `documents` are names and globs. By default all are selected.
    """

    def __init__(
        self,
        files: Mapping[str, Content] | Iterable[Path],
        *,
        schemas: Mapping[str, str] | None = None,
        max_document_mib: int = 128,
    ) -> None:
        """`files` are paths, or names with their text, bytes or path. Each is read when needed."""
        if isinstance(files, str | Path):
            raise TypeError("XmlCollection takes many files, such as Path(folder).rglob('*.xml')")
        contents = dict(files) if isinstance(files, Mapping) else dict(map(_named, files))
        self._store = MemoryStore(contents, max_document_mib * MIB)
        self._context = Context(store=self._store, trees=DocumentCache(_TREE_BYTES))
        self._context.supplied = schemas

    def query(
        self,
        xpath: str | Query,
        namespaces: Mapping[str, str] | None = None,
        *,
        documents: str | Iterable[str] | None = None,
        **options: Unpack[QueryOptions],
    ) -> Matches:
        """One answer for all the documents."""
        with self._selecting(documents) as (selection, context):
            return ask(xpath, namespaces, options, selection, context)

    def inspect(self, documents: str | Iterable[str] | None = None) -> dict[str, Any]:
        """The merged outline, as xml_inspect gives it, with nothing left out."""
        with self._selecting(documents) as (selection, context):
            summary = inspect.run(selection, context)
        return {**summary, "documents": selection.names, **_remarks(selection, context)}

    def check(self, documents: str | Iterable[str] | None = None) -> dict[str, Any]:
        """`well_formed` is true if every document is. `failures` places each one's first fault."""
        with self._selecting(documents) as (selection, context):
            failures = check.failures(check.run(selection, context), Wording())
        verdict = {"well_formed": not failures and not selection.errors, "failures": failures}
        return verdict | _remarks(selection, context)

    def validate(
        self,
        schema: Schema | Rules | None = None,
        *,
        rules: Rules | Iterable[Rules] = (),
        dtd: bool | str | None = None,
        documents: str | Iterable[str] | None = None,
    ) -> Reports:
        """As `XmlDocument.validate`, for each document."""
        with self._selecting(documents) as (selection, context):
            results = validate.run(validator_for(schema, rules, dtd, context), selection, context)
            reports = {
                name or "": replace(report, violations=[v.detached() for v in report.violations])
                for name, report, *_ in results
            }
        return Reports(reports, selection.skipped(Wording()))

    def edit(
        self,
        edits: Edits,
        namespaces: Mapping[str, str] | None = None,
        *,
        documents: str | Iterable[str] | None = None,
    ) -> EditedCollection:
        """Writes no file. Raises if a document cannot be read, so that none is left out."""
        with self._selecting(documents) as (selection, context):
            result = edit.run(edit_request(edits, namespaces), selection, context)
        if selection.errors:
            raise next(iter(selection.errors.values()))
        edited = {
            draft.name: Edited(draft, [SIGNATURE_HINT] * (draft in result.signed))
            for draft in result.changed
        }
        return EditedCollection(edited, result.changes, distinct_hints(context.hints))

    @contextmanager
    def _selecting(
        self, documents: str | Iterable[str] | None
    ) -> Iterator[tuple[Selection, Context]]:
        patterns = as_list("**" if documents is None else documents)
        with closing(self._store):
            yield Selection(self._store, patterns), for_one_call(self._context)


def _remarks(selection: Selection, context: Context) -> dict[str, Any]:
    skipped, hints = selection.skipped(Wording()), distinct_hints(context.hints)
    return {"document_count": selection.document_count, "skipped": skipped, "hints": hints}


def _named(path: Path) -> tuple[str, Content]:
    if not hasattr(path, "open"):
        raise ArgumentError("Give each file as a pathlib.Path, or give a dict of name to content.")
    return path.as_posix(), path
