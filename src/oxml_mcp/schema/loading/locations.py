"""Finds the text that a schemaLocation stands for, by look-up. Nothing is opened or fetched."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol
from urllib.parse import unquote

from oxml_mcp.errors import SchemaError, truncate
from oxml_mcp.remedies import Remedy
from oxml_mcp.schema.names import spell_list

_ABSOLUTE = re.compile(r"[a-zA-Z][\w+.-]*:|/")
_ORIGIN = re.compile(r"[a-zA-Z][\w+.-]*://[^/]*")
LONGEST_LOCATION = 300


class Files(Protocol):
    """The part of a host's document store that schemas need."""

    def read(self, name: str) -> str | None: ...

    def names(self) -> Sequence[str]: ...


class Source(NamedTuple):
    #: Its key in `schemas` or its listed name. Empty for a schema that was sent without one.
    name: str
    text: str
    listed: bool = False


class Locations:
    """`supplied` is the `schemas` argument. `files` is there when the schema is one of them."""

    def __init__(self, supplied: Mapping[str, str | Source], files: Files | None = None) -> None:
        self.supplied = {
            name: Source(name, given) if isinstance(given, str) else given
            for name, given in supplied.items()
        }
        self.files = files
        #: Every answer given, so that a cache can tell whether a listed file has changed.
        self.answers: dict[tuple[str, str], Source | None] = {}

    def find(self, base: str, location: str) -> Source | None:
        """What `location` means in the schema named `base`."""
        if (base, location) not in self.answers:
            self.answers[base, location] = self._find(base, location)
        return self.answers[base, location]

    def is_exact(self, base: str, location: str, found: Source) -> bool:
        """Whether `found` has the location's whole name, and not only its file name."""
        names = (location, join_location(base, location))
        return found.name in names or any(self.supplied.get(name) == found for name in names)

    def __getstate__(self) -> dict[str, object]:
        """A copy keeps the answers and not the files, which belong to one process."""
        return {**vars(self), "files": None}

    def _find(self, base: str, location: str) -> Source | None:
        path = join_location(base, location)
        exact = [name for name in self.supplied if join_location("", name) == path]
        if exact or location in self.supplied:
            name = exact[0] if exact and not (base == "" and location in exact) else location
            return self.supplied[name]
        is_relative = not _ABSOLUTE.match(_cleaned(location)) and not _ORIGIN.match(base)
        if self.files and is_relative and (text := self.files.read(path)) is not None:
            return Source(path, text)
        if name := _only_match(location, path, self.supplied):
            return self.supplied[name]
        # A URL's folders say nothing of where its copy is kept.
        if _ORIGIN.match(path) and (
            name := _only_match(location, posixpath.basename(path), self.supplied)
        ):
            return self.supplied[name]
        # Inside the listed folder a path means itself, and a file elsewhere would be a guess.
        if self.files and (not is_relative or path.startswith("../")):
            name = _only_match(location, path, self.files.names())
            if name and (text := self.files.read(name)) is not None:
                return Source(name, text)
        return None


def join_location(base: str, location: str) -> str:
    """`location` as seen from the file `base`, without `.` and with `..` only at the start."""
    location = _cleaned(location)
    if not _ABSOLUTE.match(location):
        location = posixpath.join(posixpath.dirname(base), location)
    origin = _ORIGIN.match(location)
    start = origin.end() if origin else 0
    return location[:start] + posixpath.normpath(location[start:])


def _cleaned(location: str) -> str:
    return unquote(location.strip()).replace("\\", "/")


def _only_match(location: str, path: str, names: Iterable[str]) -> str:
    """The name that ends as `path` does, or that `path` ends in. The longer agreement wins."""
    wanted = _steps_backwards(path)
    by_agreement: dict[int, list[str]] = {}
    for name in names:
        steps = _steps_backwards(join_location("", name))
        length = min(len(steps), len(wanted))
        if length and steps[:length] == wanted[:length]:
            by_agreement.setdefault(length, []).append(name)
    best = by_agreement[max(by_agreement)] if by_agreement else [""]
    if len(best) > 1:
        raise SchemaError(
            f"The schema location {quoted(location)} is ambiguous: it could be "
            f"{spell_list(map(quoted, best), 'or')}.",
            Remedy("Supply the right one with {schemas}, under the location as written."),
        )
    return best[0]


def _steps_backwards(path: str) -> list[str]:
    return [step for step in reversed(path.split("/")) if step not in ("", ".", "..")]


def quoted(location: str) -> str:
    return f'"{truncate(location, LONGEST_LOCATION)}"'
