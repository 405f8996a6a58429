"""The keys that a type gives its attributes and children, for reading and writing alike.

A key is the local name wherever the writer would take that for the same name again. Otherwise it
is `{uri}local`, which the writer takes anywhere.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from oxml_mcp.document.nodes import XML_NAMESPACE, join_name, split_name
from oxml_mcp.typed_json.scalars import Scalar
from oxml_mcp.validation.particles import Particle
from oxml_mcp.validation.xsd.components.content_model import ContentModel
from oxml_mcp.validation.xsd.components.derivation import (
    ANY_TYPE,
    is_derived,
    lineage,
    may_be_named,
)
from oxml_mcp.validation.xsd.components.wildcards import admits
from oxml_mcp.validation.xsd.grammar import Grammar, declared_attributes
from oxml_mcp.validation.xsd.names import XS, XSI, XSI_LOCATIONS, XSI_NIL

TEXT = "#text"
ORDER = "#order"
NAMESPACE = "#namespace"
TYPE = "@type"
#: For xsi:type where `@type` is an ordinary attribute.
XSI_TYPE_KEY = "@xsi:type"

_FIXED_PREFIXES = {"xml": XML_NAMESPACE, "xsi": XSI[1:-1]}
_XSI_BY_LOCAL = {split_name(name)[1]: name for name in (*XSI_LOCATIONS, XSI_NIL)}


class Member(NamedTuple):
    """A child element that a type declares."""

    key: str
    tag: str
    declaration: Any
    least: int
    most: float

    @property
    def repeats(self) -> bool:
        return self.most > 1


@dataclass(eq=False)
class Shape:
    #: None for a list of elements that no type describes, such as the parts of a SOAP message.
    type: Any
    #: By key, in the schema's order.
    members: dict[str, Member] = field(default_factory=dict)
    #: The declarations by key, in the schema's order.
    attributes: dict[str, Any] = field(default_factory=dict)
    attribute_wildcard: Any = None
    #: For simple content.
    scalar: Scalar | None = None
    model: ContentModel | None = None
    wildcards: Sequence[Any] = ()
    is_mixed: bool = False
    #: For a SOAP-encoded array, whose JSON is an array of this member's values.
    item: Member | None = None

    @cached_property
    def by_tag(self) -> Mapping[str, Member]:
        return {member.tag: member for member in self.members.values()}

    @cached_property
    def defaults(self) -> Mapping[str, str]:
        """The default of each attribute that has one, but for QNames, which need their scope."""
        if self.type is not None and self.type.target_namespace == XS[1:-1]:
            return {}  # a schema inside a reply is long enough without
        return {
            key: use.default
            for key, use in self.attributes.items()
            if use.default is not None and not Scalar(use.type).has_names
        }

    @cached_property
    def required_keys(self) -> list[str]:
        attributes = [key for key, use in self.attributes.items() if use.use == "required"]
        return attributes + [key for key, member in self.members.items() if member.least]

    @property
    def needs_a_child(self) -> bool:
        """Whether it needs some child, as a choice does, although no one of them is required."""
        is_required = any(member.least for member in self.members.values())
        return bool(self.model and not (is_required or self.model.accepts(self.model.start)))

    @cached_property
    def ranks(self) -> Mapping[str, int]:
        return {key: rank for rank, key in enumerate(self.members)}

    @cached_property
    def particle(self) -> Particle | None:
        return self.model.particle if self.model else None

    @cached_property
    def is_unordered(self) -> bool:
        """Whether the content is an xs:all, whose order has no meaning."""
        particle = self.particle
        while particle and particle.term.kind == "sequence" and len(particle.term.items) == 1:
            particle = particle.term.items[0]
        return bool(particle and particle.term.kind == "all")

    @cached_property
    def interleaves(self) -> bool:
        """Whether children of different names may take turns."""
        if self.model is None or self.particle is None:
            return False
        declared = sum(len(leaf.declarations) for leaf in self.model.leaves)
        return declared > len(self.model.declarations) or _repeats_several_names(self.particle)

    @property
    def is_untyped(self) -> bool:
        return self.type is not None and self.type.name == ANY_TYPE

    def keys_in(self, particle: Particle) -> list[str]:
        """A key for each place in a part of the content model."""
        own = [self.by_tag[tag].key for tag in particle.term.declarations if tag in self.by_tag]
        return own + [key for each in particle.term.items for key in self.keys_in(each)]

    def member_like(self, tag: str) -> Member | None:
        """By its local name if need be: services often mistake whether elements are qualified."""
        return self.by_tag.get(tag) or self.members.get(split_name(tag)[1])

    def wildcard_for(self, tag: str) -> Any:
        return next((wildcard for wildcard in self.wildcards if admits(wildcard, tag)), None)

    def wildcard_repeats(self, tag: str) -> bool:
        """Whether the schema's wildcards admit `tag` several times. xs:anyType says nothing."""
        if self.model is None or self.particle is None or self.is_untyped:
            return False
        is_open = self.model.open_wildcard is not None and admits(self.model.open_wildcard, tag)
        return is_open or _most_admitted(self.particle, tag) > 1


class Shapes:
    """Makes each type's shape on first use."""

    #: What an element of xs:anyType can be read as.
    any_json_types: tuple[str, ...] = ("object", "string", "number", "boolean")

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self._shapes: dict[Any, Shape] = {}
        self._scalars: dict[Any, Scalar] = {}

    def of_type(self, xsd_type: Any) -> Shape:
        if xsd_type not in self._shapes:
            self._shapes[xsd_type] = self._make_shape(xsd_type)
        return self._shapes[xsd_type]

    def of_declaration(self, declaration: Any) -> Shape:
        """`declaration` is None for an element that has none."""
        return self.of_type(self.grammar.maps.any_type if declaration is None else declaration.type)

    def of_parts(self, parts: Iterable[tuple[str, Any]]) -> Shape:
        """The shape of a sequence of required elements, each given as its tag and declaration."""
        return Shape(None, _keyed((tag, declaration, 1, 1) for tag, declaration in parts))

    @cached_property
    def roots(self) -> Mapping[str, Sequence[str]]:
        """By local name, the elements that the main schema reaches."""
        roots = defaultdict(list)
        for name, declaration in self.grammar.elements.items():
            if self.grammar.unreached_file(declaration) is None:
                roots[split_name(name)[1]].append(name)
        return dict(roots)

    def scalar(self, simple_type: Any) -> Scalar:
        if simple_type not in self._scalars:
            self._scalars[simple_type] = Scalar(simple_type)
        return self._scalars[simple_type]

    def _make_shape(self, xsd_type: Any) -> Shape:
        shape = Shape(xsd_type)
        declared = declared_attributes(xsd_type)
        shape.attribute_wildcard = declared.get(None)
        for name in sorted(filter(None, declared), key=lambda name: name.startswith("{")):
            if declared[name].use != "prohibited":
                key = "@" + split_name(name)[1]
                shape.attributes["@" + name if key in shape.attributes else key] = declared[name]
        if xsd_type.simple_type is not None:
            shape.scalar = self.scalar(xsd_type.simple_type)
            return shape
        shape.model = model = self.grammar.model(xsd_type)
        shape.is_mixed = xsd_type.mixed
        wildcards = (*(leaf.wildcard for leaf in model.leaves), model.open_wildcard)
        shape.wildcards = [wildcard for wildcard in wildcards if wildcard is not None]
        assert shape.particle
        # Declarations of one name share their type, but only some of them may be nillable.
        nillable = {
            tag: it for leaf in model.leaves for tag, it in leaf.declarations.items() if it.nillable
        }
        shape.members = _keyed(
            (tag, nillable.get(tag, model.declarations[tag]), least, most)
            for tag, (least, most) in _occurrences(shape.particle).items()
        )
        return shape

    def wildcard_tag(self, shape: Shape, local: str, parent_tag: str) -> str:
        """The element that a local name means among a shape's wildcards."""
        beside = join_name(split_name(parent_tag)[0], local)
        declared = [
            name
            for name in self.grammar.names_by_local.get(local, ())
            if (wildcard := shape.wildcard_for(name)) and wildcard.process_contents != "skip"
        ]
        if len(declared) == 1:
            return declared[0]
        listed = sorted(
            uri for wildcard in shape.wildcards for uri in wildcard.namespace if uri[:2] != "##"
        )
        candidates = [beside, *(join_name(uri, local) for uri in listed)]
        return next((tag for tag in candidates if shape.wildcard_for(tag) is not None), local)

    def wildcard_declaration(self, shape: Shape, tag: str) -> Any:
        wildcard = shape.wildcard_for(tag)
        is_checked = wildcard is not None and wildcard.process_contents != "skip"
        return self.grammar.elements.get(tag) if is_checked else None

    def nth_declaration(self, shape: Shape, member: Member, index: int) -> Any:
        """A wildcard takes the children of one name that the member has no room for."""
        if index < member.most or shape.wildcard_for(member.tag) is None:
            return member.declaration
        return self.wildcard_declaration(shape, member.tag)

    def attribute_name(self, shape: Shape, key: str) -> str:
        """The attribute that a key with `@` means, whether or not the shape allows it."""
        if key in shape.attributes:
            return str(shape.attributes[key].name)
        name = key[1:]
        if name.startswith("{"):
            return join_name(*split_name(name))
        prefix, _, local = name.rpartition(":")
        if prefix in _FIXED_PREFIXES:
            return join_name(_FIXED_PREFIXES[prefix], local)
        declared = (use.name for use in shape.attributes.values())
        return self.prefixed(name, declared) or _XSI_BY_LOCAL.get(name, name)

    def prefixed(self, key: str, names: Iterable[str]) -> str | None:
        """The name that `prefix:local` is, with the schema's own prefix, as samples have it."""
        prefix, _, local = key.rpartition(":")
        for name in names if prefix else ():
            uri, own = split_name(name)
            if own == local and self.grammar.prefixes.get(uri) == prefix:
                return name
        return None

    def attribute_key(self, shape: Shape, name: str) -> str:
        uri, local = split_name(name)
        prefixed = (f"@{prefix}:{local}" for prefix, it in _FIXED_PREFIXES.items() if it == uri)
        keys = ("@" + local, *prefixed, f"@{expanded(name)}")
        return next(key for key in keys if self.attribute_name(shape, key) == name)

    def attribute_scalar(self, shape: Shape, name: str) -> Scalar:
        declaration = None
        if shape.type is not None and not name.startswith(XSI):
            declaration = self.grammar.attribute(shape.type, name)
        any_simple_type = self.grammar.maps.any_simple_type
        return self.scalar(any_simple_type if declaration is None else declaration.type)

    def named_type(self, label: str, declared: Any) -> Any:
        """The type that the value of `@type` means in place of `declared`, or None."""
        if label.startswith("{"):
            return self.grammar.maps.types.get(join_name(*split_name(label)))
        candidates = self._types_by_local.get(label.rpartition(":")[2], ())
        if len(candidates) > 1:
            candidates = [each for each in candidates if is_derived(each, declared)]
        built_in = [each for each in candidates if each.name.startswith(XS)]
        candidates = built_in or candidates
        return candidates[0] if len(candidates) == 1 else None

    def type_label(self, xsd_type: Any, declared: Any) -> str:
        local = split_name(xsd_type.name)[1]
        return local if self.named_type(local, declared) is xsd_type else expanded(xsd_type.name)

    def derived_types(self, declaration: Any) -> list[Any]:
        """The complex types that xsi:type may put in place of an element's own."""
        return [
            each
            for each in self._descendants.get(declaration.type, ())
            if not each.abstract and may_be_named(each, declaration.type, declaration)
        ]

    @cached_property
    def _types_by_local(self) -> Mapping[str, Sequence[Any]]:
        types = defaultdict(list)
        for name, xsd_type in self.grammar.maps.types.items():
            if xsd_type.is_simple() or name == ANY_TYPE or not name.startswith(XS):
                types[split_name(name)[1]].append(xsd_type)
        return types

    @cached_property
    def _descendants(self) -> Mapping[Any, list[Any]]:
        descendants = defaultdict(list)
        for name, xsd_type in self.grammar.maps.types.items():
            if xsd_type.is_complex() and not name.startswith(XS):
                for ancestor in list(lineage(xsd_type))[1:-1]:
                    if ancestor.is_complex():
                        descendants[ancestor].append(xsd_type)
        return descendants


def expanded(name: str) -> str:
    """`{uri}local`, with the braces even where there is no namespace."""
    return name if name.startswith("{") else "{}" + name


def _keyed(members: Iterable[tuple[str, Any, int, float]]) -> dict[str, Member]:
    keyed: dict[str, Member] = {}
    for tag, declaration, least, most in members:
        local = split_name(tag)[1]
        key = expanded(tag) if local in keyed else local
        keyed[key] = Member(key, tag, declaration, least, most)
    return keyed


def _occurrences(particle: Particle) -> dict[str, tuple[int, float]]:
    """The least and the most times that each element can occur, in the schema's order."""
    term = particle.term
    if term.kind == "leaf":
        tags = [tag for tag, declaration in term.declarations.items() if not declaration.abstract]
        return dict.fromkeys(tags, (particle.low if len(tags) == 1 else 0, particle.high))
    inner = particle.term.items
    found = defaultdict(list)
    for each in inner:
        for tag, counts in _occurrences(each).items():
            found[tag].append(counts)
    occurrences = {}
    for tag, all_counts in found.items():
        lows, highs = zip(*all_counts, strict=True)
        if term.kind == "choice":
            least, most = min(lows) if len(lows) == len(inner) else 0, max(highs)
        else:
            least, most = sum(lows), sum(highs)
        occurrences[tag] = least * particle.low, most * particle.high
    return occurrences


def _most_admitted(particle: Particle, tag: str) -> float:
    term = particle.term
    if term.kind == "leaf":
        return particle.high if term.wildcard is not None and admits(term.wildcard, tag) else 0
    counts = [_most_admitted(each, tag) for each in particle.term.items]
    most = max(counts, default=0) if term.kind == "choice" else sum(counts)
    return most and most * particle.high


def _repeats_several_names(particle: Particle) -> bool:
    if particle.high > 1:
        return len(_occurrences(particle)) > 1
    return any(map(_repeats_several_names, particle.term.items))
