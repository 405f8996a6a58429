"""xml_inspect: a summary of one document or many, an archive's members, or the listed files."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from oxml_mcp.inspection.outline import Outline
from oxml_mcp.inspection.summary import describe, summarize
from oxml_mcp.limits import UNLIMITED, text_weight
from oxml_mcp.store import ArchiveError, Selection, Store
from oxml_mcp.streaming.stored_document import StoredDocument
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.declaration import (
    DOCUMENT_ARGUMENTS,
    DTD_FILES,
    INTEGER,
    STRING,
    STRING_MAP,
    STRINGS,
    Answer,
    Json,
    Tool,
)
from oxml_mcp.tools.paging import page_of, paging_note
from oxml_mcp.tools.stored import (
    DOCUMENTS,
    DOCUMENTS_RESULTS,
    select_documents,
    stored_document,
    with_selection,
)
from oxml_mcp.tools.wording import FOR_MODELS

_COUNTS: Json = {"type": "object", "additionalProperties": INTEGER}
_NAMES_SHARE = 6  # of the budget, where names follow a summary
_MOST_GLOBS = 15  # of each of the two kinds


def _run(call: Call) -> Answer:
    store = call.host.documents
    if selection := select_documents(call):
        return _inspect_many(call, selection)
    is_given = call.arguments.get("xml") or call.arguments.get("document")
    if store and not is_given and store.has_files():
        return _list_files(call, store.names())
    try:
        # A tree is built wherever it may be, since questions about it are likely to follow.
        stored = stored_document(call, UNLIMITED)
    except ArchiveError as archive:
        assert store
        return _list_members(call, store, archive)
    if stored:
        outline = _outline(stored)
        name: str | None = stored.name
    else:
        document = call.document()
        outline, name = Outline.of(document), store.keep(document.text) if store else None
    answer = _summary(call, outline, call.host.limits.summary_characters)
    if not name:
        return answer
    text = f"{answer.text}\nPass this as `document` in place of `xml`: {name}"
    return Answer(text, {**answer.data, "document": name})


def _outline(stored: StoredDocument) -> Outline:
    if not stored.is_large:
        with suppress(MemoryError):  # one pass needs no room for a tree
            return Outline.of(stored.document())
    return Outline.read(stored)


def _summary(call: Call, outline: Outline, characters: int) -> Answer:
    summary, hints = summarize(outline, characters)
    call.hints += hints
    return Answer(describe(summary, FOR_MODELS), summary)


def _inspect_many(call: Call, selection: Selection) -> Answer:
    characters = call.host.limits.summary_characters
    if call.arguments["offset"]:  # only the first page has the summary, and reads the files
        return with_selection(_names(call, "Documents:", selection.names, characters), selection)
    outline = Outline.merged(selection, call.parse)
    if not selection.document_count:
        return with_selection(Answer("", {}), selection)
    heading = f"This is the merged outline of {selection.document_count} document(s):"
    names = _names(call, heading, selection.names, characters // _NAMES_SHARE)
    summary = _summary(call, outline, characters - text_weight(names.text))
    text, data = f"{summary.text}\n{names.text}", {**summary.data, **names.data}
    return with_selection(replace(names, text=text, data=data), selection)


def _list_members(call: Call, store: Store, archive: ArchiveError) -> Answer:
    if not archive.members:
        return Answer(archive.cause, {"documents": [], "document_count": 0})
    selection = Selection(store, archive.members)
    names = [name for name, _ in selection.each(store.check_member)]
    heading = "XML members (pass one as `document`, or the archive's name as `documents`):"
    answer = _names(call, heading, names, call.host.limits.summary_characters)
    return with_selection(answer, selection)


def _list_files(call: Call, names: Sequence[str]) -> Answer:
    characters = call.host.limits.summary_characters
    heading = f"{len(names)} listed file(s). Pass a name as `document`, or a glob as `documents`:"
    answer = _names(call, heading, names, characters)
    answer.data["document_count"] = len(names)
    if call.arguments["offset"] or "next_offset" not in answer.data:
        return answer
    # The first names of a large folder say nothing of the rest.
    globs = dict(page_of(_commonest(names), characters // 3, lambda glob: f"{glob[0]} ({glob[1]})"))
    lines = [f"  {glob} ({count})" for glob, count in globs.items()]
    answer = _names(call, heading, names, characters - sum(map(len, lines)) - 3 * len(lines))
    text = "\n".join([answer.text, "The commonest names and fullest folders, as globs:", *lines])
    data = {**answer.data, "document_count": len(names), "globs": globs}
    return replace(answer, text=text if globs else answer.text, data=data)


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


def _names(call: Call, heading: str, names: Sequence[str], characters: int) -> Answer:
    offset = call.arguments["offset"]
    page = page_of(names[offset:], characters, str)
    data: Json = {"documents": page}
    if offset + len(page) < len(names):
        data["next_offset"] = offset + len(page)
    text = "\n".join([heading, *(f"  {name}" for name in page)])
    return Answer(text, data, paging_note=paging_note("names", offset, len(page), len(names)))


TOOL = Tool(
    name="xml_inspect",
    title="Inspect XML",
    description=(
        "Start here with unseen XML. Gives element counts, an outline of paths "
        "with attributes and samples, `prefixes` for xml_query's `namespaces`, and a "
        "`document` handle to send for `xml`. With no arguments it lists the server's "
        "files, and given a zip (docx, xlsx, jar), its members."
    ),
    arguments={
        **DOCUMENT_ARGUMENTS,
        "documents": DOCUMENTS,
        "schemas": DTD_FILES,
        "offset": {**INTEGER, "minimum": 0, "default": 0},
    },
    results={
        "root": STRING,
        "max_depth": INTEGER,
        "elements": _COUNTS,
        "namespaces": _COUNTS,
        "prefixes": STRING_MAP,
        "outline": {"type": "array", "items": {"type": "object"}},
        "document": STRING,
        "documents": STRINGS,
        **DOCUMENTS_RESULTS,
    },
    run=_run,
)
