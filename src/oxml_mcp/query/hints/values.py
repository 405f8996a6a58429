"""A literal that matches nothing, although some values differ from it only by case or spaces."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from itertools import islice

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import string_value
from oxml_mcp.errors import truncate
from oxml_mcp.json_text import encode_json
from oxml_mcp.query.hints.expectations import TEXT_FUNCTIONS, ExpectedValue
from oxml_mcp.query.hints.rewriting import Rewrite
from oxml_mcp.xpath.name_tests import string_literal

_TESTS: Mapping[str, Callable[[str, str], bool]] = {
    "=": operator.eq,
    "contains": operator.contains,
    "starts-with": str.startswith,
    "ends-with": str.endswith,
}
_VARIANTS = 4
_LONGEST_LITERAL = 200


class ValueSearch:
    """Looks for one literal in one document after another.

    With `is_blank`, the query found nothing, so an exact match elsewhere does not end the search.
    """

    def __init__(self, expected: ExpectedValue, *, is_blank: bool) -> None:
        self._expected = expected
        self._goes_on = is_blank and expected.role.is_required
        self._has_exact = False
        self._variants: dict[str, None] = {}

    def finds(self, document: Document) -> bool:
        """Whether the search is over, since a value passes the test as it is written."""
        literal, test = self._expected.literal, _TESTS[self._expected.test]
        texts = map(string_value, self._expected.route.reach(document.top))
        for name in self._expected.functions:
            texts = map(TEXT_FUNCTIONS[name], texts)
        values = []
        for value in texts:
            if not test(value, literal):
                values.append(value)
            elif self._goes_on:
                self._has_exact = True
            else:
                return True
        folded = _folded(literal)
        if folded and folded.split()[0] in "".join(values).lower():  # far quicker than folding each
            near = (value for value in dict.fromkeys(values) if test(_folded(value), folded))
            self._variants.update(
                dict.fromkeys(islice(near, max(0, _VARIANTS - len(self._variants))))
            )
        return False

    @property
    def findings(self) -> int:
        return len(self._variants) + self._has_exact

    def correct(self, rewrite: Rewrite) -> str | None:
        """Makes the test match the near values, and says what they are."""
        expected, variants = self._expected, list(self._variants)
        if not variants:
            return None
        column, (start, end) = expected.column, expected.operand_span
        operand = rewrite.source(column)[start:end]
        is_plain = len(variants[0]) <= _LONGEST_LITERAL and variants[0].isprintable()
        if expected.test == "=" and len(variants) == 1 and is_plain and not self._has_exact:
            rewrite.replace(column, expected.literal_span, string_literal(variants[0]))
        else:
            normalized, literal = self._normalizing(rewrite.request.version)
            each = normalized if operand == "." else f"{operand}/{normalized}"
            if expected.test != "=" or expected.functions or rewrite.request.version == "1.0":
                each = normalized.replace("(.", f"({operand}", 1)
            rewrite.replace(column, expected.operand_span, each)
            rewrite.replace(column, expected.literal_span, string_literal(literal))
        shown = ", ".join(encode_json(truncate(variant)) for variant in variants[:3])
        if self._has_exact:
            return f"Some values of `{truncate(operand)}` miss only by case or spaces: {shown}."
        verb = "is" if expected.test == "=" else expected.test.replace("-", " ")
        return (
            f"No value of `{truncate(operand)}` {verb} "
            f"{encode_json(truncate(expected.literal))}, but apart from case or spaces these "
            f"{'are' if verb == 'is' else 'do'}: {shown}."
        )

    def _normalizing(self, version: str) -> tuple[str, str]:
        """An expression of `.` under which the near values pass, and the literal for it."""
        literal, test = " ".join(self._expected.literal.split()), _TESTS[self._expected.test]
        # normalize-space() knows only XML's four spaces, and not the no-break space.
        odd = "".join(
            sorted({c for v in self._variants for c in v if c.isspace()} - set(" \t\r\n"))
        )
        text = f"translate(., '{odd}', '{' ' * len(odd)}')" if odd else "."
        text = f"normalize-space({text})"
        if all(test(" ".join(variant.split()), literal) for variant in self._variants):
            return text, literal
        literal = literal.lower()
        if version != "1.0":
            return f"lower-case({text})", literal
        letters = "".join(sorted({c for c in literal if len(c.upper()) == 1 and c.upper() != c}))
        return f"translate({text}, '{letters.upper()}', '{letters}')", literal


def _folded(text: str) -> str:
    return " ".join(text.lower().split())
