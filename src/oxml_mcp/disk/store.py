"""The command line's store: the files, folders and globs that the user gave, by their paths."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import IO, TYPE_CHECKING, NamedTuple

from oxml_mcp.disk.files import file_identity, stored_path
from oxml_mcp.errors import OxmlError
from oxml_mcp.inputs.formats import split_sheet
from oxml_mcp.store import Store
from oxml_mcp.store.base import distinct_files
from oxml_mcp.store.errors import UnreadableName, passed_over
from oxml_mcp.store.globs import Glob, is_glob
from oxml_mcp.store.kinds import (
    CONTAINERS,
    MEMBER_SEPARATOR,
    Kind,
    has_compressed_extension,
    kind_of,
)

if TYPE_CHECKING:
    from pathlib import Path

STDIN = "-"
_BEFORE_WILDCARD = re.compile(r"(?:[^*?]*/)?(?=[^/]*[*?])")


class _LeftOut(NamedTuple):
    hidden: list[str]
    #: Packed files, and XML with an unknown extension, which `-i` takes from no folder.
    not_plain_xml: list[str]


class LocalStore(Store):
    """Opens only `paths`, where `-` is standard input, so `doc()` reaches nothing else."""

    def __init__(self, paths: Iterable[str], file_bytes: int) -> None:
        super().__init__(file_bytes)
        self._paths = {path: path for path in map(file_of, paths)}

    def open_file(self, name: str) -> IO[bytes] | None:
        if not self.has_file(name):
            return None
        name = self._paths.get(name) or stored_path(name)
        if isinstance(name, UnreadableName):
            raise OSError(errno.EACCES, name.cause[:1].upper() + name.cause[1:], name)
        if name == STDIN:
            return open(0, "rb", closefd=False)
        try:
            return open(name, "rb")
        except OSError:
            # A folder or a glob only gets here if it matched no file.
            if os.path.isdir(name):
                cause = "This folder holds no XML files"
                raise IsADirectoryError(errno.EISDIR, cause, name) from None
            if is_glob(name) and not os.path.exists(name):
                raise FileNotFoundError(errno.ENOENT, "No file matches this glob", name) from None
            raise

    def has_file(self, name: str) -> bool:
        return name in self._paths or stored_path(name) in self._paths

    def size(self, name: str) -> int:
        return os.path.getsize(name) if name in self._paths and os.path.isfile(name) else 0

    def names(self) -> Sequence[str]:
        return sorted(self._paths)

    def real_path(self, name: str) -> str:
        return real_path(name)

    def real_folder(self, name: str) -> str:
        return real_folder(name)

    def identity(self, name: str) -> tuple[Hashable, bool]:
        return file_identity(name), os.path.islink(name)

    def system_errors_reported(self, name: str) -> AbstractContextManager[None]:
        return nullcontext()  # an OSError has an exit status of its own


def expand_paths(
    arguments: Iterable[str],
    file_bytes: int,
    *,
    in_place: bool = False,
    distinct: bool = True,
    sheets: bool = True,
) -> tuple[list[str], list[str]]:
    """The documents that FILE arguments stand for, in the order given, and hints on what was left.

    A folder stands for the XML below it, and an archive for its members. `~` and globs are expanded
    here because Windows shells do not. What stands for nothing stays, and fails when it is read.
    `sheets` is as in `select`.
    """
    files: list[str] = []
    workbooks: set[str] = set()
    left = _LeftOut([], [])
    for argument in arguments:
        path = file_of(argument)
        member = argument[len(path) :]
        found = _files(path, in_place, left)
        workbooks.update(found if sheets and not member and split_sheet(path) else ())
        files += (each if isinstance(each, UnreadableName) else each + member for each in found)
    # A shell's `*` takes in backups, and its `*.docx` the lock of a document that is open in Word.
    files = [name for name in files if not os.path.basename(name).startswith("~$")] or files
    backups = {name for name in files if in_place and kind_of(name) is Kind.BACKUP}
    if backups.issuperset(files):
        backups.clear()
    names = [
        name
        for file in files
        if file not in backups
        for name in ([file] if file in workbooks else _members(file, file_bytes))
    ]
    hints = [
        *passed_over(left.hidden),
        *passed_over(left.not_plain_xml, "Files that are rewritten only when they are named"),
        *passed_over(backups, "Backups, which are rewritten only when no other file is named,"),
    ]
    return distinct_files(names, partial(_identity, in_place)) if distinct else names, hints


def listed_paths(paths: Iterable[str], include: Sequence[str]) -> Iterator[str]:
    """All that a server would list for these folders and files."""
    from pathlib import Path  # slow to import

    from oxml_mcp.disk.listing import Listing

    for path in map(Path, paths):
        names = Listing([path], include).names() if path.is_dir() else [""]
        yield from ((path / name).as_posix() for name in names)


def _identity(in_place: bool, name: str) -> tuple[Hashable, bool]:
    """Replacing a file breaks its hard links, so with `in_place` each link counts as a file."""
    path = file_of(name)
    file = os.path.realpath(path) if in_place else file_identity(path)
    return (file, name[len(path) :]), os.path.islink(path)


def _files(path: str, in_place: bool, left: _LeftOut) -> list[str]:
    if path == STDIN:
        return [path]
    if not os.path.lexists(path):
        path = stored_path(os.path.expanduser(path).replace(os.sep, "/"))
    if os.path.isdir(path):
        folder, patterns = path, ["**"]
    elif not os.path.lexists(path) and (start := _BEFORE_WILDCARD.match(path)):
        folder, rest = stored_path(start[0]), path[start.end() :]
        patterns = [rest, f"{rest.rstrip('/')}/**"]
    else:
        return [path]
    from pathlib import Path  # slow to import

    for pattern in patterns if os.path.isdir(folder or ".") else ():
        if found := _matches(Path(folder), Glob(pattern), in_place, left):
            return found
    return [path]


def _matches(folder: Path, glob: Glob, in_place: bool, left: _LeftOut) -> list[str]:
    prefix = (folder / "_").as_posix()[:-1]  # to join each name as a Path is slow

    def path_of(name: str) -> str:
        if not isinstance(name, UnreadableName):
            return prefix + name
        path = (folder / name).as_posix() + "/" * name.endswith("/")
        return UnreadableName(path).because(name.cause)

    # As with a shell's glob, the user who writes an extension gets those files.
    own = [f"*.{glob.pattern.rpartition('.')[2]}"] if glob.has_extension else []
    from oxml_mcp.disk.listing import Listing
    from oxml_mcp.disk.walking import Walk

    walk = Walk(glob, may_name_hidden=True)
    names = sorted(Listing([folder], own).match(walk))
    left.hidden.extend(map(path_of, walk.hidden))
    if in_place and not glob.has_extension:
        readable = (name for name in names if not isinstance(name, UnreadableName))
        others = {name for name in readable if not _is_plain_xml(folder / name)}
        left.not_plain_xml.extend(map(path_of, others))
        names = [name for name in names if name not in others]
    return list(map(path_of, names))


def _is_plain_xml(path: Path) -> bool:
    names = path.name, os.path.basename(os.path.realpath(path))
    return all(kind_of(name) is Kind.XML and not has_compressed_extension(name) for name in names)


def _members(name: str, file_bytes: int) -> list[str]:
    if isinstance(name, UnreadableName) or (
        kind_of(name) not in CONTAINERS and file_of(name) == name
    ):
        return [name]
    try:
        return LocalStore([name], file_bytes).select([name], sheets=False)
    except (OxmlError, OSError):
        return [name]


def real_path(name: str) -> str:
    """Of a file or an archive's member, through no link, with `/` between the folders."""
    path = file_of(name)
    return os.path.realpath(path).replace(os.sep, "/") + name[len(path) :]


def real_folder(name: str) -> str:
    """The same for the folder that holds the name, even if the file is a link."""
    is_member = file_of(name) != name
    return os.path.dirname(real_path(name)) if is_member else real_path(os.path.dirname(name))


def file_of(name: str) -> str:
    """The archive of a member, the workbook of a sheet, or else the name itself."""
    if "!" not in name or os.path.lexists(name):
        return name
    if sheet := split_sheet(name):
        return sheet[0]
    end = -1
    while (end := name.find(MEMBER_SEPARATOR, end + 1)) > 0:
        if not os.path.isdir(name[: end + 1]):
            return name[:end]
    return name
