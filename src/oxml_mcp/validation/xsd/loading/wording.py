"""xmlschema's messages about a schema, without the names of Python classes and objects."""

from __future__ import annotations

import re

from oxml_mcp.errors import truncate
from oxml_mcp.validation.xsd.names import XS

_LONGEST = 600
_COMPONENT = re.compile(r"\b(?:Meta)?[A-Z][a-z]\w*[A-Za-z0-9]\(([^()]*)\)")
_NAMED = re.compile(r"\b(?:name|ref)='([^']*)'")
_CLASS_NAME = re.compile(r"\b(?:an? )?Xsd(?:11)?([A-Z]\w*)")
_OBJECT = re.compile(r"<(?:class '[\w.]*?(\w+)'|Element '([^']*)' at \w+)>")


def reworded(message: str) -> str:
    message = _OBJECT.sub(lambda match: match[2] or "definition", message.split("\n")[0])
    message = _COMPONENT.sub(_component, message).replace(XS, "xs:")
    message = _CLASS_NAME.sub(_in_words, message)
    return truncate(message.rstrip(".:"), _LONGEST) + "."


def _in_words(class_name: re.Match[str]) -> str:
    return "the" + re.sub("(?=[A-Z])", " ", class_name[1]).lower()


def _component(match: re.Match[str]) -> str:
    if named := _NAMED.search(match[1]):
        return f"'{named[1]}'"
    return "an unnamed definition" if "=" in match[1] else match[1]
