"""One conversion as its options describe it, for the tool and the hooks alike."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from oxml_mcp.errors import TransformError
from oxml_mcp.json_mapping.from_json import write_xml
from oxml_mcp.json_mapping.options import Options
from oxml_mcp.json_mapping.output_limit import OutputLimit
from oxml_mcp.json_mapping.pointers import read_slot, replace_slot, spell_place, split_pointer
from oxml_mcp.json_mapping.to_json import read_xml
from oxml_mcp.json_mapping.values import kind_of
from oxml_mcp.limits import Limits
from oxml_mcp.remedies import Remedy


class Conversion(NamedTuple):
    #: The input with its slot replaced.
    value: Any
    #: What is now in the slot, as the pieces of its JSON text.
    slot_json: list[str]
    hints: list[str]


class SchemaMapping(Protocol):
    """The typed mapping, which lies in a higher layer."""

    def read(
        self, text: str, options: Options, limits: Limits, levels_above: int
    ) -> tuple[Any, list[str]]: ...

    def write(self, value: Any, options: Options, limits: Limits, place: Sequence[str]) -> str: ...


def convert(
    value: Any, options: Options, limits: Limits, typed: SchemaMapping | None = None
) -> Conversion:
    if typed and options.force_list:
        raise TransformError(
            "The schema decides which elements are arrays.", Remedy("Leave out {force_list}.")
        )
    keys = split_pointer(options.pointer)
    slot = read_slot(value, keys)
    limit = OutputLimit(limits, options.max_output_bytes)
    produced: Any
    hints: list[str] = []
    if options.direction == "json_to_xml" and typed:
        produced = typed.write(slot, options, limits, keys)
    elif options.direction == "json_to_xml":
        produced = write_xml(slot, options.root_name, limit, keys)
    elif typed:
        produced, hints = typed.read(xml_in(slot, keys), options, limits, len(keys))
    else:
        produced, hints = read_xml(xml_in(slot, keys), options, limits, limit, len(keys))
    return Conversion(replace_slot(value, keys, produced), limit.encode(produced), hints)


def xml_in(slot: Any, keys: Sequence[str], direction: str = "xml_to_json") -> str:
    if isinstance(slot, str):
        return slot
    raise TransformError(
        f"{direction} needs a string of XML, but there is {kind_of(slot)} at {spell_place(keys)}.",
        Remedy("Set {pointer} to the place of the string."),
    )
