"""Reads the body of an HTTP response: its text, its attachments, and the SOAP fault in it."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Iterator
from email.message import Message
from email.parser import BytesHeaderParser
from email.utils import collapse_rfc2231_value
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element
from xml.sax.saxutils import unescape

from oxml_mcp.document import Document
from oxml_mcp.document.decoding import decode
from oxml_mcp.document.nodes import XML_LANG, is_element, own_text, split_name
from oxml_mcp.errors import EncodingError, OxmlError, truncate
from oxml_mcp.gateway.errors import BackendError
from oxml_mcp.inputs.reading import Reading, read_tree
from oxml_mcp.tools import Host
from oxml_mcp.tools.declaration import Json

_XOP = "http://www.w3.org/2004/08/xop/include"
_XOP_INCLUDE = re.compile(
    r"""<((?:[\w.-]++:)?Include)\s[^<>]*?\bhref\s*=\s*(["'])cid:([^<>]*?)\2[^<>]*?"""
    r"(?:/>|>\s*</\1\s*>)"
)


class Body(NamedTuple):
    text: str
    #: The parts of a multipart body that the text does not include.
    attachments: list[Json]
    #: A line for each value in the SOAP fault, or None if there is no fault.
    fault: str | None


def read_body(body: bytes, content_type: str, is_expected: bool, *, host: Host) -> Body:
    """`is_expected` says that the status is no error."""
    headers = Message()
    headers["Content-Type"] = content_type
    if headers.get_content_type() == "multipart/related":
        text, attachments = _read_multipart(body, headers)
    else:
        text, attachments = _decode(body, headers.get_content_charset()), []
    return Body(text, attachments, _read_fault(text, is_expected, host))


def parse_reply(text: str, host: Host) -> Document:
    """A reply cannot be asked for again, so it gets the repairs that have one possible meaning."""
    return read_tree(
        text.lstrip(), host.limits, name="reply", resolver=None, reading=Reading(), compact=False
    )


def _decode(body: bytes, charset: str | None) -> str:
    try:
        return decode(body, charset)
    except EncodingError:
        raise BackendError(
            f'The response cannot be read in its charset, "{truncate(charset)}".'
            if charset
            else "The response names no charset, and is not in the encoding that its XML "
            "declaration names, or UTF-8 without one."
        ) from None


def _read_multipart(body: bytes, headers: Message) -> tuple[str, list[Json]]:
    """MTOM and SOAP with Attachments. An xop:Include becomes the Base64 that it stands for."""
    parts = _split_parts(body, headers.get_boundary(""))
    start = collapse_rfc2231_value(headers.get_param("start", "")).strip("<>")
    root = next((part for part in parts if start and _content_id(part) == start), parts[0])
    others = {_content_id(part): part for part in parts if part is not root}
    included: set[int] = {id(root)}

    def inline(include: re.Match[str]) -> str:
        written = unescape(include[3])
        part = others.get(unquote(written), others.get(written))
        if part is None:
            raise BackendError("The response refers to an attachment that it does not have.")
        included.add(id(part))
        return b64encode(_payload(part)).decode()

    text = _decode(_payload(root), root.get_content_charset())
    if _XOP in text:
        text = _XOP_INCLUDE.sub(inline, text)
    return text, [
        {
            "content_id": _content_id(part),
            "content_type": _content_type(part),
            "base64": b64encode(_payload(part)).decode(),
        }
        for part in parts
        if id(part) not in included
    ]


def _split_parts(body: bytes, boundary: str) -> list[Message]:
    """RFC 2046, 5.1.1. The email package would also take apart an attached message."""
    delimiter = rb"\r?\n--%b(--)?[ \t]*(?:\r?\n|\Z)" % re.escape(boundary.encode())
    pieces = re.split(delimiter, b"\n" + body)
    closings = pieces[1::2]
    count = closings.index(b"--") if b"--" in closings else 0
    if not count:
        raise BackendError("The response is multipart, but its parts are broken or cut short.")
    return [BytesHeaderParser().parsebytes(piece) for piece in pieces[2::2][:count]]


def _content_type(part: Message) -> str:
    """A multipart attachment cannot be read without its boundary."""
    is_multipart = part.get_content_maintype() == "multipart"
    return " ".join(str(part["Content-Type"]).split()) if is_multipart else part.get_content_type()


def _content_id(part: Message) -> str:
    return str(part.get("Content-ID", "")).strip().strip("<>")


def _payload(part: Message) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _read_fault(text: str, is_expected: bool, host: Host) -> str | None:
    if "Fault" not in text:
        return None
    try:
        envelope = parse_reply(text, host).root
    except OxmlError:
        return None
    if is_expected and split_name(envelope.tag)[1] != "Envelope":
        return None
    # In a successful reply, a Fault of another namespace is the service's own data.
    namespace = split_name(envelope.tag)[0] if is_expected else "*"
    fault = envelope.find(f"{{*}}Body/{{{namespace}}}Fault")
    if fault is None:
        fault = envelope.find("{*}Body/{}Fault")
    return None if fault is None else "\n".join(_fault_lines(fault, ""))


def _fault_lines(parent: Element, path: str) -> Iterator[str]:
    for element in filter(is_element, parent):
        own_path = path + split_name(element.tag)[1]
        text = " ".join(own_text(element).split())
        if text:
            yield f"{own_path}: {text}"
        elif path and not (element.keys() or len(element)):
            yield own_path  # the name of an empty detail is all that it says
        for name, value in element.items():
            if name != XML_LANG:
                yield f"{own_path}/@{split_name(name)[1]}: {value}"
        yield from _fault_lines(element, own_path + "/")
