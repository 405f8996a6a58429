"""SOAP encoding (SOAP 1.1, section 5, and SOAP 1.2, part 2), for rpc/encoded operations.

An encoded message is the literal one with types on its values, any names for an array's items,
and references to shared values. So a request is written literally and then annotated, and a reply
is made literal and then read as any other.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any
from xml.etree.ElementTree import Element, QName

from oxml_mcp.document import Document
from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.nodes import is_element, split_name
from oxml_mcp.document.qnames import resolve_name
from oxml_mcp.errors import LimitError, truncate
from oxml_mcp.gateway.errors import BackendError
from oxml_mcp.gateway.soap.operations import SOAP_11, SOAP_12
from oxml_mcp.json_text import too_deep
from oxml_mcp.limits import JSON_DEPTH, Limits
from oxml_mcp.typed_json.markup import build_document
from oxml_mcp.typed_json.shapes import Member, Shape, Shapes
from oxml_mcp.validation.xsd import Schema
from oxml_mcp.validation.xsd.components.derivation import ANY_TYPE, is_derived, lineage
from oxml_mcp.validation.xsd.loading.soap_encoding import SOAP_ENCODING_NAMESPACE
from oxml_mcp.validation.xsd.names import XS, XSI_NIL, XSI_TYPE

ENCODINGS = {SOAP_11: SOAP_ENCODING_NAMESPACE, SOAP_12: "http://www.w3.org/2003/05/soap-encoding"}

_ENC, _ENC_12 = (f"{{{uri}}}" for uri in ENCODINGS.values())
_RPC_RESULT = "{http://www.w3.org/2003/05/soap-rpc}result"
_XSI_1999 = "{http://www.w3.org/1999/XMLSchema-instance}"
_NILS = (XSI_NIL, _XSI_1999 + "null")
_DIMENSIONS = re.compile(r"[0-9]+(?:[, ][0-9]+)+(?=\]?$)")
# Shared values are copied to each use, so references to references could multiply a small reply.
_LEAST_BUDGET = 1_000_000
_MOST_GROWTH = 10


class _EncodedShapes(Shapes):
    """An array is a JSON array, and a type such as soapenc:string is a plain value."""

    any_json_types = (*Shapes.any_json_types, "array")

    def of_type(self, xsd_type: Any) -> Shape:
        if xsd_type not in self._shapes:
            shape = super().of_type(xsd_type)
            ancestors = {each.name or "" for each in lineage(xsd_type)}
            if any(name.startswith(_ENC) for name in ancestors):
                uses = shape.attributes.items()
                shape.attributes = {key: use for key, use in uses if not _is_markup(use.name)}
                shape.attribute_wildcard = None
            if _ENC + "Array" in ancestors:
                untyped = self.grammar.declaration_for(self.grammar.maps.any_type)
                any_item = Member("item", "item", untyped, 0, float("inf"))
                shape.item = next(iter(shape.members.values()), any_item)
        return self._shapes[xsd_type]


def shapes_for(schema: Schema, is_encoded: bool) -> Shapes:
    return (_EncodedShapes if is_encoded else Shapes)(schema.grammar)


def _is_markup(attribute: str) -> bool:
    """Whether it belongs to the encoding or the envelope, and not to the data."""
    return attribute in ("id", "href") or split_name(attribute)[0] in (
        *ENCODINGS,
        *ENCODINGS.values(),
    )


def annotate(element: Element, declaration: Any, shapes: Shapes, envelope: str) -> None:
    """Gives a value that was written literally, and all in it, the types that decoders expect."""
    xsd_type = shapes.of_declaration(declaration).type
    if named := element.get(XSI_TYPE):
        xsd_type = shapes.grammar.maps.types.get(named[0].text, xsd_type)  # type: ignore[attr-defined]
    elif xsd_type.name == ANY_TYPE and not len(element) and XSI_NIL not in element.attrib:
        _set_name(element, XSI_TYPE, XS + "string")
    elif name := _nearest_name(xsd_type):
        _set_name(element, XSI_TYPE, name)
    shape = shapes.of_type(xsd_type)
    if shape.item and XSI_NIL not in element.attrib:
        item_type = shape.item.declaration.type
        if envelope == SOAP_11:
            _set_name(
                element, _ENC + "arrayType", f"{_item_name(item_type, shapes)}[{len(element)}]"
            )
        else:
            _set_name(element, _ENC_12 + "itemType", _nearest_name(item_type) or ANY_TYPE)
            element.set(_ENC_12 + "arraySize", str(len(element)))
    for child in element:
        member = shape.item or shape.by_tag.get(child.tag)
        annotate(child, member and member.declaration, shapes, envelope)


def _item_name(xsd_type: Any, shapes: Shapes) -> str:
    """Such as `{…}int`, or `{…}int[]` for items that are arrays of no named type."""
    if not xsd_type.name and (inner := shapes.of_type(xsd_type).item):
        return _item_name(inner.declaration.type, shapes) + "[]"
    return _nearest_name(xsd_type) or ANY_TYPE


def _nearest_name(xsd_type: Any) -> str | None:
    """A struct of an anonymous type has no name to give."""
    names = (each.name for each in lineage(xsd_type) if each.name)
    name: str | None = next(names, None)
    is_anonymous_struct = name != xsd_type.name and xsd_type.is_complex() and name != _ENC + "Array"
    return None if name == ANY_TYPE or is_anonymous_struct else name


def _set_name(element: Element, attribute: str, name: str) -> None:
    element.set(attribute, (QName(name),))  # type: ignore[arg-type]


class Decoder:
    """Makes literal copies of the values in one encoded reply."""

    def __init__(self, document: Document, shapes: Shapes) -> None:
        self._document = document
        self._shapes = shapes
        elements = list(filter(is_element, document.root.iter()))
        self._targets = {
            name: each for each in elements if (name := each.get("id") or each.get(_ENC_12 + "id"))
        }
        self._budget = max(_LEAST_BUDGET, _MOST_GROWTH * len(document.text))
        self._open: set[Element] = set()
        self.hints: list[str] = []

    def literal(self, accessors: Iterable[Element], shape: Shape, limits: Limits) -> Document:
        """A document whose root holds these values, as `shape` describes them."""
        root = Element("parts")
        root.extend(self._members(accessors, shape, 0))
        return build_document(root, {}, limits, use_default=False)

    def wrapper(self, body: Element) -> Element:
        """The body's first child that is not just there to be referred to."""
        referred = {each.get("href") for each in body.iter()}
        children = (each for each in body if is_element(each) and each.get(_ENC + "root") != "0")
        return next((each for each in children if f"#{each.get('id')}" not in referred), body)

    def _target(self, element: Element) -> Element:
        reference = element.get(_ENC_12 + "ref") or element.get("href", "")
        if not (reference.startswith("#") or _ENC_12 + "ref" in element.attrib):
            return element
        if (target := self._targets.get(reference.removeprefix("#"))) is None:
            raise BackendError(f'The reply refers to "{truncate(reference)}", which it lacks.')
        return target

    def _members(self, accessors: Iterable[Element], shape: Shape, depth: int) -> list[Element]:
        """A struct's accessors are known by their local names, and may come in any order."""
        ranked = []
        for child in filter(is_element, accessors):
            if child.tag != _RPC_RESULT:
                member = shape.member_like(child.tag)
                rank = shape.ranks[member.key] if member else len(shape.members)
                ranked.append((rank, self._value(child, member, depth + 1)))
        if not shape.interleaves:
            ranked.sort(key=lambda pair: pair[0])
        return [copy for _, copy in ranked]

    def _value(self, accessor: Element, member: Member | None, depth: int) -> Element:
        source = self._target(accessor)
        copy = Element(member.tag if member else accessor.tag)
        self._spend(len(copy.tag) + len(source.text or "") + sum(map(len, source.attrib.values())))
        if depth >= JSON_DEPTH:
            raise too_deep()
        if source in self._open:
            self._hint(accessor, "contains itself, so it is null where it would repeat")
        if source in self._open or any(source.get(it, "").strip() in ("true", "1") for it in _NILS):
            copy.set(XSI_NIL, "true")
            return copy
        shape = self._shape(
            source, copy, self._shapes.of_declaration(member and member.declaration)
        )
        copy.attrib.update(self._data_attributes(source))
        self._open.add(source)
        if shape.item:
            copy.extend(self._items(source, shape.item, depth))
        elif any(map(is_element, source)):
            copy.extend(self._members(source, shape, depth))
        else:
            text = "".join([source.text or "", *(each.tail or "" for each in source)])
            name = shape.scalar and shape.scalar.builtin == "QName" and self._resolve(text, source)
            copy.text = (QName(name),) if name else text  # type: ignore[assignment]
        self._open.remove(source)
        return copy

    def _shape(self, source: Element, copy: Element, declared: Shape) -> Shape:
        """Keeps an xsi:type only if it says more than the schema: toolkits often name a base."""
        written = source.get(XSI_TYPE) or source.get(_XSI_1999 + "type", "")
        name = self._resolve(written, source) if written else None
        if name is None and {_ENC + "arrayType", _ENC_12 + "itemType"} & source.attrib.keys():
            name = _ENC + "Array"
        named = self._shapes.grammar.maps.types.get(name)
        if (
            named is None
            or declared.scalar
            or declared.item
            or not is_derived(named, declared.type)
        ):
            return declared
        if named.name not in (XS + "string", _ENC + "string"):  # as an untyped value is read
            _set_name(copy, XSI_TYPE, named.name)
        return self._shapes.of_type(named)

    def _data_attributes(self, source: Element) -> Mapping[str, str]:
        return {
            name: value
            for name, value in source.items()
            if not (_is_markup(name) or name in (XSI_TYPE, XSI_NIL) or name.startswith(_XSI_1999))
            or (name == "href" and not value.startswith("#"))
        }

    def _items(self, array: Element, item: Member, depth: int) -> list[Element]:
        children = list(filter(is_element, array))
        size = array.get(_ENC + "arrayType") or array.get(_ENC_12 + "arraySize", "")
        if dimensions := _DIMENSIONS.search(size):
            self._hint(array, f"has the dimensions {truncate(dimensions[0])}, listed row by row")
        positions = [it for each in children if (it := each.get(_ENC + "position"))]
        if positions and positions != [f"[{index}]" for index in range(len(children))]:
            self._hint(array, f"is sparse, with items at {truncate(''.join(positions), 500)}")
        if (offset := array.get(_ENC + "offset", "[0]")) != "[0]":
            self._hint(array, f"is part of an array, and starts at {truncate(offset)}")
        return [self._value(child, item, depth + 1) for child in children]

    def _resolve(self, name: str, element: Element) -> str | None:
        return resolve_name(name.strip(SPACE), self._document.names.in_scope(element))

    def _hint(self, element: Element, fact: str) -> None:
        hint = f"<{truncate(split_name(element.tag)[1])}> {fact}."
        if hint not in self.hints and len(self.hints) < 10:
            self.hints.append(hint)

    def _spend(self, characters: int) -> None:
        self._budget -= characters
        if self._budget < 0:
            raise LimitError(
                f"The reply's references expand it to more than {_MOST_GROWTH} times its size."
            )
