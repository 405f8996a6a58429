"""What a run found, as violations and hints."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from oxml_mcp.document import Document
from oxml_mcp.document.characters import normalize_space, words
from oxml_mcp.document.external import Unread
from oxml_mcp.document.locations import quoted
from oxml_mcp.document.nodes import Node, is_element, split_name
from oxml_mcp.document.paths import Paths
from oxml_mcp.document.unread import unread_hints
from oxml_mcp.errors import format_list, truncate
from oxml_mcp.remedies import Hint, Remedy
from oxml_mcp.validation.errors import RuleError
from oxml_mcp.validation.report import Position, Report, Severity, Violation
from oxml_mcp.validation.schematron.run import Run
from oxml_mcp.validation.xsd.names import format_namespace
from oxml_mcp.xpath.syntax import Step, Syntax
from oxml_mcp.xslt.transformation import Transformation

_SEVERITIES: dict[str, Severity] = {
    **dict.fromkeys(("fatal", "error"), "error"),
    **dict.fromkeys(("warning", "warn", "caution"), "warning"),
    **dict.fromkeys(("info", "information", "informational", "hint", "note", "notice"), "info"),
}
_SEVERITY_LABELS = ("severity", "flag", "role")
_LONGEST_MESSAGE = 2_000
_MOST_UNMATCHED = _MOST_NAMED = 3
_READS_ATTRIBUTES = re.compile(r"@|\battribute\s*[:(]|(?<![\w-])(?:id|idref|lang)\s*\(")


class Found(NamedTuple):
    """A failed assertion or a successful report."""

    #: A location as text, where it leads to no node.
    node: Node | str
    test: str
    is_report: bool
    message: str
    labels: Mapping[str, str]
    rule_labels: Mapping[str, str]
    diagnostics: Sequence[str]
    properties: Mapping[str, str]

    @property
    def severity(self) -> Severity | None:
        said = (
            word
            for labels in (self.labels, self.rule_labels)
            for name in _SEVERITY_LABELS
            for word in words(labels.get(name, "").lower())
        )
        return next((_SEVERITIES[word] for word in said if word in _SEVERITIES), None)


class Outcome:
    """The run of one rule set, from its source or from a stylesheet."""

    found: list[Found]
    has_fired: bool
    failure: RuleError | None
    #: The prefixes that the `ns` elements bind.
    namespaces: Mapping[str, str]
    #: The phases to suggest, where all were run.
    phases: Sequence[str] = ()

    def __init__(self, run: Transformation) -> None:
        assert run.source
        self.run, self.document = run, run.source
        self._paths: dict[Document, Paths] = {}

    def contexts(self) -> Iterable[Syntax]:
        """The patterns of all the rules."""
        raise NotImplementedError

    @cached_property
    def report(self) -> Report:
        found, run = self.found, self.run
        if len(found) > 1:
            top = self.document.top
            found = sorted(
                found,
                key=lambda each: run.order_key(top if isinstance(each.node, str) else each.node),
            )
        violations = list(map(self._violation, found))
        failure = self.failure or (None if self.has_fired else self._namespace_mismatch())
        hints = [] if failure else list(self._hints())
        caveats = [] if failure else list(self._caveats())
        return Report(violations, hints, caveats, failure)

    @property
    def _label(self) -> str:
        file = self.run.reader.main.name
        return f"the rule set {quoted(file)}" if file else "the rule set"

    def _namespace_mismatch(self) -> RuleError | None:
        """Where no rule fired: whether the rules are about elements of other namespaces."""
        steps = (each for tree in self.contexts() for each in tree.walk() if isinstance(each, Step))
        tests = (step.test for step in steps if step.test.kind == "element")
        wanted = {split_name(name) for test in tests if (name := test.name)}
        root = self.document.root
        present = {split_name(each.tag) for each in filter(is_element, root.iter())}
        uris, root_uri = {uri for uri, _ in wanted}, split_name(root.tag)[0]
        has_namesake = not {local for _, local in wanted - present}.isdisjoint(
            local for uri, local in present if uri not in uris
        )
        shares_namespace = any(uri in uris for uri, _ in present)
        if not wanted or root_uri in uris or (shares_namespace and not has_namesake):
            return None
        theirs = format_list(map(format_namespace, sorted(uris)[:_MOST_NAMED]), "and")
        return RuleError(
            f"No verdict: no rule of {self._label} applies. Its rules are for {theirs}, and the "
            f"document is in {format_namespace(root_uri)}.",
            Remedy("Give {rules} that are meant for this document, or correct the namespace."),
        )

    def _caveats(self) -> Iterator[str]:
        if not self.has_fired:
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
        """The unread DTDs that could have given the rules an attribute or an ID to find."""
        dtds = [part for part in self.document.unread if part.kind == "dtd"]
        modules = list(self.run.program.modules.values()) if dtds else []
        values = (
            text
            for each in modules
            for node in each.document.root.iter()
            for text in node.attrib.values()
        )
        return dtds if any(map(_READS_ATTRIBUTES.search, values)) else []

    def _violation(self, found: Found) -> Violation:
        node = None if isinstance(found.node, str) else found.node
        document = self.document if node is None else self.run.document_of(node)
        if document not in self._paths:
            self._paths[document] = Paths(document)
        test = truncate(normalize_space(found.test), 300)
        return Violation(
            node,
            truncate(found.message, _LONGEST_MESSAGE)
            or f'The test "{test}" is {str(found.is_report).lower()}.',
            document,
            self._paths[document],
            Position(truncate(str(found.node), 300), 0, 0, None) if node is None else None,
            other_file=None if document is self.document else document.name,
            id=found.labels.get("id"),
            severity=found.severity or "error",
            is_from_rule=True,
            diagnostics=tuple(truncate(text, _LONGEST_MESSAGE) for text in found.diagnostics),
            properties={
                name: truncate(text, _LONGEST_MESSAGE) for name, text in found.properties.items()
            },
        )

    def _hints(self) -> Iterator[str]:
        rules, uri = self._label, split_name(self.document.root.tag)[0]
        if not self.has_fired:
            yield f"No rule of {rules} applies to any node of the document, so it checked nothing."
        elif uri and self.namespaces and uri not in self.namespaces.values():
            yield (
                f"The root is in {format_namespace(uri)}, for which {rules} has no prefix. "
                "It may be meant for another kind of document."
            )
        yield from unread_hints(
            {(each.kind, each.location): each.reason for each in self._unread_dtds}
        )
        yield from list(self.run.unmatched.values())[:_MOST_UNMATCHED]
        if self.found and self.phases and not any(each.severity for each in self.found):
            phases = format_list(map(quoted, self.phases), "and")
            cause = f"All patterns of {rules} were run. It has the phases {phases}."
            yield Hint(cause, Remedy("Choose one with {phase}."))


class SchematronOutcome(Outcome):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.rules, self.patterns = run.rules, list(run.patterns())
        fired = [each for pattern in self.patterns for each in pattern.fired]
        self.has_fired, self.failure, self.namespaces = (
            bool(fired),
            run.failure,
            run.rules.namespaces,
        )
        self.found = [
            Found(
                each.node,
                each.assertion.test.source,
                each.assertion.fires_on,
                each.message,
                each.labels,
                rule.labels,
                [text for _, text in each.diagnostics],
                {written.require("id"): text for written, text in each.properties},
            )
            for rule in fired
            for each in rule.findings
        ]
        if run.rules.phase is None:
            self.phases = [each.require("id") for each in run.rules.root.children("phase")]

    def contexts(self) -> Iterable[Syntax]:
        rules = (rule for pattern in self.rules.patterns for rule in pattern.rules)
        return (each.tree for rule in rules for each, _ in rule.alternatives)
