"""Has xmlschema check one element: its attributes, its text and the order of its children."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import Element

from xmlschema import XMLResource
from xmlschema.namespaces import NamespaceMapper
from xmlschema.validators.validation import ValidationContext

from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.nodes import Attribute
from oxml_mcp.errors import truncate
from oxml_mcp.schema.assessment.children import match_children
from oxml_mcp.schema.assessment.findings import (
    Findings,
    Typed,
    constraint_scope,
    is_nil,
    own_text,
)
from oxml_mcp.schema.assessment.governing import governing_type
from oxml_mcp.schema.components.wildcards import admits
from oxml_mcp.schema.grammar import Binding, declared_attributes
from oxml_mcp.schema.loading.wording import reworded
from oxml_mcp.schema.names import XSI_NIL, spell_list, spell_name
from oxml_mcp.schema.values.builtins import InvalidValueError, comparable
from oxml_mcp.schema.values.decoding import decode

#: The end of each of xmlschema's complaints about an element, and ours in its place.
_WORDING = {
    "abstract element in an instance": "{} is abstract: use a member of its substitution group.",
    "is abstract": "{} has an abstract type: name a type derived from it in xsi:type.",
    "element is not nillable": "{} is not nillable: remove xsi:nil.",
    "must have a boolean value": 'xsi:nil on {} must be "true" or "false".',
    "but the element is not empty": "{} is nil, so it must be empty.",
    "because content is empty": "{} must be empty, without even white space.",
    "can't have child elements": "{} may hold text only, not elements.",
}
_ABOUT_ATTRIBUTE = re.compile(r"""(missing required attribute )?(['"])(.*)\2(?(1)$| .*attribute)""")


class PlainCheck(ValidationContext):
    """xmlschema reports to this, and the mended components call it back."""

    def __init__(self, findings: Findings) -> None:
        super().__init__(XMLResource(Element("_")), NamespaceMapper())
        self.findings = findings

    def check(self, element: Element, binding: Binding) -> list[tuple[Element, Binding]]:
        """Returns the children that are to be checked next."""
        findings, declaration = self.findings, binding.declaration
        xsd_type = governing_type(findings, element, binding)
        if xsd_type is None:
            return []
        self.element, self.typed = element, Typed(declaration, xsd_type)
        self.next: list[tuple[Element, Binding]] = []
        if findings.grammar.is_noted(xsd_type):
            findings.typed[element] = self.typed
        # xmlschema knows no comments, and reads an element's text from one place only.
        stand_in = Element(element.tag)
        stand_in.extend(findings.children(element))
        content = findings.content(element, self.typed)
        self.text = stand_in.text = (content.text if content else own_text(element)) or None
        self.namespaces = content.scope if content else findings.scope(element)  # type: ignore[assignment]
        if declaration is not None and (nil := element.get(XSI_NIL)) is not None:
            stand_in.set(XSI_NIL, nil)
        self._has_failed = False
        findings.grammar.retyped(declaration, xsd_type).raw_decode(stand_in, "lax", self)
        if declaration is not None and declaration.fixed is not None:
            self._check_fixed(declaration, has_children=len(stand_in) > 0)
        return self.next

    def check_children(self) -> None:
        findings, xsd_type = self.findings, self.typed.type
        if (
            not xsd_type.mixed
            and not xsd_type.is_empty()
            and (text := (self.text or "").strip(SPACE))
        ):
            self._report(
                f'{findings.tag(self.element)} may hold elements only, not "{truncate(text)}".'
            )
        self.next = match_children(findings, self.element, xsd_type)

    def check_attribute(self, declaration: Any) -> None:
        node = Attribute(self.element, self.attribute or "")
        text, scope = self.element.attrib[node.name], self.findings.scope(self.element)
        try:
            value = decode(declaration.type, text, scope)
        except InvalidValueError as error:
            self.findings.report(node, str(error))
            return
        if declaration.fixed is not None and not _is_fixed_value(
            value, declaration.type, declaration
        ):
            self.findings.report(node, _not_fixed(text, declaration))

    def check_wildcard_attribute(self, wildcard: Any) -> None:
        name, grammar = self.attribute or "", self.findings.grammar
        if not admits(wildcard, name):
            self._report_unexpected(name)
        elif (declaration := grammar.attribute(self.typed.type, name)) is not None:
            self.check_attribute(declaration)
        elif wildcard.process_contents != "skip":
            grammar.require(name, strictly=wildcard.process_contents == "strict")
            if wildcard.process_contents == "strict":
                self._report_unexpected(name)

    def validation_error(self, validation: str, validator: Any, error: Any, obj: Any = None) -> Any:
        reason, tag = str(error), self.findings.tag(self.element)
        if isinstance(error, InvalidValueError):
            if not self._has_failed:
                self._report(reason)
        elif ending := next(filter(reason.endswith, _WORDING), None):
            self._report(_WORDING[ending].format(tag))
        elif (about := _ABOUT_ATTRIBUTE.match(reason)) and about[1]:
            name = spell_name(about[3], self.findings.scope(self.element), attribute=True)
            self.findings.report(self.element, f'{tag} lacks the required attribute "{name}".')
        elif about and self.element.get(about[3]) is not None:
            self._report_unexpected(about[3])
        else:
            self._report(f"{tag}: {reworded(reason)}")

    def _report(self, message: str) -> None:
        self._has_failed = True
        self.findings.report(self.element, message)

    def _report_unexpected(self, name: str) -> None:
        node, xsd_type = Attribute(self.element, name), self.typed.type
        tag, spelled = self.findings.tag(self.element), self.findings.name(node)
        message = f'{tag} may not have the attribute "{spelled}".'
        declared = filter(None, declared_attributes(xsd_type))
        scope = self.findings.scope(self.element)
        if others := [f'"{spell_name(each, scope, attribute=True)}"' for each in declared]:
            message += f" It may have {spell_list(others, 'and')}."
        self.findings.report(node, message)

    def _check_fixed(self, declaration: Any, *, has_children: bool) -> None:
        simple_type, tag = self.typed.type.simple_type, self.findings.tag(self.element)
        if self._has_failed:
            return
        if has_children or is_nil(self.element, declaration):
            self._report(f'{tag} must hold its fixed value "{truncate(declaration.fixed)}".')
        elif self.text and not (
            self.text == declaration.fixed
            if simple_type is None
            else _is_fixed_value(
                decode(simple_type, self.text, self.namespaces), simple_type, declaration
            )
        ):
            self._report(_not_fixed(self.text, declaration))


def _is_fixed_value(value: Any, simple_type: Any, declaration: Any) -> bool:
    with suppress(InvalidValueError):
        fixed = decode(simple_type, declaration.fixed, constraint_scope(declaration))
        return comparable(value) == comparable(fixed)
    return False


def _not_fixed(text: str, declaration: Any) -> str:
    return (
        f'"{truncate(text)}" is not allowed: the value is fixed at "{truncate(declaration.fixed)}".'
    )
