"""The reader's side of other files: what it asks a resolver for, and what it got.

`resolver.py` has the rule for what can be reached.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, Literal, NamedTuple, Protocol, Self
from xml.etree.ElementTree import Element

from oxml_mcp.document.locations import is_url, join_location, quoted
from oxml_mcp.errors import ArgumentError, NotWellFormedError, truncate
from oxml_mcp.lru import Lru
from oxml_mcp.remedies import Remedy

#: Why a file was not read.
NO_SUCH_FILE = "there is no such file"
NOT_LISTED = "it is hidden or not XML"
NO_FOLDER_GIVEN = "it is in no folder that may be read"
OUTSIDE_FOLDER = "it is outside the document's folder"

_MOST_NAMED, _MOST_DTD_FILES_NAMED = 10, 3


class File(NamedTuple):
    #: A listed name, or the key under which the text was supplied. Empty for an unnamed text.
    name: str
    text: str
    #: Only a reference that is written in a listed file may lead to another listed file.
    listed: bool = False

    def as_base(self) -> File:
        """Without the text, which a reference has no need to keep alive."""
        return File(self.name, "", self.listed)


class Reference(NamedTuple):
    #: A system identifier or an `href`.
    location: str
    #: The file that it is written in.
    base: File
    #: "dtd" is an external subset or a parameter entity, and "entity" a general one.
    #: "module" is a part of a schema, rule set or stylesheet, and "data" a file that those read.
    kind: Literal["dtd", "entity", "xinclude", "module", "data"]
    public_id: str | None = None
    #: Of a text file, which cannot declare its own.
    encoding: str | None = None


class Unread(NamedTuple):
    """A file that the document refers to and that is not part of its tree."""

    kind: Literal["dtd", "xinclude"]
    location: str
    #: The `xi:include` that stays in the tree, or the parent of a fallback. None for a DTD.
    node: Element | None = None
    #: Why, if the cause is not that the file is out of reach.
    reason: str = ""


class Place(NamedTuple):
    #: None for the document itself.
    file: str | None
    text: str
    offset: int

    def malformed(self, cause: str) -> NotWellFormedError:
        return NotWellFormedError(cause, self.text, self.offset, self.file)


class Finder(Protocol):
    """What the reader needs of a `resolver.Resolver`, which itself reads catalogs."""

    supplied: dict[str, File]
    cache: Lru[Hashable, Any]
    validating: bool
    external_subset: File | None

    def base(self, name: str | None) -> File: ...
    def reaches_any(self, base: File) -> bool: ...
    def find(self, reference: Reference) -> File | None: ...
    def why_unread(self, reference: Reference) -> str: ...
    def for_document(self, name: str | None) -> Self: ...
    def for_file(self, file: File) -> Self: ...
    def for_reading(self) -> Self: ...


#: Every answer that a resolver gave while something was read.
Lookups = dict[Reference, File | None]


def look_up(reference: Reference, resolver: Finder | None, lookups: Lookups) -> File | None:
    if reference not in lookups:
        lookups[reference] = resolver.find(reference) if resolver else None
    return lookups[reference]


def still_hold(lookups: Lookups, resolver: Finder | None) -> bool:
    return all(look_up(reference, resolver, {}) == file for reference, file in lookups.items())


def drawn_in(lookups: Lookups, resolver: Finder) -> list[str]:
    """The hint, if any, that names the files which were read although the caller named none."""
    given = {file.name for file in resolver.supplied.values()}
    is_dtd = {
        file.name: reference.kind == "dtd"
        for reference, file in lookups.items()
        if file and file.listed and file.name not in given
    }
    named = [name for name in is_dtd if not is_dtd[name]][:_MOST_NAMED]
    named += [name for name in is_dtd if is_dtd[name]][:_MOST_DTD_FILES_NAMED]
    more = f" and {len(is_dtd) - len(named)} more" if len(named) < len(is_dtd) else ""
    names = ", ".join(map(quoted, named))
    return [f"These files were drawn in and read: {names}{more}."] if named else []


def refuse_shared_guess(lookups: Lookups) -> None:
    """A text supplied as "intro.xml" may stand for "a/intro.xml" or "b/intro.xml", not both."""
    paths: dict[File, str] = {}
    for reference, file in lookups.items():
        if not file or file.listed or reference.kind == "dtd":
            continue
        path = join_location(reference.base.name, reference.location).replace("../", "")
        if is_url(path) or path.rpartition("/")[2] != file.name.rpartition("/")[2]:
            continue
        if (other := paths.setdefault(file, path)) != path:
            raise ArgumentError(
                f'Both "{truncate(other)}" and "{truncate(path)}" would be read from '
                f'"{truncate(file.name)}".',
                Remedy("In {schemas}, give each file under its own path."),
            )
