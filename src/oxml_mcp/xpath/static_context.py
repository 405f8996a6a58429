"""What an expression is compiled with. Importing this does not load the engine."""

from __future__ import annotations

from collections.abc import Container, Mapping
from dataclasses import field
from typing import Any, NamedTuple

from oxml_mcp.errors import ExpressionError, LimitError, truncate
from oxml_mcp.lazy import Record
from oxml_mcp.limits import EXPRESSION_BYTES, EXPRESSION_DEPTH, NATIVE, Limits
from oxml_mcp.remedies import Remedy

VERSIONS = ("auto", "1.0", "3.1", "3.1+flwor", "xquery")


class DecimalFormat(NamedTuple):
    """The signs that format-number() reads in a picture, and writes."""

    decimal_separator: str = "."
    grouping_separator: str = ","
    exponent_separator: str = "e"
    percent: str = "%"
    per_mille: str = "‰"
    digit: str = "#"
    pattern_separator: str = ";"
    zero_digit: str = "0"
    minus_sign: str = "-"
    infinity: str = "Infinity"
    NaN: str = "NaN"

    @property
    def picture_signs(self) -> str:
        """All that have a meaning in a picture. They must differ."""
        digits = (chr(ord(self.zero_digit) + value) for value in range(10))
        return "".join((*self[:7], *digits))


class StaticContext(Record):
    #: Prefix to URI. "" is the namespace of unprefixed element names.
    namespaces: Mapping[str, str] = field(default_factory=dict)
    version: str = "auto"
    #: The variables that the caller will give, each as `local` or `{uri}local`.
    variables: Container[str] = ()
    #: More `Function`s, named in the same way. They hide built-in functions of that name.
    functions: Mapping[str, Any] = field(default_factory=dict)
    limits: Limits = NATIVE
    expression_bytes: int = EXPRESSION_BYTES
    #: Whether the result is serialized into one string. With None, if the prolog says how.
    serializes: bool | None = False
    base_uri: str | None = None
    #: By name, as for variables. "" is the default format.
    decimal_formats: Mapping[str, DecimalFormat] = field(default_factory=dict)


class NameUse(Record):
    """An element or attribute name that a step tests for, written at `expression[start:end]`."""

    uri: str
    local: str
    is_attribute: bool
    start: int
    end: int


class UnboundPrefixError(ExpressionError):
    def __init__(self, prefix: str, expression: str, offset: int) -> None:
        self.prefix = prefix
        cause = f"the prefix `{truncate(prefix)}` is not bound."
        super().__init__(cause, expression, offset, remedy=Remedy("Bind it with {namespaces}."))


def too_deep() -> LimitError:
    return LimitError(
        f"The XPath expression is nested more than {EXPRESSION_DEPTH} deep, the limit. "
        "Split it into simpler queries."
    )
