"""A fast path for the tools that need a verdict but no tree. `reader.parse` defines its answers.

Expat runs with no handlers, and depth and nodes are counted with byte operations. That is exact
when each `<` opens a tag and each `>` closes one. Other texts, and faults, are left to `parse`.
"""

from __future__ import annotations

import re
from array import array
from itertools import accumulate
from typing import NamedTuple
from xml.parsers.expat import ExpatError

from oxml_mcp.document.doctype import find_doctype
from oxml_mcp.document.expat_input import create_parser, encode
from oxml_mcp.document.source import Source, content_start, prepare
from oxml_mcp.document.tokens import CDATA, COMMENT, INSTRUCTION, XML_DECLARATION
from oxml_mcp.limits import ELEMENT_DEPTH, Limits

_UNPARSED = re.compile(f"{COMMENT}|{INSTRUCTION}|{CDATA}".encode(), re.DOTALL)
# NUL and the other control bytes below cannot be in a well-formed text, so they can be marks.
_OTHER_NODE, _END_TAG, _EMPTY_END = b"\0", b"\1", b"\2"
_NOT_MARKS = bytes(set(range(256)) - set(b"<>\"'\0\1\2"))
_DEPTH_STEPS = bytes.maketrans(b"<\1\2", b"\x01\xff\xff")
_LITERAL = re.compile(rb"\"[^\"]*\"|'[^']*'")
_QUOTES_IN_TEXT = re.compile(rb">[\"'\0]*[\"']")


class Skimmed(NamedTuple):
    source: Source
    #: The bytes, with a placeholder for each comment, instruction and CDATA section.
    tags_and_text: bytes
    marks: bytes
    namespace_declarations: int

    def count_nodes(self) -> int:
        data, marks = self.tags_and_text, self.marks
        literals = len(_LITERAL.findall(_QUOTES_IN_TEXT.sub(b">", marks)))
        attributes = literals - self.namespace_declarations
        root = data[data.find(b"<") : data.rfind(b">") + 1].replace(_OTHER_NODE, b"<>")
        texts = root.count(b">") - 1 - root.count(b"><")
        return 1 + marks.count(b"<") + attributes + texts + marks.count(_OTHER_NODE)


def skim(text: str, limits: Limits) -> Skimmed | None:
    """None unless the text is certainly well-formed and within the limits."""
    start = content_start(text)
    if find_doctype(text, start):
        return None
    source = prepare(text, limits)
    declaration = XML_DECLARATION.match(text, start)
    data = encode(text[declaration.end() if declaration else start :])
    tags_and_text = _UNPARSED.sub(_placeholder, data) if b"!" in data or b"?" in data else data
    marks = _marks(tags_and_text)
    if marks is None:
        return None
    declarations: list[object] = []
    parser = create_parser()
    parser.StartNamespaceDeclHandler = lambda prefix, _: declarations.append(prefix)
    try:
        parser.Parse(encode("\ufeff" + (declaration[0] if declaration else "")))
        parser.Parse(data, True)
    except ExpatError:
        return None
    return Skimmed(source, tags_and_text, marks, len(declarations))


def _marks(data: bytes) -> bytes | None:
    """The brackets and quotes alone. None if they do not pair up, or nest too deeply."""
    marks = data.replace(b"</", _END_TAG).replace(b"/>", _EMPTY_END + b">")
    marks = marks.translate(None, _NOT_MARKS)
    elements, tags = marks.count(b"<"), marks.count(b">")
    if not elements or tags != elements + marks.count(_END_TAG):
        return None
    steps = array("b", marks.translate(_DEPTH_STEPS, b">\"'\0"))
    return marks if max(accumulate(steps)) <= ELEMENT_DEPTH else None


def _placeholder(unparsed: re.Match[bytes]) -> bytes:
    if not unparsed[0].startswith(b"<!["):
        return _OTHER_NODE
    return b"" if unparsed[0] == b"<![CDATA[]]>" else b"text"
