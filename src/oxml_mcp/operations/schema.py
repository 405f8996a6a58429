"""Says what an XML Schema allows, makes a sample of it, or infers one from documents."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from oxml_mcp.document.collector import collector_paused
from oxml_mcp.document.resolver import File
from oxml_mcp.errors import ArgumentError
from oxml_mcp.limits import UNLIMITED
from oxml_mcp.operations.context import Context, Json
from oxml_mcp.operations.sources import Documents, Source, each
from oxml_mcp.operations.validate import load_schema
from oxml_mcp.schema_tools.samples.sample import Sample
from oxml_mcp.validation.xsd import Schema

# What is imported inside the functions below imports xmlschema, which is slow.
if TYPE_CHECKING:
    from oxml_mcp.schema_tools.navigation import Navigator
    from oxml_mcp.schema_tools.outline import Outline

SAMPLES = ("required", "all")


class Request(NamedTuple):
    xsd: File | Schema
    path: str = ""
    find: str = ""
    sample: Literal["required", "all", ""] = ""
    xsd_version: str = "auto"


class InferredSchema(NamedTuple):
    xsd: str
    #: The schemas that it imports, by file name.
    schemas: dict[str, str]

    def to_json(self) -> Json:
        return {"xsd": self.xsd} | ({"schemas": self.schemas} if self.schemas else {})


def outline(request: Request, context: Context) -> Outline:
    """The roots, the level at `path`, or the paths for `find`."""
    from oxml_mcp.schema_tools.outline import outline_level, outline_matches, outline_roots

    navigator = _navigator(request, context)
    route = navigator.resolve(request.path)
    if request.find:
        found = outline_matches(navigator, route, request.find)
    else:
        found = outline_level(navigator, route) if route else outline_roots(navigator)
    context.hints += found.hints
    return found


def sample(request: Request, context: Context, characters: int = UNLIMITED) -> Sample:
    from oxml_mcp.schema_tools.samples.sampler import make_sample

    if request.sample not in SAMPLES:
        raise ArgumentError('A sample is "required" or "all".')
    if request.find:
        raise ArgumentError("Ask for a sample, or for a word to find, but not for both.")
    navigator = _navigator(request, context)
    route, is_full = navigator.resolve(request.path), request.sample == "all"
    made = make_sample(navigator, route, is_full=is_full, room=characters, limits=context.limits)
    context.hints += made.hints
    return made


def infer(documents: Documents, context: Context) -> InferredSchema | None:
    """One document is in memory at a time. None if none could be read."""
    from oxml_mcp.schema_tools.inference.observation import Observations
    from oxml_mcp.schema_tools.inference.writing import write_schemas

    observations, reader = Observations(), context.as_written()
    keep = isinstance(documents, Source)

    @collector_paused()
    def observe(source: Source) -> None:
        observations.add(reader.tree(source, keep))

    for _ in each(documents, observe):
        pass
    return (
        InferredSchema(*write_schemas(observations, context.limits)) if observations.kinds else None
    )


def _navigator(request: Request, context: Context) -> Navigator:
    from oxml_mcp.schema_tools.navigation import navigator_of

    return navigator_of(load_schema(request.xsd, request.xsd_version, context))
