"""A worker process from the outside: start it, give it a job under the limits, kill it."""

from __future__ import annotations

import asyncio
import pickle
import sys
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import Any

import psutil

from oxml_mcp.errors import OxmlError
from oxml_mcp.limits import MIB
from oxml_mcp.native.documents.server_store import ServerStore
from oxml_mcp.native.workers.progress import Progress
from oxml_mcp.native.workers.protocol import (
    LENGTH,
    Done,
    Job,
    OutOfMemory,
    Question,
    Refused,
    Saved,
    Settings,
    frame,
)
from oxml_mcp.native.workers.sharing import Sharing

# -P keeps the working folder, which may be anyone's, off the import path.
_COMMAND = (sys.executable, "-P", "-m", "oxml_mcp.native.workers")
_MEMORY_CHECK_SECONDS = 0.1
_REMEMBERED_DOCUMENTS = 256


class WorkerLost(Exception):
    """The process has ended, or never started."""


class Worker:
    def __init__(self, settings: Settings, store: ServerStore) -> None:
        self._settings = settings
        self._store = store
        self._process: asyncio.subprocess.Process | None = None
        self._passed_memory_limit = False
        self._memory_check: asyncio.TimerHandle | None = None
        #: The documents that it has probably parsed.
        self.documents: deque[str] = deque(maxlen=_REMEMBERED_DOCUMENTS)
        #: Those that work on a batch of its job, with the bytes that each held before.
        self.helpers: dict[Worker, int] = {}
        self._saved_count = 0
        self.is_fresh = True
        self.last_used = time.monotonic()

    async def spawn(self) -> None:
        """A failure here, or in `wait_until_ready`, shows as WorkerLost in `run`."""
        with suppress(OSError, WorkerLost):
            pipe = asyncio.subprocess.PIPE
            self._process = await asyncio.create_subprocess_exec(
                *_COMMAND, stdin=pipe, stdout=pipe, limit=MIB
            )
            self._send(self._settings)

    async def wait_until_ready(self) -> None:
        with suppress(WorkerLost):
            await self._receive()

    async def run(
        self, job: Job, on_progress: Callable[[Progress], None], sharing: Sharing | None = None
    ) -> Done | Refused:
        """Raises MemoryError or WorkerLost. After any exception, the worker must be killed."""
        self.is_fresh = False
        self._schedule_memory_check()
        try:
            self._tell_saved()
            self._send(job)
            while isinstance(message := await self._receive(), Question | Progress):
                if isinstance(message, Progress):
                    on_progress(message)
                else:
                    self._send(await self._answer(message, sharing))
        except WorkerLost:
            if not self._passed_memory_limit:
                raise
            message = OutOfMemory()
        finally:
            assert self._memory_check is not None
            self._memory_check.cancel()
        if self._passed_memory_limit or not isinstance(message, Done | Refused):
            raise MemoryError
        self._remember(*job.documents)
        self.last_used = time.monotonic()
        return message

    def resident_bytes(self) -> int:
        if self._process:
            with suppress(psutil.Error):
                process = psutil.Process(self._process.pid)
                # On Windows, a virtual environment's python.exe runs the real one as its child.
                family = [process, *process.children()] if sys.platform == "win32" else [process]
                return sum(member.memory_info().rss for member in family)
        return 0

    def kill(self) -> None:
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()

    async def wait_until_gone(self) -> None:
        if self._process:
            await self._process.communicate()

    def _tell_saved(self) -> None:
        saved = self._store.listing.saved if self._store.listing else {}
        if len(saved) > self._saved_count:
            self._send(Saved(dict(islice(saved.items(), self._saved_count, None))))
            self._saved_count = len(saved)

    async def _answer(self, question: Question, sharing: Sharing | None) -> Done | Refused:
        asked = sharing if hasattr(sharing, question.method) else self._store
        try:
            value = await getattr(asked, question.method)(*question.arguments)
        except OxmlError as error:
            return Refused(str(error))
        if question.method == "keep" and value:
            self._remember(value)
        return Done(value)

    def _remember(self, *documents: str) -> None:
        self.documents.extend(name for name in documents if name not in self.documents)

    def _schedule_memory_check(self) -> None:
        loop = asyncio.get_running_loop()
        self._memory_check = loop.call_later(_MEMORY_CHECK_SECONDS, self._check_memory)

    def _check_memory(self) -> None:
        """The kernel holds no limit on macOS and Windows, and none for several workers together."""
        room = self._settings.limits.memory_bytes - self.resident_bytes()
        lent = sum(max(each.resident_bytes() - before, 0) for each, before in self.helpers.items())
        if lent > room:  # the helpers go first, and leave their batches to this worker
            for helper in self.helpers:
                helper._kill_for_memory()
        if room < 0:
            self._kill_for_memory()
        self._schedule_memory_check()

    def _kill_for_memory(self) -> None:
        self._passed_memory_limit = True
        self.kill()

    def _send(self, message: object) -> None:
        if not self._process or not self._process.stdin or self._process.stdin.is_closing():
            raise WorkerLost
        self._process.stdin.write(frame(message))

    async def _receive(self) -> Any:
        if not self._process or not self._process.stdout:
            raise WorkerLost
        read = self._process.stdout.readexactly
        try:
            (length,) = LENGTH.unpack(await read(LENGTH.size))
            return pickle.loads(await read(length))
        except (EOFError, ConnectionError):
            raise WorkerLost from None
