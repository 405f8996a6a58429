"""Assesses a document: each element on its own, then the rules that span elements.

Elements wait on a stack, so depth costs no recursion. The fast check takes them off it for as
long as it is certain, and the full validator takes the others, one element at a time.
"""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterator, Sequence
from typing import Any, Protocol, TypeAlias
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.paths import Paths
from oxml_mcp.errors import format_list
from oxml_mcp.remedies import Hint, Remedy
from oxml_mcp.validation.report import Report, Violation
from oxml_mcp.validation.xsd.assessment.assertions import check_assertions
from oxml_mcp.validation.xsd.assessment.elements import check_element
from oxml_mcp.validation.xsd.assessment.findings import Findings
from oxml_mcp.validation.xsd.assessment.governing import is_root_foreign
from oxml_mcp.validation.xsd.assessment.identities import check_identities
from oxml_mcp.validation.xsd.assessment.ids import check_ids
from oxml_mcp.validation.xsd.components.identity_paths import IdentityPath
from oxml_mcp.validation.xsd.grammar import Attribution, Grammar

#: An element with the declaration or the type to validate it against.
Root: TypeAlias = tuple[Element, Any]

_SOAP_ENVELOPES = (
    "{http://schemas.xmlsoap.org/soap/envelope/}Envelope",
    "{http://www.w3.org/2003/05/soap-envelope}Envelope",
)


class FastPath(Protocol):
    def doubtful(
        self, pending: list[tuple[Element, Attribution]], findings: Findings
    ) -> Iterator[tuple[Element, Attribution]]:
        """Empties `pending`, which may grow meanwhile, and yields what it is not sure of."""

    def ids_are_valid(self, findings: Findings) -> bool:
        """False decides nothing."""

    def quick_keys(
        self, findings: Findings, elements: list[Element], path: IdentityPath
    ) -> list[Hashable]:
        """See `QuickKeys`."""


def assess(
    grammar: Grammar,
    document: Document,
    fast: FastPath | None,
    left_out: Container[Element] = (),
    roots: Sequence[Root] | None = None,
) -> Report:
    """With `roots`, only those elements are validated, and not the document's root."""
    findings = Findings(grammar, document, left_out)
    if roots is not None:
        pending = [(element, grammar.root_attribution(governor)) for element, governor in roots]
    elif is_root_foreign(findings):
        pending = []
    else:
        pending = [(document.root, Attribution(grammar.elements.get(document.root.tag)))]
    for element, attribution in fast.doubtful(pending, findings) if fast else _drained(pending):
        pending += check_element(findings, element, attribution)
    if not (fast and fast.ids_are_valid(findings)):
        check_ids(findings)
    if grammar.needs_every_type:
        check_identities(findings, fast.quick_keys if fast else None)
        check_assertions(findings)
    faults = sorted(findings.faults, key=lambda fault: document.order_key(fault[0]))
    paths = Paths(document)
    violations = [Violation(node, message, document, paths) for node, message in faults]
    hints = _unchecked_hints(findings)
    if roots is None and not violations and document.root.tag not in grammar.elements:
        hints.append(
            f"The schema does not declare the root {findings.tag(document.root)}. "
            "It was checked only against the type that its own xsi:type names."
        )
    if (
        roots is None
        and document.root.tag in _SOAP_ENVELOPES
        and document.root.tag not in grammar.elements
    ):
        advice = (
            "Give the envelope's schema with {xsd}, and the body's schema or WSDL with {schemas}."
        )
        hints.append(Hint("This is a SOAP message.", Remedy(advice)))
    return Report(violations, hints)


def _drained(pending: list[tuple[Element, Attribution]]) -> Iterator[tuple[Element, Attribution]]:
    while pending:
        yield pending.pop()


def _unchecked_hints(findings: Findings) -> list[str]:
    inner = {child for element in findings.unchecked for child in element}
    hints: list[str] = []
    for elements, ending in (
        (findings.unchecked, "If they have a schema, add it with {schemas}."),
        (findings.skipped, "The schema says to skip them."),
    ):
        outermost = {element.tag: element for element in elements if element not in inner}
        if outermost:
            tags = format_list(sorted(map(findings.tag, outermost.values())), "and")
            cause = f"A wildcard let these elements through unchecked: {tags}."
            hints.append(Hint(cause, Remedy(ending)))
    return hints
