"""The tools that the gateway offers, and where a call to each one goes."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import anyio

from oxml_mcp.errors import ArgumentError, truncate
from oxml_mcp.gateway.config import Config, ConfigError, Pipeline, SoapTool
from oxml_mcp.gateway.publishing import publish
from oxml_mcp.gateway.schemas import relax_listing
from oxml_mcp.gateway.upstream import Upstream
from oxml_mcp.tools.declaration import Json


@dataclass(frozen=True)
class BuiltIn:
    """One of the XML tools."""

    listing: Json


@dataclass(frozen=True)
class Forwarded:
    listing: Json
    upstream: Upstream
    #: The name without the prefix.
    own_name: str


Route: TypeAlias = BuiltIn | Pipeline | SoapTool | Forwarded

_log = logging.getLogger("oxml_mcp")


class Catalogue:
    def __init__(self, config: Config, upstreams: Sequence[Upstream], built_in: list[Json]) -> None:
        self._config = config
        self._upstreams = upstreams
        self._fixed: list[Route] = [*map(BuiltIn, built_in), *config.pipelines, *config.soap_tools]
        self._warned: set[str] = set()
        self._routes: dict[str, Route] = {}

    async def open(self) -> None:
        """Refuses the faults of the config that only show once the upstreams have answered."""
        await self._refresh(self._upstreams)
        names: set[str] = set()
        for route in self._all_routes():
            name = route.listing["name"]
            if name in names and not isinstance(route, BuiltIn):
                place = route.upstream.config.place if isinstance(route, Forwarded) else route.place
                raise ConfigError(
                    place,
                    f'Two tools are named "{truncate(name)}". '
                    "Rename a pipeline, or set a `prefix`.",
                )
            names.add(name)
        for name, place in self._config.named_tools.items():
            may_come = self._unreachable_owners(name) or self._has_unconnected_owner(name)
            if not may_come and isinstance(self._routes.get(name), BuiltIn | None):
                raise ConfigError(place, f'No backend has a tool "{truncate(name)}".')
        for route in self._routes.values():
            self._published(route)  # for its warnings

    async def listings(self) -> list[Json]:
        await self._refresh(self._upstreams)
        return list(map(self._published, self._routes.values()))

    def input_schema(self, name: str) -> Json | None:
        route = self._routes.get(name)
        return None if route is None else self._published(route)["inputSchema"]

    def _published(self, route: Route) -> Json:
        listing = route.listing
        if isinstance(route, BuiltIn):
            return listing
        if isinstance(route, Forwarded | SoapTool):
            listing = relax_listing(listing, self._config.chain)
        listing, warnings = publish(listing)
        for warning in warnings:
            if warning not in self._warned:
                self._warned.add(warning)
                _log.warning("%s", warning)
        return listing

    async def find(self, name: str) -> Route:
        if name not in self._routes:
            await self._refresh(self._possible_owners(name))
        if name in self._routes:
            return self._routes[name]
        raise ArgumentError(
            f"There is no tool `{truncate(name)}`. "
            + "".join(
                f'The upstream "{upstream.config.name}" may have it, but cannot be reached. '
                for upstream in self._unreachable_owners(name)
            )
            + f"The tools are: {truncate(', '.join(self._routes), 2_000) or 'none'}."
        )

    async def _refresh(self, upstreams: Sequence[Upstream]) -> None:
        async with anyio.create_task_group() as tasks:
            for upstream in upstreams:
                tasks.start_soon(upstream.refresh_tools)
        self._routes = {}
        for route in self._all_routes():
            self._routes.setdefault(route.listing["name"], route)

    def _all_routes(self) -> Iterator[Route]:
        yield from self._fixed
        for upstream in self._upstreams:
            for name, listing in (upstream.tools or {}).items():
                yield Forwarded({**listing, "name": upstream.config.prefix + name}, upstream, name)

    def _possible_owners(self, name: str) -> list[Upstream]:
        return [upstream for upstream in self._upstreams if name.startswith(upstream.config.prefix)]

    def _has_unconnected_owner(self, name: str) -> bool:
        """For `--check`, which has the upstreams' configs and no connections."""
        configs = [] if self._upstreams else self._config.upstreams
        return any(name.startswith(config.prefix) for config in configs)

    def _unreachable_owners(self, name: str) -> list[Upstream]:
        return [upstream for upstream in self._possible_owners(name) if upstream.tools is None]
