"""xml_query: evaluates XPath and gives one page of values, or of a table's rows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from oxml_mcp.errors import ArgumentError
from oxml_mcp.limits import NATIVE, UNLIMITED, check_output_size, utf8_size
from oxml_mcp.query import OUTPUTS, Request, Window
from oxml_mcp.query.csv_text import write_csv
from oxml_mcp.query.named_documents import NamedDocuments, reraise
from oxml_mcp.store import Selection
from oxml_mcp.streaming.stored_document import StoredDocument
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.declaration import (
    BOOLEAN,
    DOCUMENT_ARGUMENTS,
    DTD_FILES,
    INTEGER,
    MAX_CHARACTERS,
    STRING,
    STRING_MAP,
    STRINGS,
    Answer,
    Json,
    Tool,
)
from oxml_mcp.tools.paging import paging_note
from oxml_mcp.tools.stored import (
    DOCUMENTS,
    DOCUMENTS_RESULTS,
    select_documents,
    stored_document,
    with_selection,
)
from oxml_mcp.tools.tokens import PAGE_TOKENS, estimate_tokens
from oxml_mcp.xpath import VERSIONS

if TYPE_CHECKING:
    from oxml_mcp.query.evaluation import Evaluation
    from oxml_mcp.query.pages import Page
    from oxml_mcp.query.rendering import Entry
    from oxml_mcp.query.stored import StoredQuery


class QueryCall:
    """The engine is imported late, since listing the tools must not wait for it."""

    def __init__(self, call: Call) -> None:
        arguments, store = call.arguments, call.host.documents
        self._call = call
        self._request = Request(
            arguments["xpath"],
            arguments.get("namespaces", {}),
            arguments["xpath_version"],
            arguments["output"],
            arguments.get("columns", {}),
            limits=call.host.limits,
        )
        self._selection = select_documents(call)
        #: Hears of what `documents` and collection() cannot read.
        self._skipping = self._selection or (store and Selection(store, []))
        self._named = NamedDocuments(
            store, call.parse, self._skipping.skip if self._skipping else reraise
        )

    def window(self) -> Window:
        arguments = self._call.arguments
        limit = arguments.get("limit", UNLIMITED)
        return Window(arguments["offset"], limit, self._call.page_characters)

    def page(self) -> Page:
        stored = self._stored() or self._inline()
        return stored.page(self.window(), with_sources=self._selection is not None)

    def answer(self, page: Page) -> Answer:
        """Unless `max_characters` was raised, the page is shortened to what a client accepts."""
        self._call.hints += page.hints
        answer = self._answer(page)
        if page.window.characters <= NATIVE.page_characters:
            while (share := _affordable_share(answer, page)) < 1 and page.shorten(share):
                answer = self._answer(page)
        return answer

    def _answer(self, page: Page) -> Answer:
        text = _table_text(page) if self._request.is_table else _values_text(page)
        check_output_size(utf8_size(text), self._request.limits)
        noun = "rows" if self._request.is_table else "matches"
        notes = [
            _truncation_note(page),
            paging_note(noun, page.window.offset, len(page.texts), page.count),
        ]
        answer = Answer(text, page.to_json(), paging_note=" ".join(filter(None, notes)))
        if not self._skipping or not (self._selection or self._named.collected):
            return answer
        self._skipping.names = sorted({*self._skipping.names, *self._named.collected})
        return with_selection(answer, self._skipping)

    def _stored(self) -> StoredQuery | None:
        from oxml_mcp.query.compiling import compile_query
        from oxml_mcp.query.stored import StoredQuery, heads

        call, selection = self._call, self._selection
        if selection:
            sources = [
                StoredDocument(selection.store, name, call.parse) for name in selection.names
            ]
        elif document := stored_document(call):
            sources = [document]
        else:
            return None
        query = compile_query(self._request, call.compiled, heads(sources))
        return StoredQuery(query, sources, self._named, selection.skip if selection else reraise)

    def _inline(self) -> Evaluation:
        from oxml_mcp.query.compiling import compile_query
        from oxml_mcp.query.evaluation import evaluate

        call = self._call
        documents = [call.document()] if call.arguments.get("xml") else []
        query = compile_query(self._request, call.compiled, documents)
        if not documents and not query.xpath.reads_documents:
            call.document()  # raises, and says what is missing
        if not documents and query.expectations.reads_context_collection:
            raise ArgumentError(
                "collection() with no argument stands for `documents`, which is missing. "
                "Send that, or give it a glob: collection('**')."
            )
        return evaluate(query, documents, self._named)


def _run(call: Call) -> Answer:
    query = QueryCall(call)
    return query.answer(query.page())


def _affordable_share(answer: Answer, page: Page) -> float:
    """How much of the page a client accepts. The structured result costs about the same."""
    cells = len(page.texts) * len(page.columns)  # an empty one is `null` there
    room = PAGE_TOKENS
    if remarks := [*page.hints, *answer.data.get("skipped", ())]:
        room = max(room - estimate_tokens(str(remarks)), room // 4)
    if utf8_size(answer.text) + cells <= room:  # no token is less than a byte
        return 1
    return room / (estimate_tokens(answer.text) + cells)


def _values_text(page: Page) -> str:
    if not page.count:
        return "No nodes matched."
    lines = values = page.texts
    if page.with_sources or page.query.request.output == "path":
        lines = [_line(entry, page.with_sources) for entry in page.entries]
    text, count = "\n".join(lines), len(lines)
    # Without a count, a reader could not tell where such values begin and end.
    if count and (text.count("\n") >= count or "\r" in text or not all(map(str.strip, values))):
        return f"{text}\n({count} value{'s' * (count != 1)})"
    return text


def _line(entry: Entry, with_source: bool) -> str:
    source = f"{entry.source}: " if with_source and entry.source else ""
    place = f" (line {entry.line}{f' of {entry.file}' if entry.file else ''})" if entry.line else ""
    return f"{source}{entry.text}{place}"


def _table_text(page: Page) -> str:
    return write_csv(page.table()).removesuffix("\n") if page.columns else "No nodes matched."


def _truncation_note(page: Page) -> str:
    if not page.cut_from:
        return ""
    what = "row" if page.query.request.is_table else "value"
    return (
        f"The {what} is truncated: this is {page.entries[0].length:,} of its {page.cut_from:,} "
        "characters. Select smaller nodes, use substring(), or raise `max_characters`."
    )


def _array_of(kind: str) -> Json:
    return {"type": "array", "items": {"type": [kind, "null"]}}


TOOL = Tool(
    name="xml_query",
    title="Query XML with XPath",
    description=(
        "Evaluate XPath 3.1 on one document or many for exact values, counts, sums and tables: "
        "//book[price>10]/title, count(//item), or for $t in //test group by $c := $t/@class "
        "let $s := sum($t/@time) order by $s descending return map {'class': $c, 'time': $s}. "
        "doc(name) and collection(glob) reach listed files. For unfamiliar XML call xml_inspect "
        "first: a name in a namespace matches only through `namespaces`."
    ),
    arguments={
        **DOCUMENT_ARGUMENTS,
        "documents": DOCUMENTS,
        "xpath": STRING,
        "namespaces": {
            **STRING_MAP,
            "description": 'Prefix to URI. The key "" applies to unprefixed element names.',
        },
        "columns": {
            **STRING_MAP,
            "description": 'Makes each match a CSV row. Name to XPath: {"id":"@id"}.',
        },
        "output": {
            **STRING,
            "enum": list(OUTPUTS),
            "default": "text",
            "description": "A node's text, markup, JSON, or path and line. table: maps as rows.",
        },
        "xpath_version": {
            **STRING,
            "enum": list(VERSIONS),
            "default": "auto",
            "description": "auto has exact decimals, and orders dates and versions.",
        },
        "schemas": DTD_FILES,
        "offset": {**INTEGER, "minimum": 0, "default": 0, "description": "Matches to skip."},
        "limit": {**INTEGER, "minimum": 1, "description": "The most matches to return."},
        "max_characters": MAX_CHARACTERS,
    },
    results={
        "count": INTEGER,
        "values": STRINGS,
        "columns": STRINGS,
        "rows": {"type": "array", "items": _array_of("string")},
        "sources": _array_of("string"),
        "lines": _array_of("integer"),
        "next_offset": INTEGER,
        "truncated": BOOLEAN,
        "xpath_version": STRING,
        **DOCUMENTS_RESULTS,
    },
    run=_run,
    required_arguments=("xpath",),
    required_results=("count",),
)
