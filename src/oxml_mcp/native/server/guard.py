"""What every HTTP request must pass: Host, Origin, the token, and the limits on its body."""

from __future__ import annotations

import asyncio
import hmac
import ipaddress
import re
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Receive, Scope, Send

from oxml_mcp.limits import format_size
from oxml_mcp.native.server.options import MESSAGE_BYTES, Options, is_loopback

_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")
_LEAST_BODY_SECONDS = 5
_BODIES_AT_THE_LIMIT = 4


class Guard:
    """ASGI middleware. Its checks stop a web page from reaching the server through a browser."""

    def __init__(self, app: ASGIApp, options: Options) -> None:
        self._app = app
        self._token = options.token.encode()
        self._is_local = is_loopback(options.host)
        names = ["localhost", "127.0.0.1", "::1", options.host, *options.allowed_hosts]
        if not self._is_local:
            names.append(socket.gethostname())
        self._names = {_name(name) or name.lower() for name in names if name}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Request(scope).headers
        # Joined, so that a repeated header matches nothing.
        host, origin = (",".join(headers.getlist(name)) for name in ("host", "origin"))
        if not self._is_own_host(_name(host)):
            raise HTTPException(421, "This Host is not the server's. --allow-host adds one.")
        if origin and not self._is_own_origin(origin):
            raise HTTPException(403, "This Origin is not the server's. --allow-host adds one.")
        if self._token and not self._has_token(headers.get("authorization", "")):
            raise HTTPException(
                401, "Send the server's token as a bearer token.", {"WWW-Authenticate": "Bearer"}
            )
        await self._app(scope, receive, send)

    def _is_own_host(self, name: str) -> bool:
        # DNS rebinding needs a name, so a server that is open to a network takes any address.
        return name in self._names or (not self._is_local and _is_address(name))

    def _is_own_origin(self, origin: str) -> bool:
        scheme, _, authority = origin.partition("://")
        return scheme in ("http", "https") and _name(authority) in self._names

    def _has_token(self, authorization: str) -> bool:
        scheme, _, token = authorization.encode("latin-1").partition(b" ")
        return scheme.lower() == b"bearer" and hmac.compare_digest(token.strip(), self._token)


class Bodies:
    """Reads request bodies, with a bound on each one's size and time and on all of them at once."""

    def __init__(self, call_seconds: float) -> None:
        self._seconds = max(call_seconds, _LEAST_BODY_SECONDS)
        self._held_bytes = 0

    @asynccontextmanager
    async def read(self, request: Request) -> AsyncIterator[bytes]:
        """The body counts as held until the block ends."""
        _check_size(int(request.headers.get("content-length", 0)))
        chunks, size = [], 0
        try:
            try:
                async with asyncio.timeout(self._seconds):
                    async for chunk in request.stream():
                        chunks.append(chunk)
                        size += len(chunk)
                        self._held_bytes += len(chunk)
                        _check_size(size)
                        self._check_room()
            except (TimeoutError, ClientDisconnect):
                cause = f"The body did not arrive within the time limit of {self._seconds:g} s."
                raise HTTPException(408, cause, {"Connection": "close"}) from None
            chunks = [b"".join(chunks)]
            yield chunks[0]
        finally:
            self._held_bytes -= size

    def _check_room(self) -> None:
        if self._held_bytes > _BODIES_AT_THE_LIMIT * MESSAGE_BYTES:
            raise HTTPException(503, "The server is busy with large requests. Try again.")


def _check_size(size: int) -> None:
    if size > MESSAGE_BYTES:
        raise HTTPException(413, f"The body is over the limit of {format_size(MESSAGE_BYTES)}.")


def _name(authority: str) -> str:
    """The host without its port or brackets, or "" if this is no authority."""
    match = _AUTHORITY.fullmatch(authority.lower())
    return (match[1] or match[2]) if match else ""


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
