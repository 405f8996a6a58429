"""XML Schemas and Schematron rules, loaded once for any number of documents."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from oxml_mcp.document import Document, refuse_leading_space
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.library.context import Parsed, tree_of
from oxml_mcp.operations import Context, validate
from oxml_mcp.validation import schematron, xsd
from oxml_mcp.validation.report import Report
from oxml_mcp.validation.validator import Validator

if TYPE_CHECKING:
    from oxml_mcp.validation.xsd.assessment.walk import Root


class Schema(xsd.Schema):
    """Load once, then validate any number of documents. Raises SchemaError if it is incorrect."""

    def validate(self, document: Parsed | Document, roots: Sequence[Root] | None = None) -> Report:
        """`document` is what `parse` returns."""
        return super().validate(_checked_tree(document), roots)


class Rules(schematron.Rules):
    """Schematron. Load once, then validate any number of documents."""

    def validate(self, document: Parsed | Document, resolver: Resolver | None = None) -> Report:
        """`document` is what `parse` returns."""
        return super().validate(_checked_tree(document), resolver)


def _checked_tree(document: Parsed | Document) -> Document:
    tree = tree_of(document) if isinstance(document, Parsed) else document
    refuse_leading_space(tree.text)
    return tree


def validator_for(
    schema: Schema | Rules | None,
    rules: Rules | Iterable[Rules],
    dtd: bool | str | None,
    context: Context,
) -> Validator:
    rule_sets = [rules] if isinstance(rules, Rules) else list(rules)
    if isinstance(schema, Rules):
        rule_sets, schema = [schema, *rule_sets], None
    request = validate.Request(schema, rule_sets, File("", dtd) if isinstance(dtd, str) else dtd)
    return validate.load(request, context)
