"""Schema documents: an XSD file, or each xs:schema element of a WSDL file."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import words
from oxml_mcp.document.locations import quoted
from oxml_mcp.document.nodes import XML_NAMESPACE, Node, is_element, split_name
from oxml_mcp.document.qnames import resolve_name
from oxml_mcp.document.resolver import File
from oxml_mcp.errors import SchemaError, truncate
from oxml_mcp.limits import Limits
from oxml_mcp.remedies import Remedy
from oxml_mcp.validation.sources import error_at, parse_source
from oxml_mcp.validation.xsd.components.classes import built_in_names
from oxml_mcp.validation.xsd.names import VERSIONING_NAMESPACE, XS, XSD_NAMESPACE, format_namespace

_VC = f"{{{VERSIONING_NAMESPACE}}}"
_AS_RELAXNG = Remedy("To validate against RELAX NG, give it with {relaxng}.")

_WSDL_ROOTS = (
    "{http://schemas.xmlsoap.org/wsdl/}definitions",
    "{http://www.w3.org/ns/wsdl}description",
)


class SourceFile:
    """A parsed XSD or WSDL text."""

    def __init__(self, source: File, limits: Limits) -> None:
        self.source = source
        self.label = f"The schema {quoted(source.name)}" if source.name else "The schema"
        if source.name.lower().endswith(".rnc"):
            raise SchemaError(f"{self.label} is RELAX NG, not an XML Schema.", _AS_RELAXNG)
        self.document = parse_source(source, limits, self.label)
        root = self.document.root
        self.is_wsdl = root.tag in _WSDL_ROOTS
        roots = [root] if root.tag == XS + "schema" else []
        #: The files that a WSDL names outside its schemas.
        self.wsdl_locations: list[str] = []
        if self.is_wsdl:
            wsdl = f"{{{split_name(root.tag)[0]}}}"
            roots = root.findall(f"{wsdl}types/{XS}schema")
            for path, attribute in (
                (f"{wsdl}import", "location"),
                (f"{wsdl}include", "location"),
                (f"{wsdl}types/{XS}import", "schemaLocation"),
            ):
                locations = (each.get(attribute, "").strip() for each in root.iterfind(path))
                self.wsdl_locations += filter(None, locations)
        self.schemas = [SchemaFile(self, each) for each in roots]

    @property
    def holds_schemas(self) -> bool:
        return self.is_wsdl or bool(self.schemas)

    @property
    def locations(self) -> list[str]:
        """Every file that it refers to, as written."""
        written = (child.get("schemaLocation") for each in self.schemas for child in each.root)
        return [*self.wsdl_locations, *filter(None, written)]

    def wrong_kind(self) -> SchemaError:
        uri, local = split_name(self.document.root.tag)
        return SchemaError(
            f"{self.label} is no XML Schema: its root is <{truncate(local)}> in "
            f"{format_namespace(uri)}, not <schema> in {format_namespace(XSD_NAMESPACE)}.",
            _AS_RELAXNG if "relaxng.org" in uri else None,
        )


class SchemaFile:
    """One xs:schema element."""

    def __init__(self, holder: SourceFile, root: Element) -> None:
        self.source, self.name = holder.source, holder.source.name
        self.label, self.document, self.in_wsdl = holder.label, holder.document, holder.is_wsdl
        self.root = root
        self.namespace = root.get("targetNamespace", "").strip()

    def scope(self, element: Element) -> Mapping[str, str]:
        return {"xml": XML_NAMESPACE, **self.document.names.in_scope(element)}

    def error(self, node: Node, problem: str) -> SchemaError:
        return error_at(self.document, node, self.name, self.label, problem)

    def left_out(self, version: str) -> set[Element]:
        """The elements that `vc:` attributes hide from a processor of this version."""
        if not any(uri == VERSIONING_NAMESPACE for _, uri in self.document.bindings):
            return set()
        elements = filter(is_element, self.root.iter())
        return {element for element in elements if not all(self._conditions(element, version))}

    def _conditions(self, element: Element, version: str) -> Iterator[bool]:
        for name, text in element.items():
            condition = name.removeprefix(_VC) if name.startswith(_VC) else ""
            if condition in ("minVersion", "maxVersion"):
                with suppress(InvalidOperation):
                    yield (Decimal(text) <= Decimal(version)) == (condition == "minVersion")
            elif condition.endswith(("Available", "Unavailable")):
                known = built_in_names(version, facets=condition.startswith("facet"))
                scope = self.scope(element)
                available = all(resolve_name(word, scope) in known for word in words(text))
                yield available == condition.endswith("Available")
