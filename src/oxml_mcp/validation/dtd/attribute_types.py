"""The syntax that each attribute type demands of a value (section 3.3.1)."""

from __future__ import annotations

import re
from collections.abc import Collection

from oxml_mcp.document.characters import is_name, is_name_token
from oxml_mcp.document.declarations import AttributeDeclaration
from oxml_mcp.validation.dtd.violations import one_of, quoted

_A_NAME = "a name, which begins with a letter and has no spaces"
_NAMES = "names separated by spaces, each beginning with a letter"
# For each type: whether it is a list, the test of one item, and what a message calls it.
_SYNTAX = {
    "ID": (False, is_name, _A_NAME),
    "IDREF": (False, is_name, _A_NAME),
    "ENTITY": (False, is_name, _A_NAME),
    "IDREFS": (True, is_name, _NAMES),
    "ENTITIES": (True, is_name, _NAMES),
    "NMTOKEN": (False, is_name_token, "one word of letters, digits and . - _ :"),
    "NMTOKENS": (True, is_name_token, "words of letters, digits and . - _ :"),
}

# Words between single spaces, in ASCII.
_USUAL = {
    is_name: re.compile("(?:[A-Za-z_:][A-Za-z0-9_:.-]*+ )*+"),
    is_name_token: re.compile("(?:[A-Za-z0-9_:.-]++ )*+"),
}


def expectation(declaration: AttributeDeclaration, value: str) -> str | None:
    """What the normalised `value` should have been. None if it fits."""
    if values := declaration.values:
        return None if value in values else one_of(map(quoted, values), len(values))
    if declaration.type == "CDATA":
        return None
    is_list, is_valid, wanted = _SYNTAX[declaration.type]
    fits = all(map(is_valid, value.split(" "))) if is_list else is_valid(value)
    return None if fits else f"{wanted} ({declaration.type})"


def all_fit(declaration: AttributeDeclaration, values: Collection[str]) -> bool:
    """Whether all are certainly valid, apart from what IDs and references must be to each other."""
    if declaration.type.startswith("ENTIT"):
        return False
    if declaration.presence == "#FIXED":
        return all(value == declaration.default for value in values)
    if declaration.type in _SYNTAX:
        is_list, is_valid, _ = _SYNTAX[declaration.type]
        words = " ".join(values) + " "
        if (is_list or words.count(" ") == len(values)) and _USUAL[is_valid].fullmatch(words):
            return True
    return declaration.type == "CDATA" or not any(expectation(declaration, it) for it in values)
