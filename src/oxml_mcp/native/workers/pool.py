"""Shares a few workers among all calls, and replaces each one that has to be killed."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing, nullcontext, suppress
from typing import Any, TypeAlias
from weakref import WeakSet, WeakValueDictionary

from oxml_mcp.errors import LimitError, OxmlError
from oxml_mcp.native.documents.server_store import ServerStore
from oxml_mcp.native.workers.progress import Progress
from oxml_mcp.native.workers.protocol import Done, Job, Refused, Settings
from oxml_mcp.native.workers.sharing import Sharing
from oxml_mcp.native.workers.worker import Worker, WorkerLost

QUEUE_LENGTH = 128
_LONGEST_WAIT_SECONDS = 60  # clients have given up by then
_MOST_LOSSES = 3  # of workers to one job: an idle one and a spare may have been killed together

OnProgress: TypeAlias = Callable[[Progress], None]


class _TimeLimit:
    """The time of one call over all its attempts, which grows with what it reads."""

    def __init__(self, seconds: float, on_progress: OnProgress | None) -> None:
        self._seconds_left = seconds
        self._on_progress = on_progress
        self.extra_seconds = 0.0

    @asynccontextmanager
    async def running(self) -> AsyncIterator[OnProgress]:
        clock = asyncio.get_running_loop().time
        start, self.extra_seconds = clock(), 0.0

        def extend(progress: Progress) -> None:
            if not timeout.expired():
                self.extra_seconds = progress.extra_seconds
                timeout.reschedule(start + self._seconds_left + self.extra_seconds)
            if self._on_progress:
                self._on_progress(progress)

        try:
            async with asyncio.timeout(self._seconds_left) as timeout:
                yield extend
        finally:
            self._seconds_left -= max(clock() - start - self.extra_seconds, 0)


class Pool:
    """Starts with one worker, and grows to `size` while calls have to wait."""

    def __init__(
        self,
        settings: Settings,
        store: ServerStore,
        *,
        size: int,
        refuses_when_busy: bool,
        wait_for_room: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        """A job starts only once `wait_for_room` returns, so that unread replies cannot pile up."""
        self._wait_for_room = wait_for_room
        self._settings = settings
        self._store = store
        self._size = size
        self._refuses_when_busy = refuses_when_busy
        self._workers: set[Worker] = set()
        self._starting: set[Worker] = set()
        self._idle: list[Worker] = []  # the most recently used is last
        self._has_idle = asyncio.Event()
        self._free_slots = asyncio.Semaphore(size)
        self._document_locks: WeakValueDictionary[tuple[str, ...], asyncio.Lock] = (
            WeakValueDictionary()
        )
        self._calls = 0
        self._background_tasks: set[asyncio.Task[None]] = set()
        self._helpers: WeakSet[asyncio.Task[None]] = WeakSet()
        self._is_closed = False

    async def open(self) -> None:
        """Returns when the first process exists. It warms up while the caller goes on."""
        worker = self._new_worker()
        await worker.spawn()
        self._in_background(self._idle_when_ready(worker))

    async def close(self) -> None:
        self._is_closed = True
        for helper in self._helpers:  # one may be waiting for a worker that will never start
            helper.cancel()
        for worker in self._workers:
            worker.kill()
        while self._background_tasks:
            await asyncio.wait(self._background_tasks)
        await asyncio.gather(*(worker.wait_until_gone() for worker in self._idle))

    async def run(
        self, job: Job, wait_seconds: float = 0, on_progress: OnProgress | None = None
    ) -> Any:
        """The job's result. Raises OxmlError for its own refusal, and for any limit.

        It waits up to `wait_seconds` seconds for other jobs on the same documents, since the worker
        that has parsed them then answers sooner than another could.
        """
        if self._refuses_when_busy and self._calls >= self._size + QUEUE_LENGTH:
            raise _busy(f"its queue of {QUEUE_LENGTH} calls is full")
        self._calls += 1
        try:
            lock = self._document_lock(job, wait_seconds) if wait_seconds else nullcontext()
            async with lock, self._slot():
                if self._wait_for_room:
                    await self._wait_for_room()
                outcome = await self._run_with_retries(job, on_progress)
        finally:
            self._calls -= 1
        if isinstance(outcome, Refused):
            raise OxmlError(outcome.message)
        return outcome.value

    def prepare_helper(self) -> None:
        """A worker takes longer to start than a question over many files takes to answer."""
        if self._settings.helpers and len(self._workers) == 1:
            self._grow()

    def retire_idle(self, idle_seconds: float) -> None:
        for worker in self._idle.copy():
            if time.monotonic() - worker.last_used > idle_seconds and not worker.is_fresh:
                self._idle.remove(worker)
                self._discard(worker)

    @asynccontextmanager
    async def _document_lock(self, job: Job, wait_seconds: float) -> AsyncIterator[None]:
        async with AsyncExitStack() as held:
            lock = self._document_locks.setdefault(job.documents, asyncio.Lock())
            with suppress(TimeoutError):
                async with asyncio.timeout(wait_seconds):
                    await held.enter_async_context(lock)
            yield

    @asynccontextmanager
    async def _slot(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(_LONGEST_WAIT_SECONDS if self._refuses_when_busy else None):
                await self._free_slots.acquire()
        except TimeoutError:
            raise _busy(f"no worker came free in {_LONGEST_WAIT_SECONDS} s") from None
        try:
            yield
        finally:
            self._free_slots.release()

    async def _run_with_retries(self, job: Job, on_progress: OnProgress | None) -> Done | Refused:
        """A job has no side effects, so it is retried if its worker may have been at fault."""
        limits = self._settings.limits
        worker = await self._take(job.documents)
        losses, time_limit = 0, _TimeLimit(limits.seconds, on_progress)
        while True:
            was_fresh = worker.is_fresh
            try:
                return await self._run_on(worker, job, time_limit)
            except TimeoutError:
                raise limits.out_of_time(time_limit.extra_seconds) from None
            except MemoryError:
                if was_fresh:  # no cached tree was in the way
                    raise limits.out_of_memory() from None
            except WorkerLost:
                losses += 1
                if losses == _MOST_LOSSES:
                    raise OxmlError(
                        "The worker process ended during the call. Try again."
                    ) from None
            worker = await self._take_fresh()

    async def _run_on(self, worker: Worker, job: Job, time_limit: _TimeLimit) -> Done | Refused:
        helpers: list[asyncio.Task[None]] = []

        def call_helpers(sharing: Sharing) -> None:
            count = self._settings.helpers - sum(not each.done() for each in helpers)
            helpers.extend(self._in_background(self._help(worker, sharing)) for _ in range(count))
            self._helpers.update(helpers)

        try:
            async with time_limit.running() as on_progress:
                with closing(Sharing(call_helpers)) as sharing:
                    outcome = await worker.run(job, on_progress, sharing)
        except BaseException:  # cancellation too
            self._discard(worker)
            for helper in helpers:
                helper.cancel()
            raise
        self._release(worker)
        return outcome

    async def _help(self, owner: Worker, sharing: Sharing) -> None:
        """Takes one batch at a time, and only while no call has to wait for that."""
        bytes_before: dict[Worker, int] = {}
        while sharing.has_work and not self._free_slots.locked():
            async with self._free_slots:
                worker = await self._take(())
                if not sharing.has_work:
                    return self._release(worker)
                (job, result), outcome = sharing.claim(), None
                if worker not in bytes_before:
                    bytes_before[worker] = worker.resident_bytes()
                owner.helpers[worker] = bytes_before[worker]
                with suppress(TimeoutError, MemoryError, WorkerLost):
                    time_limit = _TimeLimit(self._settings.limits.seconds, None)
                    outcome = await self._run_on(worker, job, time_limit)
                del owner.helpers[worker]
                if not result.cancelled():
                    result.set_result(outcome.value if isinstance(outcome, Done) else None)
                if outcome is None:  # the next batch would probably meet the same limit
                    break
        return None

    def _release(self, worker: Worker) -> None:
        self._idle.append(worker)
        self._has_idle.set()

    async def _take(self, documents: Sequence[str]) -> Worker:
        while not self._idle:
            if not self._starting:
                self._grow()
            await self._wait_for_idle()
        worker = max(
            reversed(self._idle), key=lambda idle: sum(map(idle.documents.count, documents))
        )
        self._idle.remove(worker)
        return worker

    async def _take_fresh(self) -> Worker:
        while not (fresh := [worker for worker in self._idle if worker.is_fresh]):
            if not self._starting:
                if len(self._workers) >= self._size:
                    self._discard(self._idle.pop(0))
                self._grow()
            await self._wait_for_idle()
        self._idle.remove(fresh[0])
        return fresh[0]

    async def _wait_for_idle(self) -> None:
        self._has_idle.clear()
        await self._has_idle.wait()

    def _grow(self) -> None:
        if len(self._workers) < self._size and not self._is_closed:
            self._in_background(self._start(self._new_worker()))

    def _new_worker(self) -> Worker:
        worker = Worker(self._settings, self._store)
        self._workers.add(worker)
        self._starting.add(worker)
        return worker

    async def _start(self, worker: Worker) -> None:
        await worker.spawn()
        if self._is_closed:
            worker.kill()
        await self._idle_when_ready(worker)

    async def _idle_when_ready(self, worker: Worker) -> None:
        await worker.wait_until_ready()
        self._starting.remove(worker)
        self._idle.insert(0, worker)  # behind those with something in their caches
        self._has_idle.set()

    def _discard(self, worker: Worker) -> None:
        worker.kill()
        self._workers.remove(worker)
        self._in_background(worker.wait_until_gone())
        if not self._idle:
            self._grow()

    def _in_background(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._background_tasks.add(task)
        task.add_done_callback(self._background_tasks.discard)
        return task


def _busy(cause: str) -> LimitError:
    return LimitError(f"The server is busy: {cause}. Try again in a moment.")
