"""Turns each match into text: one value, or the cells of one row."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import repeat
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import Attribute, Node, is_element, string_value
from oxml_mcp.document.paths import Paths
from oxml_mcp.errors import ArgumentError, ExpressionError, truncate
from oxml_mcp.json_text import encode_json
from oxml_mcp.limits import check_output_size
from oxml_mcp.query.compiling import CompiledQuery, blame_column
from oxml_mcp.remedies import Hint, Remedy
from oxml_mcp.streaming.origins import origin_of
from oxml_mcp.xpath import Array, DynamicContext, Item, Items, Map, XPath, is_node
from oxml_mcp.xpath.name_tests import NameTests
from oxml_mcp.xpath.tabulation import Cells

_SUGGESTED_COLUMNS = 5
_FEWEST_ROWS_AT_ONCE, _ROWS_AT_ONCE = 48, 500


@dataclass(slots=True, repr=False)
class Entry:
    """A value has `text`, and a row has `cells`."""

    text: str = ""
    cells: dict[str, str | None] | None = None
    #: The name of the match's document, if it is a node.
    source: str | None = None
    #: For the output "path". A node from an included file has its line in that `file`.
    line: int | None = None
    file: str | None = None
    #: The match with its context, for a caller that asked to keep it.
    match: tuple[Item, DynamicContext] | None = None

    @property
    def length(self) -> int:
        return len(self.text) + sum(len(cell or "") for cell in (self.cells or {}).values())


def line_of(document: Document, node: Node) -> int:
    """In the file, also where `document` is one section of it."""
    origin = origin_of(document)
    return origin.line(document, node) if origin else document.positions.line(node)


def paths_in(document: Document, namespaces: Mapping[str, str]) -> Paths:
    origin = origin_of(document)
    return Paths(document, NameTests(document, namespaces), origin.earlier if origin else None)


class Renderer:
    """Make one for all the matches of a query."""

    def __init__(self, query: CompiledQuery, *, with_sources: bool, keep_matches: bool = False):
        self._query, self._request = query, query.request
        self._output = "text" if query.gives_text else query.request.output
        self._with_sources, self._keep_matches = with_sources, keep_matches
        #: For the columns, in place of the context's.
        self.variables: Mapping[str, Items] | None = None
        if self._output != "text":
            from oxml_mcp.serialization import fragments  # slow to import

            limits = query.request.limits
            writer = fragments.plain_writer(limits)
            self._write_node = partial(fragments.write_node, limits=limits, writer=writer)
        if self._output == "json":
            from oxml_mcp.json_mapping import NodeConverter  # slow to import

            self._converter = NodeConverter(query.request.limits)
        self._paths: tuple[Document, Paths] | None = None  # the latest document's
        self._joined: dict[str, None] = {}

    def each(self, items: Items, context: DynamicContext) -> Callable[[int], Entry]:
        """Renders the item at an index. A table's cells are computed for many rows at a time."""
        is_by_column = (
            self._query.columns and self._output == "text" and not self._query.numbers_rows
        )
        if not is_by_column or len(items) < _FEWEST_ROWS_AT_ONCE:
            return lambda index: self(items[index], context)
        start, rows = 0, list[dict[str, str | None]]()

        def entry(index: int) -> Entry:
            nonlocal start, rows
            if not 0 <= index - start < len(rows):
                start, rows = (
                    index,
                    self._known_cells(items[index : index + _ROWS_AT_ONCE], context),
                )
            return self(items[index], context, rows[index - start])

        return entry

    def __call__(
        self, item: Item, context: DynamicContext, cells: dict[str, str | None] | None = None
    ) -> Entry:
        """`cells` are those that are known already."""
        source = line = file = None
        if (self._with_sources or self._output == "path") and is_node(item):
            document = context.document_of(item)
            source = document.name
            if self._output == "path":
                line, file = line_of(document, item), document.positions.file(item)
        match = (item, context) if self._keep_matches else None
        if self._request.is_table:
            if not cells or len(cells) < len(self._query.columns):
                cells = self._cells(item, context, cells or {})
            return Entry("", cells, source, None, None, match)
        return Entry(self._text(item, self._query.xpath, context), None, source, line, file, match)

    def hints(self) -> Iterator[str]:
        if self._output == "json":
            yield from self._converter.hints
        if self._joined:
            columns = ", ".join(f'"{truncate(name)}"' for name in list(self._joined)[:5])
            yield Hint(
                f'Some cells of {columns} have several values, joined by "; ".',
                Remedy("(…)[1] keeps the first, and string-join() sets the separator."),
            )

    def keys(self, item: Item, context: DynamicContext) -> list[str]:
        """The columns of a map's row."""
        return [self._query.xpath.to_text(key) for key, _ in self._as_map(item, context).items()]

    @cached_property
    def _by_column(self) -> dict[str, XPath]:
        return {
            name: each.with_tree(Cells(each.tree)) for name, each in self._query.columns.items()
        }

    def _known_cells(self, items: Items, context: DynamicContext) -> list[dict[str, str | None]]:
        columns = {}
        for name, xpath in self._by_column.items():
            for values in xpath.evaluate(context, Array(items)):
                if not {str, type(None)}.issuperset(map(type, values)):
                    values = [None if each is None else xpath.to_text(each) for each in values]
                columns[name] = values
        rows = zip(*columns.values(), strict=True) if columns else [()] * len(items)
        return list(map(dict, map(zip, repeat(columns), rows)))

    def _cells(
        self, item: Item, context: DynamicContext, known: dict[str, str | None]
    ) -> dict[str, str | None]:
        query, cells = self._query, {}
        for name, column in query.columns.items():
            if name in known:
                cells[name] = known[name]
                continue
            try:
                items = column.evaluate(context, item, self.variables)
                cells[name] = self._cell(name, items, column, context)
            except ExpressionError as error:
                blame_column(error, name)
                raise
        if not query.columns:
            members: dict[str, Items] = {}
            for key, items in self._as_map(item, context).items():
                name = key if type(key) is str else query.xpath.to_text(key)
                members[name] = [*members[name], *items] if name in members else items
            for name, items in members.items():
                is_text = len(items) == 1 and type(items[0]) is str
                cells[name] = items[0] if is_text else self._cell(name, items, query.xpath, context)
        return cells

    def _cell(self, name: str, items: Items, xpath: XPath, context: DynamicContext) -> str | None:
        if len(items) < 2:
            return self._text(items[0], xpath, context) if items else None
        self._joined[name] = None
        texts, size = [], 0
        for item in items:
            texts.append(self._text(item, xpath, context))
            size += len(texts[-1]) + len("; ")
            check_output_size(size, self._request.limits)
        return "; ".join(texts)

    def _text(self, item: Item, xpath: XPath, context: DynamicContext) -> str:
        if is_node(item):
            return string_value(item) if self._output == "text" else self._node(item, context)
        if self._output == "text":
            return xpath.to_text(item)
        if self._output == "json":
            return xpath.to_text(item, lambda node: self._node(node, context))
        return xpath.to_text(item, lambda node: encode_json(self._node(node, context)))

    def _node(self, node: Node, context: DynamicContext) -> str:
        document = context.document_of(node)
        if self._output is None and not (isinstance(node, Element) and context.has_built(document)):
            return string_value(node)
        if self._output in ("xml", None):
            return self._write_node(document, node)
        if self._output == "json":
            return self._converter.to_json(document, node)
        if document.name is None and document not in context.documents:
            raise ArgumentError(
                "The expression gives nodes that it built itself, which have no path in the "
                "document.",
                Remedy("Choose text, xml or json as the {output}."),
            )
        if not self._paths or self._paths[0] is not document:
            self._paths = document, paths_in(document, self._request.namespaces)
        return self._paths[1].path(node)

    def _as_map(self, item: Item, context: DynamicContext) -> Map:
        if isinstance(item, Map):
            return item
        if isinstance(item, Array):
            cause = "A table's rows are separate maps, and this match is an array."
            raise ArgumentError(cause, Remedy(xpath=f"({self._request.xpath})?*"))
        columns = {"value": "."}
        if isinstance(item, Element) and is_element(item):
            name_test = NameTests(context.document_of(item), self._request.namespaces)
            steps = [f"@{name_test(Attribute(item, name))}" for name in item.attrib]
            steps += (name_test(child) for child in item if is_element(child))
            fields = list(dict.fromkeys(steps))[:_SUGGESTED_COLUMNS]
            columns = {truncate(step.lstrip("@")): step for step in fields} or columns
        raise ArgumentError(
            "A table needs columns, or else matches that are maps, and this match is no map.",
            Remedy(columns=columns),
        )
