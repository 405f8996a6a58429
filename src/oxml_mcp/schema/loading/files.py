"""One schema document, read by our own reader."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from xml.etree.ElementTree import Element

from oxml_mcp.document import parse
from oxml_mcp.document.characters import words
from oxml_mcp.document.nodes import XML_NAMESPACE, Node, is_element, split_name
from oxml_mcp.errors import LocatedError, NotWellFormedError, SchemaError, truncate
from oxml_mcp.limits import Limits
from oxml_mcp.schema.components.classes import built_in_names
from oxml_mcp.schema.loading.locations import Source, quoted
from oxml_mcp.schema.names import (
    VERSIONING_NAMESPACE,
    XS,
    XSD_NAMESPACE,
    resolve_name,
    spell_namespace,
)

_VC = f"{{{VERSIONING_NAMESPACE}}}"


class SchemaFile:
    def __init__(self, source: Source, limits: Limits) -> None:
        self.name = source.name
        self.label = f"The schema {quoted(source.name)}" if source.name else "The schema"
        try:
            self.document = parse(source.text, limits)
        except LocatedError as error:
            problem = (
                "is not well-formed" if isinstance(error, NotWellFormedError) else "is incomplete"
            )
            raise SchemaError(
                f"{self.label} {problem} at line {error.line}, column {error.column}: "
                f"{error.cause}\n{error.excerpt}"
            ) from None
        self.root = self.document.root
        if self.root.tag != XS + "schema":
            uri, local = split_name(self.root.tag)
            raise SchemaError(
                f"{self.label} is no XML Schema: its root is <{truncate(local)}> in "
                f"{spell_namespace(uri)}, not <schema> in {spell_namespace(XSD_NAMESPACE)}."
            )
        self.namespace = self.root.get("targetNamespace", "").strip()

    def scope(self, element: Element) -> Mapping[str, str]:
        return {"xml": XML_NAMESPACE, **self.document.names.in_scope(element)}

    def error(self, node: Node, problem: str) -> SchemaError:
        line = self.document.positions.line(node)
        return SchemaError(f"{self.label} is incorrect at line {line}: {problem}")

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
