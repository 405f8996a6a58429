"""Converts XML to JSON, and JSON to XML."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from oxml_mcp.document import parse
from oxml_mcp.document.resolver import File
from oxml_mcp.errors import NotWellFormedError, TransformError
from oxml_mcp.inputs.reading import TolerantText
from oxml_mcp.json_mapping.from_json import write_xml
from oxml_mcp.json_mapping.omissions import omission_hints
from oxml_mcp.json_mapping.options import Options
from oxml_mcp.json_mapping.output_limit import OutputLimit
from oxml_mcp.json_mapping.pointers import format_place, read_slot, replace_slot, split_pointer
from oxml_mcp.json_mapping.to_json import read_xml
from oxml_mcp.json_mapping.values import kind_of
from oxml_mcp.limits import UNLIMITED, Limits
from oxml_mcp.operations.context import Context
from oxml_mcp.operations.sources import Source
from oxml_mcp.remedies import Remedy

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


class Conversion(NamedTuple):
    #: The input with its slot replaced.
    value: Any
    #: What is now in the slot, as the pieces of its JSON text.
    slot_json: list[str]
    hints: list[str]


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
    schema = load(request, context).xsd
    assert not isinstance(schema, File)
    try:
        conversion = convert(value, options, context.limits, schema)
    except NotWellFormedError:
        if not (isinstance(given, Source) and context.reading.repairs(given.name)):
            raise
        repaired = context.tree(given._replace(text=value), keep=False).text
        conversion = convert(repaired, options, context.limits, schema)
    context.hints += conversion.hints
    return conversion


def convert(
    value: Any, options: Options, limits: Limits, schema: Schema | None = None
) -> Conversion:
    """For the tool and the gateway's hooks alike."""
    if schema and options.force_list:
        raise TransformError(
            "The schema decides which elements are arrays.", Remedy("Leave out {force_list}.")
        )
    keys = split_pointer(options.pointer)
    slot = read_slot(value, keys)
    limit = OutputLimit(limits, options.max_output_bytes)
    produced: Any
    hints: list[str] = []
    if schema:
        from oxml_mcp.typed_json.reading import read_typed  # slow to import
        from oxml_mcp.typed_json.writing import write_typed

        if options.direction == "json_to_xml":
            produced = write_typed(schema, slot, options.root_name, limits, place=keys)
        else:
            document = parse(xml_in(slot, keys), limits, compact=False)
            produced, hints = read_typed(
                schema, document, limits, lossless=options.lossless, levels_above=len(keys)
            )
            hints = [*document.hints, *hints, *omission_hints(slot)]
    elif options.direction == "json_to_xml":
        produced = write_xml(slot, options.root_name, limit, keys)
    else:
        produced, hints = read_xml(xml_in(slot, keys), options, limits, limit, len(keys))
    return Conversion(replace_slot(value, keys, produced), limit.encode(produced), hints)


def xml_in(slot: Any, keys: Sequence[str], direction: str = "xml_to_json") -> str:
    if isinstance(slot, str):
        return slot
    raise TransformError(
        f"{direction} needs a string of XML, but there is {kind_of(slot)} at {format_place(keys)}.",
        Remedy("Set {pointer} to the place of the string."),
    )


def _text(source: Source, request: Request, context: Context) -> str:
    """The mapping reads XML text, so any other input is written as that."""
    text = context.text(source)
    is_xml = context.reading.format_of(source.name, text) == "xml"
    if is_xml and not (request.resolves or isinstance(text, TolerantText)):
        return text
    from oxml_mcp.serialization.fragments import write_node

    tree = context.tree(source._replace(text=text), keep=False)
    return write_node(tree, tree.top, context.limits)
