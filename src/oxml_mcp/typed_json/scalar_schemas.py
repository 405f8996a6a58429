"""The JSON Schema of a simple type."""

from __future__ import annotations

from typing import Any

from oxml_mcp.errors import truncate
from oxml_mcp.json_text import encode_json
from oxml_mcp.typed_json.scalar_patterns import (
    INTEGER_RANGES,
    enumeration,
    is_portable,
    scalar_pattern,
    written_pattern,
)
from oxml_mcp.typed_json.scalars import Scalar
from oxml_mcp.validation.xsd.names import XS
from oxml_mcp.validation.xsd.values.decoding import BOUNDS

_LONGEST_UNION = 300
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


def scalar_schema(scalar: Scalar, *, is_input: bool) -> dict[str, Any]:
    """A reply's schema has only the type and the enumeration, which are what a reader needs."""
    schema: dict[str, Any] = {"type": scalar.json_type}
    if scalar.builtin == "decimal" and not is_input:
        return schema  # a reply may write the listed 1 as 1.0
    if listed := [scalar.read(text, {}) for text in enumeration(scalar)]:
        if scalar.json_type == "number" and any(isinstance(each, str) for each in listed):
            schema["type"] = ["number", "string"]
        return {**schema, "enum": list(dict.fromkeys(listed))}
    if not is_input:
        return {"type": ["number", "string"]} if scalar.json_type == "number" else schema  # INF
    notes = [_NOTES[scalar.builtin]] if scalar.builtin in _NOTES else []
    if scalar.builtin == "base64Binary":  # a pattern overflows some engines on a large file
        schema["contentEncoding"] = "base64"
    elif scalar.json_type == "string":
        if pattern := scalar_pattern(scalar):
            schema["pattern"] = f"^({pattern})$" if "|" in pattern else f"^{pattern}$"
    elif scalar.builtin in INTEGER_RANGES and scalar.builtin != "int":  # its limits are seldom met
        schema["minimum"], schema["maximum"] = INTEGER_RANGES[scalar.builtin]
    for tag, facet in scalar.facets.items():
        if tag in BOUNDS:
            bound = scalar.read(facet.elem.get("value"), {})
            if isinstance(bound, str):
                notes.append(f"{BOUNDS[tag][1].capitalize()} {bound}.")
            else:
                schema[_BOUND_KEYWORDS[tag]] = bound
        elif tag in _LENGTH_KEYWORDS and scalar.builtin not in _NOTES:
            schema.update(dict.fromkeys(_LENGTH_KEYWORDS[tag], facet.value))
        elif tag in _LENGTH_KEYWORDS and scalar.builtin == "hexBinary":
            schema.update(dict.fromkeys(_LENGTH_KEYWORDS[tag], 2 * facet.value))
        elif tag == XS + "fractionDigits" and scalar.builtin == "decimal":
            notes.append(f"At most {facet.value} digit(s) after the point.")
        elif tag == XS + "totalDigits":
            notes.append(f"At most {facet.value} digit(s) in all.")
    written = written_pattern(scalar)
    if written and scalar.json_type == "string" and not is_portable(written):
        notes.append(f"Matches the XSD pattern {written}")
    if members := scalar.members:
        kinds = (", ".join(map(encode_json, enumeration(it))) or _label(it) for it in members)
        notes.append(truncate(f"One of: {', '.join(dict.fromkeys(kinds))}.", _LONGEST_UNION))
    return {**schema, "description": " ".join(notes)} if notes else schema


def _label(scalar: Scalar) -> str:
    return f"a {scalar.builtin}" if scalar.builtin in ("list", "union") else f"xs:{scalar.builtin}"
