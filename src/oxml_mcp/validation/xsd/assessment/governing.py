"""Which type an element is checked against: its declaration's, an alternative, or its xsi:type."""

from __future__ import annotations

from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.document.locations import quoted
from oxml_mcp.document.nodes import Attribute, split_name
from oxml_mcp.document.qnames import resolve_name
from oxml_mcp.errors import format_list, truncate
from oxml_mcp.validation.xsd.assessment.findings import Findings
from oxml_mcp.validation.xsd.assessment.fragments import Fragment
from oxml_mcp.validation.xsd.components.derivation import is_derived, may_be_named
from oxml_mcp.validation.xsd.grammar import Attribution, Grammar
from oxml_mcp.validation.xsd.names import XSI_TYPE, format_namespace


def governing_type(findings: Findings, element: Element, attribution: Attribution) -> Any:
    """None where the element is skipped, or is reported as having no type to go by."""
    declaration, any_type = attribution.declaration, findings.grammar.maps.any_type
    has_xsi_type = element.get(XSI_TYPE) is not None
    if attribution.process_contents == "skip":
        findings.skipped.append(element)
        return None
    if declaration is None and not has_xsi_type:
        if attribution.process_contents == "strict":
            _report_undeclared(findings, element)
            return None
        findings.unchecked.append(element)
        return any_type
    xsd_type = any_type if declaration is None else _selected_type(findings, element, declaration)
    if has_xsi_type:
        xsd_type = _named_type(findings, element, declaration, xsd_type)
    if None not in (xsd_type, attribution.sibling_type) and not is_derived(
        xsd_type, attribution.sibling_type
    ):
        findings.report(
            element,
            f"{findings.tag(element)} matches a wildcard here, but with a type that does not fit "
            "the one that the same content declares for it.",
        )
    return xsd_type


def is_root_foreign(findings: Findings) -> bool:
    """Reports a root that only a supplied schema knows, which the main one does not reach."""
    grammar, root = findings.grammar, findings.document.root
    component = grammar.elements.get(root.tag)
    if component is None and (written := root.get(XSI_TYPE)):
        component = grammar.maps.types.get(resolve_name(written, findings.scope(root)))
    if (name := grammar.unreached_file(component)) is None:
        return False
    findings.report(
        root,
        f"The schema declares no global element {findings.tag(root)} in "
        f"{format_namespace(split_name(root.tag)[0])}. It belongs to {quoted(name)}, which the "
        "main schema neither imports nor includes.",
    )
    return True


def _report_undeclared(findings: Findings, element: Element) -> None:
    grammar = findings.grammar
    grammar.require(element.tag)
    uri, local = split_name(element.tag)
    message = f"The schema declares no global element {findings.tag(element)}"
    namesakes = [
        format_namespace(split_name(name)[0]) for name in grammar.names_by_local.get(local, ())
    ]
    if namesakes:
        message += f" in {format_namespace(uri)}, but does in {format_list(namesakes, 'and')}."
    elif element is findings.document.root and grammar.elements:
        message += f" in {format_namespace(uri)}.{_declared_roots(grammar)}"
    else:
        message += f" in {format_namespace(uri)}." if uri else "."
    findings.report(element, message)


def _declared_roots(grammar: Grammar) -> str:
    """Those of the first namespace, which is the main schema's if that declares any."""
    names = [
        split_name(name)
        for name, each in grammar.elements.items()
        if not grammar.unreached_file(each)
    ]
    if not names:
        return ""
    first = names[0][0]
    tags = format_list((f"<{truncate(local)}>" for uri, local in names if uri == first), "and")
    return f" It declares {tags} in {format_namespace(first)}."


def _selected_type(findings: Findings, element: Element, declaration: Any) -> Any:
    if declaration.alternatives:
        attributes = {**_inherited(findings, element), **dict(element.items())}
        fragment = Fragment(findings, element, attributes)
        for alternative, test in zip(declaration.alternatives, declaration.tests, strict=True):
            if test is None or not test.fault(fragment):
                return alternative.type
    return declaration.type


def _inherited(findings: Findings, element: Element) -> dict[str, str]:
    inherited: dict[str, str] = {}
    while (element := findings.document.parents[element]) in findings.typed:
        for name, use, literal in findings.attributes(element, findings.typed[element].type):
            declaration = use if use.ref is None or "inheritable" in use.elem.attrib else use.ref
            if declaration.inheritable:
                inherited.setdefault(name, literal.text)
    return inherited


def _named_type(findings: Findings, element: Element, declaration: Any, declared: Any) -> Any:
    written = element.attrib[XSI_TYPE]
    name = resolve_name(written, findings.scope(element))
    named = findings.grammar.maps.types.get(name)
    if name is None:
        problem = "has a prefix that is not declared"
    elif named is None:
        findings.grammar.require(name)
        problem = (
            f"is not a type that the schema defines in {format_namespace(split_name(name)[0])}"
        )
    elif not is_derived(named, declared):
        problem = f"is not derived from the declared type of {findings.tag(element)}"
    elif not may_be_named(named, declared, declaration):
        problem = f"is blocked by the schema from being used on {findings.tag(element)}"
    else:
        return named
    findings.report(Attribute(element, XSI_TYPE), f'The type "{truncate(written)}" {problem}.')
    return None
