"""The functions that name documents. They reach only what the context's resolver gives."""

from __future__ import annotations

from oxml_mcp.document.nodes import DOCUMENT, Node
from oxml_mcp.document.tree import Document
from oxml_mcp.errors import LimitError, OxmlError, truncate
from oxml_mcp.xpath.context import DocumentResolver, Frame
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.functions.registry import function
from oxml_mcp.xpath.values.atomic import Uri
from oxml_mcp.xpath.values.items import Items

READERS = frozenset({"doc", "doc-available", "collection"})


@function("doc(xs:string?) as document-node()?", given="frame")
def _doc(frame: Frame, name: str | None) -> Node | None:
    if name is None:
        return None
    known = _known(frame)
    return known[name].top if name in known else _adopted(frame, _resolver(frame, name).doc(name))


@function("doc-available(xs:string?) as xs:boolean", given="frame")
def _doc_available(frame: Frame, name: str | None) -> bool:
    try:
        return _doc(frame, name) is not None
    except LimitError:
        raise
    except (Fault, OxmlError):
        return False


@function("collection(xs:string?) as document-node()*", given="frame")
def _collection(frame: Frame, glob: str | None = None) -> Items:
    if glob is None:
        return [document.top for document in frame.context.documents]
    memo = frame.context.memo
    if (_collection, glob) not in memo:
        found = _resolver(frame, glob).collection(glob)
        memo[_collection, glob] = [_adopted(frame, document) for document in found]
    return memo[_collection, glob]  # type: ignore[no-any-return]


@function("document-uri(node()?) as xs:anyURI?", given="frame", omitted=".")
def _document_uri(frame: Frame, node: Node | None) -> Uri | None:
    if node is None or getattr(node, "tag", None) != DOCUMENT:
        return None
    name = frame.context.document_of(node).name
    return Uri(name) if name else None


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
