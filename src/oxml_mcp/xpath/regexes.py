"""Translates XPath's regular expressions into Python's, with elementpath's Unicode tables.

Its own translator gives `\\w` and `\\s` Python's meaning, and gets `[^a\\W]` wrong.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from sys import maxunicode

from oxml_mcp.document.characters import NAME_PART, NAME_START, SPACE
from oxml_mcp.errors import truncate
from oxml_mcp.limits import EXPRESSION_BYTES, EXPRESSION_DEPTH, format_size
from oxml_mcp.xpath.faults import Fault

_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"} | {mark: mark for mark in "\\|.?*+(){}-[]^$"}
_SETS = {"s": SPACE, "i": f":{NAME_START}", "c": f":{NAME_PART}"}
_SET_ESCAPE = re.compile(r"\\([sSiIcCdDwW]|[pP]\{[A-Za-z0-9-]+\})")
QUANTIFIER = re.compile(r"(?:[?*+]|\{[0-9]+(?:,[0-9]*)?\})\??")
_BACK_REFERENCE = re.compile(r"\\([1-9][0-9]{0,3})")


@dataclass(frozen=True)
class Regex:
    pattern: re.Pattern[str]
    #: For each group, by its number, the group around it. The whole match is group 0.
    outer_groups: dict[int, int]


def compile_regex(source: str, flags: str) -> Regex:
    if flags.strip("smixq"):
        raise Fault(
            "FORX0001", f'"{truncate(flags)}" are not flags. The flags are s, m, i, x and q'
        )
    if len(source) > EXPRESSION_BYTES:
        limit = format_size(EXPRESSION_BYTES)
        raise Fault("FORX0002", f"the regular expression is longer than {limit}, the limit")
    translator = Translator(source, flags)
    try:
        text = re.escape(source) if "q" in flags else translator.translate()
        return Regex(
            re.compile(text, re.IGNORECASE if "i" in flags else 0), translator.outer_groups
        )
    except (re.error, OverflowError, ValueError):
        raise translator.invalid("a range or a count is out of order or too large") from None


class Translator:
    def __init__(self, source: str, flags: str) -> None:
        self._source = source
        self._rest = _without_spaces(source) if "x" in flags else source
        self._flags = flags
        #: The groups that are still open, 0 for one that does not capture.
        self._open: list[int] = []
        self.outer_groups: dict[int, int] = {}

    def translate(self) -> str:
        pieces = []
        while self._rest:
            if self._take("|"):
                pieces.append("|")
            elif self._take("("):
                pieces.append(self._open_group())
            else:
                pieces += self._atom(), self._match(QUANTIFIER)
        if self._open:
            raise self.invalid("a `(` is never closed")
        return "".join(pieces)

    def invalid(self, cause: str) -> Fault:
        return Fault(
            "FORX0002", f'"{truncate(self._source)}" is no XPath regular expression: {cause}'
        )

    def _open_group(self) -> str:
        if len(self._open) == EXPRESSION_DEPTH:
            raise self.invalid(f"it is nested more than {EXPRESSION_DEPTH} deep, the limit")
        if self._take("?:"):
            self._open.append(0)
            return "(?:"
        if self._rest.startswith("?"):
            raise self.invalid("there is no look-around, and flags go in the last argument")
        number = len(self.outer_groups) + 1
        self.outer_groups[number] = max(self._open, default=0)
        self._open.append(number)
        return "("

    def _atom(self) -> str:
        by_line = "m" in self._flags
        if self._open and self._take(")"):
            self._open.pop()
            return ")"
        if self._take("."):
            return "(?s:.)" if "s" in self._flags else r"[^\n\r]"
        if self._take("^"):
            return r"(?:\A|(?<=\n)(?!\Z))" if by_line else r"(?:\A)"
        if self._take("$"):
            return r"(?:(?=\n)|(?<!\n)\Z)" if by_line else r"(?:\Z)"
        if self._take("["):
            return self._character_class(1)
        if escape := self._match(_SET_ESCAPE):
            return self._set(escape[1:])
        if reference := _BACK_REFERENCE.match(self._rest):
            return self._back_reference(reference[1])
        if self._rest[0] in "?*+{}])":
            raise self.invalid(f"this `{self._rest[0]}` needs a backslash")
        return re.escape(self._character())

    def _back_reference(self, digits: str) -> str:
        while len(digits) > 1 and int(digits) not in self.outer_groups:
            digits = digits[:-1]
        if int(digits) not in self.outer_groups or int(digits) in self._open:
            raise self.invalid(f"group {digits} is not closed before \\{digits}")
        self._take(f"\\{digits}")
        return f"(?({digits})\\{digits})"  # a group that took no part matches as empty

    def _character_class(self, depth: int) -> str:
        """From just after the `[`."""
        negated = self._take("^")
        ranges, sets = "", []
        while not self._rest.startswith(("]", "-[")):
            if escape := self._match(_SET_ESCAPE):
                sets.append(self._set(escape[1:]))
            else:
                ranges += self._range()
        if not (ranges or sets) or depth > EXPRESSION_DEPTH:
            raise self.invalid("a character class is empty or nested too deep")
        if sets:
            union = "|".join([f"[{ranges}]", *sets] if ranges else sets)
            text = f"(?!{union})(?s:.)" if negated else f"(?>{union})"
        else:
            text = f"[{'^' * negated}{ranges}]"
        if self._take("-["):
            text = f"(?!{self._character_class(depth + 1)}){text}"
        if not self._take("]"):
            raise self.invalid("a `[` is never closed")
        return f"(?:{text})"

    def _range(self) -> str:
        starts_with_hyphen = self._rest.startswith("-")
        first = self._class_character()
        if self._rest.startswith(("-]", "-[", "--[")) or not self._take("-"):
            return first
        if starts_with_hyphen or self._rest.startswith("-"):
            raise self.invalid("a `-` at the end of a range needs a backslash")
        return f"{first}-{self._class_character()}"

    def _class_character(self) -> str:
        if self._rest[:1] in ("", "["):
            raise self.invalid("a `[` is never closed")
        return re.escape(self._character())

    def _character(self) -> str:
        is_escaped = self._take("\\")
        character, self._rest = self._rest[:1], self._rest[1:]
        if is_escaped and character not in _ESCAPED:
            raise self.invalid(f"there is no escape \\{truncate(character)}")
        return _ESCAPED[character] if is_escaped else character

    def _set(self, escape: str) -> str:
        try:
            inside, negated = _set_content(escape[0].lower() + escape[1:])
        except KeyError:
            raise self.invalid(f"\\{escape} is no Unicode category or block") from None
        # The `i` flag does not make \p{Lu} match small letters.
        return f"(?-i:[{'^' * (negated != escape[0].isupper())}{inside}])"

    def _take(self, text: str) -> bool:
        found = self._rest.startswith(text)
        self._rest = self._rest.removeprefix(text)
        return found

    def _match(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self._rest)
        return match[0] if match and self._take(match[0]) else ""


@cache
def _set_content(escape: str) -> tuple[str, bool]:
    """The inside of a Python class, and whether the escape means all that is not in it."""
    if escape in _SETS:
        return _SETS[escape], False
    if escape == "d":
        return r"\d", False
    names = "PZC" if escape == "w" else [escape[2:-1]]
    return "".join(map(_ranges, names)), escape == "w"


def _ranges(name: str) -> str:
    from elementpath.regex import RegexError, unicode_subset  # slow to import

    try:
        subset = unicode_subset(name)
    except RegexError:
        raise KeyError(name) from None
    spans = ((part, part + 1) if isinstance(part, int) else part for part in subset.codepoints)
    return "".join(
        f"{re.escape(chr(a))}-{re.escape(chr(min(b - 1, maxunicode)))}" for a, b in spans
    )


def _without_spaces(source: str) -> str:
    """For the `x` flag, which leaves the spaces in character classes."""
    kept, depth, is_escaped = [], 0, False
    for character in source:
        if depth or character not in SPACE:
            kept.append(character)
            depth += 0 if is_escaped else (character == "[") - (character == "]")
            is_escaped = character == "\\" and not is_escaped
    return "".join(kept)
