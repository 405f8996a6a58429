"""xml_diff: compares two documents by meaning, and gives one page of the changes."""

from __future__ import annotations

from oxml_mcp.diff import headline
from oxml_mcp.document import Document
from oxml_mcp.errors import LocatedError
from oxml_mcp.limits import cut_to_weight, text_weight
from oxml_mcp.operations import Json, diff
from oxml_mcp.tools import declaration as d
from oxml_mcp.tools.answer import Answer, Entry
from oxml_mcp.tools.call import Call


def _run(call: Call) -> Answer:
    sides = _side(call, "xml", "document"), _side(call, "other_xml", "other_document")
    result = diff.run(call.request(diff.Request), *sides, call)
    total, data, note = len(result.differences), diff.to_json(result), ""
    changes = map(result.describe, result.differences[call.arguments["offset"] :])
    listing = call.listing("changes", (Entry(c.as_json(), c.summary) for c in changes), total)
    if listing.page.items and _cut_values(listing.page.items[0].data, call.page_characters):
        data["truncated"] = True
        note = "The change's values are truncated. Send a larger `max_characters`."
    return Answer(headline(total), data, listing=listing, note=note)


def _side(call: Call, inline: str, stored: str) -> Document:
    try:
        return call.tree(call.source(inline, stored))
    except LocatedError as error:
        error.file = error.file or call.arguments.get(stored) or f"`{inline}`"
        raise


def _cut_values(change: Json, room: int) -> bool:
    """For a change that is more than a page by itself."""
    values = {name: change[name] for name in ("old", "new") if change[name]}
    if sum(map(text_weight, values.values())) <= room:
        return False
    change.update({name: cut_to_weight(text, room // len(values)) for name, text in values.items()})
    return True


TOOL = d.Tool(
    name="xml_diff",
    title="Compare XML",
    description=(
        "List what was added, removed, changed or moved from one document to the other. Layout, "
        "attribute order and prefixes are no difference. Siblings match by id or likeness."
    ),
    arguments={
        **d.ONE_DOCUMENT,
        **d.READING,
        "other_xml": d.STRING,
        "other_document": d.STRING,
        "namespaces": d.STRING_MAP,
        "ignore": d.described(d.STRINGS, "XPaths of nodes to leave out."),
        "keys": d.described(d.STRINGS, "XPaths that identify a sibling, such as @sku."),
        "ignore_order": {**d.BOOLEAN, "default": False},
        "schemas": d.STRING_MAP,
        "offset": d.OFFSET,
        "max_characters": d.MAX_CHARACTERS,
    },
    results={
        "equal": d.BOOLEAN,
        "change_count": d.INTEGER,
        "changes": d.OBJECTS,
        "next_offset": d.INTEGER,
    },
    run=_run,
    required_results=("equal", "change_count", "changes"),
)
