"""Replaces files without ever losing their content or leaving a temporary file."""

from __future__ import annotations

import errno
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from oxml_mcp.disk.store import file_of
from oxml_mcp.limits import UNLIMITED
from oxml_mcp.store import MemoryStore
from oxml_mcp.store.content import FIRST_BYTES, is_packed
from oxml_mcp.store.kinds import MEMBER_SEPARATOR

_STOP_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
]
_CHANGED_MEANWHILE = "the file changed after it was read, so it was left alone"


class Replacement(NamedTuple):
    #: A file, which may be compressed, or an archive's member.
    path: str
    #: The content that was read, to notice a change made since.
    old: bytes
    new: bytes


def check_replaceable(path: str) -> None:
    """Called before the file is read, since reading drains a pipe."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise OSError("--in-place needs a regular file")


def replace_files(replacements: Iterable[Replacement], *, force: bool = False) -> None:
    """Checks every file and writes its new content beside it, and only then renames each.

    So a refusal, a full disk or a signal changes no file. An OSError has the path at fault as its
    `filename`. A symbolic link stays a link. Without `force`, a hard-linked file is refused.
    """
    import tempfile  # slow to import

    changed = _whole_files([each for each in replacements if each.new != each.old], force)
    temporary: dict[Path, str] = {}
    with _signals_deferred() as received:
        try:
            for target, (path, _, new) in changed.items():
                with _errors_naming(path):
                    _check_writable(target, force)
                    descriptor, temporary[target] = tempfile.mkstemp(
                        dir=target.parent, prefix=".oxml-mcp-"
                    )
                    _write(descriptor, new)
                    _copy_metadata(target, temporary[target])
                if received:
                    return
            for target, (path, old, _) in changed.items():
                with _errors_naming(path):
                    if target.read_bytes() != old:
                        raise OSError(_CHANGED_MEANWHILE)
            for target, (path, _, _) in changed.items():
                with _errors_naming(path):
                    os.replace(temporary[target], target)
                del temporary[target]
        finally:
            for name in temporary.values():
                Path(name).unlink(missing_ok=True)


def _whole_files(replacements: list[Replacement], force: bool) -> dict[Path, Replacement]:
    """By real path, with the members of one archive together, and packed as before."""
    by_file: dict[Path, list[Replacement]] = {}
    for each in replacements:
        by_file.setdefault(Path(file_of(each.path)).resolve(), []).append(each)
    return {target: _packed(target, parts, force) for target, parts in by_file.items()}


def _packed(target: Path, parts: list[Replacement], force: bool) -> Replacement:
    path = file_of(parts[0].path)
    with _errors_naming(path), target.open("rb") as file:
        if path == parts[0].path and not is_packed(file.read(FIRST_BYTES)):
            return parts[-1]
        from oxml_mcp.store.repacking import is_signed_archive, repack  # zipfile is slow to import

        file.seek(0)
        original, contents = file.read(), {}
        store = MemoryStore({path: original}, UNLIMITED)
        for each in parts:
            suffix = each.path.removeprefix(file_of(each.path))
            if store.read_bytes(path + suffix) != each.old:
                raise OSError(_CHANGED_MEANWHILE)
            contents[suffix.removeprefix(MEMBER_SEPARATOR)] = each.new
        packed = repack(original, contents)
        if "" not in contents and not force and is_signed_archive(original):
            raise OSError(
                "the archive is signed, and a change would break the signature. "
                "--force changes it anyway."
            )
        return Replacement(path, original, packed)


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
    import shutil  # slow to import

    shutil.copystat(original, copy)
    os.utime(copy)


@contextmanager
def _errors_naming(path: str) -> Iterator[None]:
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
