"""The edge worker's Python side.

Arguments and results cross as the bytes of their JSON, because JavaScript's own values would
round large integers and reorder keys. The worker sets the limits on work and memory, and replaces
an interpreter that has met one.
"""

from __future__ import annotations

import gc
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from elementpath.sequence_types import is_sequence_type_restriction, normalize_sequence_type
from xmlschema.utils.qnames import get_qname, local_name

from oxml_mcp.errors import OxmlError
from oxml_mcp.json_text import decode_json, encode_json
from oxml_mcp.limits import EDGE, JSON_DEPTH
from oxml_mcp.tools import Host, call_tool, error_result, instructions, list_tools
from oxml_mcp.version import __version__

_HOST = Host(limits=EDGE)
_PIECE_CHARACTERS = 65_536
_PIECE_ITEMS = 100
# The libraries' own caches that a caller's input reaches. Ours end with the call.
_LIBRARY_CACHES: tuple[Any, ...] = (
    urlsplit,
    get_qname,
    local_name,
    normalize_sequence_type,
    is_sequence_type_restriction,
)


def describe() -> str:
    """All that discovery needs, as JSON. The build asks once, so discovery never boots Python."""
    return encode_json(
        {"version": __version__, "instructions": instructions(), "tools": list_tools()}
    )


def settle() -> None:
    """Marks all that exists now as the engine. The build calls it once everything is imported."""
    _forget()
    gc.freeze()  # so that a collection looks only at what one call made


def answer(name: str, read: Callable[[], bytes], write: Callable[[bytes], object]) -> bool:
    """Reads the arguments' JSON and writes the members of the result's. False if it is not JSON.

    Both are functions so that neither text stays in the heap while the tool runs.
    """
    try:
        return _answer(name, read, write)
    finally:
        _forget()


def _answer(name: str, read: Callable[[], bytes], write: Callable[[bytes], object]) -> bool:
    try:
        arguments = decode_json(read().decode(), JSON_DEPTH + 1)
        result = call_tool(name, arguments, _HOST, join_lines=_Lines)
    except ValueError:
        return False
    except OxmlError as error:
        result = error_result(error.cause)
    match result:
        case {
            "structuredContent": {"value": dict() | list()} as data,
            "content": [{"text": _Lines([first, *_])}],
        }:
            # xml_transform's text begins with its value, in which numbers have all their digits.
            data["value"] = _Json(first)
    writer = _PieceWriter(write)
    writer.members(result)
    writer.flush()
    return True


class _Lines(NamedTuple):
    """A text that is never joined, which would copy it."""

    lines: list[str]


class _Json(NamedTuple):
    """A value that is already encoded."""

    text: str


class _PieceWriter:
    """`encode_json` a little at a time: one wide character could make the whole text 32 MiB."""

    def __init__(self, write: Callable[[bytes], object]) -> None:
        self._write = write
        self._pending = bytearray()

    def members(self, value: dict[str, object]) -> None:
        for index, (key, member) in enumerate(value.items()):
            self._add(f"{',' if index else ''}{encode_json(key)}:")
            self._value(member)

    def flush(self) -> None:
        self._write(bytes(self._pending))
        self._pending.clear()

    def _value(self, value: object) -> None:
        match value:
            case _Json(text):
                for start in range(0, len(text), _PIECE_CHARACTERS):
                    self._add(text[start : start + _PIECE_CHARACTERS])
            case _Lines(lines):
                for index, line in enumerate(lines):
                    self._slices("\\n" if index else '"', line, _PIECE_CHARACTERS, "", "")
                self._add('"')
            case dict():
                self._add("{")
                self.members(value)
                self._add("}")
            case [only]:
                self._add("[")
                self._value(only)
                self._add("]")
            case list():
                self._slices("[", value, _PIECE_ITEMS, ",", "]")
            case str():
                self._slices('"', value, _PIECE_CHARACTERS, "", '"')
            case _:
                self._add(encode_json(value))

    def _slices(
        self, opening: str, value: Sequence[object], size: int, separator: str, closing: str
    ) -> None:
        self._add(opening)
        for start in range(0, len(value), size):
            self._add((separator if start else "") + encode_json(value[start : start + size])[1:-1])
        self._add(closing)

    def _add(self, text: str) -> None:
        self._pending += text.encode("utf-8", "backslashreplace")  # a lone surrogate's JSON escape
        if len(self._pending) >= _PIECE_CHARACTERS:
            self.flush()


def _forget() -> None:
    """Drops what would outlive the call: cached names and patterns, and trees in cycles."""
    re.purge()
    for cached in _LIBRARY_CACHES:
        cached.cache_clear()
    gc.collect()
