"""Assesses a document: each element on its own, then the rules that span elements.

Elements wait on a stack, so depth costs no recursion. The fast check takes them off it for as
long as it is certain, and the plain path takes the others, one element at a time.
"""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import Protocol
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.paths import Paths
from oxml_mcp.schema.assessment.assertions import check_assertions
from oxml_mcp.schema.assessment.elements import PlainCheck
from oxml_mcp.schema.assessment.findings import Findings
from oxml_mcp.schema.assessment.identities import check_identities
from oxml_mcp.schema.assessment.ids import check_ids
from oxml_mcp.schema.grammar import Binding, Grammar
from oxml_mcp.schema.names import spell_list
from oxml_mcp.schema.report import Report, Violation


class Shortcut(Protocol):
    def doubtful(
        self, pending: list[tuple[Element, Binding]], findings: Findings
    ) -> Iterator[tuple[Element, Binding]]:
        """Empties `pending`, which may grow meanwhile, and yields what it cannot vouch for."""


def assess(
    grammar: Grammar, document: Document, fast: Shortcut | None, left_out: Container[Element] = ()
) -> Report:
    findings = Findings(grammar, document, left_out)
    pending = [(document.root, Binding(grammar.elements.get(document.root.tag)))]
    plain = PlainCheck(findings)
    for element, binding in fast.doubtful(pending, findings) if fast else _drained(pending):
        pending += plain.check(element, binding)
    check_ids(findings)
    if grammar.needs_every_type:
        check_identities(findings)
        check_assertions(findings)
    faults = sorted(findings.faults, key=lambda fault: document.order_key(fault[0]))
    paths = Paths(document)
    violations = [Violation(node, message, document, paths) for node, message in faults]
    hints = _unchecked_hints(findings)
    if not violations and document.root.tag not in grammar.elements:
        hints.append(
            f"The schema does not declare the root {findings.tag(document.root)}. "
            "It was checked only against the type that its own xsi:type names."
        )
    return Report(violations, hints)


def _drained(pending: list[tuple[Element, Binding]]) -> Iterator[tuple[Element, Binding]]:
    while pending:
        yield pending.pop()


def _unchecked_hints(findings: Findings) -> list[str]:
    inner = {child for element in findings.unchecked for child in element}
    hints = []
    for elements, ending in (
        (findings.unchecked, "If they have a schema, add it to `schemas`."),
        (findings.skipped, "The schema says to skip them."),
    ):
        outermost = {element.tag: element for element in elements if element not in inner}
        if outermost:
            tags = spell_list(sorted(map(findings.tag, outermost.values())), "and")
            hints.append(f"A wildcard let these elements through unchecked: {tags}. {ending}")
    return hints
