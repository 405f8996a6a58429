"""Finds the text of each entity that a document uses, and rewrites its DOCTYPE for expat.

The rewritten DOCTYPE needs nothing from outside. It declares every entity that the document uses,
so expat, which silently skips what an unread DTD might declare, has nothing to skip.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from oxml_mcp.document.characters import NCNAME
from oxml_mcp.document.external import File, Finder, Lookups, Place, look_up
from oxml_mcp.document.tokens import DOCTYPE, XML_DECLARATION, S, normalize_line_ends
from oxml_mcp.errors import truncate
from oxml_mcp.lazy import html_entities, regex
from oxml_mcp.limits import Limits

if TYPE_CHECKING:
    from oxml_mcp.document.declarations import AttributeDeclaration, Dtd

_VERSION_11 = regex(rf"""\ufeff?{S}*+<\?xml{S}++version{S}*+={S}*+["']1\.1["']""")
_STANDALONE = regex(rf"""<\?xml{S}[^>]*?standalone{S}*+={S}*+["']yes["']""")
# Begins an external entity's text. It is nothing in content, and in an attribute it is an error,
# as a reference to an external entity must be.
EXTERNAL_MARK = "<![CDATA[]]>"
_LITERAL_ESCAPES = {code: f"&#{code};" for code in (*b'&%"<', *range(1, 0x20))}


class Unavailable(NamedTuple):
    name: str
    place: Place
    reason: str


@dataclass(eq=False, repr=False)
class Doctype:
    """`start` and `end` are equal in a document that has none."""

    start: int
    end: int
    dtd: Dtd | None = None
    #: The replacement text of each entity that the document uses.
    entities: dict[str, str] = field(default_factory=dict)
    #: Those among them that were read from a file, given their HTML meaning, or left empty.
    files: dict[str, File] = field(default_factory=dict)
    standard_names: list[str] = field(default_factory=list)
    unavailable: list[Unavailable] = field(default_factory=list)
    #: Only when reading for validation: entities that the DTD does not declare.
    undeclared: dict[str, Place] = field(default_factory=dict)
    #: The first entity, other than the predefined, that the text after the DOCTYPE refers to.
    first_reference: str | None = None
    lookups: Lookups = field(default_factory=dict)
    added_bytes: int = 0
    #: Those of `attributes` whose elements the text or its entities may hold.
    used_attributes: list[AttributeDeclaration] = field(default_factory=list)

    @property
    def attributes(self) -> list[AttributeDeclaration]:
        """The declared attributes that have a default, or a type other than CDATA."""
        return self.dtd.significant_attributes if self.dtd else []

    @property
    def unparsed_entities(self) -> set[str]:
        """The names declared with NDATA."""
        return set(self.dtd.unparsed_entities() if self.dtd else ())

    @property
    def is_all_listed(self) -> bool:
        """False if the DTD or an entity has text from a source that is not a listed file."""
        return not self.dtd or (
            self.dtd.is_all_listed and all(file.listed for file in self.files.values())
        )

    def rewritten(
        self,
        encode_references: Callable[[str], str],
        *,
        with_attributes: bool = True,
        with_files: bool = True,
    ) -> str:
        """Without `with_files`, an entity from a file stays external, with its name as location."""

        def literal(text: str) -> str:
            return f'"{encode_references(text.translate(_LITERAL_ESCAPES))}"'

        declarations = [
            f"<!ENTITY {name} {literal(encode_references(text))}>"
            if with_files or not (name in self.files or text == EXTERNAL_MARK)
            else f'<!ENTITY {name} SYSTEM "{name}">'
            for name, text in self.entities.items()
        ]
        for attribute in self.used_attributes if with_attributes else ():
            type_ = "CDATA" if attribute.type == "CDATA" else "NMTOKENS"  # these normalise alike
            value = "#IMPLIED" if attribute.default is None else literal(attribute.default)
            declarations.append(f"<!ATTLIST {attribute.element} {attribute.name} {type_} {value}>")
        return f"<!DOCTYPE _ [{''.join(declarations)}]>"


def find_doctype(text: str, start: int) -> str:
    match = DOCTYPE.match(text, start)
    return match["doctype"] if match else ""


def xml_version(text: str) -> str:
    return "1.1" if _VERSION_11.match(text) else "1.0"


def read_doctype(
    text: str,
    start: int,
    limits: Limits,
    name: str | None,
    resolver: Finder | None,
    base: File | None,
) -> Doctype:
    """Raises NotWellFormedError for a fault in the DTD, and LimitError before anything expands."""
    if match := DOCTYPE.match(text, start):
        doctype = Doctype(*match.span("doctype"))
    elif resolver and resolver.external_subset:
        declaration = XML_DECLARATION.match(text, start)
        start = declaration.end() if declaration else start
        doctype = Doctype(start, start)
    else:
        return Doctype(start, start)
    prolog = normalize_line_ends(text[: doctype.end])
    resolver = resolver and (resolver.for_file(base) if base else resolver.for_document(name))
    base = base or (resolver.base(name) if resolver else File("", ""))
    dtd = doctype.dtd = _read_dtd(prolog, limits, base, resolver)
    doctype.lookups = dict(dtd.lookups)
    entities = _Entities(doctype, dtd, resolver, xml_version(prolog))
    for entity, place in dtd.undeclared.items():
        if not entities.note_undeclared(entity, place):
            raise place.malformed(
                f"the entity &{truncate(entity)}; is not declared before its use."
            )
    from oxml_mcp.document.expansion import Expansion  # slow to import

    expansion = Expansion(dtd, entities.replacement, limits)
    expansion.measure(text, doctype.end)
    doctype.added_bytes = expansion.added_bytes
    doctype.used_attributes = [it for each in expansion.used_attributes.values() for it in each]
    doctype.first_reference = expansion.first_reference
    return doctype


def _read_dtd(prolog: str, limits: Limits, base: File, resolver: Finder | None) -> Dtd:
    from oxml_mcp.document.dtd_syntax.reader import DtdReader  # most documents never need it

    start = len(prolog) - len(prolog.lstrip("\ufeff \t\n"))
    standalone = bool(_STANDALONE.match(prolog, start))
    reader = DtdReader(base, resolver, limits, xml_version(prolog), standalone)
    return reader.read(DOCTYPE.match(prolog, start))


class _Entities:
    """Records in `doctype` what each entity stands for, as the document comes to use it."""

    def __init__(self, doctype: Doctype, dtd: Dtd, resolver: Finder | None, version: str) -> None:
        self._doctype = doctype
        self._dtd = dtd
        self._resolver = resolver
        self._version = version

    def replacement(self, name: str, use: Place) -> str | Place:
        doctype, entity = self._doctype, self._dtd.entities.get(name)
        if not entity:
            # If it must be declared, it is left out, and expat refuses it.
            if NCNAME.fullmatch(name) and self.note_undeclared(name, use):
                meaning = html_entities()[f"{name};"] if name in doctype.standard_names else ""
                doctype.entities[name] = "".join(f"&#{ord(character)};" for character in meaning)
            return ""
        if entity.notation:
            raise use.malformed(f"the entity &{truncate(name)}; is unparsed data, and has no text.")
        if entity.is_external and self._dtd.standalone:
            raise use.malformed(
                f"the entity &{truncate(name)}; is declared outside the internal subset, which "
                'standalone="yes" does not allow.'
            )
        if isinstance(entity.value, str):
            doctype.entities[name] = entity.value
            return entity.value
        file = look_up(entity.value, self._resolver, doctype.lookups)
        if not file:
            why = self._resolver.why_unread(entity.value) if self._resolver else ""
            reason = f'is the file "{truncate(entity.value.location)}", which was not '
            reason += f"read ({why})" if why else "supplied"
            doctype.unavailable.append(Unavailable(name, use, reason))
            doctype.entities[name] = EXTERNAL_MARK
            return ""
        from oxml_mcp.document.dtd_syntax.input import open_file  # slow to import

        opened = open_file(file, self._version)
        doctype.files[name] = file
        doctype.entities[name] = EXTERNAL_MARK + opened.text[opened.position :]
        return opened.place(0)

    def note_undeclared(self, name: str, use: Place) -> bool:
        """False if the lack of a declaration makes the document not well-formed."""
        doctype, dtd = self._doctype, self._dtd
        if dtd.standalone or not dtd.has_external_markup:
            return False
        if self._resolver and self._resolver.validating:
            doctype.undeclared.setdefault(name, use)
        elif name in dtd.ignored_entities:
            unread = truncate(dtd.unread[0].location)
            reason = (
                f'is declared after an unread part of the DTD, "{unread}", which could override it'
            )
            doctype.unavailable.append(Unavailable(name, use, reason))
        elif dtd.unread and f"{name};" in html_entities():
            if name not in doctype.standard_names:
                doctype.standard_names.append(name)
        elif dtd.unread:
            unread = truncate(dtd.unread[0].location)
            reason = f'is not declared in what was read, and "{unread}" was not supplied'
            doctype.unavailable.append(Unavailable(name, use, reason))
        else:
            doctype.unavailable.append(Unavailable(name, use, "is not declared in the DTD"))
        return True
