"""The stylesheet that a document names in an `xml-stylesheet` instruction."""

from __future__ import annotations

import re
from html import unescape
from itertools import takewhile

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import INSTRUCTION, split_instruction

_PSEUDO_ATTRIBUTE = re.compile(r"""([\w-]+)\s*=\s*(["'])(.*?)\2""", re.DOTALL)
_TYPES = ("text/xsl", "text/xslt", "application/xslt+xml", "application/xml", "text/xml")


def associated_stylesheet(document: Document) -> str | None:
    """The `href` of the first such instruction that names XSLT and is not an alternate."""
    for node in takewhile(lambda node: node is not document.root, document.top):
        target, data = split_instruction(node) if node.tag is INSTRUCTION else ("", "")
        given = {name: unescape(value) for name, _, value in _PSEUDO_ATTRIBUTE.findall(data)}
        is_xslt = given.get("type", "").partition(";")[0].strip().lower() in _TYPES
        if target == "xml-stylesheet" and is_xslt and given.get("alternate") != "yes":
            return given.get("href")
    return None
