"""xml_schema: what an XML Schema allows, a sample of it, or a schema inferred from documents."""

from __future__ import annotations

from itertools import islice, tee
from typing import TYPE_CHECKING

from oxml_mcp.errors import ArgumentError, LimitError
from oxml_mcp.json_text import encode_json
from oxml_mcp.limits import MOST_PAGE_CHARACTERS, text_weight
from oxml_mcp.operations import request_from, schema
from oxml_mcp.remedies import Remedy
from oxml_mcp.tools import declaration as d
from oxml_mcp.tools.answer import Answer
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.paging import page_of

if TYPE_CHECKING:
    from oxml_mcp.schema_tools.outline import Row

# By default. A model reads these to choose its next call, and seldom needs more.
_LEVEL_CHARACTERS = 12_000
_FIND_CHARACTERS = 5_000
_MOST_VIOLATIONS = 10


def _run(call: Call) -> Answer:
    arguments = call.arguments
    has_documents = any(map(arguments.get, ("xml", "document", "documents")))
    if not (arguments.get("xsd") or arguments.get("xsd_document")):
        if has_documents and not any(map(arguments.get, ("path", "find", "sample"))):
            return _infer(call)
        raise ArgumentError(
            "Send the schema as `xsd` or `xsd_document`. "
            "To infer one instead, send only `xml`, `document` or `documents`."
        )
    if has_documents:
        raise ArgumentError(
            "Send a schema to ask about, or documents to infer one from, but not both. "
            "xml_validate checks documents against a schema."
        )
    request = request_from(schema.Request, arguments, xsd=call.xsd())
    return _sample(call, request) if request.sample else _outline(call, request)


def _outline(call: Call, request: schema.Request) -> Answer:
    outline, offset = schema.outline(request, call), call.arguments["offset"]
    room = call.arguments.get(
        "max_characters", _FIND_CHARACTERS if request.find else _LEVEL_CHARACTERS
    )
    rows, ahead = tee(islice(outline.rows, offset, None))
    page = page_of(rows, room, _longer_form)
    data, note = outline.to_json(page), ""
    if next(islice(ahead, len(page), None), None):
        data["next_offset"] = end = offset + len(page)
        note = f"There is more. Repeat the call with `offset`: {end} for it."
    elif offset and not page:
        note = f"`offset` {offset} is past the end."
    return Answer(outline.text(page), data, note=note)


def _longer_form(row: Row) -> str:
    entry = [row.entry, row.entry, row.note] if row.note else row.entry
    return max(row.line, encode_json(entry), key=len)


def _sample(call: Call, request: schema.Request) -> Answer:
    sample = schema.sample(request, call, call.page_characters)
    data = sample.to_json(_MOST_VIOLATIONS)
    if sample.valid:
        return Answer(sample.xml, data)
    # It is no error, since a caller can mend what fails, and an error's text would be cut.
    return Answer(f"{sample.failure(_MOST_VIOLATIONS)}\n{sample.xml}", data)


def _infer(call: Call) -> Answer:
    documents = call.documents()
    if not (inferred := schema.infer(documents, call)):
        return Answer("", {}).with_selection(documents)
    others = (f'\nIn `schemas`, "{name}":\n{text}' for name, text in inferred.schemas.items())
    text = "\n".join([inferred.xsd, *others])
    if (size := text_weight(text)) > call.page_characters:
        raise LimitError(
            f"The inferred schema has {size:,} characters, which is over `max_characters`.",
            Remedy("", max_characters=size) if size <= MOST_PAGE_CHARACTERS else None,
        )
    return Answer(text, inferred.to_json()).with_selection(documents)


TOOL = d.Tool(
    name="xml_schema",
    title="Ask a schema",
    description=(
        "What an XSD or WSDL allows, by default its roots. "
        'To write XML: get sample "required", find the other fields, and send JSON to '
        "xml_transform with the xsd, which orders it. "
        "With only XML, infers a schema."
    ),
    arguments={
        "xsd": d.STRING,
        "xsd_document": d.STRING,
        "schemas": d.STRING_MAP,
        "path": d.described(d.STRING, "As /order/line: its children and values."),
        "find": d.described(d.STRING, "Gives paths for words, as: buyer name, due date"),
        "sample": d.described({**d.STRING, "enum": list(schema.SAMPLES)}, "A valid document."),
        "xml": d.STRING,
        "document": d.STRING,
        "documents": d.STRINGS,
        "offset": d.OFFSET,
        "max_characters": {key: it for key, it in d.MAX_CHARACTERS.items() if key != "description"},
    },
    results={
        "elements": d.STRINGS,
        "children": d.OBJECTS,
        "attributes": d.OBJECTS,
        "values": d.STRINGS,
        "paths": d.STRINGS,
        "notes": d.STRING_MAP,
        "next_offset": d.INTEGER,
        "xml": d.STRING,
        "valid": d.BOOLEAN,
        "xsd": d.STRING,
        "schemas": d.STRING_MAP,
    },
    run=_run,
)
