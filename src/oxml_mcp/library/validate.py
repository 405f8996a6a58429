"""Validating parsed documents against an XML Schema, a DTD and Schematron rules."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from oxml_mcp.document import Document, parse, refuse_leading_space
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.library.corpus import Corpus
from oxml_mcp.library.parsed import Parsed, tree_of
from oxml_mcp.limits import UNPAGED
from oxml_mcp.remedies import Wording
from oxml_mcp.validation import schematron
from oxml_mcp.validation import xsd as engine
from oxml_mcp.validation.report import Report
from oxml_mcp.validation.validator import Validator

if TYPE_CHECKING:
    from oxml_mcp.validation.schematron.findings import Outcome
    from oxml_mcp.validation.xsd.assessment.walk import Root


class Schema(engine.Schema):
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


def _validator(
    schema: Schema | Rules | None, rules: Rules | Iterable[Rules], dtd: bool | str | None
) -> Validator:
    rule_sets = [rules] if isinstance(rules, Rules) else list(rules)
    if isinstance(schema, Rules):
        rule_sets.insert(0, schema)
        schema = None
    return Validator(schema, rule_sets, File("", dtd) if isinstance(dtd, str) else dtd)


class ValidateMethods(Parsed):
    def validate(
        self,
        schema: Schema | Rules | None = None,
        *,
        rules: Rules | Iterable[Rules] = (),
        dtd: bool | str | None = None,
    ) -> Report:
        """Runs all that are given. `dtd` is True for the DOCTYPE, the default, or a DTD's text."""
        validator, document = _validator(schema, rules, dtd), self._document
        if validator.checks_dtd:
            resolver = validator.reading(self._resolver or Resolver())
            document = parse(document.text, UNPAGED, name=document.name, resolver=resolver)
        return validator.validate(document)

    def svrl(self, rules: Rules | Iterable[Rules]) -> str:
        """The standard report of Schematron."""
        from oxml_mcp.validation.schematron.svrl import write_svrl

        outcomes: list[Outcome] = []
        _validator(None, rules, dtd=False).validate(self._document, outcomes=outcomes)
        return write_svrl(outcomes)


@dataclass(frozen=True)
class Reports:
    #: By name, for each document that got a verdict.
    reports: dict[str, Report]
    #: `{document, message}` for each one that did not.
    skipped: list[dict[str, str]]

    @property
    def failures(self) -> dict[str, Report]:
        return {name: report for name, report in self.reports.items() if not report.valid}

    @property
    def valid(self) -> bool:
        return not self.failures and not self.skipped


class ValidateManyMethods(Corpus):
    def validate(
        self,
        schema: Schema | Rules | None = None,
        *,
        rules: Rules | Iterable[Rules] = (),
        dtd: bool | str | None = None,
        documents: str | Iterable[str] | None = None,
    ) -> Reports:
        """As `XmlDocument.validate`, for each of `documents`, which are names and globs."""
        validator, selection = _validator(schema, rules, dtd), self._selection(documents)
        resolver = validator.reading(Resolver(self._schemas, self._store))

        def validate(name: str) -> Report:
            document = parse(self._store.text(name), UNPAGED, name=name, resolver=resolver)
            report = validator.validate(document)
            return Report([each.detached() for each in report.violations], report.hints)

        return Reports(dict(selection.each(validate)), selection.skipped(Wording()))
