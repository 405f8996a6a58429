"""Walks two trees together and lists their differences, in document order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.diff.content import XML_SPACE, Child, Rules, Run, is_blank
from oxml_mcp.diff.matching import Matching, Siblings, Side
from oxml_mcp.diff.spelling import Spellings
from oxml_mcp.document.nodes import Attribute, Node, is_element, split_name

Kind = Literal["added", "removed", "changed", "moved"]

_LARGE_SUBTREE = 200  # nodes; a larger one is searched for its differences, not fingerprinted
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
    def __init__(self, old: Side, new: Side, rules: Rules, spellings: Spellings | None) -> None:
        self._old = old
        self._new = new
        self._rules = rules
        self._spellings = spellings
        self._found: list[Difference] = []
        #: The places in `_found` of each removed and added record, by fingerprint.
        self._records: dict[int, list[int]] = defaultdict(list)

    def differences(self) -> list[Difference]:
        old, new = self._old.content, self._new.content
        if old.document.top not in old.ignored:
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
        if not _is_large(old) and (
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
        old_nodes, old_runs = self._old.content.parts(old)
        new_nodes, new_runs = self._new.content.parts(new)
        olds: Sequence[Child] = old_nodes
        news: Sequence[Child] = new_nodes
        if (
            keeps_space
            or self._rules.has_text(old, old_runs)
            or self._rules.has_text(new, new_runs)
        ):
            olds = self._old.content.with_runs(old, old_nodes, old_runs)
            news = self._new.content.with_runs(new, new_nodes, new_runs)
        matching, same = self._match(old, new, olds, news, keeps_space)
        old_side, new_side = matching.old, matching.new
        ordered = matching.in_order()
        moved = (
            set() if self._rules.ignore_order else {*new_side.partners} - {n for _, n in ordered}
        )
        if moved and _are_equal(old_side, new_side):
            return  # equal siblings with different spellings had been paired crosswise

        # White space that comes or goes with a neighbour is part of that change.
        is_exact = "preserve" in (old.get(XML_SPACE), new.get(XML_SPACE))
        gone = {*old_side.unpaired(), *(new_side.partners[index] for index in moved)}
        come = {*new_side.unpaired(), *moved}
        removed = old_side.unpaired()[::-1]
        upcoming = [len(olds), *(index for index, _ in reversed(ordered))]
        for index in sorted({*range(len(news) + 1)} - same | moved):
            while len(upcoming) > 1 and old_side.partners[upcoming[-1]] < index:
                upcoming.pop()
            while removed and removed[-1] < upcoming[-1]:
                one = removed.pop()
                if is_exact or not _is_space_beside(olds, one, gone):
                    self._add_one_sided("removed", old_side, one)
            if index == len(news):
                break
            partner = new_side.partners.get(index)
            if partner is None:
                if is_exact or not _is_space_beside(news, index, come):
                    self._add_one_sided("added", new_side, index)
                continue
            if index in moved and (is_exact or not _is_space_beside(news, index, come)):
                self._found.append(Difference("moved", _node(olds[partner]), _node(news[index])))
            if index not in same:
                self._compare(olds[partner], news[index], keeps_space, renaming)

    def _match(
        self,
        old: Element,
        new: Element,
        olds: Sequence[Child],
        news: Sequence[Child],
        keeps_space: bool,
    ) -> tuple[Matching, set[int]]:
        """The matching, and the new children that are known to equal their partners."""
        matching = Matching(
            Siblings(self._old, olds, keeps_space),
            Siblings(self._new, news, keeps_space),
            self._rules.ignore_order,
        )
        same = self._spellings.pair(matching, old, new) if self._spellings else []
        documents = self._old.content.document, self._new.content.document
        if old is documents[0].top:  # the roots correspond, whatever their names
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


def _is_large(element: Element) -> bool:
    return (
        bool(len(element)) and next(islice(element.iter(), _LARGE_SUBTREE, None), None) is not None
    )


def _are_equal(old: Siblings, new: Siblings) -> bool:
    """Looks first where the pairs cross, as a real move shows there at once."""
    places = sorted(range(len(old.children)), key=lambda index: old.partners.get(index) == index)
    return len(old.children) == len(new.children) and all(
        old.fingerprint(index) == new.fingerprint(index) for index in places
    )


def _is_space_beside(children: Sequence[Child], index: int, changed: set[int]) -> bool:
    return is_blank(children[index]) and (index - 1 in changed or index + 1 in changed)
