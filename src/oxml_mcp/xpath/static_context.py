"""What an expression is compiled with. Importing this does not load the engine."""

from __future__ import annotations

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import Any

from oxml_mcp.errors import ExpressionError, LimitError, truncate
from oxml_mcp.limits import EXPRESSION_BYTES, EXPRESSION_DEPTH, NATIVE, Limits
from oxml_mcp.remedies import Remedy

VERSIONS = ("auto", "1.0", "3.1", "3.1+flwor")


@dataclass(frozen=True)
class StaticContext:
    #: Prefix to URI. "" is the namespace of unprefixed element names.
    namespaces: Mapping[str, str] = field(default_factory=dict)
    version: str = "auto"
    #: The variables that the caller will give, each as `local` or `{uri}local`.
    variables: Container[str] = ()
    #: More `Function`s, named in the same way. They hide built-in functions of that name.
    functions: Mapping[str, Any] = field(default_factory=dict)
    limits: Limits = NATIVE
    expression_bytes: int = EXPRESSION_BYTES
    #: Whether `current()` gives the item that an evaluation starts at, as in XSLT.
    xslt_current: bool = False


@dataclass(frozen=True)
class NameUse:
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
