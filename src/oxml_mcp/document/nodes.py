"""The seven kinds of XPath node, over ElementTree's C elements.

The document, elements, comments and processing instructions are `Element`s, told apart by
`tag`: DOCUMENT, `{uri}local` or `local`, COMMENT, INSTRUCTION. An instruction's `text` is its
target, a space and its data. Attributes, texts and namespaces have no object in the tree, so
they are small tuples, made when asked for and equal when they stand for the same node.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import iadd, itemgetter
from typing import Any, NamedTuple, TypeAlias
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import SPACE

DOCUMENT = "#document"
#: The tag of the element that keeps a parentless attribute, text or namespace. It is not a node.
HOLDER = "#holder"
# ElementTree tags these nodes with its factory functions.
COMMENT: Any = ElementTree.Comment
INSTRUCTION: Any = ElementTree.ProcessingInstruction

XML_NAMESPACE = "http://www.w3.org/XML/1998/namespace"
XSLT_NAMESPACE = "http://www.w3.org/1999/XSL/Transform"
XMLNS_NAMESPACE = "http://www.w3.org/2000/xmlns/"
XINCLUDE_NAMESPACE = "http://www.w3.org/2001/XInclude"
XML_BASE = f"{{{XML_NAMESPACE}}}base"
XML_ID = f"{{{XML_NAMESPACE}}}id"
XML_LANG = f"{{{XML_NAMESPACE}}}lang"
XML_SPACE = f"{{{XML_NAMESPACE}}}space"

_all_children = itemgetter(slice(None))


class Attribute(NamedTuple):
    owner: Element
    name: str


class Text(NamedTuple):
    """The `text` that opens `owner`'s content, or the `tail` that follows `owner`.

    It is empty only if it has no parent.
    """

    owner: Element
    is_tail: bool


class Namespace(NamedTuple):
    owner: Element
    prefix: str
    uri: str


Node: TypeAlias = Element | Attribute | Text | Namespace


def is_element(node: Node) -> bool:
    return isinstance(node, Element) and isinstance(node.tag, str) and node.tag[0] != "#"


def split_name(name: str) -> tuple[str, str]:
    """The namespace URI ("" for none) and the local part of an element or attribute name."""
    uri, _, local = name.rpartition("}")
    return uri[1:], local


def join_name(uri: str, local: str) -> str:
    """A name as the tree holds it."""
    return f"{{{uri}}}{local}" if uri else local


def is_reserved_binding(prefix: str, uri: str) -> bool:
    """Whether Namespaces in XML forbids it."""
    return (
        prefix == "xmlns" or uri == XMLNS_NAMESPACE or (prefix == "xml") != (uri == XML_NAMESPACE)
    )


def split_instruction(instruction: Element) -> tuple[str, str]:
    target, _, data = (instruction.text or "").partition(" ")
    return target, data


def children(parent: Element) -> Iterator[Element | Text]:
    if parent.text and isinstance(parent.tag, str):
        yield Text(parent, False)
    for child in parent:
        yield child
        if child.tail:
            yield Text(child, True)


def below(parents: Iterable[Element]) -> list[Element]:
    """The elements, comments and instructions directly under all of `parents`."""
    # To iterate over an element ends in an exception, which takes longer than a slice does.
    return reduce(iadd, map(_all_children, filter(len, parents)), [])


def own_text(element: Element) -> str:
    """All the text directly inside an element, on both sides of its comments and children."""
    return "".join([element.text or "", *[child.tail or "" for child in element]])


def has_text(element: Element) -> bool:
    """Whether its own text is more than white space."""
    return bool(own_text(element).strip(SPACE))


def text_runs(parent: Element) -> list[str]:
    """The text before the first child element, and after each. Comments do not divide it."""
    runs = [[parent.text or ""]]
    for child in parent:
        if isinstance(child.tag, str):
            runs.append([])
        runs[-1].append(child.tail or "")
    return list(map("".join, runs))


def string_value(node: Node) -> str:
    if isinstance(node, Element):
        if node.tag is INSTRUCTION:
            return split_instruction(node)[1]
        if not len(node):
            return node.text or ""
        # Element.itertext() would include the text of comments and instructions.
        if next(node.iter(COMMENT), None) is None and next(node.iter(INSTRUCTION), None) is None:
            return "".join(node.itertext())
        pieces: list[str] = []
        _gather_text(node, pieces)
        return "".join(pieces)
    if isinstance(node, Attribute):
        return node.owner.attrib[node.name]
    if isinstance(node, Text):
        return (node.owner.tail if node.is_tail else node.owner.text) or ""
    return node.uri


def _gather_text(element: Element, pieces: list[str]) -> None:
    if element.text:
        pieces.append(element.text)
    for child in element:
        if len(child):
            _gather_text(child, pieces)
        elif child.text and isinstance(child.tag, str):
            pieces.append(child.text)
        if child.tail:
            pieces.append(child.tail)
