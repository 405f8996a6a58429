"""The input of the DTD reader: a stack of open parameter entities, and declarations cut from it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from oxml_mcp.document.characters import FORBIDDEN, forbidden_character
from oxml_mcp.document.external import File, Place
from oxml_mcp.document.tokens import S, normalize_line_ends
from oxml_mcp.errors import NotWellFormedError, truncate
from oxml_mcp.lazy import regex

# In a declaration's text these mark where a parameter entity begins and ends. No document may
# contain them. They count as white space, which XML adds at the same places (section 4.4.8).
ENTITY_START, ENTITY_END = "\ufffe", "\uffff"
GAP_CHARACTERS = f" \t\r\n{ENTITY_START}{ENTITY_END}"
GAP = f"[{GAP_CHARACTERS}]"
# Loose, as patterns with XML's own name classes are slow to compile. The reader checks each name.
WORD = f"""[^{GAP_CHARACTERS}()|,?*+"'<>%;&#\\[\\]]++"""

_EQUALS = f"{S}*+={S}*+"
# [77] TextDecl
_TEXT_DECLARATION = regex(
    rf"""<\?xml(?:{S}++version{_EQUALS}(["'])(?P<version>1\.[0-9]++)\1)?"""
    rf"""{S}++encoding{_EQUALS}(["'])[A-Za-z][A-Za-z0-9._-]*+\3{S}*+\?>"""
)
_ANY_DECLARATION = regex(rf"<\?xml(?:{S}|\?)")
_NEXT_WORD = regex(f"{GAP}*+({WORD}|.?)", re.DOTALL)


@dataclass(slots=True, eq=False, repr=False)
class Input:
    """The internal subset, the external subset, or a parameter entity that is being read."""

    text: str
    position: int
    #: Relative locations are taken from here.
    base: File
    #: Whether this is, or was opened from, an external file, where more syntax is allowed.
    in_external_file: bool = False
    entity: str | None = None
    file: str | None = None
    #: For an internal entity, which has no lines of its own: where it is referred to.
    reference: Place | None = None
    #: False if it was opened inside a declaration.
    holds_whole_declarations: bool = True

    def place(self, offset: int) -> Place:
        return self.reference or Place(self.file, self.text, offset)


def open_file(file: File, xml_version: str) -> Input:
    """An external entity, with its line ends normalised, positioned after its text declaration."""
    text = normalize_line_ends(file.text)
    start = int(text.startswith("\ufeff"))
    opened = Input(text, start, file.as_base(), in_external_file=True, file=file.name)
    check_characters(opened)
    if _ANY_DECLARATION.match(text, start):
        declaration = _TEXT_DECLARATION.match(text, start)
        if not declaration:
            raise opened.place(start).malformed(
                "the declaration of an external entity must give the encoding, and cannot give "
                '"standalone". Write <?xml version="1.0" encoding="UTF-8"?>, or remove it.'
            )
        if declaration["version"] == "1.1" != xml_version:
            raise opened.place(start).malformed("an XML 1.0 document cannot use an XML 1.1 entity.")
        opened.position = declaration.end()
    return opened


def check_characters(source: Input) -> None:
    if found := FORBIDDEN.search(source.text, source.position):
        raise source.place(found.start()).malformed(forbidden_character(found[0]))


class Declaration:
    """A cursor in one declaration's text, which has its parameter entities replaced."""

    __slots__ = ("base", "missing_entity", "place", "position", "source", "text")

    def __init__(self, text: str, position: int, source: Input, start: int, base: File) -> None:
        self.text = text
        self.source = source
        self.place = source.place(start)
        self.base = base
        self.position = position
        self.missing_entity: str | None = None

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self.text, self.position)
        if match:
            self.position = match.end()
        return match

    def take_all(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        while match := self.take(pattern):
            yield match

    def expect(self, pattern: re.Pattern[str], wanted: str) -> re.Match[str]:
        if match := self.take(pattern):
            return match
        raise self.unexpected(wanted)

    def unexpected(self, wanted: str) -> NotWellFormedError:
        word = _NEXT_WORD.match(self.text, self.position)
        assert word  # it may be empty
        self.position = word.start(1)
        found = f'"{truncate(word[1])}"' if word[1] else "nothing"
        return self.malformed(f"this declaration needs {wanted} where it has {found}.")

    def malformed(self, cause: str) -> NotWellFormedError:
        """At the cursor, or at the parameter entity that comes first."""
        if self.missing_entity:
            cause += f" The parameter entity %{truncate(self.missing_entity)}; is not declared."
        before = re.split(f"[{ENTITY_START}{ENTITY_END}]", self.text[: self.position])[0]
        return self.source.place(self.place.offset + len(before)).malformed(cause)
