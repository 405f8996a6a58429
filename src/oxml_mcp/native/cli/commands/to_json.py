"""oxml-mcp to-json."""

from __future__ import annotations

import json
from argparse import ArgumentParser

from oxml_mcp.errors import EntityReferenceError
from oxml_mcp.native.cli.command import Result
from oxml_mcp.native.cli.commands.to_xml import ConversionCommand
from oxml_mcp.native.cli.options import add_indent_option, add_repeatable, add_xsd_options
from oxml_mcp.operations import Source, transform
from oxml_mcp.remedies import Remedy


class ToJsonCommand(ConversionCommand):
    direction = "xml_to_json"

    @staticmethod
    def add_options(parser: ArgumentParser) -> None:
        add_xsd_options(parser)
        add_indent_option(parser, default=0)
        add_repeatable(
            parser,
            "--force-list",
            metavar="NAME",
            help="an element that is always an array, or * for all; repeatable",
        )
        parser.add_argument(
            "--lossy", dest="lossless", action="store_false", help="trim text and leave out #order"
        )

    def answer(self, path: str) -> Result:
        try:
            value, pieces, _ = transform.run(self.request, Source(path), self.context)
        except EntityReferenceError as error:
            error.remedy = Remedy("To expand it, pass {external_files} with the folder of the DTD.")
            raise
        text = "".join(pieces)
        if self.options.indent:
            text = json.dumps(value, ensure_ascii=False, indent=self.options.indent)
        return Result(f"{text}\n", {"value": value})


COMMAND = ToJsonCommand
