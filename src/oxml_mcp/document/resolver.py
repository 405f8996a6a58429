"""The only way from a document to another file. It looks names up, and opens nothing itself.

A reference can reach the supplied texts. If it is written in a listed file, it can also reach the
listed files. Catalogs among the same files change which is chosen, never which can be reached.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from functools import cached_property
from typing import Any, Protocol, Self

from oxml_mcp.document.catalogs import Catalog, is_catalog
from oxml_mcp.document.external import File, Reference
from oxml_mcp.document.locations import is_absolute, is_url, join_location, match_by_suffix
from oxml_mcp.errors import OxmlError
from oxml_mcp.limits import MIB
from oxml_mcp.lru import Lru

__all__ = ["File", "Files", "Reference", "Resolver"]

_CATALOG_NAME = re.compile(r"catalog[^/]*\.xml\Z", re.IGNORECASE)
_LONGEST_PATH = 4_096
_CACHE_BYTES = 64 * MIB


class Files(Protocol):
    """The files that a host's operator listed."""

    def read(self, name: str) -> str | None: ...

    def search_names(self, pattern: re.Pattern[str], /) -> list[str]: ...

    def is_listed(self, name: str) -> bool:
        """False for a handle."""


class Resolver:
    """Serves one call: it does not see files or catalogs that appear after its first use."""

    def __init__(
        self,
        supplied: Mapping[str, str | File] | None = None,
        files: Files | None = None,
        cache: Lru[Hashable, Any] | None = None,
    ) -> None:
        self._supplied = {
            key: given if isinstance(given, File) else File(key, given)
            for key, given in (supplied or {}).items()
        }
        self._files = files
        self._namesakes: dict[str, list[str]] = {}
        self._catalogs: dict[File, Catalog] = {}
        #: Whether an undeclared entity is left for DTD validation to report.
        self.validating = False
        #: Replaces the external subset that the DOCTYPE names.
        self.external_subset: File | None = None
        #: Holds the DTDs that were read. It may outlive the resolver.
        self.cache = Lru[Hashable, Any](_CACHE_BYTES) if cache is None else cache

    def for_validation(self, external_subset: File | None = None) -> Self:
        """The resolver with which to read a document for `validate_dtd`."""
        resolver = copy(self)
        resolver.validating, resolver.external_subset = True, external_subset
        return resolver

    def for_reading(self) -> Self:
        """The reverse of `for_validation`."""
        resolver = self.for_validation()
        resolver.validating = False
        return resolver

    def base(self, name: str | None) -> File:
        """Where the references in the document of this name start from."""
        return File(name or "", "", bool(name and self._files and self._files.is_listed(name)))

    def reaches_any(self, base: File) -> bool:
        return base.listed or bool(self._supplied)

    def find(self, reference: Reference) -> File | None:
        """As in libxml2, a file at the location itself comes before what a catalog says."""
        location, base = reference.location, reference.base
        path = join_location(base.name, location)
        return (
            self._supplied_paths.get(path)
            or self._supplied.get(location)
            or self._supplied.get(reference.public_id or location)
            or (self._read_listed(path) if base.listed else None)
            or self._find_in_catalogs(reference)
            or self._find_by_suffix(reference, path)
        )

    def _read_listed(self, path: str) -> File | None:
        # The store also knows handles, which no reference may reach.
        text = self._files.read(path) if self._files and self._files.is_listed(path) else None
        return None if text is None else File(path, text, listed=True)

    def _search_listed(self, pattern: re.Pattern[str]) -> list[str]:
        return self._files.search_names(pattern) if self._files else []

    @cached_property
    def _supplied_paths(self) -> dict[str, File]:
        return {join_location("", key): file for key, file in self._supplied.items()}

    def _find_by_suffix(self, reference: Reference, path: str) -> File | None:
        """A copy is seldom kept under its full URL or path. Several candidates count as none."""
        keys = match_by_suffix(path, self._supplied)
        if not keys and is_url(path):
            keys = match_by_suffix(posixpath.basename(path), self._supplied)
        if keys:
            return self._supplied[keys[0]] if len(keys) == 1 else None
        # Among listed files a relative path means itself, and content is never taken on a guess.
        if (
            reference.base.listed
            and reference.kind == "dtd"
            and is_absolute(path)
            and len(path) < _LONGEST_PATH
        ):
            file_name = posixpath.basename(path)
            if file_name not in self._namesakes:
                pattern = re.compile(rf"(?:^|/){re.escape(file_name)}\Z")
                self._namesakes[file_name] = self._search_listed(pattern)
            names = match_by_suffix(path, self._namesakes[file_name])
            return self._read_listed(names[0]) if len(names) == 1 else None
        return None

    def _find_in_catalogs(self, reference: Reference) -> File | None:
        def follow(catalog: Catalog, location: str) -> File | None:
            path = join_location(catalog.file.name, location)
            may_be_listed = reference.base.listed and catalog.file.listed
            return self._supplied_paths.get(path) or (
                self._read_listed(path) if may_be_listed else None
            )

        pending, seen = list(self._catalog_files(reference.base))[::-1], set()
        while pending:
            file = pending.pop()
            if file in seen:
                continue
            seen.add(file)
            catalog = self._catalog(file)
            for location in catalog.locations(reference):
                if found := follow(catalog, location):
                    return found
            further = (follow(catalog, name) for name in catalog.further_catalogs(reference)[::-1])
            pending += (file for file in further if file and is_catalog(file.text))
        return None

    def _catalog(self, file: File) -> Catalog:
        if file not in self._catalogs:
            self._catalogs[file] = Catalog(file)
        return self._catalogs[file]

    def _catalog_files(self, base: File) -> Iterator[File]:
        """The supplied ones, and then the listed ones from the nearest to the farthest."""
        yield from (file for file in self._supplied.values() if is_catalog(file.text))
        if base.listed:
            yield from sorted(self._listed_catalogs, key=lambda file: _distance(base, file))

    @cached_property
    def _listed_catalogs(self) -> list[File]:
        """Only files with a telling name are opened, since there may be thousands of others."""
        found = []
        for name in self._search_listed(_CATALOG_NAME):
            # One that cannot be read is skipped, as section 8 of the standard says.
            with suppress(OxmlError):
                if (file := self._read_listed(name)) and is_catalog(file.text):
                    found.append(self._catalog(file).file)
        return found


def _distance(base: File, file: File) -> tuple[int, int]:
    shared = posixpath.commonprefix([base.name, file.name])
    return -shared.count("/"), file.name.count("/")
