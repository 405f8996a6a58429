"""serialize(), with the methods xml, text, json and adaptive."""

from __future__ import annotations

import math
import re
from decimal import Decimal

from oxml_mcp.document import parse
from oxml_mcp.document.characters import words
from oxml_mcp.document.writer import escape_text, write_node
from oxml_mcp.errors import truncate
from oxml_mcp.json_text import too_deep
from oxml_mcp.limits import JSON_DEPTH
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.functions.json_writing import JsonWriter, escape_character, quoted
from oxml_mcp.xpath.functions.options import option
from oxml_mcp.xpath.functions.registry import function
from oxml_mcp.xpath.values.atomic import PRIMITIVES, QName, spell, spell_with_exponent
from oxml_mcp.xpath.values.items import (
    NODES,
    Array,
    FunctionItem,
    Item,
    Items,
    Map,
    describe,
    flatten,
    kind_of,
    string_of,
)
from oxml_mcp.xpath.values.types import AtomicType, optional

_BOOLEAN = optional(AtomicType("boolean"), "xs:boolean")
_STRING = optional(AtomicType("string"), "xs:string")
#: Parameters that would change the result, and so are refused rather than ignored.
_UNSUPPORTED = words(
    "use-character-maps cdata-section-elements doctype-system doctype-public standalone "
    "suppress-indentation normalization-form allow-duplicate-names json-node-output-method"
)
_NOT_ASCII = re.compile("[^\x00-\x7f]")
_INDENT = 2


@function("serialize(item()*, map(*)?) as xs:string", given="frame")
def _serialize(frame: Frame, items: Items, options: Map | None = None) -> str:
    for name in _UNSUPPORTED:
        if options and options.get(name):
            raise Fault("SEPM0016", f"the serialization parameter `{name}` is not supported")
    method = option(options, "method", _STRING) or "xml"
    separator = option(options, "item-separator", _STRING)
    encoding = option(options, "encoding", _STRING) or "UTF-8"
    indent = option(options, "indent", _BOOLEAN)
    has_declaration = option(options, "omit-xml-declaration", _BOOLEAN) is False
    if method == "json":
        text = _StrictJsonWriter(frame).write(items)
        return (
            text if encoding.upper().startswith("UTF") else _NOT_ASCII.sub(escape_character, text)
        )
    if method == "adaptive":
        texts = [_adaptive(frame, [item]) for item in items]
        return frame.joined(texts, "\n" if separator is None else separator)
    if method not in ("xml", "text"):
        raise Fault("SEPM0016", f'"{truncate(method)}" is not one of xml, text, json and adaptive')
    pieces = [f'<?xml version="1.0" encoding="{encoding}"?>'] * (
        has_declaration and method == "xml"
    )
    previous = None
    for item in flatten(items):
        if previous is not None:
            are_values = type(item) not in NODES and type(previous) not in NODES
            pieces.append(" " * are_values if separator is None else separator)
        pieces.append(_markup(frame, item, indent) if method == "xml" else _text(item))
        frame.check_items(len(pieces))
        previous = item
    return frame.joined(pieces)


def _content_kind(item: Item) -> str:
    kind = kind_of(item) if type(item) in NODES else "value"
    if kind in ("attribute", "namespace") or isinstance(item, Map | FunctionItem):
        raise Fault("SENR0001", f"{describe(item)} cannot be serialized on its own")
    return kind


def _text(item: Item) -> str:
    return "" if _content_kind(item) in ("comment", "processing-instruction") else string_of(item)


def _markup(frame: Frame, item: Item, indent: bool = False) -> str:
    if _content_kind(item) == "value":
        return escape_text(spell(item))
    markup = write_node(frame.context.document_of(item), item, frame.limits)
    if indent and kind_of(item) in ("element", "document-node"):
        from oxml_mcp.formatting.formatter import format_document  # slow to import

        return format_document(parse(markup, frame.limits).source, frame.limits, _INDENT)
    return markup


class _StrictJsonWriter(JsonWriter):
    def several(self, items: Items) -> Array:
        raise Fault("SERE0023", "JSON has no sequences. Put the items in array { }")

    def string(self, text: str) -> str:
        return quoted(text)

    def text_of(self, item: Item) -> str:
        if isinstance(item, float):
            raise Fault("SERE0020", "JSON has no NaN and no infinity")
        return _markup(self.frame, item) if type(item) in NODES else string_of(item)


def _adaptive(frame: Frame, items: Items, depth: int = 0) -> str:
    if depth > JSON_DEPTH:
        raise too_deep()
    if len(items) != 1:
        return f"({frame.joined([_adaptive(frame, [item], depth) for item in items], ',')})"
    item = items[0]
    if isinstance(item, Array):
        return (
            f"[{frame.joined([_adaptive(frame, part, depth + 1) for part in item.members], ',')}]"
        )
    if isinstance(item, Map):
        entries = [
            f"{_literal(key)}:{_adaptive(frame, value, depth + 1)}"
            for key, value in item.entries.values()
        ]
        return f"map{{{frame.joined(entries, ',')}}}"
    if type(item) in NODES:
        return write_node(frame.context.document_of(item), item, frame.limits)
    return spell_function(item) if isinstance(item, FunctionItem) else _literal(item)


def spell_function(item: FunctionItem) -> str:
    return f"{item.name or '(anonymous-function)'}#{len(item.signature.parameters)}"


def _literal(value: Item) -> str:
    if isinstance(value, str):
        return '"' + value.replace('"', '""') + '"'
    if isinstance(value, bool):
        return f"{spell(value)}()"
    if isinstance(value, QName):
        return value.braced_uri_name
    if isinstance(value, int | Decimal):
        return spell(value)
    if type(value) is float:
        return spell_with_exponent(value).lower() if math.isfinite(value) else spell(value)
    return f'xs:{PRIMITIVES[type(value)]}("{spell(value)}")'
