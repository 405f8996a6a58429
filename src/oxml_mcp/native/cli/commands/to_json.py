"""oxml-mcp to-json."""

from __future__ import annotations

import json
from argparse import ArgumentParser

from oxml_mcp.document.decoding import decode
from oxml_mcp.json_mapping.conversion import convert
from oxml_mcp.json_mapping.options import Options
from oxml_mcp.limits import UNLIMITED, UNPAGED
from oxml_mcp.native.cli.command import Result
from oxml_mcp.native.cli.converting import ConversionCommand
from oxml_mcp.native.cli.options import add_indent_option
from oxml_mcp.native.cli.schema_files import add_xsd_options


class ToJsonCommand(ConversionCommand):
    @staticmethod
    def add_options(parser: ArgumentParser) -> None:
        add_xsd_options(parser)
        add_indent_option(parser, default=0)
        parser.add_argument(
            "--force-list",
            action="append",
            default=[],
            metavar="NAME",
            help="an element that is always an array, or * for all; repeatable",
        )
        parser.add_argument("--lossy", action="store_true", help="trim text and leave out #order")

    def answer(self, path: str) -> Result:
        options = Options(
            "xml_to_json",
            max_output_bytes=UNLIMITED,
            force_list=self.options.force_list,
            lossless=not self.options.lossy,
        )
        value, pieces, hints = convert(decode(self.read(path)), options, UNPAGED, self.typed)
        text = "".join(pieces)
        if self.options.indent:
            text = json.dumps(value, ensure_ascii=False, indent=self.options.indent)
        return Result(f"{text}\n", {"value": value}, hints)


COMMAND = ToJsonCommand
