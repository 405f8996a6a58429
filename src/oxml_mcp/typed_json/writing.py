"""Typed JSON to XML. The output is validated, and each fault has its JSON Pointer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element, QName

from oxml_mcp.document.characters import FORBIDDEN, NCNAME
from oxml_mcp.document.collector import collector_paused
from oxml_mcp.document.nodes import XMLNS_NAMESPACE, Attribute, join_name, split_name
from oxml_mcp.errors import TransformError, format_list, truncate
from oxml_mcp.json_mapping.from_json import is_order_entry
from oxml_mcp.json_mapping.namespaces import check_declaration
from oxml_mcp.json_mapping.values import check_depth, kind_of
from oxml_mcp.json_text import decode_if_json
from oxml_mcp.limits import Limits
from oxml_mcp.typed_json.descriptions import describe_json, describe_values
from oxml_mcp.typed_json.faults import Fault, Place, report, suggestion
from oxml_mcp.typed_json.markup import XMLNS, Words, build_document, write_document
from oxml_mcp.typed_json.ordering import Orders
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
from oxml_mcp.validation.xsd import Schema
from oxml_mcp.validation.xsd.components.derivation import is_derived
from oxml_mcp.validation.xsd.names import XSI, XSI_NIL, XSI_TYPE


@collector_paused()
def write_typed(
    schema: Schema, value: Any, root_name: str | None, limits: Limits, *, place: Sequence[str] = ()
) -> str:
    """Valid XML. Without `root_name`, `value` has one key: the root. `place` leads to `value`."""
    check_depth(value)
    at: Place = tuple(place)
    if not root_name:
        if not isinstance(value, dict) or len(value) != 1:
            raise Fault(at, "Expected an object with one key, the name of the root element.")
        ((root_name, value),) = value.items()
        at = (*at, root_name)
    shapes = Shapes(schema.grammar)
    declaration = _root_declaration(shapes, root_name, at)
    writer = Writer(schema, shapes)
    root = writer.element(declaration.name, declaration, value, at)
    return writer.finish(root, [(root, declaration)], limits)


def _root_declaration(shapes: Shapes, key: str, place: Place) -> Any:
    """The declaration that a local name or a `{uri}local` means."""
    key = shapes.prefixed(key, shapes.grammar.elements) or key
    uri, local = split_name(key)
    names = shapes.roots.get(local, [])
    if key.startswith("{"):
        names = [name for name in names if name == join_name(uri, local)]
    if len(names) > 1:
        choices = format_list((f'"{expanded(name)}"' for name in names), "or")
        raise Fault(place, f"The schema has this name in several namespaces. Write {choices}.")
    if not names:
        problem = f'The schema declares no root element "{truncate(key)}".'
        raise Fault(place, f"{problem} {suggestion(local, shapes.roots)}")
    return shapes.grammar.elements[names[0]]


class Writer:
    """Builds elements and remembers the place in the JSON that each came from.

    It goes on after a fault, with a placeholder for what is wrong or missing, so that `finish` can
    report all faults at once, and each only once.

    Without `exact` it writes as SOAP clients do: with the default attributes, which a service may
    not apply, and without an xsi:type that names the declared type.
    """

    def __init__(self, schema: Schema, shapes: Shapes, *, exact: bool = True) -> None:
        self._exact = exact
        self._schema = schema
        self._shapes = shapes
        self._orders = Orders()
        #: The name and the type of each attribute whose key has been checked.
        self._attributes: dict[tuple[Shape, str], tuple[str, Scalar]] = {}
        self._places: dict[Element | Attribute, Place] = {}
        self._faults: list[Fault] = []
        #: Nodes whose fault is reported, so that validation has nothing to add about them.
        self._placeholders: set[Element | Attribute] = set()

    def element(self, tag: str, declaration: Any, value: Any, place: Place) -> Element:
        """`declaration` is None for an element that has none."""
        element = Element(tag)
        self._places[element] = place
        try:
            self._set_content(element, declaration, value, place)
        except Fault as fault:
            self._add_fault(fault, element)
        return element

    def _set_content(self, element: Element, declaration: Any, value: Any, place: Place) -> None:
        shape = self._shapes.of_declaration(declaration)
        if value is None:
            if declaration is not None and not declaration.nillable:
                problem = "This element is not nillable, so it cannot be null."
                raise Fault(place, f"{problem} It takes {describe_json(shape)}.")
            element.set(XSI_NIL, "true")
        elif item := shape.item:
            if not isinstance(value := decode_if_json(value), list):
                raise Fault(place, f"Expected an array, not {kind_of(value)}.")
            element.extend(
                [self.element(item.tag, item.declaration, *it) for it in _items(value, place)]
            )
        elif isinstance(value, dict) or not (shape.scalar or shape.is_mixed):
            value = decode_if_json(value)
            if value != "" and not isinstance(value, dict):
                problem = f"Expected an object, not {kind_of(value)}."
                raise Fault(place, f"{problem} It takes {describe_json(shape)}.")
            members = dict(value)
            self.fill(element, self._set_type(element, declaration, shape, members), members)
        else:
            element.text = self._text(shape.scalar, value, place)
            if shape.attributes or shape.members:
                self.fill(element, shape, {})

    def _add_fault(self, fault: Fault, *placeholders: Element | Attribute) -> None:
        self._faults.append(fault)
        self._placeholders.update(placeholders)

    def parts(self, tag: str, shape: Shape, members: Mapping[str, Any], place: Place) -> Element:
        """An element around the content that a shape without a type describes."""
        element = Element(tag)
        self._places[element] = place
        self.fill(element, shape, members)
        return element

    def fill(self, element: Element, shape: Shape, members: Mapping[str, Any]) -> None:
        place = self._places[element]
        children: dict[str, list[Element]] = {}
        for key, value in members.items():
            try:
                if key.startswith("@xmlns:"):
                    _bind_prefix(element, key.removeprefix("@xmlns:"), value, (*place, key))
                elif key == "@xmlns" and value == split_name(element.tag)[0]:
                    continue  # as copied from XML
                elif key.startswith("@"):
                    self._set_attribute(element, shape, key, value)
                elif key == TEXT:
                    self._set_text(element, shape, value)
                elif key != ORDER and (found := self._children(element, shape, key, members)):
                    children[key] = found
            except Fault as fault:
                self._add_fault(fault, *([element] if shape.scalar and key[:1] != "@" else []))
        for key, text in () if self._exact else shape.defaults.items():
            if shape.attributes[key].name not in element.attrib:
                self._set_attribute(element, shape, key, text)
        if len(given := element.attrib) > 1:
            declared = [use.name for use in shape.attributes.values() if use.name in given]
            element.attrib = {**dict.fromkeys(declared, ""), **given}  # the schema's order
        if shape.required_keys and XSI_NIL not in given:
            self._add_missing(element, shape, members, children)
        if children or ORDER in members:
            self._append_in_order(element, shape, members.get(ORDER), children)

    def _append_in_order(
        self, element: Element, shape: Shape, given: Any, children: dict[str, list[Element]]
    ) -> None:
        tags = {key: [child.tag for child in found] for key, found in children.items()}
        order = self._orders.default(shape, tags)
        if given is not None:
            try:
                order = _given_order(given, order, element, shape, (*self._places[element], ORDER))
            except Fault as fault:
                self._add_fault(fault)
        remaining = {key: iter(found) for key, found in children.items()}
        for entry in order:
            if isinstance(entry, str):
                element.append(next(remaining[entry]))
            elif len(element):
                element[-1].tail = (element[-1].tail or "") + entry[TEXT]
            else:
                element.text = (element.text or "") + entry[TEXT]

    def _set_text(self, element: Element, shape: Shape, value: Any) -> None:
        place = (*self._places[element], TEXT)
        if not (shape.scalar or shape.is_mixed):
            raise Fault(place, f"This element has no text. It takes {describe_json(shape)}.")
        if value is not None:
            element.text = self._text(shape.scalar, value, place)

    def _add_missing(
        self,
        element: Element,
        shape: Shape,
        members: Mapping[str, Any],
        children: dict[str, list[Element]],
    ) -> None:
        """Validation would find these too, but would name tags where the caller knows keys."""
        present = {found[0].tag for found in children.values()}
        for key in shape.required_keys:
            nodes: Sequence[Element | Attribute]
            if member := shape.members.get(key):
                if member.tag in present:
                    continue
                nodes = children[key] = [Element(member.tag)]
                allowed = describe_json(self._shapes.of_declaration(member.declaration))
            elif (use := shape.attributes[key]).name in element.attrib:
                continue
            else:
                element.set(use.name, "")
                nodes = [Attribute(element, use.name)]
                allowed = describe_values(self._shapes.scalar(use.type))
            problem = f'The required "{key}" is missing. It takes {allowed}.'
            if shape.scalar and not members:
                problem += f' Write {{"{key}": …, "{TEXT}": …}}.'
            self._places[nodes[0]] = place = (*self._places[element], key)
            self._add_fault(Fault(place, problem), *nodes)

    def finish(
        self,
        root: Element,
        declared: Iterable[tuple[Element, Any]],
        limits: Limits,
        prefixes: Mapping[str, str] | None = None,
    ) -> str:
        """The tree as XML, once each `declared` element is found valid by its declaration.

        Raises TransformError with every fault since this writer was made.
        With `prefixes`, which are by URI, no default namespace is used.
        """
        preferred = {**self._schema.grammar.prefixes, **(prefixes or {})}
        document = build_document(root, preferred, limits, use_default=prefixes is None)
        built = dict(zip(root.iter(), document.root.iter(), strict=True))
        roots = [(built[element], declaration) for element, declaration in declared]
        if violations := self._schema.validate(document, roots=roots).violations:
            written = {copy: element for element, copy in built.items()}
            for each in violations:
                node: Any = each.node
                element = written[node if isinstance(node, Element) else node.owner]
                node = Attribute(element, node.name) if isinstance(node, Attribute) else element
                if node not in self._placeholders:
                    place = self._places.get(node) or self._places[element]
                    self._faults.append(Fault(place, each.message))
        if self._faults:
            raise report(self._faults)
        return write_document(document, limits)

    def _set_type(
        self, element: Element, declaration: Any, declared: Shape, members: dict[str, Any]
    ) -> Shape:
        """Takes the key for xsi:type out of `members`, and gives the shape that it names."""
        key = XSI_TYPE_KEY if XSI_TYPE_KEY in members or TYPE in declared.attributes else TYPE
        label, place = members.get(key), (*self._places[element], key)
        named = self._shapes.named_type(label, declared.type) if isinstance(label, str) else None
        if label is None and not declared.type.abstract:
            members.pop(key, None)
            return declared
        if named is None and key == TYPE and declared.is_untyped:
            return declared  # an ordinary attribute
        self._places[Attribute(element, XSI_TYPE)] = place
        if named is None and declared.is_untyped:
            _set_xsi_type(element, str(members.pop(key)), place)
            return declared
        if named is None or named.abstract or not is_derived(named, declared.type):
            types = [] if declaration is None else self._shapes.derived_types(declaration)
            types = types if declared.type.abstract else [declared.type, *types]
            labels = [self._shapes.type_label(each, declared.type) for each in types if each.name]
            problem = "The type is missing." if label is None else "This is no type for it."
            raise Fault(place, f"{problem} {suggestion(str(label or ''), labels)}")
        del members[key]
        if self._exact or named is not declared.type:
            _set_xsi_type(element, named.name, place)
        return self._shapes.of_type(named)

    def _set_attribute(self, element: Element, shape: Shape, key: str, value: Any) -> None:
        place = (*self._places[element], key)
        name, scalar = self._attributes.get((shape, key)) or self._attribute(shape, key, place)
        if value is None or (name == XSI_NIL and value in (False, "false", "0")):
            return
        if name in element.attrib:
            raise Fault(place, "Another key already names this attribute.")
        node = Attribute(element, name)
        self._places[node] = place
        try:
            element.set(name, self._text(scalar, value, place))
        except Fault as fault:
            element.set(name, "")
            self._add_fault(fault, node)

    def _attribute(self, shape: Shape, key: str, place: Place) -> tuple[str, Scalar]:
        name = self._shapes.attribute_name(shape, key)
        is_declared = any(name == use.name for use in shape.attributes.values())
        if name == "xmlns" or not (
            is_declared or name.startswith(XSI) or shape.attribute_wildcard is not None
        ):
            raise self._unknown_key(shape, place)
        found = _checked_name(name, place), self._shapes.attribute_scalar(shape, name)
        return self._attributes.setdefault((shape, key), found)

    def _children(
        self, parent: Element, shape: Shape, key: str, members: Mapping[str, Any]
    ) -> list[Element]:
        value, place = members[key], (*self._places[parent], key)
        member = shape.members.get(key)
        if member is None and (tag := self._shapes.prefixed(key, shape.by_tag)):
            member = shape.by_tag[tag]
        if member is None and key.startswith("{"):
            member = shape.by_tag.get(join_name(*split_name(key)))
            if member and member.key in members and shape.wildcard_for(member.tag) is not None:
                member = None  # beside the member's own key, this one has what the wildcard took
        if member is None:
            if not shape.wildcards or key.startswith("#"):
                raise self._unknown_key(shape, place)
            return [self._undeclared(parent, shape, key, *item) for item in _items(value, place)]
        declaration = member.declaration
        if value is None and (member.repeats or not declaration.nillable):
            return []
        shape_of_member = self._shapes.of_type(declaration.type)
        scalar = shape_of_member.scalar
        if member.repeats and scalar is None:
            value = decode_if_json(value)
        takes_array = shape_of_member.item or (scalar is not None and scalar.builtin == "list")
        items = [(value, place)] if takes_array and not member.repeats else _items(value, place)
        if len(items) > member.most and shape.wildcard_for(member.tag) is None:
            most = f"at most {member.most:,.0f} items" if member.repeats else "one value"
            self._add_fault(Fault(place, f"Expected {most}, not an array of {len(items):,}."))
            del items[int(member.most) :]
        return [
            self.element(member.tag, self._shapes.nth_declaration(shape, member, index), *item)
            for index, item in enumerate(items)
        ]

    def _undeclared(
        self, parent: Element, shape: Shape, key: str, value: Any, place: Place
    ) -> Element:
        if isinstance(value, dict) and NAMESPACE in value:
            value = dict(value)
            if not isinstance(uri := value.pop(NAMESPACE), str):
                raise Fault((*place, NAMESPACE), f"Expected a string, not {kind_of(uri)}.")
            tag = join_name(uri, split_name(key)[1])
        elif key.startswith("{"):
            tag = join_name(*split_name(key))
        else:
            tag = self._shapes.wildcard_tag(shape, key, parent.tag)
        if shape.wildcard_for(_checked_name(tag, place)) is None:
            raise self._unknown_key(shape, place, key)
        return self.element(tag, self._shapes.wildcard_declaration(shape, tag), value, place)

    def _text(self, scalar: Scalar | None, value: Any, place: Place) -> Any:
        """A string, or Words."""
        scalar = scalar or self._shapes.scalar(self._shapes.grammar.maps.any_simple_type)
        if isinstance(value, list) and scalar.item:
            items = [_lexical_form(scalar.item, *item) for item in _items(value, place)]
            if any(len(item.split()) != 1 for item in items):
                raise Fault(place, "The items of this list cannot be empty or hold spaces.")
            value = " ".join(items)
        text = _lexical_form(scalar, value, place)
        if scalar.has_names and (words := scalar.words(text)):
            return tuple(_qname(word, place) if is_name else word for word, is_name in words)
        return text

    def _unknown_key(self, shape: Shape, place: Place, key: str = "") -> Fault:
        key = key or str(place[-1])
        advice = suggestion(key, [*shape.attributes, *shape.members])
        if key.startswith("@xmlns"):
            advice = "Leave it out: the schema supplies the namespaces."
        elif shape.wildcards:
            advice += f' An element from another namespace needs "{NAMESPACE}".'
        elif shape.scalar and not (
            shape.attributes and (key[:1] == "@" or f"@{key}" in shape.attributes)
        ):
            advice = f'The element has text. Give the value itself, or put it in "{TEXT}".'
        return Fault(place, f'The schema has no "{truncate(key)}" here. {advice}')


def _lexical_form(scalar: Scalar, value: Any, place: Place) -> str:
    if value is None or isinstance(value, dict | list):
        problem = f"Expected a single value, not {kind_of(value)}."
        raise Fault(place, f"{problem} It takes {describe_values(scalar)}.")
    try:
        text = scalar.write(value)
    except TransformError as error:
        raise _reworded(error, place) from None
    _check_characters(text, place)
    return text


def _items(value: Any, place: Place) -> list[tuple[Any, Place]]:
    if isinstance(value, list):
        return [(item, (*place, index)) for index, item in enumerate(value)]
    return [(value, place)]


def _given_order(
    given: Any, default: list[str], element: Element, shape: Shape, place: Place
) -> list[Any]:
    """`#order`, once it is known to fit the keys beside it. Its text replaces the element's."""
    if not isinstance(given, list) or not all(map(is_order_entry, given)):
        raise Fault(place, f'Expected an array of keys and {{"{TEXT}": "…"}} objects.')
    if runs := [entry[TEXT] for entry in given if isinstance(entry, dict)]:
        _check_characters(text := "".join(runs), place)
        if element.text not in (None, text):
            raise Fault(place, f'Its text differs from "{TEXT}". Change both, or remove one.')
        element.text = None
    listed, present = Counter(each for each in given if isinstance(each, str)), Counter(default)
    if listed == present:
        return given
    if shape.is_unordered and not runs:  # a key was added or removed, and any place will do
        keys = dict.fromkeys([*listed, *present])
        return [key for key in keys for _ in range(present[key])]
    key = next(iter((listed - present) + (present - listed)))
    raise Fault(
        place,
        f'It lists "{truncate(key)}" {listed[key]} time(s), but there are {present[key]}. '
        "Correct it, or remove it to get the schema's order.",
    )


def _check_characters(text: str, place: Place) -> None:
    if forbidden := FORBIDDEN.search(text):
        raise Fault(place, f"XML cannot hold the character U+{ord(forbidden[0]):04X}.")


def _checked_name(name: str, place: Place) -> str:
    uri, local = split_name(name)
    _check_characters(uri, place)
    if not NCNAME.fullmatch(local) or join_name(uri, local) != name or uri == XMLNS_NAMESPACE:
        raise Fault(
            place, f'"{truncate(name)}" is no XML name. Write `local` or `{{namespace}}local`.'
        )
    return name


def _bind_prefix(element: Element, prefix: str, uri: Any, place: Place) -> None:
    if not isinstance(uri, str):
        raise Fault(place, f"Expected a string, not {kind_of(uri)}.")
    _check_characters(uri, place)
    if not NCNAME.fullmatch(prefix):
        raise Fault(place, f'"{truncate(prefix)}" is no prefix.')
    try:
        check_declaration(prefix, uri)
    except TransformError as error:
        raise _reworded(error, place) from None
    element.set(XMLNS + prefix, uri)


def _reworded(error: TransformError, place: Place) -> Fault:
    problem = str(error).rstrip(".")
    return Fault(place, f"{problem[0].upper()}{problem[1:]}.")


def _qname(name: str, place: Place) -> QName:
    return QName(_checked_name(name.removeprefix("{}"), place))


def _set_xsi_type(element: Element, name: str, place: Place) -> None:
    words: Words = (_qname(name, place),)
    element.set(XSI_TYPE, words)  # type: ignore[arg-type]
