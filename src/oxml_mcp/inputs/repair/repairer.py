"""Finds the repairs for a text, whole or in pieces. A well-formed text gets none."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from operator import attrgetter

from oxml_mcp.document.decoding import declared_label, find_encoding
from oxml_mcp.document.doctype import xml_version
from oxml_mcp.document.sections import Place
from oxml_mcp.document.tokens import S
from oxml_mcp.errors import LocatedError, NotWellFormedError
from oxml_mcp.inputs.repair import characters
from oxml_mcp.inputs.repair.content import UNPARSED, Content
from oxml_mcp.inputs.repair.doctypes import Doctypes, find_end
from oxml_mcp.inputs.repair.fixes import Damage, Fix, Tally, apply_fixes, without_overlaps
from oxml_mcp.inputs.repair.tags import QNAME, Tags, unparsed_fixes
from oxml_mcp.limits import Limits

_OUTSIDE = re.compile(
    rf"[\x00-\x20]*+(?:(?P<mark>\ufeff)|(?P<declaration><\?xml{S}[^<>]*+>)"
    rf"|(?P<doctype><!(?i:DOCTYPE))|(?P<root><{QNAME})|(?!<!\[)<(?:{UNPARSED})|(?P<text><?[^<]++|<))"
)
_EQUALS = f"{S}*+={S}*+"
_SOUND_DECLARATION = re.compile(
    rf"""<\?xml{S}++version{_EQUALS}(["'])1\.[0-9]++\1"""
    rf"""(?:{S}++encoding{_EQUALS}(["'])[A-Za-z][\w.-]*+\2)?"""
    rf"""(?:{S}++standalone{_EQUALS}(["'])(?:yes|no)\3)?{S}*+\?>"""
)
_LEADING_SPACE = re.compile(f"\ufeff?({S}*+)")


class Repairer:
    """Without `guesses`, it makes only the repairs that have one possible meaning.

    It leaves any other fault in the text, for the reader to name.
    """

    def __init__(self, limits: Limits, tally: Tally, *, guesses: bool) -> None:
        self._tally, self._guesses = tally, guesses
        self._doctypes = Doctypes(limits, guesses=guesses)
        self._content: Content | Tags | None = None
        self._roots = 0
        self._label: str | None = None
        self._allows_controls = False
        #: Where the first root element begins, if that is in the current piece.
        self._first_root: int | None = None
        #: Where the current piece begins.
        self.place = Place()

    @property
    def has_root(self) -> bool:
        return self._roots > 0

    def resume(self, context: str, place: Place) -> None:
        """For a text that begins at `place`, after this prolog and these open tags."""
        self.find(f"{context}<", is_last=False)
        self.place = place

    def pieces(self, texts: Iterable[str], first: int, largest: int) -> Iterator[str]:
        """The repaired text. It begins with a piece of at least `first` characters."""
        held: list[str] = []
        size, wanted = 0, first
        for text in texts:
            held.append(text)
            size += len(text)
            if size >= wanted:
                repaired, rest = self.take("".join(held), is_last=False)
                held, size, wanted = [rest], len(rest), 2 * len(rest)
                yield repaired
                if size > largest:  # one token, which the reader refuses by its size
                    yield rest
        yield self.take("".join(held), is_last=True)[0]

    def take(self, text: str, *, is_last: bool) -> tuple[str, str]:
        """The repaired start of the text, and the rest, which needs what follows it."""
        try:
            fixes, end = self.find(text, is_last=is_last)
        except LocatedError as error:
            error.offset, error.line, error.column = self.place.after(text, error.offset)
            raise
        self.count(text, fixes)
        if not is_last:
            self.place = self.place.after(text, end)
        return apply_fixes(text, fixes, end), text[end:]

    def find(self, text: str, *, is_last: bool = True) -> tuple[list[Fix], int]:
        """The repairs in order, and how much of the text they cover."""
        # No tag holds a "<", so the last ">" before one is outside all tags.
        limit = len(text) if is_last else text.rfind(">", 0, max(text.rfind("<"), 0)) + 1
        fixes: list[Fix] = []
        self._first_root, done = None, 0
        while True:
            if not self._content:
                done = self._outside(text, done, limit, fixes, is_last=is_last)
            if not self._content:
                break
            done = self._inside(self._content, text, done, limit, fixes, is_last=is_last)
            if not self._content.has_ended:
                break
            self._content = None
        end = len(text) if is_last else done
        fixes += characters.forbidden_characters(text, end)
        if is_last and self._roots > 1 and not self._content:
            fixes.append(Fix(end, end, "</documents>", None))
        return without_overlaps(fixes), end

    def _inside(
        self,
        content: Content | Tags,
        text: str,
        start: int,
        limit: int,
        fixes: list[Fix],
        *,
        is_last: bool,
    ) -> int:
        if isinstance(content, Tags):
            content.base = self.place.offset
        scanned = content.scan(text, start, limit, is_last=is_last)
        fixes += scanned.fixes
        fixes += characters.references(
            text,
            start,
            scanned.end,
            scanned.unparsed,
            is_declared=lambda name, offset: self._doctypes.is_declared(name, text, offset),
            allows_controls=self._allows_controls,
            guesses=self._guesses,
        )
        return scanned.end

    def _outside(self, text: str, done: int, limit: int, fixes: list[Fix], *, is_last: bool) -> int:
        """Reads on to the next root element, or as far as it can."""
        while token := _OUTSIDE.match(text, done, limit):
            kind = token.lastgroup or ""
            start, end = token.span(kind)
            if kind == "root":
                fixes += self._root(text, start, token[kind][1:])
                return start
            if kind == "doctype":
                if (found := find_end(text, start, limit)) is None:
                    return start
                end, read = found, self._doctypes.further if self._roots else self._doctypes.first
                fixes += read(text, start, end)
            elif kind == "declaration":
                fixes += self._declaration(text, start, end)
            elif kind == "mark":
                fixes += [Fix(start, end, "", None)] if self.place.offset + start else []
            elif kind == "unparsed":
                fixes += unparsed_fixes(text[start - 1 : end], start - 1) if self._guesses else []
            elif kind == "unfinished":
                if is_last and self._guesses:
                    fixes.append(Fix(start - 1, limit, "", Damage.OUTSIDE))
                return start - 1
            elif self._guesses:
                fixes.append(Fix(start, end, "", Damage.OUTSIDE))
            elif self._roots > 1:  # within <documents>, the reader would accept it
                raise NotWellFormedError("text lies between the documents.", text, start)
            else:
                break
            done = end
        return limit

    def _root(self, text: str, start: int, name: str) -> Iterator[Fix]:
        self._content = Tags() if self._guesses else Content(name)
        self._roots += 1
        if self._roots == 1:
            self._first_root = start
            return
        if self._roots == 2:
            if self._first_root is None:
                cause = (
                    "a second document begins here, after a first that is too large to look past "
                    "in one pass. Split the file, or wrap all the parts in one root element."
                )
                raise NotWellFormedError(cause, text, start)
            yield Fix(self._first_root, self._first_root, "<documents>", None)
        yield Fix(start, start, "", Damage.FURTHER_DOCUMENT, f"<{name}>")

    def _declaration(self, text: str, start: int, end: int) -> Iterator[Fix]:
        declaration, space = text[start:end], _LEADING_SPACE.match(text)
        label = declared_label(declaration)
        if self._roots:
            if _codec(label) == _codec(self._label) or self._guesses:
                yield Fix(start, end, "", None)
        elif not self.place.offset and space and space.end() == start:
            self._label, self._allows_controls = label, xml_version(declaration) == "1.1"
            if space[1]:
                # Its lines go after the declaration, so that no other line changes its number.
                yield Fix(space.start(1), end, declaration, Damage.LEADING_SPACE, " ")
            elif self._guesses and not _SOUND_DECLARATION.fullmatch(declaration):
                encoding = f' encoding="{label}"' if label and find_encoding(label) else ""
                yield Fix(start, end, f'<?xml version="1.0"{encoding}?>', Damage.DECLARATION)
        elif self._guesses:
            yield Fix(start, end, "", Damage.DECLARATION)

    def count(self, text: str, fixes: list[Fix]) -> None:
        tally = self._tally
        for fix in filter(attrgetter("damage"), fixes):
            assert fix.damage
            if fix.damage in tally.counts:
                tally.counts[fix.damage] += 1
            else:
                tally.add(fix.damage, self.place.after(text, fix.start).line, fix.quote(text))


def _codec(label: str | None) -> str:
    encoding = find_encoding(label) if label else None
    return encoding.codec if encoding and not encoding.is_ascii else "utf-8"
