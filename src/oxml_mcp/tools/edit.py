"""xml_edit: changes nodes by XPath, and gives the patch."""

from __future__ import annotations

from collections.abc import Sequence

from oxml_mcp.edit import ACTIONS, Draft, Edit, EditError, summary
from oxml_mcp.errors import truncate
from oxml_mcp.limits import MOST_PAGE_CHARACTERS, text_weight
from oxml_mcp.operations import Json, Source, edit
from oxml_mcp.store.kinds import MEMBER_SEPARATOR
from oxml_mcp.tools import declaration as d
from oxml_mcp.tools.answer import Answer
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.saving import names_folder, save_changed
from oxml_mcp.tools.wording import FOR_MODELS


def _run(call: Call) -> Answer:
    edits = [Edit(**fields) for fields in call.arguments["edits"]]
    request, documents = call.request(edit.Request, edits=edits), call.documents(sheets=False)
    try:
        answer = _answer(call, edit.run(request, documents, call))
    except EditError as error:
        if isinstance(documents, Source) or not documents.errors:
            raise
        answer = Answer(error.message(FOR_MODELS), {"changes": 0}, is_error=True)
    return answer.with_selection(documents)


def _answer(call: Call, result: edit.Result) -> Answer:
    drafts = result.drafts
    data: Json = {"changes": result.changes}
    if not drafts:
        return Answer("", data)
    if call.save_as:
        return _saved(call, result, data)
    lines = [summary(drafts), *_keep(call, drafts, data)]
    if (patch := _patch(call, result.changed)) is not None:
        data["patch"] = patch
        lines.append(patch)  # with its last line end, without which git refuses it
    if "xml" in call.arguments:
        data["xml"] = drafts[0].text
        lines += ["The edited XML:", drafts[0].text]
    return Answer("\n".join(filter(None, lines)), data)


def _saved(call: Call, result: edit.Result, data: Json) -> Answer:
    """Of several documents, only the changed ones are saved."""
    drafts = result.drafts
    files = {draft.name.partition(MEMBER_SEPARATOR)[0] for draft in drafts}
    is_many = len(files) > 1 or names_folder(call)
    chosen = result.changed if is_many else result.changed or drafts[:1]
    contents = {draft.name if draft.original.name else "": draft.encoded() for draft in chosen}
    preview = chosen[0].from_first_change() if chosen else ""
    return save_changed(call, contents, data, preview, summary(drafts), is_many=is_many)


def _keep(call: Call, drafts: Sequence[Draft], data: Json) -> list[str]:
    """Adds handles to `data`, and gives the lines of text that name them and the next step."""
    store, lines = call.store, []
    if any(draft.saved and draft.is_changed for draft in drafts):
        lines.append("No file was written: apply the patch with `git apply`, in the listed folder.")
        lines += ["`save_as` writes an edited copy."] * bool(call.host.saving)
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
    store = call.store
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


TOOL = d.Tool(
    name="xml_edit",
    title="Edit XML",
    description=(
        "Change nodes by XPath and keep every other byte. Edits apply in order, all or none. "
        "The file stays: gives a `patch` for git apply, and the XML or a handle."
    ),
    arguments={
        **d.ONE_OR_MANY,
        "edits": {
            "type": "array",
            "items": {
                "type": "object",
                "properties": {
                    "xpath": d.STRING,
                    "action": {**d.STRING, "enum": list(ACTIONS)},
                    "value": d.described(
                        d.STRING, "Text for set*, a name for rename or wrap, else markup."
                    ),
                    "value_xpath": d.described(d.STRING, "Computes value at each node."),
                    "name": d.STRING,
                    "expect": d.described(d.INTEGER, "Required match count."),
                    "optional": d.described(d.BOOLEAN, "Allows no match."),
                },
                "required": ["xpath", "action"],
            },
        },
        "namespaces": d.STRING_MAP,
        "schemas": d.STRING_MAP,
        "max_characters": d.MAX_CHARACTERS,
    },
    results={
        "changes": d.INTEGER,
        "patch": d.STRING,
        "xml": d.STRING,
        "document": d.STRING,
        **d.DOCUMENTS_RESULTS,
    },
    run=_run,
    can_save=True,
    required_arguments=("edits",),
    required_results=("changes",),
)
