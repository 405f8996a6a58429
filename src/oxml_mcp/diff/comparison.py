"""Walks two trees together and lists their differences, in document order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.diff.content import Child, Rules, Run, is_blank, is_large
from oxml_mcp.diff.identical_markup import IdenticalMarkup
from oxml_mcp.diff.matching import Matching, Siblings, Side
from oxml_mcp.document.nodes import XML_SPACE, Attribute, Node, is_element, split_name

Kind = Literal["added", "removed", "changed", "moved"]

_NO_RENAMING = ("", "")


class Difference(NamedTuple):
    kind: Kind
    node: Node | None
    other_node: Node | None
    #: The values, where the nodes alone do not tell them.
    old: str | None = None
    new: str | None = None
    is_renaming: bool = False


class Comparison:
    def __init__(
        self, old: Side, new: Side, rules: Rules, identical: IdenticalMarkup | None
    ) -> None:
        self._old = old
        self._new = new
        self._rules = rules
        self._identical = identical
        self._found: list[Difference] = []
        #: The places in `_found` of each removed and added record, by fingerprint.
        self._records: dict[int, list[int]] = defaultdict(list)

    def differences(self) -> list[Difference]:
        old, new = self._old.content, self._new.content
        if not all(side.document.top in side.ignored for side in (old, new)):
            self._compare_children(old.document.top, new.document.top, False, _NO_RENAMING)
        return self._with_moves_between_parents()

    def _compare(
        self, old: Child, new: Child, keeps_space: bool, renaming: tuple[str, str]
    ) -> None:
        """`renaming` is the change of namespace already reported for an ancestor."""
        if isinstance(old, Run) or isinstance(new, Run):
            assert isinstance(old, Run) and isinstance(new, Run)
            if old.value != new.value:
                self._found.append(Difference("changed", old.node, new.node, old.value, new.value))
            return
        contents = self._old.content, self._new.content
        if not is_large(old) and (
            contents[0].fingerprint(old, keeps_space) == contents[1].fingerprint(new, keeps_space)
        ):
            return
        if old.tag != new.tag:
            (old_uri, old_local), (new_uri, new_local) = split_name(old.tag), split_name(new.tag)
            if old_local != new_local or (old_uri, new_uri) != renaming:
                self._found.append(Difference("changed", old, new, is_renaming=True))
                renaming = (old_uri, new_uri) if old_uri != new_uri else renaming
        self._compare_attributes(old, new)
        if len(old) or len(new):
            keeps_space = contents[0].keeps_space(old, keeps_space) or contents[1].keeps_space(
                new, keeps_space
            )
            self._compare_children(old, new, keeps_space, renaming)
        elif (old_text := contents[0].text(old)) != (new_text := contents[1].text(new)):
            written = old.text or "", new.text or ""
            self._add_value_change(old, new, written, (old_text, new_text))

    def _compare_attributes(self, old: Element, new: Element) -> None:
        olds, news = self._old.content.attributes(old), self._new.content.attributes(new)
        for name in {**olds, **news}:
            node, other = Attribute(old, name), Attribute(new, name)
            if name not in news:
                self._found.append(Difference("removed", node, None))
            elif name not in olds:
                self._found.append(Difference("added", None, other))
            elif olds[name] != news[name]:
                written = old.attrib[name], new.attrib[name]
                self._add_value_change(node, other, written, (olds[name], news[name]))

    def _add_value_change(
        self, old: Node, new: Node, written: tuple[str, str], compared: tuple[str, str]
    ) -> None:
        # Values that are written alike differ in the namespace that a prefix stands for.
        values = compared if written[0] == written[1] else written
        self._found.append(Difference("changed", old, new, *values))

    def _compare_children(
        self, old: Element, new: Element, keeps_space: bool, renaming: tuple[str, str]
    ) -> None:
        matching, same = self._match(old, new, keeps_space)
        if matching.is_needless():
            return
        olds, news = matching.old, matching.new
        moved = matching.moved()
        # White space that comes or goes with a neighbour is part of that change.
        is_exact = "preserve" in (old.get(XML_SPACE), new.get(XML_SPACE))
        gone = set() if is_exact else {*olds.unpaired(), *(news.partners[one] for one in moved)}
        come = set() if is_exact else {*news.unpaired(), *moved}
        for one, other in matching.merged(skipping=same - moved):
            if other is None:
                if one is not None and not _is_space_beside(olds.children, one, gone):
                    self._add_one_sided("removed", olds, one)
                continue
            is_own_change = not _is_space_beside(news.children, other, come)
            if one is None:
                if is_own_change:
                    self._add_one_sided("added", news, other)
                continue
            child, partner = olds.children[one], news.children[other]
            if other in moved and is_own_change:
                self._found.append(Difference("moved", _node(child), _node(partner)))
            if other not in same:
                self._compare(child, partner, keeps_space, renaming)

    def _match(self, old: Element, new: Element, keeps_space: bool) -> tuple[Matching, set[int]]:
        """The matching of the children, and the new ones that are known to equal their partners."""
        sides = (self._old, old), (self._new, new)
        parts = [side.content.parts(parent) for side, parent in sides]
        has_text = keeps_space or any(map(self._rules.has_text, (old, new), (p[1] for p in parts)))
        olds, news = (
            Siblings(
                side,
                side.content.with_runs(parent, nodes, runs) if has_text else nodes,
                keeps_space,
            )
            for (side, parent), (nodes, runs) in zip(sides, parts, strict=True)
        )
        matching = Matching(olds, news, self._rules.ignore_order)
        matching.pair_entries()
        same = self._identical.pair(matching, old, new) if self._identical else []
        if old is self._old.content.document.top:  # the roots correspond, whatever their names
            matching.pair_unique(lambda side, index: side.is_element(index) or None)
        matching.complete()
        return matching, set(same)

    def _add_one_sided(self, kind: Kind, side: Siblings, index: int) -> None:
        child = side.children[index]
        value = child.value if isinstance(child, Run) else None
        if isinstance(child, Element) and is_element(child) and (len(child) or child.keys()):
            self._records[side.fingerprint(index)].append(len(self._found))
        if kind == "added":
            self._found.append(Difference(kind, None, _node(child), new=value))
        else:
            self._found.append(Difference(kind, _node(child), None, old=value))

    def _with_moves_between_parents(self) -> list[Difference]:
        """A record that was removed in one place and added in one other has moved."""
        found, merged = self._found, set()
        for places in self._records.values():
            if len(places) == 2 and found[places[0]].kind != found[places[1]].kind:
                added, removed = sorted(places, key=lambda place: found[place].kind)
                found[added] = Difference("moved", found[removed].node, found[added].other_node)
                merged.add(removed)
        return [difference for place, difference in enumerate(found) if place not in merged]


def _node(child: Child) -> Node:
    return child.node if isinstance(child, Run) else child


def _is_space_beside(children: Sequence[Child], index: int, changed: set[int]) -> bool:
    return is_blank(children[index]) and (index - 1 in changed or index + 1 in changed)
