"""The kinds of damage, one repair as a splice of the text, and the count of repairs for a hint."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from oxml_mcp.errors import truncate

_LONGEST_SUBJECT = 40
_LONGEST_NAME = 200


class Damage(Enum):
    """Each has what a hint counts, and what the repair did."""

    # These have one possible meaning.
    SURROGATE_PAIR = "surrogate pair(s) written as two references", "joined"
    CONTROL = "control character(s)", "removed"
    PAGE_BREAK = "vertical tab(s) or form feed(s)", "read as a space"
    NON_CHARACTER = "code(s) for no character", "read as U+FFFD"
    AMPERSAND = 'bare "&"', "read as text"
    HTML_ENTITY = "HTML entity reference(s)", "read as in HTML"
    DOCTYPE = "broken DOCTYPE that nothing depends on", "ignored"
    LABEL = "impossible encoding label", "read as UTF-8"
    LEADING_SPACE = "run of white space before the XML declaration", "ignored"
    FURTHER_DOCUMENT = "further document(s) after the first", "all are children of <documents>"
    # These are guessed at.
    CUT_OFF = "cut-off end", "the open elements were closed, and the last may be incomplete"
    CUT_CHARACTER = "cut-off character", "left out"
    UNCLOSED = "element(s) with no end tag", "closed"
    STRAY_END_TAG = "end tag(s) with no start tag", "left out"
    BRACKET = '"<" or "]]>" outside of markup', "read as text"
    ATTRIBUTE = "attribute(s) with a missing quote, value or space", "completed"
    DUPLICATE = "repeated attribute(s)", "the first was kept"
    PREFIX = "undeclared prefix(es)", "bound to urn:undeclared:PREFIX"
    ENTITY = "undeclared entity reference(s)", "read as text"
    COMMENT = 'comment(s) with "--" inside', "kept"
    DECLARATION = "misplaced or wrong declaration(s)", "left out"
    DEFAULTS = "DOCTYPE(s) that could not be kept", "left out, with any attribute defaults"
    OUTSIDE = "run(s) of text outside the root element", "left out"

    def __init__(self, counted: str, repair: str) -> None:
        self.counted, self.repair = counted, repair

    def describe(self, subject: str) -> str:
        """One fault, with its repair."""
        one = self.counted.replace("(s)", "").replace("(es)", "")
        return f"{one} ({subject}): {self.repair}." if subject else f"{one}: {self.repair}."


class Fix(NamedTuple):
    start: int
    end: int
    replacement: str
    #: None for a splice that only completes another repair.
    damage: Damage | None
    #: What to quote, if not the text that is replaced.
    subject: str = ""

    def quote(self, text: str) -> str:
        written = self.subject or text[self.start : min(self.end, self.start + 80)]
        return truncate(written.strip(" "), _LONGEST_SUBJECT)


def without_overlaps(fixes: Iterable[Fix]) -> list[Fix]:
    """In order. Insertions at one place keep their order, and come before a replacement there."""
    kept, done = [], 0
    for fix in sorted(fixes, key=lambda fix: (fix.start, fix.end > fix.start)):
        if fix.start >= done:
            kept.append(fix)
            done = fix.end
    return kept


def apply_fixes(text: str, fixes: Iterable[Fix], end: int) -> str:
    """The text up to `end`. What is removed leaves its line ends, so no line changes its number."""
    pieces: list[str] = []
    done = 0
    for start, stop, replacement, _, _ in fixes:
        pieces += (text[done:start], replacement)
        if not (old := text[start:stop]).isprintable():
            pieces.append("\n" * _line_ends(old))
        done = stop
    pieces.append(text[done:end])
    return "".join(pieces)


def original_offset(text: str, fixes: Iterable[Fix], offset: int) -> int:
    """Where an offset in what `apply_fixes` gave lies in `text`."""
    for start, end, replacement, _, _ in fixes:
        if offset < start:
            break
        length = len(replacement) + _line_ends(text[start:end])
        if offset < start + length:
            return start
        offset -= length - (end - start)
    return offset


def _line_ends(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")


class Tally:
    """How many repairs of each kind were made, and the first of each."""

    def __init__(self, earlier: Tally | None = None) -> None:
        self.counts: Counter[Damage] = Counter(earlier.counts if earlier else ())
        self.firsts: dict[Damage, tuple[int, str]] = dict(earlier.firsts if earlier else ())

    def add(self, damage: Damage, line: int, subject: str = "") -> None:
        self.counts[damage] += 1
        self.firsts.setdefault(damage, (line, subject))

    def hints(self, name: str | None) -> list[str]:
        if not self.counts:
            return []
        kinds = "; ".join(
            f"{count:,} {damage.counted} ({self._first(damage)}): {damage.repair}"
            for damage, count in self.counts.items()
        )
        where = f' in "{truncate(name, _LONGEST_NAME)}"' if name else ""
        return [f"Damaged XML was repaired as it was read{where}. {kinds}."]

    def _first(self, damage: Damage) -> str:
        line, subject = self.firsts[damage]
        place = f"{'first ' if self.counts[damage] > 1 else ''}at line {line:,}"
        return f"{place}, {subject}" if subject else place
