"""What a schema says about a component, in a line that a model can read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import normalize_space
from oxml_mcp.document.nodes import XML_LANG, is_element, split_name, string_value
from oxml_mcp.errors import format_list, truncate
from oxml_mcp.typed_json.scalar_patterns import enumeration
from oxml_mcp.typed_json.scalars import Scalar
from oxml_mcp.typed_json.shapes import TEXT, Shape
from oxml_mcp.validation.xsd.components.places import written_element
from oxml_mcp.validation.xsd.names import XS
from oxml_mcp.validation.xsd.values.decoding import BOUNDS, ENUMERATION, LENGTHS

# UBL, ISO 20022, CII and Maven put a definition among other notes, such as a version.
_DEFINITIONS = ("definition", "description")
_LIMITS = {
    **{tag: f"{phrase} {{}}" for tag, (_, phrase) in BOUNDS.items()},
    **{tag: f"length {phrase} {{}}" for tag, (_, phrase) in LENGTHS.items()},
    XS + "totalDigits": "at most {} digits",
    XS + "fractionDigits": "at most {} after the point",
    XS + "explicitTimezone": "time zone {}",
}
_LONGEST_PATTERN = 200
_MOST_KEYS = 40


def documentation(component: Any, longest: int = 300) -> str:
    written = written_element(component)
    return "" if written is None else truncate(annotation_text(written), longest)


def annotation_text(written: Element) -> str:
    """The definition if one is marked as such, and in English if there is a choice."""
    found = written.findall(f"{XS}annotation/{XS}documentation")
    english = [it for it in found if it.get(XML_LANG, "en").lower()[:2] == "en"]
    found = english or found
    definitions = [
        each
        for top in found
        for each in filter(is_element, top.iter())
        if each.get("source", split_name(each.tag)[1]).lower() in _DEFINITIONS
    ]
    return normalize_space(" ".join(map(string_value, definitions[:1] or found)))


def allowed_values(scalar: Scalar) -> list[str]:
    """Every value of the type, or none if they are not all listed."""
    return enumeration(scalar) or [it.get("value") for it in scalar.facets.get(ENUMERATION, ())]


def value_documentation(scalar: Scalar, longest: int) -> dict[str, str]:
    """The documentation of each enumerated value."""
    found = {k: v for it in scalar.members for k, v in value_documentation(it, longest).items()}
    if (facet := scalar.facets.get(ENUMERATION)) and written_element(facet) is not None:
        written = map(facet.schema.source.written, facet)
        found |= {it.get("value"): truncate(annotation_text(it), longest) for it in written}
    return found


def written_patterns(scalar: Scalar) -> list[str]:
    """A value must match all of them."""
    return ["|".join(each.get("value") for each in facet) for facet in scalar.patterns]


def limits_of(scalar: Scalar) -> dict[str, str]:
    """The facets other than values and patterns, by tag."""
    return {tag: it.elem.get("value") for tag, it in scalar.facets.items() if tag in _LIMITS}


def describe_values(scalar: Scalar) -> str:
    """Such as `xs:string, length at most 35`, or `"A" or "B"`."""
    if listed := allowed_values(scalar):
        return format_list((f'"{truncate(text)}"' for text in listed), "or")
    return ", ".join(_restrictions(scalar))


def _restrictions(scalar: Scalar) -> Iterator[str]:
    if scalar.item:
        yield f"a list of ({describe_values(scalar.item)})"
    elif scalar.members:
        yield format_list((f"({describe_values(member)})" for member in scalar.members), "or")
    else:
        yield f"xs:{scalar.builtin}"
    limits = limits_of(scalar)
    if XS + "minLength" in limits and XS + "maxLength" in limits:
        yield f"length {limits.pop(XS + 'minLength')} to {limits.pop(XS + 'maxLength')}"
    yield from (_LIMITS[tag].format(truncate(limits[tag])) for tag in _LIMITS if tag in limits)
    yield from (f"pattern {truncate(it, _LONGEST_PATTERN)}" for it in written_patterns(scalar))


def describe_json(shape: Shape) -> str:
    """What JSON an element takes, such as `an object that needs "id" and may have "note"`."""
    needed = shape.required_keys
    if shape.scalar and not needed:
        return describe_values(shape.scalar)
    text = [TEXT] if shape.scalar else []
    choices = list(shape.members) if shape.needs_a_child and not shape.wildcards else []
    listed = {*needed, *choices}
    others = [key for key in (*shape.members, *shape.attributes) if key not in listed]
    clauses = [
        f"{verb} {_keys(keys)}"
        for verb, keys in (
            ("needs", needed + text),
            ("needs a choice from", choices),
            ("may have", others),
        )
        if keys
    ]
    if not clauses:
        return "an object" if shape.wildcards else "an empty object"
    return f"an object that {'; it '.join(clauses)}"


def _keys(keys: Iterable[str]) -> str:
    names = [truncate(key) for key in keys]
    more = [f"and {len(names) - _MOST_KEYS} more"] if names[_MOST_KEYS:] else []
    return ", ".join(names[:_MOST_KEYS] + more)
