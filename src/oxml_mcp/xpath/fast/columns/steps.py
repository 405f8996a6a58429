"""One step of a field, with its predicates, from all the rows' elements at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import islice, repeat
from operator import attrgetter, itemgetter
from typing import Any, TypeAlias
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import Attribute
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.fast.analysis import window
from oxml_mcp.xpath.fast.columns.rows import ForRows, Irregular, Rows, speculatively
from oxml_mcp.xpath.fast.indexes import nearest_siblings
from oxml_mcp.xpath.fast.lists import PassingTags, attribute_lister, child_lister, findable_name
from oxml_mcp.xpath.syntax import ANY_NODE, ITEM, NodeTest, Step, Syntax
from oxml_mcp.xpath.values.ragged import Ragged

#: Compiles a predicate for nodes as its context items.
CompileTest: TypeAlias = Callable[[Syntax], ForRows[Sequence[bool]]]
#: Gives a row for each element.
_Axis: TypeAlias = Callable[[Sequence[Any], Frame], Ragged]

#: Along these, several elements may reach the same one.
SHARED_AXES = ("parent", "following-sibling", "preceding-sibling")
_MOST_DESCENDANTS = 32


def compile_step(step: Step, compile_test: CompileTest) -> Callable[[Ragged, Frame], Ragged]:
    along, is_shared = _axis(step.axis, step.test), step.axis in SHARED_AXES
    filters = [window(each) or compile_test(each) for each in step.predicates]

    def advance(starts: Ragged, frame: Frame) -> Ragged:
        if is_shared and starts.has_several:
            raise Irregular  # the result would have to be put in document order
        found = along(starts.values, frame)
        for keep in filters:
            if isinstance(keep, slice):
                found = found.sliced(keep)
            elif nodes := list(dict.fromkeys(found.values)) if is_shared else found.values:
                # The closure may stop at the first node that passes.
                mask = speculatively(keep, Rows(None, len(nodes), {ITEM: nodes}), frame)
                if is_shared:
                    mask = list(map(dict(zip(nodes, mask, strict=True)).__getitem__, found.values))
                found = found.where(mask)
        return starts.replaced(found)

    return advance


def _axis(axis: str, test: NodeTest) -> _Axis:
    name, passes = test.name or "", PassingTags(test)

    def matching(found: Ragged) -> Ragged:
        tags = map(attrgetter("tag"), found.values)
        return found if test == ANY_NODE else found.where(list(map(passes.__getitem__, tags)))

    def attribute(elements: Sequence[Any], frame: Frame) -> Ragged:
        found = Ragged.of_each(elements).where([each.get(name) is not None for each in elements])
        return found.having(map(tuple.__new__, repeat(Attribute), zip(found.values, repeat(name))))

    def shared(elements: Sequence[Any], frame: Frame) -> Ragged:
        if not (document := frame.context.common_document(elements)):
            raise Irregular
        if axis == "parent":
            return matching(Ragged.of_singles(list(map(document.parents.get, elements))))
        forward = axis == "following-sibling"
        return Ragged.of_singles(nearest_siblings(document, elements, test, forward=forward))

    if axis in SHARED_AXES:
        return shared
    if axis == "self":
        return lambda elements, frame: matching(Ragged.of_each(elements))
    if axis == "descendant":
        return lambda elements, frame: Ragged.of_sequences(_descendants(elements, name))
    if axis == "attribute" and name:
        return attribute
    if axis == "child" and findable_name(test):
        return lambda elements, frame: Ragged.of_sequences(
            list(map(Element.findall, elements, repeat(name)))
        )
    if axis == "child" and test.kind == "element":
        return lambda elements, frame: matching(
            Ragged.of_sequences(list(map(itemgetter(slice(None)), elements)))
        )
    lister = (child_lister if axis == "child" else attribute_lister)(test)
    return lambda elements, frame: Ragged.of_sequences(list(map(lister, zip(elements))))


def _descendants(elements: Sequence[Element], name: str) -> list[list[Element]]:
    below = []
    for element in elements:
        below.append(inner := list(islice(element.iter(name), _MOST_DESCENDANTS)))
        if len(inner) == _MOST_DESCENDANTS or element.tag == name:
            raise Irregular  # nested rows would list the same nodes many times over
    return below
