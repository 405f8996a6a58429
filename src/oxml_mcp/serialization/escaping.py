"""Escapes characters so that a parser reads back the same text."""

from __future__ import annotations

import re

# A reader would turn a carriage return into a line feed. The others come from XML 1.1.
_NEEDS_REFERENCE = re.compile("[\x01-\x08\x0b-\x1f]")


def escape_text(text: str) -> str:
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return text if text.isprintable() else _NEEDS_REFERENCE.sub(reference, text)


def escape_attribute(text: str) -> str:
    """For double quotes. A reader would turn tabs and line ends into spaces."""
    return escape_text(text).replace('"', "&quot;").replace("\t", "&#9;").replace("\n", "&#10;")


def reference(character: re.Match[str]) -> str:
    return f"&#{ord(character[0])};"
