"""Evaluates a query on one document, on many as one context, or on none."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

from oxml_mcp import query as engine
from oxml_mcp.document import Document
from oxml_mcp.document.nodes import Node
from oxml_mcp.limits import UNLIMITED
from oxml_mcp.operations.context import Context
from oxml_mcp.operations.namespaces import growing_bindings, overridden
from oxml_mcp.operations.sharing import HELPER_BYTES, in_batches
from oxml_mcp.operations.sources import Documents, Source, selection_of
from oxml_mcp.query.compiling import CompiledQuery, compile_query
from oxml_mcp.query.evaluation import Evaluation, evaluate
from oxml_mcp.query.named_documents import NamedDocuments, reraise
from oxml_mcp.query.pages import Page
from oxml_mcp.query.stored import StoredQuery, heads
from oxml_mcp.store import Selection, TooLargeError
from oxml_mcp.streaming.stored_document import StoredDocument
from oxml_mcp.xpath import Items, UnboundPrefixError

if TYPE_CHECKING:
    from oxml_mcp.operations.mixed_namespaces import MixedNamespaces
    from oxml_mcp.query.batches import Batch, Task

_NONE: Mapping[str, Any] = MappingProxyType({})


class Request(NamedTuple):
    xpath: str
    namespaces: Mapping[str, str] = _NONE
    #: Whether `namespaces` only add to the documents' own.
    own_namespaces: bool = False
    xpath_version: str = "auto"
    output: str | None = None
    columns: Mapping[str, str] = _NONE
    variables: Mapping[str, Items] = _NONE
    #: The documents of the variables' nodes.
    others: Sequence[Document] = ()
    #: The context item, in place of the document.
    node: Node | None = None
    offset: int = 0
    limit: int = UNLIMITED
    max_characters: int = UNLIMITED
    #: Whether `Result.matches` is wanted.
    keep_matches: bool = False
    #: Given by a host that will only print the entries. See `Page.flush`.
    write: Callable[[Page], str] | None = None


class Result(NamedTuple):
    page: Page
    #: What `documents` and collection() stood for, with those that could not be read.
    selection: Selection | None
    found: Evaluation | None = None

    def matches(self) -> Iterator[Any]:
        """Each match of the page, with its dynamic context."""
        if not (found := self.found):
            return (entry.match for entry in self.page.entries)
        start = self.page.window.offset
        return ((item, found.context) for item in found.items[start : start + len(self.page.texts)])


def run(request: Request, documents: Documents | None, context: Context) -> Result:
    """The hints are the page's."""
    query_run = _QueryRun(request, context, documents if isinstance(documents, Selection) else None)
    window = engine.Window(request.offset, request.limit, request.max_characters)
    found = None
    if isinstance(documents, Selection):
        page = query_run.page_of_stored(documents.names, window)
    elif documents and documents.text is None:
        page = query_run.page_of_stored([documents.name or ""], window)
    else:
        found = query_run.evaluate([context.tree(documents)] if documents else [])
        # `write` sees only the page. Others get the matches from `found`, which is quicker.
        page = found.page(window, keep_matches=request.keep_matches and bool(request.write))
    return Result(page, query_run.selection(), found)


def run_on_trees(
    request: Request, trees: Sequence[Document], context: Context
) -> tuple[Evaluation, Selection | None]:
    """All the matches, for a host that holds every tree and makes its own pages."""
    query_run = _QueryRun(request, context, None)
    return query_run.evaluate(trees), query_run.selection()


def compile_alone(
    request: Request, context: Context, variables: frozenset[str] | None = None
) -> CompiledQuery:
    """Compiles without a document. Unbound prefixes are allowed if a document may bind them."""
    own: dict[str, str] = {}
    while True:
        bound = _bound(request, context, own)
        try:
            return compile_query(
                replace(bound, variables=variables or bound.variables), context.compiled
            )
        except UnboundPrefixError as error:
            if not request.own_namespaces or error.prefix in {*own, *request.namespaces}:
                raise
            own = {**own, error.prefix: f"urn:{error.prefix}"}


class _OtherNamespace(Exception):
    """A file binds a name of the query to another namespace, so the query must be rerun."""


class _QueryRun:
    def __init__(self, request: Request, context: Context, selection: Selection | None) -> None:
        self._request, self._context, self._given = request, context, selection
        self._skipping = selection
        self._named: NamedDocuments | None = None
        self._latest: tuple[str, Document | None] = "", None
        self._mixed: MixedNamespaces | None = None

    def selection(self) -> Selection | None:
        if not (self._skipping and self._named and self._named.collected):
            return self._given
        self._skipping.names = sorted({*self._skipping.names, *self._named.collected})
        return self._skipping

    def evaluate(self, trees: Sequence[Document]) -> Evaluation:
        request, query = self._request, self._compile(trees)
        if request.own_namespaces and len(trees) > 1:
            mixed = self._mixed_in(query)
            if any(map(mixed.is_misread, trees)):
                for_all = mixed.request_for_all((tree, False) for tree in trees)
                query = compile_query(for_all, self._context.compiled)
        named = self._named_for(query)
        return evaluate(
            query, trees, named, request.variables, node=request.node, others=request.others
        )

    def page_of_stored(self, names: Sequence[str], window: engine.Window) -> Page:
        request, context, sources = self._request, self._context, self._open(names)
        query = self._compile(heads(sources))
        if not (request.own_namespaces and names[1:] and all(map(context.can_read_twice, names))):
            return self._page(query, sources, window)
        self._mixed = mixed = self._mixed_in(query)
        with suppress(_OtherNamespace):
            return self._page(query, sources, window)
        self._mixed = None
        fresh = (self._open([name]) for name in names)  # so that one is in memory at a time
        parts = ((head, opened[0].is_large) for opened in fresh for head in heads(opened))
        query = compile_query(mixed.request_for_all(parts), context.compiled)
        return self._page(query, self._open(names), window)

    def _page(
        self, query: CompiledQuery, sources: Sequence[StoredDocument], window: engine.Window
    ) -> Page:
        request, given = self._request, self._given
        named, skip = self._named_for(query), given.skip if given else reraise
        stored = StoredQuery(
            query,
            sources,
            named,
            skip,
            request.variables,
            request.others,
            request.write,
            self._share if given else None,
        )
        return stored.page(window, with_sources=bool(given), keep_matches=request.keep_matches)

    def _share(self, task: Task, names: list[str]) -> Iterator[tuple[Sequence[str], Batch | None]]:
        work = partial(_read_batch, task, dict(self._request.namespaces), bool(self._mixed))
        for batch, found in in_batches(names, self._context, work):
            self._context.hints += found[1] if found else ()
            yield batch, found[0] if found else None

    def read_batch(self, task: Task, names: Sequence[str], is_mixed: bool) -> Batch | None:
        """In a helper."""
        from oxml_mcp.query.batches import read_batch

        query = compile_query(task.request, self._context.compiled)
        self._mixed = self._mixed_in(query) if is_mixed else None
        return read_batch(task, query, map(self._small, names), self._context.compiled)

    def _small(self, name: str) -> StoredDocument:
        source = self._context.stored(Source(name), HELPER_BYTES, self._parse)
        assert source
        content = source.content(keep=False)
        if not isinstance(content, str) or len(content) > HELPER_BYTES:
            raise TooLargeError(name, HELPER_BYTES)
        return source

    def _mixed_in(self, query: CompiledQuery) -> MixedNamespaces:
        from oxml_mcp.operations.mixed_namespaces import MixedNamespaces  # slow to import

        return MixedNamespaces(query, self._request.namespaces)

    def _open(self, names: Iterable[str]) -> list[StoredDocument]:
        opened = (self._context.stored(Source(name), parse=self._parse) for name in names)
        return list(filter(None, opened))

    def _parse(self, text: str, name: str, keep: bool, is_section: bool) -> Document:
        """Keeps the latest tree, since a small file is asked for twice: as its head, and whole."""
        latest_text, document = self._latest
        if not (document and document.name == name and latest_text == text):
            self._latest, document = ("", None), None
            document = self._context.parse(text, name, keep, is_section)
            self._latest = (text, document) if keep else ("", None)
        if self._mixed and self._mixed.is_misread(document):
            raise _OtherNamespace
        return document

    def _named_for(self, query: CompiledQuery) -> NamedDocuments:
        reads_documents = any(xpath.reads_documents for xpath in query.expressions)
        store = self._context.reachable() if reads_documents else None
        if store and not self._skipping:
            self._skipping = selection_of(store)
        skip = self._skipping.skip if self._skipping else reraise
        # `format` is about the queried documents. Those of doc() go by their names.
        by_name = self._context.changed(reading=self._context.reading._replace(format=None))
        self._named = NamedDocuments(store, by_name.parse, skip)
        return self._named

    def _compile(self, documents: Iterable[Document]) -> CompiledQuery:
        """Reads documents only until the query's prefixes are bound."""
        request, context = self._request, self._context
        compile = partial(compile_query, cache=context.compiled, at_node=request.node is not None)
        unbound: UnboundPrefixError | None = None
        for own, document in growing_bindings(documents) if request.own_namespaces else ():
            if not unbound or unbound.prefix in own:
                try:
                    return compile(_bound(request, context, own), documents=[document])
                except UnboundPrefixError as error:
                    unbound = error
        if unbound:
            raise unbound
        return compile(_bound(request, context, {}), documents=documents)


def _read_batch(
    task: Task, given: Mapping[str, str], is_mixed: bool, context: Context, names: Sequence[str]
) -> tuple[Batch, list[str]] | None:
    batch = _QueryRun(Request("", given), context, None).read_batch(task, names, is_mixed)
    return batch and (batch, context.hints)


def _bound(request: Request, context: Context, own: Mapping[str, str]) -> engine.Request:
    given = request.namespaces
    return engine.Request(
        request.xpath,
        overridden(own, given) if request.own_namespaces else dict(given),
        request.xpath_version,
        request.output,
        dict(request.columns),  # plain, so that it pickles
        frozenset(request.variables),
        context.limits,
        own,
        context.adds_to_own_namespaces,
    )
