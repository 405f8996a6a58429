"""Applies edits in order. Each sees the result of the one before, parsed again."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from oxml_mcp.document import Document, parse
from oxml_mcp.document.collector import collector_paused
from oxml_mcp.document.nodes import Node
from oxml_mcp.document.paths import Paths
from oxml_mcp.document.resolver import Resolver
from oxml_mcp.document.skim import skim
from oxml_mcp.edit.batch import Batch, Reads, is_batchable, reads_of
from oxml_mcp.edit.draft import Draft
from oxml_mcp.edit.lookup import Lookup
from oxml_mcp.edit.request import Edit, EditError, FieldError, Refusal, check_edit
from oxml_mcp.edit.splicer import Splicer
from oxml_mcp.edit.targets import Targets
from oxml_mcp.errors import ArgumentError, LocatedError, OxmlError, count_of, truncate
from oxml_mcp.limits import MIB, Limits, check_output_size, utf8_size
from oxml_mcp.lru import Lru
from oxml_mcp.query import Request
from oxml_mcp.query.compiling import compile_query
from oxml_mcp.query.hints.places import ElsewhereHint
from oxml_mcp.query.named_documents import NamedDocuments, reraise
from oxml_mcp.remedies import Hint, Remedy
from oxml_mcp.store import Store

_NAMED_NODES = 5
_EXPLAINED_FILES = 20
_LONGEST_PLACE = 300


class _Task(NamedTuple):
    """What one edit has to do in one document."""

    draft: Draft
    document: Document
    nodes: Sequence[Node]
    targets: Targets


class Editor:
    """After an EditError, the drafts are to be thrown away.

    With `own_namespaces`, XPath is evaluated in each document alone, with the bindings that it
    gives. Otherwise all the documents are one context, as in a query, in which `implicit` are
    their own bindings. `store` serves `doc()`.
    """

    def __init__(
        self,
        drafts: Sequence[Draft],
        namespaces: Mapping[str, str],
        limits: Limits,
        *,
        resolver: Resolver | None = None,
        store: Store | None = None,
        own_namespaces: Callable[[Document], Mapping[str, str]] | None = None,
        implicit: Mapping[str, str] | None = None,
    ) -> None:
        self._drafts = drafts
        self._namespaces = namespaces
        self._limits = limits
        self._resolver = resolver
        self._named = NamedDocuments(store, self._parse, reraise)
        self._own_namespaces, self._implicit = own_namespaces, implicit or {}
        self._hints: list[str] = []
        self._failed_at = ""
        self._compiled: Lru[Hashable, Any] = Lru(MIB)
        self._pending: dict[Draft, Splicer] = {}
        self._batch = Batch()
        self._lookup = Lookup()

    def apply(self, edits: Sequence[Edit]) -> list[str]:
        """Changes the drafts, and gives the hints."""
        if not edits:
            raise ArgumentError("There are no edits. Give at least one.")
        for index, edit in enumerate(edits):
            try:
                check_edit(edit)
                self._apply(edit, is_last=index + 1 == len(edits))
            except FieldError as error:
                raise EditError(index, error.reason, error.field, self._failed_at) from None
            except OxmlError as error:
                raise EditError(index, error, None, self._failed_at) from None
        return list(dict.fromkeys(self._hints))

    @collector_paused()
    def _apply(self, edit: Edit, *, is_last: bool) -> None:
        requests = self._requests(edit)
        reads = self._reads(edit, requests[0])
        if self._batch.is_noticed_by(edit, reads):
            self._commit()
        evaluated, tasks = self._select(edit, requests, self._lookup if reads else None)
        if any(self._batch.has_touched(edit, task.nodes, task.document) for task in tasks):
            self._commit()
            evaluated, tasks = self._select(edit, requests, None)
        self._check_count(edit, evaluated, tasks)
        for task in tasks:
            self._splice(edit, task)
        for targets in dict.fromkeys(task.targets for task in tasks):
            # That a name also occurs elsewhere says nothing against an edit that found its nodes.
            self._hints += (hint for hint in targets.hints() if type(hint) is not ElsewhereHint)
        if edit.optional and not tasks:  # a mistyped name would otherwise pass for "none"
            hints = _explanations(evaluated)
            self._hints += (hint for hint in hints if type(hint) is not ElsewhereHint)
        if is_last or reads is None or any(self._pending[t.draft].changes_layout for t in tasks):
            self._commit(needs_trees=not is_last)
        else:
            for task in tasks:
                unsettled = self._pending[task.draft].insertions.unsettled
                self._batch.add(edit, task.nodes, task.document, unsettled)

    def _requests(self, edit: Edit) -> list[Request]:
        """The edit's XPath as one query of all the documents, or as one for each."""
        if not self._own_namespaces:
            request = Request(
                edit.xpath, {**self._implicit, **self._namespaces}, limits=self._limits
            )
            return [replace(request, implicit=self._implicit, keeps_implicit=False)]
        own = [self._own_namespaces(draft.document) for draft in self._drafts]
        # A file that lacks a prefix may still have its namespace under another.
        shared = {prefix: uri for each in own[::-1] for prefix, uri in each.items() if prefix}
        requests = []
        for namespaces in ({**shared, **bindings} for bindings in own):
            implicit = {key: uri for key, uri in namespaces.items() if key not in self._namespaces}
            requests.append(Request(edit.xpath, namespaces, limits=self._limits, implicit=implicit))
        return requests

    def _reads(self, edit: Edit, request: Request) -> Reads | None:
        """None for an edit that cannot be part of a batch."""
        if is_batchable(edit, (draft.document for draft in self._drafts)):
            with suppress(OxmlError):  # `Targets` reports it
                return reads_of(edit, compile_query(request, self._compiled).xpath.tree)
        return None

    def _select(
        self, edit: Edit, requests: list[Request], lookup: Lookup | None
    ) -> tuple[list[Targets], list[_Task]]:
        documents = [draft.document for draft in self._drafts]
        contexts = [[document] for document in documents] if self._own_namespaces else [documents]
        evaluated = [
            Targets(edit, context, request, self._named, self._compiled, lookup)
            for context, request in zip(contexts, requests, strict=True)
        ]
        found = [(*each, targets) for targets in evaluated for each in targets.nodes.items()]
        tasks = [_Task(draft, *each) for draft, each in zip(self._drafts, found, strict=True)]
        return evaluated, [task for task in tasks if task.nodes]

    def _check_count(self, edit: Edit, evaluated: list[Targets], tasks: list[_Task]) -> None:
        count = sum(len(task.nodes) for task in tasks)
        if not count and (edit.optional or edit.expect == 0):
            return
        if not count:
            raise FieldError("xpath", _nothing_found(evaluated))
        if edit.expect is not None and count != edit.expect:
            places = (self._place(task, node) for task in tasks for node in task.nodes)
            named = "; ".join(islice(places, _NAMED_NODES)) + "; …" * (count > _NAMED_NODES)
            selected = count_of(count, "node")
            cause = f"The expression selects {selected}, not {edit.expect:,}: {named}."
            raise FieldError("xpath", Refusal(cause, Remedy("Correct it, or {expect}.")))

    def _splice(self, edit: Edit, task: _Task) -> None:
        draft = task.draft
        splicer = self._pending[draft] = self._pending.get(draft) or Splicer(
            draft, task.document, self._namespaces, self._limits
        )
        try:
            splicer.add(edit, task.nodes, task.targets.value_at)
        except OxmlError:
            self._failed_at = self._place(task, splicer.node)
            raise
        draft.changes += len(task.nodes)
        if splicer.values.left_namespace:
            self._hints.append(
                "A new name without a prefix took an element out of its namespace, into the "
                "default one of its place. Give the name a prefix to keep the namespace."
            )

    def _commit(self, *, needs_trees: bool = True) -> None:
        """Makes the pending splices, and parses each changed text again."""
        for draft, splicer in self._pending.items():
            splices = splicer.splices()
            check_output_size(sum(len(splice[2]) for splice in splices), self._limits)
            draft.splice(splices)
            text = draft.text
            check_output_size(utf8_size(text), self._limits)
            if not splices or (not needs_trees and skim(text, self._limits)):
                continue
            try:
                draft.document = self._parse(text, draft.original.name)
            except LocatedError as error:
                self._failed_at = self._file(draft)
                cause = f"The result could not be read, at its line {error.line}: {error.cause}"
                raise Refusal(f"{cause}\n{error.excerpt}") from None
        self._pending.clear()
        self._batch = Batch()
        self._lookup = Lookup()

    def _parse(self, text: str, name: str | None) -> Document:
        return parse(text, self._limits, name=name, resolver=self._resolver, compact=False)

    def _file(self, draft: Draft) -> str:
        """The name, where there could be a doubt."""
        is_needed = len(self._drafts) > 1 or self._own_namespaces
        return truncate(draft.name, _LONGEST_PLACE) if is_needed else ""

    def _place(self, task: _Task, node: Node | None) -> str:
        file = self._file(task.draft)
        if node is None:
            return file
        positions = task.document.positions
        file = truncate(positions.file(node) or file, _LONGEST_PLACE)
        line = f"line {positions.line(node)}" + (f" of {file}" if file else "")
        return f"{truncate(Paths(task.document).path(node), _LONGEST_PLACE)} ({line})"


def _explanations(evaluated: Sequence[Targets]) -> list[str]:
    return next(filter(None, (targets.hints() for targets in evaluated[:_EXPLAINED_FILES])), [])


def _nothing_found(evaluated: Sequence[Targets]) -> Refusal:
    hints = _explanations(evaluated)
    causes = [hint.cause if isinstance(hint, Hint) else hint for hint in hints]
    remedy = next((hint.remedy for hint in hints if isinstance(hint, Hint) and hint.remedy), None)
    remedy = remedy or Remedy("If there may be none, use {optional}.")
    return Refusal(" ".join(["The expression selects no node.", *causes]), remedy)
