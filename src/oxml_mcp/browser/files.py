"""From texts to the bytes that are saved."""

from __future__ import annotations

import io
import posixpath
from base64 import b64decode, b64encode
from collections.abc import Mapping

from oxml_mcp.document.decoding import declared_label, decode_file, encode_as_declared
from oxml_mcp.inputs.formats import decode_as
from oxml_mcp.operations import Json


def encode_files(files: list[Json]) -> Json:
    contents = {
        file["name"] + ".csv" * (file.get("format") == "sheet"): saved_bytes(file) for file in files
    }
    if len(contents) > 1:
        return download("documents.zip", zipped(contents))
    return download(*contents.popitem())


def zipped(contents: Mapping[str, bytes]) -> bytes:
    from zipfile import ZIP_DEFLATED, ZipFile  # slow to import

    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for name, data in contents.items():
            archive.writestr(_member_name(name), data)
    return packed.getvalue()


def download(name: str, data: bytes) -> Json:
    return {"name": posixpath.basename(name), "base64": b64encode(data).decode()}


def saved_bytes(file: Json) -> bytes:
    """As the file was saved before, unless the user has declared another encoding."""
    text: str = file["text"]
    if "original" in file and "misread" in file:
        return b64decode(file["original"])
    if file.get("format") == "html":
        return _html_bytes(text, b64decode(file.get("original", "")))
    if "original" in file:
        original = decode_file(b64decode(file["original"]))
        if declared_label(text) == declared_label(original.text):
            return original.encode(text)
    return encode_as_declared(text)


def _html_bytes(text: str, original: bytes) -> bytes:
    """A changed page is saved as UTF-8, with a mark if its <meta> says otherwise."""
    candidates = (data for data in (original, text.encode()) if decode_as(data, "html") == text)
    return next(candidates, text.encode("utf-8-sig"))


def _member_name(name: str) -> str:
    """Names come from links too, and must not lead out of the folder that they are unpacked in."""
    parts = name.replace("\\", "/").replace(":", "_").split("/")
    return "/".join("_" if part in ("", ".", "..") else part for part in parts)
