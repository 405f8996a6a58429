"""XML to JSON: the compact mapping, with `#order` wherever the mapping alone would lose order."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.document import read_as_written
from oxml_mcp.document.layout import mixed_tags
from oxml_mcp.document.reader import collector_paused
from oxml_mcp.json_text import encode_json, too_deep
from oxml_mcp.limits import JSON_DEPTH, NATIVE, Limits, utf8_size
from oxml_mcp.transform.output_limit import OutputLimit
from oxml_mcp.transform.values import check_depth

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
    value, _ = read_xml(text, force_list, lossless, limits, limit)
    check_depth(value)
    limit.check(utf8_size(encode_json(value)))
    return value


def read_xml(
    text: str, force_list: Collection[str], lossless: bool, limits: Limits, limit: OutputLimit
) -> tuple[dict[str, Any], list[str]]:
    """The value and the reader's hints. The caller checks the exact depth and size."""
    with collector_paused():
        root, hints = read_as_written(text, limits)
        if "*" in force_list:
            force_list = [element.tag for element in root.iter()]
        mapper = Mapper(mixed_tags(root), limit, frozenset(force_list), lossless)
        return {root.tag: mapper.map(root, keeps_space=False)}, hints


class Mapper:
    """Maps elements whose names are as written. `mixed` has the document's mixed-content tags."""

    def __init__(
        self,
        mixed: Collection[str],
        limit: OutputLimit,
        listed: Collection[str] = (),
        lossless: bool = True,
    ) -> None:
        self._mixed = mixed
        self._limit = limit
        self._listed = listed
        self._lossless = lossless
        self._least_bytes = 0

    def map(self, element: Element, keeps_space: bool, depth: int = 1) -> str | dict[str, Any]:
        """`keeps_space` says that an ancestor has mixed content or `xml:space="preserve"`."""
        members: dict[str, Any] = {}
        for name, value in element.items():
            members["@" + name] = value
        if not len(element):
            text = element.text or ""
            text = text if self._lossless else text.strip()
            if members and text:
                members["#text"] = text
            return members or text
        if depth >= JSON_DEPTH:
            raise too_deep()
        self._count(_ELEMENT_BYTES * len(element))
        keeps_space = (
            keeps_space or element.tag in self._mixed or members.get("@xml:space") == "preserve"
        )

        is_grouped, previous_tag = True, None
        for child in element:
            tag, member = child.tag, self.map(child, keeps_space, depth + 1)
            if tag not in members:
                members[tag] = [member] if tag in self._listed else member
            else:
                if isinstance(members[tag], list):
                    members[tag].append(member)
                else:
                    members[tag] = [members[tag], member]
                is_grouped = is_grouped and tag == previous_tag
            previous_tag = tag

        tails = "".join([child.tail or "" for child in element]) if keeps_space else ""
        text = (element.text or "") + tails if keeps_space else ""
        if text := text if self._lossless else text.strip():
            members["#text"] = text
        # Without `#order`, the text is written first and then each tag's elements together.
        if self._lossless and (tails or not is_grouped):
            members["#order"] = self._order(element, keeps_space)
        return members

    def _order(self, element: Element, keeps_space: bool) -> list[Any]:
        order: list[Any] = [{"#text": element.text}] if keeps_space and element.text else []
        for child in element:
            order.append(child.tag)
            if keeps_space and child.tail:
                order.append({"#text": child.tail})
                self._count(_RUN_BYTES)
        return order

    def _count(self, size: int) -> None:
        self._least_bytes += size
        if self._least_bytes > self._limit.bytes:
            self._limit.check(self._least_bytes)
