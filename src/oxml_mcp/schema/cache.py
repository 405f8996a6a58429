"""Loaded schemas, kept by their content."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Hashable, Mapping

from oxml_mcp.document.cache import estimated_memory
from oxml_mcp.limits import MIB, Limits
from oxml_mcp.schema.loading.locations import Files, Locations, Source
from oxml_mcp.schema.schema import Schema

_MOST_SCHEMAS = 16
_BUDGET_BYTES = 128 * MIB


class SchemaCache:
    """Holds the most recently used schemas within a budget, and always the latest one."""

    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, tuple[Schema, int]] = OrderedDict()

    def load(
        self,
        main: Source,
        schemas: Mapping[str, str],
        files: Files | None,
        version: str,
        limits: Limits,
    ) -> Schema:
        key = (main, tuple(schemas.items()), files is None, version, limits)
        entry = self._entries.pop(key, None)
        if entry is None or (files and _has_changed(entry[0], Locations(schemas, files))):
            schema = Schema(
                main.text,
                schemas=schemas,
                version=version,
                limits=limits,
                name=main.name,
                files=files,
            )
            found = (source.text for source in schema.sources.values() if source)
            entry = schema, sum(map(estimated_memory, {main.text, *schemas.values(), *found}))
        while self._entries and (
            len(self._entries) >= _MOST_SCHEMAS
            or sum(size for _, size in [entry, *self._entries.values()]) > _BUDGET_BYTES
        ):
            self._entries.popitem(last=False)
        self._entries[key] = entry
        return entry[0]


def _has_changed(schema: Schema, locations: Locations) -> bool:
    """A listed file may have been edited, added or removed."""
    return any(locations.find(*asked) != answer for asked, answer in schema.sources.items())
