"""Saves all of a query's values or rows, in the format that the extension of `save_as` names."""

from __future__ import annotations

import math
import posixpath
from decimal import Decimal

from oxml_mcp.document.decoding import encode_as_declared
from oxml_mcp.errors import ArgumentError
from oxml_mcp.json_text import decode_if_json, encode_json
from oxml_mcp.limits import UNLIMITED
from oxml_mcp.operations import Documents, query
from oxml_mcp.query.csv_text import CsvWriter
from oxml_mcp.query.pages import Page
from oxml_mcp.query.rendering import Entry
from oxml_mcp.store.kinds import Kind, kind_of
from oxml_mcp.tools.answer import Answer
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.saving import save_text, too_large
from oxml_mcp.xpath import Array, Map, is_node

_PREVIEW_BYTES = 2_000


def run(request: query.Request, documents: Documents | None, call: Call) -> Answer:
    writer = _Writer(request, call)
    if request.offset or request.limit != UNLIMITED:
        call.hints.append(
            "All the matches were saved, since `offset` and `limit` are for pages. "
            "To save some, select them: (…)[position() <= 10]."
        )
    # A page counts more for a short cell than a file does, so this only ends a runaway early.
    room = 3 * call.limits.output_bytes
    whole = request._replace(
        offset=0,
        limit=UNLIMITED,
        max_characters=room,
        write=writer.entries,
        keep_matches=writer.needs_types,
    )
    page, selection, _ = query.run(whole, documents, call)
    if page.is_full:
        raise too_large(call)
    content = writer.content(page)
    call.hints += [*page.hints, *writer.csv.hints()]
    preview = page.texts[0] if page.texts else content[:_PREVIEW_BYTES].decode(errors="ignore")
    if kind_of(call.save_as) is Kind.XML and not (page.count == 1 and "<" in preview[:8]):
        call.hints.append(
            "The saved file is not one XML document. For that, construct one element, as in "
            "<all>{…}</all>."
        )
    summary = f"{page.count:,} {'row(s)' if page.query.request.is_table else 'value(s)'}."
    answer = save_text(call, content, {"count": page.count}, preview, summary)
    return answer.with_selection(selection)


class _Writer:
    """A table is CSV and each value a line, unless the extension says otherwise."""

    def __init__(self, request: query.Request, call: Call) -> None:
        self._call, self._output = call, request.output
        self._extension = extension = posixpath.splitext(call.save_as)[1].lower()
        self.csv = CsvWriter("\t" if extension == ".tsv" else ",")
        self._is_table = bool(request.columns) or request.output == "table"
        self._is_json = self._extension in (".json", ".jsonl")
        self._is_csv = not self._is_json and (self._is_table or self._extension in (".csv", ".tsv"))
        self.needs_types = self._is_json and not self._is_table
        if self._is_table and kind_of(call.save_as) is Kind.XML:
            raise ArgumentError("A table is not XML. Send a `save_as` that ends in .csv or .json.")

    def entries(self, page: Page) -> str:
        if len(page.flushed) > self._call.limits.output_bytes:
            raise too_large(self._call)
        if self._is_csv:
            return self.csv.rows(page.table()[1:] if self._is_table else zip(page.texts))
        end = ",\n" if self._extension == ".json" else "\n"
        return "".join([text + end for text in self._texts(page)])

    def content(self, page: Page) -> bytes:
        if page.query.xpath.is_serialized:
            return page.encoded("".join(page.texts))
        if page.count == 1 and not (self._is_table or self._is_csv):
            (text,) = page.texts
            if self._is_json and not isinstance(decode_if_json(text), dict | list):
                (text,) = self._texts(page)  # unless it is JSON already, as from xml-to-json()
            return encode_as_declared(text.removesuffix("\n") + "\n")
        header = self.csv.header(page.table()[0]) if self._is_csv and page.columns else ""
        page.flush(self.entries)
        if self._extension == ".json":
            return b"[" + page.flushed.removesuffix(b",\n") + b"]\n"
        return header.encode() + page.flushed

    def _texts(self, page: Page) -> list[str]:
        if not self._is_json:
            return page.texts
        if self._is_table:
            header, *rows = page.table()
            return [encode_json(dict(zip(header, row, strict=True))) for row in rows]
        return [e.text if self._reads_as_json(e) else encode_json(e.text) for e in page.entries]

    def _reads_as_json(self, entry: Entry) -> bool:
        item = entry.match[0] if entry.match else ""
        if isinstance(item, float):
            return math.isfinite(item)
        is_mapped = self._output == "json" and is_node(item)
        return is_mapped or isinstance(item, Map | Array | int | Decimal)
