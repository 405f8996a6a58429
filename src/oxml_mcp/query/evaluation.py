"""Evaluates a query on whole trees, and gives a page of its matches."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from oxml_mcp.document import Document
from oxml_mcp.document.collector import collector_paused
from oxml_mcp.document.nodes import Node, string_value
from oxml_mcp.lazy import Record
from oxml_mcp.query.compiling import CompiledQuery
from oxml_mcp.query.named_documents import NamedDocuments
from oxml_mcp.query.pages import Page
from oxml_mcp.query.rendering import Renderer
from oxml_mcp.query.request import EVERYTHING, Window
from oxml_mcp.remedies import Hint, Remedy
from oxml_mcp.xpath import DynamicContext, Items, syntax
from oxml_mcp.xpath.values.items import NODES

_SCALARS = (str, int, float, Decimal)


class Evaluation(Record):
    """All the matches of a query. `context.document_of(node)` gives a node's document."""

    query: CompiledQuery
    items: Items
    context: DynamicContext
    named: NamedDocuments | None
    #: The documents of the variables' nodes.
    others: Sequence[Document] = ()

    def page(
        self, window: Window = EVERYTHING, *, with_sources: bool = False, keep_matches: bool = False
    ) -> Page:
        query, items, context = self.query, self.items, self.context
        if named := self.named:  # a path and a line mean nothing without their document
            is_path = query.request.output == "path"
            with_sources = with_sources or bool(named.collected or (is_path and named.loaded))
        page = Page(query, window, with_sources, len(items))
        places = range(len(items))[window.offset :][: window.limit]
        if with_sources or keep_matches or not query.gives_text or query.request.is_table:
            render = Renderer(query, with_sources=with_sources, keep_matches=keep_matches)
            self._fill(page, places, render)
        else:
            to_text, matches = query.xpath.to_text, map(items.__getitem__, places)
            page.add_texts(string_value(m) if type(m) in NODES else to_text(m) for m in matches)
        page.hints[:0] = (*self._diagnosis(), *evaluation_hints(query, context))
        return page

    @collector_paused()  # each entry is kept, so it would find no garbage
    def _fill(self, page: Page, places: range, render: Renderer) -> None:
        if self.query.request.is_table:
            keys = (key for item in self.items for key in render.keys(item, self.context))
            page.set_columns(known_columns(self.query) or dict.fromkeys(keys))
        numbers_rows, entry_at = self.query.numbers_rows, render.each(self.items, self.context)
        for place in places:
            if numbers_rows:
                focus = {syntax.POSITION: [place + 1], syntax.SIZE: [page.count]}
                render.variables = {**self.context.variables, **focus}
            page.add(entry_at(place))
            if page.is_full:
                break
        page.hints += render.hints()

    def _diagnosis(self) -> list[str]:
        items = self.items
        # Nothing, 0, false, "" and NaN are what a query gives when it has found nothing.
        is_blank = not items or (
            len(items) == 1
            and isinstance(items[0], _SCALARS)
            and (not items[0] or items[0] != items[0])
        )
        loaded = self.named.loaded.values() if self.named else ()
        several = len(self.context.documents) > 1 or bool(self.named and self.named.collected)
        documents = [*self.context.documents, *loaded, *self.others]
        return self.query.hints(documents, has_result=not is_blank, several=several)


def evaluate(
    query: CompiledQuery,
    documents: Sequence[Document],
    named: NamedDocuments | None = None,
    variables: Mapping[str, Items] | None = None,
    *,
    node: Node | None = None,
    others: Sequence[Document] = (),
) -> Evaluation:
    """`node` is where to start, in place of the documents. `others` hold the variables' nodes."""
    if node is None and query.asks_about_includes:
        documents = [document.without_includes for document in documents]
    if named:
        named.share(documents)
    context = DynamicContext(documents, variables=variables, resolver=named)
    for document in others:
        context.add(document)
    return Evaluation(query, query.xpath.evaluate(context, node), context, named, others)


def known_columns(query: CompiledQuery) -> list[str]:
    """The columns, if they can be told without the matches. Then an empty table has them too."""
    result = query.xpath.tree
    while isinstance(result, syntax.Flwor | syntax.SimpleMap | syntax.Slash):
        result = result.result if isinstance(result, syntax.Flwor) else result.right
    if query.columns or not isinstance(result, syntax.MapConstructor):
        return list(query.columns)
    keys = [key.value for key in result.keys if isinstance(key, syntax.Literal)]
    names = dict.fromkeys(map(query.xpath.to_text, keys))
    return list(names) if len(keys) == len(result.keys) else []


def evaluation_hints(query: CompiledQuery, context: DynamicContext) -> Iterator[str]:
    """The engine suggests an `xpath`. Where the expression is a column's, that is what changes."""
    request = query.request
    for source, hint in context.hints_by_source:
        if source == request.xpath or not isinstance(hint, Hint) or not hint.remedy:
            yield hint
            continue
        settings = dict(hint.remedy.settings)
        if better := settings.pop("xpath", None):
            columns = request.columns.items()
            settings["columns"] = {name: better if old == source else old for name, old in columns}
        yield Hint(hint.cause, Remedy(hint.remedy.advice, **settings))
