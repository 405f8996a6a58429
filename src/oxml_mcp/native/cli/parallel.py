"""--jobs: answers for several files at once, in worker processes, given back in order."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial

from oxml_mcp.errors import OxmlError
from oxml_mcp.native.cli.command import Command, Result, result_of
from oxml_mcp.native.cli.failures import RunStopped

_LARGEST_BATCH = 32  # files for one message; more would leave workers idle at the end
_MOST_WORKERS_ON_WINDOWS = 61

_command: Command  # in a worker


def results_in_parallel(command: Command) -> Iterator[Result]:
    options = command.options
    workers = min(options.jobs, len(options.files))
    if os.name == "nt":
        workers = min(workers, _MOST_WORKERS_ON_WINDOWS)
    batch = max(1, min(_LARGEST_BATCH, len(options.files) // (8 * workers)))
    # A forked worker inherits the command, with the schemas that it has loaded.
    is_forked = multiprocessing.get_start_method() == "fork"
    make = (lambda: command) if is_forked else partial(type(command), options)
    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(make,))
    try:
        yield from pool.map(_answer, options.files, chunksize=batch)
    except BrokenProcessPool:
        cause = "A worker process was ended, perhaps for lack of memory. Try fewer --jobs."
        raise RunStopped("oxml-mcp", OxmlError(cause)) from None
    except BaseException:
        # A signal may have come to this process alone, and the workers' files may take hours.
        for worker in multiprocessing.active_children():
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(make_command: Callable[[], Command]) -> None:
    global _command
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _command = make_command()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)


def _answer(path: str) -> Result:
    return result_of(_command, path)
