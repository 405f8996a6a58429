"""What an operation works on: one document, or a selection of a store's."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias, TypeVar

from oxml_mcp.document import Document
from oxml_mcp.document.decoding import Decoded
from oxml_mcp.store import Selection, Store

T = TypeVar("T")

LONGEST_LOCATION = 2048
_LOCATION = (
    r"\s*(?:[a-zA-Z][\w+.-]*:[/\\][^<\n]*|[.~]{0,2}[/\\][^<\n]+|[^<\n{\[]+\.[a-zA-Z]\w{1,9})\s*"
)


class Source(NamedTuple):
    """A document as far as the host has read it. With only a name, it is in the store."""

    name: str | None = None
    text: str | None = None
    tree: Document | None = None
    #: The bytes and their encoding, if the text came from bytes.
    saved: Decoded | None = None


#: An error in a `Source` is raised. In a `Selection` it is recorded, and the others go on.
Documents: TypeAlias = Source | Selection


def looks_like_location(text: str) -> bool:
    """Whether a path or URL was given in place of a text."""
    return len(text) <= LONGEST_LOCATION and "<" not in text and bool(re.fullmatch(_LOCATION, text))


def selection_of(store: Store, names: Iterable[str] = ()) -> Selection:
    """For names that need no globbing."""
    selection = Selection(store, [])
    selection.names = list(names)
    return selection


def each(documents: Documents, read: Callable[[Source], T]) -> Iterator[T]:
    """What `read` makes of each document, one at a time."""
    if isinstance(documents, Source):
        return iter([read(documents)])
    return (value for _, value in documents.each(lambda name: read(Source(name))))
