"""Another MCP server, whose tools are passed on. It is connected again whenever it is needed."""

from __future__ import annotations

import logging
import math
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

import anyio
import httpx2
from anyio.abc import TaskGroup, TaskStatus
from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError
from pydantic import BaseModel

from oxml_mcp.gateway.config import CommandAddress, UpstreamConfig, UrlAddress
from oxml_mcp.gateway.delivery import was_sent
from oxml_mcp.gateway.errors import BackendError
from oxml_mcp.gateway.http_client import describe_network_fault, make_transport
from oxml_mcp.gateway.results import as_valid_result
from oxml_mcp.native.server.options import MESSAGE_BYTES
from oxml_mcp.tools.declaration import Json

T = TypeVar("T")

_START_SECONDS = 60  # apart from `timeout_ms`, since starting is often slower than any call
_LISTING_SECONDS = 15  # so that one hung upstream does not cost a client all the other tools
_PROBE_SECONDS = 5  # for a sign of life, after a call has timed out
_PROTOCOL_META = "io.modelcontextprotocol/"  # about one connection, so not passed on

_log = logging.getLogger("oxml_mcp")


@dataclass(frozen=True)
class _Connection:
    client: Client
    closed: anyio.Event = field(default_factory=anyio.Event)


class Upstream:
    def __init__(self, config: UpstreamConfig, tasks: TaskGroup) -> None:
        self.config = config
        #: The listings by the upstream's own names, as last seen. None until it first answers.
        self.tools: dict[str, Json] | None = None
        self._tasks = tasks
        self._connection: _Connection | None = None
        self._connecting = anyio.Lock()
        self._listed: anyio.Event | None = None
        self._listing_deadline = 0.0
        self._probed: anyio.Event | None = None

    async def refresh_tools(self) -> None:
        """An upstream that is down keeps its last tools. A slow one finishes in the background."""
        if self._listed is None or self._listed.is_set():
            self._listed = anyio.Event()
            self._listing_deadline = anyio.current_time() + _LISTING_SECONDS
            self._tasks.start_soon(self._fetch_tools, self._listed)
        with anyio.CancelScope(deadline=self._listing_deadline):
            await self._listed.wait()

    async def call_tool(self, name: str, arguments: Json) -> Json:
        async def send(client: Client) -> BaseModel:
            was_sent.set(True)
            return await client.call_tool(name, arguments)

        result = _as_json(await self._request(send))
        meta = result.pop("_meta", {})
        if own := {key: meta[key] for key in meta if not key.startswith(_PROTOCOL_META)}:
            result["_meta"] = own
        return as_valid_result(result)

    async def _fetch_tools(self, done: anyio.Event) -> None:
        with suppress(BackendError):  # which has been logged
            self.tools = await self._request(_list_tools)
        done.set()

    async def _request(self, ask: Callable[[Client], Awaitable[T]]) -> T:
        try:
            try:
                return await self._ask_once(ask)
            except SessionNotFoundError:
                # It turned the request away unread, so this is the one safe case to send again.
                return await self._ask_once(ask)
        except BackendError:
            raise
        except TimeoutError:
            timeout_ms = self.config.timeout_ms
            raise self._fault(
                f"did not answer within `timeout_ms`, which is {timeout_ms}"
            ) from None
        except ConnectionClosedError:
            raise self._fault(
                "stopped before it answered. It is started or connected again for the next call"
            ) from None
        except MCPError as error:
            fault = self._fault(f"answered with the error {error.code}")
            raise BackendError(f"{fault} {error.message}") from None
        except Exception:
            raise self._fault("sent an answer that is not valid MCP") from None

    async def _ask_once(self, ask: Callable[[Client], Awaitable[T]]) -> T:
        connection = await self._connect()
        try:
            with anyio.fail_after(self.config.timeout_ms / 1000):
                return await ask(connection.client)
        except (ConnectionClosedError, SessionNotFoundError):
            connection.closed.set()
            raise
        except TimeoutError:
            if self._probed is None or self._probed.is_set():
                self._probed = anyio.Event()
                self._tasks.start_soon(self._close_if_frozen, connection, self._probed)
            raise

    async def _close_if_frozen(self, connection: _Connection, done: anyio.Event) -> None:
        """Tells an upstream that answers nothing from one that is only slow with one call."""
        seconds = min(max(self.config.timeout_ms / 1000, 1), _PROBE_SECONDS)
        with anyio.move_on_after(seconds) as probe, suppress(Exception):
            await connection.client.list_tools()  # unlike ping, every revision has it
        if probe.cancelled_caught:
            self._fault("no longer answers, so it is started or connected again for the next call")
            connection.closed.set()
        done.set()

    async def _connect(self) -> _Connection:
        if self._probed:
            await self._probed.wait()
        async with self._connecting:
            if self._connection is None or self._connection.closed.is_set():
                self._connection = await self._tasks.start(self._hold_connection)
            assert self._connection
            return self._connection

    async def _hold_connection(self, *, task_status: TaskStatus[_Connection]) -> None:
        """A task of its own, since a connection outlives the request that opens it."""
        network_faults: list[str] = []
        transport = _transport(self.config.address, network_faults)
        connection = _Connection(Client(transport, cache=None, validate_tool_results=False))
        is_started = False
        try:
            with anyio.fail_after(_START_SECONDS) as start:
                async with connection.client:
                    start.deadline, is_started = math.inf, True
                    task_status.started(connection)
                    await connection.closed.wait()
        except Exception as error:
            if not is_started:
                why = network_faults[0] if network_faults else _why_not_started(error)
                raise self._fault(why) from None
        finally:
            connection.closed.set()

    def _fault(self, what_happened: str) -> BackendError:
        message = f'The upstream "{self.config.name}" {what_happened}.'
        _log.warning("%s", message)
        return BackendError(message)


class _RecordingTransport(httpx2.AsyncBaseTransport):
    """Keeps the first network fault, such as a wrong certificate, which the SDK swallows."""

    def __init__(self, address: UrlAddress, faults: list[str]) -> None:
        self._address = address
        self._faults = faults
        self._transport = make_transport(address)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        try:
            return await self._transport.handle_async_request(request)
        except (httpx2.RequestError, OSError) as error:
            self._faults[:] = self._faults or [describe_network_fault(error, self._address)]
            raise

    async def aclose(self) -> None:
        await self._transport.aclose()


def _why_not_started(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return f"did not start within {_START_SECONDS} s"
    if isinstance(error, OSError):
        return f"cannot be started: {error.strerror}"
    return "cannot be reached, or stopped or refused before it was ready"


@asynccontextmanager
async def _transport(
    address: CommandAddress | UrlAddress, network_faults: list[str]
) -> AsyncIterator[Any]:
    if isinstance(address, CommandAddress):
        program, *words = address.command
        process = StdioServerParameters(command=program, args=words, env=dict(address.env))
        async with stdio_client(process) as streams:
            yield streams
        return
    http = httpx2.AsyncClient(
        transport=_RecordingTransport(address, network_faults),
        headers=address.headers,
        timeout=None,
        trust_env=False,
    )
    if httpx2.URL(address.url).path.endswith("/sse"):
        async with sse_client(
            address.url,
            httpx_client_factory=lambda *_, **__: http,
            max_sse_event_size=MESSAGE_BYTES,
        ) as streams:
            yield streams
        return
    async with (
        http,
        streamable_http_client(
            address.url,
            http_client=http,
            max_sse_event_size=MESSAGE_BYTES,
            keep_open_on_network_error=True,
        ) as streams,
    ):
        yield streams


async def _list_tools(client: Client) -> dict[str, Json]:
    page = await client.list_tools()
    tools = list(page.tools)
    seen: set[str] = set()
    # "" is a cursor like any other, but some servers mean it as the end: they repeat or refuse it.
    while (cursor := page.next_cursor) is not None and cursor not in seen:
        seen.add(cursor)
        try:
            page = await client.list_tools(cursor=cursor)
        except MCPError as error:
            if cursor or isinstance(error, ConnectionClosedError | SessionNotFoundError):
                raise
            break
        tools += page.tools
    for tool in tools:
        tool.execution = None  # the gateway runs no tasks
        if tool.output_schema and tool.output_schema.get("type") != "object":
            tool.output_schema = None  # its structured content gets an object around it
    return {tool.name: _as_json(tool) for tool in tools}


def _as_json(model: BaseModel) -> Json:
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)
