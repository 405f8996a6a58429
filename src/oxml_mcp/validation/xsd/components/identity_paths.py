"""The small subset of XPath in xs:selector and xs:field. xmlschema has checked its syntax."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import is_element, join_name
from oxml_mcp.validation.columns import grouped, tag_of
from oxml_mcp.validation.xsd.components.places import default_xpath_namespace, written_scope

_NOISE = re.compile(r"\s+|\bchild\s*::")


class NameTest(NamedTuple):
    #: The one name that matches, or else None and what the names start with.
    name: str | None
    start: str = ""

    def matches(self, tag: Any) -> bool:
        if self.name is not None:
            return bool(tag == self.name)
        return isinstance(tag, str) and tag.startswith(self.start)


class PathBranch(NamedTuple):
    at_any_depth: bool
    steps: tuple[NameTest, ...]
    attribute: NameTest | None


class Subtree:
    """An element, with an index of its descendants that all its constraints share."""

    def __init__(self, top: Element) -> None:
        self.top = top

    @cached_property
    def by_tag(self) -> dict[Any, list[Element]]:
        below = list(self.top.iter())[1:]
        return grouped(below, map(tag_of, below))


class IdentityPath:
    def __init__(self, selector: Any) -> None:
        self.text: str = selector.path
        self._scope = written_scope(selector.schema, selector.elem)
        self._default = default_xpath_namespace(selector.schema, selector.elem)
        compact = _NOISE.sub("", self.text).replace("attribute::", "@")
        self.branches = tuple(self._branch(text) for text in compact.split("|"))
        [(at_any_depth, steps, attribute), *others] = self.branches
        #: For the usual field, such as `@id`, that attribute's name.
        self.own_attribute = (
            attribute.name if attribute and not (others or steps or at_any_depth) else None
        )

    def matches(self, subtree: Subtree) -> Iterator[tuple[Element, NameTest | None]]:
        """Each element reached, with the test for its attributes if the path ends in one."""
        for branch in self.branches:
            yield from ((element, branch.attribute) for element in _reached(branch, subtree))

    def elements(self, subtree: Subtree, document: Document) -> list[Element]:
        """In document order."""
        found = [element for branch in self.branches for element in _reached(branch, subtree)]
        first, *others = self.branches
        if len(found) < 2 or not (others or (first.at_any_depth and len(first.steps) > 1)):
            return found
        return sorted(set(found), key=document.order.__getitem__)

    def _branch(self, text: str) -> PathBranch:
        steps = [step for step in text.split("/") if step not in ("", ".")]
        attribute = steps.pop()[1:] if steps and steps[-1].startswith("@") else None
        return PathBranch(
            text.startswith(".//"),
            tuple(self._name_test(step, self._default) for step in steps),
            self._name_test(attribute, "") if attribute else None,
        )

    def _name_test(self, step: str, default: str) -> NameTest:
        prefix, _, local = step.rpartition(":")
        uri = self._scope[prefix] if prefix else default
        if local != "*":
            return NameTest(join_name(uri, local))
        return NameTest(None, join_name(uri, "") if prefix else "")


def _reached(branch: PathBranch, subtree: Subtree) -> Iterable[Element]:
    steps = branch.steps
    found: Iterable[Element] = [subtree.top]
    if branch.at_any_depth and not steps:
        found = filter(is_element, subtree.top.iter())
    elif branch.at_any_depth:
        first, steps = steps[0], steps[1:]
        if first.name is None:
            found = [each for each in list(subtree.top.iter())[1:] if first.matches(each.tag)]
        else:
            found = subtree.by_tag.get(first.name, ())
    for test in steps:
        if test.name is None:
            found = [child for parent in found for child in parent if test.matches(child.tag)]
        else:
            found = [child for parent in found for child in parent if child.tag == test.name]
    return found
