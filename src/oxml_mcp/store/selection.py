"""Many documents for one question. One that cannot be read does not stop the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from typing import TypeVar

from oxml_mcp.errors import LocatedError, OxmlError
from oxml_mcp.remedies import Wording
from oxml_mcp.store.base import Store
from oxml_mcp.store.errors import unreadable

T = TypeVar("T")


class Selection:
    def __init__(self, store: Store, patterns: Iterable[str], *, sheets: bool = True) -> None:
        """Raises UnknownNameError for a name or a glob that stands for nothing."""
        self.store = store
        self.names = store.select(patterns, sheets=sheets)
        #: Why each skipped document could not be read.
        self.errors: dict[str, OxmlError] = {}

    @property
    def document_count(self) -> int:
        """Of those that were not skipped."""
        return len(self.names) - len(self.errors)

    def each(self, read: Callable[[str], T]) -> Iterator[tuple[str, T]]:
        """Each name with `read(name)`, one at a time. A name is skipped if that fails."""
        for name in self.names:
            try:
                yield name, read(name)
            except (OxmlError, OSError) as error:
                self.skip(name, error)

    def skip(self, name: str, error: OxmlError | OSError) -> None:
        # A copy has no traceback, whose frames would keep the document in memory.
        self.errors[name] = copy(error) if isinstance(error, OxmlError) else unreadable(name, error)

    def skipped(self, wording: Wording) -> list[dict[str, str]]:
        return [
            {"document": name, "message": one_line(self.errors[name], wording)}
            for name in sorted(self.errors)
        ]


def one_line(error: OxmlError, wording: Wording) -> str:
    """The message without its excerpt."""
    message = error.message(wording)
    return (
        message.removesuffix(f"\n{error.excerpt}") if isinstance(error, LocatedError) else message
    )
