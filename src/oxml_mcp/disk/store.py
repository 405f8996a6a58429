"""The command line's store: the files, folders and globs that the user gave, by their paths."""

from __future__ import annotations

import errno
import glob
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO

from oxml_mcp.disk.listing import Listing
from oxml_mcp.errors import OxmlError
from oxml_mcp.store import Store
from oxml_mcp.store.globs import is_glob
from oxml_mcp.store.kinds import MEMBER_SEPARATOR, Kind, kind_of

STDIN = "-"


class LocalStore(Store):
    """Opens only `paths`, where `-` is standard input, so `doc()` reaches nothing else."""

    def __init__(self, paths: Iterable[str], file_bytes: int) -> None:
        super().__init__(file_bytes)
        self._paths = set(map(_file_of, paths))

    def open_file(self, name: str) -> IO[bytes] | None:
        if name not in self._paths:
            return None
        if name == STDIN:
            return open(0, "rb", closefd=False)
        # These two were left as they are because they stand for nothing.
        if os.path.isdir(name):
            raise IsADirectoryError(errno.EISDIR, "This folder holds no XML files", name)
        if is_glob(name) and not os.path.exists(name):
            raise FileNotFoundError(errno.ENOENT, "No file matches this glob", name)
        return open(name, "rb")

    def has_file(self, name: str) -> bool:
        return name in self._paths

    def size(self, name: str) -> int:
        return os.path.getsize(name) if name in self._paths and os.path.isfile(name) else 0

    def names(self) -> Sequence[str]:
        return sorted(self._paths)

    def system_errors_reported(self, name: str) -> AbstractContextManager[None]:
        return nullcontext()  # an OSError has an exit status of its own


def expand_paths(arguments: Iterable[str], file_bytes: int, *, unpack: bool = True) -> list[str]:
    """The documents that FILE arguments stand for, in the order given.

    A folder stands for the XML below it, and an archive for its members. `~` and globs are expanded
    here because Windows shells do not. What stands for nothing stays, and fails when it is read.
    Without `unpack`, as for a command that writes, archives are not looked for or into.
    """
    names: list[str] = []
    for argument in arguments:
        for name in _files(argument, unpack) or [argument]:
            names += _members(name, file_bytes) if unpack else [name]
    return names


def _files(argument: str, unpack: bool) -> list[str]:
    path = _file_of(argument)
    member = argument[len(path) :]
    if path == STDIN or os.path.lexists(path):
        paths = [path]
    elif is_glob(path := os.path.expanduser(path)):
        # Brackets are ordinary characters, as in the globs of the tools.
        # A final `**` stands for the XML below, as a folder does.
        pattern = re.sub(r"(?<![^/\\])\*\*$", ".", path).replace("[", "[[]")
        paths = sorted(Path(each).as_posix() for each in glob.glob(pattern, recursive=True))
    else:
        paths = [path]
    found = [file for path in paths for file in _below(path, unpack)]
    return [file + member for file in dict.fromkeys(found)]


def _below(path: str, unpack: bool) -> list[str]:
    if path == STDIN or not os.path.isdir(path):
        return [path]
    unwanted = (Kind.DTD,) if unpack else (Kind.DTD, Kind.ZIP)
    names = (name for name in Listing([Path(path)]).names() if kind_of(name) not in unwanted)
    return [(Path(path) / name).as_posix() for name in names]


def _members(name: str, file_bytes: int) -> list[str]:
    if kind_of(name) is not Kind.ZIP and _file_of(name) == name:
        return [name]
    try:
        return LocalStore([name], file_bytes).select([name])
    except (OxmlError, OSError):
        return [name]


def _file_of(name: str) -> str:
    """The archive of a member, or else the name itself."""
    if MEMBER_SEPARATOR not in name or os.path.lexists(name):
        return name
    end = -1
    while (end := name.find(MEMBER_SEPARATOR, end + 1)) > 0:
        if not os.path.isdir(name[: end + 1]):
            return name[:end]
    return name
