"""Reads a file of a schema, a grammar or a rule set, and places a fault in it."""

from __future__ import annotations

from oxml_mcp.document import Document, parse
from oxml_mcp.document.nodes import Node
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.errors import LocatedError, NotWellFormedError, SchemaError
from oxml_mcp.limits import Limits
from oxml_mcp.validation.errors import IncorrectSchemaError

#: ISO Schematron, and Schematron 1.5 as in DocBook 5.0.
SCHEMATRON_NAMESPACES = (
    "http://purl.oclc.org/dsdl/schematron",
    "http://www.ascc.net/xml/schematron",
)


def parse_source(
    source: File, limits: Limits, label: str, resolver: Resolver | None = None
) -> Document:
    """`label` begins the error's sentence, as in `The schema "a.xsd"`."""
    resolver = resolver and resolver.for_file(source)
    try:
        return parse(source.text, limits, name=source.name or None, resolver=resolver)
    except LocatedError as error:
        problem = "is not well-formed" if isinstance(error, NotWellFormedError) else "is incomplete"
        cause = (
            f"{label} {problem} at line {error.line}, column {error.column}: "
            f"{error.cause}\n{error.excerpt}"
        )
        raise IncorrectSchemaError(
            cause, source.name, source.text, error.line, error.column
        ) from None


def error_at(document: Document, node: Node, name: str, label: str, problem: str) -> SchemaError:
    line, column = document.positions.line(node), document.positions.column(node)
    cause = f"{label} is incorrect at line {line}: {problem}"
    return IncorrectSchemaError(cause, name, document.text, line, column)
