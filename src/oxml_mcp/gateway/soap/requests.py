"""Makes the envelope of a request. Arguments that do not fit the schema are refused here."""

from __future__ import annotations

import hashlib
import re
import secrets
import uuid
from base64 import b64encode
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from oxml_mcp.document.nodes import split_name
from oxml_mcp.errors import ArgumentError, TransformError
from oxml_mcp.gateway.keys import HEADERS
from oxml_mcp.gateway.soap.encoding import ENCODINGS, annotate, shapes_for
from oxml_mcp.gateway.soap.operations import (
    ADDRESSING,
    ADDRESSING_2004,
    WSS,
    WSSE,
    FixedHeaders,
    Operation,
    UsernameToken,
)
from oxml_mcp.json_text import decode_if_json
from oxml_mcp.limits import NATIVE
from oxml_mcp.tools import Host
from oxml_mcp.tools.declaration import Json
from oxml_mcp.typed_json.markup import build_document, write_document
from oxml_mcp.typed_json.shapes import Shape, Shapes
from oxml_mcp.typed_json.writing import Writer
from oxml_mcp.validation.xsd import Schema

_WSU = WSS + "wssecurity-utility-1.0.xsd"
_PREFIXES = {WSSE: "wsse", _WSU: "wsu", ADDRESSING: "wsa", ADDRESSING_2004: "wsa"}
_TIMESTAMP_LIFE = timedelta(minutes=5)


def write_request(
    schema: Schema,
    operation: Operation,
    fixed: FixedHeaders,
    keys: Mapping[str, str],
    arguments: Json,
    *,
    host: Host,
) -> bytes:
    """`keys` has the mapping's key for each argument that is published under another name."""
    request = operation.request
    shapes = shapes_for(schema, request.is_encoded)
    writer = Writer(schema, shapes, exact=False)
    shape, declaration = request.content(shapes)
    members = {keys.get(name, name): value for name, value in arguments.items()}
    if len(members) < len(arguments):
        twice = next(name for name in arguments if keys.get(name) in arguments)
        raise ArgumentError(f"`{twice}` and `{keys[twice]}` are one argument. Send one of them.")
    given_headers = members.pop(HEADERS, None)
    members = {
        key: it for key, it in members.items() if it != "" or not _may_omit(shapes, shape, key)
    }
    soap = f"{{{operation.envelope}}}"
    envelope, body = Element(soap + "Envelope"), Element(soap + "Body")
    prefixes = {**_PREFIXES, operation.envelope: "soap", ENCODINGS[operation.envelope]: "enc"}
    try:
        declared = [
            *_header_parts(writer, shapes, fixed),
            *_given_headers(writer, request.header_shape(shapes), fixed, given_headers),
        ]
        if headers := [*(element for element, _ in declared), *_protocol_headers(operation, fixed)]:
            SubElement(envelope, soap + "Header").extend(headers)
        envelope.append(body)
        encoded = [element for element, _ in declared]
        if declaration is not None:
            body.append(writer.element(request.parts[0].tag, declaration, members, ()))
            declared.append((body[0], declaration))
        else:
            parts = writer.parts(request.wrapper or "", shape, members, ())
            body.extend([parts] if request.wrapper else parts)
            declared += ((part, shape.by_tag[part.tag].declaration) for part in parts)
        checked = [(element, it) for element, it in declared if it is not None]
        xml = writer.finish(envelope, checked, host.limits, prefixes)
    except TransformError as error:
        cause = error.cause
        for name, key in keys.items():
            if key not in arguments:
                cause = re.sub(rf"At /{re.escape(key)}(?=[:/])", f"At /{name}", cause)
        raise ArgumentError(f"The arguments are wrong, so nothing was sent.\n{cause}") from None
    if request.is_encoded:
        for element, its_declaration in checked:
            annotate(element, its_declaration, shapes, operation.envelope)
        for element in (*encoded, body[0]):
            element.set(soap + "encodingStyle", ENCODINGS[operation.envelope])
        document = build_document(envelope, prefixes, host.limits, use_default=False)
        xml = write_document(document, host.limits)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{xml}'.encode()


def check_headers(schema: Schema, shapes: Shapes, fixed: FixedHeaders) -> None:
    """Runs at start-up, so that a fault in the config is not blamed on a caller's arguments."""
    writer = Writer(schema, shapes)
    for element, declaration in _header_parts(writer, shapes, fixed):
        writer.finish(element, [] if declaration is None else [(element, declaration)], NATIVE)


def _may_omit(shapes: Shapes, shape: Shape, key: str) -> bool:
    """Some models send "" for each optional argument, even where that is no value of its type."""
    if key in shape.attributes and shape.attributes[key].use != "required":
        simple_type = shape.attributes[key].type
    elif key in shape.members and not shape.members[key].least:
        simple_type = shape.members[key].declaration.type.simple_type
    else:
        return False
    return simple_type is None or not shapes.scalar(simple_type).accepts("")


def _header_parts(
    writer: Writer, shapes: Shapes, fixed: FixedHeaders
) -> Iterator[tuple[Element, Any]]:
    for part, key, value in fixed.parts:
        declaration = part.declaration(shapes)
        yield writer.element(part.tag, declaration, value, ("soap_headers", key)), declaration


def _given_headers(
    writer: Writer, shape: Shape, fixed: FixedHeaders, given: Any
) -> list[tuple[Element, Any]]:
    """Those of this one call. `shape` has the headers that the operator has left open."""
    if not isinstance(members := decode_if_json(given or {}), dict):
        raise TransformError(f"At /{HEADERS}: Expected an object with a key for each header.")
    for part, _, _ in fixed.parts:
        if (name := split_name(part.tag)[1]) in members and name not in shape.members:
            raise TransformError(f"At /{HEADERS}/{name}: The operator sets it. Leave it out.")
    headers = writer.parts("Header", shape, members, (HEADERS,))
    return [(header, shape.by_tag[header.tag].declaration) for header in headers]


def _protocol_headers(operation: Operation, fixed: FixedHeaders) -> Iterator[Element]:
    if operation.addressing:
        uri, action = operation.addressing
        yield _element(uri, "Action", action)
        yield _element(uri, "MessageID", uuid.uuid4().urn)
        yield _element(uri, "To", fixed.url)
        if uri == ADDRESSING_2004:  # which, unlike 1.0, has no default for it
            yield _element(uri, "ReplyTo", None, _element(uri, "Address", f"{uri}/role/anonymous"))
    if fixed.username_token:
        yield _security(fixed.username_token)


def _security(token: UsernameToken) -> Element:
    """The UsernameToken Profile 1.0."""
    now = datetime.now(UTC)
    created, expires = (f"{it:%Y-%m-%dT%H:%M:%SZ}" for it in (now, now + _TIMESTAMP_LIFE))
    password = _element(WSSE, "Password", token.password)
    kind = "PasswordDigest" if token.digest else "PasswordText"
    password.set("Type", f"{WSS}username-token-profile-1.0#{kind}")
    username = _element(WSSE, "Username", token.username)
    content = _element(WSSE, "UsernameToken", None, username, password)
    if token.digest:
        nonce = secrets.token_bytes(16)
        digest = hashlib.sha1(nonce + created.encode() + token.password.encode()).digest()
        password.text = b64encode(digest).decode()
        content.append(_element(WSSE, "Nonce", b64encode(nonce).decode()))
        content[-1].set("EncodingType", f"{WSS}soap-message-security-1.0#Base64Binary")
        content.append(_element(_WSU, "Created", created))
    security = _element(WSSE, "Security", None, content)
    if token.timestamp:
        times = _element(_WSU, "Created", created), _element(_WSU, "Expires", expires)
        security.insert(0, _element(_WSU, "Timestamp", None, *times))
    return security


def _element(uri: str, local: str, text: str | None, *children: Element) -> Element:
    element = Element(f"{{{uri}}}{local}")
    element.text = text
    element.extend(children)
    return element
