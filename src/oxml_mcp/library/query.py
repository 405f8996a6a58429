"""XPath on a parsed document, on a node, or on a collection."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, Unpack, runtime_checkable

from oxml_mcp.document import Document, nodes
from oxml_mcp.document.collector import collecting_seldom
from oxml_mcp.errors import ArgumentError
from oxml_mcp.library.arguments import checked
from oxml_mcp.library.context import Parsed, for_one_call, tree_of
from oxml_mcp.library.matches import Matches, NodeScope, QueryOptions, XmlNode
from oxml_mcp.limits import UNLIMITED
from oxml_mcp.operations import Context, Documents, Source
from oxml_mcp.remedies import Wording, distinct_hints

if TYPE_CHECKING:  # the XPath engine is slow to import, so it is imported where it is used
    from oxml_mcp.operations.query import Request


@runtime_checkable
class Queryable(Protocol):
    def query(self, xpath: Any, /, *, variables: Mapping[str, Any]) -> Matches: ...


@checked
class Query:
    """Compile once, then ask any number of documents. It can be pickled."""

    def __init__(
        self,
        xpath: str,
        namespaces: Mapping[str, str] | None = None,
        **options: Unpack[QueryOptions],
    ) -> None:
        from oxml_mcp.operations.query import compile_alone

        self._arguments = xpath, namespaces, options
        self._context = Context()
        compile_alone(_request(xpath, namespaces, options), self._context, _EVERY_NAME)

    def evaluate(self, target: Queryable, *, variables: Mapping[str, Any] | None = None) -> Matches:
        """`target` is a document, a node or a collection."""
        return target.query(self, variables=variables or {})

    __call__ = evaluate

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_context": Context()}

    def __repr__(self) -> str:
        return f"Query({self._arguments[0]!r})"


class _EveryName(frozenset[str]):
    """Lets a query be checked before its variables are known."""

    def __contains__(self, name: object) -> bool:
        return True


_EVERY_NAME = _EveryName(["*"])


def ask(
    xpath: str | Query,
    namespaces: Mapping[str, str] | None,
    options: Mapping[str, Any],
    documents: Documents,
    context: Context,
    node: nodes.Node | None = None,
) -> Matches:
    from oxml_mcp.operations import query

    call = for_one_call(context)
    if isinstance(xpath, Query):
        if namespaces or options.keys() - {"variables", "limit"}:
            raise ArgumentError("A Query has all its options, but `variables` and `limit`.")
        call.compiled = xpath._context.compiled
        xpath, namespaces, own = xpath._arguments
        variables = {**(own.get("variables") or {}), **(options.get("variables") or {})}
        options = {**own, **options, "variables": variables}
    elif not isinstance(xpath, str):
        raise ArgumentError("`xpath` must be a str or a Query.")
    asked = _request(xpath, namespaces, options, node)
    with collecting_seldom():
        result = query.run(asked, documents, call)
    page, selection = result.page, result.selection
    if selection and selection.errors:
        if not selection.document_count and selection is documents:
            raise next(iter(selection.errors.values()))
        page.hints.insert(
            0, f"{len(selection.errors)} document(s) could not be read. See `skipped`."
        )
    request = page.query.request
    return Matches(
        [] if request.is_table else page.texts,
        distinct_hints([*page.hints, *context.hints] if selection is documents else page.hints),
        page.columns,
        page.rows() if request.is_table else [],
        [entry.source for entry in page.entries] if page.has_sources else [],
        selection.skipped(Wording()) if selection else [],
        lambda: _python_items(
            result.matches(), None if asked.own_namespaces else asked.namespaces, context
        ),
    )


def _request(
    xpath: str,
    namespaces: Mapping[str, str] | None,
    options: Mapping[str, Any],
    node: nodes.Node | None = None,
) -> Request:
    from oxml_mcp.operations.query import Request
    from oxml_mcp.xpath import from_python

    if (limit := options.get("limit")) is not None and limit < 1:
        raise ArgumentError("`limit` must be an integer of at least 1.")
    version = options.get("xpath_version") or "auto"
    others: list[Document] = []
    variables = {
        name: from_python(v.items if isinstance(v, Matches) else v, partial(_unwrapped, others))
        for name, v in (options.get("variables") or {}).items()
    }
    return Request(
        xpath,
        dict(namespaces or {}),
        own_namespaces=namespaces is None and version == "auto",
        xpath_version=version,
        output=options.get("output") or None,
        columns=dict(options.get("columns") or {}),
        variables=variables,
        others=others,
        node=node,
        limit=limit or UNLIMITED,
        keep_matches=True,
    )


def _unwrapped(documents: list[Document], value: Any) -> nodes.Node | None:
    """The node that a variable's value stands for. Its document is added to `documents`."""
    if isinstance(value, XmlNode):
        node, scope = value.in_document()
        documents.append(scope.document)
        return node
    if isinstance(value, Parsed):
        documents.append(tree_of(value))
        return tree_of(value).top
    return None


def _python_items(
    matches: Iterable[Any], namespaces: Mapping[str, str] | None, context: Context
) -> list[Any]:
    from oxml_mcp.xpath import to_python

    scopes: dict[Document, NodeScope] = {}

    def wrap(dynamic: Any, node: nodes.Node) -> XmlNode:
        document = dynamic.document_of(node)
        if document not in scopes:
            source = Source(document.name, document.text, document)
            ask_here = partial(ask, documents=source, context=context)
            scopes[document] = NodeScope(document, namespaces, ask_here)
        return XmlNode(node, scopes[document])

    return [to_python(item, partial(wrap, dynamic)) for item, dynamic in matches]
