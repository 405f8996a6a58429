"""Names the cause when expat refuses a text, which its own messages seldom do."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from xml.parsers import expat
from xml.parsers.expat import errors

from oxml_mcp.document import tokens
from oxml_mcp.document.characters import FORBIDDEN, NCNAME, SPACE, forbidden_character
from oxml_mcp.document.dtd_syntax.input import open_file
from oxml_mcp.document.expansion import too_much_expansion
from oxml_mcp.document.expat_input import create_parser, encode, raise_if_out_of_memory, too_deep
from oxml_mcp.document.other_formats import name_other_format
from oxml_mcp.document.source import Source
from oxml_mcp.errors import NotWellFormedError, OxmlError, line_and_column, truncate
from oxml_mcp.lazy import Record, html_entities, regex
from oxml_mcp.limits import ELEMENT_DEPTH, Limits

_AMPLIFICATION = 43  # expat's own guard; older versions of Python have no name for it
_LOOK_BACK = 2_000  # how far before a fault its context is sought
_REFERENCE = regex(tokens.REFERENCE)
_WORD = regex(tokens.NAME)


class _Fault(Record):
    text: str
    offset: int
    #: Where the innermost open element began, if one is open.
    open_at: int | None
    prefixes: frozenset[str]
    entities: frozenset[str]

    def open_element(self) -> str:
        assert self.open_at is not None
        line, column = line_and_column(self.text, self.open_at)
        name = tokens.TAG_NAME.match(self.text, self.open_at)
        element = f"<{truncate(name[1])}>" if name else "an element in an entity"
        return f"{element}, opened at line {line}, column {column},"

    def word(self) -> str:
        word = _WORD.search(self.text, self.offset)
        return truncate(word[0]) if word else ""


def diagnose(source: Source, limits: Limits) -> OxmlError:
    """Reads a refused text again, with handlers that keep what the message needs."""
    try:
        _Diagnosis(source, limits).read_document()
    except OxmlError as error:
        if isinstance(error, NotWellFormedError) and not error.file:
            name_other_format(error, source.text)
        return error
    cause = "an entity in the DOCTYPE has text that XML forbids."
    return NotWellFormedError(cause, source.text, source.doctype.start)


class _Diagnosis:
    """An external entity gets a parser of its own, so that a fault has its place in that file."""

    def __init__(self, source: Source, limits: Limits) -> None:
        self._source = source
        self._limits = limits
        self._depth = 0
        self._prefixes: Counter[str] = Counter(["xml", "xmlns"])

    def read_document(self) -> None:
        source, parser = self._source, create_parser()
        parser.StartNamespaceDeclHandler = lambda prefix, _: self._prefixes.update([prefix])
        parser.EndNamespaceDeclHandler = lambda prefix: self._prefixes.subtract([prefix])
        prolog, doctype = source.prolog(with_files=False), source.doctype

        def offset_of(index: int) -> int:
            if index >= len(prolog):
                return doctype.end + index - len(prolog)
            return min(source.start + max(0, index - len("\ufeff")), doctype.start)

        self._read(parser, prolog, source.text, doctype.end, None, offset_of)

    def _read(
        self,
        parser: expat.XMLParserType,
        prolog: str,
        text: str,
        start: int,
        file: str | None,
        offset_of: Callable[[int], int],
    ) -> None:
        """Expat gets `prolog`, then `text` from `start`. `offset_of` maps back to `text`."""
        doctype, substitution = self._source.doctype, self._source.substitution
        data = encode(prolog + substitution.apply(substitution.apply_to_references(text)[start:]))
        open_at: list[int] = []

        def on_start(*_: object) -> None:
            open_at.append(parser.CurrentByteIndex)
            self._depth += 1
            if self._depth > ELEMENT_DEPTH:
                raise too_deep()

        def on_end(_: str) -> None:
            open_at.pop()
            self._depth -= 1

        def on_external(context: str | None, _: object, name: str | None, __: object) -> int:
            if entity := doctype.files.get(substitution.restore(name or "")):
                opened = open_file(entity, "1.1")
                inner, first = parser.ExternalEntityParserCreate(context), opened.position
                self._read(inner, "\ufeff", opened.text, first, entity.name, (first - 1).__add__)
            return 1

        def offset(byte_index: int) -> int:
            return offset_of(len(data[: max(0, byte_index)].decode("utf-8", "replace")))

        parser.StartElementHandler = on_start
        parser.EndElementHandler = on_end
        parser.ExternalEntityRefHandler = on_external
        try:
            parser.Parse(data, True)
        except expat.ExpatError as error:
            if error.code == _AMPLIFICATION:
                raise too_much_expansion(self._limits) from None
            raise_if_out_of_memory(error)
            fault = _Fault(
                text,
                offset(parser.ErrorByteIndex),
                offset(open_at[-1]) if open_at else None,
                frozenset(substitution.restore(prefix) for prefix in +self._prefixes if prefix),
                frozenset(doctype.entities),
            )
            cause, place = _explain(expat.ErrorString(error.code), fault)
            raise NotWellFormedError(cause, text, place, file) from None
        finally:  # they refer to the parser
            parser.StartElementHandler = parser.ExternalEntityRefHandler = None


def _explain(message: str, fault: _Fault) -> tuple[str, int]:
    if forbidden := FORBIDDEN.match(fault.text, fault.offset):
        return forbidden_character(forbidden[0]), fault.offset
    here = fault.text[fault.offset : fault.offset + 1]
    if here > "\x7f" and not here.isprintable() and fault.text.strip(SPACE + "\ufeff"):
        name = f"{unicodedata.name(here, 'character').lower()} (U+{ord(here):04X})"
        return f"an invisible {name} is not allowed here. Remove it, or use a space.", fault.offset
    if message in _EXPLAINERS:
        return _EXPLAINERS[message](fault)
    return _CAUSES.get(message, message + ".").replace("NAME", fault.word()), fault.offset


def _mismatched_tag(fault: _Fault) -> tuple[str, int]:
    if not fault.text.endswith("</", 0, fault.offset):
        return f"the tags in the entity &{fault.word()}; do not match.", fault.offset
    return (
        f"the end tag </{fault.word()}> comes while {fault.open_element()} is still open. "
        "Close that element first, or correct the name.",
        fault.offset - len("</"),
    )


def _unbalanced_entity(fault: _Fault) -> tuple[str, int]:
    if fault.text.startswith("&", fault.offset):
        return (
            f"the entity &{fault.word()}; does not close just the elements it opens.",
            fault.offset,
        )
    if fault.open_at is None:
        return f"the end tag </{fault.word()}> has no open element in this file.", fault.offset
    return _early_end(fault)


def _early_end(fault: _Fault) -> tuple[str, int]:
    if fault.open_at is not None:
        return f"the text ends while {fault.open_element()} is still open.", fault.offset
    if not fault.text.strip(SPACE + "\ufeff"):
        return "the text is empty. Send an XML document.", fault.offset
    return "the text ends before any root element.", fault.offset


def _unclosed_token(fault: _Fault) -> tuple[str, int]:
    openings = {"<!--": "comment", "<?": "processing instruction", "<": "tag", "&": "reference"}
    kind = next((v for k, v in openings.items() if fault.text.startswith(k, fault.offset)), "token")
    still_open = (
        f" Also, {fault.open_element()} is still open." if fault.open_at is not None else ""
    )
    return f"the text ends inside the {kind} that begins here.{still_open}", fault.offset


def _undefined_entity(fault: _Fault) -> tuple[str, int]:
    # For a reference in an attribute, expat points at the start of the tag.
    tag = tokens.TAG_PATTERN.match(fault.text, fault.offset)
    found = list(_REFERENCE.finditer(fault.text, fault.offset, tag.end())) if tag else []
    here = next((use for use in found if use["entity"] not in fault.entities), None)
    here = here or _REFERENCE.search(fault.text, fault.offset)
    if not here:
        return "an entity is used but not declared.", fault.offset
    name = here["entity"]
    if name in fault.entities:
        return f"the entity &{truncate(name)}; uses an entity that is not declared.", here.start()
    cause = f"the entity &{truncate(name)}; is not declared."
    if f"{name};" in html_entities():
        numeric = "".join(f"&#{ord(character)};" for character in html_entities()[f"{name};"])
        return f"{cause} It is HTML, not XML: write {numeric} instead.", here.start()
    return f"{cause} Declare it in the DOCTYPE, or write &amp; for a plain &.", here.start()


def _unbound_prefix(fault: _Fault) -> tuple[str, int]:
    tag = tokens.TAG_PATTERN.match(fault.text, fault.offset)
    if tag:
        element = tokens.TAG_NAME.finditer(fault.text, *tag.span())
        names = [*element, *tokens.ATTRIBUTE.finditer(fault.text, *tag.span())]
        written = {name[1] for name in names}
        for name in names:
            prefix, colon, _ = name[1].partition(":")
            if colon and prefix not in fault.prefixes and f"xmlns:{prefix}" not in written:
                return (
                    f'the prefix "{truncate(prefix)}" is not declared. Add '
                    f'xmlns:{truncate(prefix)}="…" to this element or to an ancestor.',
                    name.start(1),
                )
    cause = "an entity or a default attribute here has a namespace prefix that is not declared."
    return cause, fault.offset


def _duplicate_attribute(fault: _Fault) -> tuple[str, int]:
    if fault.text.startswith("<", fault.offset):
        return "two attributes have the same namespace and local name.", fault.offset
    return f'the attribute "{fault.word()}" is given twice.', fault.offset


def _invalid_token(fault: _Fault) -> tuple[str, int]:
    text, offset = fault.text, fault.offset
    before = text[max(0, offset - _LOOK_BACK) : offset]
    here = text[offset : offset + 1]
    if reference := re.search(r"&[^ \t\r\n&;<>\"']*+\Z", before):
        cause = 'a bare "&" begins no complete reference. Write &amp; for it.'
        return cause, offset - len(reference[0])
    if here == ">" and before.endswith("]]"):
        return '"]]>" is not allowed in text. Write ]]&gt; for it.', offset - len("]]")
    if before.endswith("--") and before.rfind("<!--") > before.rfind("-->"):
        return '"--" is not allowed inside a comment.', offset - len("--")
    if before.endswith("<") and here == "/":
        return f"the end tag </{fault.word()}> has no open element to close.", offset - 1
    if before.endswith("<") and not NCNAME.match(here):
        return (
            'a "<" begins no tag here. Write &lt; for it; a name begins with a letter.',
            offset - 1,
        )
    for pattern, cause in _TAG_FAULTS:
        if re.search(pattern, before + here):
            return cause, offset
    return _syntax(fault)


def _syntax(fault: _Fault) -> tuple[str, int]:
    text, offset = fault.text, fault.offset
    if text.find("<", 0, offset + 1) < 0:
        first = len(text) - len(text.lstrip(SPACE + "\ufeff"))
        return 'text comes before the root element. An XML document begins with "<".', first
    if text[offset : offset + 9].upper() == "<!DOCTYPE" or text.endswith("<!doctype", 0, offset):
        return "a DOCTYPE is written <!DOCTYPE, once, before the root element.", offset
    return f'"{truncate(text[offset : offset + 1])}" is not allowed here.', offset


_IN_TAG = rf"<{tokens.NAME}(?:{tokens.S}++{tokens.NAME}{tokens.S}*+={tokens.S}*+{tokens.LITERAL})*"
_NEXT_NAME = rf"{_IN_TAG}{tokens.S}++{tokens.NAME}{tokens.S}*+"
# Each matches a start tag up to and including the character that expat refused.
_TAG_FAULTS = (
    (
        rf"""{_NEXT_NAME}={tokens.S}*+(?:"[^"]*|'[^']*)<\Z""",
        'an attribute value holds "<". Write &lt; for it, or add the missing closing quote.',
    ),
    (rf"{_NEXT_NAME}={tokens.S}*+.\Z", "an attribute value must be in straight quotes."),
    (rf"{_IN_TAG}{tokens.S}*+<\Z", 'the tag before this "<" lacks its ">".'),
    (rf"""{_IN_TAG}(?<=["']).\Z""", "a space is missing between attributes, or a quote is stray."),
    (
        rf"{_IN_TAG}{tokens.S}++{tokens.NAME}(?:{tokens.S}++.|[/>])\Z",
        'an attribute needs a value, as in name="value".',
    ),
)
_EXPLAINERS: dict[str, Callable[[_Fault], tuple[str, int]]] = {
    errors.XML_ERROR_TAG_MISMATCH: _mismatched_tag,
    errors.XML_ERROR_NO_ELEMENTS: _early_end,
    errors.XML_ERROR_ASYNC_ENTITY: _unbalanced_entity,
    errors.XML_ERROR_UNCLOSED_TOKEN: _unclosed_token,
    errors.XML_ERROR_UNDEFINED_ENTITY: _undefined_entity,
    errors.XML_ERROR_UNBOUND_PREFIX: _unbound_prefix,
    errors.XML_ERROR_DUPLICATE_ATTRIBUTE: _duplicate_attribute,
    errors.XML_ERROR_INVALID_TOKEN: _invalid_token,
    errors.XML_ERROR_SYNTAX: _syntax,
}
# NAME stands for the next name in the text.
_CAUSES = {
    errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT: (
        "content follows the end of the root element. Wrap all the parts in one root element."
    ),
    errors.XML_ERROR_MISPLACED_XML_PI: "an XML declaration is allowed only at the very start.",
    errors.XML_ERROR_XML_DECL: (
        'the XML declaration is wrong. Its form is <?xml version="1.0" encoding="UTF-8"?>.'
    ),
    errors.XML_ERROR_BAD_CHAR_REF: "&NAME; refers to a character that XML does not allow.",
    errors.XML_ERROR_RECURSIVE_ENTITY_REF: "an entity used here refers to itself.",
    errors.XML_ERROR_ATTRIBUTE_EXTERNAL_ENTITY_REF: (
        "the entity &NAME; is external, which an attribute value does not allow."
    ),
    errors.XML_ERROR_UNCLOSED_CDATA_SECTION: 'the text ends inside a CDATA section, with no "]]>".',
    errors.XML_ERROR_UNDECLARING_PREFIX: "a prefix cannot be bound to an empty namespace URI.",
}
