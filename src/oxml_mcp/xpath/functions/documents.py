"""The functions that name documents. They reach only what the context's resolver gives."""

from __future__ import annotations

import re
from collections.abc import Callable

from oxml_mcp.document.characters import FORBIDDEN, words
from oxml_mcp.document.nodes import DOCUMENT, Node
from oxml_mcp.document.tree import Document
from oxml_mcp.errors import LimitError, OxmlError, truncate
from oxml_mcp.xpath.context import DocumentResolver, Frame
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.functions.registry import BUILT_IN, function
from oxml_mcp.xpath.values.atomic import Uri
from oxml_mcp.xpath.values.items import Item, Items, Map

READERS = words(
    "doc doc-available collection json-doc unparsed-text unparsed-text-lines "
    "unparsed-text-available"
)


@function("doc(xs:string?) as document-node()?", given="frame")
def _doc(frame: Frame, name: str | None) -> Node | None:
    if name is None:
        return None
    known, name = _known(frame), _located(frame, name)
    return known[name].top if name in known else _adopted(frame, _resolver(frame, name).doc(name))


@function("doc-available(xs:string?) as xs:boolean", given="frame")
def _doc_available(frame: Frame, name: str | None) -> bool:
    return _succeeds(lambda: _doc(frame, name))


@function("unparsed-text(xs:string?, xs:string) as xs:string?", given="frame")
def _unparsed_text(frame: Frame, name: str | None, encoding: str | None = None) -> str | None:
    text = None if name is None else _text(frame, name, encoding)
    if forbidden := FORBIDDEN.search(text or ""):
        cause = f'"{truncate(name or "")}" has U+{ord(forbidden[0]):04X}, which is no XML character'
        raise Fault("FOUT1190", cause)
    return text


@function("unparsed-text-lines(xs:string?, xs:string) as xs:string*", given="frame")
def _unparsed_text_lines(frame: Frame, name: str | None, encoding: str | None = None) -> Items:
    text = _unparsed_text(frame, name, encoding) or ""
    lines = re.split("\r\n?|\n", text, maxsplit=min(frame.limits.range_items, len(text)))
    frame.check_items(len(lines))
    return lines if lines[-1] else lines[:-1]


@function("unparsed-text-available(xs:string?, xs:string) as xs:boolean", given="frame")
def _unparsed_text_available(frame: Frame, name: str | None, encoding: str | None = None) -> bool:
    return _succeeds(lambda: _unparsed_text(frame, name, encoding))


@function("json-doc(xs:string?, map(*)) as item()?", given="frame")
def _json_doc(frame: Frame, name: str | None, options: Map | None = None) -> Item:
    return BUILT_IN["parse-json"].body(None if name is None else _text(frame, name, None), options)


@function("collection(xs:string?) as document-node()*", given="frame")
def _collection(frame: Frame, glob: str | None = None) -> Items:
    if glob is None:
        return [document.top for document in frame.context.documents]
    memo = frame.context.memo
    if (_collection, glob) not in memo:
        found = _resolver(frame, glob).collection(_located(frame, glob))
        memo[_collection, glob] = [_adopted(frame, document) for document in found]
    return memo[_collection, glob]  # type: ignore[no-any-return]


@function("document-uri(node()?) as xs:anyURI?", given="frame", omitted=".")
def _document_uri(frame: Frame, node: Node | None) -> Uri | None:
    if node is None or getattr(node, "tag", None) != DOCUMENT:
        return None
    name = frame.context.document_of(node).name
    return Uri(name) if name else None


def _succeeds(read: Callable[[], object]) -> bool:
    try:
        return read() is not None
    except LimitError:
        raise
    except (Fault, OxmlError):
        return False


def _text(frame: Frame, name: str, encoding: str | None) -> str:
    return _resolver(frame, name).text(_located(frame, name), encoding).removeprefix("\ufeff")


def _located(frame: Frame, name: str) -> str:
    if not (base := frame.environment.base_uri):
        return name
    from oxml_mcp.xpath.functions.strings import joined_uri

    return joined_uri(base, name)


def _resolver(frame: Frame, name: str) -> DocumentResolver:
    if frame.context.resolver is None:
        raise Fault("FODC0002", f'"{truncate(name)}" is out of reach: no documents are listed here')
    return frame.context.resolver


def _known(frame: Frame) -> dict[str | None, Document]:
    """One name always gives the same nodes."""
    memo = frame.context.memo
    if _known not in memo:
        whole = frame.context.documents if frame.context.has_whole_documents else ()
        memo[_known] = {document.name: document for document in whole}
    return memo[_known]  # type: ignore[no-any-return]


def _adopted(frame: Frame, document: Document) -> Node:
    if document.name:
        document = _known(frame).setdefault(document.name, document)
    frame.context.add(document)
    return document.top
