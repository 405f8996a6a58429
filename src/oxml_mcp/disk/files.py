"""Opens a listed file so that no link, however late it is swapped in, can lead elsewhere."""

from __future__ import annotations

import io
import os
import stat
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, TypeAlias
from unicodedata import normalize

if TYPE_CHECKING:
    from pathlib import Path

#: A file's device, number, size, and times of change.
Version: TypeAlias = tuple[int, int, int, int, int]

_COARSE_TICK_SECONDS = 2  # of the file systems whose times are whole seconds
_FINE_TICK_SECONDS = 0.1


class ListedFile(NamedTuple):
    """Where a file really is: `root` is what the operator listed, and no step is a link."""

    root: Path
    steps: tuple[str, ...]

    @property
    def path(self) -> str:
        root = str(self.root)  # os.path.join is slow enough to show in a folder of small files
        return os.sep.join((root.rstrip(os.sep), *self.steps)) if self.steps else root

    @property
    def name(self) -> str:
        return "/".join(self.steps) or self.root.name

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
        # O_PATH needs no permission to list the folder.
        each = [flags | os.O_DIRECTORY | getattr(os, "O_PATH", 0)] * len(self.steps) + [flags]
        descriptor = os.open(self.root, each[0])
        for step, flags in zip(self.steps, each[1:], strict=True):
            folder = descriptor
            try:
                descriptor = os.open(step, flags, dir_fd=folder)
            finally:
                os.close(folder)
        return descriptor


def follow(root: Path, steps: Sequence[str]) -> ListedFile | None:
    """The regular file at the end of these steps, if every link on the way stays under `root`."""
    place: tuple[str, ...] | None = ()
    with suppress(OSError, ValueError):
        for step in steps:
            assert place is not None
            folder = os.sep.join((str(root).rstrip(os.sep), *place, ""))
            step = _stored_step(folder, step)
            mode = os.lstat(folder + step).st_mode
            # Windows has junctions and short names too, which only the real path shows.
            if stat.S_ISLNK(mode) or sys.platform == "win32":
                place, mode = link_target(folder + step, root), os.stat(folder + step).st_mode
            else:
                place = (*place, step)
            if place is None:
                return None
        if place and stat.S_ISREG(mode):
            return ListedFile(root, place)
    return None


def stored_path(path: str) -> str:
    """`ä` is one character or two, and a file from macOS often has another form than is typed."""
    if path.isascii() or os.path.lexists(path):
        return path
    folder, slash, step = path.rpartition("/")
    folder = stored_path(folder) + slash
    return folder + _stored_step(folder, step)


def _stored_step(folder: str, step: str) -> str:
    if step.isascii():
        return step
    forms = step, normalize("NFC", step), normalize("NFD", step)
    return next((form for form in forms if os.path.lexists(folder + form)), step)


def link_target(link: str, root: Path) -> tuple[str, ...] | None:
    """None for a link that is broken, or leads outside or to something hidden."""
    from pathlib import Path  # slow to import

    target = Path(os.path.realpath(link))
    if not target.is_relative_to(root) or not os.path.exists(link):
        return None
    steps = target.relative_to(root).parts
    return None if any(step.startswith(".") for step in steps) else steps


def is_link(entry: os.DirEntry[str]) -> bool:
    if sys.platform == "win32":
        tag = entry.stat(follow_symlinks=False).st_reparse_tag
        return tag in (stat.IO_REPARSE_TAG_SYMLINK, stat.IO_REPARSE_TAG_MOUNT_POINT)
    return entry.is_symlink()


def file_identity(path: str) -> tuple[int, int] | str:
    """The same for every name of one file. Some file systems number no files."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return path
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def current_version(path: str) -> Version | None:
    """A stamp that changes with the file. None if it is too new for its times to be trusted."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    is_fine = status.st_mtime % 1 and status.st_ctime % 1
    tick = _FINE_TICK_SECONDS if is_fine else _COARSE_TICK_SECONDS
    if abs(time.time() - max(status.st_mtime, status.st_ctime)) < tick:
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
