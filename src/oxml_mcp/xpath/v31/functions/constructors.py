"""The constructor functions, such as `xs:date`, and the functions on QNames."""

from __future__ import annotations

from functools import partial

from oxml_mcp.errors import truncate
from oxml_mcp.xpath.v31.context import Run
from oxml_mcp.xpath.v31.faults import Fault
from oxml_mcp.xpath.v31.functions.registry import DECLARED, Declaration, function
from oxml_mcp.xpath.v31.values.atomic import Atomic, QName, Uri
from oxml_mcp.xpath.v31.values.casting import LIST_TYPES, TARGETS, cast, cast_to_sequence
from oxml_mcp.xpath.v31.values.items import Items


def _construct(target: str, run: Run, value: Atomic | None) -> Items:
    return [] if value is None else cast_to_sequence(value, target, run.parser.namespaces)


def _constructor(target: str) -> Declaration:
    returns = f"xs:{LIST_TYPES[target]}*" if target in LIST_TYPES else f"xs:{target}?"
    signature = f"(xs:anyAtomicType?) as {returns}"
    return Declaration(f"xs:{target}", signature, [1], partial(_construct, target), given="run")


DECLARED.update({f"xs:{target}": _constructor(target) for target in sorted(TARGETS)})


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
