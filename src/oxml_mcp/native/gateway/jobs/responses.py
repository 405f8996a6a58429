"""Reads the body of an HTTP response: its text, and the SOAP fault in it."""

from __future__ import annotations

from oxml_mcp.document import parse
from oxml_mcp.document.decoding import decode
from oxml_mcp.document.nodes import is_element, split_name, string_value
from oxml_mcp.errors import EncodingError, OxmlError, truncate
from oxml_mcp.native.gateway.errors import BackendError
from oxml_mcp.tools import Host


def decode_body(body: bytes, charset: str | None, *, host: Host) -> str:
    """By the response's charset, else by XML's rule."""
    try:
        return body.decode(charset).removeprefix("\ufeff") if charset else decode(body)
    except EncodingError:
        raise BackendError(
            "The response names no charset, and is not in the encoding that its XML declaration "
            "names, or UTF-8 without one."
        ) from None
    except (LookupError, ValueError):
        raise BackendError(
            f'The response cannot be read in its charset, "{truncate(charset or "")}".'
        ) from None


def read_soap_fault(body: bytes, charset: str | None, *, host: Host) -> str:
    """The code, reason and detail of a SOAP 1.1 or 1.2 fault, a line each. "" if there is none."""
    try:
        envelope = parse(decode_body(body, charset, host=host), host.limits).root
    except OxmlError:
        return ""
    fault = envelope.find("{*}Body/{*}Fault")
    if fault is None:
        return ""
    return "\n".join(
        f"{split_name(part.tag)[1]}: {text}"
        for part in filter(is_element, fault.iter())
        if not any(map(is_element, part)) and (text := string_value(part).strip())
    )
