"""The tokens of the compact syntax."""

from __future__ import annotations

import re
from bisect import bisect_right
from typing import NamedTuple

from oxml_mcp.document.characters import FORBIDDEN, NCNAME, words
from oxml_mcp.document.positions import line_starts
from oxml_mcp.document.resolver import File
from oxml_mcp.document.tokens import normalize_line_ends
from oxml_mcp.errors import LocatedError, SchemaError, truncate
from oxml_mcp.validation.errors import IncorrectSchemaError
from oxml_mcp.validation.relaxng.source import label_of

KEYWORDS = frozenset(
    words(
        """attribute default datatypes div element empty external grammar include inherit list
        mixed namespace notAllowed parent start string text token"""
    )
)
_ESCAPE = re.compile(r"\\x++\{([0-9A-Fa-f]++)\}")
# An escaped line end does not end a comment or a literal, so it waits as a character XML forbids.
_HIDDEN = {"\n": "\x01", "\r": "\x02"}
_REVEALED = {ord(hidden): character for character, hidden in _HIDDEN.items()}
_NAME = NCNAME.pattern
_TOKEN = re.compile(
    r"(?:[ \t\n\x01\x02]++|#[^\n]*+)*+(?:"
    r"""(?P<literal>"{3}.*?"{3}|'{3}.*?'{3}|"[^"\n]*+"|'[^'\n]*+')"""
    rf"|(?P<name>\\?{_NAME}(?::(?:\*|{_NAME}))?)"
    r"|(?P<symbol>[|&]=|>>|[-=,&|?*+~(){}\[\]])|(?P<end>\Z)|(?P<other>.))",
    re.DOTALL,
)


class Token(NamedTuple):
    #: A keyword or a symbol itself, or else identifier, prefixed, wildcard, literal or end.
    kind: str
    text: str
    offset: int


class Tokens:
    def __init__(self, file: File) -> None:
        self._file = file
        self._text = normalize_line_ends(file.text.removeprefix("\ufeff"))
        self._check_characters(self._text, 0)
        self._text = _ESCAPE.sub(self._unescape, self._text)
        self._line_starts = line_starts(self._text)
        #: In reverse order.
        self._rest = [*map(self._token, _TOKEN.finditer(self._text))][::-1]

    def peek(self, ahead: int = 0) -> Token:
        return self._rest[max(-1 - ahead, -len(self._rest))]

    def take(self, *kinds: str) -> Token | None:
        return self._rest.pop() if self._rest[-1].kind in kinds else None

    def expect(self, *kinds: str, what: str = "") -> Token:
        if token := self.take(*kinds):
            return token
        raise self.unexpected(what or f'"{kinds[0]}"')

    def literal(self) -> str:
        parts = [self.expect("literal", what="a quoted text").text]
        while self.take("~"):
            parts.append(self.expect("literal", what="a quoted text").text)
        return "".join(parts)

    def place(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def unexpected(self, wanted: str) -> SchemaError:
        token = self.peek()
        found = "the end" if token.kind == "end" else f'"{truncate(token.text)}"'
        return self.error(f"expected {wanted}, but found {found}.", token.offset)

    def error(self, problem: str, offset: int) -> SchemaError:
        at, file = LocatedError(problem, self._text, offset), self._file
        cause = (
            f"{label_of(file)} (compact syntax) is incorrect at line {at.line}, column "
            f"{at.column}: {problem}\n{at.excerpt}"
        )
        return IncorrectSchemaError(cause, file.name, file.text, at.line, at.column)

    def _unescape(self, escape: re.Match[str]) -> str:
        code = int(escape[1], 16)
        character = chr(code) if code <= 0x10FFFF else "\0"
        self._check_characters(character, escape.start())
        return _HIDDEN.get(character, character)

    def _check_characters(self, text: str, offset: int) -> None:
        if found := FORBIDDEN.search(text):
            raise self.error("XML does not allow this character.", offset + found.start())

    def _token(self, match: re.Match[str]) -> Token:
        kind = match.lastgroup or ""
        text, offset = match[kind], match.start(kind)
        if kind == "literal":
            quotes = 3 if text[:3] in ('"""', "'''") else 1
            text = text[quotes:-quotes].translate(_REVEALED)
        elif kind == "symbol" or text in KEYWORDS:
            kind = text
        elif kind == "name":
            kind = "wildcard" if text[-1] == "*" else "prefixed" if ":" in text else "identifier"
            text = text.removeprefix("\\")
        elif kind == "other":
            problem = (
                "this quote is not closed."
                if text in "'\""
                else f'"{truncate(text)}" cannot stand here.'
            )
            raise self.error(problem, offset)
        return Token(kind, text, offset)
