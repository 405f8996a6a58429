from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element

from oxml_mcp.browser.tabs.base import PAGE_ENTRIES, counted, page_of, page_position
from oxml_mcp.browser.tabs.columns import column_for, field_columns
from oxml_mcp.browser.tabs.query import QueryTab
from oxml_mcp.document import Document
from oxml_mcp.document.nodes import Node, is_element
from oxml_mcp.errors import ArgumentError
from oxml_mcp.limits import MIB
from oxml_mcp.operations import Json
from oxml_mcp.operations.query import Request, compile_alone
from oxml_mcp.query import Window
from oxml_mcp.query.cell_order import cell_order
from oxml_mcp.query.csv_text import write_csv
from oxml_mcp.query.evaluation import Evaluation
from oxml_mcp.xpath import Map, is_node
from oxml_mcp.xpath.name_tests import NameTests

Row = Sequence[str | None]


class TableTab(QueryTab):
    def view(self, offset: int) -> Json:
        found = self._rows()
        if self.arguments.get("sort"):
            header, *rows = self.whole_page(found).table()
            shown, page = page_of(self._order(header, rows), offset)
            numbered = [(index, rows[index]) for index in shown]
        else:
            header, *rows = self.page(found, Window(offset, PAGE_ENTRIES, MIB)).table()
            page = page_position(len(found.items), offset, len(rows))
            numbered = list(enumerate(rows, offset))
        _, note = self.highlight(found, offset)
        return {
            "kind": "table",
            "summary": counted(len(found.items), "row") + note + self.method(found),
            "page": page,
            "columns": header,
            "rows": [
                {"place": self.place(found.items[index], found), "cells": cells}
                for index, cells in numbered
            ],
            "hasFields": not self.arguments["columns"] and any(map(is_node, found.items[:1])),
        }

    def whole_result(self) -> tuple[str, str]:
        header, *rows = self.whole_page(self._rows()).table()
        return write_csv([header, *(rows[index] for index in self._order(header, rows))]), "csv"

    def tool_arguments(self, given: Json) -> Json:
        request = self.request() if self.arguments["columns"] else self._rows().query.request
        table = {"columns": request.columns} if request.columns else {"output": "table"}
        return super().tool_arguments(given) | {"sort": None, "columns": None} | table

    def request(self) -> Request:
        columns = {column["name"]: column["xpath"] for column in self.arguments["columns"]}
        return super().request()._replace(columns=columns)

    def column_at(self, file: str, offset: int) -> Json:
        document, node = self.workspace.node_at(file, offset)
        found = self.evaluate(super().request())
        if not (rows := _nodes_in(document, found)):
            raise ArgumentError(
                "A column starts from a row, and the expression selects no node of this file."
            )
        paths = self.workspace.paths(document, self.arguments["namespaces"])
        return column_for(node, rows, document, paths)

    def fields(self) -> list[Json]:
        """Of every row in every file."""
        found, namespaces = self.evaluate(super().request()), self.arguments["namespaces"]
        by_document: dict[Document, list[Element]] = {}
        for item in found.items:
            if isinstance(item, Element) and is_element(item):
                by_document.setdefault(found.context.document_of(item), []).append(item)
        return field_columns((rows, NameTests(d, namespaces)) for d, rows in by_document.items())

    def _rows(self) -> Evaluation:
        """Until there are columns, maps give their own, and anything else its value."""
        request = self.request()
        found = self.evaluate(request)
        if request.columns:
            return found
        if found.items and isinstance(found.items[0], Map):
            request = request._replace(output="table")
        else:
            request = request._replace(columns={"value": "."})
        return replace(found, query=compile_alone(request, self.context))

    def _order(self, header: Row, rows: Sequence[Row]) -> list[int]:
        """The rows' indexes, as `order by` would have them. Empty cells come last."""
        sort = self.arguments.get("sort")
        if not sort or sort["column"] not in header:
            return list(range(len(rows)))
        name, cells = sort["column"], [row[header.index(sort["column"])] for row in rows]
        labels = name, self.request().columns.get(name, "")
        try:
            order, hints = cell_order(cells, labels, is_descending=sort["descending"])
        except ArgumentError as error:  # the table stays, so that its column can be changed
            order, hints = list(range(len(rows))), [f"The rows are not sorted. {error}"]
        self.hints += hints
        return order


def _nodes_in(document: Document, found: Evaluation) -> list[Node]:
    nodes = (item for item in found.items if is_node(item))
    return [node for node in nodes if found.context.document_of(node) is document]
