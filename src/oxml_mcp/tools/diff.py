"""xml_diff: compares two documents by meaning, and gives one page of the changes."""

from __future__ import annotations

from oxml_mcp.diff import Change, compare, headline
from oxml_mcp.document import Document
from oxml_mcp.errors import LocatedError
from oxml_mcp.json_text import encode_json
from oxml_mcp.limits import cut_to_weight, text_weight
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.declaration import (
    BOOLEAN,
    DOCUMENT_ARGUMENTS,
    INTEGER,
    MAX_CHARACTERS,
    STRING,
    STRING_MAP,
    STRINGS,
    Answer,
    Json,
    Tool,
)
from oxml_mcp.tools.paging import page_of, paging_note


def _run(call: Call) -> Answer:
    arguments, room = call.arguments, call.page_characters
    result = compare(
        _document(call, "xml", "document"),
        _document(call, "other_xml", "other_document"),
        arguments.get("namespaces", {}),
        call.host.limits,
        ignore=list(filter(None, arguments.get("ignore", ()))),
        keys=list(filter(None, arguments.get("keys", ()))),
        ignore_order=arguments["ignore_order"],
    )
    call.hints += result.hints
    total, offset = len(result.differences), arguments["offset"]
    page = page_of(map(result.describe, result.differences[offset:]), room, _as_text)
    data: Json = {
        "equal": not total,
        "change_count": total,
        "changes": [change.as_json() for change in page],
    }
    notes = [paging_note("changes", offset, len(page), total)]
    if offset + len(page) < total:
        data["next_offset"] = offset + len(page)
    if page and _cut_values(data["changes"][0], room):
        data["truncated"] = True
        notes.insert(0, "The change's values are truncated. Send a larger `max_characters`.")
    text = "\n".join([headline(total), *(change.summary for change in page)])
    return Answer(text, data, paging_note=" ".join(filter(None, notes)))


def _document(call: Call, inline: str, stored: str) -> Document:
    try:
        return call.document(inline, stored)
    except LocatedError as error:
        error.file = error.file or call.arguments.get(stored) or f"`{inline}`"
        raise


def _as_text(change: Change) -> str:
    return encode_json(change.as_json())


def _cut_values(change: Json, room: int) -> bool:
    """For a change that is more than a page by itself."""
    values = {name: change[name] for name in ("old", "new") if change[name]}
    if sum(map(text_weight, values.values())) <= room:
        return False
    change.update({name: cut_to_weight(text, room // len(values)) for name, text in values.items()})
    return True


TOOL = Tool(
    name="xml_diff",
    title="Compare XML",
    description=(
        "List what was added, removed, changed or moved from one document to the other. Layout, "
        "attribute order and prefixes are no difference. Siblings match by id or likeness."
    ),
    arguments={
        **DOCUMENT_ARGUMENTS,
        "other_xml": STRING,
        "other_document": STRING,
        "namespaces": STRING_MAP,
        "ignore": {**STRINGS, "description": "XPaths of nodes to leave out."},
        "keys": {**STRINGS, "description": "XPaths that identify a sibling, such as @sku."},
        "ignore_order": {**BOOLEAN, "default": False},
        "schemas": STRING_MAP,
        "offset": {**INTEGER, "minimum": 0, "default": 0},
        "max_characters": MAX_CHARACTERS,
    },
    results={
        "equal": BOOLEAN,
        "change_count": INTEGER,
        "changes": {"type": "array", "items": {"type": "object"}},
        "next_offset": INTEGER,
    },
    run=_run,
    required_results=("equal", "change_count", "changes"),
)
