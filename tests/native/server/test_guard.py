"""The guard's rules and the slow clocks, in this process and with the clocks made short."""

import asyncio
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp.server.lowlevel import Server
from starlette.exceptions import HTTPException

from oxml_mcp.native.server import guard, http, routes
from oxml_mcp.native.server.unsent import Unsent
from tests.servers import OPENING, PATIENCE, request

pytestmark = pytest.mark.anyio

OPEN = ["--host", "0.0.0.0"]  # only ever read as a flag: nothing binds it
PROXIED = ["--allow-host", "XML.example:8443"]


@pytest.mark.parametrize(
    ("flags", "headers", "status"),
    [
        ([], ["host: localhost:8000", "origin: http://localhost:6274"], 200),
        ([], ["host: [::1]:8000"], 200),
        ([], [], 421),
        ([], ["host: localhost.foreign.example"], 421),
        ([], ["host: localhost:80@foreign.example"], 421),
        ([], ["host: localhost", "host: foreign.example"], 421),
        ([], ["host: 192.0.2.1"], 421),
        ([], ["host: localhost", "origin: null"], 403),
        ([], ["host: localhost", "origin: http://127.0.0.1.foreign.example"], 403),
        (OPEN, ["host: 192.0.2.1:8000"], 200),
        (OPEN, ["host: foreign.example"], 421),
        (OPEN, ["host: 192.0.2.1", "origin: http://192.0.2.9"], 403),
        (PROXIED, ["host: xml.example", "origin: https://xml.example"], 200),
        (["--host", ""], ["host: not a host"], 421),
    ],
)
async def test_host_and_origin(options, flags, headers, status):
    async def app(*_):
        raise HTTPException(200)

    scope = {"type": "http", "headers": [line.encode().split(b": ") for line in headers]}
    with pytest.raises(HTTPException) as outcome:
        await guard.Guard(app, options(*flags))(scope, None, None)
    assert outcome.value.status_code == status


@pytest.fixture
def serving(options, capsys):
    @asynccontextmanager
    async def serve(*flags):
        settings = options("--transport", "streamable-http", "--port", 0, *flags)
        task = asyncio.create_task(http.serve_http(Server("empty"), None, settings, Unsent()))
        while not (log := capsys.readouterr().err):
            await asyncio.sleep(0.01)
        try:
            async with asyncio.timeout(PATIENCE):
                yield httpx2.URL(log.split()[-1])
        finally:
            task.cancel()
            await asyncio.wait([task])

    return serve


async def answer_to(url, sent):
    """All that the server writes before it closes the connection."""
    reader, writer = await asyncio.open_connection(url.host, url.port)
    writer.write(sent)
    answer = await reader.read()
    writer.close()
    return answer


async def test_a_slow_body_is_refused(serving, monkeypatch):
    monkeypatch.setattr(guard, "_LEAST_BODY_SECONDS", 0)
    head = b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    async with serving("--timeout", 0.1) as url:
        answer = await answer_to(url, head + b"Content-Length: 9\r\n\r\n{")
    assert answer.startswith(b"HTTP/1.1 408")


async def test_headers_that_never_end_lose_their_connection(serving, monkeypatch):
    monkeypatch.setattr(http.HeaderTimeoutProtocol, "seconds", 0.1)
    async with serving() as url:
        assert await answer_to(url, b"POST /mcp HTTP/1.1\r\nHost: loc") == b""


async def test_bodies_are_bounded_together(serving, monkeypatch):
    monkeypatch.setattr(guard, "MESSAGE_BYTES", 1000)
    head = b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    unfinished = head + b"Connection: close\r\nContent-Length: 1000\r\n\r\n" + b" " * 999
    async with serving() as url:
        posts = [asyncio.create_task(answer_to(url, unfinished)) for _ in range(5)]
        [refused], waiting = await asyncio.wait(posts, return_when=asyncio.FIRST_COMPLETED)
        for post in waiting:
            post.cancel()
    assert refused.result().startswith(b"HTTP/1.1 503")


async def test_an_idle_session_expires_and_makes_room(serving, monkeypatch):
    monkeypatch.setattr(routes, "IDLE_SECONDS", 0.1)
    async with serving("--max-sessions", 1) as url, httpx2.AsyncClient(trust_env=False) as client:
        opened = await client.post(url, json=OPENING[0])
        while (await client.post(url, json=OPENING[0])).status_code == 503:
            await asyncio.sleep(0.05)
        session = {"Mcp-Session-Id": opened.headers["Mcp-Session-Id"]}
        assert (await client.post(url, json=request(1, "ping"), headers=session)).status_code == 404
