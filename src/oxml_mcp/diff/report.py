"""Describes differences: as data, and as one line each for a reader."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from itertools import count
from typing import Any
from unicodedata import category, normalize
from xml.etree.ElementTree import Element

from oxml_mcp.diff.comparison import Difference, Kind
from oxml_mcp.diff.keys import KeyFinder
from oxml_mcp.diff.paths import KeyedPaths
from oxml_mcp.document import Document
from oxml_mcp.document.characters import common_prefix_length
from oxml_mcp.document.nodes import Node, Text, is_element, split_name, string_value
from oxml_mcp.document.paths import NameTest
from oxml_mcp.errors import count_of, truncate
from oxml_mcp.json_text import encode_json
from oxml_mcp.limits import Limits
from oxml_mcp.serialization.escaping import escape_attribute
from oxml_mcp.serialization.fragments import write_node

_LONGEST_SHOWN = 300
_CONTEXT = 40  # the equal characters shown on each side of a change in a long value
_NOT_ASCII = re.compile("[^\0-\x7f…]")  # the ellipsis marks what we left out
_LINE_BREAK_BETWEEN_TAGS = re.compile(r"(?<=>)[ \t]*+\n\s*+(?=<)")


@dataclass(frozen=True)
class Change:
    kind: Kind
    #: In the first document, or for an added node in the other.
    path: str
    #: A value; an added or removed element's markup; `<name>` for a renaming; a move's places.
    old: str | None
    new: str | None
    line: int | None
    other_line: int | None
    #: Set when a line is that of an included file.
    file: str | None
    other_file: str | None
    #: All of it in one line, with long values shortened.
    summary: str

    def as_json(self) -> dict[str, Any]:
        fields = ("kind", "path", "old", "new", "line", "other_line")
        files = [name for name in ("file", "other_file") if getattr(self, name)]
        return {name: getattr(self, name) for name in (*fields, *files)}


class DocumentView:
    """How one side's nodes are shown."""

    def __init__(
        self, document: Document, finder: KeyFinder, name_test: NameTest, limits: Limits
    ) -> None:
        self.document = document
        self._paths = KeyedPaths(document, finder, name_test), KeyedPaths(document, finder, None)
        self._limits = limits
        self._places: dict[Element, int] = {}

    def paths(self, node: Node) -> tuple[str, str]:
        """The path for XPath to evaluate, and a shorter one with the names as written."""
        return self._paths[0].path(node), self._paths[1].path(node)

    def location(self, node: Node | None) -> tuple[int | None, str | None]:
        positions = self.document.positions
        return (None, None) if node is None else (positions.line(node), positions.file(node))

    def value(self, node: Node) -> tuple[str, str]:
        """Whole, and as it is shown."""
        if not isinstance(node, Element):
            return string_value(node), _quoted(string_value(node))
        markup = shown = write_node(self.document, node, self._limits)
        if is_element(node) and (parent := self.document.parent(node)) is not self.document.top:
            assert parent is not None
            for prefix, uri in self.document.names.in_scope(parent).items():
                inherited = f' xmlns{":" * bool(prefix)}{prefix}="{escape_attribute(uri)}"'
                tag, bracket, rest = shown.partition(">")
                shown = tag.replace(inherited, "") + bracket + rest
        return markup, _shortened(_LINE_BREAK_BETWEEN_TAGS.sub("", shown), len(markup))

    def name(self, element: Element, *, with_namespace: bool) -> str:
        uri, local = split_name(element.tag)
        if with_namespace:
            return f'<{local} xmlns="{escape_attribute(uri)}">'
        return f"<{self.document.names.qualified(element)}>"

    def place(self, node: Node) -> str:
        if isinstance(node, Text):
            return f"after child {self._place(node.owner)}" if node.is_tail else "the start"
        assert isinstance(node, Element)
        return f"child {self._place(node)}"

    def parent_path(self, node: Node) -> str:
        parent = self.document.parent(node)
        return "" if parent is None else self.paths(parent)[1]

    def _place(self, node: Element) -> int:
        if node not in self._places:
            self._places.update(zip(self.document.parents[node], count(1)))
        return self._places[node]


def describe(difference: Difference, view: DocumentView, other_view: DocumentView) -> Change:
    kind, node, other, old, new, is_renaming = difference
    if node is None:
        assert other is not None
        path, short_path = other_view.paths(other)
        new, detail = other_view.value(other) if new is None else (new, _quoted(new))
    else:
        path, short_path = view.paths(node)
        if other is None:
            old, detail = view.value(node) if old is None else (old, _quoted(old))
        elif is_renaming:
            assert isinstance(node, Element) and isinstance(other, Element)
            differs = split_name(node.tag)[0] != split_name(other.tag)[0]
            old = view.name(node, with_namespace=differs)
            new = other_view.name(other, with_namespace=differs)
            detail = truncate(f"{old} → {new}", 2 * _LONGEST_SHOWN)
        elif kind == "changed":
            detail = _value_change(old or "", new or "")
        elif view.parent_path(node) == other_view.parent_path(other):
            old, new = view.place(node), other_view.place(other)
            detail = f"{old} → {new}"
        else:
            old, (new, short_new) = path, other_view.paths(other)
            detail = f"→ {short_new}"
    (line, file), (other_line, other_file) = view.location(node), other_view.location(other)
    lines = dict.fromkeys(filter(None, (_line(line, file), _line(other_line, other_file))))
    summary = f"{kind} {short_path} (line {' → '.join(lines)}): {detail}"
    return Change(kind, path, old, new, line, other_line, file, other_file, summary)


def headline(count: int) -> str:
    return f"{count_of(count, 'change')}:" if count else "The documents are equal."


def _line(line: int | None, file: str | None) -> str:
    return f"{line} of {truncate(file, _LONGEST_SHOWN)}" if file else str(line or "")


def _value_change(old: str, new: str) -> str:
    """Long values are shown from just before their first difference to just after their last."""
    if len(old) + len(new) > _LONGEST_SHOWN:
        head = common_prefix_length(old, new)
        tail = common_prefix_length(old[head:][::-1], new[head:][::-1])
        head, tail = max(head - _CONTEXT, 0), max(tail - _CONTEXT, 0)
        old, new = (
            "…" * bool(head) + value[head : len(value) - tail] + "…" * bool(tail)
            for value in (old, new)
        )
    old, new = _quoted(old), _quoted(new)
    if _appearance(old) == _appearance(new):
        old, new = (_NOT_ASCII.sub(_json_escape, value) for value in (old, new))
    return f"{old} → {new}"


def _appearance(text: str) -> str:
    """The same for texts that differ only in composed accents, kinds of space or invisibles."""
    return "".join(each for each in normalize("NFKC", text) if category(each) != "Cf")


def _json_escape(character: re.Match[str]) -> str:
    return json.dumps(character[0])[1:-1]


def _quoted(value: str) -> str:
    return _shortened(encode_json(value[: _LONGEST_SHOWN + 1]), len(value))


def _shortened(text: str, whole_length: int) -> str:
    note = f" ({whole_length:,} characters)" if len(text) > _LONGEST_SHOWN else ""
    return truncate(text, _LONGEST_SHOWN) + note
