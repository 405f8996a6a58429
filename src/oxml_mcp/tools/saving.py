"""`save_as`: a tool hands its whole result to the host as files, and replies with their names."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping

from oxml_mcp.errors import ArgumentError, LimitError
from oxml_mcp.limits import SAVED_FILES, format_size
from oxml_mcp.operations import Json
from oxml_mcp.store.errors import quote_names
from oxml_mcp.store.kinds import Kind, has_compressed_extension, kind_of
from oxml_mcp.store.new_names import steps_of
from oxml_mcp.tools.answer import Answer
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.stored import HANDLE_PREFIX

_PREVIEW_CHARACTERS = 400
_PREVIEW_LINES = 6
_MOST_NAMED = 100
_MOST_NAMED_IN_TEXT = 10
_SIGNED_ARCHIVE = "The archive is signed, and the change breaks the signature of its copy."


def names_folder(call: Call) -> bool:
    """With `documents`, a name with no extension is a folder, even if only one file matches."""
    return "documents" in call.arguments and not posixpath.splitext(call.save_as)[1]


def save_text(call: Call, content: bytes, data: Json, preview: str, summary: str = "") -> Answer:
    """One file of text. `data` and `summary` are what the tool has to say besides."""
    if _is_packed(call.save_as):
        raise ArgumentError(
            f"The result is text, which {quote_names(call.save_as)} would pass off as another "
            "format. Send a `save_as` that ends in .xml, .csv, .json or .txt, as fits."
        )
    return _saved(call, {call.save_as: content}, data, preview, summary)


def save_folder(
    call: Call, files: Mapping[str, bytes], data: Json, preview: str, summary: str = ""
) -> Answer:
    """Several files, by their paths below `save_as`."""
    named = {f"{call.save_as}/{path}": content for path, content in files.items()}
    return _saved(call, named, data, preview, summary)


def save_changed(
    call: Call,
    contents: Mapping[str, bytes],
    data: Json,
    preview: str,
    summary: str = "",
    *,
    is_many: bool = False,
) -> Answer:
    """New contents by their documents' names. A packed one is saved inside a copy of its file."""
    store, name = call.store, call.save_as
    packed = {key: new for key, new in contents.items() if store and key and store.is_packed(key)}
    is_bare = not packed or (kind_of(name) is Kind.XML and not _is_packed(name))
    if is_bare and len(contents) == 1 and not is_many:
        return save_text(call, next(iter(contents.values())), data, preview, summary)
    files = {key: new for key, new in contents.items() if key not in packed}
    if store and packed:
        from oxml_mcp.store.repacking import is_signed_archive  # slow to import

        files |= (copies := store.repacked(packed))
        archives = (content for key, content in copies.items() if key not in packed)
        call.hints += [_SIGNED_ARCHIVE] * any(map(is_signed_archive, archives))
    if is_many or len(files) != 1:
        paths = {_path_for(key): content for key, content in files.items()}
        return save_folder(call, paths, data, preview, summary)
    ((original, content),) = files.items()
    if _packing(original) != _packing(name) and posixpath.splitext(name)[1]:
        raise ArgumentError(
            f"The result is a copy of {quote_names(original)}. "
            "Send a `save_as` with the same extension."
        )
    return _saved(call, {name: content}, data, preview, summary)


def too_large(call: Call) -> LimitError:
    return LimitError(
        f"The result is over the limit of {format_size(call.limits.output_bytes)} that one call "
        "may save (--max-document-mib), so nothing was saved. Save it in parts."
    )


def _saved(call: Call, files: Mapping[str, bytes], data: Json, start: str, summary: str) -> Answer:
    saving = call.host.saving
    assert saving
    if sum(map(len, files.values())) > saving.most_bytes:
        raise too_large(call)
    if len(files) > SAVED_FILES:
        raise LimitError(
            f"The result is {len(files):,} files, over the limit of {SAVED_FILES:,} that one call "
            "may save, so nothing was saved. Save it in parts."
        )
    for name in files:
        steps_of(name)
    saving.files.update(files)
    saved = [{"document": saving.prefix + name, "bytes": len(new)} for name, new in files.items()]
    lines = [
        f"Saved {quote_names(saving.prefix + name)} ({len(content):,} bytes)."
        for name, content in list(files.items())[:_MOST_NAMED_IN_TEXT]
    ]
    if saved[_MOST_NAMED_IN_TEXT:]:
        lines.append(f"In all, {len(saved):,} files are in {saving.prefix}{call.save_as}/.")
    data = {**data, "saved": saved[:_MOST_NAMED]}
    if saved[_MOST_NAMED:]:
        data["saved_count"] = len(saved)
    preview = "\n".join(start[:_PREVIEW_CHARACTERS].split("\n")[:_PREVIEW_LINES]).rstrip("\r\n")
    if preview:
        data["preview"] = preview + "…" * bool(start[len(preview) : len(preview) + 3].strip())
    lines = [summary, *(lines or ["Nothing was saved."]), data.get("preview", "")]
    return Answer("\n".join(filter(None, lines)), data)


def _is_packed(name: str) -> bool:
    is_compressed = has_compressed_extension(name) or name.lower().endswith(".svgz")
    return is_compressed or kind_of(name) in (Kind.ZIP, Kind.PDF)


def _packing(name: str) -> str:
    """The same for names whose files are packed in the same way."""
    extension = posixpath.splitext(name)[1].lower()
    return "zip" if kind_of(name) is Kind.ZIP else extension


def _path_for(name: str) -> str:
    return f"{name.replace(':', '-')}.xml" if name.startswith(HANDLE_PREFIX) else name
