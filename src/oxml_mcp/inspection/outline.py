"""The distinct paths of any number of documents, with counts and samples. It holds no tree."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.outline import Branch, levels
from oxml_mcp.streaming.stored_document import StoredDocument

_LONGEST_SAMPLE = 40


@dataclass(slots=True, eq=False)
class OutlinePath:
    tag: str = ""
    parent: OutlinePath | None = None
    count: int = 0
    document_count: int = 1
    sample: str = ""
    #: Each attribute's name, with its first value that is not empty.
    attributes: dict[str, str] = field(default_factory=dict)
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

    @classmethod
    def of(cls, document: Document) -> Outline:
        outline = cls()
        outline._add_tree(document, ())
        return outline

    @classmethod
    def read(cls, stored: StoredDocument) -> Outline:
        """In one pass if the document is large."""
        outline = cls()
        for section, document in stored.sections(stored.parse_section):
            outline._add_tree(document, set(section.repeated(document)))
        return outline

    def merge(self, other: Outline) -> None:
        self.bindings |= other.bindings
        self.hints |= other.hints
        pending = [(self.top, other.top)]
        while pending:
            path, more = pending.pop()
            path.count += more.count
            path.document_count += more.document_count
            path.sample = path.sample or more.sample
            for name, sample in more.attributes.items():
                path.attributes[name] = path.attributes.get(name) or sample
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
                _add_attributes(path.attributes, branch)


def _add_attributes(samples: dict[str, str], branch: Branch) -> None:
    lacking = {name for name in branch.attribute_names() if not samples.setdefault(name, "")}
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
