"""What the engine raises: a cause that is fit to show a user, and often a place and a remedy."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

from oxml_mcp.lazy import regex
from oxml_mcp.remedies import Remedy, Wording

_EXCERPT_RADIUS = 40
_LONGEST_FILE_NAME = 300
_MOST_LISTED = 12
# Controls, surrogates and non-characters would break a terminal or the JSON on the wire.
_UNPRINTABLE = regex("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class OxmlError(Exception):
    """The input is at fault. Any other exception is a fault of ours."""

    def __init__(self, cause: str, remedy: Remedy | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.remedy = remedy

    def message(self, wording: Wording) -> str:
        return wording.explain(self.cause, self.remedy)

    def __str__(self) -> str:
        return self.message(Wording())

    def __reduce__(self) -> tuple[Any, ...]:
        # Pickle would call __init__ with `args`, and subclasses have parameters of their own.
        return Exception.__new__, (type(self), *self.args), vars(self)


class ArgumentError(OxmlError):
    """An argument is missing, mistyped, unknown, or names something that does not exist."""


class LimitError(OxmlError):
    """The input or the work passes a limit. The message names the limit and its value."""


class SchemaError(OxmlError):
    """A schema is incorrect or incomplete, so no verdict can be given."""


class TransformError(OxmlError):
    """A value cannot be converted between XML and JSON."""


class EntityReferenceError(TransformError):
    """The JSON mapping expands no declared entity."""


class LocatedError(OxmlError):
    """A fault at `offset` in a text. `line` and `column` count from 1, in characters.

    `file` names the text when it is not the one that was asked about, as with an included file.
    """

    headline = "The text is wrong"
    #: Whether the text turned out to be in another format, such as JSON.
    is_other_format = False

    def __init__(
        self,
        cause: str,
        text: str,
        offset: int,
        file: str | None = None,
        *,
        remedy: Remedy | None = None,
    ) -> None:
        super().__init__(cause, remedy)
        self.file = file
        self.relocate(text, offset)

    def relocate(self, text: str, offset: int) -> None:
        self.offset = offset = min(offset, len(text))
        self.line, self.column = line_and_column(text, offset)
        self.excerpt = _excerpt(text, offset, self.column)

    def message(self, wording: Wording) -> str:
        place = f"line {self.line}, column {self.column}"
        if self.file:
            place += f" of {truncate(self.file, _LONGEST_FILE_NAME)}"
        return f"{self.headline} at {place}: {super().message(wording)}\n{self.excerpt}"


class NotWellFormedError(LocatedError):
    headline = "The document is not well-formed"


class UnavailableEntityError(LocatedError):
    """The document is well-formed, but part of its text is in a file that is never read."""

    headline = "The document's text is incomplete"


class EncodingError(LocatedError):
    # A slot is neither copied nor pickled, so an error that is kept does not keep the file.
    __slots__ = ("_data",)
    headline = "The document does not fit its encoding"

    @property
    def data(self) -> bytes | None:
        """The whole file, for a reader that decodes it in another way. A pipe is read only once."""
        return getattr(self, "_data", None)

    @data.setter
    def data(self, data: bytes) -> None:
        self._data = data


class ExpressionError(LocatedError):
    headline = "The XPath expression fails"
    #: The specification's name for an error in evaluation, such as "XPTY0004".
    code: str | None = None


def line_and_column(text: str, offset: int) -> tuple[int, int]:
    """Lines end as XML says: at LF, CR LF or a lone CR. A byte order mark takes no column."""
    breaks = text.count("\n", 0, offset) + text.count("\r", 0, offset)
    line = 1 + breaks - text.count("\r\n", 0, offset)
    line_start = max(text.rfind("\n", 0, offset), text.rfind("\r", 0, offset)) + 1
    if line == 1 and offset > 0 and text.startswith("\ufeff"):
        line_start = 1
    return line, offset - line_start + 1


def truncate(text: str, longest: int = 80) -> str:
    """A user's text made short and printable, to quote in a message."""
    short = text if len(text) <= longest else text[:longest] + "…"
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], short)


def format_list(items: Iterable[str], conjunction: str) -> str:
    """`a, b or c`, without repeats, and cut short when long."""
    distinct: Sequence[str] = list(dict.fromkeys(items))
    if len(distinct) > _MOST_LISTED + 1:
        distinct = [*distinct[:_MOST_LISTED], f"{len(distinct) - _MOST_LISTED} more"]
    if len(distinct) < 2:
        return "".join(distinct)
    return f"{', '.join(distinct[:-1])} {conjunction} {distinct[-1]}"


def list_some(items: Sequence[str], most: int) -> str:
    """`a, b and 3 more`, for a message."""
    more = f" and {len(items) - most} more" if items[most:] else ""
    return ", ".join(items[:most]) + more


def count_of(count: int, noun: str) -> str:
    """`1 node`, `1,200 nodes`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _excerpt(text: str, offset: int, column: int) -> str:
    before = text[offset - min(column - 1, _EXCERPT_RADIUS) : offset]
    after = re.split("[\r\n]", text[offset : offset + _EXCERPT_RADIUS], maxsplit=1)[0]
    before, after = (truncate(part.replace("\t", " ")) for part in (before, after))
    return f"  {before}{after}\n  {' ' * len(before)}^"
