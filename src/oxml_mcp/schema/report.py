"""The outcome of validating one document."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import Node
from oxml_mcp.document.paths import Paths


@dataclass(frozen=True, slots=True)
class Violation:
    """Its place is worked out when asked for, so that a page of them costs only its own."""

    node: Node
    message: str
    _document: Document = field(repr=False, compare=False)
    _paths: Paths = field(repr=False, compare=False)

    @property
    def path(self) -> str:
        return self._paths.path(self.node)

    @property
    def line(self) -> int:
        return self._document.positions.line(self.node)

    @property
    def column(self) -> int:
        return self._document.positions.column(self.node)


@dataclass(frozen=True)
class Report:
    #: In document order.
    violations: Sequence[Violation]
    hints: Sequence[str]

    @property
    def valid(self) -> bool:
        return not self.violations
