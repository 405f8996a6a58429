"""A step that matches nothing, although its name occurs at another place."""

from __future__ import annotations

from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import DOCUMENT, Attribute, join_name
from oxml_mcp.document.outline import Branch, levels
from oxml_mcp.errors import truncate
from oxml_mcp.query.hints.expectations import ExpectedName
from oxml_mcp.query.hints.rewriting import Rewrite
from oxml_mcp.query.hints.routes import ANYWHERE, Route
from oxml_mcp.remedies import Hint
from oxml_mcp.xpath.name_tests import NameTests

_PLACES_SHOWN = 3
_LONGEST_PLACE = 300


class ElsewhereHint(Hint):
    """Says where a name occurs, when a step looked for it in another place."""


class Places:
    """A document's outline as a tree, with one element for each distinct path."""

    def __init__(self, document: Document, namespaces: Mapping[str, str]) -> None:
        self._top = Element(DOCUMENT)
        self._parents: dict[Element, Element] = {}
        self._name_test = NameTests(document, namespaces)
        made: dict[Branch | None, Element] = {None: self._top}
        for level in levels(document):
            for branch in level:
                attributes = dict.fromkeys(branch.attribute_names(), "")
                made[branch] = SubElement(made[branch.parent], branch.tag, attributes)
                self._parents[made[branch]] = made[branch.parent]

    def redirect(self, expected: ExpectedName, start: Route, rewrite: Rewrite) -> str | None:
        """Gives the step from `start` a way to its name, and says where that is."""
        name, is_attribute = join_name(*expected.name[:2]), expected.name.is_attribute
        starts = dict.fromkeys(start.elements(self._top))
        # An attribute's place is that of its element.
        owners = ANYWHERE.elements(self._top)
        targets = [e for e in owners if (name in e.attrib if is_attribute else e.tag == name)]
        if not starts or not targets:
            return None
        last = [f"@{self._name_test(Attribute(targets[0], name))}"] if is_attribute else []
        below = {each: way for each in targets if (way := self._way_down(starts, each))}
        if len({tuple(way) for way in below.values()}) > 1:
            steps = [".", "", *(last or [self._name_test(targets[0])])]
        elif below:
            steps = [*next(iter(below.values())), *last]
        elif expected.role.is_negated:
            return None  # that there is none here is what was asked
        else:
            steps = [*self._way_round(next(iter(starts)), targets), *last]
        self._replace_step(expected, "/".join(steps), rewrite)
        found = list(below) or targets
        paths = [
            "/".join(["", *self._way_down({self._top: None}, e), *last])
            for e in found[:_PLACES_SHOWN]
        ]
        places = ", ".join(truncate(path, _LONGEST_PLACE) for path in paths)
        more = f" and {len(found) - len(paths)} more places" if found[_PLACES_SHOWN:] else ""
        step = "@" * is_attribute + truncate(expected.name.local)
        return f"The step `{step}` matches nothing there, but that name is at {places}{more}."

    def _ancestors(self, element: Element) -> list[Element]:
        """Itself first, and the document node last."""
        line = [element]
        while line[-1] in self._parents:
            line.append(self._parents[line[-1]])
        return line

    def _way_down(self, starts: Mapping[Element, object], target: Element) -> list[str]:
        """The steps from the nearest start above the target. Empty if there is none."""
        line = self._ancestors(target)
        depth = next((at for at, each in enumerate(line) if at and each in starts), 0)
        return [self._name_test(each) for each in reversed(line[:depth])]

    def _way_round(self, start: Element, targets: list[Element]) -> list[str]:
        """Up from the start, and down to the nearest target."""
        heights = {each: height for height, each in enumerate(self._ancestors(start))}

        def turn(target: Element) -> Element:
            return next(each for each in self._ancestors(target) if each in heights)

        target = min(targets, key=lambda each: heights[turn(each)])
        up, down = heights[turn(target)], self._way_down({turn(target): None}, target)
        # The last step keeps its predicates, which `..` and `.` cannot have in XPath 1.0.
        return (
            [".."] * up + down if down else [*[".."] * (up - 1), "parent::*" if up else "self::*"]
        )

    @staticmethod
    def _replace_step(expected: ExpectedName, path: str, rewrite: Rewrite) -> None:
        start = rewrite.step_start(expected.column, expected.use)
        before = rewrite.source(expected.column)[:start].rstrip()
        if before.endswith("//"):
            start = len(before) - 1
        if before.endswith("/"):
            path = path.removeprefix("./") if path.startswith(".//") else path
        rewrite.replace(expected.column, (start, expected.use.end), path)
