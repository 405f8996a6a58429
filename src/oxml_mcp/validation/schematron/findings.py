"""What a run found, as violations and hints."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from oxml_mcp.document.characters import normalize_space, words
from oxml_mcp.document.external import Unread
from oxml_mcp.document.locations import quoted
from oxml_mcp.document.nodes import is_element, split_name
from oxml_mcp.document.unread import unread_hints
from oxml_mcp.errors import truncate
from oxml_mcp.remedies import Hint, Remedy
from oxml_mcp.validation.report import Report, Severity, Violation
from oxml_mcp.validation.schematron.model import Rule
from oxml_mcp.validation.schematron.run import Finding, FiredRule, Run
from oxml_mcp.validation.xsd.errors import RuleError
from oxml_mcp.validation.xsd.names import spell_list, spell_namespace

_SEVERITIES: dict[str, Severity] = {
    **dict.fromkeys(("fatal", "error"), "error"),
    **dict.fromkeys(("warning", "warn", "caution"), "warning"),
    **dict.fromkeys(("info", "information", "informational", "hint", "note", "notice"), "info"),
}
_SEVERITY_LABELS = ("severity", "flag", "role")
_LONGEST_MESSAGE = 2_000
_MOST_UNMATCHED = _MOST_NAMED = 3
_READS_ATTRIBUTES = re.compile(r"@|\battribute\s*[:(]|(?<![\w-])(?:id|idref|lang)\s*\(")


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
        failure = self.run.failure or (None if fired else self._namespace_mismatch())
        hints = [] if failure else list(self._hints(bool(fired), found))
        caveats = [] if failure else list(self._caveats(bool(fired)))
        return Report(violations, hints, caveats, failure)

    @property
    def _label(self) -> str:
        file = self.run.program.root.origin.file.name
        return f"the rule set {quoted(file)}" if file else "the rule set"

    @property
    def _rules(self) -> Iterator[Rule]:
        return (rule for pattern in self.run.program.patterns for rule in pattern.rules)

    def _namespace_mismatch(self) -> RuleError | None:
        """Where no rule fired: whether the rules are about elements of other namespaces."""
        wanted = {
            (name.uri, name.local)
            for rule in self._rules
            for name in rule.context.names
            if not name.is_attribute
        }
        root = self.run.document.root
        present = {split_name(each.tag) for each in filter(is_element, root.iter())}
        uris, root_uri = {uri for uri, _ in wanted}, split_name(root.tag)[0]
        has_namesake = not {local for _, local in wanted - present}.isdisjoint(
            local for uri, local in present if uri not in uris
        )
        shares_namespace = any(uri in uris for uri, _ in present)
        if not wanted or root_uri in uris or (shares_namespace and not has_namesake):
            return None
        theirs = spell_list(map(spell_namespace, sorted(uris)[:_MOST_NAMED]), "and")
        return RuleError(
            f"No verdict: no rule of {self._label} applies. Its rules are for {theirs}, and the "
            f"document is in {spell_namespace(root_uri)}.",
            Remedy("Give {rules} that are meant for this document, or correct the namespace."),
        )

    def _caveats(self, has_fired: bool) -> Iterator[str]:
        if not has_fired:
            yield f"No rule of {self._label} applied."
        if self.run.unmatched:
            yield f"A rule of {self._label} was not applied where its context raises an error."
        if dtds := self._unread_dtds:
            yield (
                f"The DTD {quoted(dtds[0].location)} was not read, so the rules saw none of its "
                "default attributes."
            )

    @cached_property
    def _unread_dtds(self) -> list[Unread]:
        """Those that could have given the rules an attribute or an ID to find."""
        dtds = [part for part in self.run.document.unread if part.kind == "dtd"]
        written = self.run.program.root.walk() if dtds else ()
        values = (value for each in written for value in each.element.attrib.values())
        return dtds if any(map(_READS_ATTRIBUTES.search, values)) else []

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
        rules = self._label
        uri = split_name(self.run.document.root.tag)[0]
        if not has_fired:
            yield f"No rule of {rules} applies to any node of the document, so it checked nothing."
        elif uri and program.namespaces and uri not in program.namespaces.values():
            yield (
                f"The root is in {spell_namespace(uri)}, for which {rules} has no prefix. "
                "It may be meant for another kind of document."
            )
        yield from unread_hints(
            {(each.kind, each.location): each.reason for each in self._unread_dtds}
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
