"""XML to JSON: the compact mapping, with `#order` wherever the mapping alone would lose order."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.document import read_as_written
from oxml_mcp.document.collector import collector_paused
from oxml_mcp.formatting.prose import prose_names_as_written
from oxml_mcp.json_mapping.omissions import omission_hints
from oxml_mcp.json_mapping.options import Options
from oxml_mcp.json_mapping.output_limit import OutputLimit
from oxml_mcp.json_mapping.values import check_depth
from oxml_mcp.json_text import too_deep
from oxml_mcp.limits import JSON_DEPTH, NATIVE, Limits

# The least that a member adds to the JSON text. The exact size is known only at the end.
_ELEMENT_BYTES = len('"",')
_RUN_BYTES = len('{"#text":""},')


def xml_to_json(
    text: str, *, force_list: Collection[str] = (), lossless: bool = True, limits: Limits = NATIVE
) -> dict[str, Any]:
    """The document as an object whose one key is its root's tag.

    Elements named in `force_list` are always arrays, and "*" names all below the root.
    Without `lossless`, text is trimmed and order is not recorded.
    """
    limit = OutputLimit(limits)
    options = Options("xml_to_json", force_list=force_list, lossless=lossless)
    value, _ = read_xml(text, options, limits, limit)
    limit.encode(value)
    return value


def read_xml(
    text: str, options: Options, limits: Limits, limit: OutputLimit, levels_above: int = 0
) -> tuple[dict[str, Any], list[str]]:
    """The value and the reader's hints. `levels_above` the value count towards its depth."""
    with collector_paused():
        root, hints = read_as_written(text, limits)
        listed = set(options.force_list)
        if "*" in listed:
            listed = {element.tag for element in root.iter()}
        mapper = Mapper(prose_names_as_written(root, text, limits), limit, listed, options.lossless)
        value = mapper.wrapped(root, keeps_space=False, levels_above=levels_above)
    return value, [*hints, *omission_hints(text)]


class Mapper:
    """Maps, and empties, elements whose names are as written. In `prose`, white space is text.

    It stops once the output is certain to pass the limit. The exact size is the caller's to check.
    """

    def __init__(
        self,
        prose: Collection[str],
        limit: OutputLimit,
        listed: Collection[str] = (),
        lossless: bool = True,
    ) -> None:
        self._prose = prose
        self._limit = limit
        self._listed = listed
        self._lossless = lossless
        self._least_bytes = 0
        self._deepest_parent = 0

    def wrapped(self, root: Element, keeps_space: bool, levels_above: int = 0) -> dict[str, Any]:
        """`keeps_space` says that an ancestor is prose or has `xml:space="preserve"`."""
        value = {root.tag: self._parent(root, keeps_space, 1) if len(root) else self._leaf(root)}
        # An element adds two levels at most, its array and itself, so few values need the walk.
        if levels_above + 2 * (self._deepest_parent + 1) > JSON_DEPTH:
            check_depth(value, levels_above)
        return value

    def _leaf(self, element: Element) -> str | dict[str, str]:
        text = element.text or ""
        if not self._lossless:
            text = text.strip()
        attributes = element.items()
        if not attributes:
            return text
        members = {}
        for name, value in attributes:
            members["@" + name] = value
        if text:
            members["#text"] = text
        return members

    def _parent(self, element: Element, keeps_space: bool, depth: int) -> dict[str, Any]:
        if depth > self._deepest_parent:
            if depth >= JSON_DEPTH:
                raise too_deep()
            self._deepest_parent = depth
        children = element[:]
        del element[:]  # so that the tree and the value are never both whole
        self._least_bytes += _ELEMENT_BYTES * len(children)
        if self._least_bytes > self._limit.bytes:
            self._limit.check(self._least_bytes)
        members: dict[str, Any] = {}
        for name, value in element.items():
            members["@" + name] = value
        keeps_space = (
            keeps_space or element.tag in self._prose or members.get("@xml:space") == "preserve"
        )

        is_grouped, previous_tag = True, None
        for child in children:
            tag = child.tag
            member = (
                self._parent(child, keeps_space, depth + 1) if len(child) else self._leaf(child)
            )
            if tag not in members:
                members[tag] = [member] if tag in self._listed else member
            else:
                if isinstance(members[tag], list):
                    members[tag].append(member)
                else:
                    members[tag] = [members[tag], member]
                is_grouped = is_grouped and tag == previous_tag
            previous_tag = tag

        if keeps_space:
            self._add_text(element.text or "", children, members, is_grouped)
        elif self._lossless and not is_grouped:
            members["#order"] = [child.tag for child in children]
        return members

    def _add_text(
        self, first: str, children: list[Element], members: dict[str, Any], is_grouped: bool
    ) -> None:
        runs = [first]
        order: list[Any] = [{"#text": first}] if first else []
        for child in children:
            order.append(child.tag)
            if tail := child.tail:
                runs.append(tail)
                order.append({"#text": tail})
        if text := "".join(runs) if self._lossless else "".join(runs).strip():
            members["#text"] = text
        # Without `#order`, the text is written first and then each tag's elements together.
        if self._lossless and (len(runs) > 1 or not is_grouped):
            members["#order"] = order
            self._least_bytes += _RUN_BYTES * (len(order) - len(children))
