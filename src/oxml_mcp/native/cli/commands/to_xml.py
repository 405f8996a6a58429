"""oxml-mcp to-xml."""

from __future__ import annotations

import json
from argparse import ArgumentParser

from oxml_mcp.errors import ArgumentError, EncodingError, LocatedError, TransformError
from oxml_mcp.json_mapping.conversion import convert
from oxml_mcp.json_mapping.options import Options
from oxml_mcp.json_mapping.values import check_depth
from oxml_mcp.json_text import decode_json
from oxml_mcp.limits import UNLIMITED, UNPAGED
from oxml_mcp.native.cli.command import Result
from oxml_mcp.native.cli.converting import ConversionCommand
from oxml_mcp.native.cli.schema_files import add_xsd_options


class ToXmlCommand(ConversionCommand):
    @staticmethod
    def add_options(parser: ArgumentParser) -> None:
        add_xsd_options(parser)
        parser.add_argument(
            "--root-name", metavar="NAME", help="the root element, unless the value's one key is"
        )

    def answer(self, path: str) -> Result:
        value = _read_json(self.read(path))
        check_depth(value)
        options = Options("json_to_xml", self.options.root_name, max_output_bytes=UNLIMITED)
        xml, _, hints = convert(value, options, UNPAGED, self.typed)
        return Result(f"{xml}\n", {"value": xml}, hints)


def _read_json(data: bytes) -> object:
    try:
        return decode_json(data.decode(json.detect_encoding(data)))
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding)
        cause = f"the bytes here are not {error.encoding.upper()}. Save the file as UTF-8."
        raise EncodingError(cause, before, len(before)) from None
    except json.JSONDecodeError as error:
        raise LocatedError(f"this is not JSON: {error.msg}.", error.doc, error.pos) from None
    except ArgumentError as error:  # a repeated key is the file's fault, not the command line's
        raise TransformError(error.cause) from None
    except ValueError as error:
        raise TransformError(f"{error}.") from None


COMMAND = ToXmlCommand
