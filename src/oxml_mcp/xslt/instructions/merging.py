"""`xsl:merge` (section 15). The sources are in memory, so it is a stable sort of all of them."""

from __future__ import annotations

from itertools import groupby
from typing import Any

from oxml_mcp.document.characters import NCNAME
from oxml_mcp.xpath import Fault, Frame, Item, Items
from oxml_mcp.xpath.compiler.base import Compiler, push_rule
from oxml_mcp.xpath.faults import FAILURES, located
from oxml_mcp.xpath.syntax import FOCUS, NOTHING, Inputs, Syntax
from oxml_mcp.xslt.instructions.iteration import loop_frame
from oxml_mcp.xslt.instructions.results import source_documents
from oxml_mcp.xslt.instructions.sorting import CompiledKey, Key, key_of, sorted_places
from oxml_mcp.xslt.nodes import Instruction
from oxml_mcp.xslt.output import XsltOutput
from oxml_mcp.xslt.scope import Scope, instruction
from oxml_mcp.xslt.source import StyleElement
from oxml_mcp.xslt.templates import MERGE_GROUPS, MERGE_KEY, Push


class MergeSource(Instruction):
    name: str | None
    #: What `select` is evaluated for, to give one input each.
    anchors: Syntax | None
    select: Syntax
    keys: tuple[Key, ...]
    is_sorted_first: bool

    def binds(self, field: str) -> Inputs:
        return FOCUS if field == "select" and self.anchors else NOTHING


class Merge(Instruction):
    sources: tuple[MergeSource, ...]
    action: Syntax

    def binds(self, field: str) -> Inputs:
        return FOCUS | {MERGE_GROUPS, MERGE_KEY} if field == "action" else NOTHING


@instruction("merge")
def _merge(written: StyleElement, scope: Scope) -> Syntax:
    children = written.children("merge-source", "merge-action", "fallback")
    kinds = " ".join(each.kind for each in children).replace(" fallback", "").split()
    if len(kinds) < 2 or kinds != ["merge-source"] * (len(kinds) - 1) + ["merge-action"]:
        raise written.error("XTSE0010", "it holds <xsl:merge-source>, and then <xsl:merge-action>")
    sources = tuple(_source(each, scope) for each in children if each.kind == "merge-source")
    names = [each.name for each in sources if each.name]
    if len(set(names)) < len(names):
        raise written.error("XTSE3190", "two sources have the same name")
    if len({len(each.keys) for each in sources}) > 1:
        raise written.error("XTSE2200", "all sources need the same number of keys")
    action = next(each for each in children if each.kind == "merge-action")
    return scope.node(Merge, written, sources, scope.focused().body(action))


def _source(written: StyleElement, scope: Scope) -> MergeSource:
    keys, name = (
        tuple(key_of(each, scope) for each in written.children("merge-key")),
        written.token("name"),
    )
    if not keys or (name is not None and not NCNAME.fullmatch(name)):
        raise written.error("XTSE0010", "it needs an <xsl:merge-key>, and any name has no prefix")
    anchors = scope.optional(written, "for-each-item")
    if anchors and written.attributes.keys() & {"for-each-source", "use-accumulators"}:
        raise written.error("XTSE3195", "`for-each-item` excludes the attributes for documents")
    if locations := scope.optional(written, "for-each-source"):
        anchors = source_documents(written, scope, locations)
    select, is_sorted_first = scope.focused().expression(written), written.flag("sort-before-merge")
    return scope.node(MergeSource, written, name, anchors, select, keys, is_sorted_first)


@push_rule(Merge)
def _push_merge(compiler: Compiler, node: Merge) -> Push:
    action = compiler.push(node.action)
    sources = [
        (
            source,
            source.anchors and compiler.compile(source.anchors, "items"),
            compiler.compile(source.select, "items"),
            [CompiledKey(compiler, key) for key in source.keys],
        )
        for source in node.sources
    ]

    def merged(item: Item, frame: Frame) -> list[list[tuple[str | None, Item, Items]]]:
        """Each group's items, with the name of their source and their keys."""
        first_keys, alone = sources[0][3], frame.over(1)
        orders = [key.order(item, frame) for key in first_keys]
        rows: list[tuple[str | None, Item, Items]] = []
        inputs: list[int | None] = []
        for source, anchors, select, keys in sources:
            if [key.order(item, frame).settings for key in keys] != [o.settings for o in orders]:
                raise Fault("XTDE2210", "the sources' keys must be ordered in the same way")
            for anchor in anchors(item, frame) if anchors else [item]:
                start = len(rows)
                for each in select(anchor, alone if anchors else frame):
                    rows.append((source.name, each, [key.value(each, alone) for key in keys]))
                    inputs.append(None if source.is_sorted_first else start)
        columns = [
            (key.ranks([row[2][at] for row in rows], orders[at], frame), orders[at])
            for at, key in enumerate(first_keys)
        ]
        places, latest = sorted_places(columns, len(rows)), dict[int | None, int]()
        for place in places:
            if inputs[place] is not None and latest.get(inputs[place], -1) > place:
                raise Fault("XTDE2220", "an input is not sorted. Set `sort-before-merge`")
            latest[inputs[place]] = place
        runs = groupby(places, lambda place: [ranks[place] for ranks, _ in columns])
        return [[rows[place] for place in run] for _, run in runs]

    def run(item: Item, frame: Frame, out: XsltOutput) -> None:
        try:
            groups = merged(item, frame)
        except FAILURES as error:
            raise located(error, node.offset) from None
        inner = loop_frame(frame, len(groups))[0]
        for inner.position, rows in enumerate(groups, 1):
            named: dict[Any, list[Item]] = {source.name: [] for source in node.sources}
            for name, each, _ in rows:
                named[name].append(each)
            inner.variables[MERGE_GROUPS] = [named | {None: [row[1] for row in rows]}]
            inner.variables[MERGE_KEY] = [value for value in rows[0][2] if value is not None]
            action(rows[0][1], inner, out)

    return run
