"""Serializes any sequence: sequence normalization, and the JSON and adaptive output methods."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import partial
from typing import Any

from oxml_mcp.document.nodes import join_name
from oxml_mcp.json_text import too_deep
from oxml_mcp.limits import JSON_DEPTH
from oxml_mcp.serialization.characters import Characters
from oxml_mcp.serialization.fragments import write_node
from oxml_mcp.serialization.output import Part, write_output
from oxml_mcp.serialization.parameters import (
    FLAGS,
    NAME_LISTS,
    Parameters,
    SerializationError,
    check_name,
    read_parameter,
    read_parameter_element,
)
from oxml_mcp.xpath.constructors import SERIALIZE_CONTENT
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.functions.json_writing import JsonWriter, escape_character, escaped
from oxml_mcp.xpath.functions.registry import Function, function
from oxml_mcp.xpath.values.atomic import PRIMITIVES, QName, format_atomic, format_with_exponent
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
from oxml_mcp.xpath.values.types import AnyCollection, AtomicType, one, optional, several

_NOT_ASCII = re.compile("[^\x00-\x7f]")
#: The types of serialize()'s options. The others are strings.
_OPTION_TYPES = {
    **dict.fromkeys((*FLAGS, "standalone"), optional(AtomicType("boolean"), "xs:boolean")),
    **dict.fromkeys(NAME_LISTS, several(AtomicType("QName"), "xs:QName*")),
    "html-version": optional(AtomicType("decimal"), "xs:decimal"),
    "use-character-maps": optional(AnyCollection(Map), "a map"),
}
_STRING = optional(AtomicType("string"), "xs:string")


@function("serialize(item()*, item()?) as xs:string", given="frame")
def _serialize(frame: Frame, items: Items, options: Item = None) -> str:
    try:
        if type(options) in NODES and kind_of(options) == "element":
            values = read_parameter_element(frame.context.document_of(options), options)
        elif isinstance(options, Map | None):
            values = dict(_read_options(options)) if options else {}
        else:
            raise Fault("XPTY0004", f"the options must be a map, not {describe(options)}")
    except SerializationError as error:
        raise Fault(error.code, error.reason) from None
    return serialize(frame, items, Parameters.of(values))


def serializer(values: Mapping[str, Any]) -> Function:
    """For the whole result of a query, with the parameters of its prolog."""
    parameters = Parameters.of(values)
    name = "serialize" if parameters.method in ("json", "adaptive") else SERIALIZE_CONTENT
    body = partial(serialize, parameters=parameters)
    return Function(f"{name}(item()*) as xs:string", body, given="frame")


def _read_options(options: Map) -> Iterator[tuple[str, Any]]:
    for key, given in options.items():
        if isinstance(key, QName):
            continue  # another processor's
        name, role = format_atomic(key), f"the option `{format_atomic(key)}`"
        check_name(name)
        values = _OPTION_TYPES.get(name, _STRING).convert(given, role)
        if name in NAME_LISTS:
            yield name, frozenset(join_name(each.namespace, each.local_name) for each in values)
        elif values and isinstance(values[0], Map):
            text = one("string").convert
            pairs = {text([k], role)[0]: text(v, role)[0] for k, v in values[0].items()}
            yield name, read_parameter(name, pairs)
        elif values:
            yield name, read_parameter(name, format_atomic(values[0]))


def serialize(frame: Frame, items: Items, parameters: Parameters) -> str:
    try:
        if parameters.method == "json":
            writer = _JsonMethod(frame, parameters)
            return writer.characters.finished(writer.write(items))
        if parameters.method == "adaptive":
            texts = [_adaptive(frame, [item]) for item in items]
            separator = parameters.item_separator
            text = frame.joined(texts, "\n" if separator is None else separator)
            return Characters(parameters, frame.limits).mapping(str)(text)
        return write_output(_normalized(frame, items, parameters), parameters, frame.limits)
    except SerializationError as error:
        raise Fault(error.code, error.reason) from None


def _normalized(frame: Frame, items: Items, parameters: Parameters) -> Iterator[Part]:
    separator, follows_value = parameters.item_separator, False
    for number, item in enumerate(flatten(items)):
        kind = kind_of(item) if type(item) in NODES else "value"
        if kind in ("attribute", "namespace") or isinstance(item, Map | FunctionItem):
            raise Fault("SENR0001", f"{describe(item)} cannot be serialized on its own")
        if number and separator is not None:
            yield separator
        elif follows_value and kind == "value":
            yield " "
        follows_value = kind == "value"
        if follows_value:
            yield frame.environment.dialect.format_atomic(item)
        else:
            yield frame.context.document_of(item), item


class _JsonMethod(JsonWriter):
    def __init__(self, frame: Frame, parameters: Parameters) -> None:
        super().__init__(frame)
        self.allows_duplicates, self.indents = parameters.allow_duplicate_names, parameters.indent
        self.characters = Characters(parameters, frame.limits)
        self._is_unicode = parameters.encoding.upper().startswith("UTF")
        self._for_nodes = Parameters(parameters.json_node_output_method)
        self._write = self.characters.mapping(self._escape)

    def several(self, items: Items) -> Array:
        raise Fault("SERE0023", "JSON has no sequences. Put the items in array { }")

    def string(self, text: str) -> str:
        return f'"{self._write(text)}"'

    def _escape(self, text: str) -> str:
        text = escaped(self.characters.normalized(text))
        return text if self._is_unicode else _NOT_ASCII.sub(escape_character, text)

    def text_of(self, item: Item) -> str:
        if isinstance(item, float):
            raise Fault("SERE0020", "JSON has no NaN and no infinity")
        if type(item) in NODES:
            return serialize(self.frame, [item], self._for_nodes)
        return string_of(item)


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
    return str(item) if isinstance(item, FunctionItem) else _literal(item)


def _literal(value: Item) -> str:
    if isinstance(value, str):
        return '"' + value.replace('"', '""') + '"'
    if isinstance(value, bool):
        return f"{format_atomic(value)}()"
    if isinstance(value, QName):
        return value.braced_uri_name
    if isinstance(value, int | Decimal):
        return format_atomic(value)
    if type(value) is float:
        return format_with_exponent(value).lower() if math.isfinite(value) else format_atomic(value)
    return f'xs:{PRIMITIVES[type(value)]}("{format_atomic(value)}")'
