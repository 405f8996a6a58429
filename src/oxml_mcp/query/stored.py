"""A query on named documents: on their whole trees, or in one pass if they are large or many."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import field
from itertools import accumulate
from typing import TYPE_CHECKING

from oxml_mcp.document import Document
from oxml_mcp.errors import OxmlError
from oxml_mcp.lazy import Record
from oxml_mcp.limits import MIB, UNLIMITED
from oxml_mcp.query.compiling import CompiledQuery
from oxml_mcp.query.evaluation import Evaluation, evaluate, evaluation_hints, known_columns
from oxml_mcp.query.named_documents import NamedDocuments, Skip
from oxml_mcp.query.pages import Page
from oxml_mcp.query.rendering import Renderer
from oxml_mcp.query.request import EVERYTHING, Window
from oxml_mcp.store import TooLargeError
from oxml_mcp.streaming.stored_document import StoredDocument
from oxml_mcp.xpath import DynamicContext, Items

if TYPE_CHECKING:  # the one-pass engine is imported only for what is large
    from oxml_mcp.query.batches import Batch, Task
    from oxml_mcp.streaming.queries import Partial, Plan

_ALL_AT_ONCE_BYTES = 4 * MIB  # the trees of more would crowd a host's cache
_FLUSHED_ENTRIES = 5_000


class StoredQuery(Record):
    query: CompiledQuery
    sources: Sequence[StoredDocument]
    named: NamedDocuments
    skip: Skip
    variables: Mapping[str, Items] = field(default_factory=dict)
    #: The documents of the variables' nodes.
    others: Sequence[Document] = ()
    #: Given by a caller that will only print the entries. See `Page.flush`.
    write: Callable[[Page], str] | None = None
    #: Splits the names into batches, each with what another process has made of it, if one has.
    share: Callable[[Task, list[str]], Iterator[tuple[Sequence[str], Batch | None]]] | None = None

    def page(
        self, window: Window = EVERYTHING, *, with_sources: bool = False, keep_matches: bool = False
    ) -> Page:
        skipped: set[str] = set()
        if self._is_worth_one_pass():
            from oxml_mcp.streaming.queries import NeedsWholeTree, Restart, plan_query

            query, columns = self.query, list(self.query.columns.values())
            needs_origins = keep_matches or query.request.output == "path"
            plan = plan_query(query.xpath, columns, needs_origins=needs_origins)
            with suppress(NeedsWholeTree):
                while plan:
                    with suppress(Restart):
                        page = Page(query, window, with_sources)
                        return self._in_one_pass(plan, page, keep_matches, skipped)
        found = self._on_whole_trees([each for each in self.sources if each.name not in skipped])
        return found.page(window, with_sources=with_sources, keep_matches=keep_matches)

    def _on_whole_trees(self, sources: Sequence[StoredDocument]) -> Evaluation:
        query, documents = self.query, []
        for source in sources:
            try:
                documents.append(source.document())
            except TooLargeError as error:
                from oxml_mcp.streaming.queries import refusal

                # Not skipped: a total without it would be wrong, and another form can read it.
                raise refusal(query.xpath, list(query.columns.values()), error) from None
            except (OxmlError, OSError) as error:
                self.skip(source.name, error)
        if not documents:  # the host tells why they were all skipped
            return Evaluation(query, [], DynamicContext(), None)
        return evaluate(query, documents, self.named, self.variables, others=self.others)

    def _is_worth_one_pass(self) -> bool:
        if self.query.asks_about_includes or self.query.numbers_rows:
            return False
        # In one pass, a node of doc() is never identical to one of the context.
        wants_trees = any(xpath.reads_documents for xpath in self.query.expressions)
        several = len(self.sources) > 1 and not wants_trees
        totals = accumulate(source.size for source in self.sources)
        if several and any(total > _ALL_AT_ONCE_BYTES for total in totals):
            return True
        unpacked = 0
        for source in self.sources:
            with suppress(OxmlError, OSError):  # it fails again when it is read
                if not isinstance(content := source.content(), str):
                    return True
                unpacked += len(content)
            if several and unpacked > _ALL_AT_ONCE_BYTES:
                return True
        return False

    def _in_one_pass(self, plan: Plan, page: Page, keep_matches: bool, skipped: set[str]) -> Page:
        query, window = self.query, page.window
        render = Renderer(query, with_sources=page.with_sources, keep_matches=keep_matches)
        diagnosis = query.diagnosis(has_result=None, several=len(self.sources) > 1)
        shared = DynamicContext(variables=self.variables, resolver=self.named)

        def make_context(documents: Sequence[Document]) -> DynamicContext:
            context = shared.fork(documents)
            for document in documents:
                diagnosis.observe(document)
            for document in (*self.others, *self.named.loaded.values()):
                context.add(document)
            return context

        def skip(source: StoredDocument, error: OxmlError | OSError) -> None:
            self.skip(source.name, error)
            skipped.add(source.name)

        columns = dict.fromkeys(known_columns(query) if query.request.is_table else ())
        finds_columns = query.request.is_table and not columns
        most = None if finds_columns else window.offset + min(window.limit, page.most_entries)
        keep = None if most is None or most > UNLIMITED // 4 else most
        sources = {source.name: source for source in self.sources if source.name not in skipped}

        def in_batches() -> Iterator[StoredDocument | Partial]:
            from oxml_mcp.query.batches import Task

            assert self.share
            task = Task(query.request, dict(self.variables), shared.now, keep)
            for names, batch in self.share(task, list(sources)):
                wants_more = not page.is_full and page.count - window.offset < window.limit
                if not batch or (batch.partial.is_cut and wants_more):
                    yield from map(sources.__getitem__, names)
                    continue
                diagnosis.pass_over(names, batch.hints)
                for name, is_finding in batch.to_observe.items():
                    if is_finding or any(diagnosis.open_questions):
                        diagnosis.observe(sources[name].document(keep=False))
                yield batch.partial

        has_nodes = keep_matches or any(each.reads_documents for each in query.expressions)
        is_shared = self.share and plan.takes_batches and not has_nodes
        parts = in_batches() if is_shared else sources.values()
        results = plan.run(parts, make_context, render.each, skip, keep)

        page.set_columns(columns)
        write = None if finds_columns else self.write
        for count, result in enumerate(results, 1):
            page.count = count
            is_wanted = not page.is_full and 0 < count - window.offset <= window.limit
            if is_wanted or finds_columns:
                entry = result()
                if finds_columns:
                    columns.update(dict.fromkeys(entry.cells or ()))
                if write and len(page.texts) == _FLUSHED_ENTRIES:
                    page.flush(write)
                if is_wanted:
                    page.add(entry)
        page.set_columns(columns)
        for document in (*self.others, *self.named.loaded.values()):
            diagnosis.observe(document)
        page.hints += (*diagnosis.hints(), *evaluation_hints(query, shared), *render.hints())
        return page


def heads(sources: Sequence[StoredDocument]) -> Iterator[Document]:
    """The beginning of each document that can be read, to learn its namespaces."""
    for source in sources:
        with suppress(OxmlError, OSError):
            yield source.head()
