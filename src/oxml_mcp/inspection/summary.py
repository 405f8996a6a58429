"""What inspecting tells of an outline, cut to a budget of characters, as data and as text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias, TypeVar

from oxml_mcp.document.nodes import XML_NAMESPACE, split_name
from oxml_mcp.document.prefixes import prefixes_for
from oxml_mcp.errors import truncate
from oxml_mcp.inspection.outline import TEXT, Field, Outline, OutlinePath
from oxml_mcp.json_text import encode_json
from oxml_mcp.remedies import Hint, Remedy, Wording

V = TypeVar("V")
Summary: TypeAlias = dict[str, Any]

_LONGEST_ROOT = 300
_ATTRIBUTE_SHARE = 10  # one path's attributes take at most a tenth of the budget
_SAMPLE_SHARE = 4  # paths leave up to a quarter of their room to the samples of attributes
_SAMPLES_KEY = len(',"attribute_samples":{}')
_VALUES_SHARE = 3  # and up to a third to the values of fields that have only a few
_VALUES_KEY = len(',"attribute_values":{}')
_FEW_VALUES = 8  # more must repeat often, and be words, to be worth their room
_NUMERIC = re.compile(r"[-+.,:\dTZ ]*")
_TINY_DOCUMENT = 200  # characters. No summary is shorter, so such a document gets the full form.
_LEFT_OUT = {
    "element_names": "element name(s)",
    "namespaces": "namespace(s)",
    "prefixes": "prefix(es)",
    "paths": "outline path(s)",
    "attributes": "attribute name(s)",
    "attribute_samples": "attribute sample(s)",
}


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


def summarize(outline: Outline, characters: int) -> tuple[Summary, list[str]]:
    """The summary and its hints. The totals count what is left out too."""
    by_depth = list(outline.levels())
    paths = [path for level in by_depth for path in level]
    elements: Counter[str] = Counter()
    namespaces: Counter[str] = Counter()
    for path in paths:
        uri, local = split_name(path.tag)
        elements[local] += path.count
        namespaces[uri] += path.count
    del namespaces[""]
    prefixes = prefixes_for(list(outline.bindings))
    most_used_first = sorted(prefixes.items(), key=lambda binding: -namespaces[binding[1]])
    root = max(by_depth[0], key=lambda path: path.count)

    budget = _Budget(characters)
    summary: Summary = {
        "root": truncate(split_name(root.tag)[1], _LONGEST_ROOT),
        "max_depth": 1 + len(by_depth),
        "element_count": elements.total(),
        "path_count": len(paths),
        "characters": outline.characters,
        "elements": dict(sorted(budget.fit(elements.most_common(), characters // 3, 0).items())),
        "namespaces": budget.fit(namespaces.most_common(), characters // 6, len("element(s)")),
        "prefixes": budget.fit(most_used_first, characters // 5, 0),
    }
    entries = _Entries(outline.top, summary["prefixes"], budget, characters // _ATTRIBUTE_SHARE)
    entries.add_all(paths)
    summary["outline"] = shown = list(entries.in_order())

    attributes_shown = sum(len(entry["attributes"]) for entry in shown)
    counts = {
        "element_names": len(elements) - len(summary["elements"]),
        "namespaces": len(namespaces) - len(summary["namespaces"]),
        "prefixes": len(prefixes) - len(summary["prefixes"]),
        "paths": len(paths) - len(shown),
        "attributes": sum(len(path.attributes) for path in paths) - attributes_shown,
        "attribute_samples": entries.samples_left_out,
    }
    hints = list(outline.hints)
    if left_out := {what: count for what, count in counts.items() if count}:
        summary["left_out"] = left_out
        listed = ", ".join(f"{count} {_LEFT_OUT[what]}" for what, count in left_out.items())
        advice = (
            "{xml_query} sees everything: distinct-values(PATH/*/name()) lists the children "
            "under a path."
        )
        hints.append(Hint(f"Left out to keep this short: {listed}.", Remedy(advice)))
    return summary, hints


def describe(summary: Summary, wording: Wording) -> str:
    """A small document gets a shorter form, or its summary would be longer than its text."""
    head = [f"Root element: {summary['root']}", f"Maximum depth: {summary['max_depth']}"]
    total = f"Total: {summary['element_count']} element(s) on {summary['path_count']} path(s)"
    query, setting = wording.name("xml_query"), wording.name("namespaces")
    prefixes = [f"Prefixes, ready to pass as {setting}: {encode_json(summary['prefixes'])}"]
    prefixes *= bool(summary["prefixes"])

    lines = [*head, "Elements:"]
    lines += (f"  {name}: {count}" for name, count in summary["elements"].items())
    if more := summary.get("left_out", {}).get("element_names"):
        rest = summary["element_count"] - sum(summary["elements"].values())
        lines.append(f"  {more} more name(s): {rest}")
    lines.append(total)
    if summary["namespaces"]:
        lines.append(f"Namespaces (pass these to {query} as {setting}):")
        lines += (f"  {uri}: {count} element(s)" for uri, count in summary["namespaces"].items())
    lines += [*prefixes, "Outline (path, count, attributes, sample):"]
    entries = summary["outline"]
    text = "\n".join([*lines, *map(_in_full, entries)])
    if not _TINY_DOCUMENT < summary["characters"] < 2 * len(text) or "left_out" in summary:
        return text
    prefixes = [f"Prefixes: {encode_json(summary['prefixes'])}"] * len(prefixes)
    return "\n".join([*head, *prefixes, "Outline:", *map(_indented, entries)])


def _in_full(entry: Summary) -> str:
    return " ".join([f"  {entry['path']} ({_count(entry)})", *_details(entry)])


def _indented(entry: Summary) -> str:
    parent, _, step = str(entry["path"]).rpartition("/")
    count = [f"({_count(entry)})"] * (_count(entry) != "1")
    return " " * parent.count("/") + " ".join([step, *count, *_details(entry)])


def _count(entry: Summary) -> str:
    within = f" in {entry['documents']} files" if "documents" in entry else ""
    return f"{entry['count']}{within}"


def _details(entry: Summary) -> Iterator[str]:
    samples, values = entry.get("attribute_samples", {}), entry.get("attribute_values", {})
    for name in entry["attributes"]:
        if name in values:
            yield f"@{name} {_one_of(values[name])}"
        else:
            yield f"@{name}={encode_json(samples[name])}" if name in samples else f"@{name}"
    if "values" in entry:
        yield _one_of(entry["values"])
    elif entry["sample"]:
        yield encode_json(entry["sample"])


def _one_of(values: list[str]) -> str:
    return f"one of {encode_json(values)}" if values[1:] else f"always {encode_json(values[0])}"


def _few_values(field: Field, some_are_empty: bool) -> list[str]:
    """All the values, if they repeat, as those of a type or a status do. Otherwise none."""
    values = list(field.values or ())
    if len(values) <= _FEW_VALUES:
        is_category = field.count > max(len(values), 2) and bool("".join(values).strip())
    else:
        is_category = field.count >= 2 * len(values) and not all(map(_NUMERIC.fullmatch, values))
    return values + [""] * some_are_empty if is_category else []


class _Entries:
    def __init__(
        self, top: OutlinePath, prefixes: Mapping[str, str], budget: _Budget, attribute_budget: int
    ) -> None:
        self._top = top
        self._prefix_of = {uri: prefix for prefix, uri in reversed(list(prefixes.items()))}
        self._prefix_of[XML_NAMESPACE] = "xml"
        self._budget = budget
        self._attribute_budget = attribute_budget
        self._entries: dict[OutlinePath | None, Summary] = {top: {"path": ""}}
        self.samples_left_out = 0

    def add_all(self, paths: list[OutlinePath]) -> None:
        """`paths` has the shallowest first, as deeper ones can be found from them."""
        wanted = sum(
            _SAMPLES_KEY + len(encode_json(path.attributes)) for path in paths if path.attributes
        )
        reserved = min(wanted, self._budget.left // _SAMPLE_SHARE)
        # The commonest first, since those are the records.
        fields = [
            (path, name, values)
            for path in sorted(paths, key=lambda path: -path.count)
            for name, field in path.fields.items()
            if (values := _few_values(field, name == TEXT and field.count < path.count))
        ]
        wanted = sum(_VALUES_KEY + len(encode_json(each[1:])) for each in fields if each[2][1:])
        reserved += min(wanted, self._budget.left // _VALUES_SHARE)
        self._budget.left -= reserved
        # A stable sort, and no path is in more documents than its parent.
        added = list(filter(self._add, sorted(paths, key=lambda path: -path.document_count)))
        self._budget.left += reserved
        room = _Budget(min(wanted, self._budget.left * 2 // 3))
        for path, name, values in fields:
            if values[1:] and room.take(len(encode_json([name, values]))):
                self._add_values(path, name, values)
        for path in added:
            self._add_samples(path)
        for path, name, values in fields:  # whatever still fits
            self._add_values(path, name, values)

    def in_order(self) -> Iterator[Summary]:
        """Each path before the paths below it."""
        pending = [self._top]
        while pending:
            path = pending.pop()
            if path is not self._top:
                yield self._entries[path]
            pending += filter(self._entries.__contains__, reversed(path.children.values()))

    def _add(self, path: OutlinePath) -> bool:
        """Adds the path if its parent is in, its prefix is known and there is room."""
        parent, step = self._entries.get(path.parent), self._qualified(path.tag)
        if not parent or not step or len(parent["path"]) + len(step) > self._budget.left:
            return False
        room, names = _Budget(self._attribute_budget), map(self._qualified, path.attributes)
        entry = {
            "path": f"{parent['path']}/{step}",
            "count": path.count,
            "attributes": [name for name in names if name and room.take(len(name) + 3)],
            "sample": path.sample,
        }
        if path.document_count < self._top.document_count:
            entry["documents"] = path.document_count
        if not self._budget.take(len(encode_json(entry)) + 1):
            return False
        self._entries[path] = entry
        return True

    def _add_values(self, path: OutlinePath, name: str, values: list[str]) -> None:
        entry, size = self._entries.get(path), _VALUES_KEY + len(encode_json([name, values]))
        if not entry:
            return
        if name == TEXT:
            if "values" not in entry and self._budget.take(size):
                entry["values"] = values
            return
        shown = self._qualified(name)
        is_new = shown in entry["attributes"] and shown not in entry.get("attribute_values", ())
        if is_new and self._budget.take(size):
            entry.setdefault("attribute_values", {})[shown] = values

    def _add_samples(self, path: OutlinePath) -> None:
        entry = self._entries[path]
        samples = {self._qualified(name): sample for name, sample in path.attributes.items()}
        wanted = [(name, samples[name]) for name in entry["attributes"] if samples[name]]
        fitting = {}
        if wanted and self._budget.take(_SAMPLES_KEY):
            fitting = self._budget.fit(wanted, self._attribute_budget, 0)
        if fitting:
            entry["attribute_samples"] = fitting
        self.samples_left_out += len(wanted) - len(fitting)

    def _qualified(self, name: str) -> str | None:
        uri, local = split_name(name)
        if not uri:
            return local
        return f"{self._prefix_of[uri]}:{local}" if uri in self._prefix_of else None
