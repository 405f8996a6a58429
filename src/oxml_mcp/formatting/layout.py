"""Tells layout, which may change, from white space that may be text, which may not.

It is decided per name, for the whole document. White space is text inside a *prose* element: one
whose name has text or a space between words beside its children anywhere, has a child that is
*inline* anywhere, or is prose in a known vocabulary. The rest is layout.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.tokens import S
from oxml_mcp.formatting.vocabularies import (
    ANY,
    LIKELY_INLINE,
    LIKELY_PROSE,
    TYPEFACES,
    VOCABULARIES,
    Vocabulary,
)

_DECLARATION = re.compile(rf"""xmlns(?::([^ \t\r\n=:<]++))?{S}*+={S}*+["']([^"'<]*+)""")


@dataclass
class Usage:
    """How a document uses its element names."""

    #: The names of each parent's child elements.
    children: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    #: The parents that have text beside a child element.
    mixed: set[str] = field(default_factory=set)
    #: The parents that have what looks like a space between words.
    spaced: set[str] = field(default_factory=set)

    def note_runs(self, name: str, runs: Sequence[str], has_text_child: Callable[[], bool]) -> None:
        """`runs` is the text before a parent's first child element and after each one."""
        if "".join(runs).strip(SPACE):
            self.mixed.add(name)
            return
        between = list(filter(None, runs[1:-1]))
        if all(map(has_line_break, between)):
            return
        if not runs[0] and not any(map(has_line_break, between)):
            is_spaced = True  # <x><b>a</b> <i>b</i></x>
        elif any(map(has_line_break, runs)):
            is_spaced = has_text_child()  # two records on a line are no sentence
        else:
            is_spaced = not runs[-1]  # data on one line is padded evenly: <x> <a/> <b/> </x>
        if is_spaced:
            self.spaced.add(name)


def has_line_break(run: str) -> bool:
    return "\n" in run or "\r" in run


def are_line_breaks(runs: Iterable[str | None]) -> bool:
    """A quick test that `note_runs` would find nothing, as is usual in data."""
    return all(has_line_break(run) and not run.strip(SPACE) for run in runs if run)


def find_bindings(text: str) -> list[tuple[str, str]]:
    """The (prefix, URI) of each namespace declaration, for a caller that has no parsed document."""
    return _DECLARATION.findall(text)


def prose_names(usage: Usage, bindings: Iterable[tuple[str, str]]) -> set[str]:
    """The parents in which white space is text, as it is in all that they hold.

    Names are as written, and a prefix counts as each namespace that it has in `bindings`.
    """
    names = set(usage.children).union(*usage.children.values())
    local = {name: name.rpartition(":")[2] for name in names}
    bindings = set(bindings)
    prose, inline, blocks, containers = set[str](), set[str](), set[str](), set[str]()
    for vocabulary in (ANY, *VOCABULARIES):
        members = names if vocabulary is ANY else _members(vocabulary, usage, local, bindings)
        prose |= _listed(members, vocabulary.prose, local)
        inline |= _listed(members, vocabulary.inline, local)
        blocks |= _listed(members, vocabulary.blocks, local)
        containers |= (
            members if vocabulary.is_data else _listed(members, vocabulary.containers, local)
        )

    with_text = usage.mixed | (usage.spaced - containers)
    beside_text = set[str]().union(*(usage.children.get(name, ()) for name in with_text))
    prose |= inline
    inline |= beside_text - blocks - containers
    for name, children in usage.children.items():
        if not inline.isdisjoint(children) or _looks_like_prose(
            local[name], {local[child] for child in children}
        ):
            prose.add(name)
    return with_text | (prose - containers)


def _listed(names: set[str], local_names: Collection[str], local: dict[str, str]) -> set[str]:
    return {name for name in names if local[name] in local_names}


def _looks_like_prose(parent: str, children: set[str]) -> bool:
    if parent in LIKELY_PROSE and not children.isdisjoint(LIKELY_INLINE):
        return True
    return len(children) > 1 and children <= TYPEFACES


def _members(
    vocabulary: Vocabulary, usage: Usage, local: dict[str, str], bindings: Iterable[tuple[str, str]]
) -> set[str]:
    """The document's names that belong to the vocabulary."""
    members = _listed(set(usage.children), vocabulary.roots, local)
    pending = list(members)
    while pending:
        new = usage.children.get(pending.pop(), set()) - members
        members |= new
        pending += new
    if vocabulary.signs and not _listed(members, vocabulary.signs, local):
        members.clear()
    if prefixes := {prefix for prefix, uri in bindings if uri.startswith(vocabulary.namespaces)}:
        members.update(name for name in local if name.rpartition(":")[0] in prefixes)
    return members
