"""Applies edits in order. Each sees the result of the one before, parsed again."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from oxml_mcp.document import Document, parse
from oxml_mcp.document.nodes import Node
from oxml_mcp.document.paths import Paths
from oxml_mcp.document.reader import collector_paused
from oxml_mcp.document.skim import skim
from oxml_mcp.edit.draft import Draft
from oxml_mcp.edit.request import Edit, EditError, FieldError, Refusal, check_edit
from oxml_mcp.edit.splicer import Splicer
from oxml_mcp.errors import ArgumentError, LocatedError, OxmlError, truncate
from oxml_mcp.limits import Limits, check_output_size, utf8_size
from oxml_mcp.query import Request
from oxml_mcp.query.named_documents import NamedDocuments, reraise
from oxml_mcp.remedies import Hint, Remedy
from oxml_mcp.store import Store

if TYPE_CHECKING:
    from oxml_mcp.document.resolver import Resolver
    from oxml_mcp.edit.targets import Targets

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
    gives. Otherwise all the documents are one context, as in a query. `store` serves `doc()`.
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
    ) -> None:
        self._drafts = drafts
        self._namespaces = namespaces
        self._limits = limits
        self._resolver = resolver
        self._named = NamedDocuments(store, self._parse, reraise)
        self._own_namespaces = own_namespaces
        self._hints: list[str] = []
        self._failed_at = ""

    def apply(self, edits: Sequence[Edit]) -> list[str]:
        """Changes the drafts, and gives the hints."""
        if not edits:
            raise ArgumentError("There are no edits. Give at least one.")
        for index, edit in enumerate(edits):
            try:
                check_edit(edit)
                tasks = self._tasks(edit)
                for task in tasks:
                    self._perform(edit, task, is_last=index + 1 == len(edits))
                for targets in dict.fromkeys(task.targets for task in tasks):
                    self._hints += targets.hints()
            except FieldError as error:
                raise EditError(index, error.reason, error.field, self._failed_at) from None
            except OxmlError as error:
                raise EditError(index, error, None, self._failed_at) from None
        return list(dict.fromkeys(self._hints))

    def _tasks(self, edit: Edit) -> list[_Task]:
        evaluated = self._evaluate(edit)
        found = [(*each, targets) for targets in evaluated for each in targets.nodes.items()]
        tasks = [
            _Task(draft, *one) for draft, one in zip(self._drafts, found, strict=True) if one[1]
        ]
        count = sum(len(task.nodes) for task in tasks)
        if not count and edit.expect != 0:
            raise FieldError("xpath", _nothing_found(evaluated))
        if edit.expect is not None and count != edit.expect:
            places = (self._place(task, node) for task in tasks for node in task.nodes)
            named = "; ".join(islice(places, _NAMED_NODES)) + "; …" * (count > _NAMED_NODES)
            cause = f"The expression selects {_nodes(count)}, not {edit.expect:,}: {named}."
            raise FieldError("xpath", Refusal(cause, Remedy("Correct it, or {expect}.")))
        return tasks

    def _evaluate(self, edit: Edit) -> list[Targets]:
        from oxml_mcp.edit.targets import Targets  # XPath is slow to import

        documents = [draft.document for draft in self._drafts]
        if not self._own_namespaces:
            request = Request(edit.xpath, self._namespaces, limits=self._limits)
            return [Targets(edit, documents, request, self._named)]
        own = list(map(self._own_namespaces, documents))
        # A file that lacks a prefix may still have its namespace under another.
        shared = {prefix: uri for each in own[::-1] for prefix, uri in each.items() if prefix}
        evaluated = []
        for document, bindings in zip(documents, own, strict=True):
            namespaces = {**shared, **bindings}
            implicit = {key: uri for key, uri in namespaces.items() if key not in self._namespaces}
            request = Request(edit.xpath, namespaces, limits=self._limits, implicit=implicit)
            evaluated.append(Targets(edit, [document], request, self._named))
        return evaluated

    def _perform(self, edit: Edit, task: _Task, *, is_last: bool) -> None:
        draft = task.draft
        splicer = Splicer(task.document, draft.encoding, self._namespaces, self._limits)
        try:
            with collector_paused():
                draft.splice(splicer.splices(edit, task.nodes, task.targets.value_at))
            self._parse_again(draft, needs_tree=not is_last)
        except OxmlError:
            self._failed_at = self._place(task, splicer.node)
            raise
        draft.changes += len(task.nodes)
        if splicer.values.left_namespace:
            self._hints.append(
                "A new name without a prefix took an element out of its namespace, into the "
                "default one of its place. Give the name a prefix to keep the namespace."
            )

    def _parse_again(self, draft: Draft, *, needs_tree: bool) -> None:
        text = draft.text
        check_output_size(utf8_size(text), self._limits)
        if text == draft.document.text or (not needs_tree and skim(text, self._limits)):
            return
        try:
            draft.document = self._parse(text, draft.original.name)
        except LocatedError as error:
            cause = f"The result could not be read, at its line {error.line}: {error.cause}"
            raise Refusal(f"{cause}\n{error.excerpt}") from None

    def _parse(self, text: str, name: str | None) -> Document:
        return parse(text, self._limits, name=name, resolver=self._resolver, compact=False)

    def _place(self, task: _Task, node: Node | None) -> str:
        names_file = len(self._drafts) > 1 or self._own_namespaces
        file = truncate(task.draft.name, _LONGEST_PLACE) if names_file else ""
        if node is None:
            return file
        positions = task.document.positions
        file = truncate(positions.file(node) or file, _LONGEST_PLACE)
        line = f"line {positions.line(node)}" + (f" of {file}" if file else "")
        return f"{truncate(Paths(task.document).path(node), _LONGEST_PLACE)} ({line})"


def summary(drafts: Sequence[Draft]) -> str:
    """One sentence on what the edits did."""
    count = sum(draft.changes for draft in drafts)
    changed = sum(draft.is_changed for draft in drafts)
    if not changed:
        return f"Nothing changed: {_nodes(count)} matched{', already as asked' * bool(count)}."
    where = f" in {changed:,} of {len(drafts):,} documents" if len(drafts) > 1 else ""
    return f"Changed {_nodes(count)}{where}."


def _nothing_found(evaluated: Sequence[Targets]) -> Refusal:
    hints = next(filter(None, (targets.hints() for targets in evaluated[:_EXPLAINED_FILES])), [])
    causes = [hint.cause if isinstance(hint, Hint) else hint for hint in hints]
    remedy = next((hint.remedy for hint in hints if isinstance(hint, Hint) and hint.remedy), None)
    return Refusal(" ".join(["The expression selects no node.", *causes]), remedy)


def _nodes(count: int) -> str:
    return f"{count:,} node{'s' * (count != 1)}"
