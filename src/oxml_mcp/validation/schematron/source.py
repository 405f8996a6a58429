"""The elements of a rule set as written, with its includes resolved."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.locations import quoted
from oxml_mcp.document.nodes import XML_ID, XSLT_NAMESPACE, is_element, split_name
from oxml_mcp.document.resolver import File, Reference, Resolver
from oxml_mcp.errors import LimitError, SchemaError, format_list, truncate
from oxml_mcp.limits import ELEMENT_DEPTH, Limits
from oxml_mcp.remedies import Remedy
from oxml_mcp.validation.relaxng.compact import translate
from oxml_mcp.validation.schematron.embedded import (
    embedded_parts,
    is_compact_grammar,
    is_grammar,
)
from oxml_mcp.validation.sources import SCHEMATRON_NAMESPACES, error_at, parse_source
from oxml_mcp.validation.xsd.missing import SUPPLY_IT

SCHEMATRON_NAMESPACE = SCHEMATRON_NAMESPACES[0]
_PREFIXES = {
    **dict.fromkeys(SCHEMATRON_NAMESPACES, ""),
    XSLT_NAMESPACE: "xsl:",
    "http://www.w3.org/2001/XInclude": "xi:",
}
#: The `kind` of an element of any other namespace.
FOREIGN = "#foreign"

MOST_ELEMENTS = 500_000  # files that each include another twice grow as 2^n
_AS_SCHEMA = Remedy("Give an XML Schema with {xsd}, and RELAX NG with {relaxng}.")


@dataclass(frozen=True, eq=False)
class RuleFile:
    file: File
    document: Document


@dataclass(frozen=True, eq=False, slots=True)
class SourceElement:
    #: Such as `rule` or `xsl:function`.
    kind: str
    element: Element
    origin: RuleFile
    content: list[SourceElement | str]
    #: Replaces the element's attributes, for a `schema` or `pattern` made up for embedded rules.
    attributes: Mapping[str, str] | None = None

    def get(self, attribute: str) -> str | None:
        return (self.element if self.attributes is None else self.attributes).get(attribute)

    def require(self, attribute: str) -> str:
        text = self.element.get(attribute)
        if text is None:
            raise self.error(f"<{self.name}> lacks the attribute {attribute}.")
        return text

    @property
    def name(self) -> str:
        return truncate(self.origin.document.names.qualified(self.element))

    @property
    def place(self) -> str:
        """Such as `line 3 of "a.sch"`."""
        line, name = self.origin.document.positions.line(self.element), self.origin.file.name
        return f"line {line} of {quoted(name) if name else 'the rules'}"

    @property
    def text(self) -> str:
        return "".join(self.element.itertext())

    def children(self, *kinds: str) -> Iterator[SourceElement]:
        """All of them, or those of these kinds."""
        for child in self.content:
            if isinstance(child, SourceElement) and (not kinds or child.kind in kinds):
                yield child

    def walk(self) -> Iterator[SourceElement]:
        pending = [self]
        while pending:
            yield (written := pending.pop())
            pending += reversed(list(written.children()))

    def error(self, problem: str) -> SchemaError:
        file = self.origin.file
        return error_at(self.origin.document, self.element, file.name, _label(file), problem)

    def unsupported(self, what: str = "") -> SchemaError:
        return self.error(f"{what or f'<{self.name}>'} is not supported here, so no rule was run.")


def _label(file: File) -> str:
    return f"The rule set {quoted(file.name)}" if file.name else "The rule set"


class SourceReader:
    def __init__(self, resolver: Resolver, limits: Limits) -> None:
        self._resolver, self._limits = resolver, limits
        self._files: dict[File, RuleFile] = {}
        self._open: list[Element] = []
        self._missing: list[str] = []
        self._count = 0

    def is_stylesheet(self, main: File) -> bool:
        return split_name(self._file(main).document.root.tag)[0] == XSLT_NAMESPACE

    def read(self, main: File) -> SourceElement:
        origin = self._file(main)
        top = origin.document.root
        root = self._embedded(origin) if is_grammar(top) else self._read(origin, top)
        if root.kind != "schema":
            raise root.error(
                f'its root is <{root.name}>, not <schema> in "{SCHEMATRON_NAMESPACE}".'
            )
        if self._missing:
            names = format_list(self._missing, "and")
            raise SchemaError(
                f"No verdict, because the rules include files that are missing: {names}.", SUPPLY_IT
            )
        if is_grammar(top) and not any(each.kind == "rule" for each in root.walk()):
            raise SchemaError(
                f"{_label(main)} is a schema with no Schematron rules in it.", _AS_SCHEMA
            )
        return root

    def _file(self, file: File) -> RuleFile:
        if file not in self._files:
            document = (
                translate(file, self._limits)
                if is_compact_grammar(file.text)
                else parse_source(file, self._limits, _label(file), self._resolver)
            )
            self._files[file] = RuleFile(file, document)
        return self._files[file]

    def _embedded(self, main: RuleFile) -> SourceElement:
        """One rule set of all the Schematron in a schema and in the files that it includes."""
        content: list[SourceElement | str] = []
        attributes: dict[str, str] = {}
        origins = [main]
        for origin in origins:  # the list grows meanwhile
            for part in embedded_parts(origin.document.root):
                if isinstance(part, str):
                    if (other := self._module(part, origin)) and other not in origins:
                        origins.append(other)
                elif (written := self._read(origin, part)).kind == "schema":
                    attributes |= part.attrib
                    content += written.content
                elif written.kind == "rule":
                    content.append(SourceElement("pattern", part, origin, [written], {}))
                else:
                    content += self._expand(written)
        return SourceElement("schema", main.document.root, main, content, attributes)

    def _module(self, location: str, origin: RuleFile) -> RuleFile | None:
        reference = Reference(location, origin.file.as_base(), "module")
        if (file := self._resolver.find(reference)) is None:
            self._missing.append(self._resolver.describe_missing(reference))
        return file and self._file(file)

    def _read(self, origin: RuleFile, element: Element) -> SourceElement:
        self._count += 1
        if self._count > MOST_ELEMENTS or len(self._open) > ELEMENT_DEPTH // 2:
            raise LimitError(
                f"With its includes, the rule set has more than {MOST_ELEMENTS:,} elements or "
                f"nests more than {ELEMENT_DEPTH // 2} deep, the limits."
            )
        uri, local = split_name(element.tag)
        written = SourceElement(
            _PREFIXES[uri] + local if uri in _PREFIXES else FOREIGN, element, origin, []
        )
        self._open.append(element)
        text = element.text or ""
        for child in element:
            if is_element(child):
                written.content.extend([text] if text else ())
                written.content.extend(self._expand(self._read(origin, child)))
                text = ""
            text += child.tail or ""
        written.content.extend([text] if text else ())
        self._open.pop()
        return written

    def _expand(self, written: SourceElement) -> list[SourceElement | str]:
        if written.kind == "include":
            included = self._referenced(written)
            return (
                included.content
                if included.kind in ("schema", "library")
                else self._expand(included)
            )
        if written.kind == "extends" and written.get("href") is not None:
            return self._referenced(written).content
        return [written]

    def _referenced(self, reference: SourceElement) -> SourceElement:
        location, _, fragment = reference.require("href").strip().partition("#")
        origin = self._module(location, reference.origin) if location else reference.origin
        if origin is None:
            return SourceElement("library", reference.element, reference.origin, [])
        target: Element | None = origin.document.root
        if fragment:
            elements = origin.document.root.iter()
            ids = ("id", XML_ID)
            target = next((each for each in elements if fragment in map(each.get, ids)), None)
        if target is None:
            raise reference.error(
                f'no element of the included file has the id "{truncate(fragment)}".'
            )
        if target in self._open or target is reference.element:
            raise reference.error("this include leads back to itself.")
        included = self._read(origin, target)
        if included.kind == FOREIGN:
            raise reference.error(f"the included element <{included.name}> is not Schematron.")
        return included
