"""One HTTP exchange, with the address that the operator wrote."""

from __future__ import annotations

import ssl
from collections.abc import Container, Hashable, Mapping
from contextlib import aclosing
from typing import Any

import anyio
import httpx2

from oxml_mcp.errors import OxmlError
from oxml_mcp.gateway.config import Endpoint, UrlAddress
from oxml_mcp.gateway.delivery import was_sent
from oxml_mcp.gateway.errors import BackendError
from oxml_mcp.gateway.jobs.responses import read_body
from oxml_mcp.native.server.service import Service
from oxml_mcp.tools.declaration import Json
from oxml_mcp.version import __version__

_WRONG_HOST = "is not for the host in `url`"
# By OpenSSL's X509_V_ERR code. With any other, the issuer is not trusted.
_CERTIFICATE_FAULTS = {9: "is not valid yet", 10: "has expired", 62: _WRONG_HOST, 64: _WRONG_HOST}


class HttpClient:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._transports: dict[Hashable, httpx2.AsyncHTTPTransport] = {}

    async def aclose(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()

    async def exchange(
        self,
        caller: Hashable,
        endpoint: Endpoint,
        request: httpx2.Request,
        statuses: Container[int] = range(200, 300),
    ) -> Json:
        """The response's `status`, `body` and any `attachments`. A SOAP fault is a BackendError.

        Each `caller` has connections of its own, so one whose calls hang holds up no other.
        """
        if caller not in self._transports:
            self._transports[caller] = make_transport(endpoint.address)
        request.extensions["trace"] = _note_sending
        try:
            with anyio.fail_after(endpoint.timeout_ms / 1000):
                response = await self._transports[caller].handle_async_request(request)
                async with aclosing(response):
                    data = await _download(response, endpoint.max_response_bytes)
        except TimeoutError:
            raise BackendError(
                f"The service did not answer within `timeout_ms`, which is {endpoint.timeout_ms}."
            ) from None
        except (httpx2.RequestError, OSError) as error:
            fault = describe_network_fault(error, endpoint.address)
            raise BackendError(f"The service {fault}.") from None
        return await self._output(response, data, response.status_code in statuses)

    async def _output(self, response: httpx2.Response, data: bytes, is_expected: bool) -> Json:
        """Of an error's body, only a SOAP fault is passed on: an error page may hold anything."""
        answered = f"The service answered with HTTP status {response.status_code}"
        if 300 <= response.status_code < 400 and not is_expected:
            raise BackendError(f"{answered}, a redirect, which is never followed.")
        content_type = response.headers.get("Content-Type", "")
        try:
            body = await self._service.run(read_body, data, content_type, is_expected)
        except OxmlError:
            if is_expected:
                raise
            body = None
        if body and body.fault is not None:
            raise BackendError(f"{answered} and a SOAP fault:\n{body.fault}")
        if body is None or not is_expected:
            phrase = httpx2.codes.get_reason_phrase(response.status_code) or "unknown"
            raise BackendError(f"{answered} ({phrase}), which is not an expected status.")
        attachments = {"attachments": body.attachments} if body.attachments else {}
        return {"status": response.status_code, "body": body.text, **attachments}


def make_transport(address: UrlAddress) -> httpx2.AsyncHTTPTransport:
    """A bare transport follows no redirect, keeps no cookie, and reads no variable or .netrc."""
    return httpx2.AsyncHTTPTransport(
        verify=address.tls or True, proxy=address.proxy, trust_env=False, retries=0
    )


def headers_for(endpoint: Endpoint, defaults: Mapping[str, str]) -> httpx2.Headers:
    headers = httpx2.Headers({"User-Agent": f"oxml-mcp/{__version__}", **defaults})
    headers.update(endpoint.address.headers)
    return headers


def describe_network_fault(error: BaseException, address: UrlAddress) -> str:
    """Not the error's own text, which may quote an address or a header."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return f"has a TLS certificate that {_describe_certificate(cause, address)}"
        if isinstance(cause, ssl.SSLError) and "ALERT" in (getattr(cause, "reason", None) or ""):
            return "refused the TLS handshake. It may need a client certificate: `tls.cert_file`"
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, httpx2.DecodingError):
        return "sent a compressed response that is broken or cut short"
    if isinstance(error, httpx2.ProxyError):
        return "cannot be reached: its `proxy` refused"
    if isinstance(error, httpx2.ConnectError):
        return "cannot be reached" + (" through its `proxy`" if address.proxy else "")
    broken = "closed the connection or sent a broken response"
    # TLS 1.3 refuses a client only after the handshake, and the alert is often lost.
    is_tls = address.url.lower().startswith("https:")
    return f"{broken}. If it needs a client certificate, see `tls.cert_file`" if is_tls else broken


def _describe_certificate(error: ssl.SSLCertVerificationError, address: UrlAddress) -> str:
    if error.verify_code in _CERTIFICATE_FAULTS:
        return _CERTIFICATE_FAULTS[error.verify_code]
    advice = (
        "`tls.ca_file` must hold its root CA"
        if address.tls
        else "A private CA goes in `tls.ca_file`"
    )
    return f"cannot be verified: {error.verify_message}. {advice}"


async def _note_sending(event: str, details: Mapping[str, Any]) -> None:
    """httpcore's trace hook. A proxy's CONNECT carries nothing of the call."""
    if event.endswith(".send_request_headers.started") and details["request"].method != b"CONNECT":
        was_sent.set(True)


async def _download(response: httpx2.Response, most_bytes: int) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > most_bytes:
            raise BackendError(
                f"The response is larger than `max_response_bytes`, which is {most_bytes}."
            )
    return bytes(body)
