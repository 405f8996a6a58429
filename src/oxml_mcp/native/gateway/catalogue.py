"""The tools that the gateway offers, and where a call to each one goes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import anyio

from oxml_mcp.errors import ArgumentError, truncate
from oxml_mcp.native.gateway.config import Config, ConfigError, Pipeline
from oxml_mcp.native.gateway.schemas import relax_listing
from oxml_mcp.native.gateway.upstream import Upstream
from oxml_mcp.tools.declaration import Json


@dataclass(frozen=True)
class BuiltIn:
    """One of the six XML tools."""

    listing: Json


@dataclass(frozen=True)
class Forwarded:
    listing: Json
    upstream: Upstream
    #: The name without the prefix.
    own_name: str


Route: TypeAlias = BuiltIn | Pipeline | Forwarded


class Catalogue:
    def __init__(self, config: Config, upstreams: Sequence[Upstream], built_in: list[Json]) -> None:
        self._config = config
        self._upstreams = upstreams
        self._fixed: list[Route] = [*map(BuiltIn, built_in), *config.pipelines]
        self._routes: dict[str, Route] = {}

    async def open(self) -> None:
        """Refuses the faults of the config that only show once the upstreams have answered."""
        await self._refresh(self._upstreams)
        names: set[str] = set()
        for route in self._all_routes():
            name = route.listing["name"]
            if name in names and not isinstance(route, BuiltIn):
                place = route.place if isinstance(route, Pipeline) else route.upstream.config.place
                raise ConfigError(
                    place,
                    f'Two tools are named "{truncate(name)}". '
                    "Rename a pipeline, or give an upstream a `prefix`.",
                )
            names.add(name)
        for name, place in self._config.named_tools.items():
            if not self._silent_owners(name) and isinstance(self._routes.get(name), BuiltIn | None):
                raise ConfigError(place, f'No upstream or pipeline has a tool "{truncate(name)}".')

    async def listings(self) -> list[Json]:
        await self._refresh(self._upstreams)
        return [
            relax_listing(route.listing, self._config.chain)
            if isinstance(route, Forwarded)
            else route.listing
            for route in self._routes.values()
        ]

    async def find(self, name: str) -> Route:
        if name not in self._routes:
            await self._refresh(self._possible_owners(name))
        if name in self._routes:
            return self._routes[name]
        raise ArgumentError(
            f"There is no tool `{truncate(name)}`. "
            + "".join(
                f'The upstream "{upstream.config.name}" may have it, but cannot be reached. '
                for upstream in self._silent_owners(name)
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

    def _silent_owners(self, name: str) -> list[Upstream]:
        return [upstream for upstream in self._possible_owners(name) if upstream.tools is None]
