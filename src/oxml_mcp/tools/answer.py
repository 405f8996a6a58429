"""A tool's answer, and the text and structured result that are made of it."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from oxml_mcp.operations import Documents, Json
from oxml_mcp.operations.paging import Page
from oxml_mcp.store import Selection
from oxml_mcp.store.errors import quote_names
from oxml_mcp.tools.paging import paging_note
from oxml_mcp.tools.wording import FOR_MODELS

#: Clients cut a longer error, and a caller who then went on at `offset` would miss a part.
ERROR_CHARACTERS = 10_000
_ERROR_ROOM = ERROR_CHARACTERS - 300  # the rest is for the note on paging
_MOST_SKIPPED = 100
_MOST_SKIPPED_IN_TEXT = 10


class Entry(NamedTuple):
    """One item of a list, in the structured result and in the text."""

    data: Any
    line: str


class Listing(NamedTuple):
    #: Its key in the structured result, and its noun in the text.
    key: str
    page: Page[Entry]
    #: Whether the caller raised `max_characters`. Then only an error's text is shortened.
    is_enlarged: bool = False


class Answer(NamedTuple):
    """`text` and `data` each stand alone. The listing and the call's hints are added to both."""

    text: str
    data: Json
    is_error: bool = False
    listing: Listing | None = None
    #: Follows the hints.
    note: str = ""

    def finished(self, hints: Sequence[str]) -> tuple[list[str], Json]:
        """The lines of the text, and the structured result."""
        text, data, notes = self.text, dict(self.data), [self.note]
        hint_lines = [f"Hint: {hint}" for hint in hints]
        key, page, is_enlarged = self.listing or Listing("", Page([], 0, 0))
        lines = [entry.line for entry in page.items]
        if self.is_error and sum(len(x) + 1 for x in (text, *lines, *hint_lines)) > _ERROR_ROOM:
            text, lines, hint_lines = _fitted(text, lines, hint_lines)
        if self.listing:
            in_text = page._replace(items=page.items[: len(lines)])
            page = page if is_enlarged else in_text
            data[key] = [entry.data for entry in page.items]
            data |= {"next_offset": page.next_offset} if page.next_offset else {}
            notes.append(paging_note(key, in_text))
        ending = filter(None, [" ".join(filter(None, notes))])
        return [text, *lines, *hint_lines, *ending], data | {"hints": hints} if hints else data

    def with_selection(self, selection: Documents | None) -> Answer:
        """Adds `document_count` and `skipped`. The answer is an error if nothing could be read."""
        if not isinstance(selection, Selection):
            return self
        data = {**self.data, "document_count": selection.document_count}
        if not (skipped := selection.skipped(FOR_MODELS)):
            return self._replace(data=data)
        data["skipped"] = skipped[:_MOST_SKIPPED]
        if skipped[_MOST_SKIPPED:]:
            data["skipped_count"] = len(skipped)
        lines = [
            f"Skipped {len(skipped)} of {len(selection.names)} documents:",
            *(f"  {_with_name(**entry)}" for entry in skipped[:_MOST_SKIPPED_IN_TEXT]),
        ]
        if skipped[_MOST_SKIPPED_IN_TEXT:]:
            lines.append(f"  and {len(skipped) - _MOST_SKIPPED_IN_TEXT} more.")
        if not selection.document_count:
            return self._replace(text="\n".join(lines), data=data, is_error=True, note="")
        return self._replace(text="\n".join([*lines, self.text]), data=data)


def verdict_on_many(selection: Selection, failure_count: int, quality: str) -> str:
    """`quality` is what the good documents are, such as "well-formed"."""
    count = selection.document_count
    if failure_count:
        others = count - failure_count
        return f"{failure_count} of {count} documents are not {quality}, and {others} are."
    return f"{'The other' if selection.errors else 'All'} {count} document(s) are {quality}."


def shortened(text: str, characters: int) -> str:
    """Leaves out the middle, since a message often ends with what to do."""
    if len(text) <= characters:
        return text
    half = (characters - len(" … ")) // 2
    return f"{text[:half]} … {text[-half:]}"


def _fitted(text: str, lines: list[str], hints: list[str]) -> tuple[str, list[str], list[str]]:
    """An error's heading, the leading lines of its list, and its hints, in the room that it has."""
    hints = [shortened("\n".join(hints), _ERROR_ROOM // 4)] if hints else []
    room = _ERROR_ROOM - sum(len(hint) + 1 for hint in hints)
    text = shortened(text, room // 2 if lines else room)
    room -= len(text)
    count = bisect(list(accumulate(len(line) + 1 for line in lines)), room)
    return text, lines[:count] or [shortened(line, room - 1) for line in lines[:1]], hints


def _with_name(document: str, message: str) -> str:
    return message if message.startswith(quote_names(document)) else f"{document}: {message}"
