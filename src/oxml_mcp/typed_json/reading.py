"""XML to typed JSON. What the schema does not expect is converted too, as strings."""

from __future__ import annotations

from collections.abc import Container, Sequence
from functools import cache
from itertools import chain
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.collector import collector_paused
from oxml_mcp.document.nodes import XML_NAMESPACE, XML_SPACE, own_text, split_name, text_runs
from oxml_mcp.document.qnames import resolve_name
from oxml_mcp.document.tokens import PREFIX_IN_VALUE
from oxml_mcp.errors import TransformError, format_list, truncate
from oxml_mcp.json_mapping.values import check_depth
from oxml_mcp.json_text import too_deep
from oxml_mcp.limits import JSON_DEPTH, Limits
from oxml_mcp.typed_json.layouts import Layouts
from oxml_mcp.typed_json.scalars import Scalar
from oxml_mcp.typed_json.shapes import (
    NAMESPACE,
    ORDER,
    TEXT,
    TYPE,
    XSI_TYPE_KEY,
    Shape,
    Shapes,
    expanded,
)
from oxml_mcp.validation.columns import tag_of
from oxml_mcp.validation.report import Violation
from oxml_mcp.validation.xsd import Schema
from oxml_mcp.validation.xsd.names import XSI_NIL, XSI_TYPE, format_namespace

_VIOLATIONS_SHOWN = 3


@collector_paused()
def read_typed(
    schema: Schema,
    document: Document,
    limits: Limits,
    *,
    lossless: bool = True,
    levels_above: int = 0,
) -> tuple[dict[str, Any], list[str]]:
    """An object whose one key is the root's name, and a hint if the document is not valid."""
    shapes, root = Shapes(schema.grammar), document.root
    uri, local = split_name(root.tag)
    if root.tag not in shapes.roots.get(local, ()):
        near = shapes.roots.get(local) or chain.from_iterable(shapes.roots.values())
        declared = (f"<{name}>" for name in near)
        raise TransformError(
            f"The schema does not declare the root <{truncate(local)}> in {format_namespace(uri)}. "
            f"It declares {format_list(declared, 'and') or 'no element'}."
        )
    key = local if len(shapes.roots[local]) == 1 else expanded(root.tag)
    reader = Reader(shapes, document, keeps_order=lossless)
    value = {key: reader.element(root, schema.grammar.elements[root.tag])}
    check_depth(value, levels_above)
    return value, invalidity_hints("The document", schema.validate(document).violations)


def invalidity_hints(subject: str, violations: Sequence[Violation]) -> list[str]:
    if not violations:
        return []
    shown = " ".join(f"At {each.path}: {each.message}" for each in violations[:_VIOLATIONS_SHOWN])
    more = len(violations) - _VIOLATIONS_SHOWN
    return [
        f"{subject} does not fit its schema, so some values may not have their declared type. "
        + shown
        + (f" And {more:,} more." if more > 0 else "")
    ]


class Reader:
    """`exact` is for writing back: it adds no default attribute, and keeps the order in an xs:all
    and each xsi:type that tells a reader nothing.
    """

    def __init__(
        self, shapes: Shapes, document: Document, *, keeps_order: bool = True, exact: bool = True
    ) -> None:
        self._shapes = shapes
        self._document = document
        self._keeps_order = keeps_order
        self._exact = exact
        self._layouts = Layouts(shapes, exact=exact)
        self._attribute = cache(self._key_and_scalar)
        self.ignored_attributes: Container[str] = ()
        self._prefixes = {prefix for prefix, _ in document.bindings if prefix and exact}
        #: The prefixes that plain texts seem to use, until their declarations are reached.
        self._used_prefixes: set[str] = set()

    def element(self, element: Element, declaration: Any, depth: int = 0) -> Any:
        """`declaration` is None for an element that has none."""
        if not self._prefixes:
            return self._value(element, declaration, depth)
        outer, self._used_prefixes = self._used_prefixes, set()
        value = self._value(element, declaration, depth)
        if used := self._used_prefixes:
            declared = self._document.names.declared(element)
            if kept := {f"@xmlns:{it}": uri for it, uri in declared.items() if it in used and uri}:
                value = {**kept, **_as_object(value)}
            outer |= used - declared.keys()
        self._used_prefixes = outer
        return value

    def _note_prefixes(self, text: str) -> None:
        """Records the prefixes in a text such as `t:x`, which may be a QName or a path."""
        if ":" in text and self._prefixes:
            self._used_prefixes |= self._prefixes.intersection(PREFIX_IN_VALUE.findall(text))

    def _value(self, element: Element, declaration: Any, depth: int) -> Any:
        shape = self._shapes.of_declaration(declaration)
        members: dict[str, Any] = {}
        if not (names := element.keys()):
            if shape.scalar and element.text and not (len(element) or shape.attributes):
                return self._scalar(shape.scalar, element.text, element)
        else:
            is_nil = XSI_NIL in names and element.attrib[XSI_NIL].strip(SPACE) in ("true", "1")
            is_nil = is_nil and not len(element) and not (element.text or "").strip(SPACE)
            if XSI_TYPE in names and (self._exact or not is_nil):
                shape = self._add_type(element, declaration, members, is_nil)
            self._add_attributes(element, shape, members)
            if is_nil:
                key = self._shapes.attribute_key(shape, XSI_NIL)
                return {**members, key: True} if members else None
        if item := shape.item:
            items = (child for child in element if isinstance(child.tag, str))
            return [self.element(child, item.declaration, depth + 1) for child in items]
        for key, text in () if self._exact else shape.defaults.items():
            members.setdefault(key, self._shapes.scalar(shape.attributes[key].type).read(text, {}))
        if len(element) and any(isinstance(child.tag, str) for child in element):
            return self.children(element, shape, members, depth)
        text = own_text(element) if len(element) else element.text or ""
        if shape.scalar:
            default = None if text or declaration is None else declaration.value_constraint
            if default and not shape.scalar.accepts(""):
                value = shape.scalar.read(default, declaration.namespaces)
            else:
                value = self._scalar(shape.scalar, text, element)
        elif shape.is_untyped or (text if shape.is_mixed else text.strip(SPACE)):
            self._note_prefixes(value := text)
        else:
            return members
        if not members and (shape.scalar or shape.is_mixed):
            return value
        return members if value == "" else {**members, TEXT: value}

    def children(
        self, parent: Element, shape: Shape, members: dict[str, Any], depth: int = 0
    ) -> dict[str, Any]:
        """Adds the parent's content to `members`, and returns them."""
        if depth >= JSON_DEPTH:
            raise too_deep()
        elements = [child for child in parent[:] if isinstance(child.tag, str)]
        slots, keys, needs_order = self._layouts[shape, parent.tag, *map(tag_of, elements)]
        read = self.element if self._prefixes else self._value
        for child, (key, declaration, is_array, uri) in zip(elements, slots):  # noqa: B905
            value = read(child, declaration, depth + 1)
            if uri is not None:
                value = {NAMESPACE: uri, **_as_object(value)}
            if is_array:
                members.setdefault(key, []).append(value)
            else:
                members[key] = value
        runs: Sequence[str] = ()
        if self._has_text(parent, shape):
            runs = text_runs(parent)
            members[TEXT] = "".join(runs)
            self._note_prefixes(members[TEXT])
        if self._keeps_order and (any(runs[1:]) or needs_order()):
            members[ORDER] = _with_text(keys, runs) if runs else list(keys)
        return members

    def _add_type(
        self, element: Element, declaration: Any, members: dict[str, Any], is_nil: bool
    ) -> Shape:
        declared = self._shapes.of_declaration(declaration)
        written = element.attrib[XSI_TYPE]
        name = resolve_name(written, self._document.names.in_scope(element))
        named = self._shapes.grammar.maps.types.get(name)
        if named is None:
            members[XSI_TYPE_KEY] = written if name is None else expanded(name)
            return declared
        shape = self._shapes.of_type(named)
        if named.name != declared.type.name:
            is_kept = self._exact or not declared.scalar or bool(shape.attributes)
        else:
            has_rivals = declaration is not None and self._shapes.derived_types(declaration)
            is_kept = not is_nil and (self._exact or bool(has_rivals and not declared.scalar))
        if not is_kept:
            return declared
        is_taken = TYPE in shape.attributes or "type" in element.attrib
        key = XSI_TYPE_KEY if is_taken or TYPE in declared.attributes else TYPE
        members[key] = self._shapes.type_label(named, declared.type)
        return shape

    def _add_attributes(self, element: Element, shape: Shape, members: dict[str, Any]) -> None:
        for name, text in element.items():
            if name in (XSI_TYPE, XSI_NIL) or name in self.ignored_attributes:
                continue
            key, scalar = self._attribute(shape, name)
            is_unclaimed = (
                key == TYPE and key not in shape.attributes and XSI_TYPE_KEY not in members
            )
            if is_unclaimed and (
                not shape.is_untyped or self._shapes.named_type(text, shape.type) is not None
            ):
                key = "@" + expanded(name)
            members[key] = self._scalar(scalar, text, element)

    def _key_and_scalar(self, shape: Shape, name: str) -> tuple[str, Scalar]:
        return self._shapes.attribute_key(shape, name), self._shapes.attribute_scalar(shape, name)

    def _scalar(self, scalar: Scalar, text: str, element: Element) -> Any:
        if not scalar.has_names:
            if ":" in text:
                self._note_prefixes(text)
            return scalar.read(text, {})
        return scalar.read(text, {"xml": XML_NAMESPACE, **self._document.names.in_scope(element)})

    def _has_text(self, parent: Element, shape: Shape) -> bool:
        """White space counts in declared mixed content, and elsewhere unless it is indentation."""
        text = own_text(parent)
        if text.strip(SPACE):
            return True
        if not (text and shape.is_mixed):
            return False
        return bool(shape.members) or "\n" not in text or parent.get(XML_SPACE) == "preserve"


def _as_object(value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    return {"@nil": True} if value is None else {} if value == "" else {TEXT: value}


def _with_text(keys: Sequence[str], runs: Sequence[str]) -> list[Any]:
    order: list[Any] = [{TEXT: runs[0]}] if runs[0] else []
    for key, run in zip(keys, runs[1:], strict=True):
        order += [key, {TEXT: run}] if run else [key]
    return order
