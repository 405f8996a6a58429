"""Compiles a query's expression and its columns, through its owner's cache."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from oxml_mcp.document import Document
from oxml_mcp.document.prefixes import default_namespace
from oxml_mcp.errors import ArgumentError, ExpressionError, truncate
from oxml_mcp.lazy import Record
from oxml_mcp.lru import Lru
from oxml_mcp.query.hints.expectations import Expectations
from oxml_mcp.query.hints.routes import ANYWHERE, ROOT
from oxml_mcp.query.request import OUTPUTS, Request
from oxml_mcp.xpath import StaticContext, UnboundPrefixError, XPath, syntax

if TYPE_CHECKING:
    from oxml_mcp.query.hints.diagnosis import Diagnosis

# Roughly what a compiled expression takes: its syntax tree, its closures and its bindings.
_BYTES_PER_QUERY = 20_000
_BYTES_PER_CHARACTER = 500
_CONSULTED_DOCUMENTS = 20


class CompiledQuery(Record):
    request: Request
    xpath: XPath
    columns: Mapping[str, XPath]
    expectations: Expectations

    @property
    def expressions(self) -> list[XPath]:
        return [self.xpath, *self.columns.values()]

    @property
    def gives_text(self) -> bool:
        """Whether each match comes back as its string value."""
        output = self.request.output
        builds_nodes = any(xpath.builds_nodes for xpath in self.expressions)
        return output in ("text", "table", "serialized") or not (output or builds_nodes)

    @property
    def stands_alone(self) -> bool:
        """Whether it makes its result from its own text and its variables, with no document."""
        xpath = self.xpath
        is_meant = xpath.version == "xquery" or bool(self.request.variables)
        return is_meant and syntax.reads(xpath.tree).isdisjoint(syntax.FOCUS)

    @property
    def asks_about_includes(self) -> bool:
        """A query that names `xi:include` wants those elements, not what they bring."""
        return self.expectations.names_xinclude

    @property
    def numbers_rows(self) -> bool:
        """Whether a column calls position() or last()."""
        return any(column.tree is not column.whole_tree for column in self.columns.values())

    def diagnosis(self, *, has_result: bool | None, several: bool) -> Diagnosis:
        from oxml_mcp.query.hints.diagnosis import Diagnosis

        return Diagnosis(self.request, self.expectations, has_result=has_result, several=several)

    def hints(
        self, documents: Sequence[Document], *, has_result: bool | None, several: bool | None = None
    ) -> list[str]:
        """What in the query does not fit these documents. See `Diagnosis`.

        `several` says that they are alike, as a glob's are. By default any two are.
        """
        several = len(documents) > 1 if several is None else several
        if (
            has_result
            and self.expectations.are_required
            and len(documents) == 1
            and not documents[0].unread
            and not (self.request.implicit and _rebinds_a_prefix(documents[0]))
        ):
            return list(documents[0].hints)  # the usual case: the result proves all the rest
        diagnosis = self.diagnosis(has_result=has_result, several=several)
        for document in documents:
            diagnosis.observe(document)
        return list(diagnosis.hints())


def _rebinds_a_prefix(document: Document) -> bool:
    return len(dict(document.bindings)) < len(document.bindings)


def compile_query(
    request: Request,
    cache: Lru[Hashable, Any] | None = None,
    documents: Iterable[Document] = (),
    *,
    at_node: bool = False,
) -> CompiledQuery:
    """`documents` serve to find the namespaces that the query leaves open.

    `at_node` says that the query will start at some node, and not at a document.
    """
    if request.output not in (*OUTPUTS, None):
        raise ArgumentError(f"The output must be one of: {', '.join(OUTPUTS)}.")
    if request.output == "serialized" and request.columns:
        raise ArgumentError("A serialized result is one value, and so has no columns.")
    bindings, columns = tuple(request.namespaces.items()), tuple(request.columns.items())
    settings = request.version, request.variables, request.limits, at_node, _serializes(request)
    key = "xpath", request.xpath, bindings, columns, settings
    cache = Lru(0) if cache is None else cache
    if (compiled := cache.get(key)) is None:
        try:
            compiled = _compile(request, at_node)
        except UnboundPrefixError as error:
            if consulted := list(islice(documents, _CONSULTED_DOCUMENTS)):
                from oxml_mcp.query.hints.names import suggest_bindings

                suggest_bindings(error, request, consulted)
            raise
        size = len(request.xpath) + sum(map(len, request.columns.values())) + len(bindings)
        texts = sum(len(name) + len(text) for name, text in (*bindings, *columns))
        cache.put(key, compiled, _BYTES_PER_QUERY + size * _BYTES_PER_CHARACTER + 4 * texts)
    query = CompiledQuery(request, *compiled)
    # As in <feed xmlns="…">{//entry}</feed> on an Atom feed: see `xpath/built_names.py`.
    if query.xpath.constructor_namespaces - {""} and "" not in request.namespaces:
        for uri in map(default_namespace, islice(documents, 1)):
            if uri in query.xpath.constructor_namespaces:
                bound = replace(request, namespaces={**request.namespaces, "": uri})
                return compile_query(bound, cache, at_node=at_node)
    return query


def _compile(request: Request, at_node: bool) -> tuple[XPath, dict[str, XPath], Expectations]:
    static = StaticContext(
        dict(request.namespaces), request.version, request.variables, limits=request.limits
    )
    xpath, columns = XPath(request.xpath, replace(static, serializes=_serializes(request))), {}
    for name, source in request.columns.items():
        try:
            columns[name] = _with_row_numbers(XPath(source, static))
        except ExpressionError as error:
            blame_column(error, name)
            raise
    return xpath, columns, Expectations(xpath, columns, ANYWHERE if at_node else ROOT)


def _serializes(request: Request) -> bool | None:
    is_open = request.output is None and not request.columns
    return None if is_open else request.output == "serialized"


def _with_row_numbers(column: XPath) -> XPath:
    """In a column, position() and last() count the rows. They become variables of those names."""

    def rewritten(node: syntax.Syntax, bound: syntax.Inputs = syntax.NOTHING) -> syntax.Syntax:
        if syntax.POSITION in bound:
            return node
        if isinstance(node, syntax.FocusNumber):
            return syntax.Variable(f"${node.name}", node.type, span=node.span, offset=node.offset)
        return node.rewrite(rewritten)

    if column.tree.inputs.isdisjoint((syntax.POSITION, syntax.SIZE)):
        return column
    return column.with_tree(rewritten(column.tree))


def blame_column(error: ExpressionError, name: str) -> None:
    error.file = f'the column "{truncate(name)}"'
