"""The functions that read files. Each goes through the run's `Reader`."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.characters import FORBIDDEN, NCNAME, SPACE
from oxml_mcp.document.external import File
from oxml_mcp.document.locations import quoted, rebase
from oxml_mcp.document.nodes import XML_BASE, Node
from oxml_mcp.errors import LocatedError
from oxml_mcp.remedies import Remedy
from oxml_mcp.xpath import BUILT_IN, Fault, Frame, Item, Items, Map, is_node
from oxml_mcp.xpath.axes import AXES
from oxml_mcp.xpath.values.items import atomize
from oxml_mcp.xslt.functions.registry import function
from oxml_mcp.xslt.transformation import transformation_of


class MissingFile(Fault):
    remedy = Remedy("Supply it with {external_files}.")

    def __init__(self, code: str, location: str) -> None:
        super().__init__(code, f"it reads {quoted(location)}, which is missing or out of reach")


def open_document(frame: Frame, location: str, base: File) -> Document:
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


def static_base(frame: Frame, name: str | None = None) -> File:
    return transformation_of(frame).reader.base(name or frame.environment.base_uri or "")


def base_of_node(frame: Frame, node: Node) -> File:
    """A document without a name is taken to lie beside the stylesheet."""
    document = frame.context.document_of(node)
    line = [each for each in AXES["ancestor-or-self"](document, node) if isinstance(each, Element)]
    run = transformation_of(frame)
    base = document.base_uri or document.name or run.reader.main.name
    for element in reversed(line):
        base = rebase(base, element.get(XML_BASE, ""))
    # A source given as inline text has no folder on disk to read from.
    is_text = document is run.source and not (
        document.name and run.reader.resolver.base(document.name).listed
    )
    return File(base, "") if is_text else run.reader.base(base)


@function("document(item()*, node()*) as node()*", given="frame")
def _document(frame: Frame, locations: Items, holders: Items | None = None) -> Items:
    """A location that a node holds is relative to that node."""
    is_compatible = frame.environment.dialect.converts
    if holders is not None and len(holders) != 1 and not (holders and is_compatible):
        raise Fault("XPTY0004", "argument 2 of document() must be one node")
    found: list[Node] = []
    for each in locations:
        holder = holders[0] if holders else each
        base = base_of_node(frame, holder) if is_node(holder) else static_base(frame)
        for value in atomize([each]):
            if not (isinstance(value, str) or is_compatible):
                raise Fault("XPTY0004", "document() takes strings and nodes")
            found += _located(frame, frame.environment.dialect.format_atomic(value), holder, base)
    return frame.context.in_document_order(found)


def _located(frame: Frame, written: str, holder: Item, base: File) -> list[Node]:
    (location, _, fragment), reader = written.partition("#"), transformation_of(frame).reader
    document = frame.context.document_of(holder) if is_node(holder) else None
    try:
        if location or not (document and document.source.text):
            document = open_document(frame, location, base)
    except MissingFile:
        # XSLT 1.0 allows this, and stylesheets test for optional files in this way.
        if frame.environment.dialect.converts and reader.notes_as_absent(location, base):
            return []
        raise
    if fragment and not NCNAME.fullmatch(fragment):
        raise Fault("XTDE1160", f"the fragment {quoted(fragment)} is not an id")
    node = document.ids.get(fragment) if fragment else document.top
    return [] if node is None else [node]


@function("doc(xs:string?) as document-node()?", given="frame")
def _doc(frame: Frame, location: str | None) -> Node | None:
    return (
        None
        if location is None
        else open_document(frame, location.partition("#")[0], static_base(frame)).top
    )


@function("unparsed-text(xs:string?, xs:string) as xs:string?", given="frame")
def _unparsed_text(frame: Frame, location: str | None, encoding: str | None = None) -> str | None:
    if location is None:
        return None
    if "#" in location:
        raise Fault("FOUT1170", f"{quoted(location)} has a fragment")
    encoding_name = quoted(encoding or "UTF-8")
    try:
        "".encode(encoding or "UTF-8")
        file = transformation_of(frame).reader.file(location, static_base(frame), encoding)
    except (LookupError, ValueError, LocatedError):
        raise Fault("FOUT1190", f"{quoted(location)} cannot be read as {encoding_name}") from None
    if file is None:
        raise MissingFile("FOUT1170", location)
    if FORBIDDEN.search(file.text):
        raise Fault("FOUT1190", f"{quoted(location)} has a character that XML forbids")
    return file.text.removeprefix("\ufeff")


@function("unparsed-text-lines(xs:string?, xs:string) as xs:string*", given="frame")
def _unparsed_text_lines(frame: Frame, location: str | None, encoding: str | None = None) -> Items:
    lines = re.split("\r\n|\r|\n", _unparsed_text(frame, location, encoding) or "")
    frame.check_items(len(lines))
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
