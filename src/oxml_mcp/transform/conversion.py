"""One conversion as its options describe it, for the tool and the hooks alike."""

from __future__ import annotations

from typing import Any, NamedTuple

from oxml_mcp.errors import TransformError
from oxml_mcp.limits import Limits
from oxml_mcp.remedies import Remedy
from oxml_mcp.transform.from_json import write_xml
from oxml_mcp.transform.options import Options
from oxml_mcp.transform.output_limit import OutputLimit
from oxml_mcp.transform.pointers import read_slot, replace_slot, spell_place, split_pointer
from oxml_mcp.transform.to_json import read_xml
from oxml_mcp.transform.values import kind_of


class Conversion(NamedTuple):
    #: The input with its slot replaced.
    value: Any
    #: What is now in the slot, as JSON text.
    slot_json: str
    hints: list[str]


def convert(value: Any, options: Options, limits: Limits) -> Conversion:
    keys = split_pointer(options.pointer)
    slot = read_slot(value, keys)
    limit = OutputLimit(limits, options.max_output_bytes)
    produced: Any
    if options.direction == "json_to_xml":
        produced, hints = write_xml(slot, options.root_name, limit, keys), list[str]()
    elif isinstance(slot, str):
        produced, hints = read_xml(slot, options, limits, limit, len(keys))
    else:
        raise TransformError(
            f"xml_to_json needs a string of XML, but there is {kind_of(slot)} at "
            f"{spell_place(keys)}.",
            Remedy("Set {pointer} to the place of the string."),
        )
    return Conversion(replace_slot(value, keys, produced), limit.encode(produced), hints)
