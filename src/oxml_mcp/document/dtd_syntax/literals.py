"""The quoted values in declarations, with their references replaced."""

from __future__ import annotations

import re
from html.entities import html5

from oxml_mcp.document.characters import NCNAME
from oxml_mcp.document.dtd_syntax.input import WORD, Declaration
from oxml_mcp.document.dtd_syntax.scanner import NO_PARAMETER_HERE, Scanner
from oxml_mcp.document.tokens import CHARACTER_REFERENCE, PREDEFINED, allowed_character
from oxml_mcp.errors import truncate

_IN_ENTITY_VALUE = re.compile(f"{CHARACTER_REFERENCE.pattern}|[%&](?:(?P<name>{WORD});)?")
_IN_ATTRIBUTE_VALUE = re.compile(f"{CHARACTER_REFERENCE.pattern}|&(?:(?P<name>{WORD});)?|[<\t\n\r]")


def entity_value(
    scanner: Scanner, declaration: Declaration, text: str, within: tuple[str, ...] = ()
) -> str:
    """[9] EntityValue. References to general entities stay until the entity is used."""

    def replacement(token: re.Match[str]) -> str:
        name = token["name"]
        if not name:
            return _character(scanner, declaration, token)
        if token[0][0] == "&":
            return f"&{plain_name(declaration, name)};"
        if declaration.source is scanner.internal_subset:
            raise declaration.malformed(NO_PARAMETER_HERE)
        opened = scanner.open_parameter(name, declaration.source, declaration.place, within)
        if not opened:
            return ""
        if not opened.base.listed:
            declaration.base = declaration.base._replace(listed=False)
        return entity_value(scanner, declaration, opened.text[opened.position :], (*within, name))

    return _IN_ENTITY_VALUE.sub(replacement, text)


def attribute_value(
    scanner: Scanner, declaration: Declaration, text: str, within: tuple[str, ...] = ()
) -> str:
    """[10] AttValue, normalised as section 3.3.3 says."""

    def replacement(token: re.Match[str]) -> str:
        name = token["name"]
        if token[0] == "<":
            raise declaration.malformed('a default value holds "<". Write &lt; for it.')
        if not name:
            return _character(scanner, declaration, token) if token[0][0] == "&" else " "
        if name in PREDEFINED:
            return PREDEFINED[name]
        scanner.dtd.referenced.add(name)
        entity = scanner.dtd.entities.get(plain_name(declaration, name))
        if not entity:
            scanner.dtd.undeclared.setdefault(name, declaration.place)
            return html5.get(f"{name};", "")  # used only if a part of the DTD stays unread
        if not isinstance(entity.value, str):
            cause = f"the entity &{truncate(name)}; is external, which a default cannot be."
            raise declaration.malformed(cause)
        scanner.enter(f"&{name};", name in within, len(within), declaration.place)
        scanner.charge(entity.value)
        return attribute_value(scanner, declaration, entity.value, (*within, name))

    return _IN_ATTRIBUTE_VALUE.sub(replacement, text)


def _character(scanner: Scanner, declaration: Declaration, token: re.Match[str]) -> str:
    if len(token[0]) == 1:
        escape = f"&#{ord(token[0])};"
        cause = f'a bare "{token[0]}" begins no complete reference. Write {escape} for it.'
        raise declaration.malformed(cause)
    character = allowed_character(token, scanner.version)
    if character is None:
        cause = f"{truncate(token[0])} refers to a character that XML does not allow."
        raise declaration.malformed(cause)
    return character


def plain_name(declaration: Declaration, name: str) -> str:
    if not NCNAME.fullmatch(name):
        raise declaration.malformed(f'"{truncate(name)}" is not allowed as a name here.')
    return name
