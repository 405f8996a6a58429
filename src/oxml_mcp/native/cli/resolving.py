"""`--resolve`: the folders in which the command line may read DTDs, entities and included files."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from oxml_mcp.document.decoding import decode
from oxml_mcp.document.locations import is_url
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.errors import LocatedError

# Up to the path, which on Windows begins with the drive
_FILE_URL = re.compile(r"\Afile:(?://(?:localhost)?)?(?:/(?=[A-Za-z]:/)|(?=/))")


class FolderResolver(Resolver):
    """Every document may reach the files inside `folders`, and no link may lead out of them."""

    def __init__(
        self, folders: Iterable[str], supplied: Mapping[str, str | File] | None = None
    ) -> None:
        super().__init__(supplied)
        self._folders = list(folders)
        for folder in self._folders:
            if not os.path.isdir(folder):
                raise NotADirectoryError(errno.ENOTDIR, "Not a folder", folder)
        self._roots = [Path(folder).resolve() for folder in self._folders]

    def base(self, name: str | None) -> File:
        return File((name or "").replace(os.sep, "/"), "", listed=bool(self._folders))

    def _read_listed(self, path: str) -> File | None:
        path = _FILE_URL.sub("", path)
        # On Windows, even to look at //host/share is to connect to that host.
        if is_url(path) or path.startswith("//") or "\0" in path:
            return None
        try:
            real = Path(os.path.realpath(path))
            if not any(map(real.is_relative_to, self._roots)) or not real.is_file():
                return None
            data = real.read_bytes()
        except (OSError, ValueError):
            return None
        try:
            return File(path, decode(data), listed=True)
        except LocatedError as error:
            error.file = path
            raise

    def _search_listed(self, pattern: re.Pattern[str]) -> list[str]:
        return list(filter(pattern.search, self._names))

    @cached_property
    def _names(self) -> list[str]:
        return [name for folder in self._folders for name in sorted(_files_in(folder))]


def _files_in(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = (name for name in folders if not name.startswith("."))
        yield from (Path(parent, name).as_posix() for name in names)
