"""References to local files, from the command line and the library."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from oxml_mcp.disk.files import stored_path
from oxml_mcp.disk.store import STDIN, LocalStore, file_of, real_folder, real_path
from oxml_mcp.document.external import NO_FOLDER_GIVEN, NO_SUCH_FILE, NOT_LISTED
from oxml_mcp.document.locations import is_absolute, is_below, is_url, join_location
from oxml_mcp.document.resolver import File, Reference, Resolver
from oxml_mcp.errors import LocatedError
from oxml_mcp.lazy import regex
from oxml_mcp.limits import UNLIMITED
from oxml_mcp.store.kinds import Kind, kind_of

if TYPE_CHECKING:
    from oxml_mcp.disk.listing import Listing

# Up to the path, which on Windows begins with the drive
_FILE_URL = regex(r"\Afile:(?://(?:localhost)?)?(?:/(?=[A-Za-z]:/)|(?=/))")


def read_file(path: str | os.PathLike[str], file_bytes: int = UNLIMITED) -> File:
    """A schema, rule set or stylesheet that the user chose. May raise OSError."""
    from pathlib import Path  # slow to import

    name = Path(path).as_posix()
    return File(name, LocalStore([name], file_bytes).text(name), listed=True)


class DiskResolver(Resolver):
    """Documents reach what a server would list in `folders`.

    A folder that does not hold the document was named for its content, so all of it is in reach.
    A schema, rule set or stylesheet may import any local file, since the user chose it. It reads
    data from its own folder and from `folders`.
    """

    def __init__(
        self,
        folders: Iterable[str | os.PathLike[str]] = (),
        supplied: Mapping[str, str | File] | None = None,
        *,
        include: Sequence[str] = (),
        file_bytes: int = UNLIMITED,
    ) -> None:
        super().__init__(supplied)
        self._file_bytes = file_bytes
        self._listings = {each.paths[0]: each for each in (_listing(f, include) for f in folders)}
        for path in self._listings:
            if not path.exists():
                raise FileNotFoundError(errno.ENOENT, "No such folder", str(path))
        self._roots = [self._real_path(str(path)) for path in self._listings]

    def _base(self, name: str) -> File:
        return File(name.replace(os.sep, "/"), "", listed=bool(self._listings or self._module))

    def _follow(self, reference: Reference, path: str) -> File | None:
        if reference.base.listed and _is_file(path) and self._is_open_to_module(reference, path):
            return self._read(path, reference.encoding)
        return super()._follow(reference, path)

    def _is_open_to_module(self, reference: Reference, path: str) -> bool:
        if not (self._module and self._module.listed and self._is_module_chosen):
            return False
        real = self._real_path(path)
        if reference.kind == "data":
            own = _listing(self._real_folder(self._module.name), ["*"])
            return own.has(real)
        return reference.kind == "module" or (reference.kind == "dtd" and kind_of(real) is Kind.DTD)

    def _may_reach(self, reference: Reference, path: str) -> bool:
        real, home = (
            self._real_path(path),
            self._real_folder((self._document or reference.base).name),
        )
        named = (root for root in self._roots if not is_below(f"{home}/", root))
        return super()._may_reach(reference, path) or any(
            is_below(f"{real}/", root) for root in named
        )

    def why_unread(self, reference: Reference) -> str:
        path = join_location(reference.base.name, reference.location)
        if not reference.base.name:  # a text must not learn which files exist
            return ""
        if not _is_file(path):
            return "" if is_absolute(reference.location) else NO_SUCH_FILE
        if self._is_listed(path):
            return super().why_unread(reference)
        is_inside = any(is_below(self._real_path(path), root) for root in self._roots)
        return NOT_LISTED if is_inside else NO_FOLDER_GIVEN

    def _is_listed(self, path: str) -> bool:
        if not _is_file(path):
            return False
        # A file that the user named is listed, whatever it holds.
        real = self._real_path(file_of(path))
        return real in self._roots or any(each.has(real) for each in self._listings.values())

    def _read(self, path: str, encoding: str | None = None) -> File | None:
        path = _local(path)
        try:
            text = LocalStore([path], self._file_bytes).read(path, encoding)
        except OSError:
            return None
        except LocatedError as error:
            error.file = path
            raise
        return None if text is None else File(path, text, listed=True)

    def _real_path(self, path: str) -> str:
        return real_path(_local(path))

    def _real_folder(self, path: str) -> str:
        return real_folder(_local(path))

    def _search(self, pattern: re.Pattern[str]) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for folder, listing in self._listings.items():
            for name in listing.search(pattern):
                found.setdefault(name, []).append(
                    (folder / name if folder.is_dir() else folder).as_posix()
                )
        return found


def _local(path: str) -> str:
    path = _FILE_URL.sub("", path)
    # On Windows, even to look at //host/share is to connect to that host.
    if is_url(path) or path.startswith("//") or "\0" in path:
        return ""
    return "./-" if path == STDIN else stored_path(path)


def _is_file(path: str) -> bool:
    """Or a name in an archive. A device or a named pipe could block for ever."""
    return os.path.isfile(file_of(_local(path)))


def _listing(folder: str | os.PathLike[str], include: Sequence[str]) -> Listing:
    from pathlib import Path  # slow to import

    from oxml_mcp.disk.listing import Listing  # slow to import

    return Listing([Path(folder)], include)
