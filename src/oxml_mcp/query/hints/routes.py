"""A route is a path without its predicates. What it does not reach, the path cannot match."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import Attribute, Node, Text, children, is_element
from oxml_mcp.lazy import Record


class Route(Record, eq=False):
    """The last step of a route. It may reach more than the step does, but never less."""

    previous: Route | None
    #: child, descendant, descendant-or-self, attribute or text
    axis: str
    #: In the tree's `{uri}local` form. None matches every element, or every attribute.
    name: str | None = None

    def reach(self, top: Element) -> Iterator[Node]:
        """Lazily, so that to ask for one node is cheap."""
        if self.previous is None:
            return iter([top])
        starts, name = self.previous.elements(top), self.name
        match self.axis:
            case "child":
                found = chain.from_iterable(starts)
                return (each for each in found if each.tag == name) if name else found
            case "attribute" if name:
                return (Attribute(each, name) for each in starts if each.get(name) is not None)
            case "attribute":
                return (Attribute(each, key) for each in starts for key in each.attrib)
            case "text":
                return (node for each in starts for node in children(each) if type(node) is Text)
        if self.previous is ROOT:
            return top.iter(name)
        return _descendants(starts, name, with_self=self.axis == "descendant-or-self")

    def elements(self, top: Element) -> Iterator[Element]:
        """With the document node."""
        if self.axis in ("attribute", "text"):
            return iter(())
        found: Iterator[Element] = self.reach(top)  # type: ignore[assignment]
        return found if self.name else (each for each in found if each is top or is_element(each))

    def reaches_any(self, top: Element) -> bool:
        return next(self.reach(top), None) is not None


ROOT = Route(None, "self")
ANYWHERE = Route(ROOT, "descendant-or-self")


def _descendants(starts: Iterable[Element], name: str | None, with_self: bool) -> Iterator[Element]:
    """Each only once, or nested starts would multiply at every step."""
    seen: set[Element] = set()
    for start in starts:
        for each in start.iter(name):
            if (with_self or each is not start) and each not in seen:
                seen.add(each)
                yield each
