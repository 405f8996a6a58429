"""Bytes in and out: the files that are opened, and those that are saved."""

from __future__ import annotations

import io
import posixpath
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence

from oxml_mcp.browser.wording import ON_THE_PAGE
from oxml_mcp.document.decoding import (
    begins_as_xml,
    declared_label,
    decode_file,
    encode_as_declared,
)
from oxml_mcp.errors import LimitError, OxmlError
from oxml_mcp.limits import BROWSER, spell_size
from oxml_mcp.operations import Json
from oxml_mcp.store import ArchiveError, MemoryStore
from oxml_mcp.store.kinds import Kind, has_compressed_extension, kind_of


def select_files(heads: list[Json]) -> list[bool]:
    """Which of a folder's files to open. Its archives are left, as most are build output."""

    def is_wanted(name: str, base64: str) -> bool:
        kind = kind_of(name)
        is_sniffed = kind is Kind.UNKNOWN and begins_as_xml(b64decode(base64))
        return is_sniffed or kind in (Kind.XML, Kind.DTD)

    return [is_wanted(**head) for head in heads]


def decode_files(files: list[Json]) -> Json:
    contents = {file["name"]: b64decode(file["base64"]) for file in files}
    store = MemoryStore(contents, BROWSER.inline_bytes)
    opened: dict[str, Json] = {}
    refused = []
    size = 0
    for name, content in _unpacked(store, store.names()):
        size += len(content) if isinstance(content, bytes) else 0
        if size > BROWSER.inline_bytes:
            limit = spell_size(BROWSER.inline_bytes)
            raise LimitError(
                f"Unpacked, the files pass the limit of {limit}. Use the command line."
            )
        try:
            if isinstance(content, OxmlError):
                raise content
            plain = posixpath.splitext(name)[0] if has_compressed_extension(name) else name
            plain = name if plain in contents or plain in opened else plain
            opened[plain] = _source_file(plain, content)
        except OxmlError as error:
            refused.append(f"{name} was not opened. {error.message(ON_THE_PAGE)}")
    return {"files": list(opened.values()), "refused": refused}


def encode_files(files: list[Json]) -> Json:
    if len(files) == 1:
        return download(posixpath.basename(files[0]["name"]), saved_bytes(files[0]))
    from zipfile import ZIP_DEFLATED, ZipFile  # slow to import

    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for file in files:
            archive.writestr(_member_name(file["name"]), saved_bytes(file))
    return download("documents.zip", packed.getvalue())


def download(name: str, data: bytes) -> Json:
    return {"name": name, "base64": b64encode(data).decode()}


def _unpacked(store: MemoryStore, names: Sequence[str]) -> Iterator[tuple[str, bytes | OxmlError]]:
    for name in names:
        try:
            yield name, store.read_bytes(name)
        except ArchiveError as error:
            members = store.members(name)
            yield from _unpacked(store, members) if members else [(name, error)]
        except OxmlError as error:
            yield name, error


def _source_file(name: str, data: bytes) -> Json:
    text = decode_file(data).text
    file = {"name": name, "text": text}
    return file if text.encode() == data else {**file, "original": b64encode(data).decode()}


def saved_bytes(file: Json) -> bytes:
    """As the file was saved before, unless the user has declared another encoding."""
    text: str = file["text"]
    if "original" in file:
        original = decode_file(b64decode(file["original"]))
        if declared_label(text) == declared_label(original.text):
            return original.encode(text)
    return encode_as_declared(text)


def _member_name(name: str) -> str:
    """Names come from links too, and must not lead out of the folder that they are unpacked in."""
    parts = name.replace("\\", "/").replace(":", "_").split("/")
    return "/".join("_" if part in ("", ".", "..") else part for part in parts)
