"""The JSON Schema of a simple type."""

from __future__ import annotations

import re
from typing import Any

from oxml_mcp.errors import truncate
from oxml_mcp.json_text import encode_json
from oxml_mcp.schema.names import XS
from oxml_mcp.schema.values.decoding import BOUNDS, ENUMERATION, PATTERN
from oxml_mcp.typed_json.scalars import Scalar

_LONGEST_UNION = 300
_SIGNED, _UNSIGNED = "^-?[0-9]+$", "^[0-9]+$"
_PATTERNS = {
    "decimal": r"^-?[0-9]+(\.[0-9]+)?$",
    "hexBinary": "^([0-9A-Fa-f]{2})*$",
    "positiveInteger": "^[1-9][0-9]*$",
    "negativeInteger": "^-[1-9][0-9]*$",
    "nonPositiveInteger": "^(0|-[0-9]+)$",
    **dict.fromkeys(("integer", "long"), _SIGNED),
    **dict.fromkeys(("nonNegativeInteger", "unsignedLong"), _UNSIGNED),
}
_RANGES = {
    "short": (-(2**15), 2**15 - 1),
    "byte": (-128, 127),
    "unsignedInt": (0, 2**32 - 1),
    "unsignedShort": (0, 2**16 - 1),
    "unsignedByte": (0, 255),
}
# Not `format`: JSON Schema's date-time and time need a zone, and some clients enforce that.
_NOTES = {
    "dateTime": "xs:dateTime, such as 2024-12-31T23:59:00Z.",
    "date": "xs:date, such as 2024-12-31.",
    "time": "xs:time, such as 23:59:00.",
    "duration": "xs:duration, such as P1DT2H.",
    "gYear": "xs:gYear, such as 2024.",
    "gYearMonth": "xs:gYearMonth, such as 2024-12.",
    "gMonth": "xs:gMonth, such as --12.",
    "gMonthDay": "xs:gMonthDay, such as --12-31.",
    "gDay": "xs:gDay, such as ---31.",
    "base64Binary": "Base64.",
    "hexBinary": "Hexadecimal bytes.",
    "QName": "A name, as {namespace}local.",
    "list": "Values with spaces between them.",
}
_BOUND_KEYWORDS = dict(
    zip(BOUNDS, ("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum"), strict=True)
)
_LENGTH_KEYWORDS = {
    XS + "length": ("minLength", "maxLength"),
    XS + "minLength": ("minLength",),
    XS + "maxLength": ("maxLength",),
}
# What XSD and JavaScript read alike. A pattern that a client cannot compile costs it the tool.
_PORTABLE_PATTERN = re.compile(
    r"(?:[\w ()|*+?.,:/@=#!-]|\\[d.()+*?|{}\[\]\\]|\{\d+(?:,\d*)?\}"
    r"|\[\^?(?:[\w .,:/@=+*#!()?-]|\\d(?!-)|\\[-.+*\\\[\]])+\])+",
    re.ASCII,
)


def scalar_schema(scalar: Scalar, *, is_input: bool) -> dict[str, Any]:
    """A reply's schema has only the type and the enumeration, which are what a reader needs."""
    schema: dict[str, Any] = {"type": scalar.json_type}
    if scalar.builtin == "decimal" and not is_input:
        return schema  # a reply may spell the listed 1 as 1.0
    if listed := [scalar.read(text, {}) for text in _enumeration(scalar)]:
        if scalar.json_type == "number" and any(isinstance(each, str) for each in listed):
            schema["type"] = ["number", "string"]
        return {**schema, "enum": list(dict.fromkeys(listed))}
    if not is_input:
        return {"type": ["number", "string"]} if scalar.json_type == "number" else schema  # INF
    notes = [_NOTES[scalar.builtin]] if scalar.builtin in _NOTES else []
    if scalar.builtin in _PATTERNS:
        schema["pattern"] = _PATTERNS[scalar.builtin]
    if scalar.builtin in _RANGES:
        schema["minimum"], schema["maximum"] = _RANGES[scalar.builtin]
    for tag, facet in scalar.facets.items():
        if tag in BOUNDS:
            bound = scalar.read(facet.elem.get("value"), {})
            if isinstance(bound, str):
                notes.append(f"{BOUNDS[tag][1].capitalize()} {bound}.")
            else:
                schema[_BOUND_KEYWORDS[tag]] = bound
        elif tag in _LENGTH_KEYWORDS and scalar.builtin not in _NOTES:
            schema.update(dict.fromkeys(_LENGTH_KEYWORDS[tag], facet.value))
        elif tag == XS + "fractionDigits" and scalar.builtin == "decimal":
            notes.append(f"At most {facet.value} digit(s) after the point.")
        elif tag == PATTERN and scalar.json_type == "string":
            pattern = "|".join(each.get("value") for each in facet)
            if _PORTABLE_PATTERN.fullmatch(pattern):
                schema["pattern"] = f"^({pattern})$"
            else:
                notes.append(f"Matches the XSD pattern {pattern}")
    if scalar.item and (words := _enumeration(scalar.item)):
        if all(word.isascii() and word.replace("_", "").isalnum() for word in words):
            schema["pattern"] = f"^(({'|'.join(words)})( |$))*$"  # as .NET's flags
        else:
            notes.append(f"Each is one of: {', '.join(words)}.")
    if members := scalar.members:
        kinds = (", ".join(map(encode_json, _enumeration(it))) or _label(it) for it in members)
        notes.append(truncate(f"One of: {', '.join(dict.fromkeys(kinds))}.", _LONGEST_UNION))
    return {**schema, "description": " ".join(notes)} if notes else schema


def _enumeration(scalar: Scalar) -> list[str]:
    """Every value of the type, or none if they are not all listed."""
    if ENUMERATION in scalar.facets and not scalar.has_names:
        return [each.get("value") for each in scalar.facets[ENUMERATION]]
    members = list(map(_enumeration, scalar.members))
    return [text for member in members for text in member] if all(members) else []


def _label(scalar: Scalar) -> str:
    return f"a {scalar.builtin}" if scalar.builtin in ("list", "union") else f"xs:{scalar.builtin}"
