"""What both XPath versions give their callers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from oxml_mcp.document.nodes import Node
from oxml_mcp.document.tree import Document
from oxml_mcp.errors import ExpressionError, LimitError, truncate
from oxml_mcp.limits import EXPRESSION_DEPTH


@dataclass(frozen=True)
class Foreign:
    """A node that the expression built, as `parse-xml` does, with the document that holds it."""

    document: Document
    node: Node


#: A `str` is an atomic value, a map or an array, already spelled.
Item: TypeAlias = Node | str | Foreign


@dataclass(frozen=True)
class NameUse:
    """An element or attribute name that a step tests for, written at `expression[start:end]`."""

    uri: str
    local: str
    is_attribute: bool
    start: int
    end: int


class CompiledXPath(Protocol):
    """Cached between calls, so it keeps nothing of a document."""

    @property
    def version(self) -> str: ...

    @property
    def names(self) -> Sequence[NameUse]:
        """Every name test without a wildcard."""

    def evaluate(self, document: Document) -> Sequence[Item]:
        """The result, which the caller must not change."""

    def first_non_number(self, document: Document) -> str | None:
        """After a NaN result: the text that caused it, "" for an empty match, None if neither."""


class UnboundPrefixError(ExpressionError):
    def __init__(self, prefix: str, expression: str, offset: int) -> None:
        self.prefix = prefix
        cause = f"the prefix `{truncate(prefix)}` is not bound in `namespaces`."
        super().__init__(cause, expression, offset)


def too_deep() -> LimitError:
    return LimitError(
        f"The XPath expression is nested more than {EXPRESSION_DEPTH} deep, the limit. "
        "Split it into simpler queries."
    )
