"""What validating many documents, editing and comparing give."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from oxml_mcp.diff import Change, headline
from oxml_mcp.edit import Draft
from oxml_mcp.library.reading import Xml
from oxml_mcp.validation.report import Report


class Checked(dict[str, Any]):
    """True if every document is well-formed."""

    def __bool__(self) -> bool:
        return bool(self["well_formed"])


@dataclass(frozen=True)
class Reports(Mapping[str, Report]):
    """True if every document is valid."""

    #: By name, for each document that got a verdict.
    reports: dict[str, Report]
    #: `{document, message}` for each one that did not.
    skipped: list[dict[str, str]]
    #: On the choice of files. Each report has its own too.
    hints: list[str]

    @property
    def failures(self) -> dict[str, Report]:
        return {name: report for name, report in self.reports.items() if not report.valid}

    @property
    def valid(self) -> bool:
        return not self.failures and not self.skipped

    def __bool__(self) -> bool:
        return self.valid

    def __getitem__(self, name: str) -> Report:
        return self.reports[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.reports)

    def __len__(self) -> int:
        return len(self.reports)


class Edited(Xml):
    """One document after its edits. True if they changed it."""

    def __init__(self, draft: Draft, hints: list[str]) -> None:
        self._draft = draft
        self.xml = draft.text
        #: The number of nodes that were edited.
        self.changes = draft.changes
        self.hints = hints

    def __bool__(self) -> bool:
        return self._draft.is_changed

    def __str__(self) -> str:
        return self.xml

    @cached_property
    def patch(self) -> str:
        return self._draft.patch()

    def to_bytes(self) -> bytes:
        """In the encoding and with the mark that it was read with, or else as it declares."""
        return self._draft.encoded()

    __bytes__ = to_bytes


@dataclass(frozen=True)
class EditedCollection(Mapping[str, Edited]):
    #: Those that changed, by name.
    documents: dict[str, Edited]
    changes: int
    hints: list[str]

    @property
    def patch(self) -> str:
        return "".join(edited.patch for edited in self.documents.values())

    def __getitem__(self, name: str) -> Edited:
        return self.documents[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.documents)

    def __len__(self) -> int:
        return len(self.documents)


@dataclass(frozen=True)
class Diff(Sequence[Change]):
    """True if there are changes."""

    changes: list[Change]
    hints: list[str]

    @property
    def equal(self) -> bool:
        return not self.changes

    def __getitem__(self, index: Any) -> Any:
        return self.changes[index]

    def __len__(self) -> int:
        return len(self.changes)

    def __str__(self) -> str:
        return "\n".join([headline(len(self.changes)), *(each.summary for each in self.changes)])
