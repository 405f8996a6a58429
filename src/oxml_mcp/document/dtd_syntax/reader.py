"""Parses the DOCTYPE and each of the four kinds of declaration."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Literal

from oxml_mcp.document.characters import NCNAME, is_name_token, normalize_space, normalize_tokens
from oxml_mcp.document.declarations import (
    AttributeDeclaration,
    Dtd,
    ElementDeclaration,
    Entity,
    Particle,
)
from oxml_mcp.document.dtd_syntax import content_models
from oxml_mcp.document.dtd_syntax.input import GAP, WORD, Declaration, Input, check_characters
from oxml_mcp.document.dtd_syntax.literals import attribute_value, entity_value, plain_name
from oxml_mcp.document.dtd_syntax.scanner import Scanner
from oxml_mcp.document.external import File, Finder, Reference, still_hold
from oxml_mcp.document.tokens import LITERAL
from oxml_mcp.errors import LimitError, OxmlError, truncate
from oxml_mcp.limits import DECLARED_ATTRIBUTES, Limits

_MEMORY_PER_BYTE = 5  # of expanded DTD text; measured on DocBook

_DOCTYPE_END = re.compile(rf"{GAP}*+[\[>]")
_END = re.compile(f"{GAP}*+>")
_CONTENT = re.compile(rf"{GAP}++(EMPTY|ANY|\()")
_NAME = re.compile(f"{GAP}++({WORD})")
_ATTRIBUTE_TYPE = re.compile(
    f"{GAP}++(?:(CDATA|IDREFS?|ID|ENTITY|ENTITIES|NMTOKENS?)(?={GAP}|>)"
    rf"|(?:(NOTATION){GAP}++)?\({GAP}*+({WORD}(?:{GAP}*+\|{GAP}*+{WORD})*+){GAP}*+\))"
)
_ATTRIBUTE_DEFAULT = re.compile(f"{GAP}++(?:(#REQUIRED|#IMPLIED)|(?:(#FIXED){GAP}++)?({LITERAL}))")
_ENTITY_NAME = re.compile(f"{GAP}++(%{GAP}++)?({WORD})")
_QUOTED = re.compile(f"{GAP}++({LITERAL})")
_EXTERNAL_ID = re.compile(f"{GAP}++(SYSTEM|PUBLIC)")
_NDATA = re.compile(f"{GAP}++NDATA{GAP}++({WORD})")
_WORDS = re.compile(WORD)
_NOT_IN_PUBLIC_ID = re.compile(r"[^ \r\na-zA-Z0-9'()+,./:=?;!*#@$_%-]")


class DtdReader:
    """Reads one DTD. Raises NotWellFormedError, or LimitError before memory or time run out."""

    def __init__(
        self, base: File, resolver: Finder | None, limits: Limits, version: str, standalone: bool
    ) -> None:
        self._base = base
        self._resolver = resolver
        self._settings = limits, version, standalone
        self._dtd = Dtd(standalone=standalone, is_all_listed=base.listed)
        self._scanner = Scanner(self._dtd, self._declare, resolver, limits, version)
        self._attribute_counts: dict[str, int] = {}
        self._checked_names: set[str] = set()
        self._checked_tokens: dict[str, tuple[str, ...]] = {}

    def read(self, doctype: re.Match[str] | None) -> Dtd:
        """`doctype` is a match of `tokens.DOCTYPE` in a text with normalised line ends."""
        dtd = self._dtd
        reference = self._read_internal_part(doctype) if doctype else None
        file = self._resolver.external_subset if self._resolver else None
        if file or reference:
            dtd.has_external_markup = True
        file = file or (reference and self._scanner.find(reference))
        if file and (external := self._shared_external_subset(file)):
            return dtd.followed_by(external)
        if file:
            self._scanner.scan(self._scanner.open(file))
        return dtd

    def _shared_external_subset(self, file: File) -> Dtd | None:
        """Many documents use one DTD, which takes far more time and memory than they do.

        None if the internal subset may change what the external one declares.
        """
        own, resolver = self._dtd, self._resolver
        if not resolver or own.elements or own.attributes or own.unread:
            return None
        key = "dtd", file, self._settings
        shared: Dtd | None = resolver.cache.get(key)
        if not shared or not still_hold(shared.lookups, resolver):
            reader = DtdReader(file.as_base(), resolver, *self._settings)
            try:
                reader._scanner.scan(reader._scanner.open(file))
            except OxmlError:  # it may need a parameter entity of the internal subset
                return None
            shared = reader._dtd
            resolver.cache.put(key, shared, _MEMORY_PER_BYTE * shared.added_bytes)
        declared = [*own.entities, *(f"%{name}" for name in self._scanner.parameters)]
        is_independent = shared.referenced.isdisjoint(declared)
        return shared if is_independent and shared.notations.isdisjoint(own.notations) else None

    def _read_internal_part(self, doctype: re.Match[str]) -> Reference | None:
        """[28] doctypedecl. Returns the reference to the external subset."""
        text, (start, end) = doctype.string, doctype.span("doctype")
        document = Input(text[:end], start, self._base)
        check_characters(document)
        header = Declaration(text[start:end], len("<!DOCTYPE"), document, start, self._base)
        name = header.expect(_NAME, "a space and the root element's name")[1]
        self._dtd.root = self._qualified_name(header, name)
        reference = self._external_id(header, "dtd")
        header.expect(_DOCTYPE_END, 'SYSTEM, PUBLIC, "[" or ">"')
        if doctype["subset"] is not None:
            subset_start, subset_end = doctype.span("subset")
            self._scanner.internal_subset = Input(text[:subset_end], subset_start, self._base)
            self._scanner.scan(self._scanner.internal_subset)
            if not text.startswith("]", subset_end) or text[end - 1] != ">":
                raise document.place(subset_end).malformed('the DOCTYPE does not end with "]>".')
        return reference

    def _declare(self, keyword: str, declaration: Declaration) -> None:
        _DECLARATIONS[keyword](self, declaration)
        declaration.expect(_END, '">"')

    def _declare_element(self, declaration: Declaration) -> None:
        """[45] elementdecl"""
        name = self._qualified_name(declaration, self._declared_name(declaration))
        keyword = declaration.expect(_CONTENT, 'a space and EMPTY, ANY or "("')[1]
        content: Literal["EMPTY", "ANY", "mixed", "children"]
        if keyword != "(":
            content, model = "ANY" if keyword == "ANY" else "EMPTY", Particle(())
        elif mixed := content_models.read_mixed(declaration, self._qualified_name):
            content, model = "mixed", mixed
        else:
            content = "children"
            model = content_models.read_group(declaration, self._qualified_name)
        place = declaration.place
        if content_models.splits_a_group(declaration.text):
            self._scanner.fault(place, "A pair of parentheses is split between parameter entities.")
        if name in self._dtd.elements:
            self._scanner.fault(place, f"The element <{truncate(name)}> is declared twice.")
        else:
            is_external = declaration.source is not self._scanner.internal_subset
            self._dtd.elements[name] = ElementDeclaration(name, content, model, place, is_external)

    def _declare_attributes(self, declaration: Declaration) -> None:
        """[52] AttlistDecl"""
        element = self._qualified_name(declaration, self._declared_name(declaration))
        is_used = not self._may_be_overridden()
        declared = self._dtd.attributes.setdefault(element, {}) if is_used else {}
        is_external = declaration.source is not self._scanner.internal_subset
        count = self._attribute_counts.get(element, 0)
        for word in declaration.take_all(_NAME):
            name = self._qualified_name(declaration, word[1])
            keyword, notation, choices = declaration.expect(_ATTRIBUTE_TYPE, _A_TYPE).groups()
            values = self._name_tokens(declaration, choices) if choices else ()
            for value in values if notation else ():
                plain_name(declaration, value)
            presence, fixed, default = declaration.expect(_ATTRIBUTE_DEFAULT, _A_DEFAULT).groups()
            if default:
                default = attribute_value(self._scanner, declaration, default[1:-1])
                default = default if keyword == "CDATA" else normalize_tokens(default)
            if (count := count + 1) > DECLARED_ATTRIBUTES:
                raise LimitError(
                    f"The DOCTYPE declares more than {DECLARED_ATTRIBUTES:,} attributes for "
                    f"<{truncate(element)}>, the limit."
                )
            if name not in declared:
                type_, presence = keyword or notation or "enumeration", presence or fixed or ""
                declared[name] = AttributeDeclaration(
                    element, name, type_, default, presence, values, declaration.place, is_external
                )
                if is_used and (default is not None or type_ != "CDATA"):
                    self._dtd.significant_attributes.append(declared[name])
                    self._dtd.significant_by_element.setdefault(element, []).append(declared[name])
        self._attribute_counts[element] = count

    def _declare_entity(self, declaration: Declaration) -> None:
        """[70] EntityDecl"""
        is_parameter, name = declaration.expect(_ENTITY_NAME, "a space and a name").groups()
        plain_name(declaration, name)
        value: str | Reference | None
        notation = None
        if literal := declaration.take(_QUOTED):
            value = entity_value(self._scanner, declaration, literal[1][1:-1])
        elif value := self._external_id(declaration, "dtd" if is_parameter else "entity"):
            if not is_parameter and (ndata := declaration.take(_NDATA)):
                notation = plain_name(declaration, ndata[1])
        else:
            raise declaration.unexpected("a space and a quoted value, SYSTEM or PUBLIC")
        is_external = declaration.source is not self._scanner.internal_subset
        entity = Entity(value, notation, declaration.place, is_external, declaration.base.listed)
        if is_parameter:  # after an unread part too, to learn which other files are missing
            self._scanner.parameters.setdefault(name, entity)
        elif self._may_be_overridden():
            self._dtd.ignored_entities.add(name)
        else:
            self._dtd.entities.setdefault(name, entity)

    def _declare_notation(self, declaration: Declaration) -> None:
        """[82] NotationDecl"""
        name = plain_name(declaration, self._declared_name(declaration))
        if not self._external_id(declaration, "entity", needs_location=False):
            raise declaration.unexpected("a space and SYSTEM or PUBLIC")
        if name in self._dtd.notations:
            self._scanner.fault(
                declaration.place, f'The notation "{truncate(name)}" is declared twice.'
            )
        self._dtd.notations.add(name)

    def _may_be_overridden(self) -> bool:
        """Section 5.1: what follows an unread parameter entity must not be used."""
        return bool(self._dtd.unread) and not self._dtd.standalone

    def _declared_name(self, declaration: Declaration) -> str:
        return declaration.expect(_NAME, "a space and a name")[1]

    def _qualified_name(self, declaration: Declaration, name: str) -> str:
        if name not in self._checked_names:
            # As in expat, the part after a colon may begin with a digit.
            prefix, colon, local = name.partition(":")
            if not NCNAME.fullmatch(prefix) or (
                colon and (":" in local or not is_name_token(local))
            ):
                raise declaration.malformed(f'"{truncate(name)}" is not allowed as a name.')
            self._checked_names.add(name)
        return name

    def _name_tokens(self, declaration: Declaration, choices: str) -> tuple[str, ...]:
        if choices not in self._checked_tokens:
            tokens = tuple(_WORDS.findall(choices))
            for token in tokens:
                if not is_name_token(token):
                    raise declaration.malformed(f'"{truncate(token)}" is not a name token.')
            self._checked_tokens[choices] = tokens
        return self._checked_tokens[choices]

    def _external_id(
        self,
        declaration: Declaration,
        kind: Literal["dtd", "entity"],
        *,
        needs_location: bool = True,
    ) -> Reference | None:
        """[75] ExternalID and [83] PublicID"""
        keyword = declaration.take(_EXTERNAL_ID)
        if not keyword:
            return None
        public_id = None
        if keyword[1] == "PUBLIC":
            public_id = declaration.expect(_QUOTED, "a space and a quoted identifier")[1][1:-1]
            if wrong := _NOT_IN_PUBLIC_ID.search(public_id):
                cause = f'"{truncate(wrong[0])}" is not allowed in a public identifier.'
                raise declaration.malformed(cause)
            public_id = normalize_space(public_id)
        location = declaration.take(_QUOTED)
        if not location and (needs_location or public_id is None):
            raise declaration.unexpected("a space and a quoted location")
        return Reference(location[1][1:-1] if location else "", declaration.base, kind, public_id)


_A_TYPE = "a space and an attribute type, such as CDATA or (a|b),"
_A_DEFAULT = "a space and #REQUIRED, #IMPLIED or a quoted default"
_DECLARATIONS: dict[str, Callable[[DtdReader, Declaration], None]] = {
    "ELEMENT": DtdReader._declare_element,
    "ATTLIST": DtdReader._declare_attributes,
    "ENTITY": DtdReader._declare_entity,
    "NOTATION": DtdReader._declare_notation,
}
