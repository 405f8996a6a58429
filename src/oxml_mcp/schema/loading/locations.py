"""Finds the text that an include or import stands for, by look-up. Nothing is opened or fetched."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Mapping

from oxml_mcp.document.locations import is_absolute, is_url, join_location, match_by_suffix
from oxml_mcp.document.resolver import File, Files, Reference, Resolver
from oxml_mcp.errors import SchemaError, truncate
from oxml_mcp.remedies import Remedy
from oxml_mcp.schema.names import spell_list

__all__ = ["EntityResolver", "File", "Files", "Locations", "join_location", "quoted"]

_LONGEST_LOCATION = 300


class Locations:
    """`supplied` is the `schemas` argument. `files` is there when the schema is one of them."""

    def __init__(self, supplied: Mapping[str, str | File], files: Files | None = None) -> None:
        self.supplied = {
            name: File(name, given) if isinstance(given, str) else given
            for name, given in supplied.items()
        }
        self.files = files
        #: Every answer given, so that a cache can tell whether a listed file has changed.
        self.answers: dict[tuple[str, str], File | None] = {}

    def main(self, name: str, text: str) -> File:
        """A text without a name takes the one under which it is also supplied."""
        twin = next((each for each in self.supplied.values() if each.text == text), None)
        return twin if twin and not name else File(name, text)

    def find(self, base: str, location: str) -> File | None:
        """What `location` means in the file named `base`."""
        if (base, location) not in self.answers:
            self.answers[base, location] = self._find(base, location)
        return self.answers[base, location]

    def is_exact(self, base: str, location: str, found: File) -> bool:
        """Whether `found` has the location's whole name, and not only its file name."""
        names = (location, join_location(base, location))
        return found.name in names or any(self.supplied.get(name) == found for name in names)

    def __getstate__(self) -> dict[str, object]:
        """A copy keeps the answers and not the files, which belong to one process."""
        return {**vars(self), "files": None}

    def _find(self, base: str, location: str) -> File | None:
        path = join_location(base, location)
        exact = [name for name in self.supplied if join_location("", name) == path]
        if exact or location in self.supplied:
            return self.supplied[
                exact[0] if exact and not (base == "" and location in exact) else location
            ]
        is_relative = not is_absolute(join_location("", location)) and not is_url(base)
        if self.files and is_relative and (text := self.files.read(path)) is not None:
            return File(path, text)
        if name := _only_match(location, path, self.supplied):
            return self.supplied[name]
        # A URL's folders say nothing of where its copy is kept.
        if is_url(path) and (
            name := _only_match(location, posixpath.basename(path), self.supplied)
        ):
            return self.supplied[name]
        # Inside the listed folder a path means itself, and a file elsewhere would be a guess.
        if self.files and (not is_relative or path.startswith("../")):
            name = _only_match(location, path, self.files.names())
            if name and (text := self.files.read(name)) is not None:
                return File(name, text)
        return None


class EntityResolver(Resolver):
    """Finds the external entities and XIncludes of a rule set as its includes are found."""

    def __init__(self, locations: Locations) -> None:
        super().__init__()
        self._locations = locations

    def reaches_any(self, base: File) -> bool:
        return True

    def find(self, reference: Reference) -> File | None:
        return self._locations.find(reference.base.name, reference.location)


def _only_match(location: str, path: str, names: Iterable[str]) -> str:
    best = match_by_suffix(path, names)
    if len(best) > 1:
        raise SchemaError(
            f"The location {quoted(location)} is ambiguous: it could be "
            f"{spell_list(map(quoted, best), 'or')}.",
            Remedy("Supply the right one with {schemas}, under the location as written."),
        )
    return best[0] if best else ""


def quoted(location: str) -> str:
    return f'"{truncate(location, _LONGEST_LOCATION)}"'
