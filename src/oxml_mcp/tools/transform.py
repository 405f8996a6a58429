"""xml_transform: XML to JSON, JSON to XML, and XSLT."""

from __future__ import annotations

from typing import Any

from oxml_mcp.document.decoding import encode_as_declared
from oxml_mcp.errors import ArgumentError
from oxml_mcp.json_mapping.options import DIRECTIONS, Options
from oxml_mcp.json_mapping.output_limit import OutputLimit
from oxml_mcp.json_mapping.pointers import format_place, read_slot, split_pointer
from oxml_mcp.json_mapping.values import check_depth, encode_sendable
from oxml_mcp.json_text import JsonPieces, decode_if_json
from oxml_mcp.limits import UNLIMITED, check_output_size, utf8_size
from oxml_mcp.operations import transform
from oxml_mcp.tools import declaration as d
from oxml_mcp.tools.answer import Answer
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.saving import save_text

# Some clients refuse an array that has no `items`.
_ANY_JSON = {
    "anyOf": [
        {"type": "object"},
        {"type": "array", "items": {}},
        *({"type": name} for name in ("string", "number", "boolean", "null")),
    ]
}


_FOR_XSLT = (
    "stylesheet",
    "documents",
    "parameters",
    "initial_template",
    "initial_mode",
    "serialization",
)
_FOR_JSON = ("value", "root_name", "pointer", "force_list", "xsd", "xsd_document")


def _run(call: Call) -> Answer:
    direction = call.arguments.get("direction", "xslt" if "stylesheet" in call.arguments else None)
    if direction is None:
        raise ArgumentError(
            'The argument `direction` is missing. Send "xml_to_json" or "json_to_xml", '
            "or else a `stylesheet`."
        )
    for name in _FOR_JSON if direction == "xslt" else _FOR_XSLT:
        if call.arguments.get(name):
            raise ArgumentError(f'`{name}` does not go with the direction "{direction}".')
    if direction == "xslt":
        from oxml_mcp.tools.xslt import run_stylesheet  # slow to import

        return run_stylesheet(call)
    return _convert(call)


def _convert(call: Call) -> Answer:
    request, limits = call.request(transform.Request, xsd=call.xsd()), call.limits
    if call.arguments.get("schemas") and not request.xsd:
        call.source("xsd", "xsd_document")  # raises, and says what is missing
    # A named document is converted whole, so that its refusal can give the size.
    is_named = "document" in call.arguments
    is_unbounded = is_named or call.save_as
    unbounded = request._replace(max_output_bytes=UNLIMITED) if is_unbounded else request
    value, pieces, _ = transform.run(unbounded, _input(call, request), call)
    if isinstance(value, str):
        pieces = [value]
    elif request.pointer:  # what lies outside the slot goes back to the caller too
        pieces = [encode_sendable(value, "`value`")]
        check_output_size(utf8_size(pieces[0]), limits)
    if call.save_as:
        text = "".join(pieces)
        return save_text(call, encode_as_declared(f"{text}\n"), {}, text)
    if isinstance(value, str):
        return Answer(value, {"value": value})
    if call.host.takes_json_pieces:
        return Answer("", {"value": JsonPieces(pieces)})
    # The server sends this text as the structured value too, so it stays bare JSON.
    text = "".join(pieces)
    if is_named:
        call.refuse_oversized(text, is_xml=False)
        OutputLimit(limits, request.max_output_bytes).check(utf8_size(text))
    return Answer(text, {"value": value})


def _input(call: Call, request: transform.Request) -> Any:
    from_xml = request.direction == "xml_to_json"
    if from_xml and not request.pointer:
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
        keys = split_pointer(request.pointer)
        if isinstance(slot := read_slot(value, keys), str):
            call.checked_inline(slot, f"The string at {format_place(keys)}")
    return value


def _whole_document(call: Call) -> Any:
    arguments = call.arguments
    has_other_source = "xml" in arguments or "document" in arguments
    if arguments.get("value") is None or (arguments["value"] == "" and has_other_source):
        arguments.pop("value", None)
        return call.source("xml" if has_other_source else "value")
    if "xml" in arguments:
        raise ArgumentError("Send either `xml` or `value`, not both.")
    if not isinstance(arguments["value"], str) and not has_other_source:
        return arguments["value"]  # for the conversion to refuse
    return call.source("value")


TOOL = d.Tool(
    name="xml_transform",
    title="JSON and XSLT",
    description=(
        "Convert XML to JSON or back, or run XSLT. "
        '<n id="1"><to>A</to><to>B</to></n> is {"n":{"@id":"1","to":["A","B"]}}. '
        'Text is a string; beside attributes or children it is "#text". '
        '"#order" keeps the order. '
        "For a few values, use xml_query."
    ),
    arguments={
        **d.ONE_DOCUMENT,
        **d.READING,
        "value": {**_ANY_JSON, "description": "The JSON, for json_to_xml or with pointer."},
        "direction": {**d.STRING, "enum": list(DIRECTIONS)},
        "root_name": d.described(d.STRING, "Unless value's one key is the root."),
        "pointer": d.described(d.STRING, "Convert only this slot, as in /body."),
        "max_output_bytes": {**d.INTEGER, "minimum": 0, "default": Options.max_output_bytes},
        "force_list": d.described(d.STRINGS, 'Names that are always arrays; ["*"] for all.'),
        "lossless": {
            **d.BOOLEAN,
            "default": Options.lossless,
            "description": "false trims text and omits #order.",
        },
        "xsd": d.described(d.STRING, "As in xml_validate; gives typed JSON, valid XML."),
        "xsd_document": d.STRING,
        "stylesheet": d.described(d.STRING, "XSLT 1.0-3.0: text or name. Imports go in schemas."),
        "documents": d.STRINGS,
        "parameters": {"type": "object"},
        "initial_template": d.STRING,
        "initial_mode": d.STRING,
        "serialization": d.described({"type": "object"}, "Overrides xsl:output."),
        "schemas": d.STRING_MAP,
        "max_characters": d.MAX_CHARACTERS,
    },
    results={
        "value": {"type": ["object", "array", "string"]},
        "output": d.STRING,
        "method": d.STRING,
        "messages": d.STRINGS,
        "result_documents": d.OBJECTS,
        **d.DOCUMENTS_RESULTS,
    },
    run=_run,
    can_save=True,
)
