"""A broken validity constraint, and wording that several rules share."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from oxml_mcp.document import Document
from oxml_mcp.document.external import Place
from oxml_mcp.document.nodes import Node
from oxml_mcp.document.paths import Paths
from oxml_mcp.errors import line_and_column, truncate

_MOST_CHOICES = 12


@dataclass(frozen=True, slots=True)
class Violation:
    """Its place is worked out when asked for, so that a page of them costs only its own."""

    #: A node, or a place in the DTD or at an entity reference.
    subject: Node | Place
    message: str
    _document: Document
    _paths: Paths

    @property
    def node(self) -> Node | None:
        return None if isinstance(self.subject, Place) else self.subject

    @property
    def path(self) -> str:
        return "/" if isinstance(self.subject, Place) else self._paths.path(self.subject)

    @property
    def file(self) -> str | None:
        """None for the document itself."""
        if isinstance(self.subject, Place):
            return self.subject.file
        return self._document.positions.file(self.subject)

    @property
    def line(self) -> int:
        if isinstance(self.subject, Place):
            return line_and_column(self.subject.text, self.subject.offset)[0]
        return self._document.positions.line(self.subject)

    @property
    def column(self) -> int:
        if isinstance(self.subject, Place):
            return line_and_column(self.subject.text, self.subject.offset)[1]
        return self._document.positions.column(self.subject)


def tag(name: str) -> str:
    return f"<{truncate(name)}>"


def quoted(text: str) -> str:
    return f'"{truncate(text)}"'


def one_of(choices: Iterable[str], count: int) -> str:
    *others, last = islice(choices, _MOST_CHOICES + 1)
    if count > _MOST_CHOICES + 1:
        last = f"{count - _MOST_CHOICES} others"
    return f"{', '.join(others)} or {last}" if others else last
