"""The typed mapping in the form that a conversion takes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from oxml_mcp.document import parse
from oxml_mcp.json_mapping.omissions import omission_hints
from oxml_mcp.json_mapping.options import Options
from oxml_mcp.limits import Limits
from oxml_mcp.typed_json import read_typed, write_typed
from oxml_mcp.validation.xsd import Schema


@dataclass(frozen=True)
class TypedMapping:
    schema: Schema

    def read(
        self, text: str, options: Options, limits: Limits, levels_above: int
    ) -> tuple[Any, list[str]]:
        document = parse(text, limits, compact=False)
        value, hints = read_typed(
            self.schema, document, limits, lossless=options.lossless, levels_above=levels_above
        )
        return value, [*document.hints, *hints, *omission_hints(text)]

    def write(self, value: Any, options: Options, limits: Limits, place: Sequence[str]) -> str:
        return write_typed(self.schema, value, options.root_name, limits, place=place)
