"""xs:assert, checked once every element has its type."""

from __future__ import annotations

from contextlib import suppress
from xml.etree.ElementTree import Element

from oxml_mcp.schema.assessment.findings import Findings, Typed
from oxml_mcp.schema.assessment.fragments import Fragment
from oxml_mcp.schema.values.builtins import InvalidValueError


def check_assertions(findings: Findings) -> None:
    for element, typed in findings.typed.items():
        if typed.type.is_complex() and typed.type.tests:
            with suppress(InvalidValueError):  # already reported
                _check(findings, element, typed)


def _check(findings: Findings, element: Element, typed: Typed) -> None:
    content = findings.content(element, typed)
    value = content and content.value()
    fragment = Fragment(findings, element)
    for test in typed.type.tests:
        if fault := test.fault(fragment, value):
            findings.report(element, f"{findings.tag(element)} {fault}.")
