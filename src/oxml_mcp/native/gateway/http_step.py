"""The `http` step: one request, to the address that the operator wrote."""

from __future__ import annotations

import ssl
from collections.abc import Iterator
from contextlib import aclosing
from email.message import Message
from typing import Any
from urllib.parse import urlencode

import anyio
import httpx2

from oxml_mcp.errors import ArgumentError, truncate
from oxml_mcp.json_text import encode_json
from oxml_mcp.native.gateway.config import HttpStep
from oxml_mcp.native.gateway.errors import BackendError
from oxml_mcp.native.gateway.jobs.responses import decode_body, read_soap_fault
from oxml_mcp.native.gateway.secrets import Secrets
from oxml_mcp.native.server.service import Service
from oxml_mcp.tools.declaration import Json
from oxml_mcp.transform.pointers import read_slot, split_pointer
from oxml_mcp.version import __version__

_LONGEST_FAULT = 4_000


class HttpSteps:
    def __init__(self, service: Service, secrets: Secrets) -> None:
        self._service = service
        self._secrets = secrets
        # A bare transport follows no redirect, keeps no cookie, and reads no proxy or .netrc.
        self._transport = httpx2.AsyncHTTPTransport(trust_env=False, retries=0)

    async def aclose(self) -> None:
        await self._transport.aclose()

    async def run(self, step: HttpStep, context: Json) -> Json:
        request = _request(step, context)
        try:
            with anyio.fail_after(step.timeout_ms / 1000):
                response = await self._transport.handle_async_request(request)
                async with aclosing(response):
                    body = await _read_body(response, step.max_response_bytes)
        except TimeoutError:
            raise BackendError(
                f"The service did not answer within `timeout_ms`, which is {step.timeout_ms}."
            ) from None
        except (httpx2.RequestError, OSError) as error:
            raise BackendError(f"The service {describe_network_fault(error)}.") from None
        charset = response.charset_encoding
        if response.status_code not in step.expected_status_codes:
            raise await self._refusal(response.status_code, body, charset)
        text = await self._service.run(decode_body, body, charset)
        return {"status": response.status_code, "body": text}

    async def _refusal(self, status: int, body: bytes, charset: str | None) -> BackendError:
        """Of the body, only a SOAP fault is passed on: an error page may hold anything."""
        message = f"The service answered with HTTP status {status}"
        if 300 <= status < 400:
            return BackendError(f"{message}, a redirect, which is never followed.")
        fault = self._secrets.hide(await self._service.run(read_soap_fault, body, charset))
        if not fault:
            return BackendError(f"{message}, which is not in `expected_status_codes`.")
        cut = "…" if len(fault) > _LONGEST_FAULT else ""
        return BackendError(f"{message} and a SOAP fault:\n{fault[:_LONGEST_FAULT]}{cut}")


def describe_network_fault(error: BaseException) -> str:
    """Not the error's own text, which may quote an address or a header."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return "has a TLS certificate that cannot be verified"
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, httpx2.ConnectError):
        return "cannot be reached"
    return "closed the connection or sent a broken response"


async def _read_body(response: httpx2.Response, most_bytes: int) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > most_bytes:
            raise BackendError(
                f"The response is larger than `max_response_bytes`, which is {most_bytes}."
            )
    return bytes(body)


def _request(step: HttpStep, context: Json) -> httpx2.Request:
    url = httpx2.URL(step.address.url)
    headers = httpx2.Headers({"User-Agent": f"oxml-mcp/{__version__}"})
    headers.update(step.address.headers)
    if step.sends_query:
        return httpx2.Request(step.method, _with_query(url, context["arguments"]), headers=headers)
    value = read_slot(context, split_pointer("/arguments" if step.body is None else step.body))
    if isinstance(value, str):
        headers.setdefault("Content-Type", "text/xml; charset=utf-8")
    else:
        headers.setdefault("Content-Type", "application/json")
        value = encode_json(value)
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
                yield name, item if isinstance(item, str) else encode_json(item)
