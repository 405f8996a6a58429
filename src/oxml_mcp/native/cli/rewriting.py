"""Replaces a file without ever losing its content."""

from __future__ import annotations

import errno
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path


def check_replaceable(path: str) -> None:
    """Called before the file is read, since reading drains a pipe."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise OSError("--in-place needs a regular file")


def replace_file(path: str, old: bytes, new: bytes) -> None:
    """Whatever happens, the file holds either `old` or `new`, whole. A link stays a link."""
    if new == old:
        return
    target = Path(path).resolve(strict=True)
    if not os.access(target, os.W_OK):  # renaming would get round the file's protection
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=".oxml-mcp-")
    try:
        with open(descriptor, "wb") as stream:
            stream.write(new)
            stream.flush()
            os.fsync(descriptor)
        _copy_metadata(target, draft)
        if target.read_bytes() != old:
            raise OSError("the file changed while it was being formatted, so it was left alone")
        os.replace(draft, target)
    finally:
        Path(draft).unlink(missing_ok=True)


def _copy_metadata(original: Path, draft: str) -> None:
    if sys.platform != "win32":
        status = original.stat()
        with suppress(PermissionError):  # only root may give a file away
            os.chown(draft, -1, status.st_gid)
            os.chown(draft, status.st_uid, -1)
    shutil.copystat(original, draft)
    os.utime(draft)
