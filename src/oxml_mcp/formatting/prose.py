"""Applies the rule of `layout.py` to a tree."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.nodes import is_element, text_runs
from oxml_mcp.document.tokens import S
from oxml_mcp.document.tree import Document
from oxml_mcp.formatting.formatter import checked_source, prose_names_in_source
from oxml_mcp.formatting.layout import Usage, are_line_breaks, find_bindings, prose_names
from oxml_mcp.limits import Limits

_TAG, _TEXT, _TAIL = map(attrgetter, ("tag", "text", "tail"))
# A tree does not show that white space was written as text, or what the DOCTYPE says of it.
_ONLY_IN_SOURCE = tuple(
    map(
        re.compile,
        (
            rf"&#(?:x0*+(?:9|[aAdD]|20)|0*+(?:9|1[03]|32));{S}*+<",
            rf"<!\[CDATA\[{S}*+\]\]>",
            "<!(?:ELEMENT|ATTLIST)",
        ),
    )
)


def prose_names_in(document: Document) -> set[str]:
    """The names, as written, in which white space is text, as it is in all that they hold.

    The caller sees to `xml:space`, which is a matter of one element and not of its name.
    """
    name_of = document.names.qualified if document.bindings else _TAG
    names = prose_names(_usage(document.root, name_of), document.bindings)
    if _needs_source(document.text):
        names |= prose_names_in_source(document.source)
    return names


def prose_tags(document: Document) -> set[str]:
    """`prose_names_in`, as tags with their namespaces."""
    names, qualified = prose_names_in(document), document.names.qualified
    parents = filter(len, document.root.iter()) if names else ()
    return {parent.tag for parent in parents if qualified(parent) in names}


def prose_names_as_written(root: Element, text: str, limits: Limits) -> set[str]:
    """The same for what `read_as_written` made of `text`."""
    if _needs_source(text):
        return prose_names_in_source(checked_source(text, limits))
    return prose_names(_usage(root, _TAG), find_bindings(text))


def _needs_source(text: str) -> bool:
    return any(pattern.search(text) for pattern in _ONLY_IN_SOURCE)


def _usage(root: Element, name_of: Callable[[Element], str]) -> Usage:
    usage = Usage()
    parents_by_name: defaultdict[str, list[Element]] = defaultdict(list)
    for parent in filter(len, root.iter()):
        parents_by_name[name_of(parent)].append(parent)
    for name, parents in parents_by_name.items():
        children: list[Element] = []
        for parent in parents:
            children += parent[:]
        usage.children[name] = _element_names(children, name_of)
        # The first run settles it for most prose, whose text would be slow to put in a set.
        if not are_line_breaks([parents[0].text]) or not are_line_breaks(
            {*map(_TAIL, children), *map(_TEXT, parents)}
        ):
            for parent in parents:
                if len(runs := text_runs(parent)) > 1:
                    usage.note_runs(name, runs, partial(_has_text_child, parent))
                if name in usage.mixed:
                    break
    return usage


def _element_names(nodes: list[Element], name_of: Callable[[Element], str]) -> set[str]:
    if name_of is _TAG:  # then comments and instructions can be left out of the few distinct tags
        return {tag for tag in set(map(_TAG, nodes)) if type(tag) is str}
    return {name_of(node) for node in nodes if type(node.tag) is str}


def _has_text_child(parent: Element) -> bool:
    return any(
        not any(map(is_element, child)) and text_runs(child)[0].strip(SPACE)
        for child in filter(is_element, parent)
    )
