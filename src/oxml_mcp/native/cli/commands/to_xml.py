"""oxml-mcp to-xml."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace

from oxml_mcp.errors import ArgumentError, EncodingError, LocatedError, TransformError
from oxml_mcp.json_mapping.values import check_depth
from oxml_mcp.json_text import decode_json
from oxml_mcp.native.cli.command import Command, Result
from oxml_mcp.native.cli.options import add_xsd_options
from oxml_mcp.operations import request_from, transform


class ConversionCommand(Command):
    direction: str

    def __init__(self, options: Namespace) -> None:
        super().__init__(options)
        request = request_from(
            transform.Request,
            vars(options),
            direction=self.direction,
            xsd=self.context.xsd(),
            resolves=bool(options.resolve),
        )
        self.request = transform.load(request, self.context)


class ToXmlCommand(ConversionCommand):
    resolves = False
    has_formats = False
    recover_help = ""
    direction = "json_to_xml"

    @staticmethod
    def add_options(parser: ArgumentParser) -> None:
        add_xsd_options(parser)
        parser.add_argument(
            "--root-name", metavar="NAME", help="the root element, unless the value's one key is"
        )

    def answer(self, path: str) -> Result:
        value = _read_json(self.context.store.read_bytes(path))
        check_depth(value)
        xml = transform.run(self.request, value, self.context).value
        return Result(f"{xml}\n", {"value": xml})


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
