"""The small subset of XPath in xs:selector and xs:field. xmlschema has checked its syntax."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import is_element, join_name, split_name
from oxml_mcp.schema.components.places import default_xpath_namespace, written_scope

NameTest: TypeAlias = Callable[[Any], bool]

_NOISE = re.compile(r"\s+|\bchild\s*::")


class _Branch(NamedTuple):
    at_any_depth: bool
    steps: list[NameTest]
    attribute: NameTest | None


class IdentityPath:
    def __init__(self, selector: Any) -> None:
        self.text: str = selector.path
        self._scope = written_scope(selector.schema, selector.elem)
        self._default = default_xpath_namespace(selector.schema, selector.elem)
        compact = _NOISE.sub("", self.text).replace("attribute::", "@")
        self._branches = [self._branch(text) for text in compact.split("|")]

    def matches(self, start: Element) -> Iterator[tuple[Element, NameTest | None]]:
        """Each element reached, with the test for its attributes if the path ends in one."""
        for at_any_depth, steps, attribute in self._branches:
            found: Iterable[Element] = filter(is_element, start.iter()) if at_any_depth else [start]
            for test in steps:
                found = [child for parent in found for child in parent if test(child.tag)]
            yield from ((element, attribute) for element in found)

    def elements(self, start: Element, document: Document) -> list[Element]:
        """In document order."""
        found = [element for element, _ in self.matches(start)]
        if len(self._branches) == 1 and not self._branches[0].at_any_depth:
            return found
        return sorted(set(found), key=document.order.__getitem__)

    def _branch(self, text: str) -> _Branch:
        steps = [step for step in text.split("/") if step not in ("", ".")]
        attribute = steps.pop()[1:] if steps and steps[-1].startswith("@") else None
        return _Branch(
            text.startswith(".//"),
            [self._name_test(step, self._default) for step in steps],
            self._name_test(attribute, "") if attribute else None,
        )

    def _name_test(self, step: str, default: str) -> NameTest:
        prefix, _, local = step.rpartition(":")
        uri = self._scope[prefix] if prefix else default
        if local != "*":
            name = join_name(uri, local)
            return lambda tag: bool(tag == name)
        return lambda tag: isinstance(tag, str) and (not prefix or split_name(tag)[0] == uri)
