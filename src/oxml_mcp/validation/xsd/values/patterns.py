"""XSD's regular expressions, which are XPath's without anchors and back-references.

xmlschema's translation leaves `\\w` and `\\s` their Python meaning, and misreads `[^a\\W]`.
"""

from __future__ import annotations

import re

from oxml_mcp.errors import LimitError, truncate
from oxml_mcp.limits import KIB, spell_size
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.regexes import Translator

_LONGEST_PATTERN = 64 * KIB  # translating takes quadratic time


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """Its `match` accepts whole texts only. Raises Fault for an incorrect pattern."""
    if len(pattern) > _LONGEST_PATTERN:
        raise LimitError(f"A pattern is longer than {spell_size(_LONGEST_PATTERN)}, the limit.")
    translator = _XsdTranslator(pattern, "")
    try:
        return re.compile(rf"(?:{translator.translate()})\Z")
    except (re.error, OverflowError, ValueError):
        raise translator.invalid("a range or a count is out of order or too large") from None


class _XsdTranslator(Translator):
    def invalid(self, cause: str) -> Fault:
        return Fault("FORX0002", f'the pattern "{truncate(self._source)}" is incorrect: {cause}')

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
