"""Opens parameter entities and conditional sections, and cuts the input into declarations."""

from __future__ import annotations

import re
from collections.abc import Callable

from oxml_mcp.document.characters import NCNAME, words
from oxml_mcp.document.declarations import Dtd, Entity
from oxml_mcp.document.dtd_syntax.input import (
    ENTITY_END,
    ENTITY_START,
    GAP,
    WORD,
    Declaration,
    Input,
    open_file,
)
from oxml_mcp.document.expansion import too_deeply_nested, too_much_expansion
from oxml_mcp.document.external import File, Finder, Place, Reference, Unread, look_up
from oxml_mcp.document.tokens import LITERAL, S
from oxml_mcp.errors import NotWellFormedError, truncate
from oxml_mcp.limits import ENTITY_DEPTH, Limits, utf8_size

# The least that a reference counts for, so that the limit also bounds the time.
_REFERENCE_BYTES = 64
NO_PARAMETER_HERE = "in the internal subset, a parameter entity cannot be used in a declaration."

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
_SECTION = re.compile(rf"{GAP}*+(INCLUDE|IGNORE){GAP}*+\[")


class Scanner:
    """Records in `dtd` the files that it needed, and the validity constraints that were broken."""

    def __init__(
        self,
        dtd: Dtd,
        declare: Callable[[str, Declaration], None],
        resolver: Finder | None,
        limits: Limits,
        version: str,
    ) -> None:
        self.dtd = dtd
        self.version = version
        self.parameters: dict[str, Entity] = {}
        self.internal_subset: Input | None = None
        self._declare = declare
        self._resolver = resolver
        self._limits = limits
        self._inputs: list[Input] = []
        #: For each open INCLUDE section: the input that it began in, and its place.
        self._sections: list[tuple[Input, Place]] = []
        self._has_given_up = False  # on parameter entities, but not on the internal subset

    def scan(self, subset: Input) -> None:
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
                if not self.dtd.unread or source is self.internal_subset:
                    raise
                del inputs[int(subset is self.internal_subset) :]
                self._sections.clear()
                self._has_given_up = True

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
        if opened := self.open_parameter(name, source, source.place(start)):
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
            self.fault(place, "This section begins and ends in different parameter entities.")

    def _on_declaration(self, source: Input, start: int) -> None:
        keyword = source.text[start + len("<!") : source.position]
        self._declare(keyword, self._cut_declaration(source, start))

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
                    raise place.malformed(NO_PARAMETER_HERE)
                parts.append(ENTITY_START)
                if opened := self.open_parameter(name, source, place):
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
            self.fault(declaration.place, message)
        return declaration

    def open_parameter(
        self, name: str, source: Input, place: Place, within: tuple[str, ...] = ()
    ) -> Input | None:
        """None if the entity is undeclared or out of reach."""
        dtd, entity = self.dtd, self.parameters.get(name)
        dtd.has_external_markup = True
        dtd.referenced.add(f"%{name}")
        if not entity:
            undeclared = f"parameter entity %{truncate(name)}; is not declared."
            if not NCNAME.fullmatch(name) or (dtd.standalone and source is self.internal_subset):
                raise place.malformed(f"the {undeclared}")
            self.charge("")
            self.fault(place, f"The {undeclared}")
            return None
        is_open = name in within or any(name == each.entity for each in self._inputs)
        self.enter(f"%{name};", is_open, len(self._inputs) - 1 + len(within), place)
        if isinstance(entity.value, str):
            self.charge(entity.value)
            # Text from an unlisted source gains no reach by being expanded in a listed file.
            base = source.base
            if base.listed and not entity.listed:
                base = base._replace(listed=False)
            return Input(entity.value, 0, base, source.in_external_file, name, None, place)
        file = self.find(entity.value)
        return self.open(file, name) if file else None

    def find(self, reference: Reference) -> File | None:
        is_new = reference not in self.dtd.lookups
        file = look_up(reference, self._resolver, self.dtd.lookups)
        if not file:
            self.charge("")
            if is_new:
                self.dtd.unread.append(Unread("dtd", reference.location))
        return file

    def open(self, file: File, entity: str | None = None) -> Input:
        self.charge(file.text)
        opened = open_file(file, self.version)
        opened.entity = entity
        self.dtd.is_all_listed &= file.listed
        return opened

    def enter(self, reference: str, is_open: bool, depth: int, place: Place) -> None:
        if is_open:
            raise place.malformed(f"the entity {truncate(reference)} refers to itself.")
        if depth >= ENTITY_DEPTH:
            raise too_deeply_nested()

    def charge(self, text: str) -> None:
        self.dtd.added_bytes += max(utf8_size(text), _REFERENCE_BYTES)
        if self.dtd.added_bytes > self._limits.expansion_bytes:
            raise too_much_expansion(self._limits)

    def fault(self, place: Place, message: str) -> None:
        self.dtd.faults.append((place, message))


_READERS: dict[str, Callable[[Scanner, Input, int], None]] = {
    "comment": Scanner._on_comment,
    "instruction": Scanner._on_instruction,
    "section": Scanner._on_section,
    "section_end": Scanner._on_section_end,
    "declaration": Scanner._on_declaration,
    "reference": Scanner._on_reference,
    "end": Scanner._on_end,
    "other": Scanner._on_other,
}
