"""References to local files, from the command line and the library."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from oxml_mcp.disk.listing import Listing
from oxml_mcp.disk.store import LocalStore
from oxml_mcp.document.locations import is_url
from oxml_mcp.document.resolver import File, Reference, Resolver
from oxml_mcp.errors import LocatedError
from oxml_mcp.limits import UNLIMITED

# Up to the path, which on Windows begins with the drive
_FILE_URL = re.compile(r"\Afile:(?://(?:localhost)?)?(?:/(?=[A-Za-z]:/)|(?=/))")


def read_file(path: str | os.PathLike[str], file_bytes: int = UNLIMITED) -> File:
    """A schema, rule set or stylesheet that the user chose. May raise OSError."""
    name = Path(path).as_posix()
    return File(name, LocalStore([name], file_bytes).text(name), listed=True)


class DiskResolver(Resolver):
    """Documents reach what a server would list in `folders`.

    A schema, rule set or stylesheet may import any local file, since the user chose it. It reads
    data from its own folder and from `folders`.
    """

    def __init__(
        self,
        folders: Iterable[str | os.PathLike[str]] = (),
        supplied: Mapping[str, str | File] | None = None,
        *,
        file_bytes: int = UNLIMITED,
    ) -> None:
        super().__init__(supplied)
        self._file_bytes = file_bytes
        self._listings = {Path(folder): Listing([Path(folder)]) for folder in folders}
        for folder in self._listings:
            if not folder.is_dir():
                raise NotADirectoryError(errno.ENOTDIR, "Not a folder", str(folder))

    def _base(self, name: str) -> File:
        return File(name.replace(os.sep, "/"), "", listed=bool(self._listings or self._module))

    def _follow(self, reference: Reference, path: str) -> File | None:
        module = self._module
        if not (reference.base.listed and module and module.listed and (real := _real(path))):
            return super()._follow(reference, path)
        is_beside = real.is_relative_to(Path(module.name).parent.resolve())
        if reference.kind == "module" or (reference.kind == "data" and is_beside):
            return self._read(path)
        return super()._follow(reference, path)

    def _read_listed(self, path: str) -> File | None:
        real = _real(path)
        is_listed = real and any(listing.has_path(real) for listing in self._listings.values())
        return self._read(path) if is_listed else None

    def _read(self, path: str) -> File | None:
        path = _FILE_URL.sub("", path)
        try:
            return read_file(path, self._file_bytes)
        except OSError:
            return None
        except LocatedError as error:
            error.file = path
            raise

    def _search(self, pattern: re.Pattern[str]) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for folder, listing in self._listings.items():
            for name in listing.search(pattern):
                found.setdefault(name, []).append((folder / name).as_posix())
        return found


def _real(path: str) -> Path | None:
    """None unless it is a regular file: a device or a named pipe could block for ever."""
    path = _FILE_URL.sub("", path)
    # On Windows, even to look at //host/share is to connect to that host.
    is_local = not is_url(path) and not path.startswith("//")
    return Path(os.path.realpath(path)) if is_local and os.path.isfile(path) else None
