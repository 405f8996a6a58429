"""Splits a text of any size into small, well-formed documents for the ordinary reader.

A section is the prolog, the start tags of the elements that are open where it begins, a run of the
text, and end tags for what is still open. So the reader's limits and messages hold unchanged, and
a node sees the names and attributes of its ancestors. A run always ends just before a start tag.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, Generic, NamedTuple, TypeVar
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.tokens import CDATA, COMMENT, INSTRUCTION, LITERAL, NAME, TAG_NAME
from oxml_mcp.document.tree import Document
from oxml_mcp.errors import LimitError, LocatedError, OxmlError, line_and_column, truncate
from oxml_mcp.lazy import Record, regex
from oxml_mcp.limits import ELEMENT_DEPTH, KIB, format_size

T = TypeVar("T")

SECTION_CHARACTERS = 128 * KIB  # its tree stays in the processor's cache
_RUN_PER_CONTEXT = 8  # so that what every section repeats is a small part of the work
_EXCERPT_CHARACTERS = 100

_TOKEN = regex(
    rf"""<(?:/(?P<end>{NAME})[^<>]*+>"""
    rf"""|(?P<start>(?![!?]){NAME})[^<>"']*+(?:(?:"[^"<]*+"|'[^'<]*+')[^<>"']*+)*+>"""
    rf"""|{COMMENT[1:]}|{INSTRUCTION[1:]}|{CDATA[1:]}"""
    rf"""|(?P<declaration>![A-Z](?:[^<>\["']++|{LITERAL})*+[>\[])|(?P<unfinished>))""",
    re.DOTALL,
)
_PLACE_IN_CAUSE = regex(r"\bline (\d+), column (\d+)")


class Place(NamedTuple):
    offset: int = 0
    line: int = 1
    column: int = 1

    def after(self, text: str, length: int) -> Place:
        if text.find("\r", 0, length) < 0:  # which saves counting those
            line, column = 1 + text.count("\n", 0, length), length - text.rfind("\n", 0, length)
        else:
            line, column = line_and_column(text, length)
        column += self.column - 1 if line == 1 else 0
        return Place(self.offset + length, self.line + line - 1, column)


class StartTag(NamedTuple):
    name: str
    text: str
    place: Place


def enclosed(prolog: str, tags: Iterable[StartTag]) -> str:
    """A document of these elements alone, each inside the one before."""
    tags = list(tags)
    return prolog + "".join(tag.text for tag in tags) + _end_tags(tags)


def _end_tags(tags: list[StartTag]) -> str:
    return "".join(f"</{tag.name}>" for tag in reversed(tags))


class Section(Record):
    #: Empty in the first section, whose run begins with it.
    prolog: str
    reopened: list[StartTag]
    run: str
    place: Place
    still_open: list[StartTag]

    @classmethod
    def whole(cls, text: str) -> Section:
        return cls("", [], text, Place(), [])

    def text(self) -> str:
        tags = (tag.text for tag in self.reopened)
        return "".join([self.prolog, *tags, self.run, _end_tags(self.still_open)])

    def repeated(self, document: Document) -> list[Element]:
        """The nodes of this section's tree that an earlier section had too. Ancestors are last."""
        if not self.reopened:
            return []
        top = list(document.top)
        nodes = [document.top, *top[: top.index(document.root) + 1]]
        for _ in self.reopened[1:]:
            nodes.append(nodes[-1][0])
        return nodes

    def place_in_file(self, offset: int) -> Place:
        """Where an offset in `text()` lies in the whole text."""
        parts = [(self.prolog, Place()), *((tag.text, tag.place) for tag in self.reopened)]
        for text, place in parts:
            if offset < len(text):
                return place.after(text, offset)
            offset -= len(text)
        return self.place.after(self.run, min(offset, len(self.run)))


class RecordTooLargeError(LimitError):
    """An element that may not be split is past the limit."""


class Splitter(Generic[T]):
    """Gives each section with `read(section.text())`, which must refuse what is not well-formed.

    `splittable(prolog, tags)` says how many of these nested elements, from the outermost, may be
    split over sections. The others are records, and each lies whole in one section.
    """

    def __init__(
        self,
        pieces: Iterable[str],
        read: Callable[[str], T],
        largest: int,
        splittable: Callable[[str, list[StartTag]], int] | None = None,
    ) -> None:
        self._pieces, self._read, self._largest = iter(pieces), read, largest
        self._splittable = splittable
        self._prolog = ""
        self._open: list[StartTag] = []
        self._buffer, self._place = "", Place()
        self._before = ""  # the text just before the buffer, for an error's excerpt
        self._record: StartTag | None = None  # the one that the buffer cannot be cut inside
        self._may_guess = True

    def __iter__(self) -> Iterator[tuple[Section, T]]:
        wanted = self._run_characters()
        while self._fill(wanted):
            found = self._guessed(wanted) or self._scanned(wanted)
            if found:
                yield found
                self._advance(found[0])
                wanted = self._run_characters()
            elif wanted < self._largest:
                wanted = min(2 * wanted, self._largest)
            else:
                raise self._too_large()
        yield self._parsed(len(self._buffer), [])

    def take_rest(self) -> tuple[str, Place, Iterator[str]]:
        """The prolog and open tags, and the place and the text of what no section has had yet."""
        context = self._prolog + "".join(tag.text for tag in self._open)
        return context, self._place, chain([self._buffer], self._pieces)

    def go_on_with(self, pieces: Iterable[str]) -> None:
        """Replaces the unread text with `pieces`. Iterating again continues with them."""
        self._pieces, self._buffer = iter(pieces), ""
        self._record, self._may_guess = None, True

    def _too_large(self) -> LimitError:
        limit = f"the limit of {format_size(self._largest)} for what is held at once"
        excess = f"is larger than {limit} (--max-document-mib)."
        if record := self._record:
            element = f"<{truncate(record.name)}> at line {record.place.line:,}"
            return RecordTooLargeError(f"the element {element} is needed whole, and {excess}")
        return LimitError(f"A text, comment or tag from line {self._place.line:,} on {excess}")

    def _run_characters(self) -> int:
        context = len(self._prolog) + sum(len(tag.text) for tag in self._open)
        size = 2 * SECTION_CHARACTERS if "<!DOCTYPE" in self._prolog else SECTION_CHARACTERS
        return min(max(size, _RUN_PER_CONTEXT * context), self._largest)

    def _fill(self, wanted: int) -> bool:
        """False once the rest of the text is in the buffer, and is no more than `wanted`."""
        parts, size = [self._buffer], len(self._buffer)
        while size <= wanted and (piece := next(self._pieces, None)) is not None:
            parts.append(piece)
            size += len(piece)
        self._buffer = "".join(parts)
        return size > wanted

    def _advance(self, section: Section) -> None:
        run = section.run
        if not self._open:
            self._prolog = run[: section.still_open[0].place.offset]
        self._open, self._record = section.still_open, None
        self._buffer, self._place = self._buffer[len(run) :], self._place.after(run, len(run))
        self._before = (self._before + run[-_EXCERPT_CHARACTERS:])[-_EXCERPT_CHARACTERS:]

    def _guessed(self, end: int) -> tuple[Section, T] | None:
        """A fast path: assumes that the last tag named as the first is a sibling, and cuts there.

        If their parent has no end tag before that and the section parses, the guess was right.
        """
        first = TAG_NAME.match(self._buffer)
        if not (self._may_guess and self._open and first):
            return None
        opening, cut = first[0], end
        while (cut := self._buffer.rfind(opening, end // 2, cut)) > 0:
            if self._buffer[cut + len(opening)] in SPACE + "/>":
                break
        if cut < 0 or self._has_end_tag(self._open[-1].name, cut):
            return None
        section = Section(self._prolog, self._open, self._buffer[:cut], self._place, self._open)
        try:
            return section, self._read(section.text())
        except OxmlError:
            self._may_guess = False
            return None

    def _has_end_tag(self, name: str, end: int) -> bool:
        start = self._buffer.find(f"</{name}", 0, end)
        pattern = re.compile(f"</{re.escape(name)}[{SPACE}>]")
        return start >= 0 and bool(pattern.search(self._buffer, start, end))

    def _scanned(self, end: int) -> tuple[Section, T] | None:
        """Follows the tags to find where a cut is allowed. None if there is no such place yet."""
        if self._record and not self._has_end_tag(self._record.name, end):
            return None
        tags = self._tags_down_to_last(end)
        if tags is None:
            self._fill(end + _EXCERPT_CHARACTERS)
            self._parsed(len(self._buffer), [])  # which raises, at the first fault
            return None
        if not tags:
            return None
        prolog = self._prolog if self._open else self._buffer[: tags[0].place.offset]
        ancestors = tags[:-1]
        # An include's fallback means nothing apart from it.
        depth = next((i for i, tag in enumerate(ancestors) if _is_include(tag)), len(ancestors))
        if self._splittable and depth:
            depth = self._splittable(prolog, ancestors[:depth])
        cuts = [
            (index, tag.place.offset - self._place.offset)
            for index, tag in enumerate(tags[: depth + 1])
            if index and tag.place.offset > self._place.offset
        ]
        if not cuts:
            self._record = tags[depth] if depth < len(ancestors) else None
            return None
        # The shallowest cut that is late enough, since the next guess depends on it.
        index, cut = next((each for each in cuts if each[1] >= end // 2), cuts[-1])
        return self._parsed(cut, tags[:index])

    def _tags_down_to_last(self, end: int) -> list[StartTag] | None:
        """The last start tag before `end`, after those of its ancestors. None for a broken text."""
        buffer, is_in_root = self._buffer, bool(self._open)
        if not is_in_root and buffer[:end].lstrip(SPACE)[:1] not in ("", "<"):
            return None
        # Linked lists of (tag or match, name, parent, depth), which cost nothing to remember.
        stack: Any = None
        last: Any = None
        for depth, tag in enumerate(self._open, 1):
            stack = (tag, tag.name, stack, depth)
        for token in _TOKEN.finditer(buffer, 0, end):
            kind = token.lastgroup
            if kind == "start":
                depth = stack[3] + 1 if stack else 1
                # Freeing a much longer list would overflow WebAssembly's stack.
                if depth > ELEMENT_DEPTH or (stack is None and is_in_root):
                    return None
                last, is_in_root = (token, token["start"], stack, depth), True
                if buffer[token.end() - 2] != "/":
                    stack = last
            elif kind == "end":
                if stack is None or stack[1] != token["end"]:
                    return None
                stack = stack[2]
            elif kind == "unfinished":
                may_hold_tags = not is_in_root and buffer.startswith("!", token.end())
                if not may_hold_tags and buffer.find("<", token.end(), end) >= 0:
                    return None
                break
        path = []
        while last:
            path.append(last[0])
            last = last[2]
        return list(self._placed(reversed(path)))

    def _placed(self, path: Iterable[StartTag | re.Match[str]]) -> Iterator[StartTag]:
        place, start = self._place, 0
        for found in path:
            if isinstance(found, StartTag):
                yield found
            else:
                between, start = self._buffer[start : found.start()], found.start()
                place = place.after(between, len(between))
                yield StartTag(found["start"], found[0], place)

    def _parsed(self, cut: int, still_open: list[StartTag]) -> tuple[Section, T]:
        section = Section(self._prolog, self._open, self._buffer[:cut], self._place, still_open)
        text = section.text()
        try:
            return section, self._read(text)
        except LocatedError as error:
            if not error.file:
                self._relocate(error, section, text)
            raise

    def _relocate(self, error: LocatedError, section: Section, text: str) -> None:
        """Gives an error the places that it would have in the whole text."""

        def in_file(written: re.Match[str]) -> str:
            place = section.place_in_file(_offset_of(text, int(written[1]), int(written[2])))
            return f"line {place.line}, column {place.column}"

        error.cause = _PLACE_IN_CAUSE.sub(in_file, error.cause)
        error.offset, error.line, error.column = section.place_in_file(error.offset)
        if (in_buffer := error.offset - self._place.offset) >= 0:
            self._fill(in_buffer + _EXCERPT_CHARACTERS)
            around = self._before + self._buffer
            error.excerpt = LocatedError("", around, len(self._before) + in_buffer).excerpt


def _is_include(tag: StartTag) -> bool:
    return tag.name.rpartition(":")[2] == "include" and (":" in tag.name or "XInclude" in tag.text)


def _offset_of(text: str, line: int, column: int) -> int:
    earlier_lines = re.match(rf"(?:[^\r\n]*+(?:\r\n?+|\n)){{{line - 1}}}+", text)
    return (earlier_lines.end() if earlier_lines else 0) + column - 1
