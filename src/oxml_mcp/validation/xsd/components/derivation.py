"""Which type may substitute for which, and which element for which (XSD 1.1, 3.4.6.5, 3.3.6.3).

xmlschema's `is_derived` takes a list for a restriction of its item type, and looks at only some
steps of a derivation when `block` is set.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any

from xmlschema.validators import XsdAtomicBuiltin, XsdAtomicRestriction, XsdElement, XsdUnion

from oxml_mcp.validation.xsd.names import XS
from oxml_mcp.validation.xsd.values.decoding import base_of

ANY_TYPE = XS + "anyType"
ANY_SIMPLE_TYPE = XS + "anySimpleType"


def lineage(xsd_type: Any) -> Iterator[Any]:
    """The type, its base, and so on up to xs:anyType."""
    maps = xsd_type.maps
    while xsd_type.name != ANY_TYPE:
        yield xsd_type
        if isinstance(xsd_type, XsdAtomicRestriction):
            xsd_type = base_of(xsd_type)
        elif xsd_type.base_type is not None:
            xsd_type = xsd_type.base_type
        elif isinstance(xsd_type, XsdAtomicBuiltin):
            xsd_type = maps.any_atomic_type
        elif xsd_type.is_simple() and xsd_type.name != ANY_SIMPLE_TYPE:
            xsd_type = maps.any_simple_type
        else:
            xsd_type = maps.any_type
    yield xsd_type


def is_derived(derived: Any, base: Any, blocked: Collection[str] = ()) -> bool:
    """Whether `derived` comes from `base` without using a method in `blocked`."""
    for ancestor in lineage(derived):
        if ancestor is base or ancestor.name == base.name == ANY_TYPE:
            return True
        if (ancestor.derivation or "restriction") in blocked:
            break
    while isinstance(base, XsdAtomicRestriction) and not base.facets:
        base = base_of(base)
    return (
        isinstance(base, XsdUnion)
        and "restriction" not in blocked
        and any(is_derived(derived, member, blocked) for member in base.member_types)
    )


def may_be_named(named: Any, declared: Any, declaration: XsdElement | None) -> bool:
    """Whether xsi:type may put `named` in the place of `declared`."""
    blocked = f"{declared.block} {'' if declaration is None else declaration.block}".split()
    return is_derived(named, declared, blocked)


def substitutes(head: XsdElement) -> Iterator[XsdElement]:
    """The global elements that may appear in place of `head`."""
    if head.parent is not None or "substitution" in head.block:
        return
    groups = head.maps.substitution_groups
    seen, heads = {head}, [head]
    for member in (each for found in heads for each in _by_name(groups.get(found.name, ()))):
        if member not in seen:
            seen.add(member)
            heads.append(member)
            if is_derived(member.type, head.type, _blocked_between(member, head)):
                yield member


def _by_name(elements: Collection[XsdElement]) -> list[XsdElement]:
    return sorted(elements, key=lambda element: element.name)


def _blocked_between(member: XsdElement, head: XsdElement) -> list[str]:
    blocked = head.block.split()
    if member.type is not head.type:
        for ancestor in list(lineage(member.type))[1:]:
            blocked += ancestor.block.split()
            if ancestor is head.type:
                break
    return blocked
