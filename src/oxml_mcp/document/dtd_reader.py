"""Reads a DOCTYPE, with the external subset and the parameter entities that a resolver finds.

Expat is not used for this. It has no bound on parameter entities that holds in every version,
and it does not tell in which entity a declaration begins and ends, which validation must know.
Numbers in brackets are productions of XML 1.0.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from html.entities import html5
from typing import TYPE_CHECKING, Literal

from oxml_mcp.document import content_models
from oxml_mcp.document.characters import (
    NCNAME,
    is_name_token,
    normalize_space,
    normalize_tokens,
    words,
)
from oxml_mcp.document.declarations import (
    AttributeDeclaration,
    Dtd,
    ElementDeclaration,
    Entity,
    Particle,
)
from oxml_mcp.document.dtd_input import (
    ENTITY_END,
    ENTITY_START,
    GAP,
    WORD,
    Declaration,
    Input,
    check_characters,
    open_file,
)
from oxml_mcp.document.expansion import too_deeply_nested, too_much_expansion
from oxml_mcp.document.external import File, Place, Reference, Unread, look_up
from oxml_mcp.document.tokens import CHARACTER_REFERENCE, LITERAL, PREDEFINED, S, allowed_character
from oxml_mcp.errors import LimitError, NotWellFormedError, truncate
from oxml_mcp.limits import DECLARED_ATTRIBUTES, ENTITY_DEPTH, Limits, utf8_size

if TYPE_CHECKING:
    from oxml_mcp.document.resolver import Resolver

# What each reference costs beyond its text, so that the limit also bounds the time.
_REFERENCE_BYTES = 16

_MARKUP = re.compile(
    rf"{S}*+(?:(?P<comment><!--)|(?P<instruction><\?)|(?P<section><!\[)|(?P<section_end>\]\]>)"
    rf"|(?P<declaration><!(?:ELEMENT|ATTLIST|ENTITY|NOTATION))|(?P<reference>%{WORD};)"
    r"|(?P<end>\Z)|(?P<other>))"
)
_COMMENT = re.compile("(?:[^-]++|-[^-])*+(-->)?")
_INSTRUCTION = re.compile(rf"({WORD})(?:{S}.*?)??\?>", re.DOTALL)
_SECTION_BRACKET = re.compile(r"<!\[|\]\]>")
_DECLARATION_PART = re.compile(
    rf"""((?:[^%>\["']++|{LITERAL}|%(?!{WORD};))*+)(?:([>\[])|%({WORD});)?"""
)

_DOCTYPE_END = re.compile(rf"{GAP}*+[\[>]")
_END = re.compile(f"{GAP}*+>")
_SECTION = re.compile(rf"{GAP}*+(INCLUDE|IGNORE){GAP}*+\[")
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
_IN_ENTITY_VALUE = re.compile(f"{CHARACTER_REFERENCE.pattern}|[%&](?:(?P<name>{WORD});)?")
_IN_ATTRIBUTE_VALUE = re.compile(f"{CHARACTER_REFERENCE.pattern}|&(?:(?P<name>{WORD});)?|[<\t\n\r]")


class DtdReader:
    """Reads one DTD. Raises NotWellFormedError, or LimitError before memory or time run out."""

    def __init__(
        self, base: File, resolver: Resolver | None, limits: Limits, version: str, standalone: bool
    ) -> None:
        self._base = base
        self._resolver = resolver
        self._limits = limits
        self._version = version
        self._dtd = Dtd(standalone=standalone, is_all_listed=base.listed)
        self._parameters: dict[str, Entity] = {}
        self._inputs: list[Input] = []
        self._subset: Input | None = None
        self._has_given_up = False  # on parameter entities, but not on the internal subset
        #: For each open INCLUDE section: the input that it began in, and its place.
        self._sections: list[tuple[Input, Place]] = []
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
        if file or (reference and (file := self._find(reference))):
            self._read_declarations(self._open(file))
        return dtd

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
            self._subset = Input(text[:subset_end], subset_start, self._base)
            self._read_declarations(self._subset)
            if not text.startswith("]", subset_end) or text[end - 1] != ">":
                raise document.place(subset_end).malformed('the DOCTYPE does not end with "]>".')
        return reference

    def _read_declarations(self, subset: Input) -> None:
        """[28b] intSubset and [31] extSubsetDecl"""
        inputs = self._inputs = [subset]
        while inputs:
            source = inputs[-1]
            markup = _MARKUP.match(source.text, source.position)
            assert markup and markup.lastgroup
            source.position = markup.end()
            try:
                _READERS[markup.lastgroup](self, source, markup.start(markup.lastgroup))
            except NotWellFormedError:
                # A module cannot be understood without the unread one whose entities it uses.
                if not self._dtd.unread or source is self._subset:
                    raise
                del inputs[int(subset is self._subset) :]
                self._sections.clear()
                self._has_given_up = True

    # Between declarations

    def _on_end(self, source: Input, _: int) -> None:
        self._inputs.pop()
        if source.holds_whole_declarations and self._sections and self._sections[-1][0] is source:
            raise self._sections[-1][1].malformed('this conditional section has no closing "]]>".')

    def _on_other(self, source: Input, start: int) -> None:
        raise source.place(start).malformed(
            f'"{truncate(words(source.text[start : start + 12])[0])}" is not allowed here. '
            "A DTD holds <!ELEMENT, <!ATTLIST, <!ENTITY and <!NOTATION declarations."
        )

    def _on_comment(self, source: Input, start: int) -> None:
        comment = _COMMENT.match(source.text, source.position)
        assert comment  # it may be empty
        if source.text.startswith("--", comment.end()) and not comment[1]:
            raise source.place(comment.end()).malformed('"--" is not allowed inside a comment.')
        if not comment[1]:
            raise source.place(start).malformed("the comment that begins here does not end.")
        source.position = comment.end()

    def _on_instruction(self, source: Input, start: int) -> None:
        instruction = _INSTRUCTION.match(source.text, source.position)
        if not instruction or not NCNAME.fullmatch(instruction[1]):
            raise source.place(start).malformed("a processing instruction is written <?name …?>.")
        if instruction[1].lower() == "xml":
            raise source.place(start).malformed("an XML declaration is allowed only at the start.")
        source.position = instruction.end()

    def _on_reference(self, source: Input, start: int) -> None:
        name = source.text[start + 1 : source.position - 1]
        if self._has_given_up:
            return
        if opened := self._open_parameter(name, source, source.place(start)):
            self._inputs.append(opened)

    def _on_section(self, source: Input, start: int) -> None:
        """[61] conditionalSect"""
        if not source.in_external_file:
            raise source.place(start).malformed('"<![" is not allowed in the internal subset.')
        opening = self._cut_declaration(source, start)
        if opening.expect(_SECTION, 'INCLUDE or IGNORE, and then "["')[1] == "INCLUDE":
            self._sections.append((source, opening.place))
            return
        depth = 1
        while depth:
            current = self._inputs[-1]
            if bracket := _SECTION_BRACKET.search(current.text, current.position):
                depth += 1 if bracket[0] == "<![" else -1
                current.position = bracket.end()
            elif current.holds_whole_declarations:
                raise opening.place.malformed('this conditional section has no closing "]]>".')
            else:
                self._inputs.pop()

    def _on_section_end(self, source: Input, start: int) -> None:
        opened_in, place = self._sections.pop() if self._sections else (None, source.place(start))
        if opened_in is not source:
            if not opened_in or (
                source.holds_whole_declarations and opened_in.holds_whole_declarations
            ):
                raise source.place(start).malformed('"]]>" ends no conditional section.')
            self._fault(place, "This section begins and ends in different parameter entities.")

    # Declarations

    def _on_declaration(self, source: Input, start: int) -> None:
        keyword = source.text[start + len("<!") : source.position]
        declaration = self._cut_declaration(source, start)
        _DECLARATIONS[keyword](self, declaration)
        declaration.expect(_END, '">"')

    def _cut_declaration(self, first: Input, start: int) -> Declaration:
        """The text up to the next ">" or "[", with the parameter entities in it replaced."""
        inputs, listed, missing = self._inputs, first.base.listed, None
        parts = [first.text[start : first.position]]
        while True:
            source = inputs[-1]
            part = _DECLARATION_PART.match(source.text, source.position)
            assert part  # it may be empty
            text, bracket, name = part.groups()
            source.position = part.end()
            parts.append(text)
            if bracket:
                break
            if name:
                place = source.place(part.end(1))
                if not source.in_external_file:
                    raise place.malformed(_NO_PARAMETER_HERE)
                parts.append(ENTITY_START)
                if opened := self._open_parameter(name, source, place):
                    opened.holds_whole_declarations = False
                    listed = listed and opened.base.listed
                    inputs.append(opened)
                else:
                    missing = name
                    parts.append(ENTITY_END)
            elif source.position < len(source.text):
                raise source.place(source.position).malformed("this quote is never closed.")
            elif source.holds_whole_declarations:
                raise first.place(start).malformed('this declaration has no closing ">".')
            else:
                inputs.pop()
                parts.append(ENTITY_END)
        base = first.base if listed == first.base.listed else first.base._replace(listed=False)
        declaration = Declaration("".join(parts) + bracket, len(parts[0]), first, start, base)
        declaration.missing_entity = missing
        if source is not first:
            message = "This declaration begins and ends in different parameter entities."
            self._fault(declaration.place, message)
        return declaration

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
            content, model = (
                "children",
                content_models.read_group(declaration, self._qualified_name),
            )
        place = declaration.place
        if content_models.splits_a_group(declaration.text):
            self._fault(place, "A pair of parentheses is split between parameter entities.")
        if name in self._dtd.elements:
            self._fault(place, f"The element <{truncate(name)}> is declared twice.")
        else:
            is_external = declaration.source is not self._subset
            self._dtd.elements[name] = ElementDeclaration(name, content, model, place, is_external)

    def _declare_attributes(self, declaration: Declaration) -> None:
        """[52] AttlistDecl"""
        element = self._qualified_name(declaration, self._declared_name(declaration))
        declared = {} if self._may_be_overridden() else self._dtd.attributes.setdefault(element, {})
        is_external = declaration.source is not self._subset
        count = self._attribute_counts.get(element, 0)
        for word in declaration.take_all(_NAME):
            name = self._qualified_name(declaration, word[1])
            keyword, notation, choices = declaration.expect(_ATTRIBUTE_TYPE, _A_TYPE).groups()
            values = self._name_tokens(declaration, choices) if choices else ()
            for value in values if notation else ():
                self._plain_name(declaration, value)
            presence, fixed, default = declaration.expect(_ATTRIBUTE_DEFAULT, _A_DEFAULT).groups()
            if default:
                default = self._attribute_value(declaration, default[1:-1], ())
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
        self._attribute_counts[element] = count

    def _declare_entity(self, declaration: Declaration) -> None:
        """[70] EntityDecl"""
        is_parameter, name = declaration.expect(_ENTITY_NAME, "a space and a name").groups()
        self._plain_name(declaration, name)
        value: str | Reference | None
        notation = None
        if literal := declaration.take(_QUOTED):
            value = self._entity_value(declaration, literal[1][1:-1], ())
        elif value := self._external_id(declaration, "dtd" if is_parameter else "entity"):
            if not is_parameter and (ndata := declaration.take(_NDATA)):
                notation = self._plain_name(declaration, ndata[1])
        else:
            raise declaration.unexpected("a space and a quoted value, SYSTEM or PUBLIC")
        is_external = declaration.source is not self._subset
        entity = Entity(value, notation, declaration.place, is_external, declaration.base.listed)
        if is_parameter:  # after an unread part too, to learn which other files are missing
            self._parameters.setdefault(name, entity)
        elif self._may_be_overridden():
            self._dtd.ignored_entities.add(name)
        else:
            self._dtd.entities.setdefault(name, entity)

    def _declare_notation(self, declaration: Declaration) -> None:
        """[82] NotationDecl"""
        name = self._plain_name(declaration, self._declared_name(declaration))
        if not self._external_id(declaration, "entity", needs_location=False):
            raise declaration.unexpected("a space and SYSTEM or PUBLIC")
        if name in self._dtd.notations:
            self._fault(declaration.place, f'The notation "{truncate(name)}" is declared twice.')
        self._dtd.notations.add(name)

    def _may_be_overridden(self) -> bool:
        """Section 5.1: what follows an unread parameter entity must not be used."""
        return bool(self._dtd.unread) and not self._dtd.standalone

    def _fault(self, place: Place, message: str) -> None:
        self._dtd.faults.append((place, message))

    # Names and literals

    def _declared_name(self, declaration: Declaration) -> str:
        return declaration.expect(_NAME, "a space and a name")[1]

    def _plain_name(self, declaration: Declaration, name: str) -> str:
        if not NCNAME.fullmatch(name):
            raise declaration.malformed(f'"{truncate(name)}" is not allowed as a name here.')
        return name

    def _qualified_name(self, declaration: Declaration, name: str) -> str:
        if name not in self._checked_names:
            if not all(map(NCNAME.fullmatch, name.split(":", 1))):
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

    def _entity_value(self, declaration: Declaration, text: str, within: tuple[str, ...]) -> str:
        """[9] EntityValue. References to general entities stay until the entity is used."""

        def replacement(token: re.Match[str]) -> str:
            name = token["name"]
            if not name:
                return self._character(declaration, token)
            if token[0][0] == "&":
                return f"&{self._plain_name(declaration, name)};"
            if declaration.source is self._subset:
                raise declaration.malformed(_NO_PARAMETER_HERE)
            opened = self._open_parameter(name, declaration.source, declaration.place, within)
            if not opened:
                return ""
            if not opened.base.listed:
                declaration.base = declaration.base._replace(listed=False)
            return self._entity_value(declaration, opened.text[opened.position :], (*within, name))

        return _IN_ENTITY_VALUE.sub(replacement, text)

    def _attribute_value(self, declaration: Declaration, text: str, within: tuple[str, ...]) -> str:
        """[10] AttValue, normalised as section 3.3.3 says."""

        def replacement(token: re.Match[str]) -> str:
            name = token["name"]
            if token[0] == "<":
                raise declaration.malformed('a default value holds "<". Write &lt; for it.')
            if not name:
                return self._character(declaration, token) if token[0][0] == "&" else " "
            if name in PREDEFINED:
                return PREDEFINED[name]
            entity = self._dtd.entities.get(self._plain_name(declaration, name))
            if not entity:
                self._dtd.undeclared.setdefault(name, declaration.place)
                return html5.get(f"{name};", "")  # used only if a part of the DTD stays unread
            if not isinstance(entity.value, str):
                cause = f"the entity &{truncate(name)}; is external, which a default cannot be."
                raise declaration.malformed(cause)
            self._enter(f"&{name};", name in within, len(within), declaration.place)
            self._charge(entity.value)
            return self._attribute_value(declaration, entity.value, (*within, name))

        return _IN_ATTRIBUTE_VALUE.sub(replacement, text)

    def _character(self, declaration: Declaration, token: re.Match[str]) -> str:
        if len(token[0]) == 1:
            escape = f"&#{ord(token[0])};"
            cause = f'a bare "{token[0]}" begins no complete reference. Write {escape} for it.'
            raise declaration.malformed(cause)
        character = allowed_character(token, self._version)
        if character is None:
            cause = f"{truncate(token[0])} refers to a character that XML does not allow."
            raise declaration.malformed(cause)
        return character

    # Entities

    def _open_parameter(
        self, name: str, source: Input, place: Place, within: tuple[str, ...] = ()
    ) -> Input | None:
        """None if the entity is undeclared or out of reach."""
        dtd, entity = self._dtd, self._parameters.get(name)
        dtd.has_external_markup = True
        if not entity:
            undeclared = f"parameter entity %{truncate(name)}; is not declared."
            if not NCNAME.fullmatch(name) or (dtd.standalone and source is self._subset):
                raise place.malformed(f"the {undeclared}")
            self._charge("")
            self._fault(place, f"The {undeclared}")
            return None
        is_open = name in within or any(name == each.entity for each in self._inputs)
        self._enter(f"%{name};", is_open, len(self._inputs) - 1 + len(within), place)
        if isinstance(entity.value, str):
            self._charge(entity.value)
            # Text from an unlisted source gains no reach by being expanded in a listed file.
            base = source.base
            if base.listed and not entity.listed:
                base = base._replace(listed=False)
            return Input(entity.value, 0, base, source.in_external_file, name, None, place)
        file = self._find(entity.value)
        return self._open(file, name) if file else None

    def _find(self, reference: Reference) -> File | None:
        is_new = reference not in self._dtd.lookups
        file = look_up(reference, self._resolver, self._dtd.lookups)
        if not file:
            self._charge("")
            if is_new:
                self._dtd.unread.append(Unread("dtd", reference.location))
        return file

    def _open(self, file: File, entity: str | None = None) -> Input:
        self._charge(file.text)
        opened = open_file(file, self._version)
        opened.entity = entity
        self._dtd.is_all_listed &= file.listed
        return opened

    def _enter(self, reference: str, is_open: bool, depth: int, place: Place) -> None:
        if is_open:
            raise place.malformed(f"the entity {truncate(reference)} refers to itself.")
        if depth >= ENTITY_DEPTH:
            raise too_deeply_nested()

    def _charge(self, text: str) -> None:
        self._dtd.added_bytes += utf8_size(text) + _REFERENCE_BYTES
        if self._dtd.added_bytes > self._limits.expansion_bytes:
            raise too_much_expansion(self._limits)


_NO_PARAMETER_HERE = "in the internal subset, a parameter entity cannot be used in a declaration."
_A_TYPE = "a space and an attribute type, such as CDATA or (a|b),"
_A_DEFAULT = "a space and #REQUIRED, #IMPLIED or a quoted default"
_READERS: dict[str, Callable[[DtdReader, Input, int], None]] = {
    "comment": DtdReader._on_comment,
    "instruction": DtdReader._on_instruction,
    "section": DtdReader._on_section,
    "section_end": DtdReader._on_section_end,
    "declaration": DtdReader._on_declaration,
    "reference": DtdReader._on_reference,
    "end": DtdReader._on_end,
    "other": DtdReader._on_other,
}
_DECLARATIONS: dict[str, Callable[[DtdReader, Declaration], None]] = {
    "ELEMENT": DtdReader._declare_element,
    "ATTLIST": DtdReader._declare_attributes,
    "ENTITY": DtdReader._declare_entity,
    "NOTATION": DtdReader._declare_notation,
}
