"""The functions that read files. Each goes through the run's `Reader`."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.characters import FORBIDDEN, NCNAME, SPACE
from oxml_mcp.document.locations import quoted, rebase
from oxml_mcp.document.nodes import XML_BASE, Node
from oxml_mcp.errors import LocatedError
from oxml_mcp.xpath import BUILT_IN, Fault, Frame, Item, Items, Map, is_node
from oxml_mcp.xpath.axes import AXES
from oxml_mcp.xpath.values.items import atomize
from oxml_mcp.xslt.functions.registry import function
from oxml_mcp.xslt.modules import SUPPLY_IT
from oxml_mcp.xslt.transformation import transformation_of


class MissingFile(Fault):
    remedy = SUPPLY_IT

    def __init__(self, code: str, location: str) -> None:
        super().__init__(code, f"it reads {quoted(location)}, which is missing or out of reach")


def open_document(frame: Frame, location: str, base: str) -> Document:
    try:
        document = transformation_of(frame).reader.document(location.strip(SPACE), base)
    except LocatedError as error:
        cause = (
            f"{quoted(location)} is not XML at line {error.line}: {error.cause.removesuffix('.')}"
        )
        raise Fault("FODC0002", cause) from None
    if document is None:
        raise MissingFile("FODC0002", location)
    frame.context.add(document)
    return document


def _static_base(frame: Frame) -> str:
    return frame.environment.base_uri or ""


def _base_of(frame: Frame, node: Node) -> str:
    """A document without a name is taken to lie beside the stylesheet."""
    document = frame.context.document_of(node)
    line = [each for each in AXES["ancestor-or-self"](document, node) if isinstance(each, Element)]
    base = document.base_uri or document.name or transformation_of(frame).reader.main.name
    for element in reversed(line):
        base = rebase(base, element.get(XML_BASE, ""))
    return base


@function("document(item()*, node()*) as node()*", given="frame")
def _document(frame: Frame, locations: Items, holders: Items | None = None) -> Items:
    """A location that a node holds is relative to that node."""
    is_compatible = frame.environment.dialect.converts
    if holders is not None and len(holders) != 1 and not (holders and is_compatible):
        raise Fault("XPTY0004", "argument 2 of document() must be one node")
    found: list[Node] = []
    for each in locations:
        holder = holders[0] if holders else each
        base = _base_of(frame, holder) if is_node(holder) else _static_base(frame)
        for value in atomize([each]):
            if not (isinstance(value, str) or is_compatible):
                raise Fault("XPTY0004", "document() takes strings and nodes")
            location, _, fragment = frame.environment.dialect.spell(value).partition("#")
            try:
                if (
                    not location
                    and is_node(holder)
                    and frame.context.document_of(holder).source.text
                ):
                    document = frame.context.document_of(holder)
                else:
                    document = open_document(frame, location, base)
            except MissingFile:
                if not (is_compatible and transformation_of(frame).reader.may_miss):
                    raise
                # XSLT 1.0 allows this, and stylesheets test for optional files in this way.
                transformation_of(frame).reader.missing[location] = None
                continue
            if fragment and not NCNAME.fullmatch(fragment):
                raise Fault("XTDE1160", f"the fragment {quoted(fragment)} is not an id")
            found += (
                [document.ids[fragment]]
                if fragment in document.ids
                else []
                if fragment
                else [document.top]
            )
    return frame.context.in_document_order(found)


@function("doc(xs:string?) as document-node()?", given="frame")
def _doc(frame: Frame, location: str | None) -> Node | None:
    return (
        None
        if location is None
        else open_document(frame, location.partition("#")[0], _static_base(frame)).top
    )


@function("unparsed-text(xs:string?, xs:string) as xs:string?", given="frame")
def _unparsed_text(frame: Frame, location: str | None, encoding: str = "UTF-8") -> str | None:
    """The host has decoded the file already, by its byte order mark or else as UTF-8."""
    if location is None:
        return None
    if "#" in location:
        raise Fault("FOUT1170", f"{quoted(location)} has a fragment")
    try:
        "".encode(encoding)
        file = transformation_of(frame).reader.file(location, _static_base(frame))
    except (LookupError, ValueError, LocatedError):
        raise Fault(
            "FOUT1190", f"{quoted(location)} cannot be read as {quoted(encoding)}"
        ) from None
    if file is None:
        raise MissingFile("FOUT1170", location)
    if FORBIDDEN.search(file.text):
        raise Fault("FOUT1190", f"{quoted(location)} has a character that XML forbids")
    return file.text.removeprefix("\ufeff")


@function("unparsed-text-lines(xs:string?, xs:string) as xs:string*", given="frame")
def _unparsed_text_lines(frame: Frame, location: str | None, encoding: str = "UTF-8") -> Items:
    lines = re.split("\r\n|\r|\n", _unparsed_text(frame, location, encoding) or "")
    return lines if lines[-1] else lines[:-1]


@function("json-doc(xs:string?, map(*)) as item()?", given="frame")
def _json_doc(frame: Frame, location: str | None, options: Map | None = None) -> Item:
    return BUILT_IN["parse-json"].body(_unparsed_text(frame, location), options)


def _succeeds(read: Callable[..., Any]) -> Callable[..., bool]:
    def is_available(*arguments: Any) -> bool:
        try:
            return read(*arguments) is not None
        except Fault:
            return False

    return is_available


function("doc-available(xs:string?) as xs:boolean", given="frame")(_succeeds(_doc))
function("stream-available(xs:string?) as xs:boolean", given="frame")(_succeeds(_doc))
function(
    "unparsed-text-available(xs:string?, xs:string) as xs:boolean", given="frame", arities=(1, 2)
)(_succeeds(_unparsed_text))
# A stylesheet sees no environment.
function("environment-variable(xs:string) as xs:string?")(lambda name: None)
function("available-environment-variables() as xs:string*")(lambda: ())
