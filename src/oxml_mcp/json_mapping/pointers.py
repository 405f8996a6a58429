"""JSON Pointers (RFC 6901): reading a slot, and replacing it without changing the input."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from jsonpointer import JsonPointer, JsonPointerException

from oxml_mcp.errors import TransformError, truncate
from oxml_mcp.json_mapping.values import kind_of

_LONGEST_SHOWN = 300


def split_pointer(pointer: str) -> list[str]:
    try:
        return list(JsonPointer(pointer).parts)
    except JsonPointerException:
        raise TransformError(
            f'"{truncate(pointer)}" is no JSON Pointer. Start each key with `/`, as in /body, '
            "and inside a key write `~` as ~0 and `/` as ~1."
        ) from None


def format_place(keys: Sequence[str | int]) -> str:
    """A place in a value, as a message names it."""
    if not keys:
        return "the top of the value"
    return truncate(JsonPointer.from_parts([str(key) for key in keys]).path, _LONGEST_SHOWN)


def read_slot(value: Any, keys: Sequence[str]) -> Any:
    for depth, key in enumerate(keys):
        try:
            value = value[JsonPointer.get_part(value, key)]
        except (JsonPointerException, LookupError, TypeError):
            raise TransformError(
                f"The pointer {format_place(keys)} finds nothing: there is no "
                f'"{truncate(key)}" in {kind_of(value)} at {format_place(keys[:depth])}.'
            ) from None
    return value


def replace_slot(value: Any, keys: Sequence[str], replacement: Any) -> Any:
    """A copy of `value` that shares all but the containers above the slot, which must exist."""
    if not keys:
        return replacement
    copied = value.copy()
    key = JsonPointer.get_part(value, keys[0])
    copied[key] = replace_slot(value[key], keys[1:], replacement)
    return copied
