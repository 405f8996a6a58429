"""A sample as the hosts get it. Importing this does not import xmlschema."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from oxml_mcp.validation.report import Violation


@dataclass(frozen=True)
class Sample:
    """True if it is valid."""

    xml: str
    violations: list[Violation]
    hints: list[str]

    @property
    def valid(self) -> bool:
        return not self.violations

    def __bool__(self) -> bool:
        return self.valid

    def failure(self, most: int | None = None) -> str:
        lines = (f"{it.path} (line {it.line}): {it.message}" for it in self.violations[:most])
        count = len(self.violations)
        return "\n".join([f"No valid sample was found. This one has {count} violation(s):", *lines])

    def to_json(self, most: int | None = None) -> dict[str, Any]:
        violations = [each.to_json() for each in self.violations[:most]]
        return {"xml": self.xml, "valid": self.valid} | (
            {"violations": violations} if violations else {}
        )
