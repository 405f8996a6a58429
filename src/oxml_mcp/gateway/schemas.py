"""Relaxes an upstream tool's schemas where the chain changes a type.

A schema describes the upstream's side of a conversion, and the caller is on the other. Each
change only widens what is accepted, since a conversion that fails passes its value on as it was.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from oxml_mcp.errors import TransformError
from oxml_mcp.json_mapping.options import read_options
from oxml_mcp.json_mapping.pointers import read_slot, split_pointer
from oxml_mcp.transform import ChainEntry

_NOTES = {
    "json_to_xml": 'Send JSON, which becomes this XML: "@name" is an attribute, "#text" is text.',
    "xml_to_json": "Send XML text, which becomes this value.",
    "xslt": "Send XML text, which a stylesheet turns into this value.",
}
# These keywords can constrain a member in ways that cannot be rewritten, so they are left out.
_NOT_REWRITABLE = {
    *("const", "enum", "not", "if", "then", "else", "dependencies", "dependentSchemas"),
    *("contains", "uniqueItems", "unevaluatedProperties", "unevaluatedItems", "$dynamicRef"),
}
_MOST_REFERENCES = 32  # on the way to one slot; more means a loop


def relax_listing(listing: dict[str, Any], chain: Sequence[ChainEntry]) -> dict[str, Any]:
    listing = dict(listing)
    # Of two entries at one slot, the first is the one that the caller sees.
    for entry in reversed(chain):
        if not entry.applies_to(listing["name"]):
            continue
        options = read_options(entry.config)
        keys = split_pointer(options.pointer)
        if options.runs_on("arguments") and keys:
            types = "string" if options.direction == "xslt" else ["object", "string"]
            slot = {"type": types, "description": _NOTES[options.direction]}
            schema = listing["inputSchema"]
            listing["inputSchema"] = _Relaxer(schema, slot).relax(schema, keys)
        if options.runs_on("result") and "outputSchema" in listing:
            schema = listing["outputSchema"]
            if keys in ([], ["structuredContent"]):
                del listing["outputSchema"]
            elif keys[0] == "structuredContent":
                listing["outputSchema"] = _Relaxer(schema, {}).relax(schema, keys[1:])
            elif keys[0] == "content" and options.direction != "json_to_xml":
                for key in text_keys(schema):  # any of them may repeat the text
                    schema = _Relaxer(schema, {}).relax(schema, [key])
                listing["outputSchema"] = schema
    return listing


def text_keys(schema: dict[str, Any]) -> list[str]:
    """The properties of an object's schema that may be strings."""
    properties = schema.get("properties")
    return [
        key
        for key, member in (properties.items() if isinstance(properties, dict) else ())
        if isinstance(member, dict) and "string" in str(member.get("type", "string"))
    ]


def resolve_reference(root: Any, reference: str) -> Any:
    """What a `$ref` points to within its own schema, or None."""
    if not reference.startswith("#"):
        return None
    try:
        return read_slot(root, split_pointer(unquote(reference[1:])))
    except TransformError:
        return None


class _Relaxer:
    """Puts `slot` in place of whatever a schema says about one place."""

    def __init__(self, root: dict[str, Any], slot: dict[str, Any]) -> None:
        self._root = root
        self._slot = slot
        self._references_left = _MOST_REFERENCES

    def relax(self, schema: Any, keys: Sequence[str]) -> Any:
        if not isinstance(schema, dict):
            return schema
        if not keys:
            notes = [str(it["description"]) for it in (schema, self._slot) if "description" in it]
            return {**self._slot, "description": " ".join(notes)} if notes else self._slot
        relaxed = {word: rule for word, rule in schema.items() if word not in _NOT_REWRITABLE}
        self._relax_branches(relaxed, keys)
        self._relax_property(relaxed, keys)
        if keys[0].isdecimal():
            self._relax_items(relaxed, keys)
        return relaxed

    def _relax_branches(self, schema: dict[str, Any], keys: Sequence[str]) -> None:
        required = _listed(schema.pop("allOf", None))
        if "oneOf" in schema:  # once relaxed, more than one branch may fit
            required.append({"anyOf": schema.pop("oneOf")})
        if "$ref" in schema:  # copied in, since other places may share the definition
            self._references_left -= 1
            target = resolve_reference(self._root, str(schema.pop("$ref")))
            if target is not None and self._references_left >= 0:
                required.append(target)
        for word, branches in (("allOf", required), ("anyOf", _listed(schema.get("anyOf")))):
            if branches:
                schema[word] = [self.relax(branch, keys) for branch in branches]

    def _relax_property(self, schema: dict[str, Any], keys: Sequence[str]) -> None:
        if schema.pop("patternProperties", None):
            schema.pop("additionalProperties", None)
        properties = schema.get("properties", {})
        if isinstance(properties, dict):
            member = properties.get(keys[0], schema.get("additionalProperties"))
            if isinstance(member, dict):
                schema["properties"] = {**properties, keys[0]: self.relax(member, keys[1:])}

    def _relax_items(self, schema: dict[str, Any], keys: Sequence[str]) -> None:
        is_tuple = schema.pop("prefixItems", None) is not None
        items = schema.pop("items", None)
        if isinstance(items, dict) and not is_tuple:
            schema["items"] = {"anyOf": [items, self.relax(items, keys[1:])]}


def _listed(branches: Any) -> list[Any]:
    return list(branches) if isinstance(branches, list) else []
