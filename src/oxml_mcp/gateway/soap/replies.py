"""Makes a tool result of a reply's envelope, whether or not that fits its schema."""

from __future__ import annotations

import re
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import is_element, split_name
from oxml_mcp.errors import LocatedError, SchemaError, format_list, truncate
from oxml_mcp.gateway.errors import BackendError
from oxml_mcp.gateway.jobs.offload import Offloader
from oxml_mcp.gateway.jobs.responses import parse_reply
from oxml_mcp.gateway.keys import ATTACHMENTS, DOCUMENT, HEADERS, HINTS, UNEXPECTED
from oxml_mcp.gateway.secrets import HIDDEN_HINT, Secrets
from oxml_mcp.gateway.soap.conformance import nonconforming_keys
from oxml_mcp.gateway.soap.encoding import Decoder, shapes_for
from oxml_mcp.gateway.soap.operations import ADDRESSING, ADDRESSING_2004, WSSE, Message, Operation
from oxml_mcp.json_mapping.values import check_depth
from oxml_mcp.json_text import encode_json
from oxml_mcp.limits import Limits, utf8_size
from oxml_mcp.tools import Host
from oxml_mcp.tools.declaration import Json
from oxml_mcp.typed_json.reading import Reader, invalidity_hints
from oxml_mcp.typed_json.shapes import TEXT, Shape, Shapes
from oxml_mcp.validation.xsd import Schema

# These are about the exchange, and say nothing to the caller.
_PROTOCOLS = (ADDRESSING, ADDRESSING_2004, WSSE)
_HEADER_ATTRIBUTES = ("mustUnderstand", "actor", "role", "relay", "encodingStyle")
_ENVELOPE_TAG = re.compile(r"<(?:[\w.-]+:)?Envelope\s")
# The reader's own hint quotes the damage, which may be a part of a secret.
_REPAIRED = (
    "The reply is not well-formed XML, and was repaired: control characters were removed, and "
    'stray "&" and HTML entities were read as text.'
)


class ReplySettings(NamedTuple):
    output_schema: Json
    secrets: Secrets
    offload_over_bytes: int | None


def read_reply(
    schema: Schema,
    operation: Operation,
    settings: ReplySettings,
    output: Json,
    *,
    host: Host,
) -> Json:
    """`output` is that of the HTTP exchange, and holds no fault. The result holds no secret."""
    text: str = output["body"]
    expected = operation.reply or Message()
    if not text.strip():
        hints = ["The service accepted the request, but its reply is empty."]
        return _result({}, hints if expected.parts else [])
    secrets = settings.secrets
    attached = {ATTACHMENTS: output["attachments"]} if "attachments" in output else {}
    extra = secrets.hide(attached)
    over_bytes = settings.offload_over_bytes
    failures: list[str] = []
    if over_bytes is not None and utf8_size(text) > over_bytes:
        offloader = Offloader(over_bytes, host)
        if kept := offloader.keep(hidden := secrets.hide(text)):
            handle, summary = kept
            notes = [HIDDEN_HINT] if (hidden, extra) != (text, attached) else []
            return _result({DOCUMENT: handle, **extra}, [summary, *notes])
        failures = [f"The reply was not kept as a handle. {offloader.failures[0]}"]
    document, body = _envelope(text, host, secrets)
    shapes = shapes_for(schema, expected.is_encoded)
    headers = _headers(document, expected.header_shape(shapes))
    # Before a value is cut short in a hint, or read as a number.
    has_secret = any([*map(secrets.hide_in_tree, (body, *headers)), extra != attached])
    value, hints = _read_message(schema, shapes, document, body, headers, expected, host.limits)
    check_depth(value, 1)
    hints += [_REPAIRED] * (document.read_as == "repaired")
    hints = [*secrets.hide(hints + failures), *([HIDDEN_HINT] if has_secret else [])]
    result = _result({**value, **extra}, hints)
    if misfits := nonconforming_keys(value, settings.output_schema):
        result["structuredContent"] = _set_aside(result["structuredContent"], misfits)
    return result


def _set_aside(structured: Json, keys: list[str]) -> Json:
    """Clients throw away a result that breaks its output schema. Each value moves whole, so that
    nobody takes a part of it for all.
    """
    hint = f"{UNEXPECTED} has what does not fit the output schema: {format_list(keys, 'and')}."
    return {
        **{key: member for key, member in structured.items() if key not in (*keys, HINTS)},
        UNEXPECTED: {key: structured[key] for key in keys},
        HINTS: [*structured.get(HINTS, ()), hint],
    }


def _envelope(text: str, host: Host, secrets: Secrets) -> tuple[Document, Element]:
    try:
        document = parse_reply(text, host)
    except LocatedError as error:
        # Never the excerpt, and no cause for an error page, which may hold anything.
        cause = f" {secrets.hide(error.cause)}" if _ENVELOPE_TAG.search(text, 0, 500) else ""
        raise BackendError(
            f"The service's reply is not well-formed XML, from line {error.line}, column "
            f"{error.column}{':' if cause else '.'}{cause}"
        ) from None
    root = split_name(document.root.tag)[1]
    body = document.root.find("{*}Body") if root == "Envelope" else None
    if body is None:
        raise BackendError(
            f"The service's reply is <{truncate(secrets.hide(root))}>, not a SOAP envelope with a "
            "body. The operator should check `url`."
        )
    return document, body


def _headers(document: Document, declared: Shape) -> list[Element]:
    """Those that the WSDL declares, and any other that the service says must be understood."""
    flag = f"{{{split_name(document.root.tag)[0]}}}mustUnderstand"
    return [
        header
        for header in filter(is_element, document.root.iterfind("{*}Header/*"))
        if declared.member_like(header.tag)
        or (header.get(flag) in ("1", "true") and split_name(header.tag)[0] not in _PROTOCOLS)
    ]


def _read_message(
    schema: Schema,
    shapes: Shapes,
    document: Document,
    body: Element,
    headers: list[Element],
    expected: Message,
    limits: Limits,
) -> tuple[Json, list[str]]:
    header_shape, header = expected.header_shape(shapes), Element("Header")
    envelope = f"{{{split_name(document.root.tag)[0]}}}"
    if expected.is_encoded:
        decoder, shape = Decoder(document, shapes), expected.content(shapes)[0]
        parts = decoder.literal(decoder.wrapper(body), shape, limits)
        value = Reader(shapes, parts, exact=False).children(parts.root, shape, {})
        hints = _part_hints(schema, parts, parts.root, shape)
        document = decoder.literal(headers, header_shape, limits)
        header, hints = document.root, hints + decoder.hints
    else:
        value, hints = _read_body(schema, shapes, document, body, expected)
        header.extend(headers)
    if not headers:
        return value, hints
    reader = Reader(shapes, document, exact=False)
    reader.ignored_attributes = {envelope + name for name in _HEADER_ATTRIBUTES}
    return {**value, HEADERS: reader.children(header, header_shape, {})}, hints


def _read_body(
    schema: Schema, shapes: Shapes, document: Document, body: Element, expected: Message
) -> tuple[Json, list[str]]:
    reader = Reader(shapes, document, exact=False)
    shape, declaration = expected.content(shapes)
    children = list(filter(is_element, body))
    only = children[0] if len(children) == 1 else None
    if declaration is not None and only is not None:
        own_tag = expected.parts[0].tag
        if split_name(only.tag)[1] == split_name(own_tag)[1]:
            value = reader.element(only, declaration)
            hints = _hints(schema, document, [(only, declaration)])
            if only.tag != own_tag:
                hints.append(f"The reply is {truncate(only.tag, 200)}, not {own_tag}.")
            if not isinstance(value, dict):
                hints += ["The reply is nil."] if value is None else []
                value = {} if value is None or value == "" else {TEXT: value}
            return value, hints
    if declaration is not None:
        shape = shapes.of_parts([(expected.parts[0].tag, declaration)])
    # WSDL 1.1 does not fix the name of a reply's wrapper.
    parent = only if expected.wrapper and only is not None else body
    value = reader.children(parent, shape, {})
    return value, _part_hints(schema, document, parent, shape)


def _part_hints(schema: Schema, document: Document, parent: Element, shape: Shape) -> list[str]:
    children = list(filter(is_element, parent))
    members = [shape.member_like(child.tag) for child in children]
    roots = [(child, it.declaration) for child, it in zip(children, members, strict=True) if it]
    hints = _hints(schema, document, roots)
    if sorted(member.key if member else "" for member in members) != sorted(shape.members):
        found = format_list((truncate(split_name(child.tag)[1]) for child in children), "and")
        hints.append(
            f"The reply does not fit the WSDL: it has {found or 'nothing'}, where "
            f"{format_list(shape.members, 'and') or 'nothing'} is expected."
        )
    return hints


def _hints(schema: Schema, document: Document, roots: list[tuple[Element, Any]]) -> list[str]:
    try:
        return invalidity_hints("The reply", schema.validate(document, roots).violations)
    except SchemaError as error:
        return [f"The reply could not be checked. {error.cause}"]


def _result(value: Json, hints: list[str]) -> Json:
    lines = [encode_json(value), *(f"Hint: {hint}" for hint in hints)]
    return {
        "content": [{"type": "text", "text": "\n".join(lines)}],
        "structuredContent": {**value, HINTS: hints} if hints else value,
        "isError": False,
    }
