"""Describes a shape's JSON as a JSON Schema, for a model to read and any client to accept.

Every property has a `type`, and the top has no combinator. A definition is written in place
unless it is recursive, or shared and large. Validation is by the XML Schema, never by this.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeAlias

from oxml_mcp.errors import format_list
from oxml_mcp.json_text import encode_json
from oxml_mcp.typed_json.content_notes import content_notes, is_one_of_its_members
from oxml_mcp.typed_json.content_rules import ContentRules, all_of
from oxml_mcp.typed_json.descriptions import documentation as documentation
from oxml_mcp.typed_json.scalar_schemas import scalar_schema
from oxml_mcp.typed_json.shapes import ORDER, TEXT, TYPE, XSI_TYPE_KEY, Member, Shape, Shapes
from oxml_mcp.validation.xsd.names import XS

Json: TypeAlias = dict[str, Any]

# Some services reach thousands of types from one request. The nearest are described first.
_BUDGET_BYTES = 24_000
_MOST_OPTIONAL_TYPES = 8  # at the top, where the declared type would do
_MOST_TYPES = 40  # of those that may stand in for one
_REFERENCE_BYTES = 24
_SMALL_BYTES = 160  # two references to a definition cost about as much
_DEEPEST_IN_PLACE = 10
_CLOSING_KEYWORDS = ("additionalProperties", "maxProperties", "if", "then")


def json_schema(shapes: Shapes, shape: Shape, declaration: Any, *, is_input: bool) -> Json:
    """For the object that has a shape's keys. `declaration` is that of its element, if any."""
    return _Describer(shapes, is_input).top(shape, declaration)


@dataclass
class _Definition:
    name: str
    make: Callable[[], Json]
    depth: int
    #: The schemas that stand for it, which get its body or a reference to it.
    uses: list[Json] = field(default_factory=list)
    body: Json = field(default_factory=dict)
    is_small: bool = False


class _Describer:
    def __init__(self, shapes: Shapes, is_input: bool) -> None:
        self._shapes = shapes
        self._is_input = is_input
        self._definitions: dict[Hashable, _Definition] = {}
        self._pending: deque[_Definition] = deque()
        self._depth = 0
        self._use_count = 0
        self._size = 0

    def top(self, shape: Shape, declaration: Any) -> Json:
        top = self._object(shape)
        derived = [] if declaration is None else self._shapes.derived_types(declaration)
        if derived and (shape.type.abstract or len(derived) <= _MOST_OPTIONAL_TYPES):
            self._merge_derived(top, shape, derived)
        self._size += len(encode_json(top))
        while self._pending:
            definition, uses_before = self._pending.popleft(), self._use_count
            self._depth = definition.depth
            definition.body = definition.make()
            self._size += (size := len(encode_json(definition.body)))
            definition.is_small = size <= _SMALL_BYTES and self._use_count == uses_before
        shared: Json = {}
        for definition in reversed(self._definitions.values()):
            is_single = len(definition.uses) == 1 and definition.depth <= _DEEPEST_IN_PLACE
            if definition.is_small or is_single:
                for use in definition.uses:
                    _write_in_place(use, definition.body)
                continue
            name = re.sub(r"[^\w.-]", "_", definition.name, flags=re.ASCII)
            while name in shared:
                name += "_"
            shared[name] = definition.body
            for use in definition.uses:
                _refer(use, name)
        return {**top, "$defs": dict(reversed(shared.items()))} if shared else top

    def _merge_derived(self, top: Json, shape: Shape, derived: list[Any]) -> None:
        """At the top, where there can be no `anyOf`, the derived types' keys stand side by side."""
        labels = [self._shapes.type_label(each, shape.type) for each in derived]
        key = self._type_key(shape, derived)
        owners: dict[str, list[str]] = {}
        added: Json = {}
        for label, xsd_type in zip(labels, derived, strict=True):
            for name, schema in self._object(self._shapes.of_type(xsd_type))["properties"].items():
                if name not in top["properties"]:
                    added.setdefault(name, schema)
                    owners.setdefault(name, []).append(label)
        for name, schema in added.items():
            _add_note(schema, f"Only for the type {format_list(owners[name], 'or')}.")
        if shape.type.name and not (self._is_input or shape.type.abstract):
            labels.insert(0, self._shapes.type_label(shape.type, shape.type))  # a reply may name it
        top["properties"] = {key: {"type": "string", "enum": labels}, **top["properties"], **added}
        top.pop("maxProperties", None)
        if self._is_input:
            top.update(_conditional([self._type_rule(shape, derived, key, is_merged=True)]))
        if shape.type.abstract:
            top["required"] = [key, *top.get("required", [])]

    def _use(self, key: Hashable, name: str, kind: Any, make: Callable[[], Json]) -> Json:
        if key not in self._definitions:
            self._definitions[key] = _Definition(name, make, self._depth + 1)
            self._pending.append(self._definitions[key])
        use = {"type": kind}
        self._definitions[key].uses.append(use)
        self._use_count += 1
        self._size += _REFERENCE_BYTES + len(name)
        return use

    def _object(self, shape: Shape, type_property: Json | None = None) -> Json:
        """Once the size budget is spent, optional keys are listed by name only."""
        properties: Json = dict(type_property or {})
        required = list(properties)
        notes = list(content_notes(shape)) if self._is_input else []
        is_brief = self._size > _BUDGET_BYTES and not any("exactly" in note for note in notes)
        only_named = [
            key
            for key, member in shape.members.items()
            if is_brief and not (self._is_input and member.least)
        ]
        for key, use in shape.attributes.items():
            properties[key] = self._simple(use.type, use.fixed)
            if self._is_input and key in shape.defaults:
                properties[key]["default"] = self._shapes.scalar(use.type).read(use.default, {})
            _add_note(properties[key], documentation(use))
            required += [key] if use.use == "required" else []
        if shape.scalar:
            properties[TEXT] = self._simple(shape.type.simple_type)
            required += [TEXT] if self._is_input else []
        elif shape.is_mixed:
            properties[TEXT] = {"type": "string"}
        for key, member in shape.members.items():
            if key not in only_named:
                # WS-I's Basic Profile forbids a nil part, though some services reply with one.
                properties[key] = self._member(member, shape.type is not None or not self._is_input)
                if shape.type is not None:  # a message's part may have no written declaration
                    _add_note(properties[key], documentation(member.declaration))
                required += [key] if member.least else []
        schema: Json = {"type": "object", "properties": properties}
        if required:
            schema["required"] = required
        if only_named:
            notes.append(
                f"{'Optional keys' if self._is_input else 'Keys'}: {', '.join(only_named)}."
            )
        elif self._is_input:
            if not (shape.wildcards or shape.interleaves) and shape.attribute_wildcard is None:
                schema["additionalProperties"] = False
            if len(properties) == len(shape.members) and is_one_of_its_members(shape):
                schema["minProperties"] = schema["maxProperties"] = 1
        if self._is_input:
            _add_rules(schema, ContentRules(shape))
        _add_note(schema, " ".join(notes))
        return schema

    def _member(self, member: Member, may_be_nil: bool) -> Json:
        schema = self._element(member.declaration)
        if may_be_nil and member.declaration.nillable:
            schema["type"] = [*_listed(schema["type"]), "null"]
            if "enum" in schema:
                schema["enum"] = [*schema["enum"], None]
            shape = self._shapes.of_declaration(member.declaration)
            has_required = any(each.least for each in shape.members.values())
            if shape.attributes and has_required and not self._is_input:
                nil = {"type": "object", "required": ["@nil"]}
                schema = {"type": schema["type"], "anyOf": [schema, nil]}
        if member.repeats:
            schema = {"type": "array", "items": schema}
            if self._is_input and member.least:
                schema["minItems"] = member.least
            if self._is_input and member.most != float("inf"):
                schema["maxItems"] = member.most
        return schema

    def _element(self, declaration: Any) -> Json:
        shape = self._shapes.of_type(declaration.type)
        if shape.is_untyped:
            note = f'Any content. {{"{TYPE}": "int", "{TEXT}": 1}} names its type.'
            return {
                "type": list(self._shapes.any_json_types),
                **({"description": note} if self._is_input else {}),
            }
        if declaration.name == XS + "schema":  # as in .NET's DataSet; it alone takes 25 KB
            return {"type": "object", "description": "An XML Schema."}
        if item := shape.item:
            array = partial(self._member, item._replace(least=0, most=float("inf")), True)
            return self._use(shape, shape.type.local_name or "Array", "array", array)
        derived = self._shapes.derived_types(declaration)
        if shape.scalar and not (shape.attributes or derived):
            return self._simple(shape.type.simple_type, declaration.fixed)
        name = shape.type.local_name or declaration.local_name
        if not derived:
            return self._complex(shape, name)
        make = partial(self._any_of, shape, derived)
        return self._use((shape, *derived), f"Any{name}", self._kind(shape), make)

    def _any_of(self, declared: Shape, derived: list[Any]) -> Json:
        labels = [self._shapes.type_label(each, declared.type) for each in derived]
        if self._size > _BUDGET_BYTES or len(derived) > _MOST_TYPES:
            key = self._type_key(declared, derived)
            schema = self._object(declared)
            named = {"type": "string", **({"enum": labels} if self._is_input else {})}
            schema["properties"] = {key: named, **schema["properties"]}
            if declared.type.abstract:
                schema["required"] = [key, *schema.get("required", [])]
            _add_note(schema, f'Each "{key}" adds keys of its own.')
            kept = {word: it for word, it in schema.items() if word not in _CLOSING_KEYWORDS}
            if self._is_input:
                kept.update(_conditional([self._type_rule(declared, derived, key)]))
            return {**kept, "type": self._kind(declared)}
        options = [] if declared.type.abstract else [self._complex(declared, "")]
        for label, xsd_type in zip(labels, derived, strict=True):
            shape = self._shapes.of_type(xsd_type)
            key = XSI_TYPE_KEY if TYPE in {**shape.attributes, **declared.attributes} else TYPE
            options.append(self._complex(shape, "", (key, label)))
        return {"type": self._kind(declared), "anyOf": options}

    def _type_key(self, declared: Shape, derived: list[Any]) -> str:
        """One key that names any of the types, even those that have an attribute `type`."""
        shapes = [declared, *map(self._shapes.of_type, derived if self._is_input else ())]
        return XSI_TYPE_KEY if any(TYPE in shape.attributes for shape in shapes) else TYPE

    def _type_rule(
        self, declared: Shape, derived: list[Any], key: str, *, is_merged: bool = False
    ) -> Json:
        """What each type requires beyond the declared one. Types that agree share an option."""
        inherited = declared.required_keys
        options: dict[Hashable, Json] = {}
        for xsd_type in derived:
            shape = self._shapes.of_type(xsd_type)
            added = [name for name in shape.required_keys if name not in inherited]
            rules = ContentRules(shape).rules
            typed = tuple((name, *_kind_of_key(shape, name)) for name in added)
            rules += _only_own_keys(shape, key) if is_merged else []
            if (group := (typed, encode_json(rules))) not in options:
                properties = {
                    name: self._member(shape.members[name], True)
                    if name in shape.members
                    else self._simple(shape.attributes[name].type, shape.attributes[name].fixed)
                    for name in added
                }
                options[group] = {
                    "properties": {key: {"enum": []}, **properties},
                    "required": [key, *added],
                    **({"allOf": rules} if rules else {}),
                }
            label = self._shapes.type_label(xsd_type, declared.type)
            options[group]["properties"][key]["enum"].append(label)
        plain = [{"not": {"required": [key]}}, *ContentRules(declared).rules]
        plain += _only_own_keys(declared, key) if is_merged else []
        return {"anyOf": [all_of(plain), *options.values()]}

    def _complex(self, shape: Shape, name: str, named_as: tuple[str, str] | None = None) -> Json:
        name = name or shape.type.local_name

        def make() -> Json:
            tag = {named_as[0]: {"type": "string", "enum": [named_as[1]]}} if named_as else {}
            return {**self._object(shape, tag), "type": self._kind(shape)}

        return self._use((shape, named_as), name, self._kind(shape), make)

    def _kind(self, shape: Shape) -> Any:
        """In a reply, an element with nothing but text is that text."""
        has_attributes = any(use.use == "required" for use in shape.attributes.values())
        if self._is_input or has_attributes or not (shape.scalar or shape.is_mixed):
            return "object"
        if shape.scalar is None:
            return ["object", "string"]
        return ["object", *_listed(scalar_schema(shape.scalar, is_input=False)["type"])]

    def _simple(self, simple_type: Any, fixed: str | None = None) -> Json:
        scalar = self._shapes.scalar(simple_type)
        schema = scalar_schema(scalar, is_input=self._is_input)
        if fixed is not None and self._is_input and not scalar.has_names:
            return {"type": schema["type"], "enum": [scalar.read(fixed, {})]}
        if "enum" not in schema:
            return schema
        name = simple_type.local_name or "Values"
        return self._use(scalar, name, schema["type"], lambda: schema)


def _only_own_keys(shape: Shape, type_key: str) -> list[Json]:
    if shape.wildcards or shape.attribute_wildcard is not None:
        return []
    keys = [type_key, *shape.attributes, *shape.members, ORDER]
    return [{"propertyNames": {"enum": [*keys, TEXT] if shape.scalar or shape.is_mixed else keys}}]


def _kind_of_key(shape: Shape, key: str) -> tuple[Any, ...]:
    """Equal for two keys that take the same values."""
    if member := shape.members.get(key):
        declaration = member.declaration
        return declaration.type, declaration.fixed, declaration.nillable, member.least, member.most
    return shape.attributes[key].type, shape.attributes[key].fixed


def _add_rules(schema: Json, content: ContentRules) -> None:
    for key, least in content.least_items.items():
        member = schema["properties"].get(key, {})
        if member.get("type") == "array" and least > member.get("minItems", 0):
            member["minItems"] = least
    if content.rules and "maxProperties" not in schema:
        schema.update(_conditional(content.rules))


def _conditional(rules: list[Json]) -> Json:
    """Clients refuse a combinator at the top. Below it, a nil must not be held to the rules."""
    return {"if": {"type": "object"}, "then": all_of(rules)}


def _write_in_place(use: Json, body: Json) -> None:
    notes = [schema["description"] for schema in (use, body) if "description" in schema]
    use.update({**body, "type": use["type"]})
    if notes:
        use["description"] = " ".join(notes)
    if "null" in _listed(use["type"]):
        for keyword, null in (("enum", None), ("anyOf", {"type": "null"})):
            if keyword in use:
                use[keyword] = [*use[keyword], null]


def _refer(use: Json, name: str) -> None:
    reference = {"$ref": f"#/$defs/{name}"}
    is_nillable = "null" in _listed(use["type"])
    use.update({"anyOf": [reference, {"type": "null"}]} if is_nillable else reference)


def _listed(kind: str | list[str]) -> list[str]:
    return [kind] if isinstance(kind, str) else kind


def _add_note(schema: Json, note: str) -> None:
    if note:
        schema["description"] = f"{schema.get('description', '')} {note}".lstrip()
