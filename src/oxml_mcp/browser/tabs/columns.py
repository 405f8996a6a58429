"""The column that a node stands for: a name, and its path from the row."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import Attribute, Node, Text, is_element, split_name
from oxml_mcp.document.paths import NameTest, Paths
from oxml_mcp.errors import LimitError
from oxml_mcp.operations import Json

_MOST_FIELDS = 200


def column_for(node: Node, rows: Sequence[Node], document: Document, paths: Paths) -> Json:
    """`node` may lie in a row, in an element like one, or beside one under a common ancestor."""
    if isinstance(node, Text) and not node.is_tail and not len(node.owner):
        node = node.owner
    steps_up: dict[object, int] = {}
    for row in rows:
        for count, ancestor in enumerate(_ancestors_and_self(row, document)):
            steps_up.setdefault(ancestor, count)
    row_tags = {row.tag for row in rows if isinstance(row, Element)}
    base = next(
        each
        for each in _ancestors_and_self(node, document)
        if each in steps_up or (isinstance(each, Element) and each.tag in row_tags)
    )
    down = paths.path(node).removeprefix(paths.path(base)).removeprefix("/")
    steps = [*[".."] * steps_up.get(base, 0), *filter(None, [down])]
    return {"name": _name(node), "xpath": "/".join(steps) or "."}


def field_columns(files: Iterable[tuple[Sequence[Element], NameTest]]) -> list[Json]:
    """The rows' attributes, and their children that hold only text."""
    columns: dict[str, str] = {}
    for rows, name_test in files:
        for row in rows:
            for attribute in (Attribute(row, name) for name in row.attrib):
                columns.setdefault("@" + name_test(attribute), _name(attribute))
            for child in filter(is_element, row):
                if not len(child) and child.text:
                    columns.setdefault(name_test(child), _name(child))
    if len(columns) > _MOST_FIELDS:
        raise LimitError(
            f"The rows have {len(columns):,} fields, and at most {_MOST_FIELDS} are added at once. "
            "Click the nodes that you want, or select rows of one kind."
        )
    return [{"name": name, "xpath": xpath} for xpath, name in (columns or {".": "value"}).items()]


def _ancestors_and_self(node: Node, document: Document) -> Iterator[Node]:
    yield node
    while (parent := document.parent(node)) is not None:
        yield (node := parent)


def _name(node: Node) -> str:
    if isinstance(node, Attribute):
        return split_name(node.name)[1]
    return split_name(node.tag)[1] if isinstance(node, Element) and is_element(node) else "text"
