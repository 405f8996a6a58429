"""XSD's regular expressions, which are XPath's without anchors and back-references.

xmlschema's translation leaves `\\w` and `\\s` their Python meaning, and misreads `[^a\\W]`.
"""

from __future__ import annotations

import math
import re

from oxml_mcp.errors import LimitError, truncate
from oxml_mcp.limits import KIB, format_size
from oxml_mcp.validation.particles import OCCURRENCES, Particle, Term, counted
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.regexes import QUANTIFIER, Translator

_LONGEST_PATTERN = 64 * KIB  # translating takes quadratic time


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """Its `match` accepts whole texts only. Raises Fault for an incorrect pattern."""
    if len(pattern) > _LONGEST_PATTERN:
        raise LimitError(f"A pattern is longer than {format_size(_LONGEST_PATTERN)}, the limit.")
    translator = _XsdTranslator(pattern, "")
    try:
        return re.compile(rf"(?:{translator.translate()})\Z")
    except (re.error, OverflowError, ValueError):
        raise translator.invalid("a range or a count is out of order or too large") from None


def pattern_model(pattern: str) -> Particle:
    """Of a correct pattern. Each leaf's `wildcard` is an expression for one character."""
    return counted(_XsdTranslator(pattern, "").choice(), 1, 1)


def _counts(quantifier: str) -> tuple[int, float]:
    if not quantifier.startswith("{"):
        return OCCURRENCES[quantifier[:1]]
    low, *high = quantifier.strip("{}?").split(",")
    return int(low), int(low) if not high else int(high[0]) if high[0] else math.inf


class _XsdTranslator(Translator):
    def invalid(self, cause: str) -> Fault:
        return Fault("FORX0002", f'the pattern "{truncate(self._source)}" is incorrect: {cause}')

    def choice(self) -> Term:
        """Up to the end of the innermost group, as a model whose leaves are sets of characters."""
        branches: list[list[Particle]] = [[]]
        while self._rest and not self._take(")"):
            if self._take("|"):
                branches.append([])
                continue
            if self._take("(?:") or self._take("("):
                term = self.choice()
            else:
                term = Term("leaf", wildcard=re.compile(self._atom()))
            branches[-1].append(counted(term, *_counts(self._match(QUANTIFIER))))
        return Term("choice", [counted(Term("sequence", items), 1, 1) for items in branches])

    def _atom(self) -> str:
        if self._rest[0] in "^$}" or re.match(r"\\[0-9]", self._rest):
            return re.escape(self._character())
        return super()._atom()

    def _character(self) -> str:
        # An escape such as \/ is not XSD's, but it is common and can mean only one thing.
        if re.match(r"\\\W", self._rest):
            self._take("\\")
            character, self._rest = self._rest[0], self._rest[1:]
            return character
        return super()._character()

    def _set(self, escape: str) -> str:
        try:
            return super()._set(escape)
        except Fault:
            if not escape.startswith("{Is", 1):
                raise
            return "(?s:.)"  # what XSD 1.1 says of an unknown block
