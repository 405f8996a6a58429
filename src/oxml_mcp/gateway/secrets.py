"""Keeps passwords and values from the environment out of results, should a backend echo them."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Callable, Iterable
from typing import Any
from xml.etree.ElementTree import Element

HIDDEN = "[hidden]"
HIDDEN_HINT = f"The gateway put {HIDDEN} in place of a value that is one of its configured secrets."
# A shorter value, such as a region or a version, is a secret only if it is a credential.
_SHORTEST_SECRET = 6
# From these lengths on, a value does not occur by chance. Ordinary words can be long.
_UNMISTAKABLE = 12
_UNMISTAKABLE_WORD = 16
# The last character of an escape, as in "%20" or "\n", is not part of the next word.
_AFTER_ESCAPE = r"(?<=%[0-9A-Fa-f]{2})|(?<=\\[nrt])|(?<=\\u[0-9A-Fa-f]{4})"
_ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos"}


class Secrets:
    """A long secret is hidden everywhere, and a short one where it is a whole token.

    `values` may be secret, and `credentials` certainly are.
    """

    def __init__(self, values: Iterable[str], credentials: Iterable[str] = ()) -> None:
        certain = _forms(credentials, 1)
        secrets = certain | _forms(values, _SHORTEST_SECRET)
        self._patterns = [
            re.compile(_pattern(secret, secret in certain))
            for secret in sorted(secrets, key=len, reverse=True)  # one may contain another
        ]

    def hide(self, value: Any) -> Any:
        """A JSON value with every secret replaced."""
        return map_strings(value, self._hide_in_text) if self._patterns else value

    def hide_in_tree(self, root: Element) -> bool:
        """Changes the texts and attribute values of a tree that nobody else holds.

        Returns whether it held a secret.
        """
        is_changed = False

        def hide(text: str) -> str:
            nonlocal is_changed
            hidden = self._hide_in_text(text)
            is_changed |= hidden != text
            return hidden

        for element in root.iter() if self._patterns else ():
            element.text = element.text and hide(element.text)
            element.tail = element.tail and hide(element.tail)
            for name, value in element.items():
                element.set(name, hide(value))
        return is_changed

    def _hide_in_text(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.sub(HIDDEN, text)
        return text


def _forms(values: Iterable[str], shortest: int) -> set[str]:
    """Each value, in Base64 too, and without its scheme if it is like "Bearer abc"."""
    whole = {value.strip() for value in values}
    whole = {value for value in whole if len(value) >= shortest}
    unschemed = (value.rpartition(" ")[2] for value in whole)
    plain = whole | {value for value in unschemed if len(value) >= _SHORTEST_SECRET}
    encoded = (b64encode(it.encode(errors="replace")).decode().rstrip("=") for it in plain)
    return plain | {value for value in encoded if len(value) >= _SHORTEST_SECRET}


def _pattern(secret: str, is_credential: bool) -> str:
    pattern = "".join(map(_any_escaping, secret))
    if len(secret) >= (_UNMISTAKABLE_WORD if secret.isalpha() else _UNMISTAKABLE):
        return pattern
    if secret[0].isalnum():
        pattern = rf"(?:(?<!\w)|{_AFTER_ESCAPE}){pattern}"
    if secret[-1].isalnum():
        pattern += r"(?!\w)"
    if secret[0].isdigit():
        pattern = rf"(?<!\d[.,]){pattern}"
    if secret[-1].isdigit():
        pattern += r"(?![.,]\d)"
    # For a value that may be no more than a tenant's name, a path or a compound is one token.
    return pattern if is_credential else rf"(?<!\w[-./]){pattern}(?![-./]\w)"


def _any_escaping(character: str) -> str:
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
