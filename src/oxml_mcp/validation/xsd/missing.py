"""Schemas that are referred to and were not supplied. They matter only if a verdict needs them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from oxml_mcp.document.locations import quoted
from oxml_mcp.errors import SchemaError, format_list
from oxml_mcp.remedies import Remedy
from oxml_mcp.validation.xsd.names import format_namespace

SUPPLY_IT = Remedy(
    "Nothing is fetched. Supply each with {schemas}, under its location as written or its "
    "file name."
)


class Missing(NamedTuple):
    #: None for a file that a WSDL imports, which may hold schemas for any namespace.
    namespace: str | None
    #: As written. Empty for an import that gives none.
    location: str
    imported: bool
    #: The location as seen from the main schema.
    path: str = ""

    def __str__(self) -> str:
        if self.location:
            return quoted(self.location)
        return f"the one for {format_namespace(self.namespace or '')}"


def missing_error(missing: Iterable[Missing], reason: str) -> SchemaError:
    return SchemaError(
        f"No verdict, because a schema is missing: {format_list(map(str, missing), 'and')} "
        f"({reason}).",
        SUPPLY_IT,
    )
