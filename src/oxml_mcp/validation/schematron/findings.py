"""What a run found, as violations and hints."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property

from oxml_mcp.document.characters import normalize_space, words
from oxml_mcp.document.locations import quoted
from oxml_mcp.document.nodes import split_name
from oxml_mcp.errors import truncate
from oxml_mcp.remedies import Hint, Remedy
from oxml_mcp.validation.report import Report, Severity, Violation
from oxml_mcp.validation.schematron.run import Finding, FiredRule, Run
from oxml_mcp.validation.xsd.names import spell_list, spell_namespace

_SEVERITIES: dict[str, Severity] = {
    **dict.fromkeys(("fatal", "error"), "error"),
    **dict.fromkeys(("warning", "warn", "caution"), "warning"),
    **dict.fromkeys(("info", "information", "informational", "hint", "note", "notice"), "info"),
}
_SEVERITY_LABELS = ("severity", "flag", "role")
_LONGEST_MESSAGE = 2_000
_MOST_UNMATCHED = 3


class Outcome:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.patterns = list(run.patterns())

    @cached_property
    def report(self) -> Report:
        fired = [each for pattern in self.patterns for each in pattern.fired]
        found = [(rule, finding) for rule in fired for finding in rule.findings]
        if len(found) > 1:
            found.sort(key=lambda pair: self.run.order_key(pair[1].node))
        violations = [self._violation(*pair) for pair in found]
        return Report(violations, list(self._hints(bool(fired), found)))

    def _violation(self, rule: FiredRule, finding: Finding) -> Violation:
        document, assertion = self.run.document_of(finding.node), finding.assertion
        test = truncate(normalize_space(assertion.test.source), 300)
        return Violation(
            finding.node,
            truncate(finding.message, _LONGEST_MESSAGE)
            or f'The test "{test}" is {str(assertion.fires_on).lower()}.',
            document,
            self.run.paths(document),
            other_file=None if document is self.run.document else document.name,
            id=finding.labels.get("id"),
            severity=_severity(finding.labels) or _severity(rule.labels) or "error",
            is_from_rule=True,
            diagnostics=tuple(truncate(text, _LONGEST_MESSAGE) for _, text in finding.diagnostics),
            properties={
                each.require("id"): truncate(text, _LONGEST_MESSAGE)
                for each, text in finding.properties
            },
        )

    def _hints(self, has_fired: bool, found: list[tuple[FiredRule, Finding]]) -> Iterator[str]:
        program = self.run.program
        file = program.root.origin.file.name
        rules = f"the rule set {quoted(file)}" if file else "the rule set"
        uri = split_name(self.run.document.root.tag)[0]
        if not has_fired:
            yield f"No rule of {rules} applies to any node of the document, so it checked nothing."
        elif uri and program.namespaces and uri not in program.namespaces.values():
            yield (
                f"The root is in {spell_namespace(uri)}, for which {rules} has no prefix. "
                "It may be meant for another kind of document."
            )
        yield from list(self.run.unmatched.values())[:_MOST_UNMATCHED]
        phases = [quoted(each.require("id")) for each in program.root.children("phase")]
        has_severity = any(_severity(each.labels) for pair in found for each in pair)
        if found and phases and program.phase is None and not has_severity:
            cause = (
                f"All patterns of {rules} were run. It has the phases {spell_list(phases, 'and')}."
            )
            yield Hint(cause, Remedy("Choose one with {phase}."))


def _severity(labels: Mapping[str, str]) -> Severity | None:
    said = (word for name in _SEVERITY_LABELS for word in words(labels.get(name, "").lower()))
    return next((_SEVERITIES[word] for word in said if word in _SEVERITIES), None)
