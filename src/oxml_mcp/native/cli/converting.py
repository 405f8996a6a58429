"""What to-json and to-xml share."""

from __future__ import annotations

from argparse import Namespace

from oxml_mcp.json_mapping.conversion import SchemaMapping
from oxml_mcp.native.cli.command import Command
from oxml_mcp.native.cli.schema_files import load_xsd


class ConversionCommand(Command):
    resolves = False

    def __init__(self, options: Namespace) -> None:
        super().__init__(options)
        self.typed: SchemaMapping | None = None
        if options.xsd:
            from oxml_mcp.typed_json.mapping import TypedMapping  # slow to import

            self.typed = TypedMapping(load_xsd(options))
