"""The files that `--documents` lists. A name is only ever looked up here, never made a path."""

from __future__ import annotations

import os
import stat
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from oxml_mcp.document.decoding import begins_as_xml
from oxml_mcp.errors import ArgumentError, truncate
from oxml_mcp.native.documents.files import ListedFile, Version, version_of

_FIRST_BYTES = 4096


@dataclass(frozen=True)
class Entry:
    file: ListedFile
    #: The path that the name stands for, which may be a link to the file.
    path: Path
    size: int
    version: Version | None


class Listing:
    """Its methods block on the file system, and may be called from any thread."""

    def __init__(self, paths: Sequence[Path]) -> None:
        """Raises ArgumentError for a path that offers nothing, and for a clash of names."""
        self._roots = [(path.name, Path(os.path.realpath(path))) for path in paths]
        self._lock = threading.Lock()
        self._is_xml: dict[Version, bool] = {}
        #: By name, sorted, as of the last scan. More than one entry is a clash.
        self.files: dict[str, list[Entry]] = {}
        self.scan()
        for path, (_, root) in zip(paths, self._roots, strict=True):
            if not os.access(root, os.R_OK):
                raise ArgumentError(f"--documents {path} does not exist or cannot be read")
            if not root.is_dir() and not self._examine(root, ListedFile(root, ()), {}):
                raise ArgumentError(f"--documents {path} is not a file that begins as XML")
        for name, entries in self.files.items():
            if len(entries) > 1:
                first, second, *_ = (entry.path for entry in entries)
                raise ArgumentError(f'--documents: {first} and {second} clash as "{name}"')

    def scan(self) -> list[str]:
        """Looks at the disk again, and returns the names."""
        with self._lock:
            known, self._is_xml = self._is_xml, {}
            found: dict[str, dict[Path, Entry]] = {}
            for own_name, root in self._roots:
                for path, file in _candidates(root):
                    name = path.relative_to(root).as_posix() if file.steps else own_name
                    if _is_sendable(name) and (entry := self._examine(path, file, known)):
                        # One file that is listed twice under one name is no clash.
                        found.setdefault(name, {})[root.joinpath(*file.steps)] = entry
            self.files = {name: list(found[name].values()) for name in sorted(found)}
            return list(self.files)

    def find(self, name: str) -> ListedFile | None:
        entries = self.files.get(name, [])
        if len(entries) != 1 or not _is_unchanged(entries[0]):
            self.scan()
            entries = self.files.get(name, [])
        if len(entries) > 1:
            raise ArgumentError(
                f'Several listed files are now named "{truncate(name)}". '
                "Have the operator rename one."
            )
        return entries[0].file if entries else None

    def _examine(self, path: Path, file: ListedFile, known: dict[Version, bool]) -> Entry | None:
        """The file's entry if it begins as XML. It is opened only if it is new or has changed."""
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):
                return None
            version = version_of(status)
            if version in known:
                is_xml = known[version]
            else:
                with file.open() as stream:
                    is_xml = begins_as_xml(stream.read(_FIRST_BYTES))
        except OSError:
            return None
        if version:
            self._is_xml[version] = is_xml
        return Entry(file, path, status.st_size, version) if is_xml else None


def _candidates(root: Path) -> Iterator[tuple[Path, ListedFile]]:
    """Each visible path under `root` that is no folder, with the place inside that it leads to."""
    if not root.is_dir():
        yield root, ListedFile(root, ())
        return
    folders: list[tuple[Path, tuple[str, ...]]] = [(root, ())]
    while folders:
        folder, steps = folders.pop()
        is_linked = folder != root.joinpath(*steps)
        with suppress(OSError), os.scandir(folder) as children:
            for child in children:
                path = Path(child.path)
                place = _target(path, root) if child.is_symlink() else (*steps, child.name)
                if place is None or any(step.startswith(".") for step in (child.name, *place)):
                    continue
                if not os.path.isdir(path):
                    yield path, ListedFile(root, place)
                # Links to a folder above, or from one linked folder to the next, could be endless.
                elif not child.is_symlink() or not (is_linked or steps[: len(place)] == place):
                    folders.append((path, place))


def _target(link: Path, root: Path) -> tuple[str, ...] | None:
    target = Path(os.path.realpath(link))
    return target.relative_to(root).parts if target.is_relative_to(root) else None


def _is_unchanged(entry: Entry) -> bool:
    try:
        return entry.version is not None and entry.version == version_of(entry.path.stat())
    except OSError:
        return False


def _is_sendable(name: str) -> bool:
    """A name whose bytes are not in the system's encoding cannot be written in a message."""
    return not any("\ud800" <= character <= "\udfff" for character in name)
