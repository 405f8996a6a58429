"""A fast path for long lists of edits: those that cannot notice each other share one parse.

That holds for an edit that only sets a value, if its path tests no name that an earlier one
changed and leads to other nodes. Parsing again after every edit defines the result.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import Attribute, Node, split_name
from oxml_mcp.edit.request import Edit
from oxml_mcp.xpath import syntax

#: An element's local name, or `@` and an attribute's.
_Name = str


@dataclass
class Reads:
    """The names that a path steps to, and those whose values it compares."""

    names: set[_Name] = field(default_factory=set)
    values: set[_Name] = field(default_factory=set)


class Batch:
    """What the edits since the last parse have changed."""

    def __init__(self) -> None:
        self._nodes: set[Node] = set()
        self._changed: set[_Name] = set()
        self._added: set[_Name] = set()

    def is_noticed_by(self, reads: Reads | None) -> bool:
        if reads is None:
            return bool(self._nodes)
        return bool(reads.values & self._changed or reads.names & self._added)

    def has_touched(self, edit: Edit, nodes: Iterable[Node]) -> bool:
        return bool(self._nodes) and not self._nodes.isdisjoint(_touched(edit, nodes))

    def add(self, edit: Edit, nodes: Iterable[Node], document: Document) -> None:
        for node in _touched(edit, nodes):
            self._nodes.add(node)
            if isinstance(node, Attribute):
                is_new = node.owner.get(node.name) is None
                (self._added if is_new else self._changed).add("@" + split_name(node.name)[1])
            # An element's text is part of the value of each of its ancestors.
            element = node if isinstance(node, Element) and edit.action == "set" else None
            while element is not None:
                self._changed.add(split_name(element.tag)[1])
                element = document.parents.get(element)


def _touched(edit: Edit, nodes: Iterable[Node]) -> Iterator[Node]:
    for node in nodes:
        if edit.name and isinstance(node, Element):
            yield Attribute(node, edit.name)
            if node.get(edit.name) is not None:
                continue
        yield node  # a new attribute and a first text both go at the end of the start tag


def is_batchable(edit: Edit, documents: Iterable[Document]) -> bool:
    """Whether the edit changes nothing but the values that it is aimed at."""
    name = edit.name or ""
    return (
        edit.action in ("set", "set_attribute")
        and not (edit.value_xpath or ":" in name or name == "xmlns")
        and not any(one.parts or one.unread or one.source.doctype.attributes for one in documents)
    )


def reads_of(tree: syntax.Syntax) -> Reads | None:
    """None unless it is a path of named steps, such as `//item[@id = 'a'][2]/price`."""
    reads = Reads()
    return reads if _last_name(tree, reads) else None


def _last_name(path: syntax.Syntax, reads: Reads) -> _Name | None:
    if not isinstance(path, syntax.Path):
        return None
    if not isinstance(path.source, syntax.Root | syntax.ContextItem):
        return None
    name = None
    for step in path.steps:
        if step == syntax.ANY_DEPTH:
            name = None
            continue
        kind, _, local = step.test
        is_named = local and (step.axis, kind) in (("child", "element"), ("attribute", "attribute"))
        if not is_named or not all(_is_plain_test(each, reads) for each in step.predicates):
            return None
        name = f"{'@' * (kind == 'attribute')}{local}"
        reads.names.add(name)
    return name


def _is_plain_test(test: syntax.Syntax, reads: Reads) -> bool:
    if isinstance(test, syntax.Logic):
        return all(_is_plain_test(operand, reads) for operand in test.operands)
    if isinstance(test, syntax.Comparison) and isinstance(test.right, syntax.Literal):
        name = _last_name(test.left, reads)
        reads.values.add(name or "")
        return bool(name)
    return isinstance(test, syntax.Literal) or bool(_last_name(test, reads))
