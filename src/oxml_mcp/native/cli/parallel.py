"""--jobs: answers for several files at once, in worker processes, given back in order."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from oxml_mcp.errors import OxmlError
from oxml_mcp.native.cli.command import Command, Result, result_of
from oxml_mcp.native.cli.failures import RunStopped

_LARGEST_BATCH = 32  # files for one message; more would leave workers idle at the end
_MOST_WORKERS_ON_WINDOWS = 61

_command: Command  # in a worker


def results_in_parallel(command: type[Command], options: Namespace) -> Iterator[Result]:
    workers = min(options.jobs, len(options.files))
    if os.name == "nt":
        workers = min(workers, _MOST_WORKERS_ON_WINDOWS)
    batch = max(1, min(_LARGEST_BATCH, len(options.files) // (8 * workers)))
    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(command, options))
    try:
        yield from pool.map(_answer, options.files, chunksize=batch)
    except BrokenProcessPool:
        cause = "A worker process was ended, perhaps for lack of memory. Try fewer --jobs."
        raise RunStopped("oxml-mcp", OxmlError(cause)) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(command: type[Command], options: Namespace) -> None:
    global _command
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # an idle worker would print a traceback
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _command = command(options)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)


def _answer(path: str) -> Result:
    signal.signal(signal.SIGINT, _interrupt)
    try:
        return result_of(_command, path)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _interrupt(*_: object) -> None:
    """Ends the worker, so that it does not go on to the files that are queued for it."""
    os.kill(os.getpid(), signal.SIGTERM)
