"""`=` with a literal date, which misses the values that have a time or another format."""

from __future__ import annotations

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import string_value
from oxml_mcp.errors import ExpressionError, truncate
from oxml_mcp.json_text import encode_json
from oxml_mcp.query.hints.expectations import ExpectedDate
from oxml_mcp.query.hints.rewriting import Rewrite
from oxml_mcp.xpath import DynamicContext, StaticContext, Untyped, XPath
from oxml_mcp.xpath.name_tests import string_literal


class DateSearch:
    """Looks for a value that the ordering of "auto" puts on the date, but that `=` does not."""

    def __init__(self, expected: ExpectedDate) -> None:
        self._expected = expected
        literal = string_literal(expected.literal)
        self._predicate = f"[. >= {literal} and . <= {literal}]"
        self._search: XPath | None = None
        self._missed: str | None = None

    def observe(self, document: Document) -> None:
        if self._missed:
            return
        literal = self._expected.literal
        values = dict.fromkeys(map(string_value, self._expected.route.reach(document.top)))
        # A value with the same format and length as the literal is just another date.
        suspects = [
            Untyped(value)
            for value in values
            if (len(value) > len(literal) or literal[10:]) and value != literal
            if literal[:4] in value
        ]
        if not suspects:
            return
        static = StaticContext(variables=frozenset(["values"]))
        self._search = self._search or XPath(f"($values{self._predicate})[1]", static)
        try:
            found = self._search.evaluate(DynamicContext(variables={"values": suspects}))
        except ExpressionError:  # some value cannot be ordered, so the suggestion would fail
            return
        self._missed = str(found[0]) if found else None

    @property
    def findings(self) -> int:
        return bool(self._missed)

    def correct(self, rewrite: Rewrite) -> str | None:
        if not self._missed:
            return None
        expected = self._expected
        operand = rewrite.source(expected.column)[slice(*expected.operand_span)]
        function = "not" if expected.is_inequality else "boolean"
        rewrite.replace(
            expected.column, expected.comparison_span, f"{function}({operand}{self._predicate})"
        )
        return (
            f"`{'!=' if expected.is_inequality else '='}` compares text, so "
            f"{encode_json(truncate(self._missed))} is not equal to "
            f"{encode_json(truncate(expected.literal))}. `>=` and `<=` compare dates."
        )
