"""The outcome of validating one document, against a schema, a DTD or rules."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import Node
from oxml_mcp.document.paths import Paths
from oxml_mcp.errors import OxmlError

Severity: TypeAlias = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)


class Position(NamedTuple):
    path: str
    line: int
    column: int
    #: The file that `line` counts in, if that is not the document itself.
    file: str | None


@dataclass(frozen=True)
class Violation:
    """Its position is worked out when asked for, so that a page of them costs only its own."""

    #: None for a fault in a DTD, and in a copy that was pickled.
    node: Node | None
    message: str
    document: Document | None = field(default=None, repr=False, compare=False)
    _paths: Paths | None = field(default=None, repr=False, compare=False)
    #: Given in place of a node.
    known_position: Position | None = field(default=None, repr=False)
    #: The name of `document`, if a rule was about another one than was validated.
    other_file: str | None = field(default=None, repr=False)
    is_from_rule: bool = field(default=False, repr=False)
    id: str | None = None
    severity: Severity = "error"
    diagnostics: Sequence[str] = field(default=(), repr=False)
    properties: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)

    @cached_property
    def position(self) -> Position:
        if self.known_position:
            return self.known_position
        assert self.node is not None and self.document and self._paths
        node, positions = self.node, self.document.positions
        file = positions.file(node) or self.other_file
        return Position(self._paths.path(node), positions.line(node), positions.column(node), file)

    @property
    def path(self) -> str:
        return self.position.path

    @property
    def line(self) -> int:
        return self.position.line

    @property
    def column(self) -> int:
        return self.position.column

    @property
    def file(self) -> str | None:
        return self.position.file

    def detached(self) -> Violation:
        """A copy that does not keep the document in memory."""
        return replace(self, node=None, document=None, _paths=None, known_position=self.position)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self.detached())

    def to_json(self) -> dict[str, Any]:
        path, line, column, file = self.position
        entry: dict[str, Any] = {
            "path": path,
            "line": line,
            "column": column,
            "message": self.message,
        }
        if self.is_from_rule:
            entry |= {"id": self.id, "severity": self.severity}
        optional = {
            "file": file,
            "diagnostics": list(self.diagnostics),
            "properties": dict(self.properties),
        }
        return entry | {name: value for name, value in optional.items() if value}

    def describe(self) -> str:
        """The message, with what a rule says beside it."""
        label = "" if self.id is None or self.id in self.message else f"[{self.id}] "
        severity = "" if self.severity == "error" else f"{self.severity}: "
        properties = (f"({name}: {text})" for name, text in self.properties.items())
        return " ".join([f"{severity}{label}{self.message}", *self.diagnostics, *properties])


class Check(NamedTuple):
    """What one validator found."""

    #: Such as `the schema`.
    name: str
    severities: Counter[str]
    is_whole: bool

    @property
    def is_clean(self) -> bool:
        return self.is_whole and not self.severities


@dataclass(frozen=True)
class Report:
    #: Errors, then warnings, then notes. Within those, each validator's in document order.
    violations: Sequence[Violation]
    hints: Sequence[str]
    #: Sentences on what was not checked, which belong in the verdict's own line.
    caveats: Sequence[str] = ()
    #: Why a check could not be completed.
    failure: OxmlError | None = field(default=None, repr=False, compare=False)
    checks: Sequence[Check] = field(default=(), repr=False)

    def checked(self) -> Report:
        """Raises the failure, unless an error makes the document invalid all the same."""
        if self.failure and self.valid:
            raise self.failure
        return replace(self, failure=None)

    @property
    def valid(self) -> bool:
        return all(violation.severity != "error" for violation in self.violations)

    def __bool__(self) -> bool:
        return self.valid

    def __iter__(self) -> Iterator[Violation]:
        return iter(self.violations)

    def __len__(self) -> int:
        return len(self.violations)
