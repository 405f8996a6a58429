"""The stdio transport: one message a line.

It takes the place of the SDK's, which reads a line of any length and drops the calls that are
still running when input ends. Two threads do the blocking I/O, which suits pipes, files and
consoles on every system.
"""

from __future__ import annotations

import asyncio
import codecs
import logging
import math
import sys
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from typing import Any, BinaryIO

import anyio
import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.shared.message import ServerMessageMetadata, SessionMessage

from oxml_mcp.limits import KIB, MIB, format_size
from oxml_mcp.native.server.batches import BATCH_REVISION, Batch, is_batch
from oxml_mcp.native.server.messages import (
    MalformedMessage,
    encode_message,
    error_reply,
    leading_id,
    read_message,
    trailing_id,
)
from oxml_mcp.native.server.options import MESSAGE_BYTES
from oxml_mcp.native.server.splicing import spliced
from oxml_mcp.native.server.unsent import Unsent

# Reading pauses while unanswered requests and unread replies hold this much.
_BACKLOG_BYTES = 128 * MIB
_BYTES_PER_REQUEST = 32 * KIB  # its task and the SDK's records of it
# So much may be written and still count as unsent. To wake the loop for each reply is slow.
_UNCOUNTED_BYTES = 64 * KIB

_log = logging.getLogger("oxml_mcp")


async def serve_stdio(server: Server[Any], unsent: Unsent) -> None:
    """Returns when input has ended and every request is answered, or when output is closed."""
    session = _Session()
    unsent.size = lambda: session.unsent_bytes
    await session.serve(server)


@dataclass
class _OpenBatch:
    batch: Batch
    unanswered: int


@dataclass
class _Request:
    #: The memory that it holds, in bytes.
    size: int
    member_of: _OpenBatch | None


class _Session:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._to_server, self._incoming = anyio.create_memory_object_stream[
            SessionMessage | Exception
        ](math.inf)
        self._output: SimpleQueue[bytes | None] = SimpleQueue()
        self._output_ended = asyncio.Event()
        #: By id, which a careless client may repeat.
        self._unanswered: defaultdict[object, list[_Request]] = defaultdict(list)
        self._request_bytes = 0
        self.unsent_bytes = 0
        self._takes_batches = False
        self._has_room = threading.Event()
        self._has_room.set()
        self._input_ended = False

    async def serve(self, server: Server[Any]) -> None:
        outgoing, from_server = anyio.create_memory_object_stream[SessionMessage](math.inf)

        async def forward_replies() -> None:
            with from_server:
                async for item in from_server:
                    message, line = item.message, encode_message(item.message)
                    if isinstance(message, types.JSONRPCResponse):
                        await self._settle(message.id, spliced(line, message.result))
                    elif isinstance(message, types.JSONRPCError):
                        await self._settle(message.id, line)
                    else:
                        self._send(line)
                    del item, message, line  # or the latest reply would stay until the next
            self._output.put(None)

        for work in (self._read_lines, self._write_lines):
            threading.Thread(target=work, daemon=True).start()
        async with anyio.create_task_group() as tasks:
            options = server.create_initialization_options()
            tasks.start_soon(server.run, self._incoming, outgoing, options)
            tasks.start_soon(forward_replies)
            await self._output_ended.wait()
            tasks.cancel_scope.cancel()

    def _send(self, line: bytes) -> None:
        if line:
            self._output.put(line + b"\n")
            self._count(unsent=len(line) + 1)

    def _count(self, requests: int = 0, unsent: int = 0) -> None:
        self._request_bytes += requests
        self.unsent_bytes += unsent
        if self._request_bytes + self.unsent_bytes > _BACKLOG_BYTES:
            self._has_room.clear()
        elif not self._has_room.is_set():
            self._has_room.set()

    def _receive(
        self, message: types.JSONRPCMessage, size: int, member_of: _OpenBatch | None = None
    ) -> None:
        metadata = None
        if isinstance(message, types.JSONRPCRequest):
            request = _Request(size + _BYTES_PER_REQUEST, member_of)
            self._unanswered[message.id].append(request)
            self._count(requests=request.size)
            cancelled = partial(self._settle, message.id, b"")
            metadata = ServerMessageMetadata(on_request_unanswered=cancelled)
        with suppress(anyio.BrokenResourceError):  # the server is shutting down
            self._to_server.send_nowait(SessionMessage(message, metadata))

    def _receive_batch(self, batch: Batch) -> None:
        requests = sum(isinstance(message, types.JSONRPCRequest) for message, _ in batch.members)
        opened = _OpenBatch(batch, requests)
        for message, raw in batch.members:
            self._receive(message, len(raw), opened)
        if not requests:
            self._send(batch.reply())

    async def _settle(self, request_id: object, reply: bytes) -> None:
        """A cancelled request has an empty reply."""
        requests = self._unanswered[request_id]
        request = requests.pop(0)
        if not requests:
            del self._unanswered[request_id]
        if opened := request.member_of:
            if reply:
                opened.batch.add_reply(request_id, reply)
            opened.unanswered -= 1
            reply = b"" if opened.unanswered else opened.batch.reply()
        self._send(reply)
        self._count(requests=-request.size)
        self._close_if_done()

    def _end_input(self) -> None:
        self._input_ended = True
        self._close_if_done()

    def _close_if_done(self) -> None:
        if self._input_ended and not self._unanswered:
            self._to_server.close()

    # What follows runs in the threads.

    def _tell_loop(self, callback: Callable[..., None], *arguments: object) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(callback, *arguments)

    def _refuse(self, error: types.JSONRPCError) -> None:
        self._tell_loop(self._send, encode_message(error))

    def _write_lines(self) -> None:
        with suppress(OSError), open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
            uncounted = 0
            while line := self._output.get():
                stdout.write(line)
                stdout.flush()
                if (uncounted := uncounted + len(line)) >= _UNCOUNTED_BYTES:
                    self._tell_loop(self._count, 0, -uncounted)
                    uncounted = 0
        self._tell_loop(self._output_ended.set)

    def _read_lines(self) -> None:
        try:
            with open(sys.stdin.fileno(), "rb", buffering=MIB, closefd=False) as stdin:
                while self._has_room.wait() and (line := stdin.readline(MESSAGE_BYTES + 1)):
                    if len(line) > MESSAGE_BYTES and not line.endswith(b"\n"):
                        self._refuse_long_line(line, stdin)
                    elif not line.isspace():
                        self._read_line(line.removeprefix(codecs.BOM_UTF8))
        finally:
            self._tell_loop(self._end_input)

    def _read_line(self, line: bytes) -> None:
        try:
            if self._takes_batches and is_batch(line):
                self._tell_loop(self._receive_batch, Batch(line))
                return
            message = read_message(line)[0]
            if isinstance(message, types.JSONRPCRequest) and message.method == "initialize":
                # The server grants any revision that it knows, and a batch may come before that.
                asked = (message.params or {}).get("protocolVersion")
                self._takes_batches = asked == BATCH_REVISION
            self._tell_loop(self._receive, message, len(line))
        except MalformedMessage as malformed:
            if malformed.is_awaited:
                self._refuse(malformed.reply)
            else:
                _log.warning("skipped a line that is no JSON-RPC message")

    def _refuse_long_line(self, start: bytes, stdin: BinaryIO) -> None:
        """Skips the rest of the line, and replies as soon as its id is known."""
        cause = f"The message is longer than the limit of {format_size(MESSAGE_BYTES)} for a line."
        _log.warning(cause)
        if (request_id := leading_id(start)) is not None:
            self._refuse(error_reply(request_id, cause))
        end = start[-KIB:]
        while not end.endswith(b"\n") and (more := stdin.readline(MIB)):
            end = (end + more)[-KIB:]
        if request_id is None:
            self._refuse(error_reply(trailing_id(end), cause))
