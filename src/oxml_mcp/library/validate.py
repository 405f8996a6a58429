"""Validating a parsed document."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from oxml_mcp import schema as engine
from oxml_mcp.document import Document, refuse_leading_space
from oxml_mcp.library.parsed import Parsed, tree_of
from oxml_mcp.schema import Report

if TYPE_CHECKING:
    from oxml_mcp.schema.assessment.walk import Root


class Schema(engine.Schema):
    """Load once, then validate any number of documents. Raises SchemaError if it is incorrect."""

    def validate(self, document: Parsed | Document, roots: Sequence[Root] | None = None) -> Report:
        """`document` is what `parse` returns."""
        tree = tree_of(document) if isinstance(document, Parsed) else document
        refuse_leading_space(tree.text)
        return super().validate(tree, roots)


class ValidateMethods(Parsed):
    def validate(self, schema: Schema) -> Report:
        return schema.validate(self)
