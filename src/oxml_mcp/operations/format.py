"""Indents or minifies a document."""

from __future__ import annotations

from typing import NamedTuple

from oxml_mcp.document.decoding import line_end
from oxml_mcp.document.signature import SIGNATURE_HINT, is_signed_text
from oxml_mcp.formatting.formatter import EmptyElements, Style, checked_source, format_in_style
from oxml_mcp.limits import utf8_size
from oxml_mcp.operations.context import Context, Json
from oxml_mcp.operations.sources import Source


class Request(NamedTuple):
    indent: int = 0
    empty_elements: EmptyElements = "self-closing"
    tabs: bool = False
    keep_blank_lines: bool = False
    #: Whether the result takes the file's place, and so keeps its kind of line end.
    as_saved: bool = False


class Result(NamedTuple):
    original: str
    xml: str
    line_end: str
    breaks_signature: bool

    def sizes(self) -> Json:
        return {"original_size": utf8_size(self.original), "formatted_size": utf8_size(self.xml)}

    def to_json(self) -> Json:
        return {"xml": self.xml, **self.sizes()}


def run(request: Request, source: Source, context: Context) -> Result:
    context = context.as_written()
    context.require_xml(source)
    text, limits, tree = context.text(source), context.limits, source.tree
    checked = tree.source if tree and tree.read_as == "xml" else checked_source(text, limits)
    indent = "\t" if request.tabs else " " * request.indent
    end = line_end(text) if request.as_saved else None
    style = Style(indent, request.empty_elements, request.keep_blank_lines, end)
    xml, end = format_in_style(checked, limits, style), end or "\n"
    is_same = text.startswith(xml) and text[len(xml) :] in ("", end)
    breaks_signature = not is_same and is_signed_text(text, limits)
    context.hints += [*checked.space_hints, *[SIGNATURE_HINT] * breaks_signature]
    return Result(text, xml, end, breaks_signature)
