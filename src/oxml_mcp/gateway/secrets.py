"""Keeps passwords and values from the environment out of results, should a backend echo them."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Callable, Iterable
from typing import Any
from xml.etree.ElementTree import Element

HIDDEN = "[hidden]"
# A shorter value, such as a region or a version, would match ordinary data and spoil it.
_SHORTEST_SECRET = 6
_ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos"}


class Secrets:
    """`passwords` are hidden however short they are, but a short one only as a whole word."""

    def __init__(self, values: Iterable[str], passwords: Iterable[str] = ()) -> None:
        passwords = {password.strip() for password in passwords} - {""}
        # A value such as "Bearer abc" may be echoed without its scheme.
        secrets = {secret for value in values for secret in (value, value.rpartition(" ")[2])}
        secrets = {secret for secret in secrets | passwords if len(secret) >= _SHORTEST_SECRET}
        secrets |= {b64encode(it.encode(errors="replace")).decode().rstrip("=") for it in secrets}
        self._patterns = [
            re.compile("".join(map(_any_spelling, secret)))
            for secret in sorted(secrets, key=len, reverse=True)  # one may contain another
        ]
        self._patterns += (
            re.compile(rf"(?<!\w){''.join(map(_any_spelling, password))}(?!\w)")
            for password in passwords - secrets
        )

    def hide(self, value: Any) -> Any:
        """A JSON value with every secret replaced."""
        return map_strings(value, self._hide_in_text) if self._patterns else value

    def hide_in_tree(self, root: Element) -> None:
        """Changes the texts and attribute values of a tree that nobody else holds."""
        for element in root.iter() if self._patterns else ():
            element.text = element.text and self._hide_in_text(element.text)
            element.tail = element.tail and self._hide_in_text(element.tail)
            for name, value in element.items():
                element.set(name, self._hide_in_text(value))

    def _hide_in_text(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.sub(HIDDEN, text)
        return text


def _any_spelling(character: str) -> str:
    """A pattern for a character as itself, or escaped for XML, JSON or a URL."""
    if character.isascii() and character.isalnum():
        return character
    code = ord(character)
    escapes = [f"&#0*{code};", f"&#x0*{code:x};", rf"\\u{code:04x}", f"%{code:02x}"]
    if character == " ":
        escapes += [r"\+", r"\s+"]
    if not character.isascii():
        escapes.append("".join(f"%{byte:02x}" for byte in character.encode(errors="replace")))
    if character in _ENTITIES:
        escapes.append(f"&{_ENTITIES[character]};")
    return rf"(?i:{'|'.join(escapes)}|\\?{re.escape(character)})"


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    """A copy of a JSON value with each string changed, keys too."""
    if isinstance(value, dict):
        return {change(key): map_strings(member, change) for key, member in value.items()}
    if isinstance(value, list):
        return [map_strings(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
