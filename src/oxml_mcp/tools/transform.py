"""xml_transform: XML to JSON, and JSON to XML."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from oxml_mcp.errors import ArgumentError
from oxml_mcp.json_mapping.conversion import SchemaMapping, convert
from oxml_mcp.json_mapping.options import DIRECTIONS, Options
from oxml_mcp.json_mapping.output_limit import OutputLimit
from oxml_mcp.json_mapping.pointers import read_slot, spell_place, split_pointer
from oxml_mcp.json_mapping.values import check_depth, encode_sendable
from oxml_mcp.json_text import JsonPieces, decode_if_json
from oxml_mcp.limits import UNLIMITED, check_output_size, utf8_size
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.declaration import (
    BOOLEAN,
    DOCUMENT_ARGUMENTS,
    INTEGER,
    MAX_CHARACTERS,
    STRING,
    STRING_MAP,
    STRINGS,
    Answer,
    Tool,
)
from oxml_mcp.tools.paging import refuse_oversized

_OPTIONS = ("direction", "root_name", "pointer", "max_output_bytes", "force_list", "lossless")
# Some clients refuse an array that has no `items`.
_ANY_JSON = {"type": ["object", "array", "string", "number", "boolean", "null"], "items": {}}


def _run(call: Call) -> Answer:
    arguments, limits = call.arguments, call.host.limits
    options = Options(**{key: arguments[key] for key in _OPTIONS if key in arguments})
    given = _input(call, options)
    # A named document is converted whole, so that its refusal can give the size.
    is_named = "document" in arguments
    unbounded = replace(options, max_output_bytes=UNLIMITED) if is_named else options
    value, pieces, hints = convert(given, unbounded, limits, _typed_mapping(call))
    call.hints += hints
    if isinstance(value, str):
        return Answer(value, {"value": value})
    if options.pointer:  # what lies outside the slot goes back to the caller too
        pieces = [encode_sendable(value, "`value`")]
        check_output_size(utf8_size(pieces[0]), limits)
    if call.host.takes_json_pieces:
        return Answer("", {"value": JsonPieces(pieces)})
    # The server sends this text as the structured value too, so it stays bare JSON.
    text = "".join(pieces)
    if is_named:
        refuse_oversized(call, text, is_xml=False)
        OutputLimit(limits, options.max_output_bytes).check(utf8_size(text))
    return Answer(text, {"value": value})


def _typed_mapping(call: Call) -> SchemaMapping | None:
    if not any(map(call.arguments.get, ("xsd", "xsd_document", "schemas"))):
        return None
    # These import xmlschema, which is slow.
    from oxml_mcp.tools.validate import load_schema
    from oxml_mcp.typed_json.mapping import TypedMapping

    return TypedMapping(load_schema(call))


def _input(call: Call, options: Options) -> Any:
    from_xml = options.direction == "xml_to_json"
    if from_xml and not options.pointer:
        return _whole_document(call)
    if "document" in call.arguments or call.arguments.get("xml"):
        name = "document" if "document" in call.arguments else "xml"
        raise ArgumentError(
            f"`{name}` is a whole XML document: use it with xml_to_json and no `pointer`. "
            'JSON goes in `value`, and xml_query with output "json" converts a part of a document.'
        )
    if "value" not in call.arguments:
        raise ArgumentError("The argument `value` is missing. Send the JSON value to convert.")
    value = decode_if_json(call.arguments["value"])
    check_depth(value)
    if from_xml:
        keys = split_pointer(options.pointer)
        if isinstance(slot := read_slot(value, keys), str):
            call.checked_inline(slot, f"The string at {spell_place(keys)}")
    return value


def _whole_document(call: Call) -> Any:
    arguments = call.arguments
    has_other_source = "xml" in arguments or "document" in arguments
    if arguments.get("value") is None or (arguments["value"] == "" and has_other_source):
        arguments.pop("value", None)
        return call.text("xml" if has_other_source else "value")
    if "xml" in arguments:
        raise ArgumentError("Send either `xml` or `value`, not both.")
    if not isinstance(arguments["value"], str) and not has_other_source:
        return arguments["value"]  # for the conversion to refuse
    return call.text("value")


TOOL = Tool(
    name="xml_transform",
    title="XML and JSON",
    description=(
        "Convert XML to JSON or back. "
        '<n id="1"><to>A</to><to>B</to></n> is {"n":{"@id":"1","to":["A","B"]}}. '
        'Text is a string; beside attributes or children it is "#text". '
        '"#order" keeps the order. '
        "For a few values, use xml_query."
    ),
    arguments={
        **DOCUMENT_ARGUMENTS,
        "value": {**_ANY_JSON, "description": "The JSON, for json_to_xml or with pointer."},
        "direction": {**STRING, "enum": list(DIRECTIONS)},
        "root_name": {
            **STRING,
            "description": "Unless value's one key is the root.",
        },
        "pointer": {
            **STRING,
            "description": "Convert only this slot, as in /body.",
        },
        "max_output_bytes": {**INTEGER, "minimum": 0, "default": Options.max_output_bytes},
        "force_list": {
            **STRINGS,
            "description": 'Names that are always arrays; ["*"] for all.',
        },
        "lossless": {
            **BOOLEAN,
            "default": Options.lossless,
            "description": "false trims text and omits #order.",
        },
        "xsd": {**STRING, "description": "As in xml_validate; gives typed JSON, valid XML."},
        "xsd_document": STRING,
        "schemas": STRING_MAP,
        "max_characters": MAX_CHARACTERS,
    },
    required_arguments=("direction",),
    results={"value": {"type": ["object", "array", "string"]}},
    required_results=("value",),
    run=_run,
)
