"""The edge worker's Python side.

Arguments and results cross as the bytes of their JSON, because JavaScript's own values would
round large integers and reorder keys. The worker sets the limits on work and memory, and replaces
an interpreter that has met one.
"""

from __future__ import annotations

import gc
import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlsplit

from elementpath.sequence_types import is_sequence_type_restriction, normalize_sequence_type
from xmlschema.utils.qnames import get_qname, local_name

from oxml_mcp.errors import OxmlError
from oxml_mcp.json_text import (
    PIECE_CHARACTERS,
    JsonPieces,
    decode_json,
    encode_json,
    json_pieces,
    string_pieces,
)
from oxml_mcp.limits import EDGE, JSON_DEPTH
from oxml_mcp.tools import Host, call_tool, error_result, instructions, list_tools
from oxml_mcp.version import __version__
from oxml_mcp.xpath.values.casting import quick_cast

_HOST = Host(limits=EDGE, takes_json_pieces=True)
# The lasting caches that a caller's input reaches. All others end with the call.
_LASTING_CACHES: tuple[Any, ...] = (
    urlsplit,
    get_qname,
    local_name,
    normalize_sequence_type,
    is_sequence_type_restriction,
    quick_cast,  # its readers remember dates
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
        result = call_tool(name, arguments, _HOST, join_lines=_unjoined)
    except ValueError:
        return False
    except OxmlError as error:
        result = error_result(error.cause)
    pending = bytearray()
    for piece in _members(result):
        pending += piece.encode("utf-8", "backslashreplace")  # a lone surrogate's JSON escape
        if len(pending) >= PIECE_CHARACTERS:
            write(bytes(pending))
            pending.clear()
    write(bytes(pending))
    return True


def _members(result: dict[str, Any]) -> Iterator[str]:
    """The result's JSON without its braces. Its text is a string, or the parts of one."""
    text, data = result["content"][0]["text"], result.get("structuredContent")
    parts = [text] if isinstance(text, str) else text
    if data and isinstance(data.get("value"), JsonPieces):
        parts = [*data["value"].pieces, *parts]  # xml_transform's text begins with its value
    yield '"content":[{"type":"text","text":"'
    for part in parts:
        yield from string_pieces(part)
    yield '"}]'
    if data is not None:
        yield ',"structuredContent":'
        yield from json_pieces(data)
    yield f',"isError":{encode_json(result["isError"])}'


def _unjoined(lines: list[str]) -> list[str]:
    return [lines[0], *(f"\n{line}" for line in lines[1:])]


def _forget() -> None:
    """Drops what would outlive the call: cached names and patterns, and trees in cycles."""
    re.purge()
    for cached in _LASTING_CACHES:
        cached.cache_clear()
    gc.collect()
