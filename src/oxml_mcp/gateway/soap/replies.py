"""Makes a tool result of a reply's envelope, whether or not that fits its schema."""

from __future__ import annotations

from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document, parse
from oxml_mcp.document.nodes import is_element, split_name
from oxml_mcp.errors import LocatedError, SchemaError, truncate
from oxml_mcp.gateway.errors import BackendError
from oxml_mcp.gateway.jobs.offload import Offloader
from oxml_mcp.gateway.secrets import Secrets
from oxml_mcp.gateway.soap.conformance import nonconforming_keys
from oxml_mcp.gateway.soap.operations import Message, Operation
from oxml_mcp.json_mapping.values import check_depth
from oxml_mcp.json_text import encode_json
from oxml_mcp.limits import utf8_size
from oxml_mcp.tools import Host
from oxml_mcp.tools.declaration import Json
from oxml_mcp.typed_json.reading import Reader, invalidity_hints
from oxml_mcp.typed_json.shapes import TEXT, Shape, Shapes
from oxml_mcp.validation.xsd import Schema
from oxml_mcp.validation.xsd.names import spell_list

# No element or attribute can have these keys.
HINTS = "#hints"
UNEXPECTED = "#unexpected"
DOCUMENT = "#document"
ATTACHMENTS = "#attachments"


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
    extra = {ATTACHMENTS: output["attachments"]} if "attachments" in output else {}
    extra = settings.secrets.hide(extra)
    over_bytes = settings.offload_over_bytes
    failures: list[str] = []
    if over_bytes is not None and utf8_size(text) > over_bytes:
        offloader = Offloader(over_bytes, host)
        if kept := offloader.keep(settings.secrets.hide(text)):
            handle, summary = kept
            return _result({DOCUMENT: handle, **extra}, [summary])
        failures = [f"The reply was not kept as a handle. {offloader.failures[0]}"]
    document, body = _envelope(text, host, settings.secrets)
    value, hints = _read_body(schema, document, body, expected)
    check_depth(value, 1)
    result = _result({**value, **extra}, settings.secrets.hide(hints + failures))
    if misfits := nonconforming_keys(value, settings.output_schema):
        result["structuredContent"] = _set_aside(result["structuredContent"], misfits)
    return result


def _set_aside(structured: Json, keys: list[str]) -> Json:
    """Clients throw away a result that breaks its output schema. Each value moves whole, so that
    nobody takes a part of it for all.
    """
    hint = f"{UNEXPECTED} has what does not fit the output schema: {spell_list(keys, 'and')}."
    return {
        **{key: member for key, member in structured.items() if key not in (*keys, HINTS)},
        UNEXPECTED: {key: structured[key] for key in keys},
        HINTS: [*structured.get(HINTS, ()), hint],
    }


def _envelope(text: str, host: Host, secrets: Secrets) -> tuple[Document, Element]:
    try:
        document = parse(text.lstrip(), host.limits)
    except LocatedError as error:
        # Not its cause or excerpt: an error page may hold anything.
        raise BackendError(
            f"The service's reply is not well-formed XML, from line {error.line}, column "
            f"{error.column}. The call may have taken effect."
        ) from None
    root = split_name(document.root.tag)[1]
    body = document.root.find("{*}Body") if root == "Envelope" else None
    if body is None:
        raise BackendError(
            f"The service's reply is <{truncate(secrets.hide(root))}>, not a SOAP envelope with a "
            "body. The operator should check `url`."
        )
    secrets.hide_in_tree(body)  # before a value is cut short in a hint, or read as a number
    return document, body


def _read_body(
    schema: Schema, document: Document, body: Element, expected: Message
) -> tuple[Json, list[str]]:
    shapes = Shapes(schema.grammar)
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
    members = [
        shape.by_tag.get(child.tag) or shape.members.get(split_name(child.tag)[1])
        for child in children
    ]
    roots = [(child, it.declaration) for child, it in zip(children, members, strict=True) if it]
    hints = _hints(schema, document, roots)
    if sorted(member.key if member else "" for member in members) != sorted(shape.members):
        found = spell_list((truncate(split_name(child.tag)[1]) for child in children), "and")
        hints.append(
            f"The reply does not fit the WSDL: it has {found or 'nothing'}, where "
            f"{spell_list(shape.members, 'and') or 'nothing'} is expected."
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
