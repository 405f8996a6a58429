"""The small subset of XPath in xs:selector and xs:field."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.characters import NCNAME, SPACE
from oxml_mcp.document.nodes import XML_NAMESPACE, is_element, join_name
from oxml_mcp.errors import truncate
from oxml_mcp.validation.columns import grouped, tag_of
from oxml_mcp.validation.xsd.components.places import default_xpath_namespace, written_scope
from oxml_mcp.validation.xsd.names import XS

_SPACE_BESIDE_TOKEN = re.compile(rf"[{SPACE}]*(//?|::|[|@])[{SPACE}]*")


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
    def __init__(self, written: Element, identity: Any) -> None:
        """`written` is the xs:selector or xs:field. In a lenient load, a wrong step is a name."""
        self.text = written.get("xpath", "")
        self._is_field = written.tag == XS + "field"
        self._scope = {**written_scope(identity.schema, written), "xml": XML_NAMESPACE}
        self._default = default_xpath_namespace(identity.schema, written)
        self._report = partial(identity.parse_error, elem=written)
        compact = _SPACE_BESIDE_TOKEN.sub(r"\1", self.text.strip(SPACE))
        self.branches = tuple(map(self._branch, compact.split("|")))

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
        steps, attribute = text.removeprefix(".//").split("/"), None
        if self._is_field and steps[-1].startswith(("@", "attribute::")):
            name = steps.pop().replace("attribute::", "@", 1)[1:]
            attribute = self._name_test(name, "")
        names = (step.removeprefix("child::") for step in steps if step != ".")
        tests = tuple(self._name_test(name, self._default) for name in names)
        return PathBranch(text.startswith(".//"), tests, attribute)

    def _name_test(self, step: str, default: str) -> NameTest:
        prefix, colon, local = step.rpartition(":")
        names = ([prefix] if colon else []) + ([] if local == "*" else [local])
        if not all(map(NCNAME.fullmatch, names)):
            ending = ", and end in an attribute" * self._is_field
            self._report(
                f'the path "{truncate(self.text)}" is not allowed here. It takes names, "*" and '
                f'".", joined by "/" or "|". It may begin with ".//"{ending}'
            )
        elif prefix and prefix not in self._scope:
            self._report(f'the prefix "{truncate(prefix)}" is not declared')
        uri = self._scope.get(prefix, prefix) if prefix else default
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
