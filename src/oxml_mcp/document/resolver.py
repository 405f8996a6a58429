"""The only way from one file to another: DTDs, includes, schemas, rules and stylesheets.

It looks names up, and opens nothing itself. A reference can reach the supplied texts. If it is
written in a listed file, it can also reach listed files: any of them for a schema, rule set or
stylesheet that the caller chose, and for a document its own folder and below, and DTD files.
Catalogs among the same files change which is chosen, never which can be reached.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any, Protocol, Self

from oxml_mcp.document.catalogs import Catalog, is_catalog
from oxml_mcp.document.external import OUTSIDE_FOLDER, File, Lookups, Reference
from oxml_mcp.document.locations import (
    is_absolute,
    is_below,
    is_other_folder,
    is_other_version,
    is_url,
    join_location,
    match_by_suffix,
    quoted,
)
from oxml_mcp.errors import OxmlError, SchemaError
from oxml_mcp.lazy import regex
from oxml_mcp.limits import MIB
from oxml_mcp.lru import Lru
from oxml_mcp.remedies import Remedy

__all__ = ["File", "Files", "Reference", "Resolver"]

_CATALOG_NAME = regex(r"catalog[^/]*\.xml\Z", re.IGNORECASE)
_DTD_FILE = regex(r"\.(?:dtd|mod|ent)(?:\.(?:gz|bz2|xz))?\Z", re.IGNORECASE)
_LONGEST_PATH = 4_096
_CACHE_BYTES = 64 * MIB


class Files(Protocol):
    """The files that a host's operator listed."""

    def read(self, name: str, encoding: str | None = None, /) -> str | None: ...

    def search_names(self, pattern: re.Pattern[str], /) -> list[str]: ...

    def is_listed(self, name: str, /) -> bool:
        """False for a handle."""

    def real_path(self, name: str, /) -> str:
        """Where the file is once links are followed, with `/` between the folders."""

    def real_folder(self, name: str, /) -> str:
        """The same for the folder that holds the name."""


class Resolver:
    """Serves one call: it does not see files or catalogs that appear after its first use."""

    def __init__(
        self,
        supplied: Mapping[str, str | File] | None = None,
        files: Files | None = None,
        cache: Lru[Hashable, Any] | None = None,
    ) -> None:
        #: The `schemas` argument.
        self.supplied = {
            key: given if isinstance(given, File) else File(key, given)
            for key, given in (supplied or {}).items()
        }
        self._supplied_paths = {join_location("", key): file for key, file in self.supplied.items()}
        self._supplied_catalogs = [it for it in self.supplied.values() if is_catalog(it.text)]
        self._files = files
        self._searches: dict[re.Pattern[str], dict[str, list[str]]] = {}
        self._catalogs: dict[File, Catalog] = {}
        self._listed_catalogs: dict[str, File | None] = {}
        self._module: File | None = None
        #: False for a stylesheet that a document names.
        self._is_module_chosen = False
        self._parsed: File | None = None
        #: The document whose folder bounds what can be reached.
        self._document: File | None = None
        #: Every answer since `for_module`, so that a cache can tell whether a file has changed.
        self.lookups: Lookups = {}
        #: Whether an undeclared entity is left for DTD validation to report.
        self.validating = False
        #: Replaces the external subset that the DOCTYPE names.
        self.external_subset: File | None = None
        #: Holds the DTDs, schemas and rules that were read. It may outlive the resolver.
        self.cache = Lru[Hashable, Any](_CACHE_BYTES) if cache is None else cache

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle keeps the answers and not the files, which belong to one process."""
        return Resolver, (self.supplied,), {"lookups": self.lookups, "_module": self._module}

    def _with(self, **changes: Any) -> Self:
        resolver = object.__new__(type(self))
        vars(resolver).update(vars(self), **changes)
        return resolver

    def for_validation(self, external_subset: File | None = None) -> Self:
        """The resolver with which to read a document for `validate_dtd`."""
        return self._with(validating=True, external_subset=external_subset)

    def for_reading(self) -> Self:
        """The reverse of `for_validation`."""
        return self._with(validating=False, external_subset=None)

    def for_module(self, main: File) -> Self:
        """The resolver for a schema, rule set or stylesheet. It records its answers."""
        if main == self._module:
            return self
        return self._with(_module=main, _is_module_chosen=self._document is None, lookups={})

    def for_file(self, file: File) -> Self:
        """The resolver with which to parse a file. Unlisted text gains no reach from its name."""
        base = file.as_base()
        return self._with(_parsed=base, _document=self._document or base)

    def for_document(self, name: str | None) -> Self:
        """The resolver for all that the document of this name refers to, however indirectly."""
        return self.for_file(self.base(name))

    def base(self, name: str | None) -> File:
        """Where the references in the document of this name start from."""
        if self._parsed and self._parsed.name == (name or ""):
            return self._parsed
        return self._base(name or "")

    def _base(self, name: str) -> File:
        return File(name, "", bool(name) and self._is_listed(name))

    def main(self, given: str | File) -> File:
        """A text without a name takes the one under which it is also supplied."""
        file = given if isinstance(given, File) else File("", given)
        twins = (each for each in self.supplied.values() if each.text == file.text)
        return file if file.name else next(twins, file)

    def reaches_any(self, base: File) -> bool:
        return base.listed or bool(self.supplied)

    def find(self, reference: Reference) -> File | None:
        """Raises SchemaError if the location of a module or of its data fits several files."""
        if self._module is None:
            return self._find(reference)
        if reference not in self.lookups:
            self.lookups[reference] = self._find(reference)
        return self.lookups[reference]

    def _find(self, reference: Reference) -> File | None:
        """As in libxml2, a file at the location itself comes before what a catalog says."""
        location, base = reference.location, reference.base
        path = join_location(base.name, location)
        return (
            self.supplied.get(path if base.name else location)
            or self._supplied_paths.get(path)
            or self.supplied.get(location)
            or self.supplied.get(reference.public_id or location)
            or self._follow(reference, path)
            or self._find_in_catalogs(reference)
            or self._find_by_suffix(reference, path)
        )

    def _follow(self, reference: Reference, path: str) -> File | None:
        """The listed file at `path`, if the reference may reach it."""
        if reference.base.listed and self._is_listed(path) and self._may_reach(reference, path):
            return self._read(path, reference.encoding)
        return None

    def _may_reach(self, reference: Reference, path: str) -> bool:
        if self._document is None and reference.kind in ("module", "data"):
            return True
        real = self._real_path(path)
        return bool(_DTD_FILE.search(real)) or any(
            is_below(real, folder) for folder in self._open_folders(reference.base)
        )

    def _open_folders(self, base: File) -> list[str]:
        """The document's folder, or else that of the file in `schemas` that led to `base`."""
        document, real = self._document or base, self._real_path(base.name)
        own = [self._real_folder(document.name)] if document.listed else []
        # A document can rewrite a DTD through its parameter entities, so a DTD adds no reach.
        if own and (is_below(real, own[0]) or _DTD_FILE.search(real)):
            return own
        named = filter(None, (self.external_subset, *self.supplied.values()))
        folders = (self._real_folder(file.name) for file in named if file.listed)
        return [*own, *(folder for folder in folders if is_below(real, folder))]

    def why_unread(self, reference: Reference) -> str:
        """For a reference that found nothing: what kept it from a file that exists, if anything."""
        path = join_location(reference.base.name, reference.location)
        is_listed = reference.base.listed and self._is_listed(path)
        return OUTSIDE_FOLDER if is_listed and not self._may_reach(reference, path) else ""

    def describe_missing(self, reference: Reference) -> str:
        """The quoted location, with any supplied file that has its name but another folder."""
        path = join_location(reference.base.name, reference.location)
        namesakes = (key for key in self.supplied if is_other_folder(key, path))
        cause = "".join(f" ({quoted(key)} is in another folder)" for key in islice(namesakes, 1))
        return quoted(reference.location) + cause

    # File access, which a host without a store overrides

    def _is_listed(self, path: str) -> bool:
        """The store also knows handles, which no reference may reach."""
        return bool(self._files and self._files.is_listed(path))

    def _read(self, path: str, encoding: str | None = None) -> File | None:
        text = self._files.read(path, encoding) if self._files else None
        return None if text is None else File(path, text, listed=True)

    def _real_path(self, path: str) -> str:
        return self._files.real_path(path) if self._files else path

    def _real_folder(self, path: str) -> str:
        return self._files.real_folder(path) if self._files else path

    def _search(self, pattern: re.Pattern[str]) -> dict[str, list[str]]:
        return {name: [name] for name in self._files.search_names(pattern)} if self._files else {}

    # Copies of files that are kept elsewhere

    def _read_listed(self, path: str) -> File | None:
        return self._read(path) if self._is_listed(path) else None

    def _search_listed(self, pattern: re.Pattern[str]) -> dict[str, list[str]]:
        """The names to read, by their path inside the listed folder."""
        if pattern not in self._searches:
            self._searches[pattern] = self._search(pattern)
        return self._searches[pattern]

    def _find_by_suffix(self, reference: Reference, path: str) -> File | None:
        """A copy is seldom kept under its full URL or path."""
        file_name = posixpath.basename(path)
        keys = match_by_suffix(path, self.supplied)
        if not keys and is_url(path):
            fitting = (key for key in self.supplied if not self._conflicts(key, path))
            keys = match_by_suffix(file_name, fitting)
        if keys:
            return self.supplied[keys[0]] if _is_only_one(keys, reference) else None
        # Among listed files a relative path means itself, and content is never taken on a guess.
        is_elsewhere = is_absolute(path) or (reference.kind == "module" and path.startswith("../"))
        is_content = reference.kind in ("entity", "xinclude")
        if is_content or not (reference.base.listed and is_elsewhere) or len(path) > _LONGEST_PATH:
            return None
        namesakes = self._search_listed(re.compile(rf"(?:^|/){re.escape(file_name)}\Z"))
        names = [name for match in match_by_suffix(path, namesakes) for name in namesakes[match]]
        return self._follow(reference, names[0]) if _is_only_one(names, reference) else None

    def _conflicts(self, key: str, path: str) -> bool:
        """Whether `key` is another file than `path`. A disk path is judged more loosely."""
        file = self.supplied[key]
        is_path = file.listed and file.name == key
        return (is_other_version if is_path else is_other_folder)(key, path)

    def _find_in_catalogs(self, reference: Reference) -> File | None:
        def follow(catalog: Catalog, location: str, *, is_next: bool = False) -> File | None:
            path = join_location(catalog.file.name, location)
            if path in self._supplied_paths or not (reference.base.listed and catalog.file.listed):
                return self._supplied_paths.get(path)
            return self._read_listed(path) if is_next else self._follow(reference, path)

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
            names = catalog.further_catalogs(reference)[::-1]
            further = (follow(catalog, name, is_next=True) for name in names)
            pending += (file for file in further if file and is_catalog(file.text))
        return None

    def _catalog(self, file: File) -> Catalog:
        if file not in self._catalogs:
            self._catalogs[file] = Catalog(file)
        return self._catalogs[file]

    def _catalog_files(self, base: File) -> Iterator[File]:
        """The supplied ones, and then the listed ones from the nearest to the farthest.

        Only files named like catalog*.xml are opened, since there may be thousands of others.
        """
        yield from self._supplied_catalogs
        if base.listed:
            found = chain.from_iterable(self._search_listed(_CATALOG_NAME).values())
            names = sorted(found, key=partial(_distance, base))
            yield from filter(None, map(self._listed_catalog, names))

    def _listed_catalog(self, name: str) -> File | None:
        if name not in self._listed_catalogs:
            self._listed_catalogs[name] = None
            # One that cannot be read is skipped, as section 8 of the standard says.
            with suppress(OxmlError):
                if (file := self._read_listed(name)) and is_catalog(file.text):
                    self._listed_catalogs[name] = self._catalog(file).file
        return self._listed_catalogs[name]


def _is_only_one(names: list[str], reference: Reference) -> bool:
    """For the reader, several candidates count as none, since it can often do without the file."""
    if names[1:] and reference.kind in ("module", "data"):
        raise SchemaError(
            f"The location {quoted(reference.location)} is ambiguous: it could be "
            f"{' or '.join(map(quoted, names[:5]))}.",
            Remedy("Supply the right one with {schemas}, under the location as written."),
        )
    return len(names) == 1


def _distance(base: File, name: str) -> tuple[int, int]:
    return -posixpath.commonprefix([base.name, name]).count("/"), name.count("/")
