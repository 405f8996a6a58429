"""One document against all that was asked for: XSD, RELAX NG, its DTD, and Schematron rules."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from oxml_mcp.document import Document, refuse_leading_space
from oxml_mcp.document.locations import quoted
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.document.unread import refuse_missing_includes, unread_include_hints
from oxml_mcp.errors import ArgumentError, LimitError, SchemaError, format_list
from oxml_mcp.remedies import Hint, Remedy
from oxml_mcp.validation.relaxng import RelaxNG
from oxml_mcp.validation.report import SEVERITIES, Check, Report
from oxml_mcp.validation.schematron import Rules
from oxml_mcp.validation.xsd import Schema

if TYPE_CHECKING:
    from oxml_mcp.validation.schematron.findings import Outcome

_NAME_A_CHECK = Remedy(
    "Give an XML Schema with {xsd}, RELAX NG with {relaxng}, Schematron with {rules}, or a DTD "
    "with {dtd}."
)
_RELAXNG = "the RELAX NG schema"
_HAS_RULES = Hint(
    "The RELAX NG schema also holds Schematron rules, which were not run.",
    Remedy("To run them, give the same file with {rules} too."),
)


@dataclass(frozen=True)
class Validator:
    schema: Schema | None = None
    rules: Sequence[Rules] = ()
    #: A file replaces the external subset. None means the DOCTYPE, if nothing else is given.
    dtd: bool | File | None = None
    relaxng: RelaxNG | None = None

    @property
    def checks_dtd(self) -> bool:
        has_others = self.schema or self.relaxng or self.rules
        return not has_others if self.dtd is None else bool(self.dtd)

    @property
    def subject(self) -> str:
        """Such as `the schema and the rules`."""
        checks = {
            "the schema": self.schema,
            _RELAXNG: self.relaxng,
            "the DTD": self.checks_dtd,
            "the rules": self.rules,
        }
        return format_list((name for name, is_run in checks.items() if is_run), "and")

    def reading(self, resolver: Resolver) -> Resolver:
        """The resolver with which to parse a document for `validate`."""
        if not self.checks_dtd:
            return resolver
        return resolver.for_validation(self.dtd if isinstance(self.dtd, File) else None)

    def validate(
        self,
        document: Document,
        resolver: Resolver | None = None,
        outcomes: list[Outcome] | None = None,
    ) -> Report:
        """One error from any validator is a verdict, even if another could give none.

        Adds the run of each rule set to `outcomes`, which an SVRL report is written from.
        """
        refuse_leading_space(document.text)
        if not self.subject or (self.dtd is None and self.checks_dtd and not document.has_doctype):
            cause = "There is nothing to validate against"
            if self.subject and document.read_as == "html":
                advice = 'To check XHTML against its DTD, set {format} to "xml".'
                raise ArgumentError(f"{cause}: the page was read as HTML.", Remedy(advice))
            cause += ": the document has no DOCTYPE." if self.subject else "."
            raise ArgumentError(cause, _NAME_A_CHECK)
        refuse_missing_includes(document)
        reports: dict[str, Report] = {}
        for name, validate in self._validations(document, resolver, outcomes):
            try:
                reports[name] = validate()
            except (SchemaError, LimitError) as error:
                reports[name] = Report((), (), failure=error)
        return _merged(reports, unread_include_hints(document)).checked()

    def _validations(
        self, document: Document, resolver: Resolver | None, outcomes: list[Outcome] | None
    ) -> Iterator[tuple[str, Callable[[], Report]]]:
        def run(rules: Rules) -> Report:
            outcome = rules.run(document, resolver)
            if outcomes is not None:
                outcomes.append(outcome)
            return outcome.report

        if self.schema:
            yield "the schema", partial(self._against_schema, self.schema, document)
        if self.relaxng:
            yield _RELAXNG, partial(self._against_relaxng, self.relaxng, document)
        if self.checks_dtd:
            yield "the DTD", partial(_against_dtd, document)
        names = [rules.name for rules in self.rules]
        for number, rules in enumerate(self.rules, 1):
            has_own_name = rules.name and names.count(rules.name) == 1
            name = f"the rules {quoted(rules.name)}" if has_own_name else f"rule set {number}"
            yield name if len(names) > 1 else "the rules", partial(run, rules)

    def _against_schema(self, schema: Schema, document: Document) -> Report:
        report = schema.validate(document)
        return replace(report, hints=[*report.hints, *self._unused_hints(schema, document)])

    def _against_relaxng(self, schema: RelaxNG, document: Document) -> Report:
        report = schema.validate(document)
        return (
            replace(report, hints=[_HAS_RULES]) if schema.has_rules and not self.rules else report
        )

    def _unused_hints(self, schema: Schema, document: Document) -> Iterator[str]:
        may_serve_others = (
            bool(self.rules or self.relaxng)
            or document.has_doctype
            or any(document.lookups.values())
        )
        unused = [key for key in schema.unused if key.endswith(".xsd") or not may_serve_others]
        if unused:
            names = format_list(map(quoted, unused), "and")
            yield f"Not used, because no include or import leads to it: {names}."


def _merged(reports: Mapping[str, Report], hints: list[str]) -> Report:
    violations = [each for report in reports.values() for each in report.violations]
    violations.sort(key=lambda each: SEVERITIES.index(each.severity))
    checks, failures = [], []
    caveats: list[str] = []
    for name, report in reports.items():
        severities: Counter[str] = Counter(each.severity for each in report.violations)
        checks.append(Check(name, severities, is_whole=not (report.failure or report.caveats)))
        hints += report.hints
        caveats += report.caveats
        if failure := report.failure:
            failures.append(failure)
            caveats.append(f"The check against {name} could not be completed.")
            hints.append(Hint(failure.cause.removeprefix("No verdict: "), failure.remedy))
    failure = failures[0] if failures else None
    return Report(violations, hints, list(dict.fromkeys(caveats)), failure, checks)


def _against_dtd(document: Document) -> Report:
    from oxml_mcp.validation.dtd import validate_dtd  # most calls have no use for it

    return Report(validate_dtd(document), ())
