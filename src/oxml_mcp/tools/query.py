"""xml_query: evaluates XPath and gives one page of values, or of a table's rows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from oxml_mcp.errors import ArgumentError
from oxml_mcp.limits import NATIVE, check_output_size, utf8_size
from oxml_mcp.operations import Json, paging
from oxml_mcp.query import OUTPUTS
from oxml_mcp.query.csv_text import CsvWriter
from oxml_mcp.store import Selection
from oxml_mcp.tools import declaration as d
from oxml_mcp.tools.answer import Answer
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.paging import paging_note
from oxml_mcp.tools.tokens import PAGE_TOKENS, estimate_tokens
from oxml_mcp.xpath import VERSIONS

if TYPE_CHECKING:
    from oxml_mcp.query.pages import Page
    from oxml_mcp.query.rendering import Entry


def _run(call: Call) -> Answer:
    from oxml_mcp.operations import query  # listing the tools must not wait for the XPath engine
    from oxml_mcp.xpath.python_values import json_variables

    arguments = call.arguments
    variables = json_variables(arguments.get("variables", {}))
    request = call.request(query.Request, max_characters=call.page_characters, variables=variables)
    has_context = arguments.get("xml") or "document" in arguments or "documents" in arguments
    if not has_context:
        compiled = query.compile_alone(request, call)
        if not (compiled.xpath.reads_documents or compiled.stands_alone):
            call.tree(call.source())  # raises, and says what is missing
        if compiled.expectations.reads_context_collection:
            raise ArgumentError(
                "collection() with no argument stands for `documents`, which is missing. "
                "Send that, or give it a glob: collection('**')."
            )
    documents = call.documents() if has_context else None
    if call.save_as:
        from oxml_mcp.tools import saved_query

        return saved_query.run(request, documents, call)
    page, selection, _ = query.run(request, documents, call)
    call.hints += page.hints
    answer = _answer(page, selection, csv := CsvWriter())
    # Unless `max_characters` was raised, the page is shortened to what a client accepts.
    if page.window.characters <= NATIVE.page_characters:
        while (share := _fraction_within_token_limit(answer, page)) < 1 and page.shorten(share):
            answer = _answer(page, selection, csv := CsvWriter())
    call.hints += csv.hints()
    if call.host.saving and page.next_offset and "limit" not in arguments:
        return answer._replace(note=f"{answer.note} `save_as` writes them all to a file.")
    return answer


def _answer(page: Page, selection: Selection | None, csv: CsvWriter) -> Answer:
    request = page.query.request
    text = _table_text(page, csv) if request.is_table else _values_text(page)
    check_output_size(utf8_size(text), request.limits)
    shown = paging.Page(page.texts, page.window.offset, page.count)
    notes = _truncation_note(page), paging_note("rows" if request.is_table else "matches", shown)
    answer = Answer(text, page.to_json(), note=" ".join(filter(None, notes)))
    return answer.with_selection(selection)


def _fraction_within_token_limit(answer: Answer, page: Page) -> float:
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
    if page.query.xpath.is_serialized and text:
        return text
    # Without a count, a reader could not tell where such values begin and end.
    if count and (text.count("\n") >= count or "\r" in text or not all(map(str.strip, values))):
        return f"{text}\n({count} value{'s' * (count != 1)})"
    return text


def _line(entry: Entry, with_source: bool) -> str:
    source = f"{entry.source}: " if with_source and entry.source else ""
    place = f" (line {entry.line}{f' of {entry.file}' if entry.file else ''})" if entry.line else ""
    return f"{source}{entry.text}{place}"


def _table_text(page: Page, csv: CsvWriter) -> str:
    return csv.rows(page.table()).removesuffix("\n") if page.columns else "No nodes matched."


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


TOOL = d.Tool(
    name="xml_query",
    title="Query XML with XPath",
    description=(
        "Evaluate XPath or XQuery 3.1 on one document or many for exact values, counts, sums, "
        "tables and new XML: //book[price>10]/title, count(//item), <all>{//item}</all>, or "
        "for $t in //test group by $c := $t/@class "
        "let $s := sum($t/@time) order by $s descending return map {'class': $c, 'time': $s}. "
        "doc(name) and collection(glob) reach listed files. For unfamiliar XML call xml_inspect "
        "first. A named document binds its own namespaces; inline xml needs `namespaces`."
    ),
    arguments={
        **d.ONE_OR_MANY,
        **d.READING,
        "xpath": d.STRING,
        "namespaces": d.described(
            d.STRING_MAP, 'Prefix to URI. The key "" applies to unprefixed element names.'
        ),
        "columns": d.described(
            d.STRING_MAP, 'Makes each match a CSV row. Name to XPath: {"id":"@id"}.'
        ),
        "variables": {"type": "object"},
        "output": {
            **d.STRING,
            "enum": list(OUTPUTS),
            "description": "Default: text, or markup if constructed. table: maps as rows.",
        },
        "xpath_version": {
            **d.STRING,
            "enum": list(VERSIONS),
            "default": "auto",
            "description": "auto has exact decimals, and orders dates and versions.",
        },
        "schemas": d.DTD_FILES,
        "offset": d.described(d.OFFSET, "Matches to skip."),
        "limit": {**d.INTEGER, "minimum": 1, "description": "The most matches to return."},
        "max_characters": d.MAX_CHARACTERS,
    },
    results={
        "count": d.INTEGER,
        "values": d.STRINGS,
        "columns": d.STRINGS,
        "rows": {"type": "array", "items": _array_of("string")},
        "sources": _array_of("string"),
        "lines": _array_of("integer"),
        "next_offset": d.INTEGER,
        "truncated": d.BOOLEAN,
        "xpath_version": d.STRING,
        **d.DOCUMENTS_RESULTS,
    },
    run=_run,
    can_save=True,
    required_arguments=("xpath",),
    required_results=("count",),
)
