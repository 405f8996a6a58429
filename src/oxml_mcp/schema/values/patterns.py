"""XSD's regular expressions as Python's.

elementpath translates the structure. Character classes are translated here, because it leaves
`\\w` and `\\s` their Python meaning and miscounts classes that mix negated escapes.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from functools import cache

from elementpath.regex import RegexError, translate_pattern, unicode_subset

from oxml_mcp.document.characters import NAME_PART, NAME_START

_ANY_BUT_LINE_ENDS = r"[^\r\n]"  # what translate_pattern makes of a dot
_NOT_PLAIN = re.compile(r"[\\\[.]")
_CLASS_ESCAPE = re.compile(r"\\(?:[sSdDwWiIcC]|[pP]\{[\w-]+\})")
_SINGLE_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"} | {char: char for char in "\\|.-^?*+{}()[]"}
_EVERYTHING = "\x00-\U0010ffff"
_SIMPLE_CLASSES = {"s": " \t\n\r", "d": r"\d", "i": ":" + NAME_START, "c": ":" + NAME_PART}


def compile_pattern(pattern: str, version: str) -> re.Pattern[str]:
    """Its `match` accepts whole texts only. Raises ValueError for an incorrect pattern."""
    try:
        skeleton, classes = _take_classes(pattern)
        between = translate_pattern(
            skeleton, 0, version, back_references=False, lazy_quantifiers=False, anchors=False
        ).split(_ANY_BUT_LINE_ENDS)
        return re.compile("".join(map(str.__add__, between, [*classes, ""])))
    except (RegexError, re.error, OverflowError) as error:
        raise ValueError(re.sub(" at position.*", "", str(error), flags=re.DOTALL)) from None
    except IndexError:
        raise ValueError("a character class or an escape is not finished") from None


def _take_classes(pattern: str) -> tuple[str, list[str]]:
    """The pattern with a dot in place of each class and escape, and their translations."""
    skeleton, classes, position = [], [], 0
    while found := _NOT_PLAIN.search(pattern, position):
        skeleton += [pattern[position : found.start()], "."]
        if found[0] == "[":
            translated, position = _character_class(pattern, found.end())
        elif found[0] == ".":
            translated, position = _ANY_BUT_LINE_ENDS, found.end()
        elif escape := _CLASS_ESCAPE.match(pattern, found.start()):
            translated, position = _class_escape(escape[0]), escape.end()
        else:
            char, position = _character(pattern, found.start())
            translated = re.escape(char)
        classes.append(translated)
    return "".join(skeleton) + pattern[position:], classes


def _character_class(pattern: str, position: int) -> tuple[str, int]:
    """Translates from just after a `[`, and tells where the class ends."""
    negated = pattern[position] == "^"
    position += negated
    members, negated_escapes = "", []
    while pattern[position] != "]" and not pattern.startswith("-[", position):
        if escape := _CLASS_ESCAPE.match(pattern, position):
            translated, position = _class_escape(escape[0]), escape.end()
            if translated.startswith("[^"):
                negated_escapes.append(translated)
            else:
                members += translated[1:-1]
            continue
        first, position = _character(pattern, position)
        members += re.escape(first)
        if pattern[position] == "-" and pattern[position + 1] not in "[]-":
            last, position = _character(pattern, position + 1)
            members += "-" + re.escape(last)
    if not members and not negated_escapes:
        raise RegexError("a character class is empty")
    translated = f"[{'^' * negated}{members}]"
    if negated_escapes:
        options = "|".join(negated_escapes + [f"[{members}]"] * bool(members))
        # A look-ahead, so that overlapping options are never backtracked into.
        translated = f"(?:(?{'!' if negated else '='}{options})(?s:.))"
    if pattern[position] == "-":
        subtracted, position = _character_class(pattern, position + 2)
        translated = f"(?:(?!{subtracted}){translated})"
        if pattern[position] != "]":
            raise RegexError("a subtraction must end its character class")
    return translated, position + 1


def _character(pattern: str, position: int) -> tuple[str, int]:
    if pattern[position] == "[":
        raise RegexError("a [ inside a character class must be written \\[")
    if pattern[position] != "\\":
        return pattern[position], position + 1
    escaped = pattern[position + 1]
    if escaped not in _SINGLE_ESCAPES and escaped.isalnum():
        raise RegexError(f"XSD has no escape \\{escaped}")
    # Escapes such as \/ and \$ are not XSD's, but are common and can mean one thing only.
    return _SINGLE_ESCAPES.get(escaped, escaped), position + 2


def _class_escape(escape: str) -> str:
    letter, name = escape[1], escape[3:-1]
    negated = letter.isupper()
    if letter in "wW":
        members, negated = "".join(map(_property, "PZC")), not negated
    elif letter in "pP":
        try:
            members = _property(name)
        except RegexError:
            if not name.startswith("Is"):
                raise
            members, negated = _EVERYTHING, False  # what XSD 1.1 says of an unknown block
    else:
        members = _SIMPLE_CLASSES[letter.lower()]
    return f"[{'^' * negated}{members}]"


@cache
def _property(name: str) -> str:
    return "".join(f"\\U{first:08x}-\\U{last:08x}" for first, last in _ranges(name))


def _ranges(name: str) -> Iterator[tuple[int, int]]:
    for part in unicode_subset(name).codepoints:
        yield (part, part) if isinstance(part, int) else (part[0], min(part[1] - 1, sys.maxunicode))
