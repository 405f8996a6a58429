"""The distinct paths of any number of documents, with counts and samples. It holds no tree."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from operator import attrgetter, methodcaller
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.outline import Branch, levels
from oxml_mcp.streaming.stored_document import StoredDocument

_LONGEST_SAMPLE = 40
_MOST_VALUES = 60  # a health export has about that many types of record
_LONGEST_VALUE = 80
#: In `OutlinePath.fields`, the key of an element's own text. The others are attributes.
TEXT = ""


class Field:
    """The distinct values of an attribute or of a leaf element, as long as they are few."""

    __slots__ = ("count", "values")

    def __init__(self) -> None:
        self.count = 0
        #: In order of first appearance. None once they are too many or too long.
        self.values: dict[str, None] | None = {}

    def add(self, values: Iterable[str | None]) -> None:
        """None stands for no value. Most fields show within the first few that they have many."""
        rest = iter(values)
        for most in (4 * _MOST_VALUES, None):
            if self.values is not None:
                counts: Counter[Any] = Counter(islice(rest, most))
                del counts[None]
                self._extend(counts, counts.total())

    def merge(self, other: Field) -> None:
        if other.values is None:
            self.values = None
        else:
            self._extend(other.values, other.count)

    def _extend(self, values: Collection[str], count: int) -> None:
        if self.values is None:
            return
        self.count += count
        self.values |= dict.fromkeys(values)
        if len(self.values) > _MOST_VALUES or max(map(len, values), default=0) > _LONGEST_VALUE:
            self.values = None


@dataclass(slots=True, eq=False)
class OutlinePath:
    tag: str = ""
    parent: OutlinePath | None = None
    count: int = 0
    document_count: int = 1
    sample: str = ""
    #: Each attribute's name, with its first value that is not empty.
    attributes: dict[str, str] = field(default_factory=dict)
    fields: defaultdict[str, Field] = field(default_factory=lambda: defaultdict(Field))
    children: dict[str, OutlinePath] = field(default_factory=dict)

    def child(self, tag: str, document_count: int = 1) -> OutlinePath:
        if tag not in self.children:
            self.children[tag] = OutlinePath(tag, self, document_count=document_count)
        return self.children[tag]


class Outline:
    def __init__(self) -> None:
        self.top = OutlinePath(document_count=0)
        self.bindings: dict[tuple[str, str], None] = {}
        self.hints: dict[str, None] = {}
        #: Of the documents' texts.
        self.characters = 0

    @classmethod
    def of(cls, document: Document) -> Outline:
        outline = cls()
        outline._add_tree(document, ())
        outline.characters = len(document.text)
        return outline

    @classmethod
    def read(cls, stored: StoredDocument) -> Outline:
        """In one pass if the document is large."""
        outline = cls()
        for section, document in stored.sections(stored.parse_section):
            outline._add_tree(document, set(section.repeated(document)))
            outline.characters += len(section.run)
        return outline

    def merge(self, other: Outline) -> None:
        self.bindings |= other.bindings
        self.hints |= other.hints
        self.characters += other.characters
        pending = [(self.top, other.top)]
        while pending:
            path, more = pending.pop()
            path.count += more.count
            path.document_count += more.document_count
            path.sample = path.sample or more.sample
            for name, sample in more.attributes.items():
                path.attributes[name] = path.attributes.get(name) or sample
            for name, values in more.fields.items():
                path.fields[name].merge(values)
            pending += ((path.child(tag, 0), child) for tag, child in more.children.items())

    def levels(self) -> Iterator[list[OutlinePath]]:
        level = list(self.top.children.values())
        while level:
            yield level
            level = [child for path in level for child in path.children.values()]

    def _add_tree(self, document: Document, repeated: Collection[Element]) -> None:
        self.top.document_count = 1
        self.bindings |= dict.fromkeys(document.bindings)
        self.hints |= dict.fromkeys(document.hints)
        paths: dict[Branch | None, OutlinePath] = {None: self.top}
        for level in levels(document):
            for branch in level:
                path = paths[branch] = paths[branch.parent].child(branch.tag)
                path.count += len(branch.elements) - (branch.elements[0] in repeated)
                path.sample = path.sample or _shortened(branch.sample())
                names = branch.attribute_names()
                _add_attributes(path.attributes, names, branch)
                _add_values(path.fields, names, branch.elements, branch.elements[0] in repeated)


def _add_values(
    fields: defaultdict[str, Field], names: list[str], elements: list[Element], skips_first: bool
) -> None:
    for name in names:
        if fields[name].values is not None:
            fields[name].add(map(methodcaller("get", name), islice(elements, skips_first, None)))
    if (text := fields[TEXT]).values is not None:
        if any(map(len, elements)):
            text.values = None
        else:
            text.add(map(attrgetter("text"), elements))


def _add_attributes(samples: dict[str, str], names: list[str], branch: Branch) -> None:
    lacking = {name for name in names if not samples.setdefault(name, "")}
    for element in branch.elements:
        if not lacking:
            break
        for name in lacking.intersection(element.keys()):
            samples[name] = _shortened(element.attrib[name])
            if samples[name]:
                lacking.remove(name)


def _shortened(text: str) -> str:
    words = " ".join(text.split(maxsplit=_LONGEST_SAMPLE))
    return words if len(words) <= _LONGEST_SAMPLE else words[:_LONGEST_SAMPLE] + "…"
