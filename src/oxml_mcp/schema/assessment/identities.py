"""xs:unique, xs:key and xs:keyref, checked once every element has its type.

xmlschema's own check goes by declared types where xsi:type applies, loses its place in a scope
that nests, and holds keys with a missing field to be duplicates.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple, TypeAlias
from xml.etree.ElementTree import Element

from xmlschema.validators import XsdKeyref

from oxml_mcp.document.nodes import Attribute, split_name
from oxml_mcp.errors import truncate
from oxml_mcp.schema.assessment.findings import Findings, Literal, place_of
from oxml_mcp.schema.values.builtins import InvalidValueError, comparable

_Key: TypeAlias = tuple[Hashable, ...]


class _Row(NamedTuple):
    element: Element
    key: _Key
    fields: list[_Field]


class _Field(NamedTuple):
    node: Element | Attribute
    literal: Literal


class _FieldError(Exception):
    """The message follows the field's name."""


def check_identities(findings: Findings) -> None:
    scopes = [
        (element, identity.ref or identity)
        for element, (declaration, _) in findings.typed.items()
        if declaration is not None
        for identity in declaration.identities
    ]
    tables: dict[Any, dict[Element, dict[_Key, _Row]]] = defaultdict(dict)
    for scope, identity in scopes:
        if not isinstance(identity, XsdKeyref):
            tables[identity][scope] = _table(findings, scope, identity)
    for scope, identity in scopes:
        if isinstance(identity, XsdKeyref):
            refer: Any = identity.refer
            _check_references(findings, scope, identity, tables[refer.ref or refer])


def _table(findings: Findings, scope: Element, identity: Any) -> dict[_Key, _Row]:
    table: dict[_Key, _Row] = {}
    for row in _rows(findings, scope, identity):
        first = table.setdefault(row.key, row)
        if first is not row:
            line = findings.document.positions.line(first.element)
            _report(findings, row, f"is already used at line {line}, against {_label(identity)}")
    return table


def _check_references(
    findings: Findings, scope: Element, keyref: Any, tables: dict[Element, dict[_Key, _Row]]
) -> None:
    own = tables.get(scope, {})
    unmatched = [row for row in _rows(findings, scope, keyref) if row.key not in own]
    if unmatched:
        # Keys rise from inner scopes, but for those that two of them have.
        inner = Counter(key for element in scope.iter() for key in tables.get(element, ()))
        for row in unmatched:
            if inner[row.key] != 1:
                problem = f"is no value of {_label(keyref.refer)}, against {_label(keyref)}"
                _report(findings, row, problem)


def _rows(findings: Findings, scope: Element, identity: Any) -> Iterator[_Row]:
    """The selected elements that have all their fields."""
    for element in identity.selector_path.elements(scope, findings.document):
        if element not in findings.typed:
            continue
        fields = []
        for path in identity.field_paths:
            try:
                field = _field(findings, element, path, is_key=identity.needs_every_field)
            except _FieldError as error:
                problem = f'the field "{truncate(path.text)}" of {_label(identity)} {error}'
                findings.report(element, f"In {findings.tag(element)}, {problem}.")
                break
            if field is None:
                break
            fields.append(field)
        else:
            try:
                key = tuple(comparable(field.literal.value()) for field in fields)
            except InvalidValueError:
                continue  # already reported
            yield _Row(element, key, fields)


def _field(findings: Findings, start: Element, path: Any, *, is_key: bool) -> _Field | None:
    found = dict(_field_nodes(findings, start, path))
    if len(found) > 1:
        raise _FieldError("has more than one value")
    if not found:
        if is_key:
            raise _FieldError("is missing")
        return None
    ((node, literal),) = found.items()
    if isinstance(node, Element):
        declaration, xsd_type = findings.typed[node]
        if xsd_type.simple_type is None:
            raise _FieldError("is an element without a simple type")
        if is_key and declaration is not None and declaration.nillable:
            raise _FieldError("is an element that is declared nillable")
    return literal and _Field(node, literal)


def _field_nodes(
    findings: Findings, start: Element, path: Any
) -> Iterator[tuple[Element | Attribute, Literal | None]]:
    for element, attribute_test in path.matches(start):
        if (typed := findings.typed.get(element)) is None:
            continue
        if attribute_test is None:
            yield element, findings.content(element, typed)
            continue
        for name, _, literal in findings.attributes(element, typed.type):
            if attribute_test(name):
                yield Attribute(element, name), literal


def _report(findings: Findings, row: _Row, problem: str) -> None:
    node = row.fields[0].node if len(row.fields) == 1 else row.element
    place = place_of(*node) if isinstance(node, Attribute) else node
    values = ", ".join(f'"{truncate(field.literal.text)}"' for field in row.fields)
    findings.report(place, f"The value {values} {problem}.")


def _label(identity: Any) -> str:
    kind = split_name(identity.elem.tag)[1]
    return (
        f'the {"unique constraint" if kind == "unique" else kind} "{truncate(identity.local_name)}"'
    )
