"""Turns the edits of one parsed document into splices of its text."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from operator import itemgetter

from oxml_mcp.document import Document
from oxml_mcp.document.decoding import line_end
from oxml_mcp.document.doctype import xml_version
from oxml_mcp.document.nodes import Node
from oxml_mcp.edit.deletion import deletion, with_layout
from oxml_mcp.edit.draft import Draft
from oxml_mcp.edit.editable import EditableSpans
from oxml_mcp.edit.escaping import Escaper
from oxml_mcp.edit.indentation import Lines
from oxml_mcp.edit.insertion import MarkupActions
from oxml_mcp.edit.markup import Markup
from oxml_mcp.edit.naming import Naming
from oxml_mcp.edit.request import MARKUP_ACTIONS, Edit, Refusal
from oxml_mcp.edit.splices import Splice
from oxml_mcp.edit.values import ValueActions
from oxml_mcp.edit.wrapping import WrapActions, wrapper_tag
from oxml_mcp.limits import Limits, check_output_size

#: The text, name or markup for a node, and whether it is a copy of nodes.
ValueAt = Callable[[Node], tuple[str, bool]]

_LONE_CARRIAGE_RETURN = re.compile("\r(?!\n)")


class Splicer:
    def __init__(
        self, draft: Draft, document: Document, namespaces: Mapping[str, str], limits: Limits
    ) -> None:
        self._document = document
        self._limits = limits
        text = document.text
        escaper = Escaper(
            draft.encoding, line_end(text) if "\r" in text else "\n", xml_version(text)
        )
        naming = Naming(document, namespaces, escaper)
        self._spans = spans = EditableSpans(document)
        self._lines = Lines(document, escaper.line_end, draft)
        shared = document, text, spans, self._lines, naming, escaper
        self.values, self.insertions = ValueActions(*shared), MarkupActions(*shared)
        self._wrapping = WrapActions(*shared)
        self._markups: dict[tuple[str, bool], Markup] = {}
        self._changes: list[Splice] = []
        self._deletions: list[tuple[Splice, Node]] = []
        #: The node being edited, so that an error can say where it is.
        self.node: Node | None = None

    def add(self, edit: Edit, nodes: Sequence[Node], value_at: ValueAt) -> None:
        text, act = self._document.text, self._action(edit, value_at)
        found: list[tuple[Splice, Node]] = []
        added = 0
        for self.node in nodes:
            self._spans.check_written(self.node)
            for splice in act(self.node):
                found.append((splice, self.node))
                added += len(splice[2])
            if added > self._limits.output_bytes:
                check_output_size(added, self._limits)
        found.sort(key=itemgetter(0))
        self._check_apart(nodes, found)
        self.node = None
        if edit.action == "delete":
            self._deletions += found
            return
        changes = [one for one, _ in found if text[one[0] : one[1]] != one[2]]
        # Of two insertions at one place, the later one is nearer to the node or to its start.
        place = 0 if edit.action in ("after", "prepend") else len(self._changes)
        self._changes[place:place] = changes

    @property
    def changes_layout(self) -> bool:
        """Whether the new text or lines could change how later insertions are indented."""
        insertions = self.insertions
        return insertions.has_added_text or (
            insertions.has_added_lines and not self._lines.is_indented
        )

    def splices(self) -> list[Splice]:
        """Those of all the edits, in order, and without those that would change nothing."""
        text = self._document.text
        deletions = with_layout(text, self._lines, sorted(self._deletions, key=itemgetter(0)))
        splices = sorted([*self._changes, *deletions], key=itemgetter(0, 1))
        has_lone_return = "\r" in text and _LONE_CARRIAGE_RETURN.search(text)
        return _with_line_ends_apart(text, splices) if has_lone_return else splices

    def _action(self, edit: Edit, value_at: ValueAt) -> Callable[[Node], list[Splice]]:
        action, values = edit.action, self.values
        if action in MARKUP_ACTIONS:
            is_inside = action in ("prepend", "append")
            insert = self.insertions.inside if is_inside else self.insertions.beside
            return lambda node: [insert(node, action, self._markup(value_at(node)))]
        if action == "delete":
            return lambda node: [deletion(self._document, self._spans, node)]
        if action == "unwrap":
            return self._wrapping.unwrap
        if action == "wrap":
            return lambda node: self._wrapping.wrap(node, self._wrapper(*value_at(node)))
        values.is_computed = bool(edit.value_xpath)
        if action == "set_attribute":
            return lambda node: values.set_attribute(node, edit.name or "", value_at(node)[0])
        change = values.rename if action == "rename" else values.set
        return lambda node: change(node, value_at(node)[0])

    def _wrapper(self, value: str, is_copy: bool) -> Markup:
        return self._markup((wrapper_tag(value), is_copy))

    def _markup(self, value: tuple[str, bool]) -> Markup:
        if value not in self._markups:
            self._markups[value] = Markup(value[0], self._limits, is_copy=value[1])
        return self._markups[value]

    def _check_apart(self, nodes: Sequence[Node], found: list[tuple[Splice, Node]]) -> None:
        if len(set(nodes)) < len(nodes):
            seen: set[Node] = set()
            for self.node in nodes:
                if self.node in seen:
                    raise Refusal("The targets overlap: the expression gives this node twice.")
                seen.add(self.node)
        for (previous, _), (splice, self.node) in pairwise(found):
            if splice[0] < previous[1]:
                raise Refusal(
                    "The targets overlap: this node is inside another one. Select only the "
                    "outer ones, as with outermost(…), or use one edit for each."
                )


def _with_line_ends_apart(text: str, splices: list[Splice]) -> list[Splice]:
    """A CR and an LF that a splice brought together would read as one line end, not two."""
    kept = []
    for start, end, new in splices:
        if text[start - 1 : start] == "\r" and (new or text[end : end + 1]).startswith("\n"):
            new = "\n" + new
        if new.endswith("\r") and text.startswith("\n", end):
            new += "\n"
        kept.append((start, end, new))
    return kept
