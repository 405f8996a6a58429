"""The request of an `http` step. Arguments reach only its body or its query."""

from __future__ import annotations

from collections.abc import Iterator
from email.message import Message
from typing import Any
from urllib.parse import urlencode

import httpx2

from oxml_mcp.errors import ArgumentError, truncate
from oxml_mcp.gateway.config import HttpStep
from oxml_mcp.gateway.http_client import headers_for
from oxml_mcp.json_mapping.pointers import read_slot, split_pointer
from oxml_mcp.json_text import encode_json_exactly
from oxml_mcp.tools.declaration import Json


def make_request(step: HttpStep, context: Json) -> httpx2.Request:
    url = httpx2.URL(step.endpoint.address.url)
    headers = headers_for(step.endpoint, {})
    if step.sends_query:
        return httpx2.Request(step.method, _with_query(url, context["arguments"]), headers=headers)
    value = read_slot(context, split_pointer("/arguments" if step.body is None else step.body))
    if isinstance(value, str):
        headers.setdefault("Content-Type", "text/xml; charset=utf-8")
    else:
        headers.setdefault("Content-Type", "application/json")
        value = encode_json_exactly(value)
    body = _encode(value, headers["Content-Type"])
    return httpx2.Request(step.method, url, headers=headers, content=body)


def _encode(text: str, content_type: str) -> bytes:
    header = Message()
    header["Content-Type"] = content_type
    charset = header.get_content_charset("utf-8")
    try:
        return text.encode(charset)
    except (LookupError, UnicodeError):
        raise ArgumentError(
            f"The request cannot be written in the step's charset, {truncate(charset)}."
        ) from None


def _with_query(url: httpx2.URL, arguments: Any) -> httpx2.URL:
    if not isinstance(arguments, dict):
        raise ArgumentError("The arguments are no longer an object, so they make no query.")
    if fixed := next((name for name in arguments if name in url.params), None):
        raise ArgumentError(f"`{truncate(fixed)}` is set by the operator. Leave it out.")
    query = b"&".join(filter(None, (url.query, urlencode(list(_pairs(arguments))).encode())))
    try:
        return url.copy_with(query=query or None)
    except httpx2.InvalidURL:
        raise ArgumentError("The arguments are too long for a query.") from None


def _pairs(arguments: Json) -> Iterator[tuple[str, str]]:
    for name, value in arguments.items():
        for item in value if isinstance(value, list) else [value]:
            if item is not None:
                yield name, item if isinstance(item, str) else encode_json_exactly(item)
