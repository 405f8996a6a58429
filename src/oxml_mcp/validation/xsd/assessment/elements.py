"""Validates one element: its attributes, its text and the order of its children."""

from __future__ import annotations

from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.nodes import Attribute, own_text
from oxml_mcp.errors import format_list, truncate
from oxml_mcp.validation.xsd.assessment.children import match_children
from oxml_mcp.validation.xsd.assessment.findings import Findings, Typed, constraint_scope, is_nil
from oxml_mcp.validation.xsd.assessment.governing import governing_type
from oxml_mcp.validation.xsd.components.wildcards import admits
from oxml_mcp.validation.xsd.grammar import Attribution, declared_attributes
from oxml_mcp.validation.xsd.names import XSI_NIL, format_name
from oxml_mcp.validation.xsd.values.builtins import InvalidValueError, comparable
from oxml_mcp.validation.xsd.values.decoding import decode


def check_element(
    findings: Findings, element: Element, attribution: Attribution
) -> list[tuple[Element, Attribution]]:
    """Returns the children that are to be checked next."""
    xsd_type = governing_type(findings, element, attribution)
    if xsd_type is None:
        return []
    typed = Typed(attribution.declaration, xsd_type)
    if findings.grammar.records_type(xsd_type):
        findings.typed[element] = typed
    if typed.declaration is not None and typed.declaration.abstract:
        _report(findings, element, "is abstract: use a member of its substitution group")
    if xsd_type.abstract:
        _report(findings, element, "has an abstract type: name a type derived from it in xsi:type")
    _check_attributes(findings, element, typed)
    faults = len(findings.faults)
    children = _check_content(findings, element, typed)
    if len(findings.faults) == faults:
        _check_fixed(findings, element, typed)
    return children


def _report(findings: Findings, element: Element, problem: str) -> None:
    findings.report(element, f"{findings.tag(element)} {problem}.")


def _check_attributes(findings: Findings, element: Element, typed: Typed) -> None:
    grammar, declared = findings.grammar, declared_attributes(typed.type)
    for name, use in declared.items():
        if name and use.use == "required" and element.get(name) is None:
            written = format_name(name, findings.scope(element), attribute=True)
            _report(findings, element, f'lacks the required attribute "{written}"')
    wildcard = declared.get(None)
    for name, text in element.items():
        node = Attribute(element, name)
        if (declaration := grammar.attribute(typed.type, name)) is not None:
            _check_attribute(findings, node, text, declaration)
        elif wildcard is None or not admits(wildcard, name):
            _report_unexpected(findings, node, typed.type)
        elif wildcard.process_contents != "skip":
            grammar.require(name, strictly=wildcard.process_contents == "strict")
            if wildcard.process_contents == "strict":
                _report_unexpected(findings, node, typed.type)


def _check_attribute(findings: Findings, node: Attribute, text: str, declaration: Any) -> None:
    try:
        value = decode(declaration.type, text, findings.scope(node.owner))
    except InvalidValueError as error:
        findings.report(node, str(error))
        return
    if declaration.fixed is not None and not _is_fixed_value(value, declaration.type, declaration):
        findings.report(node, _not_fixed(text, declaration))


def _report_unexpected(findings: Findings, node: Attribute, xsd_type: Any) -> None:
    message = f'{findings.tag(node.owner)} may not have the attribute "{findings.name(node)}".'
    declared, scope = filter(None, declared_attributes(xsd_type)), findings.scope(node.owner)
    if others := [f'"{format_name(each, scope, attribute=True)}"' for each in declared]:
        message += f" It may have {format_list(others, 'and')}."
    findings.report(node, message)


def _check_content(
    findings: Findings, element: Element, typed: Typed
) -> list[tuple[Element, Attribution]]:
    declaration, xsd_type = typed
    text, has_children = own_text(element), bool(findings.children(element))
    if declaration is not None and (nil := element.get(XSI_NIL)) is not None:
        if not declaration.nillable:
            _report(findings, element, "is not nillable: remove xsi:nil")
            if not (text or has_children):
                return []
        elif nil.strip(SPACE) not in ("true", "false", "1", "0"):
            findings.report(
                element, f'xsi:nil on {findings.tag(element)} must be "true" or "false".'
            )
    if is_nil(element, declaration):
        if text or has_children:
            _report(findings, element, "is nil, so it must be empty")
        return []
    if content := findings.content(element, typed):
        if has_children:
            _report(findings, element, "may hold text only, not elements")
            return []
        try:
            content.value()
        except InvalidValueError as error:
            findings.report(element, str(error))
        return []
    if xsd_type.is_empty():
        if text:
            _report(findings, element, "must be empty, without even white space")
    elif not xsd_type.mixed and (text := text.strip(SPACE)):
        _report(findings, element, f'may hold elements only, not "{truncate(text)}"')
    return match_children(findings, element, xsd_type)


def _check_fixed(findings: Findings, element: Element, typed: Typed) -> None:
    declaration = typed.declaration
    if declaration is None or declaration.fixed is None:
        return
    if findings.children(element) or is_nil(element, declaration):
        _report(findings, element, f'must hold its fixed value "{truncate(declaration.fixed)}"')
    elif text := own_text(element):
        content = findings.content(element, typed)
        if not (
            _is_fixed_value(content.value(), content.type, declaration)
            if content
            else text == declaration.fixed
        ):
            findings.report(element, _not_fixed(text, declaration))


def _is_fixed_value(value: Any, simple_type: Any, declaration: Any) -> bool:
    with suppress(InvalidValueError):
        fixed = decode(simple_type, declaration.fixed, constraint_scope(declaration))
        return comparable(value) == comparable(fixed)
    return False


def _not_fixed(text: str, declaration: Any) -> str:
    return (
        f'"{truncate(text)}" is not allowed: the value is fixed at "{truncate(declaration.fixed)}".'
    )
