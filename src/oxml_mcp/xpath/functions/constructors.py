"""The constructor functions, such as `xs:date`, and the functions on QNames."""

from __future__ import annotations

from functools import partial

from oxml_mcp.errors import truncate
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.functions.registry import function
from oxml_mcp.xpath.values.atomic import Atomic, QName, Uri
from oxml_mcp.xpath.values.casting import LIST_TYPES, TARGETS, cast
from oxml_mcp.xpath.values.items import Items


def _construct(target: str, frame: Frame, value: Atomic | None) -> Items | Atomic:
    environment = frame.environment
    made = [] if value is None else environment.dialect.cast(value, target, environment.namespaces)
    return made if target in LIST_TYPES else made[0] if made else None


for _target in sorted(TARGETS):
    _returns = f"xs:{LIST_TYPES[_target]}*" if _target in LIST_TYPES else f"xs:{_target}?"
    _head = f"xs:{_target}(xs:anyAtomicType?) as {_returns}"
    function(_head, given="frame")(partial(_construct, _target))


@function("QName(xs:string?, xs:string) as xs:QName")
def _qname(uri: str | None, name: str) -> QName:
    if not QName.pattern.match(name) or (":" in name and not uri):
        raise Fault(
            "FOCA0002", f'"{truncate(name)}" is no name in the namespace "{truncate(uri or "")}"'
        )
    return QName(uri, name)


@function("prefix-from-QName(xs:QName?) as xs:NCName?")
def _prefix(name: QName | None) -> Atomic:
    return cast(name.prefix, "NCName") if name and name.prefix else None


@function("local-name-from-QName(xs:QName?) as xs:NCName?")
def _local_name(name: QName | None) -> Atomic:
    return name and cast(name.local_name, "NCName")


@function("namespace-uri-from-QName(xs:QName?) as xs:anyURI?")
def _namespace_uri(name: QName | None) -> Uri | None:
    return Uri(name.uri) if name else None
