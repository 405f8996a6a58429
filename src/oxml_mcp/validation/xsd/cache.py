"""Loading a schema through a host's cache."""

from __future__ import annotations

from oxml_mcp.document.cache import load_cached
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.limits import Limits
from oxml_mcp.validation.xsd.schema import Schema


def cached_schema(
    resolver: Resolver, main: File, version: str, limits: Limits, *, lenient: bool = False
) -> Schema:
    def load(resolver: Resolver) -> Schema:
        return Schema(main, resolver=resolver, version=version, limits=limits, lenient=lenient)

    return load_cached(resolver, ("schema", version, limits, lenient), main, load)
