"""parse-json and json-to-xml."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from types import NoneType
from typing import Any, NoReturn

from oxml_mcp.document.builder import Builder, element_names
from oxml_mcp.document.characters import FORBIDDEN
from oxml_mcp.document.nodes import Node
from oxml_mcp.errors import truncate
from oxml_mcp.json_text import check_depth
from oxml_mcp.lazy import regex
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.functions.json_writing import escape_character
from oxml_mcp.xpath.functions.options import choice, flag, option
from oxml_mcp.xpath.functions.registry import function
from oxml_mcp.xpath.parsing.reader import FUNCTIONS_NAMESPACE
from oxml_mcp.xpath.values.items import Array, Item, Items, Map
from oxml_mcp.xpath.values.types import SequenceType, Signature, one

_SPECIAL = regex(rf"[\\\x00-\x1f\x7f-\x9f]|{FORBIDDEN.pattern}")
_FALLBACK = SequenceType(
    Signature((one("string"),), one("string")), 1, 1, "function(xs:string) as xs:string"
)


class _Number(str):
    """As it was written."""


_KINDS = {
    tuple: "map",
    list: "array",
    _Number: "number",
    str: "string",
    bool: "boolean",
    NoneType: "null",
}
_NAMES = element_names(FUNCTIONS_NAMESPACE, " ".join(_KINDS.values()))


class _Reader:
    """Decodes an object as a tuple of its members, since a key may be repeated."""

    def __init__(self, options: Map | None, duplicates: str) -> None:
        flag(options, "liberal")  # checked, though nothing more than JSON is ever accepted
        self.escape = flag(options, "escape")
        self._fallback = option(options, "fallback", _FALLBACK)
        self._duplicates = duplicates
        if self.escape and self._fallback:
            raise Fault("FOJS0005", "the options `escape` and `fallback` exclude each other")

    def decode(self, text: str) -> Any:
        check_depth(text)
        try:
            return json.loads(
                text.removeprefix("\ufeff"),
                object_pairs_hook=tuple,
                parse_int=_Number,
                parse_float=_Number,
                parse_constant=_refuse_constant,
            )
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            raise Fault("FOJS0001", f"the text is not JSON from its {place} on") from None

    def string(self, text: str) -> str:
        if self.escape:
            return _SPECIAL.sub(escape_character, text)
        return FORBIDDEN.sub(self._replacement, text)

    def members(self, members: tuple[tuple[str, Any], ...]) -> Iterator[tuple[str, Any]]:
        seen = set()
        for written, value in members:
            key = self.string(written)
            if key in seen and self._duplicates == "reject":
                raise Fault("FOJS0003", f'an object has the key "{truncate(key)}" twice')
            if key not in seen or self._duplicates != "use-first":
                yield key, value
            seen.add(key)

    def _replacement(self, match: re.Match[str]) -> str:
        return self._fallback.call([[escape_character(match)]])[0] if self._fallback else "\ufffd"


def _refuse_constant(name: str) -> NoReturn:
    raise Fault("FOJS0001", f"{name} is not JSON")


@function("parse-json(xs:string?, map(*)) as item()?")
def _parse_json(text: str | None, options: Map | None = None) -> Item:
    reader = _Reader(options, choice(options, "duplicates", "use-first", "use-last", "reject"))
    return None if text is None else next(iter(_items(reader, reader.decode(text))), None)


def _items(reader: _Reader, value: Any) -> Items:
    match value:
        case tuple():
            return [
                Map({key: (key, _items(reader, inner)) for key, inner in reader.members(value)})
            ]
        case list():
            return [Array([_items(reader, inner) for inner in value])]
        case _Number():
            return [float(value)]
        case str():
            return [reader.string(value)]
    return [] if value is None else [value]


@function("json-to-xml(xs:string?, map(*)) as document-node()?", given="frame")
def _json_to_xml(frame: Frame, text: str | None, options: Map | None = None) -> Node | None:
    if flag(options, "validate"):
        raise Fault("FOJS0004", "queries see no schema, so the result cannot be validated")
    reader = _Reader(options, choice(options, "duplicates", "retain", "use-first", "reject"))
    if text is None:
        return None
    builder = frame.builder()
    builder.start_document()
    _add_element(builder, reader, reader.decode(text))
    builder.end()
    return builder.document.top


def _add_element(builder: Builder, reader: _Reader, value: Any, key: str | None = None) -> None:
    builder.open(_NAMES[_KINDS[type(value)]])
    if key is not None:
        builder.attribute("key", key)
        if reader.escape and "\\" in key:
            builder.attribute("escaped-key", "true")
    match value:
        case tuple():
            for inner_key, inner in reader.members(value):
                _add_element(builder, reader, inner, inner_key)
        case list():
            for inner in value:
                _add_element(builder, reader, inner)
        case str():
            if "\\" in (text := reader.string(value)) and reader.escape:
                builder.attribute("escaped", "true")
            builder.text(text)
        case bool():
            builder.text(str(value).lower())
    builder.end()
