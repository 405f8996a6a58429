"""One document against all that was asked for: an XML Schema, its DTD, and Schematron rules."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from oxml_mcp.document import Document, refuse_leading_space
from oxml_mcp.document.locations import quoted
from oxml_mcp.document.paths import Paths
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.document.unread import unread_hints
from oxml_mcp.errors import ArgumentError
from oxml_mcp.remedies import Remedy
from oxml_mcp.validation.report import Position, Report, Violation
from oxml_mcp.validation.schematron import Rules
from oxml_mcp.validation.xsd import Schema
from oxml_mcp.validation.xsd.errors import RuleError
from oxml_mcp.validation.xsd.names import spell_list

if TYPE_CHECKING:
    from oxml_mcp.validation.schematron.findings import Outcome

_MOST_EARLIER_ERRORS = 5
_NAME_A_CHECK = Remedy(
    "Give an XML Schema with {xsd}, Schematron with {rules}, or a DTD with {dtd}."
)


@dataclass(frozen=True)
class Validator:
    schema: Schema | None = None
    rules: Sequence[Rules] = ()
    #: A file replaces the external subset. None means the DOCTYPE, if nothing else is given.
    dtd: bool | File | None = None

    @property
    def checks_dtd(self) -> bool:
        return not (self.schema or self.rules) if self.dtd is None else bool(self.dtd)

    @property
    def subject(self) -> str:
        """Such as `the schema and the rules`."""
        checks = {"the schema": self.schema, "the DTD": self.checks_dtd, "the rules": self.rules}
        return spell_list((name for name, is_run in checks.items() if is_run), "and")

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
        """Adds the run of each rule set to `outcomes`, which an SVRL report is written from."""
        refuse_leading_space(document.text)
        if not self.subject or (self.dtd is None and self.checks_dtd and not document.has_doctype):
            cause = "There is nothing to validate against"
            cause += ": the document has no DOCTYPE." if self.subject else "."
            raise ArgumentError(cause, _NAME_A_CHECK)
        violations: list[Violation] = []
        hints = _unread_hints(document)
        if self.schema:
            report = self.schema.validate(document)
            violations += report.violations
            hints += [*report.hints, *self._unused_hints(self.schema, document)]
        if self.checks_dtd:
            violations += _dtd_violations(document)
        for rules in self.rules:
            try:
                outcome = rules.run(document, resolver)
            except RuleError as error:
                raise _with_earlier_errors(error, violations) from None
            violations += outcome.report.violations
            hints += outcome.report.hints
            if outcomes is not None:
                outcomes.append(outcome)
        return Report(violations, hints)

    def _unused_hints(self, schema: Schema, document: Document) -> Iterator[str]:
        may_serve_others = (
            bool(self.rules) or document.has_doctype or any(document.lookups.values())
        )
        unused = [key for key in schema.unused if key.endswith(".xsd") or not may_serve_others]
        if unused:
            names = spell_list(map(quoted, unused), "and")
            yield f"Not used, because no include or import leads to it: {names}."


def _with_earlier_errors(error: RuleError, violations: Sequence[Violation]) -> RuleError:
    """Rules expect a valid document, so what the other checks found is often why one fails."""
    errors = [each for each in violations if each.severity == "error"]
    if not errors or error.remedy:  # with a remedy, the cause lies outside the document
        return error
    lines = [error.cause, f"The checks before it found {count_violations(errors)}:"]
    for each in errors[:_MOST_EARLIER_ERRORS]:
        file = f" of {each.file}" if each.file else ""
        lines.append(f"{each.path} (line {each.line}{file}): {each.describe()}")
    if len(errors) > _MOST_EARLIER_ERRORS:
        lines.append("Validate without that rule set to see the others.")
    return RuleError("\n".join(lines))


def _unread_hints(document: Document) -> list[str]:
    """The verdict is then on a part of the document."""
    includes = [part for part in document.unread if part.kind == "xinclude"]
    if not includes:
        return []
    return list(unread_hints({(part.kind, part.location): part.reason for part in includes}))


def _dtd_violations(document: Document) -> Iterator[Violation]:
    from oxml_mcp.validation.dtd import validate_dtd  # most calls have no use for it

    paths = Paths(document)
    for each in validate_dtd(document):
        position = (
            Position(each.path, each.line, each.column, each.file) if each.node is None else None
        )
        yield Violation(each.node, each.message, document, paths, position)


def count_violations(violations: Sequence[Violation]) -> str:
    """Such as `2 error(s) and 1 warning(s)`. Plain violations need no such split."""
    severities = [each.severity for each in violations]
    if set(severities) == {"error"}:
        return f"{len(severities)} violation(s)"
    nouns = {"error": "error(s)", "warning": "warning(s)", "info": "note(s)"}
    counts = {noun: severities.count(kind) for kind, noun in nouns.items()}  # type: ignore[arg-type]
    return spell_list((f"{count} {noun}" for noun, count in counts.items() if count), "and")


def verdict_of(validator: Validator, report: Report) -> str:
    if not report.violations:
        return f"The document is valid against {validator.subject}."
    counts = count_violations(report.violations)
    if report.valid:
        return f"The document is valid against {validator.subject}, with {counts}."
    return f"The document is not valid against {validator.subject}: {counts}."
