"""xml_inspect: a summary of one document or many, an archive's members, or the listed files."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from oxml_mcp.inspection.summary import describe
from oxml_mcp.operations import Json, Source, inspect
from oxml_mcp.store import ArchiveError, Selection, Store
from oxml_mcp.tools import declaration as d
from oxml_mcp.tools.answer import Answer, Entry, Listing
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.paging import page_of
from oxml_mcp.tools.wording import FOR_MODELS

_COUNTS: Json = {"type": "object", "additionalProperties": d.INTEGER}
_NAMES_SHARE = 6  # of the budget, where names follow a summary
_MOST_GLOBS = 15  # of each of the two kinds


def _run(call: Call) -> Answer:
    store, arguments = call.store, call.arguments
    is_given = arguments.get("xml") or "document" in arguments or "documents" in arguments
    if store and not is_given and store.has_files():
        return _list_files(call, store.names())
    if not isinstance(documents := call.documents(), Source):
        return _inspect_many(call, documents).with_selection(documents)
    try:
        summary = inspect.run(documents, call, call.limits.summary_characters)
    except ArchiveError as archive:
        assert store
        return _list_members(call, store, archive)
    text = describe(summary, FOR_MODELS)
    if name := documents.name or (store and store.keep(call.text(documents))):
        again = "".join(f", with the same `{key}`" for key in d.READING if arguments.get(key))
        text += f"\nPass this as `document` in place of `xml`{again}: {name}" * (not documents.name)
        summary["document"] = name
    return Answer(text, summary)


def _inspect_many(call: Call, selection: Selection) -> Answer:
    room = call.limits.summary_characters
    if call.arguments["offset"]:  # only the first page has the summary, and reads the files
        return Answer("Documents:", {}, listing=_names(call, selection.names, room))
    names = _names(call, selection.names, room // _NAMES_SHARE)
    heading = "This is the merged outline of {} document(s):"
    room -= len(heading) + sum(len(entry.line.encode()) + 1 for entry in names.page.items)
    if not (summary := inspect.run(selection, call, room)):
        return Answer("", {})
    text = f"{describe(summary, FOR_MODELS)}\n{heading.format(selection.document_count)}"
    return Answer(text, summary, listing=names)


def _list_members(call: Call, store: Store, archive: ArchiveError) -> Answer:
    if not archive.members:
        return Answer(archive.cause, {"documents": [], "document_count": 0})
    selection = Selection(store, archive.members)
    names = [name for name, _ in selection.each(store.check_member)]
    heading = "XML members (pass one as `document`, or the archive's name as `documents`):"
    listing = _names(call, names, call.limits.summary_characters)
    return Answer(heading, {}, listing=listing).with_selection(selection)


def _list_files(call: Call, names: Sequence[str]) -> Answer:
    room = call.limits.summary_characters
    text = f"{len(names)} listed file(s). Pass a name as `document`, or a glob as `documents`:"
    data: Json = {"document_count": len(names)}
    listing = _names(call, names, room)
    # The first names of a large folder say nothing of the rest.
    if listing.page.next_offset and not listing.page.offset:
        data["globs"] = globs = dict(page_of(_commonest(names), room // 3, str))
        lines = "".join(f"  {glob} ({count})\n" for glob, count in globs.items())
        text = f"The commonest names and fullest folders, as globs:\n{lines}" * bool(globs) + text
        listing = _names(call, names, room - len(text) - 2 * len(globs))
    return Answer(text, data, listing=listing)


def _commonest(names: Sequence[str]) -> list[tuple[str, int]]:
    by_name: Counter[str] = Counter()
    by_folder: Counter[str] = Counter()
    for name in names:
        folder, slash, file = name.rpartition("/")
        _, dot, extension = file.rpartition(".")
        by_name[f"**/{file}"] += 1
        by_folder[f"{folder}{slash}*.{extension}"] += bool(dot)
    common = [*by_name.most_common(_MOST_GLOBS), *by_folder.most_common(_MOST_GLOBS)]
    return [(glob, count) for glob, count in common if count > 1]


def _names(call: Call, names: Sequence[str], room: int) -> Listing:
    entries = (Entry(name, f"  {name}") for name in names[call.arguments["offset"] :])
    return call.listing("documents", entries, len(names), room)


TOOL = d.Tool(
    name="xml_inspect",
    title="Inspect XML",
    description=(
        "Start here with unseen XML. Gives element counts, an outline of paths "
        "with attributes and samples, `prefixes` for xml_query's `namespaces`, and a "
        "`document` handle to send for `xml`. With no arguments it lists the server's "
        "files, and given a zip (docx, xlsx, jar), its members."
    ),
    arguments={
        **d.ONE_OR_MANY,
        **d.READING,
        "schemas": d.DTD_FILES,
        "offset": d.OFFSET,
    },
    results={
        "root": d.STRING,
        "max_depth": d.INTEGER,
        "elements": _COUNTS,
        "namespaces": _COUNTS,
        "prefixes": d.STRING_MAP,
        "outline": d.OBJECTS,
        "document": d.STRING,
        "documents": d.STRINGS,
        **d.DOCUMENTS_RESULTS,
    },
    run=_run,
)
