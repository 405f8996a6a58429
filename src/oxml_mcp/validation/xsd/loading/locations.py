"""Finds the text that an include or import stands for, by look-up. Nothing is opened or fetched."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, TypeAlias

from oxml_mcp.document.locations import is_absolute, is_url, join_location, match_by_suffix
from oxml_mcp.document.resolver import File, Files, Reference, Resolver
from oxml_mcp.errors import SchemaError, truncate
from oxml_mcp.remedies import Remedy
from oxml_mcp.validation.xsd.names import spell_list

__all__ = [
    "Answers",
    "EntityResolver",
    "File",
    "Files",
    "FilesByUse",
    "Locations",
    "join_location",
    "quoted",
]

_LONGEST_LOCATION = 300

#: What a file is wanted as. The last three are parts of a Schematron rule set.
Use: TypeAlias = Literal["schema", "rules", "code_list", "entity"]
#: The name of the referring file, the location as written, and the use.
Answers: TypeAlias = dict[tuple[str, str, Use], File | None]


class FilesByUse(NamedTuple):
    """For a host that lets a rule set reach fewer files with document() than with an include."""

    rules: Files
    code_list: Files
    entity: Files


class Locations:
    """`supplied` is the `schemas` argument. `files` is there when the schema is one of them."""

    def __init__(
        self, supplied: Mapping[str, str | File], files: Files | FilesByUse | None = None
    ) -> None:
        self.supplied = {
            name: File(name, given) if isinstance(given, str) else given
            for name, given in supplied.items()
        }
        self.files = files
        #: Every answer given, so that a cache can tell whether a listed file has changed.
        self.answers: Answers = {}

    def main(self, name: str, text: str) -> File:
        """A text without a name takes the one under which it is also supplied."""
        twin = next((each for each in self.supplied.values() if each.text == text), None)
        return twin if twin and not name else File(name, text)

    def find(self, base: str, location: str, use: Use = "schema") -> File | None:
        """What `location` means in the file named `base`."""
        if (base, location, use) not in self.answers:
            self.answers[base, location, use] = self._find(
                base, location, self._files_for(base, use)
            )
        return self.answers[base, location, use]

    def is_exact(self, base: str, location: str, found: File) -> bool:
        """Whether `found` has the location's whole name, and not only its file name."""
        names = (location, join_location(base, location))
        return found.name in names or any(self.supplied.get(name) == found for name in names)

    def __getstate__(self) -> dict[str, object]:
        """A copy keeps the answers and not the files, which belong to one process."""
        return {**vars(self), "files": None}

    def _files_for(self, base: str, use: Use) -> Files | None:
        """Rules can put a file's text in a message, so those sent as text reach no listed file."""
        texts = (each.name for each in self.supplied.values() if not each.listed)
        if use != "schema" and (not base or base in texts):
            return None
        return getattr(self.files, use) if isinstance(self.files, FilesByUse) else self.files

    def _find(self, base: str, location: str, files: Files | None) -> File | None:
        path = join_location(base, location)
        exact = [name for name in self.supplied if join_location("", name) == path]
        if exact or location in self.supplied:
            return self.supplied[
                exact[0] if exact and not (base == "" and location in exact) else location
            ]
        is_relative = not is_absolute(join_location("", location)) and not is_url(base)
        if (
            files
            and is_relative
            and files.is_listed(path)
            and (text := files.read(path)) is not None
        ):
            return File(path, text)
        if name := _only_match(location, path, self.supplied):
            return self.supplied[name]
        # A URL's folders say nothing of where its copy is kept.
        if is_url(path) and (
            name := _only_match(location, posixpath.basename(path), self.supplied)
        ):
            return self.supplied[name]
        # Inside the listed folder a path means itself, and a file elsewhere would be a guess.
        if files and (not is_relative or path.startswith("../")):
            same_file_name = re.compile(rf"(?:^|/){re.escape(posixpath.basename(path))}\Z")
            name = _only_match(location, path, files.search_names(same_file_name))
            if name and (text := files.read(name)) is not None:
                return File(name, text)
        return None


class EntityResolver(Resolver):
    """Finds the external entities and XIncludes of a rule set."""

    def __init__(self, locations: Locations) -> None:
        super().__init__()
        self._locations = locations

    def reaches_any(self, base: File) -> bool:
        return True

    def find(self, reference: Reference) -> File | None:
        return self._locations.find(reference.base.name, reference.location, "entity")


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
