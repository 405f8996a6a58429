"""From the bytes that are opened to texts, each with the pane that it is for."""

from __future__ import annotations

import posixpath
import re
from base64 import b64decode, b64encode
from collections.abc import Container
from contextlib import suppress
from itertools import count
from operator import itemgetter

from oxml_mcp.browser.schema_files import SVRL
from oxml_mcp.browser.wording import ON_THE_PAGE
from oxml_mcp.document.catalogs import is_catalog
from oxml_mcp.document.decoding import begins_as_xml
from oxml_mcp.errors import EncodingError, LimitError, OxmlError
from oxml_mcp.inputs.formats import decode_as, format_of, split_sheet
from oxml_mcp.limits import BROWSER, format_size
from oxml_mcp.operations import Json
from oxml_mcp.store import MemoryStore
from oxml_mcp.store.kinds import Kind, has_compressed_extension, kind_of
from oxml_mcp.store.selection import one_line

_SCHEMA_NAME = re.compile(r"\.(?:xsd|wsdl|sch|rng|rnc|dtd|mod|ent)\Z", re.IGNORECASE)
_ROOT = re.compile(
    r"""(?:\s++|<!--.*?-->|<\?.*?\?>|<!DOCTYPE(?:[^\[>]++|\[.*?\]\s*+(?=>))*+>)*+"""
    r"""<(?:[\w.-]++:)?([\w.-]++)([^>]*+)""",
    re.DOTALL,
)


def select_files(heads: list[Json]) -> list[str]:
    """What to do with each of a folder's files. Its archives are left, as most are build output."""

    def treatment(name: str, base64: str | None) -> str:
        kind = kind_of(name)
        if kind is Kind.UNKNOWN:  # one that cannot be read is then refused by name
            return "open" if base64 is None or begins_as_xml(b64decode(base64)) else "ignore"
        if kind in (Kind.XML, Kind.DTD):
            return "open"
        is_input = kind in (Kind.ZIP, Kind.PDF, Kind.HTML) or format_of(name) != "xml"
        return "mention" if is_input else "ignore"

    return [treatment(**head) for head in heads]


def decode_files(files: list[Json], asParts: bool) -> Json:
    contents: dict[str, bytes] = {}
    for file in files:  # files from different folders may come with one name
        file["key"] = _unused(file["name"], contents)
        contents[file["key"]] = b64decode(file["base64"])
    store = MemoryStore(contents, BROWSER.inline_bytes)
    opened: dict[str, Json] = {}
    refused: list[str] = []
    notes: list[str] = []
    size = 0
    for file in sorted(files, key=itemgetter("key")):
        names = _parts_of(store, file["key"], asParts)
        for path in names:
            content = _content_of(store, path)
            size += 0 if isinstance(content, OxmlError) else len(content)
            if size > BROWSER.inline_bytes:
                limit = format_size(BROWSER.inline_bytes)
                raise LimitError(
                    f"Unpacked, the files pass the limit of {limit}. Use the command line."
                )
            name = posixpath.splitext(path)[0] if has_compressed_extension(path) else path
            name = path if name in contents or name in opened else name
            try:
                source = _source_file(name, content)
            except OxmlError as error:
                refused.append(f"{path} was not opened. {one_line(error, ON_THE_PAGE)}")
                continue
            notes += getattr(content, "hints", ())  # what a sheet's text no longer shows
            opened[name] = source | _purpose(name, source["text"])
            opened[name]["isLoose"] = file["isLoose"] and len(names) == 1
            if file["key"] == file["name"]:
                opened[name]["path"] = path
            else:
                notes.append(f"Another {file['name']} is called {file['key']} here.")
    return {"files": list(opened.values()), "refused": refused, "notes": list(dict.fromkeys(notes))}


def _unused(name: str, taken: Container[str]) -> str:
    stem, extension = posixpath.splitext(name)
    numbered = (f"{stem}-{number}{extension}" for number in count(2))
    return next(each for each in numbered if each not in taken) if name in taken else name


def _parts_of(store: MemoryStore, name: str, as_parts: bool) -> list[str]:
    """Its sheets or its members. One that has none, or is damaged, stands for itself."""
    if split_sheet(name) and not as_parts:
        with suppress(OxmlError):
            return store.sheets(name) or [name]
    if store.is_packed(name):
        with suppress(OxmlError):
            return store.members(name) or [name]
    return [name]


def _content_of(store: MemoryStore, name: str) -> str | bytes | OxmlError:
    try:
        return store.text(name) if format_of(name) == "sheet" else store.read_bytes(name)
    except OxmlError as error:
        return error


def _source_file(name: str, data: str | bytes | OxmlError) -> Json:
    if isinstance(data, OxmlError):
        raise data
    if isinstance(data, str):
        return {"name": name, "text": str(data), "format": "sheet"}
    format = format_of(name)
    file: Json = {"name": name} if format == "xml" else {"name": name, "format": format}
    try:
        file["text"] = decode_as(data, format)
    except EncodingError as error:
        if format != "xml" or not begins_as_xml(data[:1024]) or b"\0" in data:
            raise
        # It is shown so that it can be repaired, and gives no result until it is.
        file |= {"text": _guessed_text(data), "misread": error.cause}
    is_plain = "misread" not in file and file["text"].encode() == data
    return file if is_plain else file | {"original": b64encode(data).decode()}


def _guessed_text(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        # A few stray bytes leave the rest of a UTF-8 file as it is.
        text = data.decode("utf-8-sig", "surrogateescape")
        stray = re.compile("[\udc80-\udcff]")
        return stray.sub(lambda m: bytes([ord(m[0]) & 0xFF]).decode("cp1252", "replace"), text)


def _purpose(name: str, text: str) -> Json:
    found = _ROOT.match(text)
    root, attributes = found.groups() if found else ("", "")
    is_stylesheet = root in ("stylesheet", "transform") and "/XSL/Transform" in attributes
    is_stylesheet = is_stylesheet or name.lower().endswith((".xsl", ".xslt"))
    is_schema = root == "schema" and ("/XMLSchema" in attributes or "schematron" in attributes)
    if is_stylesheet:
        role = "schemas" if SVRL in text and "failed-assert" in text else "stylesheets"
    elif is_schema or _SCHEMA_NAME.search(name) or (root == "catalog" and is_catalog(text)):
        role = "schemas"
    else:
        role = "documents"
    return {"role": role, "root": root}
