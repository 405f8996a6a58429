"""Schemas that are referred to and were not supplied. They matter only if a verdict needs them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from oxml_mcp.errors import SchemaError
from oxml_mcp.schema.loading.locations import quoted
from oxml_mcp.schema.names import spell_list, spell_namespace


class Missing(NamedTuple):
    namespace: str
    #: As written. Empty for an import that gives none.
    location: str
    imported: bool

    def __str__(self) -> str:
        if self.location:
            return quoted(self.location)
        return f"the one for {spell_namespace(self.namespace)}"


def missing_error(missing: Iterable[Missing], reason: str) -> SchemaError:
    return SchemaError(
        f"No verdict, because a schema is missing: {spell_list(map(str, missing), 'and')} "
        f"({reason}). No path or URL is ever opened. Send the text in `schemas`, "
        "with the location as written, or its file name, for the key."
    )
