"""The files that `--documents` lists.

One name is looked up step by step, whatever the size of the folder. A file is opened only to be
read, or when a list of names needs it and its extension does not tell whether it is XML.
"""

from __future__ import annotations

import errno
import os
import re
import stat
import sys
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from oxml_mcp.disk.files import ListedFile, Version, current_version
from oxml_mcp.document.decoding import begins_as_xml
from oxml_mcp.errors import ArgumentError, truncate
from oxml_mcp.lru import Lru
from oxml_mcp.store.content import FIRST_BYTES
from oxml_mcp.store.globs import Glob
from oxml_mcp.store.kinds import Kind, kind_of
from oxml_mcp.store.near_names import NearNames

_LISTED_BY_NAME = (Kind.XML, Kind.DTD, Kind.ZIP)
_REMEMBERED_SEARCHES = 100
_EVERYTHING = Glob("**")
# In a step of a name, Windows would take these for a folder, a drive or a stream.
_NOT_IN_STEPS = "\0\\:" if sys.platform == "win32" else "\0"


@dataclass(frozen=True)
class _Scan:
    """All the names that may be listed. It holds while none of its folders has changed."""

    folders: dict[str, Version | None]
    names: list[str]
    near: NearNames
    searches: Lru[re.Pattern[str], list[str]]

    def is_current(self) -> bool:
        return all(
            version and version == current_version(path) for path, version in self.folders.items()
        )


class Listing:
    """Its methods block on the file system, and may be called from any thread."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = list(paths)
        self._folders: list[Path] = []
        self._files: dict[str, list[ListedFile]] = {}
        for path in paths:
            root = Path(os.path.realpath(path))
            if not root.is_dir():
                self._files.setdefault(path.name, []).append(ListedFile(root, ()))
            elif root not in self._folders:
                self._folders.append(root)
        self._scan: _Scan | None = None
        self._searched: _Scan | None = None
        self._matched: dict[str, ListedFile] = {}
        self._closed_folders: set[str] = set()
        self._is_xml: dict[str, tuple[Version | None, bool]] = {}

    def check(self) -> None:
        """Raises ArgumentError for a path that offers nothing, and for a clash of names."""
        for path in self.paths:
            if not os.access(path, os.R_OK):
                raise ArgumentError(f"--documents {path} does not exist or cannot be read")
        walked = self._walk(_EVERYTHING, {}) if self._folders[1:] else ()
        repeated = {
            name for name, count in Counter(name for name, _ in walked).items() if count > 1
        }
        for name in sorted(repeated.union(self._files)):
            if kind_of(name) in _LISTED_BY_NAME and len(files := self._find_all(name)) > 1:
                raise ArgumentError(
                    f'--documents: {files[0].path} and {files[1].path} clash as "{name}"'
                )
        for path in self.paths:
            if not path.is_dir() and not (path.is_file() and self.has(path.name)):
                raise ArgumentError(f"--documents {path} is not a file that begins as XML")

    # One name

    def find(self, name: str) -> ListedFile | None:
        """Where the name leads. Whether that file is XML is for `open` and `has` to tell."""
        files = self._find_all(name)
        if len(files) > 1 and kind_of(name) not in _LISTED_BY_NAME:
            files = [file for file in files if _begins_as_xml(file)]
        if len(files) > 1:
            raise ArgumentError(
                f'Several listed files are now named "{truncate(name)}". '
                "Have the operator rename one."
            )
        return files[0] if files else None

    def open(self, name: str) -> BinaryIO | None:
        if name.endswith("/") and name in self._closed_folders:
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        file = self.find(name)
        if file is None or not (kind_of(name) in _LISTED_BY_NAME or _begins_as_xml(file)):
            return None
        try:
            return file.open()
        except PermissionError:
            raise
        except OSError:  # it has gone, or become a link
            return None

    def has(self, name: str) -> bool:
        files = self._find_all(name)
        if kind_of(name) in _LISTED_BY_NAME or not files:
            return bool(files)
        version = current_version(files[0].path) if len(files) == 1 else None
        if version is None or self._is_xml.get(name, (None,))[0] != version:
            self._is_xml[name] = version, any(map(_begins_as_xml, files))
        return self._is_xml[name][1]

    def has_path(self, real: Path) -> bool:
        """Whether the file at this real path is listed."""
        roots = filter(real.is_relative_to, self._folders)
        return any(self.has(real.relative_to(root).as_posix()) for root in roots)

    def size(self, name: str) -> int:
        with suppress(OSError):
            return sum(os.stat(file.path).st_size for file in self._find_all(name))
        return 0

    def _find_all(self, name: str) -> list[ListedFile]:
        if name in self._matched:
            return [self._matched[name]]
        files = [file for file in self._files.get(name, ()) if os.path.isfile(file.path)]
        steps = name.split("/")
        if all(map(_is_visible, steps)) and not any(map(name.__contains__, _NOT_IN_STEPS)):
            files += filter(None, (_follow(root, steps) for root in self._folders))
        # One file that is listed twice under one name is no clash.
        return list({file.path: file for file in files}.values()) if files[1:] else files

    # Many names

    def names(self, after: str = "") -> Iterator[str]:
        """In order. Files are looked at only as far as the caller goes."""
        names = self._current_scan().names
        return filter(self._is_listed, islice(names, bisect_right(names, after), None))

    def certain_names(self) -> list[str]:
        """Those that are known without opening any file."""
        return [name for name in self._current_scan().names if kind_of(name) in _LISTED_BY_NAME]

    def match(self, glob: Glob) -> list[str]:
        """With each folder that may hold matches but cannot be read, so that it is reported."""
        closed: list[str] = []
        found = dict(self._walk(glob, {}, closed))
        self._closed_folders.update(closed)
        if len(self.paths) == 1:  # else a name may clash
            self._matched |= found
        return [*filter(self._is_listed, found), *closed]

    def search(self, pattern: re.Pattern[str]) -> list[str]:
        scan = self._searched = self._searched or self._current_scan()
        found = scan.searches.get_or_make(pattern, lambda: list(filter(pattern.search, scan.names)))
        return list(filter(self._is_listed, found))

    def end_question(self) -> None:
        """Until then, what `match` and `search` have seen of the folders is taken to hold."""
        self._matched, self._closed_folders, self._searched = {}, set(), None

    def near(self, name: str) -> list[str]:
        return list(filter(self.has, self._current_scan().near.find(name)))

    def _is_listed(self, name: str) -> bool:
        return kind_of(name) in _LISTED_BY_NAME or self.has(name)

    def _current_scan(self) -> _Scan:
        if self._scan is None or not self._scan.is_current():
            folders = {str(file.root): current_version(file.path) for file in self._own_files()}
            names = sorted({name for name, _ in self._walk(_EVERYTHING, folders)})
            self._scan = _Scan(folders, names, NearNames(names), Lru(_REMEMBERED_SEARCHES))
        return self._scan

    def _own_files(self) -> Iterator[ListedFile]:
        return (file for files in self._files.values() for file in files)

    def _walk(
        self, glob: Glob, versions: dict[str, Version | None], closed: list[str] | None = None
    ) -> Iterator[tuple[str, ListedFile]]:
        """The matching files that may be listed. `versions` gets those of the folders read."""
        for name in filter(glob.matches, self._files):
            yield from ((name, file) for file in self._find_all(name))
        # A folder's name, its real place, whether a link led there, and the glob's states in it
        pending = [("", ListedFile(root, ()), False, glob.start) for root in self._folders]
        while pending:
            prefix, folder, is_linked, states = pending.pop()
            versions[folder.path] = current_version(folder.path)
            try:
                with os.scandir(folder.path) as entries:
                    children = [child for child in entries if _is_visible(child.name)]
            except OSError as error:
                if closed is not None and isinstance(error, PermissionError):
                    closed.append(prefix or "./")
                continue
            for child in children:
                name, is_link = child.name, _is_link(child)
                target = _target(child.path, folder.root) if is_link else (*folder.steps, name)
                if target is None:
                    continue
                if child.is_file():
                    if glob.accepts(states, name) and kind_of(name) is not Kind.OTHER:
                        yield prefix + name, ListedFile(folder.root, target)
                elif child.is_dir() and (inside := glob.enter(states, name)):
                    # Links to a folder above, or from one linked folder to the next, are endless.
                    if is_link and (is_linked or folder.steps[: len(target)] == target):
                        continue
                    place = ListedFile(folder.root, target)
                    pending.append((f"{prefix}{name}/", place, is_linked or is_link, inside))


def _follow(root: Path, steps: Sequence[str]) -> ListedFile | None:
    """The regular file at the end of these steps, if every link on the way stays under `root`."""
    place: tuple[str, ...] | None = ()
    with suppress(OSError, ValueError):
        for step in steps:
            assert place is not None
            path = os.sep.join((str(root).rstrip(os.sep), *place, step))
            mode = os.lstat(path).st_mode
            # Windows has junctions and short names too, which only the real path shows.
            if stat.S_ISLNK(mode) or sys.platform == "win32":
                place, mode = _target(path, root), os.stat(path).st_mode
            else:
                place = (*place, step)
            if place is None:
                return None
        if place and stat.S_ISREG(mode):
            return ListedFile(root, place)
    return None


def _target(link: str, root: Path) -> tuple[str, ...] | None:
    """None for a link that is broken, or leads outside or to something hidden."""
    target = Path(os.path.realpath(link))
    if not target.is_relative_to(root) or not os.path.exists(link):
        return None
    steps = target.relative_to(root).parts
    return steps if all(map(_is_visible, steps)) else None


def _is_link(entry: os.DirEntry[str]) -> bool:
    if sys.platform == "win32":
        tag = entry.stat(follow_symlinks=False).st_reparse_tag
        return tag in (stat.IO_REPARSE_TAG_SYMLINK, stat.IO_REPARSE_TAG_MOUNT_POINT)
    return entry.is_symlink()


def _is_visible(step: str) -> bool:
    """A name whose bytes are not in the system's encoding cannot be written in a message."""
    is_sendable = step.isascii() or not any("\ud800" <= each <= "\udfff" for each in step)
    return step[:1] not in ("", ".") and is_sendable


def _begins_as_xml(file: ListedFile) -> bool:
    try:
        with file.open() as stream:
            return begins_as_xml(stream.read(FIRST_BYTES))
    except OSError:
        return False
