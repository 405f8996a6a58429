"""How content and attributes were written, which the tree hides but validity depends on."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document, tokens
from oxml_mcp.document.doctype import EXTERNAL_MARK
from oxml_mcp.document.nodes import is_element
from oxml_mcp.document.tokens import CDATA, COMMENT, INSTRUCTION, REFERENCE, TAG

_TOKEN = re.compile(f"{COMMENT}|{INSTRUCTION}|{CDATA}|{TAG}|{REFERENCE}|&#", re.DOTALL)
_ENTITY_REFERENCE = re.compile(REFERENCE)
# Other escaped text is in the tree as text, and is found there.
# Two patterns, since a search is far quicker for one that begins with fixed text.
_ESCAPED_SPACE = (
    re.compile(r"<!\[CDATA\[[ \t\r\n]*+\]\]>"),
    re.compile("&#(?:0*+(?:9|10|13|32)|x0*+(?:[9aAdD]|20));"),
)


class WrittenForm:
    """Reads a document's text again, and only if something in it could matter."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._doctype = doctype = document.source.doctype
        self._entities = {
            name: text.removeprefix(EXTERNAL_MARK) if name in doctype.files else text
            for name, text in doctype.entities.items()
        }
        #: Elements with a CDATA section or a character reference directly in their content.
        self.escaped: set[Element] = set()
        #: Elements with an entity reference directly in their content.
        self.referring: set[Element] = set()
        texts = document.text, *self._entities.values()
        has_escapes = any(each.search(text) for each in _ESCAPED_SPACE for text in texts)
        if has_escapes or not all(self._entities.values()):
            self._scan()

    def written_value(self, element: Element, name: str) -> str | None:
        """An attribute's value as it would be if it were CDATA. None if the tag lacks it."""
        for key, literal in tokens.ATTRIBUTE.findall(self._start_tags[element]):
            if key == name:
                return self._normalized(tokens.normalize_line_ends(literal[1:-1]))
        return None

    def _normalized(self, text: str) -> str:
        text = _ENTITY_REFERENCE.sub(lambda use: self._normalized(self._entities[use[1]]), text)
        return tokens.expand_characters(re.sub("[\t\r\n]", " ", text))

    @cached_property
    def _start_tags(self) -> dict[Element, str]:
        tags = (token for token in self._tokens() if token[0] == "<" and token[1] not in "/!?")
        return dict(zip(filter(is_element, self._document.root.iter()), tags, strict=True))

    def _scan(self) -> None:
        elements = filter(is_element, self._document.root.iter())
        open_elements: list[Element] = []
        for token in self._tokens():
            if token.startswith(("&#", "<![")):
                self.escaped.add(open_elements[-1])
            elif token[0] == "&":
                self.referring.add(open_elements[-1])
            elif token[1] == "/":
                open_elements.pop()
            elif token[1] not in "!?":
                element = next(elements)
                if token[-2] != "/":
                    open_elements.append(element)

    def _tokens(self, entity: str | None = None) -> Iterator[str]:
        """The markup after the DOCTYPE, with that of each entity after the reference to it."""
        text, start = (
            (self._entities[entity], 0) if entity else (self._document.text, self._doctype.end)
        )
        for token in _TOKEN.finditer(text, start):
            yield token[0]
            if token["entity"]:
                yield from self._tokens(token["entity"])
