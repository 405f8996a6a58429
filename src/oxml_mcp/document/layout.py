"""Tells layout, which may change, from mixed content, which may not.

White space is layout in an element that has children and no other text, unless the element or an
ancestor has a mixed name or `xml:space="preserve"`. A name is mixed if it is so anywhere.
"""

from __future__ import annotations

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import SPACE


def is_mixed(runs: Sequence[str]) -> bool:
    """`runs` is the text before an element's first child and after each child."""
    if "".join(runs).strip(SPACE):
        return True
    if runs[0]:
        return False
    between_siblings = "".join(runs[1:-1])  # as in <p><b>a</b> <i>b</i></p>
    return bool(between_siblings) and not between_siblings.strip(" ")


def mixed_tags(root: Element) -> set[str]:
    """The tag of each element that has child elements and mixed content."""
    mixed: set[str] = set()
    for parent in filter(len, root.iter()):
        if (
            parent.tag not in mixed
            and is_mixed([parent.text or "", *[child.tail or "" for child in parent]])
            and any(isinstance(child.tag, str) for child in parent)
        ):
            mixed.add(parent.tag)
    return mixed
