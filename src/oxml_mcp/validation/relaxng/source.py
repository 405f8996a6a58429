"""An element of a schema in the XML syntax, with what it inherits, checked as section 3 says."""

from __future__ import annotations

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.characters import NCNAME, SPACE
from oxml_mcp.document.locations import quoted, rebase
from oxml_mcp.document.name_substitution import expat_accepts
from oxml_mcp.document.nodes import (
    XML_BASE,
    XML_NAMESPACE,
    has_text,
    is_element,
    own_text,
    split_name,
)
from oxml_mcp.document.resolver import File
from oxml_mcp.errors import SchemaError, truncate
from oxml_mcp.remedies import Remedy
from oxml_mcp.validation.sources import error_at
from oxml_mcp.validation.xsd.names import XS

RELAXNG_NAMESPACE = "http://relaxng.org/ns/structure/1.0"
XSD_LIBRARY = "http://www.w3.org/2001/XMLSchema-datatypes"
RNG = f"{{{RELAXNG_NAMESPACE}}}"

#: The attributes that each element may have, besides `ns` and `datatypeLibrary`.
_ATTRIBUTES = {
    **dict.fromkeys(("element", "attribute", "ref", "parentRef", "param"), ("name",)),
    **dict.fromkeys(("value", "data"), ("type",)),
    **dict.fromkeys(("include", "externalRef"), ("href",)),
    "start": ("combine",),
    "define": ("name", "combine"),
}
_WITH_TEXT = ("name", "value", "param")
_ABSOLUTE_URI = re.compile(r"(?:[A-Za-z][A-Za-z0-9+.-]*+:(?:[^%#]|%[0-9A-Fa-f]{2})++)?")


def is_compact(text: str) -> bool:
    return not text.lstrip(f"\ufeff{SPACE}").startswith("<")


def label_of(file: File) -> str:
    return f"The RELAX NG schema {quoted(file.name)}" if file.name else "The RELAX NG schema"


class Written(NamedTuple):
    element: Element
    document: Document
    file: File
    #: Where its `href` starts from.
    base: File
    ns: str
    library: str

    @classmethod
    def root(cls, document: Document, file: File, ns: str) -> Written:
        outside = cls(document.root, document, file, file.as_base(), ns, "")
        if not document.root.tag.startswith(RNG):
            if document.root.tag == XS + "schema":
                raise SchemaError(
                    f"{label_of(file)} is an XML Schema.", Remedy("Give it with {xsd}.")
                )
            name = truncate(document.names.qualified(document.root))
            raise outside.error(f'its root is <{name}>, which is not in "{RELAXNG_NAMESPACE}".')
        return outside._enter(document.root)

    @property
    def kind(self) -> str:
        return self.element.tag[len(RNG) :]

    @property
    def text(self) -> str:
        if any(map(is_element, self.element)):
            raise self.error(f"<{self.kind}> may hold only text.")
        return own_text(self.element)

    @property
    def scope(self) -> dict[str, str]:
        """The prefixes for a name or a value. `ns` takes the place of the default namespace."""
        return {**self.document.names.in_scope(self.element), "xml": XML_NAMESPACE, "": self.ns}

    def children(self, least: int = 0, most: int | None = None) -> list[Written]:
        """Without the annotations."""
        found = [
            self._enter(child)
            for child in self.element
            if is_element(child) and child.tag.startswith(RNG)
        ]
        if len(found) < least:
            raise self.error(f"<{self.kind}> is incomplete.")
        if most is not None and len(found) > most:
            raise found[most].misplaced()
        return found

    def require(self, attribute: str) -> str:
        value = self.element.get(attribute)
        if value is None:
            raise self.error(f"<{self.kind}> lacks the attribute {attribute}.")
        return value.strip(SPACE)

    def ncname(self, name: str) -> str:
        # RELAX NG refers to XML's second edition, which has fewer name characters. So does expat.
        if not NCNAME.fullmatch(name) or not (name.isascii() or expat_accepts(f"<{name}/>")):
            raise self.error(f'"{truncate(name)}" is not a name that can stand here.')
        return name

    def misplaced(self) -> SchemaError:
        return self.error(f"<{truncate(self.kind)}> is not allowed here.")

    def error(self, problem: str) -> SchemaError:
        return error_at(self.document, self.element, self.file.name, label_of(self.file), problem)

    def _enter(self, element: Element) -> Written:
        base, ns = self.base, element.get("ns", self.ns)
        if location := element.get(XML_BASE):
            base = base._replace(name=rebase(base.name, location))
        library = element.get("datatypeLibrary", self.library)
        written = Written(element, self.document, self.file, base, ns, library)
        kind = written.kind
        allowed = ("ns", "datatypeLibrary", *_ATTRIBUTES.get(kind, ()))
        for name in element.keys():  # noqa: SIM118
            if name not in allowed and split_name(name)[0] in ("", RELAXNG_NAMESPACE):
                raise written.error(f'<{truncate(kind)}> may not have "{truncate(name)}".')
        if library is not self.library and not _ABSOLUTE_URI.fullmatch(library):
            raise written.error("datatypeLibrary must be an absolute URI without a fragment.")
        if kind not in _WITH_TEXT and has_text(element):
            raise written.error(f"<{truncate(kind)}> may not hold text.")
        return written
