"""Converts XML to JSON, and JSON to XML."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any, NamedTuple

from oxml_mcp.document.resolver import File
from oxml_mcp.errors import NotWellFormedError
from oxml_mcp.inputs.reading import TolerantText
from oxml_mcp.json_mapping.conversion import Conversion, SchemaMapping, convert
from oxml_mcp.json_mapping.options import Options
from oxml_mcp.limits import UNLIMITED
from oxml_mcp.operations.context import Context
from oxml_mcp.operations.sources import Source

if TYPE_CHECKING:
    from oxml_mcp.validation.xsd import Schema


class Request(NamedTuple):
    direction: str
    root_name: str | None = None
    pointer: str = ""
    max_output_bytes: int = UNLIMITED
    force_list: Collection[str] = ()
    lossless: bool = True
    #: It decides the arrays and the types.
    xsd: File | Schema | None = None
    xsd_version: str = "auto"
    #: Whether entities and includes are replaced by their content. The plugin refuses entities.
    resolves: bool = False


def load(request: Request, context: Context) -> Request:
    """The request with its schema loaded, for a host that runs it many times."""
    if not isinstance(request.xsd, File):
        return request
    from oxml_mcp.operations.validate import load_schema  # slow to import

    return request._replace(xsd=load_schema(request.xsd, request.xsd_version, context))


def run(request: Request, given: Source | Any, context: Context) -> Conversion:
    """`given` is a whole document, or a JSON value."""
    options = Options(**{k: v for k, v in request._asdict().items() if k in Options.__match_args__})
    value = _text(given, request, context) if isinstance(given, Source) else given
    typed: SchemaMapping | None = None
    if (schema := load(request, context).xsd) and not isinstance(schema, File):
        from oxml_mcp.typed_json.mapping import TypedMapping  # slow to import

        typed = TypedMapping(schema)
    try:
        conversion = convert(value, options, context.limits, typed)
    except NotWellFormedError:
        if not (isinstance(given, Source) and context.reading.repairs(given.name)):
            raise
        repaired = context.tree(given._replace(text=value), keep=False).text
        conversion = convert(repaired, options, context.limits, typed)
    context.hints += conversion.hints
    return conversion


def _text(source: Source, request: Request, context: Context) -> str:
    """The mapping reads XML text, so any other input is written as that."""
    text = context.text(source)
    is_xml = context.reading.format_of(source.name, text) == "xml"
    if is_xml and not (request.resolves or isinstance(text, TolerantText)):
        return text
    from oxml_mcp.serialization.fragments import write_node

    tree = context.tree(source._replace(text=text), keep=False)
    return write_node(tree, tree.top, context.limits)
