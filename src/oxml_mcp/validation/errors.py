"""Why a schema or a Schematron rule set gives no verdict."""

from __future__ import annotations

from oxml_mcp.errors import SchemaError
from oxml_mcp.remedies import Remedy


class RuleError(SchemaError):
    """A rule cannot be evaluated on this document, though it may be on others."""


class IncorrectSchemaError(SchemaError):
    """`file` is the name of the text at fault, empty if it has none. Lines count from 1."""

    def __init__(
        self, cause: str, file: str, text: str, line: int, column: int, remedy: Remedy | None = None
    ) -> None:
        super().__init__(cause, remedy)
        self.file, self.text, self.line, self.column = file, text, line, column
