"""Works on several files at once, in worker processes, and gives the results back in order."""

from __future__ import annotations

import multiprocessing
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any, TypeVar

from oxml_mcp.errors import OxmlError
from oxml_mcp.native.cli.failures import RunStopped
from oxml_mcp.operations import Context

S = TypeVar("S")
T = TypeVar("T")

_LARGEST_BATCH = 32  # files for one message; more would leave workers idle at the end
_MOST_WORKERS_ON_WINDOWS = 61

_own: Any  # a worker's command or context
_tokens: Any  # a semaphore that counts the batches which nobody has begun


def is_available() -> bool:
    """Some sandboxes have no semaphores, without which there is no pool."""
    try:
        multiprocessing.Lock()
    except (ImportError, OSError):
        return False
    return True


def results_in_parallel(
    own: S, make: Callable[[], S], jobs: int, answer: Callable[[S, str], T], files: Sequence[str]
) -> Iterator[T]:
    """`answer(own, file)` for each file. A worker that is not forked gets its own from `make`."""
    workers = min(jobs, len(files))
    size = max(1, min(_LARGEST_BATCH, len(files) // (8 * workers)))
    batches = (files[start : start + size] for start in range(0, len(files), size))
    with _pool(own, make, workers) as pool:
        try:
            futures = deque(pool.submit(_answers, answer, batch) for batch in batches)
            while futures:
                yield from futures.popleft().result()
        except BrokenProcessPool:
            cause = "A worker process was ended, perhaps for lack of memory. Try fewer --jobs."
            raise RunStopped("oxml-mcp", OxmlError(cause)) from None


def share(
    own: Context,
    make: Callable[[], Context],
    workers: int,
    work: Callable[..., T],
    batches: Sequence[Sequence[str]],
) -> Iterator[T | None]:
    """For `Context.share`. This process goes from the first batch, and workers from the last."""
    # The pool cannot take back what it has queued, so each side takes a token before each batch.
    tokens = multiprocessing.Semaphore(len(batches) - 1)
    with _pool(own, make, workers, tokens) as pool:
        futures = [pool.submit(_work_on, work, batch) for batch in batches[:0:-1]]
        yield None
        while futures:
            future = futures.pop()
            if tokens.acquire(block=False):
                yield None
            else:
                yield None if future.exception() else pickle.loads(future.result())


@contextmanager
def _pool(
    own: S, make: Callable[[], S], workers: int, tokens: Any = None
) -> Iterator[ProcessPoolExecutor]:
    """Cancel no future of it, as `map` does: Python 3.11 then crashes when a worker is ended."""
    if os.name == "nt":
        workers = min(workers, _MOST_WORKERS_ON_WINDOWS)
    # A forked worker inherits what is loaded already, such as schemas.
    is_forked = multiprocessing.get_start_method() == "fork"
    make = (lambda: own) if is_forked else make
    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(make, tokens))
    try:
        yield pool
    except BaseException:
        # A signal may have come to this process alone, and the workers' files may take hours.
        for worker in multiprocessing.active_children():
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(make: Callable[[], object], tokens: Any) -> None:
    global _own, _tokens
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _own, _tokens = make(), tokens


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)


def _answers(answer: Callable[[Any, str], T], batch: Sequence[str]) -> list[T]:
    return [answer(_own, path) for path in batch]


def _work_on(work: Callable[..., object], batch: Sequence[str]) -> bytes:
    """Pickled here, since bytes take far less memory while they wait for their turn."""
    _own.hints = []
    return pickle.dumps(work(_own, batch) if _tokens.acquire(block=False) else None)
