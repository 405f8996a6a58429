"""xml_edit: changes nodes by XPath, and gives the patch."""

from __future__ import annotations

from collections.abc import Sequence

from oxml_mcp.document.decoding import decode_file
from oxml_mcp.document.signature import SIGNATURE_HINT, is_signed
from oxml_mcp.edit import ACTIONS, Draft, Edit, EditError, summary
from oxml_mcp.errors import truncate
from oxml_mcp.limits import MOST_PAGE_CHARACTERS, text_weight
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.declaration import (
    DOCUMENT_ARGUMENTS,
    INTEGER,
    MAX_CHARACTERS,
    STRING,
    STRING_MAP,
    Answer,
    Json,
    Tool,
)
from oxml_mcp.tools.stored import DOCUMENTS, DOCUMENTS_RESULTS, select_documents, with_selection
from oxml_mcp.tools.wording import FOR_MODELS

_UNNAMED = "document.xml"


def _run(call: Call) -> Answer:
    selection = select_documents(call)
    if selection is None:
        return _edit(call, [_draft(call, call.arguments.get("document"))])
    drafts = [draft for _, draft in selection.each(lambda name: _draft(call, name))]
    drafts = list({draft.name: draft for draft in drafts}.values())  # links lead to one file
    try:
        answer = _edit(call, drafts) if drafts else Answer("", {"changes": 0})
    except EditError as error:
        if not selection.errors:
            raise
        answer = Answer(error.message(FOR_MODELS), {"changes": 0}, is_error=True)
    return with_selection(answer, selection)


def _draft(call: Call, name: str | None) -> Draft:
    store, is_one = call.host.documents, "documents" not in call.arguments
    if store and name and "xml" not in call.arguments and store.is_listed(name):
        saved = decode_file(store.read_bytes(name))  # a patch must match the very bytes
        return Draft(call.parse(saved.text, name), store.real_name(name), saved)
    if is_one or not store or not name:
        return Draft(call.document(), _UNNAMED)
    return Draft(call.parse(store.text(name), name), name)


def _edit(call: Call, drafts: Sequence[Draft]) -> Answer:
    from oxml_mcp.edit import Editor  # slow to import

    arguments = call.arguments
    editor = Editor(
        drafts,
        arguments.get("namespaces", {}),
        call.host.limits,
        resolver=call.resolver,
        store=call.host.documents,
    )
    call.hints += editor.apply([Edit(**edit) for edit in arguments["edits"]])
    changed = [draft for draft in drafts if draft.is_changed]
    if any(is_signed(draft.original) for draft in changed):
        call.hints.append(SIGNATURE_HINT)
    data: Json = {"changes": sum(draft.changes for draft in drafts)}
    lines = [summary(drafts), *_keep(call, drafts, data)]
    if (patch := _patch(call, changed)) is not None:
        data["patch"] = patch
        lines.append(patch)  # with its last line end, without which git refuses it
    if "xml" in arguments:
        data["xml"] = drafts[0].text
        lines += ["The edited XML:", drafts[0].text]
    return Answer("\n".join(filter(None, lines)), data)


def _keep(call: Call, drafts: Sequence[Draft], data: Json) -> list[str]:
    """Adds handles to `data`, and gives the lines that tell of them and of what is to be done."""
    store, lines = call.host.documents, []
    if any(draft.saved and draft.is_changed for draft in drafts):
        lines.append("No file was written: apply the patch with `git apply`, in the listed folder.")
    if store and "documents" not in call.arguments:
        if handle := store.keep(drafts[0].text):
            data["document"] = handle
            lines.append(f"Pass {handle} as `document` to work on the result.")
    elif store:
        for draft in drafts:
            if draft.is_changed and not draft.saved and (handle := store.keep(draft.text)):
                data.setdefault("handles", {})[draft.name] = handle
                lines.append(f"The edited {draft.name} is {handle}.")
    return lines


def _patch(call: Call, changed: Sequence[Draft]) -> str | None:
    """None if it is too large, as part of a patch would apply as if it were all."""
    store = call.host.documents
    packed = [
        draft.name for draft in changed if store and draft.saved and store.is_packed(draft.name)
    ]
    if packed:
        call.hints.append(
            f'"{truncate(packed[0], 300)}" is packed, so its patch fits only an unpacked copy.'
        )
    patch = "".join(
        draft.patch(store.repository_prefix(draft.name) if store and draft.saved else "")
        for draft in changed
    )
    if (weight := text_weight(patch)) <= call.page_characters:
        if "\nGIT binary patch\n" in patch:
            call.hints.append("A file is not UTF-8, so its patch is binary, after a readable copy.")
        return patch
    larger = (
        f"Send `max_characters`: {weight} to get it"
        if weight <= MOST_PAGE_CHARACTERS
        else "Edit less at a time"
    )
    call.hints.append(
        f"The patch is {len(patch):,} characters, so it is left out. {larger}, "
        "or change the files with the command `oxml-mcp edit -i`."
    )
    return None


TOOL = Tool(
    name="xml_edit",
    title="Edit XML",
    description=(
        "Change nodes by XPath and keep every other byte. Edits apply in order, all or none. "
        "Writes no file: gives a `patch` for git apply, and the XML or a handle."
    ),
    arguments={
        **DOCUMENT_ARGUMENTS,
        "documents": DOCUMENTS,
        "edits": {
            "type": "array",
            "items": {
                "type": "object",
                "properties": {
                    "xpath": STRING,
                    "action": {**STRING, "enum": list(ACTIONS)},
                    "value": {
                        **STRING,
                        "description": "Text for set*, a name for rename, else markup.",
                    },
                    "value_xpath": {**STRING, "description": "Computes value at each node."},
                    "name": STRING,
                    "expect": {**INTEGER, "description": "Required match count."},
                },
                "required": ["xpath", "action"],
            },
        },
        "namespaces": STRING_MAP,
        "schemas": STRING_MAP,
        "max_characters": MAX_CHARACTERS,
    },
    results={
        "changes": INTEGER,
        "patch": STRING,
        "xml": STRING,
        "document": STRING,
        **DOCUMENTS_RESULTS,
    },
    run=_run,
    required_arguments=("edits",),
    required_results=("changes",),
)
