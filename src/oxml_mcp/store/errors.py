"""The errors of reading a document by its name."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from oxml_mcp.errors import ArgumentError, LimitError, OxmlError, list_some, truncate
from oxml_mcp.limits import format_size

LONGEST_NAME = 300
_MOST_NAMED = 5


def quote_names(*names: str) -> str:
    return ", ".join(f'"{truncate(name, LONGEST_NAME)}"' for name in names)


class UnknownNameError(ArgumentError):
    """No document has this name, or matches this glob."""

    def __init__(
        self,
        name: str,
        near: Iterable[str] = (),
        *,
        is_glob: bool = False,
        notes: Iterable[str] = (),
    ) -> None:
        self.name, self.near = name, list(near)
        verb = "matches" if is_glob else "is named"
        close = f" Close names: {quote_names(*self.near)}." if self.near else ""
        close += "".join(f" {note}" for note in notes)
        super().__init__(f"No listed file {verb} {quote_names(name)}.{close}")


class UnreadableError(OxmlError):
    """The file exists, but cannot be opened or unpacked."""


def unreadable(name: str, error: OSError) -> UnreadableError:
    cause = error.strerror or type(error).__name__
    return UnreadableError(f"{quote_names(name)} cannot be read: {cause}.")


class UnreadableName(str):
    """An unreadable file that a folder or glob covers. It stays selected, to be reported."""

    cause = ""

    def because(self, cause: str) -> UnreadableName:
        self.cause = cause
        return self


def passed_over(names: Iterable[str], what: str = "Hidden folders and files") -> list[str]:
    """The hint, if any, for what a folder or a glob did not take."""
    left = sorted(set(names), key=lambda name: (name.count("/"), name))
    listed = list_some(list(map(quote_names, left)), _MOST_NAMED)
    return [f"{what} were passed over: {listed}."] if left else []


class ArchiveError(UnreadableError):
    """A zip archive or a PDF was named where one document is needed."""

    def __init__(self, name: str, members: Sequence[str], *, is_pdf: bool = False) -> None:
        self.name, self.members = name, members
        some = quote_names(*members[:5]) + (", …" if members[5:] else "")
        what, parts = ("a PDF", "attachments") if is_pdf else ("a zip archive", "members")
        if some:
            advice = f"Name one of its {len(members)} XML {parts}: {some}."
        elif is_pdf:
            advice = (
                "It has no XML attachment, as an e-invoice would. "
                "For the text of its pages, use a PDF reader such as pdftotext."
            )
        else:
            advice = "It has no XML."
        super().__init__(f"{quote_names(name)} is {what}. {advice}")


class TooLargeError(LimitError):
    """The content passes the limit for a file that is held whole."""

    def __init__(self, name: str, limit: int) -> None:
        super().__init__(
            f"{quote_names(name)} is larger than the limit of {format_size(limit)} for a file "
            "(--max-document-mib)."
        )
