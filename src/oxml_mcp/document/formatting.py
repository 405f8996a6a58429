"""Changes a document's layout and nothing else.

It works on the text, not the tree, so CDATA, references, quotes and prefixes stay as written.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from oxml_mcp.document import tokens
from oxml_mcp.document.layout import is_mixed
from oxml_mcp.document.reader import collector_paused
from oxml_mcp.document.source import Source
from oxml_mcp.document.tokens import CDATA, COMMENT, INSTRUCTION, LITERAL, NAME, TAG
from oxml_mcp.limits import Limits, check_output_size, utf8_size

EmptyElements = Literal["self-closing", "spaced", "expanded"]

_TIDY_ATTRIBUTES = f"(?: {NAME}={LITERAL})*+"
_TIDY_TAG = re.compile(f"(<({NAME}){_TIDY_ATTRIBUTES})/>")
# Most elements hold only text and have tidy tags. Such a leaf is one token, and never changes.
_LEAF_OR_TIDY_START = f"(?![!?]){NAME}{_TIDY_ATTRIBUTES}>(?:[^<]++</{NAME}>|())"
_OTHER_MARKUP = ("</[^>]++>", COMMENT, INSTRUCTION, CDATA, TAG)
# The "<" is taken out of the alternatives so that the search can skip to it. The empty groups
# mark a tidy start tag and other markup, so a leaf has neither.
_TOKEN = re.compile(
    f"(<(?:{_LEAF_OR_TIDY_START}|()(?:{'|'.join(markup[1:] for markup in _OTHER_MARKUP)})))",
    re.DOTALL,
)


@dataclass(slots=True)
class _Element:
    name: str
    #: The start tag, without its closing bracket.
    opening: str
    #: Runs of text, with a child between each two: finished markup, or an element to lay out.
    content: list[Any]
    other_children: int = 0  # those that are not elements
    has_cdata: bool = False
    keeps_space: bool = False
    is_all_markup: bool = True  # no child is left to lay out


def format_document(
    source: Source, limits: Limits, indent: int = 0, empty_elements: EmptyElements = "self-closing"
) -> str:
    """`source` is a parsed document's, so it is well-formed. An indent of 0 minifies."""
    doctype = source.doctype
    prolog, declarations, body = (
        part.replace("\r\n", "\n").replace("\r", "\n")  # as every reader does
        for part in (
            source.text[source.start : doctype.start],
            source.text[doctype.start : doctype.end],
            source.text[doctype.end :],
        )
    )
    preserving = {
        attribute.element
        for attribute in doctype.attributes
        if (attribute.name, attribute.default) == ("xml:space", "preserve")
    }
    with collector_paused():
        formatter = _Formatter(limits, indent, empty_elements, preserving)
        parts = [*formatter.read(prolog), declarations, *formatter.read(body)]
        formatted = formatter.write([part for part in parts if part])
    check_output_size(utf8_size(formatted), limits)
    return formatted


class _Formatter:
    def __init__(
        self, limits: Limits, indent: int, style: EmptyElements, preserving: Collection[str]
    ) -> None:
        self._limits = limits
        self._style = style
        self._preserving = preserving
        self._mixed_names: set[str] = set()
        self._pieces: list[str] = []
        self._layout_size = 0
        self._line_break = cache(lambda depth: "\n" + " " * (indent * depth) if indent else "")

    def read(self, text: str) -> list[str | _Element]:
        """The top-level nodes of `text`."""
        current = _Element("", "", [])
        ancestors: list[_Element] = []
        parts = iter(_TOKEN.split(text))
        for run, markup, tidy_start, other in zip(parts, parts, parts, parts, strict=False):
            current.content.append(run)
            if tidy_start is not None:
                ancestors.append(current)
                opening = markup[:-1]
                current = _Element(opening[1:].partition(" ")[0], opening, [])
            elif other is None:
                current.content.append(markup)
            elif markup[1] == "/":
                finished, current = self._finish(current), ancestors.pop()
                current.content.append(finished)
                if type(finished) is not str:
                    current.is_all_markup = False
            elif markup[1] in "!?":
                current.content.append(markup)
                current.other_children += 1
                current.has_cdata |= markup.startswith("<![")
            elif markup[-2] == "/":
                current.content.append(self._empty(*_name_and_opening(markup)))
            else:
                ancestors.append(current)
                current = _Element(*_name_and_opening(markup), [])
        return current.content[1::2]

    def write(self, parts: list[str | _Element]) -> str:
        for index, part in enumerate(parts):
            if index:
                self._pieces.append(self._line_break(0))
            if isinstance(part, str):
                self._pieces.append(part)
            else:
                self._write_element(part, 0, keep_space=False)
        return "".join(self._pieces)

    def _finish(self, element: _Element) -> str | _Element:
        runs = element.content[::2]
        if len(runs) == 1:
            if runs[0]:
                return f"{element.opening}>{runs[0]}</{element.name}>"
            return self._empty(element.name, element.opening)
        if element.other_children == len(runs) - 1:
            # Indenting <a><!--c--></a> would give text to an element that had none.
            element.keeps_space = element.has_cdata or is_mixed(runs) or not any(runs)
        elif element.name not in self._mixed_names and (element.has_cdata or is_mixed(runs)):
            self._mixed_names.add(element.name)
        if self._preserving or "xml:space" in element.opening:
            element.keeps_space |= self._preserves_space(element)
        return element

    def _preserves_space(self, element: _Element) -> bool:
        for name, literal in tokens.ATTRIBUTE.findall(element.opening):
            if name == "xml:space":
                return bool(literal[1:-1] != "default")
        return element.name in self._preserving

    def _empty(self, name: str, opening: str) -> str:
        if self._style == "expanded":
            return f"{opening}></{name}>"
        return opening + (" />" if self._style == "spaced" else "/>")

    def _write_element(self, element: _Element, depth: int, *, keep_space: bool) -> None:
        pieces = self._pieces
        if keep_space or element.keeps_space or element.name in self._mixed_names:
            keep_space, parts, inner, outer = True, element.content, "", ""
        else:
            parts = element.content[1::2]
            inner, outer = self._line_break(depth + 1), self._line_break(depth)
            self._layout_size += len(parts) * len(inner) + len(outer)
            check_output_size(self._layout_size, self._limits)
        if element.is_all_markup:
            pieces.append(f"{element.opening}>{inner}{inner.join(parts)}{outer}</{element.name}>")
            return
        pieces.append(element.opening + ">")
        for part in parts:
            pieces.append(inner)
            if type(part) is str:
                pieces.append(part)
            else:
                self._write_element(part, depth + 1, keep_space=keep_space)
        pieces.append(f"{outer}</{element.name}>")


def _name_and_opening(tag: str) -> tuple[str, str]:
    """A start tag's name, and the tag with single spaces and no closing bracket."""
    if tidy := _TIDY_TAG.fullmatch(tag):
        return tidy[2], tidy[1]
    name = tokens.TAG_NAME.findall(tag)[0]
    attributes = "".join(f" {key}={value}" for key, value in tokens.ATTRIBUTE.findall(tag))
    return name, f"<{name}{attributes}"
