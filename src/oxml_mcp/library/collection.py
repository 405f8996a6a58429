"""Many documents for one question."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from oxml_mcp.disk.files import file_identity
from oxml_mcp.disk.resolver import DiskResolver
from oxml_mcp.disk.store import LocalStore, expand_paths
from oxml_mcp.document.cache import DocumentCache
from oxml_mcp.document.resolver import File
from oxml_mcp.document.signature import SIGNATURE_HINT
from oxml_mcp.errors import ArgumentError
from oxml_mcp.inputs.formats import Format
from oxml_mcp.library.arguments import checked
from oxml_mcp.library.context import for_one_call
from oxml_mcp.library.document import Edits, as_list, edit_request
from oxml_mcp.library.matches import Matches, QueryOptions
from oxml_mcp.library.query import Query, ask
from oxml_mcp.library.reading import (
    Folders,
    Input,
    checked_text,
    content_of,
    name_of,
    reported,
    resolver_for,
)
from oxml_mcp.library.results import Checked, Edited, EditedCollection, Reports
from oxml_mcp.library.schemas import RelaxNG, Rules, RuleSets, Schema, validator_for
from oxml_mcp.library.stylesheet import Stylesheet, Transformed, XsltOptions, as_stylesheet
from oxml_mcp.limits import FILE_BYTES, MIB
from oxml_mcp.operations import Context, Reading, Source, check, edit, inspect, validate
from oxml_mcp.operations.schema import InferredSchema, infer
from oxml_mcp.remedies import Wording, distinct_hints
from oxml_mcp.store import MemoryStore, Selection, Store
from oxml_mcp.store.base import distinct_files
from oxml_mcp.store.kinds import Kind, kind_of
from oxml_mcp.store.memory import Content

_TREE_BYTES = 256 * MIB


@checked
class XmlCollection:
    """Compressed files and zip archives are read too, and a large file in one pass.

    In each method, `documents` are names and globs. By default all are selected.
    """

    def __init__(
        self,
        files: Mapping[str, Input] | Iterable[Input] | str | os.PathLike[str],
        *,
        schemas: Mapping[str, Input] | None = None,
        format: Format | None = None,
        recover: bool = False,
        resolve: Folders = (),
        max_document_mib: int = FILE_BYTES // MIB,
    ) -> None:
        """`files` is a folder, a glob or an archive; or paths; or names with their content.

        A path is read when a question needs it. DTDs and included files are found in the folder,
        or else among the files, and `resolve` names further folders.
        """
        limit = max_document_mib * MIB
        self._store: Store
        self._folders = [resolve] if isinstance(resolve, str | os.PathLike) else list(resolve)
        self._hints: list[str] = []
        if isinstance(files, str | os.PathLike):
            self._names, self._hints = expand_paths([name_of(Path(files))], limit)
            self._folders += filter(os.path.isdir, [os.path.expanduser(files)])
            self._store = LocalStore(self._names, limit)
            if len(self._names) == 1:  # which may be a folder or glob that stands for nothing
                with reported(self._names[0]):
                    self._store.is_packed(self._names[0])
        else:
            pairs = files.items() if isinstance(files, Mapping) else _named_once(files)
            self._store = MemoryStore({name: _content(given) for name, given in pairs}, limit)
            self._names = [name for name in self._store.names() if kind_of(name) is not Kind.DTD]
        self._context = Context(store=self._store, trees=DocumentCache(_TREE_BYTES))
        self._context.reading = Reading(format, recover)
        self._context.supplied = resolver_for(schemas, self._folders).supplied

    def __iter__(self) -> Iterator[str]:
        """The names of its documents."""
        with self._selecting(None) as (selection, _):
            return iter(selection.names)

    def __len__(self) -> int:
        return sum(1 for _ in self)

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

    def check(self, documents: str | Iterable[str] | None = None) -> Checked:
        """`well_formed` is true if every document is. `failures` places each one's first fault.

        With the collection's `recover`, it has every fault, and `patch` repairs them.
        """
        with self._selecting(documents, sheets=False) as (selection, context):
            results = check.run(selection, context)
        failures = check.failures(results, Wording())
        verdict = {"well_formed": not failures and not selection.errors, "failures": failures}
        verdict |= {"patch": check.patch_of(results)} if context.reading.recover else {}
        return Checked(verdict | _remarks(selection, context))

    def validate(
        self,
        schema: Schema | RelaxNG | Rules | Input | None = None,
        *,
        rules: RuleSets = (),
        dtd: bool | Input | None = None,
        relaxng: RelaxNG | Input | None = None,
        documents: str | Iterable[str] | None = None,
    ) -> Reports:
        """As `XmlDocument.validate`, for each document. `schema` may name one of its files."""
        if isinstance(schema, str) and self._store.has_file(schema):
            main = File(schema, self._store.text(schema), listed=True)
            schema = validate.load_schema(main, "auto", self._for_one_call())  # type: ignore[assignment]
        with self._selecting(documents) as (selection, context):
            results = validate.run(validator_for(schema, rules, dtd, relaxng), selection, context)
            reports = {
                name or "": replace(report, violations=[v.detached() for v in report.violations])
                for name, report, *_ in results
            }
        return Reports(reports, selection.skipped(Wording()), distinct_hints(context.hints))

    def transform(
        self,
        stylesheet: Stylesheet | Input,
        *,
        documents: str | Iterable[str] | None = None,
        **options: Unpack[XsltOptions],
    ) -> dict[str, Transformed]:
        """Each document's output, by its name. Raises if one cannot be read."""
        loaded = as_stylesheet(stylesheet, options)
        with self._selecting(documents) as (selection, context):
            trees = ((name, context.tree(Source(name), keep=False)) for name in selection.names)
            return {name: loaded._run(Source(name, tree=tree), options) for name, tree in trees}

    def infer_schema(self, documents: str | Iterable[str] | None = None) -> InferredSchema:
        """An XML Schema that all of them satisfy. Raises if one cannot be read."""
        with self._selecting(documents) as (selection, context):
            inferred = infer(selection, context)
        if selection.errors or not inferred:
            raise next(iter(selection.errors.values()), ArgumentError("There are no documents."))
        return inferred

    def edit(
        self,
        edits: Edits,
        namespaces: Mapping[str, str] | None = None,
        *,
        documents: str | Iterable[str] | None = None,
    ) -> EditedCollection:
        """Writes no file. Raises if a document cannot be read, so that none is left out."""
        with self._selecting(documents, sheets=False) as (selection, context):
            result = edit.run(edit_request(edits, namespaces), selection, context)
        if selection.errors:
            raise next(iter(selection.errors.values()))
        edited = {
            draft.name: Edited(draft, [SIGNATURE_HINT] * (draft in result.signed))
            for draft in result.changed
        }
        return EditedCollection(edited, result.changes, distinct_hints(context.hints))

    def _for_one_call(self) -> Context:
        context = for_one_call(self._context)
        context.hints += self._hints
        if self._folders:
            context.resolver = DiskResolver(
                self._folders, context.supplied, file_bytes=self._store.file_bytes
            )
            context.resolver.cache = context.compiled
        return context

    @contextmanager
    def _selecting(
        self, documents: str | Iterable[str] | None, *, sheets: bool = True
    ) -> Iterator[tuple[Selection, Context]]:
        if not (patterns := as_list(self._names if documents is None else documents)):
            raise ArgumentError("There are no documents to work on.")
        with closing(self._store):
            yield Selection(self._store, patterns, sheets=sheets), self._for_one_call()


def _remarks(selection: Selection, context: Context) -> dict[str, Any]:
    skipped, hints = selection.skipped(Wording()), distinct_hints(context.hints)
    return {"document_count": selection.document_count, "skipped": skipped, "hints": hints}


def _named_once(files: Iterable[Input]) -> list[tuple[str, Input]]:
    """A file counts once, whatever links lead to it."""
    named = dict(map(_named, files))
    names = distinct_files(list(named), lambda name: (file_identity(name), os.path.islink(name)))
    return [(name, named[name]) for name in names]


def _named(given: Input) -> tuple[str, Input]:
    given = Path(given) if isinstance(given, str) and "<" not in given else given
    if not (name := name_of(given)):
        raise ArgumentError("A document needs a name. Give paths, or a dict of name to content.")
    return name, given


def _content(given: Input) -> Content:
    if isinstance(given, os.PathLike):
        return given if hasattr(given, "open") else Path(given)  # type: ignore[return-value]
    content = content_of(given)
    return checked_text(content) if isinstance(content, str) else content
