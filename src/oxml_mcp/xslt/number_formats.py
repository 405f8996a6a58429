"""Turns the numbers of `xsl:number` into text (section 12.4)."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from itertools import groupby

from oxml_mcp.xpath.functions.number_pictures import Digits, numeral


class NumberFormat:
    def __init__(self, picture: str, separator: str, group_size: int, *, ordinal: bool) -> None:
        runs = ["".join(run) for _, run in groupby(picture, _is_alphanumeric)]
        self._prefix = runs.pop(0) if runs and not _is_alphanumeric(runs[0][0]) else ""
        # Punctuation alone goes both before and after the number.
        self._suffix = runs.pop() if runs and len(runs) % 2 == 0 else "" if runs else self._prefix
        self._tokens, self._separators = runs[::2] or ["1"], runs[1::2] or ["."]
        self._separator, self._group_size, self._is_ordinal = separator, group_size, ordinal

    def write(self, numbers: Sequence[int]) -> str:
        text = self._prefix
        for place, number in enumerate(numbers):
            if place:
                text += self._separators[min(place, len(self._separators)) - 1]
            token = self._tokens[min(place, len(self._tokens) - 1)]
            text += "-" * (number < 0) + self._numeral(abs(number), token)
        return text + self._suffix

    def _numeral(self, number: int, token: str) -> str:
        zeros = {ord(sign) - unicodedata.decimal(sign, 0) for sign in token}
        if not token.isdecimal() or len(zeros) > 1:
            token = "1" if any(map(str.isdecimal, token)) else token
        if token.isdecimal() and self._separator and self._group_size > 0:
            digits, size = Digits.read(token), self._group_size
            grouped = Digits(digits.mandatory, size + 1, digits.zero, {size: self._separator})
            return grouped.write(str(number))
        return numeral(number, token, ordinal=self._is_ordinal)


def _is_alphanumeric(character: str) -> bool:
    return unicodedata.category(character)[0] in "NL"
