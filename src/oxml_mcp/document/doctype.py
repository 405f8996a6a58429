"""Reads a DOCTYPE, and restates it as one that needs nothing from outside.

The tree is built from the restated DOCTYPE. It declares every entity that the document uses, so
expat, which silently skips what an unread DTD might declare, has nothing to skip.
"""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from html.entities import html5
from typing import NamedTuple

from oxml_mcp.document.characters import NCNAME
from oxml_mcp.document.expansion import Expansion
from oxml_mcp.document.expat_input import create_parser, encode
from oxml_mcp.document.name_substitution import StandIns
from oxml_mcp.document.tokens import COMMENT, INSTRUCTION, LITERAL, S
from oxml_mcp.errors import LimitError, truncate
from oxml_mcp.limits import DECLARED_ATTRIBUTES, Limits, utf8_size

# Loose at its end: expat judges the syntax.
_DOCTYPE = re.compile(
    f"(?:{S}++|{COMMENT}|{INSTRUCTION})*+"
    rf"""(?P<doctype><!DOCTYPE(?:[^\[>"']++|{LITERAL})*+"""
    rf"""(?:\[(?P<subset>(?:[^\]"'<]++|{COMMENT}|{INSTRUCTION}|{LITERAL}|<)*+)\]?{S}*+)?>?)""",
    re.DOTALL,
)
# Nothing in content and an error in an attribute, as for a reference to an external entity.
_EXTERNAL_TEXT = "<![CDATA[]]>"
_LITERAL_ESCAPES = {ord(character): f"&#{ord(character)};" for character in '&%"<\t\n\r'}


class DeclaredAttribute(NamedTuple):
    element: str
    name: str
    type: str
    default: str | None


class Unavailable(NamedTuple):
    name: str
    offset: int
    reason: str


@dataclass
class Doctype:
    """`start` and `end` are equal in a document that has none."""

    start: int
    end: int
    attributes: list[DeclaredAttribute] = field(default_factory=list)
    #: The replacement text of each entity that the document uses.
    entities: dict[str, str] = field(default_factory=dict)
    #: Those among them that were given their HTML meaning, and those left empty.
    standard_names: list[str] = field(default_factory=list)
    unavailable: list[Unavailable] = field(default_factory=list)
    #: The names declared with NDATA.
    unparsed_entities: set[str] = field(default_factory=set)
    #: The first entity, other than the predefined, that the text after the DOCTYPE refers to.
    first_reference: str | None = None
    added_bytes: int = 0

    def restated(self, *, with_attributes: bool = True) -> str:
        declarations = [
            f"<!ENTITY {name} {_literal(text)}>" for name, text in self.entities.items()
        ]
        for element, name, type_, default in self.attributes if with_attributes else ():
            # All types but CDATA normalise alike.
            plain_type = "CDATA" if type_ == "CDATA" else "NMTOKENS"
            value = "#IMPLIED" if default is None else _literal(default)
            declarations.append(f"<!ATTLIST {element} {name} {plain_type} {value}>")
        return f"<!DOCTYPE _ [{''.join(declarations)}]>" if self.end > self.start else ""


def find_doctype(text: str, start: int) -> str:
    match = _DOCTYPE.match(text, start)
    return match["doctype"] if match else ""


def read_doctype(text: str, start: int, limits: Limits, stand_ins: StandIns) -> Doctype:
    """Raises ExpatError for a malformed prolog, and LimitError before anything is expanded."""
    match = _DOCTYPE.match(text, start)
    if not match:
        return Doctype(start, start)
    expansion = Expansion(match["subset"] or "", limits)
    doctype = Doctype(*match.span("doctype"))
    declarations = _Declarations(stand_ins)
    try:
        declarations.read(
            stand_ins.hide(text[start : doctype.start]) + stand_ins.hide_doctype(match["doctype"])
        )
    finally:  # after a failure too, since finding its cause may read on into the body
        expansion.measure_body(text, doctype.end, declarations.default_sizes())
    doctype.added_bytes = expansion.added_bytes
    doctype.first_reference = expansion.first_reference
    doctype.unparsed_entities = declarations.unparsed
    doctype.attributes = declarations.significant_attributes()
    for name, offset in expansion.used.items():
        _settle_entity(doctype, name, offset or doctype.start, declarations, expansion)
    return doctype


def _settle_entity(
    doctype: Doctype, name: str, offset: int, declarations: _Declarations, expansion: Expansion
) -> None:
    """Leaves the entity undeclared where its use is not well-formed, so that expat refuses it."""

    def unavailable(reason: str, text: str = "") -> None:
        doctype.entities[name] = text
        doctype.unavailable.append(Unavailable(name, offset, reason))

    may_lack = declarations.has_unread_part or expansion.includes_parameters
    if name in declarations.internal:
        doctype.entities[name] = declarations.internal[name]
    elif name in declarations.external:
        location = truncate(declarations.external[name])
        unavailable(f'is the external file "{location}", which is never read', _EXTERNAL_TEXT)
    elif name in declarations.unparsed or declarations.standalone or not may_lack:
        return
    elif name in expansion.declared:
        unavailable("is declared after an unread part of the DTD, which could override it")
    elif declarations.has_unread_part and f"{name};" in html5:
        doctype.entities[name] = "".join(f"&#{ord(c)};" for c in html5[f"{name};"])
        doctype.standard_names.append(name)
    elif NCNAME.fullmatch(name):
        unavailable("is not declared in the document, and external DTDs are never read")


class _EndOfDoctype(Exception):
    pass


class _Declarations:
    """What expat finds in a prolog."""

    def __init__(self, stand_ins: StandIns) -> None:
        self._restore = stand_ins.restore
        self.standalone = False
        self.has_unread_part = False
        self.internal: dict[str, str] = {}
        self.external: dict[str, str] = {}
        self.unparsed: set[str] = set()
        self._attributes: dict[str, dict[str, DeclaredAttribute]] = defaultdict(dict)
        self._attribute_counts: dict[str, int] = defaultdict(int)

    def read(self, prolog: str) -> None:
        parser = create_parser()
        parser.XmlDeclHandler = self._on_xml_declaration
        parser.EntityDeclHandler = self._on_entity
        parser.AttlistDeclHandler = self._on_attribute
        parser.ExternalEntityRefHandler = self._on_external_part
        parser.EndDoctypeDeclHandler = self._on_end
        with suppress(_EndOfDoctype):
            parser.Parse(encode("\ufeff" + prolog), True)

    def significant_attributes(self) -> list[DeclaredAttribute]:
        return [
            attribute
            for attributes in self._attributes.values()
            for attribute in attributes.values()
            if attribute.default is not None or attribute.type != "CDATA"
        ]

    def default_sizes(self) -> dict[str, dict[str, int]]:
        sizes: dict[str, dict[str, int]] = defaultdict(dict)
        for element, name, _, default in self.significant_attributes():
            if default is not None:
                sizes[element][name] = utf8_size(f' {name}="{default}"')
        return sizes

    def _on_xml_declaration(self, _version: str, _encoding: str | None, standalone: int) -> None:
        self.standalone = standalone == 1

    def _on_entity(
        self,
        name: str,
        is_parameter: bool,
        value: str | None,
        _base: str | None,
        location: str,
        _public_id: str | None,
        notation: str | None,
    ) -> None:
        if is_parameter:
            return
        name = self._restore(name)
        if value is not None:
            self.internal[name] = self._restore(value)
        elif notation is None:
            self.external[name] = self._restore(location)
        else:
            self.unparsed.add(name)

    def _on_attribute(
        self, element: str, name: str, type_: str, default: str | None, _required: bool
    ) -> None:
        element, name = self._restore(element), self._restore(name)
        self._attribute_counts[element] += 1
        if self._attribute_counts[element] > DECLARED_ATTRIBUTES:
            raise LimitError(
                f"The DOCTYPE declares more than {DECLARED_ATTRIBUTES:,} attributes for "
                f"<{truncate(element)}>, the limit."
            )
        declared = DeclaredAttribute(element, name, type_, default and self._restore(default))
        self._attributes[element].setdefault(name, declared)

    def _on_external_part(self, *_: str | None) -> int:
        self.has_unread_part = True
        return 1  # go on without it

    def _on_end(self) -> None:
        raise _EndOfDoctype


def _literal(text: str) -> str:
    return f'"{text.translate(_LITERAL_ESCAPES)}"'
