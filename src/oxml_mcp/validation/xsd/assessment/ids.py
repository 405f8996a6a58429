"""xs:ID, xs:IDREF, xs:ENTITY and xs:NOTATION: values that name something declared elsewhere."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.nodes import Attribute
from oxml_mcp.errors import truncate
from oxml_mcp.validation.xsd.assessment.findings import Findings, TypedText, place_of
from oxml_mcp.validation.xsd.values.builtins import InvalidValueError, Notation
from oxml_mcp.xpath.values.atomic import CLASSES

_ROLES = {CLASSES[name]: name for name in ("ID", "IDREF", "ENTITY")}


class _Use(NamedTuple):
    element: Element
    #: None for the element's own text.
    attribute: str | None

    @property
    def place(self) -> Element | Attribute:
        return place_of(self.element, self.attribute)


def check_ids(findings: Findings) -> None:
    uses: dict[str, dict[str, list[_Use]]] = defaultdict(lambda: defaultdict(list))
    for use, literal in _literals(findings):
        for role, name in _names(findings, literal):
            uses[role][name].append(use)
    _check_unique(findings, uses["ID"])
    entities = findings.document.source.doctype.unparsed_entities
    notations = findings.grammar.maps.notations
    _check_known(findings, uses["IDREF"], uses["ID"], "ID in the document")
    _check_known(findings, uses["ENTITY"], entities, "unparsed entity of the document")
    _check_known(findings, uses["NOTATION"], notations, "notation of the schema")


def _literals(findings: Findings) -> Iterator[tuple[_Use, TypedText]]:
    id_role = findings.grammar.id_role
    for element, typed in findings.typed.items():
        for name, _, literal in findings.attributes(element, typed.type):
            if id_role(literal.type):
                yield _Use(element, name), literal
        if id_role(typed.type.simple_type) and (content := findings.content(element, typed)):
            yield _Use(element, None), content


def _names(findings: Findings, literal: TypedText) -> Iterator[tuple[str, str]]:
    role = findings.grammar.id_role(literal.type)
    if role in _ROLES.values():
        yield role, literal.text.strip(SPACE)
        return
    with suppress(InvalidValueError):  # already reported
        value = literal.value()
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, Notation):
                yield "NOTATION", item.expanded_name
            elif type(item) in _ROLES:
                yield _ROLES[type(item)], item


def _check_known(
    findings: Findings, uses: dict[str, list[_Use]], known: Container[str], kind: str
) -> None:
    for name in uses:
        for use in () if name in known else dict.fromkeys(uses[name]):
            findings.report(use.place, f'"{truncate(name)}" is no {kind}.')


def _check_unique(findings: Findings, ids: dict[str, list[_Use]]) -> None:
    is_strict, root = findings.grammar.version == "1.0", findings.document.root
    id_attributes: dict[Element, str] = {}
    for name, uses in ids.items():
        if len(uses) > 1:
            _report_duplicates(findings, name, uses)
        for use in uses:
            if use.attribute is None:
                if use.element is root and not is_strict:
                    findings.report(root, "An element's ID names its parent: the root has none.")
            elif (
                is_strict and id_attributes.setdefault(use.element, use.attribute) != use.attribute
            ):
                findings.report(use.place, "In XSD 1.0 an element may have only one ID attribute.")


def _report_duplicates(findings: Findings, name: str, uses: list[_Use]) -> None:
    document = findings.document

    def named(use: _Use) -> Element:
        return use.element if use.attribute else document.parents[use.element]

    first, *others = sorted(uses, key=lambda use: document.order_key(use.place))
    line = document.positions.line(first.place)
    for other in others:
        # XSD 1.1 lets attributes and children give one element the same ID several times.
        if findings.grammar.version == "1.0" or named(other) is not named(first):
            findings.report(
                other.place, f'The ID "{truncate(name)}" is already used at line {line}.'
            )
