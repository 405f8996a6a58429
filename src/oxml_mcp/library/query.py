"""XPath on a parsed document, on a node, or on a collection."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

from oxml_mcp.document import Document, nodes
from oxml_mcp.document.prefixes import suggested_prefixes
from oxml_mcp.errors import ArgumentError
from oxml_mcp.library.corpus import Corpus
from oxml_mcp.library.matches import Matches, NodeScope, XmlNode
from oxml_mcp.library.parsed import Parsed, tree_of
from oxml_mcp.limits import MIB, UNLIMITED, UNPAGED
from oxml_mcp.lru import Lru
from oxml_mcp.query import Request, Window
from oxml_mcp.query.named_documents import NamedDocuments
from oxml_mcp.remedies import Wording, distinct_hints
from oxml_mcp.store import Selection
from oxml_mcp.streaming.stored_document import StoredDocument

if TYPE_CHECKING:  # the XPath engine is slow to import, so it is imported where it is used
    from oxml_mcp.query.compiling import CompiledQuery
    from oxml_mcp.query.pages import Page

_COMPILED_BYTES = 16 * MIB


class QueryOptions(TypedDict, total=False):
    xpath_version: Literal["auto", "1.0", "3.1", "3.1+flwor"]
    output: Literal["text", "xml", "json", "path", "table"]
    #: A name and an XPath for each column of a table.
    columns: Mapping[str, str]
    #: Python values, nodes or documents, by their names without the `$`.
    variables: Mapping[str, Any]
    #: The most matches to give.
    limit: int


class Query:
    """Compile once, then ask any number of documents. It can be pickled."""

    def __init__(
        self,
        xpath: str,
        namespaces: Mapping[str, str] | None = None,
        **options: Unpack[QueryOptions],
    ) -> None:
        from oxml_mcp.query.compiling import compile_query

        self._request = _request(xpath, namespaces, options)
        self._limit = options.get("limit")
        self._variables = dict(options.get("variables", {}))
        self._compiled: Lru[Hashable, Any] = Lru(_COMPILED_BYTES)
        compile_query(replace(self._request, variables=_EVERY_NAME), self._compiled)

    def evaluate(
        self,
        target: QueryMethods | CollectionQueryMethods | XmlNode,
        *,
        variables: Mapping[str, Any] | None = None,
    ) -> Matches:
        return target.query(self, variables=variables or {})

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_compiled": Lru(_COMPILED_BYTES)}

    def __repr__(self) -> str:
        return f"Query({self._request.xpath!r})"


class _EveryName(frozenset[str]):
    """Lets a query be checked before its variables are known."""

    def __contains__(self, name: object) -> bool:
        return True


_EVERY_NAME = _EveryName(["*"])


class Querying:
    """Owns the compiled form of the expressions that were given as text."""

    @cached_property
    def _compiled(self) -> Lru[Hashable, Any]:
        return Lru(_COMPILED_BYTES)

    def _named_documents(self) -> tuple[NamedDocuments | None, Selection | None]:
        return None, None

    def _compile(
        self,
        xpath: str | Query,
        namespaces: Mapping[str, str] | None,
        options: Mapping[str, Any],
        documents: Iterable[Document],
        at_node: bool = False,
    ) -> tuple[CompiledQuery, _Variables]:
        from oxml_mcp.query.compiling import compile_query

        variables = options.get("variables") or {}
        if isinstance(xpath, Query):
            if namespaces or options.keys() - {"variables", "limit"}:
                raise ArgumentError("A Query has all its options, but `variables` and `limit`.")
            request, cache = xpath._request, xpath._compiled
            variables = {**xpath._variables, **variables}
        else:
            request, cache = _request(xpath, namespaces, options), self._compiled
        request = replace(request, variables=frozenset(variables))
        return compile_query(request, cache, documents, at_node=at_node), _Variables(variables)

    def _ask(
        self,
        xpath: str | Query,
        namespaces: Mapping[str, str] | None,
        options: Mapping[str, Any],
        document: Document,
        node: nodes.Node | None = None,
    ) -> Matches:
        from oxml_mcp.query.evaluation import evaluate

        query, variables = self._compile(xpath, namespaces, options, [document], node is not None)
        named, selection = self._named_documents()
        found = evaluate(
            query, [document], named, variables.items, node=node, others=variables.documents
        )
        page = found.page(_window(xpath, options))
        return self._matches(
            page,
            lambda: ((item, found.context) for item in found.items[: len(page.texts)]),
            selection,
        )

    def _matches(
        self, page: Page, matched: Callable[[], Iterable[Any]], selection: Selection | None
    ) -> Matches:
        is_table = page.query.request.is_table
        return Matches(
            [] if is_table else page.texts,
            distinct_hints(page.hints),
            page.columns,
            page.rows() if is_table else [],
            [entry.source for entry in page.entries] if page.has_sources else [],
            selection.skipped(Wording()) if selection else [],
            partial(self._python_items, matched, page.query.request.namespaces),
        )

    def _python_items(
        self, matched: Callable[[], Iterable[Any]], namespaces: Mapping[str, str]
    ) -> list[Any]:
        from oxml_mcp.xpath import to_python

        scopes: dict[Document, NodeScope] = {}

        def wrap(context: Any, node: nodes.Node) -> XmlNode:
            document = context.document_of(node)
            if document not in scopes:
                scopes[document] = NodeScope(document, namespaces, self)
            return XmlNode(node, scopes[document])

        return [to_python(item, partial(wrap, context)) for item, context in matched()]


class QueryMethods(Querying, Parsed):
    @property
    def prefixes(self) -> dict[str, str]:
        """A prefix for each of the document's namespaces, to pass to `query`."""
        return suggested_prefixes(self._document)

    def query(
        self,
        xpath: str | Query,
        namespaces: Mapping[str, str] | None = None,
        **options: Unpack[QueryOptions],
    ) -> Matches:
        return self._ask(xpath, namespaces, options, self._document)


class CollectionQueryMethods(Querying, Corpus):
    def query(
        self,
        xpath: str | Query,
        namespaces: Mapping[str, str] | None = None,
        *,
        documents: str | Iterable[str] | None = None,
        **options: Unpack[QueryOptions],
    ) -> Matches:
        """One answer for all the documents, or for those that the names and globs select."""
        from oxml_mcp.query.stored import StoredQuery, heads

        selection = self._selection(documents)
        named = NamedDocuments(self._store, self._parse, selection.skip)
        sources = [StoredDocument(self._store, name, self._parse) for name in selection.names]
        try:
            query, variables = self._compile(xpath, namespaces, options, heads(sources))
            stored = StoredQuery(
                query, sources, named, selection.skip, variables.items, variables.documents
            )
            page = stored.page(_window(xpath, options), with_sources=True, keep_matches=True)
        finally:
            self._store.close()
        if not selection.document_count and selection.errors:
            raise next(iter(selection.errors.values()))
        if selection.errors:
            page.hints.insert(
                0, f"{len(selection.errors)} document(s) could not be read. See `skipped`."
            )
        return self._matches(page, lambda: (entry.match for entry in page.entries), selection)

    def _named_documents(self) -> tuple[NamedDocuments, Selection | None]:
        selection = Selection(self._store, [])
        return NamedDocuments(self._store, self._parse, selection.skip), selection


class _Variables:
    def __init__(self, values: Mapping[str, Any]) -> None:
        from oxml_mcp.xpath import from_python

        #: Those of the nodes among the values.
        self.documents: list[Document] = []
        self.items = {
            name: from_python(value.items if isinstance(value, Matches) else value, self._unwrapped)
            for name, value in values.items()
        }

    def _unwrapped(self, value: Any) -> nodes.Node | None:
        if isinstance(value, XmlNode):
            node, scope = value.in_document()
            self.documents.append(scope.document)
            return node
        if isinstance(value, Parsed):
            self.documents.append(tree_of(value))
            return tree_of(value).top
        return None


def _window(xpath: str | Query, options: Mapping[str, Any]) -> Window:
    limit = options.get("limit", xpath._limit if isinstance(xpath, Query) else None)
    if limit is not None and (type(limit) is not int or limit < 1):
        raise ArgumentError("`limit` must be an integer of at least 1.")
    return Window(limit=limit or UNLIMITED)


def _request(
    xpath: str, namespaces: Mapping[str, str] | None, options: Mapping[str, Any]
) -> Request:
    if unknown := options.keys() - QueryOptions.__optional_keys__:
        raise TypeError(f"query() got an unexpected keyword argument {min(unknown)!r}")
    namespaces, columns = dict(namespaces or {}), dict(options.get("columns") or {})
    if not all(
        isinstance(each, str)
        for each in (xpath, *namespaces, *namespaces.values(), *columns.values())
    ):
        raise ArgumentError("`xpath`, and each member of `namespaces` and `columns`, is a string.")
    version, output = options.get("xpath_version", "auto"), options.get("output", "text")
    return Request(xpath, namespaces, version, output, columns, limits=UNPAGED)
