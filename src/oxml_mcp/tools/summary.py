"""What xml_inspect tells of a document, cut to a budget of characters."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import XML_NAMESPACE, split_name
from oxml_mcp.document.outline import Branch, levels
from oxml_mcp.document.prefixes import suggested_prefixes
from oxml_mcp.errors import truncate
from oxml_mcp.json_text import encode_json
from oxml_mcp.tools.declaration import Json

V = TypeVar("V")

_LONGEST_ROOT = 300
_LONGEST_SAMPLE = 40
_ATTRIBUTE_SHARE = 10  # one path's attributes take at most a tenth of the budget


class _Budget:
    def __init__(self, characters: int) -> None:
        self.left = characters

    def take(self, size: int) -> bool:
        fits = size <= self.left
        self.left -= size if fits else 0
        return fits

    def fit(self, items: Iterable[tuple[str, V]], most: int, overhead: int) -> dict[str, V]:
        """The items that fit in `most` characters. `overhead` is what the text adds to each."""
        part = _Budget(min(most, self.left))
        self.left -= part.left
        fitting = {k: v for k, v in items if part.take(len(encode_json([k, v])) + overhead)}
        self.left += part.left
        return fitting


def summarize(document: Document, characters: int) -> tuple[Json, str]:
    """The summary, and what was left out of it in words."""
    by_depth = list(levels(document))
    branches = [branch for level in by_depth for branch in level]
    elements: Counter[str] = Counter()
    namespaces: Counter[str] = Counter()
    for branch in branches:
        uri, local = split_name(branch.tag)
        elements[local] += len(branch.elements)
        namespaces[uri] += len(branch.elements)
    del namespaces[""]
    prefixes = suggested_prefixes(document)
    most_used_first = sorted(prefixes.items(), key=lambda binding: -namespaces[binding[1]])

    budget = _Budget(characters)
    summary: Json = {
        "root": truncate(split_name(document.root.tag)[1], _LONGEST_ROOT),
        "max_depth": 1 + len(by_depth),
        "elements": dict(sorted(budget.fit(elements.most_common(), characters // 3, 0).items())),
        "namespaces": budget.fit(namespaces.most_common(), characters // 6, len("element(s)")),
        "prefixes": budget.fit(most_used_first, characters // 5, 0),
    }
    outline = _Outline(summary["prefixes"], budget, characters // _ATTRIBUTE_SHARE)
    for branch in branches:  # the shallowest first, as deeper paths can be found from them
        outline.add(branch)
    summary["outline"] = list(outline.entries())

    left_out = {
        "element name(s)": len(elements) - len(summary["elements"]),
        "namespace(s)": len(namespaces) - len(summary["namespaces"]),
        "prefix(es)": len(prefixes) - len(summary["prefixes"]),
        "outline path(s)": len(branches) - len(summary["outline"]),
        "attribute name(s)": outline.attributes_left_out,
    }
    return summary, ", ".join(f"{count} {what}" for what, count in left_out.items() if count)


class _Outline:
    def __init__(self, prefixes: Mapping[str, str], budget: _Budget, attribute_budget: int) -> None:
        self._prefix_of = {uri: prefix for prefix, uri in reversed(list(prefixes.items()))}
        self._prefix_of[XML_NAMESPACE] = "xml"
        self._budget = budget
        self._attribute_budget = attribute_budget
        self._entries: dict[Branch | None, Json] = {None: {"path": ""}}
        self._children: dict[Branch | None, list[Branch]] = defaultdict(list)
        self.attributes_left_out = 0

    def add(self, branch: Branch) -> None:
        """Adds the branch if its parent is in, its prefix is known and there is room."""
        parent, step = self._entries.get(branch.parent), self._spell(branch.tag)
        if not parent or not step or len(parent["path"]) + len(step) > self._budget.left:
            return
        names = branch.attribute_names()
        room = _Budget(self._attribute_budget)
        attributes = [name for name in map(self._spell, names) if name and room.take(len(name) + 3)]
        entry = {
            "path": f"{parent['path']}/{step}",
            "count": len(branch.elements),
            "attributes": attributes,
            "sample": _shortened(branch.sample()),
        }
        if self._budget.take(len(encode_json(entry)) + 1):
            self._entries[branch] = entry
            self._children[branch.parent].append(branch)
            self.attributes_left_out += len(names) - len(attributes)

    def entries(self) -> Iterator[Json]:
        """Each path before the paths below it."""
        pending = self._children[None][:]
        while pending:
            branch = pending.pop()
            yield self._entries[branch]
            pending += reversed(self._children[branch])

    def _spell(self, name: str) -> str | None:
        uri, local = split_name(name)
        if not uri:
            return local
        return f"{self._prefix_of[uri]}:{local}" if uri in self._prefix_of else None


def _shortened(text: str) -> str:
    words = " ".join(text.split(maxsplit=_LONGEST_SAMPLE))
    return words if len(words) <= _LONGEST_SAMPLE else words[:_LONGEST_SAMPLE] + "…"
