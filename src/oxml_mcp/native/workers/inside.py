"""A worker process from the inside: it runs one job after another until its input ends."""

from __future__ import annotations

import gc
import os
import pickle
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from oxml_mcp.disk.listing import Listing
from oxml_mcp.document.cache import DocumentCache
from oxml_mcp.errors import OxmlError
from oxml_mcp.limits import MIB
from oxml_mcp.lru import Lru
from oxml_mcp.native.documents.store import WorkerStore
from oxml_mcp.native.workers.confinement import Watchdog, confine
from oxml_mcp.native.workers.progress import Progress, ProgressCounter
from oxml_mcp.native.workers.protocol import (
    Done,
    Job,
    OutOfMemory,
    Question,
    Ready,
    Refused,
    Saved,
    Settings,
    frame,
    read_frame,
)
from oxml_mcp.tools import Host, call_tool
from oxml_mcp.tools.dispatch import failure_message

_SCHEMA = '<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="a"/></schema>'
# One small call of each kind loads what the engine imports on first use.
_WARM_UP = (
    ("xml_inspect", {"xml": "<a/>"}),
    ("xml_check", {"xml": "<a/>"}),
    ("xml_format", {"xml": "<a/>"}),
    ("xml_query", {"xml": "<a/>", "xpath": "/a"}),
    ("xml_query", {"xml": "<a/>", "xpath": "/a, format-date((), '')", "output": "json"}),
    ("xml_validate", {"xml": "<a/>", "xsd": _SCHEMA}),
    ("xml_transform", {"value": "<a/>", "direction": "xml_to_json"}),
)


def main() -> None:
    with suppress(EOFError, BrokenPipeError):
        _Worker().work()
    os._exit(0)  # freeing a large tree object by object would take seconds


def _widen_pipes() -> None:
    """With Linux's 64 KiB, both processes would wake sixteen times for each MiB of a message."""
    if sys.platform == "linux":
        import fcntl

        for descriptor in (0, 1):
            with suppress(OSError):
                fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, MIB)


class _Worker:
    def __init__(self) -> None:
        self._input, self._output = sys.stdin.buffer, sys.stdout.buffer
        _widen_pipes()
        sys.stdout = sys.stderr  # a stray print must not reach the server
        settings: Settings = read_frame(self._input)
        self._limits = settings.limits
        memory = self._limits.memory_bytes
        self._progress = ProgressCounter(self._report)
        self._watchdog = Watchdog(self._limits)
        self._listing = Listing(settings.paths, settings.include)
        store: WorkerStore | None = None
        if settings.has_documents:
            store = WorkerStore(
                self._listing,
                self._ask,
                self._progress.count,
                budget_bytes=memory // 8,
                file_bytes=self._limits.document_bytes,
            )
        self._store = store
        # Two caches, so that a stream of inline documents never pushes out a large listed file.
        # An inline document is seldom asked about twice, so compacting it would not pay.
        # That cache is trimmed between calls, so a caller seldom waits for a tree to be freed.
        self._inline_trees = DocumentCache(memory // 16, compact=False)
        self._inline_host = Host(
            documents=store,
            trees=self._inline_trees,
            compiled=Lru(memory // 16),
            share=self._share if settings.helpers else None,
        )
        self._keeping_host = replace(self._inline_host, trees=DocumentCache(memory // 2))

    def work(self) -> None:
        gc.disable()
        for name, arguments in _WARM_UP:
            call_tool(name, arguments)
        collector = _Collector(self._limits.memory_bytes)
        confine(self._limits)
        self._send(frame(Ready()))
        with suppress(MemoryError):
            while True:
                job = read_frame(self._input)
                if isinstance(job, Saved):
                    self._listing.add_saved(job.paths)
                    continue
                with self._watchdog:
                    outcome = self._run(job)
                    self._send(frame(outcome))
                # Freed now that nobody waits.
                del job, outcome
                self._inline_trees.trim(self._limits.memory_bytes // 128)
                collector.collect_between_calls()
        self._send(_OUT_OF_MEMORY)

    def _run(self, job: Job) -> Done | Refused:
        host = self._keeping_host if job.keeps_trees else self._inline_host
        try:
            return Done(job.function(*job.arguments, host=host))
        except Exception as error:
            return Refused(failure_message(job.function.__name__, error))
        finally:
            self._progress.reset()
            if self._store:
                self._store.close()

    def _report(self, progress: Progress) -> None:
        self._watchdog.extend(progress.extra_seconds)
        self._send(frame(progress))

    def _share(self, work: Callable[..., Any], batches: Sequence[Sequence[str]]) -> Iterator[Any]:
        self._ask("offer", pickle.dumps(work), batches)
        results = (self._ask("collect", number) for number in range(len(batches)))
        return (result and pickle.loads(result) for result in results)

    def _ask(self, method: str, *arguments: object) -> Any:
        self._send(frame(Question(method, arguments)))
        answer: Done | Refused = read_frame(self._input)
        if isinstance(answer, Refused):
            raise OxmlError(answer.message)
        return answer.value

    def _send(self, framed: bytes) -> None:
        self._output.write(framed)
        self._output.flush()


_OUT_OF_MEMORY = frame(OutOfMemory())  # made while there is memory for it


class _Collector:
    """Keeps the cyclic collector from walking cached trees while a caller waits."""

    # By default that is more objects than an inline document makes, and room for all as garbage.
    _MEMORY_PER_YOUNG_OBJECT = 1_000
    _NEVER = 1_000_000_000
    _WORK_PER_FULL_COLLECTION = 20
    _LEAST_SECONDS_OF_WORK = 0.2  # or a run of small calls would always pay that twentieth

    def __init__(self, memory_bytes: int) -> None:
        gc.freeze()
        young = min(memory_bytes // self._MEMORY_PER_YOUNG_OBJECT, self._NEVER)
        gc.set_threshold(young, self._NEVER, self._NEVER)
        gc.enable()
        self._full_collection_due = 0.0

    def collect_between_calls(self) -> None:
        """Full collections take a twentieth of the worker's time at most."""
        start = time.process_time()
        if start < self._full_collection_due:
            gc.collect(0)
            return
        gc.collect()
        end = time.process_time()
        work = max((end - start) * self._WORK_PER_FULL_COLLECTION, self._LEAST_SECONDS_OF_WORK)
        self._full_collection_due = end + work
