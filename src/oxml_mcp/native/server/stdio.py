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
from functools import partial
from queue import SimpleQueue
from typing import Any, BinaryIO

import anyio
import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.shared.message import ServerMessageMetadata, SessionMessage

from oxml_mcp.limits import KIB, MIB, spell_size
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

# Reading pauses while unanswered requests hold this much, so a long pipe cannot fill the memory.
_BACKLOG_BYTES = 128 * MIB
_BYTES_PER_REQUEST = 32 * KIB  # its task and the SDK's records of it

_log = logging.getLogger("oxml_mcp")


async def serve_stdio(server: Server[Any]) -> None:
    """Returns when input has ended and every request is answered, or when output is closed."""
    await _Session().serve(server)


class _Session:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._to_server, self._incoming = anyio.create_memory_object_stream[
            SessionMessage | Exception
        ](math.inf)
        self._output: SimpleQueue[bytes | None] = SimpleQueue()
        self._output_ended = asyncio.Event()
        #: The memory behind each unanswered request. A careless client may repeat an id.
        self._unanswered: defaultdict[object, list[int]] = defaultdict(list)
        self._backlog_bytes = 0
        self._has_room = threading.Event()
        self._has_room.set()
        self._input_ended = False

    async def serve(self, server: Server[Any]) -> None:
        outgoing, from_server = anyio.create_memory_object_stream[SessionMessage](math.inf)

        async def forward_replies() -> None:
            with from_server:
                async for item in from_server:
                    self._send(item.message)
                    if isinstance(item.message, types.JSONRPCResponse | types.JSONRPCError):
                        await self._settle(item.message.id)
            self._output.put(None)

        for work in (self._read_lines, self._write_lines):
            threading.Thread(target=work, daemon=True).start()
        async with anyio.create_task_group() as tasks:
            options = server.create_initialization_options()
            tasks.start_soon(server.run, self._incoming, outgoing, options)
            tasks.start_soon(forward_replies)
            await self._output_ended.wait()
            tasks.cancel_scope.cancel()

    def _send(self, message: types.JSONRPCMessage) -> None:
        line = encode_message(message)
        if isinstance(message, types.JSONRPCResponse):
            line = spliced(line, message.result)
        self._output.put(line + b"\n")

    def _receive(self, message: types.JSONRPCMessage, size: int) -> None:
        metadata = None
        if isinstance(message, types.JSONRPCRequest):
            self._unanswered[message.id].append(size + _BYTES_PER_REQUEST)
            self._backlog_bytes += size + _BYTES_PER_REQUEST
            if self._backlog_bytes > _BACKLOG_BYTES:
                self._has_room.clear()
            cancelled = partial(self._settle, message.id)
            metadata = ServerMessageMetadata(on_request_unanswered=cancelled)
        with suppress(anyio.BrokenResourceError):  # the server is shutting down
            self._to_server.send_nowait(SessionMessage(message, metadata))

    async def _settle(self, request_id: object) -> None:
        sizes = self._unanswered[request_id]
        self._backlog_bytes -= sizes.pop()
        if not sizes:
            del self._unanswered[request_id]
        if self._backlog_bytes <= _BACKLOG_BYTES:
            self._has_room.set()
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

    def _write_lines(self) -> None:
        with suppress(OSError), open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
            while line := self._output.get():
                stdout.write(line)
                stdout.flush()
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
            self._tell_loop(self._receive, read_message(line)[0], len(line))
        except MalformedMessage as malformed:
            if malformed.is_awaited:
                self._send(malformed.reply)
            else:
                _log.warning("skipped a line that is no JSON-RPC message")

    def _refuse_long_line(self, start: bytes, stdin: BinaryIO) -> None:
        """Skips the rest of the line, and replies as soon as its id is known."""
        cause = f"The message is longer than the limit of {spell_size(MESSAGE_BYTES)} for a line."
        _log.warning(cause)
        if (request_id := leading_id(start)) is not None:
            self._send(error_reply(request_id, cause))
        end = start[-KIB:]
        while not end.endswith(b"\n") and (more := stdin.readline(MIB)):
            end = (end + more)[-KIB:]
        if request_id is None:
            self._send(error_reply(trailing_id(end), cause))
