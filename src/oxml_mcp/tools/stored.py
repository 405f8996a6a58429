"""How a tool gets a host's handles and listed files, and what a model is told about them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from oxml_mcp.errors import ArgumentError
from oxml_mcp.store import Selection, Store, UnknownNameError
from oxml_mcp.store.errors import quote_names
from oxml_mcp.store.globs import is_glob
from oxml_mcp.streaming.stored_document import WHOLE_BYTES, StoredDocument
from oxml_mcp.tools.wording import FOR_MODELS

if TYPE_CHECKING:
    from oxml_mcp.tools.call import Call
    from oxml_mcp.tools.declaration import Answer

HANDLE_PREFIX = "doc:"

#: The schema of the argument `documents`, and of what it adds to a result.
DOCUMENTS: dict[str, Any] = {
    "type": "array",
    "items": {"type": "string"},
    "description": "Instead of xml: names, handles or globs, such as reports/**/*.xml.",
}
DOCUMENTS_RESULTS: dict[str, Any] = {
    "document_count": {"type": "integer"},
    "skipped": {"type": "array", "items": {"type": "object"}},
}

_MOST_SKIPPED = 100
_MOST_SKIPPED_IN_TEXT = 10


def read_stored(name: str, store: Store | None, inline: str, stored: str) -> str:
    """The text behind `name`. `inline` and `stored` are the arguments' names, for the errors."""
    with _explained(store, inline, stored) as store:
        if (text := store.read(name)) is None:
            raise UnknownNameError(name)
        return text


def stored_document(call: Call, whole_bytes: int = WHOLE_BYTES) -> StoredDocument | None:
    """The document that `document` names, opened. None if the call is about inline text."""
    if "document" not in call.arguments or "xml" in call.arguments:
        return None
    with _explained(call.host.documents, "xml", "document") as store:
        stored = StoredDocument(store, call.arguments["document"], call.parse, whole_bytes)
        stored.content()
    return stored


def select_documents(call: Call) -> Selection | None:
    """What `documents` stands for, or None if the call is about one document."""
    if "documents" not in call.arguments:
        return None
    for other in ("xml", "document"):
        if call.arguments.get(other):
            raise ArgumentError(f"Send either `{other}` or `documents`, not both.")
    if not call.arguments["documents"]:
        raise ArgumentError("`documents` is empty. Send at least one name, handle or glob.")
    with _explained(call.host.documents, "xml", "documents") as store:
        return Selection(store, call.arguments["documents"])


def with_selection(answer: Answer, selection: Selection) -> Answer:
    """Adds `document_count` and `skipped`. The answer is an error if nothing could be read."""
    data = {**answer.data, "document_count": selection.document_count}
    skipped = selection.skipped(FOR_MODELS)
    if not skipped:
        return replace(answer, data=data)
    data["skipped"] = skipped[:_MOST_SKIPPED]
    if skipped[_MOST_SKIPPED:]:
        data["skipped_count"] = len(skipped)
    lines = [
        f"Skipped {len(skipped)} of {len(selection.names)} documents:",
        *(f"  {with_name(**entry)}" for entry in skipped[:_MOST_SKIPPED_IN_TEXT]),
    ]
    if skipped[_MOST_SKIPPED_IN_TEXT:]:
        lines.append(f"  and {len(skipped) - _MOST_SKIPPED_IN_TEXT} more.")
    if not selection.document_count:
        return replace(answer, text="\n".join(lines), data=data, is_error=True, paging_note="")
    return replace(answer, text="\n".join([*lines, answer.text]), data=data)


def with_name(document: str, message: str) -> str:
    return message if message.startswith(quote_names(document)) else f"{document}: {message}"


def first_names(names: Sequence[str], characters: int) -> list[str]:
    """As many of the names as fit in about that many characters."""
    fitting = []
    for name in names:
        characters -= len(name) + 4
        if characters < 0:
            break
        fitting.append(name)
    return fitting


@contextmanager
def _explained(store: Store | None, inline: str, stored: str) -> Iterator[Store]:
    """Says what to send in place of a name that stands for nothing."""
    if store is None:
        raise ArgumentError(
            f"This host keeps no documents, so `{stored}` cannot be used. "
            f"Send the text as `{inline}`."
        )
    try:
        yield store
    except UnknownNameError as error:
        name = error.name
        if name.startswith(HANDLE_PREFIX):
            raise ArgumentError(
                f"The handle in `{stored}` has expired or is unknown. "
                f"Send the text again as `{inline}`; xml_inspect gives a handle for it."
            ) from None
        if not store.has_files():
            raise ArgumentError(
                f"`{stored}` is {quote_names(name)}, which is no handle, and this server lists no "
                f"files. Send the text as `{inline}`, or have the operator list the file with "
                "--documents."
            ) from None
        unknown = error if error.near else store.unknown(name)
        is_folder = any(near.startswith(f"{name.rstrip('/')}/") for near in unknown.near)
        if (is_folder or is_glob(name)) and stored != "documents":
            raise ArgumentError(
                f"No listed file is named {quote_names(name)}. "
                "A folder or a glob goes in `documents`."
            ) from None
        raise ArgumentError(f"{unknown} xml_inspect with no arguments lists the files.") from None
