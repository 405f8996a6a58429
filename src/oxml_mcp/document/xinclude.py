"""XInclude 1.0: finds what each `xi:include` stands for. `merging` then builds the tree."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import FORBIDDEN, forbidden_character
from oxml_mcp.document.expansion import too_deeply_nested, too_much_expansion
from oxml_mcp.document.external import (
    NO_SUCH_FILE,
    File,
    Finder,
    Lookups,
    Place,
    Reference,
    look_up,
)
from oxml_mcp.document.locations import rebase
from oxml_mcp.document.nodes import XINCLUDE_NAMESPACE, XML_BASE
from oxml_mcp.document.tree import Document
from oxml_mcp.document.xpointer import select
from oxml_mcp.errors import LocatedError, truncate
from oxml_mcp.limits import ENTITY_DEPTH, Limits, utf8_size

INCLUDE, FALLBACK = f"{{{XINCLUDE_NAMESPACE}}}include", f"{{{XINCLUDE_NAMESPACE}}}fallback"


class IncludeError(LocatedError):
    headline = "XInclude fails"


class Content(NamedTuple):
    """The children of `parent`, with or without the text between them, or some of them."""

    document: Document
    parent: Element
    nodes: list[Element]
    with_text: bool = False


class Inclusion(NamedTuple):
    #: None if the `xi:include` stays in the tree, and a file for parse="text".
    content: list[Content] | File | None
    #: Set if the file was not included: why, or nothing if it is out of reach.
    failure: str | None = None


class Inclusions:
    """Resolves every `xi:include` that can be reached from a document, within the limits."""

    def __init__(
        self,
        document: Document,
        resolver: Finder | None,
        limits: Limits,
        read: Callable[[File], Document],
        merge: Callable[[Document, Inclusions], Document],
    ) -> None:
        self._merge = merge
        self._merged: dict[Document, Document] = {}
        self._resolver = resolver
        self._limits = limits
        self._read = read
        base = resolver.base(document.name) if resolver else File("", "")
        self.lookups: Lookups = {}
        self.found: dict[Element, Inclusion] = {}
        #: The file of each document, with the first being the one that was asked about.
        self.files = {document: base._replace(text=document.text)}
        self._documents = {self.files[document]: document}
        self._read_bytes = 0
        self._sizes: dict[Element, tuple[int, int]] = {}
        self._active: list[Element] = []
        self.added_bytes = 0  # read meanwhile, if a pointer's file is merged
        self.added_bytes = self._measure_includes(document, list(document.top))[0]

    def _measure_includes(self, document: Document, nodes: list[Element]) -> tuple[int, int]:
        """The bytes that the includes among `nodes` add, and how deeply they nest."""
        size = depth = 0
        for include in _outermost_includes(nodes):
            if include in self._active:
                href = truncate(include.get("href", "") or include.get("xpointer", ""))
                raise include_error(
                    document, include, f'"{href}" includes itself.', self.name(document)
                )
            if include not in self._sizes:
                if len(self._active) >= ENTITY_DEPTH:
                    raise too_deeply_nested()
                self._active.append(include)
                self._sizes[include] = self._measure(document, include)
                self._active.pop()
            added, nested = self._sizes[include]
            size, depth = size + added, max(depth, nested + 1)
            if len(self._active) + depth > ENTITY_DEPTH:
                raise too_deeply_nested()
            self._check(size)
        return size, depth

    def name(self, document: Document) -> str | None:
        """None for the document that was asked about."""
        return None if document is next(iter(self.files)) else self.files[document].name

    def base(self, document: Document, element: Element) -> File:
        """The file that holds the element, changed by any `xml:base` on it or above it."""
        positions = document.positions
        has_files = bool(document.source.doctype.files)
        file = positions.locate(element).file if has_files else None
        bases: list[str] = []
        node: Element | None = element
        while node is not None and not (has_files and positions.locate(node).file != file):
            bases.append(node.get(XML_BASE, ""))
            node = document.parents.get(node)
        name, _, listed = file or self.files[document]
        for xml_base in reversed(bases):
            name = rebase(name, xml_base)
        # An unlisted text can define an entity or a default that a listed file then uses.
        return File(name, "", listed and document.source.doctype.is_all_listed)

    def _measure(self, document: Document, include: Element) -> tuple[int, int]:
        inclusion = self.found[include] = self._resolve(document, include)
        content = inclusion.content
        if not isinstance(content, list):
            return utf8_size(content.text) if content else 0, 0
        size = depth = 0
        for part in content:
            added, nested = self._measure_includes(part.document, part.nodes)
            size += added + sum(map(_written_size, [part.parent] if part.with_text else part.nodes))
            depth = max(depth, nested)
            self._check(size)
        return size, depth

    def _resolve(self, document: Document, include: Element) -> Inclusion:
        base, resolver = self.base(document, include), self._resolver
        href, pointer = include.get("href", ""), include.get("xpointer")
        is_text, fallbacks = include.get("parse") == "text", include.findall(FALLBACK)
        encoding = include.get("encoding") if is_text else None
        reference = Reference(href, base, "xinclude", encoding=encoding)
        if resolver is None:
            return Inclusion(None, "")
        if not resolver.reaches_any(base):
            failure = resolver.why_unread(reference) if href else ""
            if failure != NO_SUCH_FILE:  # the file may well exist, so the fallback is not used
                return Inclusion(None, failure)
        if fault := _fault(include, len(fallbacks)):
            return Inclusion(None, fault)
        file: File | None = self.files[document]
        if href:
            file = look_up(reference, resolver, self.lookups)
        failure = "" if file else resolver.why_unread(reference)
        if file and is_text:
            if found := FORBIDDEN.search(file.text):
                place = Place(file.name, file.text, found.start())
                raise place.malformed(forbidden_character(found[0]))
            return Inclusion(file)
        if file:
            included = self._document(file)
            if pointer is None:
                return Inclusion([Content(included, included.top, list(included.top))])
            try:
                if content := self._select(included, pointer, is_own=included is document):
                    return Inclusion(content)
            except NotImplementedError:
                return Inclusion(None, f'the pointer "{truncate(pointer)}" is not supported')
            failure = f'it has nothing at "{truncate(pointer)}"'
        if fallbacks:
            return Inclusion([Content(document, fallbacks[0], list(fallbacks[0]), True)], failure)
        return Inclusion(None, failure)

    def _select(self, document: Document, pointer: str, *, is_own: bool) -> list[Content]:
        """A pointer into another file sees that file with its own includes carried out."""
        nodes, is_content = select(document, pointer)
        found = [(document, node) for node in nodes]
        # An ID is the same either way, and so two files may include parts of each other.
        if document.declares_xinclude and not is_own and ("/" in pointer or not nodes):
            if document not in self._merged:
                self._measure_includes(document, list(document.top))
                self._merged[document] = self._merge(document, self)
            nodes, is_content = select(self._merged[document], pointer)
            found = list(map(self._merged[document].original, nodes))
        if is_content:
            return [Content(part, node, list(node), with_text=True) for part, node in found]
        return [Content(part, part.parents[node], [node]) for part, node in found]

    def _document(self, file: File) -> Document:
        if file not in self._documents:
            self._read_bytes += utf8_size(file.text)
            self._check(self._read_bytes)
            document = self._documents[file] = self._read(file)
            self.files[document] = file
            self._read_bytes += document.added_bytes
            self.lookups |= document.source.doctype.lookups
        return self._documents[file]

    def _check(self, size: int) -> None:
        if size > self._limits.expansion_bytes:
            raise too_much_expansion(self._limits)


def include_error(
    document: Document, include: Element, cause: str, name: str | None
) -> IncludeError:
    file, start, _ = document.positions.locate(include)
    return IncludeError(
        cause, file.text if file else document.text, start, file.name if file else name
    )


def _outermost_includes(nodes: list[Element]) -> Iterator[Element]:
    """An include inside another one's fallback counts only if that fallback is used."""
    for node in nodes:
        inner: set[Element] = set()
        for include in node.iter(INCLUDE):
            if include not in inner:
                inner.update(include.iter(INCLUDE))
                yield include


def _written_size(node: Element) -> int:
    return sum(
        len("<a/>")
        + utf8_size(f"{each.text or ''}{each.tail or ''}")
        + (len(each.tag.rpartition("}")[2]) if isinstance(each.tag, str) else 0)
        + sum(len(' a=""') + utf8_size(value) for _, value in each.items())
        for each in node.iter()
    )


def _fault(include: Element, fallbacks: int) -> str:
    href, parse = include.get("href", ""), include.get("parse", "xml")
    if parse not in ("xml", "text"):
        return 'its parse attribute must be "xml" or "text"'
    if "#" in href:
        return 'a part of a file is chosen with xpointer, not with "#"'
    if parse == "text" and include.get("xpointer") is not None:
        return "text cannot have an xpointer"
    if parse == "xml" and not href and include.get("xpointer") is None:
        return "it has no href"
    return "it has more than one fallback" if fallbacks > 1 else ""
