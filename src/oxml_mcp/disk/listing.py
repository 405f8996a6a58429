"""The files that `--documents` and `--resolve` list. A link is judged by its target.

One name is looked up step by step, whatever the size of the folder. A file is opened only to be
read, or when a list of names needs it and its extension does not tell whether it is XML.
"""

from __future__ import annotations

import errno
import os
import re
import sys
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from oxml_mcp.disk.files import ListedFile, Version, current_version, follow
from oxml_mcp.disk.walking import BAD_LINK, Walk, printable
from oxml_mcp.document.characters import SURROGATE
from oxml_mcp.document.decoding import begins_as_xml
from oxml_mcp.errors import ArgumentError, truncate
from oxml_mcp.lazy import Record, regex
from oxml_mcp.lru import Lru
from oxml_mcp.store.content import FIRST_BYTES
from oxml_mcp.store.globs import Glob
from oxml_mcp.store.kinds import Kind, kind_of
from oxml_mcp.store.near_names import NearNames

_LISTED_BY_NAME = (Kind.XML, Kind.DTD, Kind.ZIP, Kind.HTML, Kind.PDF)
_HTML = regex(rb"(?:\xef\xbb\xbf)?(?:\s|<!--.*?-->)*+<(?:!doctype\s+)?html\b", re.I | re.S)
_REMEMBERED_SEARCHES = 100
_EVERYTHING = Glob("**")
_SAVED = "saved/"
# In a step of a name, Windows would take these for a folder, a drive or a stream.
_NOT_IN_STEPS = frozenset("\0\\:" if sys.platform == "win32" else "\0")


class _Scan(Record):
    """All the names that may be listed. It is valid until one of its folders changes."""

    folders: dict[str, Version | None]
    names: list[str]
    #: The names whose first bytes must be read to tell whether they are XML.
    doubtful: set[str]
    near: NearNames
    searches: Lru[re.Pattern[str], list[str]]

    def is_current(self) -> bool:
        return all(
            version and version == current_version(path) for path, version in self.folders.items()
        )


class Listing:
    """Its methods block on the file system, and may be called from any thread."""

    def __init__(self, paths: Sequence[Path], include: Sequence[str] = ()) -> None:
        """`include` lists more files in the folders. A glob without `/` applies in each folder."""
        self.paths, self.include = list(paths), list(include)
        self._included = [Glob(glob if "/" in glob else f"**/{glob}") for glob in include]
        self._folders: list[Path] = []
        self._files: dict[str, list[ListedFile]] = {}
        #: The absolute path of each folder with a closing slash, and of each file
        self._absolute: dict[str, Path] = {}
        for path in paths:
            root = Path(os.path.realpath(path))
            if not root.is_dir():
                self._files.setdefault(path.name, []).append(ListedFile(root, ()))
            elif root not in self._folders:
                self._folders.append(root)
            for form in (root.as_posix(), Path(os.path.abspath(path)).as_posix()):
                self._absolute[form.rstrip("/") + "/" * root.is_dir()] = root
        #: The real path of each file that `save_as` has made. No other in its folder is listed.
        self.saved: dict[str, str] = {}
        self._scan: _Scan | None = None
        self._searched: _Scan | None = None
        self._matched: dict[str, ListedFile] = {}
        self._versions: dict[str, Version | None] = {}
        self._unreadable: dict[str, str] = {}
        self._contents: dict[str, tuple[Version | None, Kind]] = {}

    def check(self) -> None:
        """Raises ArgumentError for a path that offers nothing, and for a clash of names."""
        for path in self.paths:
            if not os.access(path, os.R_OK):
                raise ArgumentError(f"--documents {path} does not exist or cannot be read")
        walked = self._walk(Walk(_EVERYTHING)) if self._folders[1:] else ()
        repeated = {
            name for name, count in Counter(name for name, _ in walked).items() if count > 1
        }
        for name in sorted(repeated.union(self._files)):
            if (
                kind_of(name) in (Kind.XML, Kind.DTD, Kind.ZIP)
                and len(files := self._find_all(name)) > 1
            ):
                raise ArgumentError(
                    f'--documents: {files[0].path} and {files[1].path} clash as "{name}"'
                )
        for path in self.paths:
            if not path.is_dir() and not (path.is_file() and self.has(path.name)):
                raise ArgumentError(
                    f"--documents {path} is not CSV, JSON or a file that begins as XML"
                )

    def prefix_for_saved(self, folder: Path) -> str:
        """What the names of the files in this real folder begin with."""
        for root in filter(folder.is_relative_to, self._folders):
            steps = folder.relative_to(root).parts
            if not any(step.startswith(".") for step in steps):
                return "".join(f"{step}/" for step in steps)
        return _SAVED

    def add_saved(self, paths: Mapping[str, str]) -> None:
        if paths:  # a new dict, since another thread may be going through the old one
            self.saved, self._scan = {**self.saved, **paths}, None

    # One name

    def find(self, name: str) -> ListedFile | None:
        """Where the name leads. Whether that file is XML is for `open` and `has` to tell."""
        files = self._find_all(name)
        if len(files) > 1:
            files = [file for file in files if self._is_listed(name, file)]
        if len(files) > 1:
            raise ArgumentError(
                f'Several listed files are now named "{truncate(name)}". '
                "Have the operator rename one."
            )
        return files[0] if files else None

    def open(self, name: str) -> BinaryIO | None:
        if name in self._unreadable:
            raise OSError(errno.EACCES, self._unreadable[name])
        file = self.find(name)
        try:
            # Its start is read afresh, and not remembered, since this is what gives the content.
            if file and (self._is_listed_by_name(name, file) or _content_of(file) != Kind.OTHER):
                return file.open()
        except PermissionError:
            raise
        except OSError:  # it has gone, or become a link
            pass
        return None

    def has(self, name: str) -> bool:
        return any(self._is_listed(name, file) for file in self._find_all(name))

    def real_folder(self, name: str) -> str:
        """Where the folder that holds this name really is, even if the file is a link."""
        file = self.find(name)
        if file is None or not file.steps:
            return str(file.root.parent) if file else name
        steps = next(steps for root, steps in self._routes(name) if root == file.root)
        return os.path.realpath(file.root.joinpath(*steps[:-1]))

    def _is_listed(self, name: str, file: ListedFile) -> bool:
        return self._is_listed_by_name(name, file) or self._content(file) in (Kind.XML, Kind.HTML)

    def _is_listed_by_name(self, name: str, file: ListedFile) -> bool:
        if self.saved and self.saved.get(name) == file.path:
            return True
        # The operator chose the name of a file that is listed by itself.
        kind = kind_of(file.steps[-1] if file.steps else name)
        if kind in _LISTED_BY_NAME or any(glob.matches(file.name) for glob in self._included):
            return True
        return not file.steps and (kind is Kind.DATA or name.lower().endswith(".txt"))

    def _content(self, file: ListedFile) -> Kind:
        """UNKNOWN if it cannot be opened."""
        version = current_version(file.path)
        if version is None or self._contents.get(file.path, (None,))[0] != version:
            try:
                self._contents[file.path] = version, _content_of(file)
            except OSError:
                return Kind.UNKNOWN
        return self._contents[file.path][1]

    def version(self, name: str, file: ListedFile) -> Version | None:
        """For a file that a glob matched, the system is asked once in a question."""
        if name in self._versions:
            return self._versions[name]
        version = current_version(file.path)
        if name in self._matched:
            self._versions[name] = version
        return version

    def size(self, name: str) -> int:
        if version := self._versions.get(name):
            return version[2]
        try:
            return sum([os.stat(file.path).st_size for file in self._find_all(name)])
        except OSError:
            return 0

    def _find_all(self, name: str) -> list[ListedFile]:
        if name in self._matched:
            return [self._matched[name]]
        files = [*self._files.get(name, ())]
        files += [ListedFile(self._absolute[name], ())] if name in self._absolute else []
        if (saved := self.saved.get(name)) and os.path.realpath(saved) == saved:
            files.append(ListedFile(Path(saved), ()))
        files = [file for file in files if os.path.isfile(file.path)]
        files += filter(None, (follow(root, steps) for root, steps in self._routes(name)))
        # One file that is listed twice under one name is no clash.
        return list({file.path: file for file in files}.values()) if files[1:] else files

    def _routes(self, name: str) -> Iterator[tuple[Path, list[str]]]:
        """Each folder that may hold the name, and the steps from there."""
        name = name.replace(os.sep, "/")
        for prefix, root in self._starts(name):
            rest = name.removeprefix(prefix)
            steps = rest.split("/")
            is_visible = all(step[:1] not in ("", ".") for step in steps)
            if is_visible and _NOT_IN_STEPS.isdisjoint(rest) and not SURROGATE.search(rest):
                yield root, steps

    def _starts(self, name: str) -> list[tuple[str, Path]]:
        """The folders that a name or a glob starts from, each with the prefix that says so."""
        absolute = [
            (prefix, root)
            for prefix, root in self._absolute.items()
            if prefix.endswith("/") and name.startswith(prefix)
        ]
        return absolute or [("./" * name.startswith("./"), root) for root in self._folders]

    # Many names

    def names(self, after: str = "") -> Iterator[str]:
        """In order. Files are looked at only as far as the caller goes."""
        names = self._current_scan().names
        return filter(self._is_offered, islice(names, bisect_right(names, after), None))

    def certain_names(self) -> list[str]:
        """Those that are known without opening any file."""
        scan = self._current_scan()
        return [name for name in scan.names if name not in scan.doubtful]

    def match(self, walk: Walk) -> list[str]:
        """The documents that the glob covers. One that cannot be read is an UnreadableName."""
        found = {name: file for name, file in self._walk(walk) if self._covers(walk, name, file)}
        self._unreadable |= {name: name.cause for name in walk.unreadable}
        if len(self.paths) == 1:  # else a name may clash
            self._matched |= found
        return [*found, *walk.unreadable]

    def _covers(self, walk: Walk, name: str, file: ListedFile) -> bool:
        # Asked by the last step alone, as below, so that `kind_of` works it out once.
        glob, own_kind = walk.glob, kind_of(name.rpartition("/")[2])
        if not glob.takes(own_kind):
            return False
        kind = kind_of(file.steps[-1]) if file.steps else own_kind
        if self._is_listed_by_name(name, file) and (kind is not Kind.UNKNOWN or glob.has_extension):
            is_covered = glob.takes(kind)
        elif kind in (Kind.UNKNOWN, Kind.BACKUP) and glob.takes(kind):
            content = self._content(file)
            if content is Kind.UNKNOWN:
                walk.report(name, os.strerror(errno.EACCES))
                return False
            is_covered = content is Kind.XML or (content is Kind.HTML and glob.has_extension)
        else:
            is_covered = False
        if not is_covered and own_kind in _LISTED_BY_NAME:
            walk.report(name, BAD_LINK)
        elif is_covered and printable(name) != name:
            walk.report(name, "its name is not valid Unicode, so rename it")
            return False
        return is_covered

    def search(self, pattern: re.Pattern[str]) -> list[str]:
        scan = self._searched = self._searched or self._current_scan()
        found = scan.searches.get_or_make(pattern, lambda: list(filter(pattern.search, scan.names)))
        return list(filter(self._is_offered, found))

    def end_question(self) -> None:
        """Forgets the folder contents that `match` and `search` cached during one call."""
        self._matched, self._versions, self._unreadable, self._searched = {}, {}, {}, None

    def near(self, name: str) -> list[str]:
        return list(filter(self.has, self._current_scan().near.find(name)))

    def _is_offered(self, name: str) -> bool:
        return (self._scan is not None and name not in self._scan.doubtful) or self.has(name)

    def _current_scan(self) -> _Scan:
        if self._scan is None or not self._scan.is_current():
            walk, certain, doubtful = Walk(_EVERYTHING), [], set()
            own = {file.path for files in self._files.values() for file in files}
            own.update(map(os.path.dirname, self.saved.values()))
            walk.versions = {path: current_version(path) for path in own}
            for name, file in self._walk(walk):
                kind = kind_of(step := name.rpartition("/")[2])
                if kind is Kind.BACKUP or not (name.isascii() or printable(name) == name):
                    continue
                is_plain = kind in _LISTED_BY_NAME and file.steps[-1:] == (step,)
                if is_plain or self._is_listed_by_name(name, file):
                    certain.append(name)
                elif not file.steps or kind_of(file.name) is Kind.UNKNOWN:
                    doubtful.add(name)
            # Not a set, since the walk's order makes the sort quick.
            names = sorted(dict.fromkeys([*certain, *doubtful]))
            searches = Lru[Any, Any](_REMEMBERED_SEARCHES)
            self._scan = _Scan(walk.versions, names, doubtful, NearNames(names), searches)
        return self._scan

    def _walk(self, walk: Walk) -> Iterator[tuple[str, ListedFile]]:
        # Or `**/*.xml` would count a merged report together with its sources.
        takes_saved = walk.glob is _EVERYTHING or walk.glob.pattern.startswith(_SAVED)
        for name in filter(walk.glob.matches, [*self._files, *(self.saved if takes_saved else ())]):
            yield from ((name, file) for file in self._find_all(name))
        for prefix, root in self._starts(walk.glob.pattern):
            yield from walk.files(ListedFile(root, ()), prefix)


def _content_of(file: ListedFile) -> Kind:
    """XML, HTML or OTHER, by the first bytes."""
    with file.open() as stream:
        first = stream.read(FIRST_BYTES)
    return Kind.HTML if _HTML.match(first) else Kind.XML if begins_as_xml(first) else Kind.OTHER
