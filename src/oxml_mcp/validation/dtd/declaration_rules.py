"""The validity constraints on the DTD itself. Each comment gives the constraint's name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from oxml_mcp.document.declarations import AttributeDeclaration, Dtd
from oxml_mcp.document.external import Place
from oxml_mcp.validation.dtd.attribute_types import expectation
from oxml_mcp.validation.dtd.violations import quoted, tag


def check_declarations(dtd: Dtd) -> Iterator[tuple[Place, str]]:
    # The three on the nesting of parameter entities; Entity Declared, for parameter entities;
    # Unique Element Type Declaration; Unique Notation Name
    yield from dtd.faults
    for name, entity in dtd.unparsed_entities().items():
        if entity.notation and entity.notation not in dtd.notations:  # Notation Declared
            notation = quoted(entity.notation)
            yield entity.place, f"The entity {quoted(name)} has the undeclared notation {notation}."
    notations, faults = dtd.memo.get("faults", (None, ()))
    if notations != dtd.notations:  # an internal subset may add some
        _, faults = dtd.memo["faults"] = dtd.notations, list(_element_faults(dtd))
    yield from faults


def _element_faults(dtd: Dtd) -> Iterator[tuple[Place, str]]:
    for element in dtd.elements.values():
        if element.content == "mixed":  # No Duplicate Types
            for name in _repeated(str(particle[0]) for particle in element.model.term):
                yield element.place, f"The content of {tag(element.name)} names {tag(name)} twice."
    for attributes in dtd.attributes.values():
        types: set[str] = set()
        for attribute in attributes.values():
            for fault in _attribute_faults(dtd, attribute, types):
                subject = f"The attribute {quoted(attribute.name)} of {tag(attribute.element)}"
                yield attribute.place, f"{subject} {fault}."
            types.add(attribute.type)


def _attribute_faults(
    dtd: Dtd, attribute: AttributeDeclaration, earlier_types: set[str]
) -> Iterator[str]:
    type_, default = attribute.type, attribute.default
    # One ID per Element Type; One Notation Per Element Type
    if type_ in ("ID", "NOTATION") and type_ in earlier_types:
        yield f"is its second of type {type_}, and only one is allowed"
    if type_ == "ID" and default is not None:  # ID Attribute Default
        yield "is an ID, so it must be #IMPLIED or #REQUIRED"
    # Attribute Default Value Syntactically Correct
    elif default is not None and (wanted := expectation(attribute, default)):
        yield f"has the default {quoted(default)}, but must be {wanted}"
    for value in _repeated(attribute.values) if attribute.values else ():  # No Duplicate Tokens
        yield f"lists {quoted(value)} twice"
    if type_ == "NOTATION":
        for value in attribute.values:  # Notation Attributes
            if value not in dtd.notations:
                yield f"lists the undeclared notation {quoted(value)}"
        element = dtd.elements.get(attribute.element)
        if element and element.content == "EMPTY":  # No Notation on Empty Element
            yield "cannot be a NOTATION, since the element is EMPTY"


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]
