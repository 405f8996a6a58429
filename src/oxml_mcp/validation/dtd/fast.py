"""Checks all elements of one name at once, so that `validation.py` sees only the doubtful ones.

Each distinct value and each distinct sequence of child names is tested once.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import compress, islice
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.declarations import Dtd, ElementDeclaration
from oxml_mcp.document.nodes import Attribute
from oxml_mcp.validation.columns import (
    Children,
    are_blank,
    attribute_names,
    attribute_values,
    elements_by_tag,
    tag_of,
    text_of,
)
from oxml_mcp.validation.dtd.attribute_types import all_fit
from oxml_mcp.validation.dtd.automaton import Automata, Automaton

_BATCH = 3_000  # nodes, so that they stay in the processor's cache from one test to the next


class FastCheck:
    """For a correct DTD and a document in one part, whose namespaces have one prefix each.

    It does not see namespace declarations, escaped text or what `standalone` forbids.
    """

    def __init__(self, document: Document, dtd: Dtd, automata: Automata) -> None:
        self._dtd, self._automata, self._qualified = dtd, automata, document.names.qualified
        self._root = document.root
        qualified = self._qualified  # a reference to `self` would leave the tree to the collector
        self._name = cache(lambda tag: qualified(Element(tag)) if isinstance(tag, str) else "")
        self._ids: list[str] = []
        self._references: list[str] = []
        self._tags_with_ids: set[str] = set()
        self.doubtful_tags: set[str] = set()
        nodes = self._root.iter()
        while batch := list(islice(nodes, _BATCH)):
            for tag, elements in elements_by_tag(batch, map(tag_of, batch)).items():
                if not self._passes(elements):
                    self.doubtful_tags.add(tag)
        #: All of the document's IDs, if nothing is wrong with them.
        self.ids = set(self._ids)
        if len(self.ids) < len(self._ids) or not self.ids.issuperset(self._references):
            self.ids = set()
            self.doubtful_tags |= self._tags_with_ids

    def doubtful(self) -> Iterator[Element]:
        """In document order."""
        nodes = list(self._root.iter()) if self.doubtful_tags else []
        return compress(nodes, map(self.doubtful_tags.__contains__, map(tag_of, nodes)))

    def _passes(self, elements: list[Element]) -> bool:
        name = self._name(elements[0].tag)
        attributes_pass = self._attributes_pass(elements, name)
        declaration = self._dtd.elements.get(name)
        return bool(attributes_pass and declaration and self._content_passes(elements, declaration))

    def _attributes_pass(self, elements: list[Element], name: str) -> bool:
        """It goes on after a fault, to gather every ID."""
        declared = self._dtd.attributes.get(name, {})
        missing = set(self._dtd.required_attributes(name))
        passes = True
        for key in set(attribute_names(elements)):
            declaration = declared.get(self._qualified(Attribute(elements[0], key)))
            if declaration is None:
                passes = False
            elif declaration.type != "CDATA" or declaration.presence in ("#REQUIRED", "#FIXED"):
                values = list(attribute_values(elements, key))
                if None in (distinct := set(values)):
                    distinct.remove(None)
                else:
                    missing.discard(declaration.name)
                passes = passes and all_fit(declaration, distinct)
                if declaration.type in ("ID", "IDREF", "IDREFS"):
                    self._tags_with_ids.add(elements[0].tag)
                    if declaration.type == "ID":
                        self._ids += filter(None, values)
                    else:
                        self._references += " ".join(distinct).split(" ")
        return passes and not missing

    def _content_passes(self, elements: list[Element], declaration: ElementDeclaration) -> bool:
        if declaration.content == "ANY":
            return True
        if declaration.content == "EMPTY":
            return not any(map(len, elements)) and not any(map(text_of, elements))
        children = Children(elements)
        sequences: Iterable[tuple[Any, ...]]
        if declaration.content == "mixed":  # where order does not matter
            sequences = ((tag,) for tag in set(children.tags))
        elif are_blank(children.texts()):
            sequences = children.sequences()
        else:
            return False
        return all(self._accepts(self._automata.of(declaration), each) for each in sequences)

    def _accepts(self, automaton: Automaton, tags: Iterable[Any]) -> bool:
        state: Any = automaton.start
        for name in filter(None, map(self._name, tags)):
            if not (state := automaton.step(state, name)):
                return False
        return bool(state.may_end)
