"""Replaces files without ever losing their content or leaving a temporary file."""

from __future__ import annotations

import errno
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

_STOP_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
]


class Replacement(NamedTuple):
    path: str
    #: The bytes that were read, to notice a change made since.
    old: bytes
    new: bytes


def check_replaceable(path: str) -> None:
    """Called before the file is read, since reading drains a pipe."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise OSError("--in-place needs a regular file")


def replace_file(path: str, old: bytes, new: bytes, *, force: bool = False) -> None:
    replace_files([Replacement(path, old, new)], force=force)


def replace_files(replacements: Iterable[Replacement], *, force: bool = False) -> None:
    """Checks every file and writes its new content beside it, and only then renames each.

    So a refusal, a full disk or a signal changes no file. An OSError has the path at fault as its
    `filename`. A symbolic link stays a link. Without `force`, a hard-linked file is refused.
    """
    changed = {Path(each.path).resolve(): each for each in replacements if each.new != each.old}
    temporary: dict[Path, str] = {}
    with _signals_deferred() as received:
        try:
            for target, (path, _, new) in changed.items():
                with _blamed_on(path):
                    _check_writable(target, force)
                    descriptor, temporary[target] = tempfile.mkstemp(
                        dir=target.parent, prefix=".oxml-mcp-"
                    )
                    _write(descriptor, new)
                    _copy_metadata(target, temporary[target])
                if received:
                    return
            for target, (path, old, _) in changed.items():
                with _blamed_on(path):
                    if target.read_bytes() != old:
                        raise OSError("the file changed after it was read, so it was left alone")
            for target, (path, _, _) in changed.items():
                with _blamed_on(path):
                    os.replace(temporary[target], target)
                del temporary[target]
        finally:
            for name in temporary.values():
                Path(name).unlink(missing_ok=True)


def _check_writable(target: Path, force: bool) -> None:
    links = target.stat().st_nlink
    if not os.access(target, os.W_OK):  # renaming would get round the file's protection
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    if links > 1 and not force:
        raise OSError(
            "the file has other hard links, which would keep the old content. "
            "--force replaces it under this name only."
        )


def _write(descriptor: int, data: bytes) -> None:
    with open(descriptor, "wb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(descriptor)


def _copy_metadata(original: Path, copy: str) -> None:
    if sys.platform != "win32":
        status = original.stat()
        with suppress(PermissionError):  # only root may give a file away
            os.chown(copy, -1, status.st_gid)
            os.chown(copy, status.st_uid, -1)
    shutil.copystat(original, copy)
    os.utime(copy)


@contextmanager
def _blamed_on(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), path) from None


@contextmanager
def _signals_deferred() -> Iterator[list[int]]:
    """Collects the signals that would end the process, and delivers the first after the block."""
    received: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()
    previous = {
        number: signal.signal(number, lambda number, _frame: received.append(number))
        for number in _STOP_SIGNALS
        if is_main and signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])
