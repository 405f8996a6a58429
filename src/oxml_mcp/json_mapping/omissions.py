"""Says what a conversion to JSON leaves out, since the way back cannot restore it."""

from __future__ import annotations

import re
from collections import Counter

from oxml_mcp.document.doctype import find_doctype
from oxml_mcp.document.source import content_start
from oxml_mcp.document.tokens import CDATA, COMMENT, INSTRUCTION, XML_DECLARATION
from oxml_mcp.errors import count_of, format_list
from oxml_mcp.remedies import Hint, Remedy

_UNPARSED = re.compile(rf"<(?=(\?|!.))(?:{COMMENT[1:]}|{INSTRUCTION[1:]}|{CDATA[1:]})", re.DOTALL)


def omission_hints(text: str) -> list[str]:
    """`text` is a well-formed document."""
    start = content_start(text)
    if doctype := find_doctype(text, start):
        text = text.replace(doctype, "", 1)
    declaration = XML_DECLARATION.match(text, start)
    kinds = Counter(_UNPARSED.findall(text, declaration.end() if declaration else start))
    matters = bool(doctype and re.search("SYSTEM|PUBLIC|<!ATTLIST", doctype))
    return hints_for(comments=kinds["!-"], instructions=kinds["?"], doctype=matters)


def hints_for(*, comments: int, instructions: int, doctype: bool = False) -> list[str]:
    kinds = (comments, "comment"), (instructions, "processing instruction")
    counted = [count_of(number, noun) for number, noun in kinds if number]
    counted += ["the DOCTYPE"] if doctype else []
    if not counted:
        return []
    cause = f"The JSON leaves out {format_list(counted, 'and')}."
    return [Hint(cause, Remedy("To change the document and lose nothing, use {xml_edit}."))]
