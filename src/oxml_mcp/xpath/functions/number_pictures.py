"""format-integer and format-number (Functions and Operators, sections 4.6 and 4.7)."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from functools import cache, cached_property, lru_cache
from importlib import import_module
from typing import Any

from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.nodes import join_name
from oxml_mcp.errors import truncate
from oxml_mcp.lazy import Record, regex
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.functions.registry import function
from oxml_mcp.xpath.static_context import DecimalFormat
from oxml_mcp.xpath.values.arithmetic import calculate
from oxml_mcp.xpath.values.atomic import Number, format_atomic, is_nan, shortest_decimal

_MODIFIER = regex(r"(?:[co](?:\(.+\))?)?[at]?")
#: Optional digits, then mandatory ones, with single separators that are no letters between them.
_DIGIT_PATTERN = regex(r"(?:#(?:[^\w#]|_)?)*\d(?:(?:[^\w#]|_)?\d)*")
_SUB_PICTURE = regex(
    r"(?P<prefix>[^0-9#.,]*)(?P<whole>[#,]*[0-9,]*)(?:\.(?P<fraction>[0-9,]*[#,]*))?"
    r"(?:e(?P<exponent>[0-9]+))?(?P<suffix>[^0-9#.,]*)"
)
#: The first of a run of characters that count from 1, and how far they go.
_NUMBERINGS = {"①": 20, "⑴": 20, "⒈": 20}
_USUAL = DecimalFormat()
_KEPT_PICTURES = 64
_LARGEST_ROMAN = 4999
_LARGEST_IN_WORDS = 10**15


@cache
def english() -> Any:
    """elementpath's words for numbers, months and days. It takes long to import."""
    from elementpath import xpath30  # this part needs the whole: see `lazy.defer_package`

    return import_module(f"{xpath30.__name__}.xpath30_helpers")


class Digits(Record):
    """A run of digit signs. Places are counted from its right end."""

    mandatory: int
    total: int
    zero: str
    separators: Mapping[int, str]

    @classmethod
    @lru_cache(maxsize=_KEPT_PICTURES)
    def read(cls, pattern: str) -> Digits:
        total, separators = 0, {}
        for sign in reversed(pattern):
            if sign == "#" or sign.isdecimal():
                total += 1
            else:
                separators[total] = sign
        digits = [sign for sign in pattern if sign.isdecimal()]
        zeros = {chr(ord(digit) - unicodedata.decimal(digit)) for digit in digits}
        if len(zeros) > 1:
            raise wrong_picture(pattern)
        return cls(len(digits), total, "".join(zeros) or "0", separators)

    @classmethod
    @lru_cache(maxsize=_KEPT_PICTURES)
    def read_checked(cls, pattern: str) -> Digits:
        if not _DIGIT_PATTERN.fullmatch(pattern):
            raise wrong_picture(pattern)
        return cls.read(pattern)

    def write(self, digits: str, *, repeat: bool = True) -> str:
        """Pads and groups. With `repeat`, evenly spaced separators go on to the left."""
        digits, separators = digits.zfill(self.mandatory), self.separators
        if self.zero == "0" and not (separators and len(digits) > min(separators)):
            return digits
        if repeat and self._is_regular:
            separators = self._every(len(digits))
        if self.zero != "0":
            digits = "".join([chr(ord(self.zero) + int(digit)) for digit in digits])
        signs = list(digits)
        for place, separator in separators.items():
            if 0 < place < len(signs):
                signs[-place - 1] += separator
        return "".join(signs)

    @cached_property
    def _is_regular(self) -> bool:
        return min(self.separators, default=0) > 0 and self.separators == self._every(self.total)

    def _every(self, length: int) -> Mapping[int, str]:
        size, end = min(self.separators), max(length, max(self.separators) + 1)
        return dict.fromkeys(range(size, end, size), self.separators[size])


def wrong_picture(picture: str) -> Fault:
    return Fault("FODF1310", f'the picture "{truncate(picture)}" is not valid')


@function("format-integer(xs:integer?, xs:string, xs:string?) as xs:string")
def _format_integer(number: int | None, picture: str, language: str | None = None) -> str:
    """Words are English, which the specification allows for a language that is not supported."""
    token, modifier = picture.rsplit(";", 1) if ";" in picture else (picture, "")
    if not token or not _MODIFIER.fullmatch(modifier):
        raise wrong_picture(picture)
    if number is None:
        return ""
    return "-" * (number < 0) + numeral(abs(number), token, ordinal=modifier.startswith("o"))


def numeral(number: int, token: str, *, ordinal: bool = False) -> str:
    """A number that is not negative. Digits stand in where the token's numbering has no sign."""
    suffix = english().ordinal_suffix(number) if ordinal else ""
    if any(map(str.isdecimal, token)):
        return Digits.read_checked(token).write(format_atomic(number)) + suffix
    if token in ("w", "W", "Ww") and number < _LARGEST_IN_WORDS:
        text = english().int_to_words(number, "en", "o" * ordinal)
        return text.title().replace(" And ", " and ") if token == "Ww" else _cased(text, token)
    if token in ("i", "I") and 0 < number <= _LARGEST_ROMAN:
        return _cased(english().int_to_roman(number), token)
    if token in ("a", "A", "α", "Α") and number:
        return _cased(english().int_to_alphabetic(number, "en" if token.isascii() else "el"), token)
    if 0 < number <= _NUMBERINGS.get(token, 0):
        return chr(ord(token) + number - 1)
    return format_atomic(number) + suffix


def _cased(text: str, token: str) -> str:
    return text.upper() if token.isupper() else text.lower()


@function("format-number(xs:numeric?, xs:string, xs:string?) as xs:string", given="frame")
def _format_number(
    frame: Frame, number: Number | None, picture: str, format_name: str | None = None
) -> str:
    signs = _decimal_format(frame, format_name)
    sub_pictures = _read_picture(picture, signs)
    if number is None or is_nan(number):
        return signs.NaN
    is_negative = math.copysign(1, number) < 0 if isinstance(number, float) else number < 0
    parts = sub_pictures[-1 if is_negative else 0]
    prefix = signs.minus_sign * (is_negative and len(sub_pictures) == 1) + parts["prefix"]
    passive = parts["prefix"] + parts["suffix"]
    scale = 100 if signs.percent in passive else 1000 if signs.per_mille in passive else 1
    scaled = calculate("*", number, scale) if scale > 1 else number
    if isinstance(scaled, float) and math.isinf(scaled):
        return prefix + signs.infinity + parts["suffix"]
    text = _write_number(abs(shortest_decimal(scaled)), parts)
    if signs is not _USUAL:
        own = signs.picture_signs + signs.minus_sign
        text = text.translate(str.maketrans(f"{_USUAL.picture_signs}-", own))
    return prefix + text + parts["suffix"]


def _decimal_format(frame: Frame, name: str | None) -> DecimalFormat:
    formats, namespaces = frame.environment.decimal_formats, frame.environment.namespaces
    if name is None:
        return formats.get("", _USUAL)
    key = name.strip(SPACE)
    prefix, colon, local = key.partition(":")
    if key.startswith("Q{"):
        key = key[1:].removeprefix("{}")
    elif colon:
        key = join_name(namespaces.get(prefix, prefix), local)
    if not key or key not in formats:
        cause = f'no decimal format named "{truncate(name)}" is declared'
        raise Fault("FODF1280", cause)
    return formats[key]


@lru_cache(maxsize=_KEPT_PICTURES)
def _read_picture(picture: str, signs: DecimalFormat) -> list[dict[str, str]]:
    """The parts of each sub-picture. Those that are not passive have the usual signs."""
    usual = dict(zip(signs.picture_signs, _USUAL.picture_signs, strict=True))
    sub_pictures = []
    for written in picture.split(signs.pattern_separator):
        try:
            parts = _read_sub_picture("".join([usual.get(sign, " ") for sign in written]))
        except Fault:
            raise wrong_picture(picture) from None
        prefix, suffix = len(parts["prefix"]), len(written) - len(parts["suffix"])
        sub_pictures.append(parts | {"prefix": written[:prefix], "suffix": written[suffix:]})
    if len(sub_pictures) > 2:
        raise wrong_picture(picture)
    return sub_pictures


def _read_sub_picture(picture: str) -> dict[str, str]:
    match = _SUB_PICTURE.fullmatch(picture)
    parts = match.groupdict("") if match else {}
    scalings = picture.count("%") + picture.count("‰")
    if (
        not parts
        or not (parts["whole"] + parts["fraction"]).strip(",")
        or parts["whole"].endswith(",")
        or any(pair in picture for pair in (",,", ".,"))
        or scalings + bool(parts["exponent"]) > 1
    ):
        raise wrong_picture(picture)
    return parts


def _write_number(number: Decimal, parts: Mapping[str, str]) -> str:
    whole, fraction = Digits.read(parts["whole"]), Digits.read(parts["fraction"][::-1])
    least_whole, least_places, most_places = whole.mandatory, fraction.mandatory, fraction.total
    if not least_whole and not most_places:
        least_whole, least_places, most_places = (0, 1, 1) if parts["exponent"] else (1, 0, 0)
    if parts["exponent"] and whole.total:
        least_whole = least_whole or 1
    if not least_whole and not least_places:
        least_places = 1
    power = number.adjusted() + 1 - whole.mandatory if parts["exponent"] and number else 0
    mantissa = number.scaleb(-power) if power else number
    before, _, after = f"{mantissa:.{most_places}f}".partition(".")  # halves go to the even digit
    text = whole.write(before.lstrip("0").zfill(least_whole))
    if after := after.rstrip("0").ljust(least_places, "0"):
        text += "." + fraction.write(after[::-1], repeat=False)[::-1]
    if parts["exponent"]:
        text += f"e{'-' * (power < 0)}{abs(power):0{len(parts['exponent'])}}"
    return text
