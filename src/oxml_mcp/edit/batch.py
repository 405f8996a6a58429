"""A fast path for long lists of edits: independent edits share one parse.

An edit is independent if its path tests nothing that an earlier one changed, and leads to other
nodes. Sets and deletions batch together, and insertions with those of the same action. Parsing
after every edit defines the result.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document, tokens
from oxml_mcp.document.nodes import Attribute, Node, is_element, split_name
from oxml_mcp.edit.request import Edit
from oxml_mcp.xpath import syntax

#: An element's local name, or `@` and an attribute's.
_Name = str
#: Stands for the attributes of new elements, which `//@id` reaches without naming the elements.
_ANY_OWNER = "@*"
_INSERTIONS = ("before", "after", "prepend", "append")


@dataclass
class Reads:
    """What a path depends on."""

    #: The names that it steps to.
    names: set[_Name] = field(default_factory=set)
    #: Those whose values it compares.
    values: set[_Name] = field(default_factory=set)
    #: Those that it picks by position.
    counted: set[_Name] = field(default_factory=set)
    #: A step's name with each name that its predicates look for below it.
    tested: set[tuple[_Name, _Name]] = field(default_factory=set)


class Batch:
    """What the edits since the last parse have changed."""

    def __init__(self) -> None:
        #: The action, if the edits are insertions.
        self._insertion: str | None = None
        self._is_empty = True
        self._nodes: set[Node] = set()
        self._deleted: set[Node] = set()
        self._parents_of_deleted: set[Node] = set()
        #: The elements that have one of `_nodes` in them.
        self._ancestors: set[Node] = set()
        self._changed: set[_Name] = set()
        self._added: set[_Name] = set()
        self._deleted_names: set[_Name] = set()
        #: The names of the deleted elements and of all the elements in them.
        self._lost_names: set[_Name] = set()

    def is_noticed_by(self, edit: Edit, reads: Reads | None) -> bool:
        if reads is None or self._insertion != _insertion(edit):
            return not self._is_empty
        return bool(
            reads.values & self._changed
            or reads.names & self._added
            or reads.counted & self._deleted_names
            or any(
                outer in self._changed and inner in self._lost_names
                for outer, inner in reads.tested
            )
        )

    def has_touched(self, edit: Edit, nodes: Sequence[Node], document: Document) -> bool:
        if not self._nodes:
            return False
        if not self._nodes.isdisjoint(_touched(edit, nodes)):
            return True
        holders = {"delete": self._ancestors, "set": self._parents_of_deleted}.get(edit.action)
        if holders and not holders.isdisjoint(nodes):
            return True
        return bool(self._deleted) and any(
            not self._deleted.isdisjoint((node, *document.ancestors(node))) for node in nodes
        )

    def add(
        self, edit: Edit, nodes: Sequence[Node], document: Document, unsettled: Container[Node]
    ) -> None:
        """A second insertion at one of the `unsettled` nodes would be laid out in another way."""
        self._insertion, self._is_empty = _insertion(edit), False
        if self._insertion:
            names = tokens.TAG_NAME.findall(edit.value or "")
            self._added.update((name.rpartition(":")[2] for name in names), [_ANY_OWNER])
            for node in nodes:
                assert isinstance(node, Element)
                self._changed.update(map(_local_name, (node, *document.ancestors(node))))
                if node in unsettled:
                    self._nodes.add(node)
            return
        for node in _touched(edit, nodes):
            self._nodes.add(node)
            ancestors = list(document.ancestors(node))
            self._ancestors.update(ancestors)
            if isinstance(node, Attribute):
                is_new = node.owner.get(node.name) is None
                (self._added if is_new else self._changed).add("@" + split_name(node.name)[1])
            elif isinstance(node, Element) and edit.action != "set_attribute":
                # An element's text is part of the value of each of its ancestors.
                self._changed.update(map(_local_name, ancestors))
                if edit.action == "set":
                    self._changed.add(_local_name(node))
                else:
                    self._deleted.add(node)
                    self._parents_of_deleted.update(ancestors[:1])
                    self._deleted_names.add(_local_name(node))
                    self._lost_names.update(map(_local_name, filter(is_element, node.iter())))


def _insertion(edit: Edit) -> str | None:
    return edit.action if edit.action in _INSERTIONS else None


def _local_name(element: Element) -> _Name:
    return split_name(element.tag)[1]


def _touched(edit: Edit, nodes: Iterable[Node]) -> Iterator[Node]:
    for node in nodes:
        if edit.name and isinstance(node, Element):
            yield Attribute(node, edit.name)
            if node.get(edit.name) is not None:
                continue
        yield node  # a new attribute and a first text both go at the end of the start tag


def is_batchable(edit: Edit, documents: Iterable[Document]) -> bool:
    """Whether the edit changes nothing but the nodes that it is aimed at."""
    name = edit.name or ""
    return (
        edit.action in ("set", "set_attribute", "delete", *_INSERTIONS)
        and not (_insertion(edit) and re.search(tokens.REFERENCE, edit.value or ""))
        and not (edit.value_xpath or ":" in name or name == "xmlns")
        and not any(one.parts or one.unread or one.source.doctype.attributes for one in documents)
    )


def reads_of(edit: Edit, tree: syntax.Syntax) -> Reads | None:
    """None unless it is a path of named steps, such as `//item[@id = 'a'][2]/price`."""
    reads = Reads()
    name = _last_name(tree, reads)
    # A deleted attribute takes white space with it that a new one would copy.
    return None if not name or (edit.action == "delete" and name[0] == "@") else reads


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
        inner = Reads(values=reads.values, counted=reads.counted, tested=reads.tested)
        if not is_named or not all(_is_plain_test(each, inner) for each in step.predicates):
            return None
        if kind == "attribute" and name is None and step is not path.steps[0]:
            reads.names.add(_ANY_OWNER)
        name = f"{'@' * (kind == 'attribute')}{local}"
        reads.names |= {name, *inner.names}
        reads.tested.update((name, each) for each in inner.names)
        if any(isinstance(each, syntax.Literal) for each in step.predicates):
            reads.counted.add(name)
    return name


def _is_plain_test(test: syntax.Syntax, reads: Reads) -> bool:
    if any(isinstance(each, syntax.Root) for each in test.walk()):
        return False
    if isinstance(test, syntax.Logic):
        return all(_is_plain_test(operand, reads) for operand in test.operands)
    if isinstance(test, syntax.Comparison) and isinstance(test.right, syntax.Literal):
        name = _last_name(test.left, reads)
        reads.values.add(name or "")
        return bool(name)
    return isinstance(test, syntax.Literal) or bool(_last_name(test, reads))
