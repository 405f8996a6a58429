"""Loading through a host's cache, which holds schemas and rules by their content."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import Any, Protocol, TypeVar

from oxml_mcp.document.cache import estimated_memory
from oxml_mcp.limits import MIB, Limits
from oxml_mcp.lru import Lru
from oxml_mcp.validation.xsd.loading.locations import Answers, File, Files, Locations
from oxml_mcp.validation.xsd.schema import Schema

_BYTES_PER_ENTRY = 4 * MIB  # the look-up tables that validation fills in


class _Loaded(Protocol):
    sources: Answers


T = TypeVar("T", bound=_Loaded)


def cached_schema(
    cache: Lru[Hashable, Any],
    main: File,
    schemas: Mapping[str, File],
    files: Files | None,
    version: str,
    limits: Limits,
    *,
    lenient: bool = False,
) -> Schema:
    def load() -> Schema:
        return Schema(
            main.text,
            schemas=schemas,
            version=version,
            limits=limits,
            name=main.name,
            files=files,
            lenient=lenient,
        )

    return load_through(cache, ("schema", version, limits, lenient), main, schemas, files, load)


def load_through(
    cache: Lru[Hashable, Any],
    settings: Hashable,
    main: File,
    schemas: Mapping[str, File],
    files: Files | None,
    load: Callable[[], T],
) -> T:
    """Loads again if a listed file that it drew in has been edited, added or removed."""
    key = settings, main, tuple(schemas.items()), files is None
    loaded: T | None = cache.get(key)
    if loaded is not None and files is not None:
        now = Locations(schemas, files)
        if any(now.find(*asked) != answer for asked, answer in loaded.sources.items()):
            loaded = None
    if loaded is None:
        loaded = load()
        texts = {each.text for each in (main, *schemas.values(), *loaded.sources.values()) if each}
        cache.put(key, loaded, _BYTES_PER_ENTRY + sum(map(estimated_memory, texts)))
    return loaded
