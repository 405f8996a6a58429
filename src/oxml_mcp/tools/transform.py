"""xml_transform: XML to JSON, and JSON to XML."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from oxml_mcp.errors import ArgumentError
from oxml_mcp.json_text import decode_json
from oxml_mcp.limits import check_output_size, utf8_size
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.declaration import BOOLEAN, INTEGER, STRING, STRINGS, Answer, Tool
from oxml_mcp.transform.conversion import convert
from oxml_mcp.transform.options import DIRECTIONS, Options
from oxml_mcp.transform.pointers import read_slot, spell_place, split_pointer
from oxml_mcp.transform.values import check_depth, encode_sendable


def _run(call: Call) -> Answer:
    options = Options(
        **{key: given for key, given in call.arguments.items() if key not in ("value", "document")}
    )
    value, slot_json, hints = convert(_input(call, options), options, call.host.limits)
    call.hints += hints
    if options.pointer:
        # What lies outside the slot goes back to the caller too.
        text = encode_sendable(value, "`value`")
        check_output_size(utf8_size(text), call.host.limits)
    else:
        # The stdio server sends this text as the structured value too, so it stays bare JSON.
        text = value if isinstance(value, str) else slot_json
    return Answer(text, {"value": value})


def _input(call: Call, options: Options) -> Any:
    from_xml = options.direction == "xml_to_json"
    if from_xml and not options.pointer:
        return _whole_document(call)
    if "document" in call.arguments:
        raise ArgumentError(
            "`document` is a whole XML document: use it with xml_to_json and no `pointer`. "
            'xml_query with output "json" converts a part of one.'
        )
    if "value" not in call.arguments:
        raise ArgumentError("The argument `value` is missing. Send the JSON value to convert.")
    value = _decoded(call.arguments["value"])
    check_depth(value)
    if from_xml:
        keys = split_pointer(options.pointer)
        if isinstance(slot := read_slot(value, keys), str):
            call.checked_inline(slot, f"The string at {spell_place(keys)}")
    return value


def _whole_document(call: Call) -> Any:
    value = call.arguments.get("value")
    if value is None:
        call.arguments.pop("value", None)
    elif not isinstance(value, str) and "document" not in call.arguments:
        return value  # for the conversion to refuse
    return call.text("value")


def _decoded(value: Any) -> Any:
    """Real clients send objects and arrays as JSON text. Any other string, "2.10" too, is text."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return decode_json(value)
    return value


TOOL = Tool(
    name="xml_transform",
    title="Convert between XML and JSON",
    description=(
        "Convert XML to JSON or back. "
        '<n id="1"><to>A</to><to>B</to></n> is {"n":{"@id":"1","to":["A","B"]}}. '
        'Text is always a string; beside attributes or children it is "#text". '
        '"#order" appears where needed to restore the order. '
        "To get a few values, use xml_query instead."
    ),
    arguments={
        "value": {"description": "XML text for xml_to_json; any JSON for json_to_xml."},
        "document": {
            **STRING,
            "description": "Instead of value: a handle or a listed file's name.",
        },
        "direction": {**STRING, "enum": list(DIRECTIONS)},
        "root_name": {
            **STRING,
            "description": "Root element for json_to_xml. Without it, value has one key: the root.",
        },
        "pointer": {
            **STRING,
            "description": "JSON Pointer, such as /body: convert only that slot of value.",
        },
        "max_output_bytes": {**INTEGER, "minimum": 0, "default": Options.max_output_bytes},
        "force_list": {
            **STRINGS,
            "description": 'Element names that are always arrays; ["*"] for all below the root.',
        },
        "lossless": {
            **BOOLEAN,
            "default": Options.lossless,
            "description": "false trims text and omits #order.",
        },
    },
    required_arguments=("direction",),
    results={"value": {"description": "The converted value."}},
    required_results=("value",),
    run=_run,
)
