"""The folder of `--save-to`. A call adds one new file or folder to it, whole or not at all."""

from __future__ import annotations

import errno
import os
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from oxml_mcp.errors import ArgumentError, OxmlError
from oxml_mcp.store.errors import quote_names
from oxml_mcp.store.new_names import steps_of


class SaveFolder:
    """Its methods block on the file system, and may be called from any thread."""

    def __init__(self, path: Path) -> None:
        """Makes the folder if it is missing."""
        self.root = Path(os.path.realpath(path))
        self._lock = threading.Lock()
        with suppress(OSError):
            self.root.mkdir(parents=True)
        if not (self.root.is_dir() and os.access(self.root, os.W_OK | os.X_OK)):
            raise ArgumentError(f"--save-to {path} is not a folder that can be written to")

    def check(self, name: str) -> None:
        """Refuses a name before any work is done for it. `save` does not rely on this."""
        path, (*folders, last) = self.root, steps_of(name)
        for step in folders:
            path /= step
            if os.path.islink(path) or os.path.isfile(path):
                raise _not_a_folder(name)
        if os.path.lexists(path / last):
            raise taken(name)

    def save(self, name: str, files: Mapping[str, bytes]) -> None:
        """The keys of `files` are `name` itself, or else names below it."""
        steps = steps_of(name)
        try:
            with tempfile.TemporaryDirectory(dir=self.root, prefix=".oxml-mcp-") as hidden:
                staged = Path(hidden, "new")
                for key, content in files.items():
                    _write(staged.joinpath(*steps_of(key)[len(steps) :]), content, key)
                with self._lock:  # or one call could remove a folder that another has just found
                    _move(staged, self.root, steps)
        except FileExistsError:
            raise taken(name) from None
        except OSError as error:
            if error.errno in (errno.ELOOP, errno.ENOTDIR):
                raise _not_a_folder(name) from None
            raise OxmlError(f"{quote_names(name)} was not saved: {error.strerror}.") from None


def taken(name: str) -> ArgumentError:
    return ArgumentError(
        f"{quote_names(name)} exists already, and nothing is replaced. Send another `save_as`."
    )


def _not_a_folder(name: str) -> ArgumentError:
    return ArgumentError(
        f"A folder in {quote_names(name)} is a link or a file. Send another `save_as`."
    )


def _write(path: Path, content: bytes, name: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "xb") as file:
            file.write(content)
    except (FileExistsError, NotADirectoryError):  # such as where case makes no difference
        raise ArgumentError(f"Two of the outputs would be saved as {quote_names(name)}.") from None


def _move(staged: Path, root: Path, steps: Sequence[str]) -> None:
    """Follows no link, and replaces nothing."""
    if sys.platform == "win32":  # which cannot work relative to an open folder
        target = root.joinpath(*steps)
        if target.parent.resolve() != target.parent:
            raise NotADirectoryError(errno.ENOTDIR, "")
        target.parent.mkdir(parents=True, exist_ok=True)
        os.rename(staged, target)  # here it fails if the target exists
        return
    flags = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
    with ExitStack() as closing, ExitStack() as undoing:
        closing.callback(os.close, folder := os.open(root, flags))
        for step in steps[:-1]:
            with suppress(FileExistsError):
                os.mkdir(step, dir_fd=folder)
                undoing.callback(os.rmdir, step, dir_fd=folder)
            closing.callback(os.close, folder := os.open(step, flags, dir_fd=folder))
        # A rename replaces what is there, so the name is first claimed by an empty entry.
        name = steps[-1]
        if staged.is_dir():
            os.mkdir(name, dir_fd=folder)
            undoing.callback(os.rmdir, name, dir_fd=folder)
        else:
            os.close(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder))
            undoing.callback(os.unlink, name, dir_fd=folder)
        os.rename(staged, name, dst_dir_fd=folder)
        undoing.pop_all()
