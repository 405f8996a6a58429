"""xs:ID, xs:IDREF and xs:ENTITY: the values that must agree with the rest of the document."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeAlias
from xml.etree.ElementTree import Element

from elementpath import datatypes

from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.nodes import Attribute
from oxml_mcp.errors import shown
from oxml_mcp.schema.assessment.findings import Findings, Literal
from oxml_mcp.schema.values.builtins import InvalidValueError

_Holder: TypeAlias = Element | Attribute
_ROLES = {datatypes.Id: "ID", datatypes.Idref: "IDREF", datatypes.Entity: "ENTITY"}


def check_ids(findings: Findings) -> None:
    uses: dict[str, dict[str, list[_Holder]]] = {
        role: defaultdict(list) for role in _ROLES.values()
    }
    for holder, literal in _literals(findings):
        for role, name in _names(findings, literal):
            uses[role][name].append(holder)
    ids = uses["ID"]
    for name, holders in ids.items():
        if len(holders) > 1:
            _report_duplicates(findings, name, holders)
    if findings.grammar.version == "1.0":
        _check_one_id_each(findings, [holder for holders in ids.values() for holder in holders])
    elif root_ids := [name for name, holders in ids.items() if findings.document.root in holders]:
        message = (
            f'The ID "{shown(root_ids[0])}" would name the parent of the root, which has none.'
        )
        findings.report(findings.document.root, message)
    for role, known, fault in (
        ("IDREF", ids, "is no ID in the document"),
        ("ENTITY", findings.document.source.doctype.unparsed_entities, "is no unparsed entity"),
    ):
        for name, holders in uses[role].items():
            for holder in () if name in known else dict.fromkeys(holders):
                findings.report(holder, f'"{shown(name)}" {fault}.')


def _literals(findings: Findings) -> Iterator[tuple[_Holder, Literal]]:
    id_role = findings.grammar.id_role
    for element, typed in findings.typed.items():
        for name, _, literal in findings.attributes(element, typed.type):
            if id_role(literal.type):
                yield element if element.get(name) is None else Attribute(element, name), literal
        if id_role(typed.type.simple_type) and (content := findings.content(element, typed)):
            yield element, content


def _names(findings: Findings, literal: Literal) -> Iterator[tuple[str, str]]:
    role = findings.grammar.id_role(literal.type)
    if role != "varies":
        yield role, literal.text.strip(SPACE)
        return
    with suppress(InvalidValueError):  # already reported
        value = literal.value()
        items = value if isinstance(value, list) else [value]
        yield from ((_ROLES[type(item)], item) for item in items if type(item) in _ROLES)


def _report_duplicates(findings: Findings, name: str, holders: list[_Holder]) -> None:
    document = findings.document
    first, *others = sorted(holders, key=document.order_key)
    message = f'The ID "{shown(name)}" is already used at line {document.positions.line(first)}.'
    for other in others:
        # XSD 1.1 lets attributes and children give one element the same ID several times.
        if findings.grammar.version == "1.0" or document.parent(other) is not document.parent(
            first
        ):
            findings.report(other, message)


def _check_one_id_each(findings: Findings, holders: list[_Holder]) -> None:
    first_names: dict[Element, str] = {}
    for holder in holders:
        if isinstance(holder, Attribute) and first_names.setdefault(*holder) != holder.name:
            findings.report(holder, "In XSD 1.0 an element may have only one ID attribute.")
