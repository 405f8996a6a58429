"""Opens a listed file so that no link, however late it is swapped in, can lead elsewhere."""

from __future__ import annotations

import io
import os
import stat
import sys
import time
from pathlib import Path
from typing import BinaryIO, NamedTuple, TypeAlias

Version: TypeAlias = tuple[int, ...]

_COARSE_TICK_SECONDS = 2  # of the file systems whose times are whole seconds
_FINE_TICK_SECONDS = 0.1


class ListedFile(NamedTuple):
    """Where a file really is: `root` is what the operator listed, and no step is a link."""

    root: Path
    steps: tuple[str, ...]

    @property
    def path(self) -> str:
        return os.path.join(self.root, *self.steps)

    def open(self) -> BinaryIO:
        """Raises OSError unless this is still a regular file, reached through no link."""
        descriptor = self._descriptor()
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.close(descriptor)
            raise FileNotFoundError
        return io.BufferedReader(io.FileIO(descriptor))

    def _descriptor(self) -> int:
        if sys.platform == "win32":  # which cannot open a name relative to an open folder
            path = self.root.joinpath(*self.steps)
            if path.resolve() != path:
                raise FileNotFoundError
            return os.open(path, os.O_RDONLY | os.O_BINARY)
        flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK  # a named pipe would block
        descriptor = os.open(self.root, flags)
        for step in self.steps:
            folder = descriptor
            try:
                descriptor = os.open(step, flags, dir_fd=folder)
            finally:
                os.close(folder)
        return descriptor


def current_version(path: str) -> Version | None:
    """What changes when the file does. None while it could change again within the same tick."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    is_fine = status.st_mtime % 1 and status.st_ctime % 1
    tick = _FINE_TICK_SECONDS if is_fine else _COARSE_TICK_SECONDS
    if abs(time.time() - max(status.st_mtime, status.st_ctime)) < tick:
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
