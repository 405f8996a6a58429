"""xs:unique, xs:key and xs:keyref, checked once every element has its type.

xmlschema's own check goes by declared types where xsi:type applies, loses its place in a scope
that nests, and holds keys with a missing field to be duplicates.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from itertools import compress
from typing import Any, NamedTuple, TypeAlias
from xml.etree.ElementTree import Element

from xmlschema.validators import XsdKeyref

from oxml_mcp.document.nodes import Attribute, split_name
from oxml_mcp.errors import truncate
from oxml_mcp.validation.xsd.assessment.findings import Findings, TypedText, place_of
from oxml_mcp.validation.xsd.components.identity_paths import IdentityPath, Subtree
from oxml_mcp.validation.xsd.values.builtins import InvalidValueError, comparable

_Key: TypeAlias = tuple[Hashable, ...]
#: A field's `comparable` value for each of some elements, or None where that is not certain.
QuickKeys: TypeAlias = Callable[[Findings, list[Element], IdentityPath], list[Hashable]]


class _Table(NamedTuple):
    """The selected elements that have all their fields, and the key of each."""

    elements: list[Element]
    keys: list[_Key]
    distinct: set[_Key]


class _Field(NamedTuple):
    node: Element | Attribute
    literal: TypedText


class _FieldError(Exception):
    """The message follows the field's name."""


def check_identities(findings: Findings, quick_keys: QuickKeys | None) -> None:
    keys: dict[Any, dict[Element, set[_Key]]] = defaultdict(dict)
    references = []
    for scope, (declaration, _) in findings.typed.items():
        if declaration is None or not declaration.identities:
            continue
        subtree, tables = Subtree(scope), dict[Hashable, _Table]()
        identities: list[Any] = [each.ref or each for each in declaration.identities]
        for identity in identities:
            # Constraints often select the same rows, as a key and a unique constraint do.
            paths = (identity.selector, *identity.fields)
            signature = identity.needs_every_field, *(path.branches for path in paths)
            if signature not in tables:
                tables[signature] = _table(findings, subtree, identity, quick_keys)
            if isinstance(identity, XsdKeyref):
                references.append((scope, identity, tables[signature]))
            else:
                _check_unique(findings, identity, tables[signature])
                keys[identity][scope] = tables[signature].distinct
    for scope, keyref, table in references:
        refer: Any = keyref.refer
        _check_references(findings, scope, keyref, table, keys[refer.ref or refer])


def _check_unique(findings: Findings, identity: Any, table: _Table) -> None:
    if len(table.distinct) == len(table.keys):
        return
    first: dict[_Key, Element] = {}
    for element, key in zip(table.elements, table.keys, strict=True):
        if first.setdefault(key, element) is not element:
            line = findings.document.positions.line(first[key])
            problem = f"is already used at line {line}, against {_label(identity)}"
            _report(findings, element, identity, problem)


def _check_references(
    findings: Findings, scope: Element, keyref: Any, table: _Table, keys: dict[Element, set[_Key]]
) -> None:
    if not (unmatched := table.distinct.difference(keys.get(scope, ()))):
        return
    # A keyref may match a key of a descendant scope, unless two such scopes define that value.
    inner = Counter(key for element in scope.iter() for key in keys.get(element, ()))
    for element, key in zip(table.elements, table.keys, strict=True):
        if key in unmatched and inner[key] != 1:
            problem = f"is no value of {_label(keyref.refer)}, against {_label(keyref)}"
            _report(findings, element, keyref, problem)


def _table(
    findings: Findings, subtree: Subtree, identity: Any, quick_keys: QuickKeys | None
) -> _Table:
    selected = identity.selector.elements(subtree, findings.document)
    elements = list(filter(findings.typed.__contains__, selected))
    columns: list[list[Any]] = []
    for path in identity.fields:
        values: list[Any] = (
            quick_keys(findings, elements, path) if quick_keys else [None] * len(elements)
        )
        columns.append(values)
        if None in values:
            for row, element in enumerate(elements):
                values[row] = values[row] or _field_value(findings, element, identity, path)
            elements = list(compress(elements, values))
            columns = [list(compress(column, values)) for column in columns]
    keys = list(zip(*columns, strict=True))
    return _Table(elements, keys, set(keys))


def _field_value(
    findings: Findings, element: Element, identity: Any, path: IdentityPath
) -> Hashable:
    """None if it has no value, or is at fault."""
    try:
        field = _field(findings, element, path, is_key=identity.needs_every_field)
        return field and comparable(field.literal.value())
    except _FieldError as error:
        problem = f'the field "{truncate(path.text)}" of {_label(identity)} {error}'
        findings.report(element, f"In {findings.tag(element)}, {problem}.")
    except InvalidValueError:
        pass  # already reported
    return None


def _field(
    findings: Findings, start: Element, path: IdentityPath, *, is_key: bool
) -> _Field | None:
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
    findings: Findings, start: Element, path: IdentityPath
) -> Iterator[tuple[Element | Attribute, TypedText | None]]:
    for element, attribute_test in path.matches(Subtree(start)):
        if (typed := findings.typed.get(element)) is None:
            continue
        if attribute_test is None:
            yield element, findings.content(element, typed)
            continue
        for name, _, literal in findings.attributes(element, typed.type):
            if attribute_test.matches(name):
                yield Attribute(element, name), literal


def _report(findings: Findings, element: Element, identity: Any, problem: str) -> None:
    found = (_field(findings, element, path, is_key=False) for path in identity.fields)
    fields = list(filter(None, found))
    node = fields[0].node if len(fields) == 1 else element
    place = place_of(*node) if isinstance(node, Attribute) else node
    values = ", ".join(f'"{truncate(field.literal.text)}"' for field in fields)
    findings.report(place, f"The value {values} {problem}.")


def _label(identity: Any) -> str:
    kind = split_name(identity.elem.tag)[1]
    return (
        f'the {"unique constraint" if kind == "unique" else kind} "{truncate(identity.local_name)}"'
    )
