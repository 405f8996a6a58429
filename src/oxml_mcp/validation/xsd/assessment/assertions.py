"""xs:assert, checked once every element has its type."""

from __future__ import annotations

from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.validation.xsd.assessment.findings import Findings, Typed
from oxml_mcp.validation.xsd.assessment.fragments import Fragment
from oxml_mcp.validation.xsd.values.builtins import InvalidValueError


def check_assertions(findings: Findings) -> None:
    asserting = {typed for typed in set(findings.typed.values()) if _has_tests(typed.type)}
    for element, typed in findings.typed.items() if asserting else ():
        if typed in asserting:
            with suppress(InvalidValueError):  # already reported
                _check(findings, element, typed)


def _has_tests(xsd_type: Any) -> bool:
    return bool(xsd_type.is_complex() and xsd_type.tests)


def _check(findings: Findings, element: Element, typed: Typed) -> None:
    content = findings.content(element, typed)
    value = content and content.value()
    fragment = Fragment(findings, element)
    for test in typed.type.tests:
        if fault := test.fault(fragment, value):
            findings.report(element, f"{findings.tag(element)} {fault}.")
