"""`xsl:copy` and `xsl:copy-of` (section 11.9)."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import DOCUMENT
from oxml_mcp.xpath import Fault, Frame, Item, syntax
from oxml_mcp.xpath.compiler.base import Compiler, push_rule
from oxml_mcp.xpath.declarations import converted
from oxml_mcp.xpath.faults import FAILURES, located
from oxml_mcp.xpath.syntax import Concatenation, Inputs, Syntax
from oxml_mcp.xpath.values.atomic import TYPE_NAMES
from oxml_mcp.xpath.values.items import NODES
from oxml_mcp.xpath.values.types import ANY_ITEM, optional
from oxml_mcp.xslt.functions.nodes import keep_accumulators
from oxml_mcp.xslt.instructions.construction import attribute_sets
from oxml_mcp.xslt.instructions.iteration import ForEach
from oxml_mcp.xslt.nodes import Instruction
from oxml_mcp.xslt.output import XsltOutput
from oxml_mcp.xslt.scope import Scope, instruction
from oxml_mcp.xslt.source import StyleElement
from oxml_mcp.xslt.templates import Push


class Copy(Instruction):
    attributes: Syntax | None
    content: Syntax
    keeps_namespaces: bool
    is_inherited: bool

    def _inputs(self) -> Inputs:
        return super()._inputs() | {syntax.ITEM}


@instruction("copy")
def _copy(written: StyleElement, scope: Scope) -> Syntax:
    sets = tuple(attribute_sets(written, scope))
    flags = written.flag("copy-namespaces", True), written.flag("inherit-namespaces", True)
    attributes = Concatenation(sets) if sets else None
    select = scope.optional(written, "select")
    body = (scope.focused(select.type) if select else scope).body(written)
    copy = scope.node(Copy, written, attributes, body, *flags)
    if select is None:
        return copy
    one = converted(select, optional(ANY_ITEM, "one item"), "`select`")
    return scope.node(ForEach, written, one, copy)


@push_rule(Copy)
def _push_copy(compiler: Compiler, node: Copy) -> Push:
    attributes = node.attributes and compiler.push(node.attributes)
    content, keeps, is_inherited = (
        compiler.push(node.content),
        node.keeps_namespaces,
        node.is_inherited,
    )

    def copy(item: Item, frame: Frame, out: XsltOutput) -> None:
        try:
            if isinstance(item, Element) and type(item.tag) is str:
                if item.tag == DOCUMENT:
                    out.start_document()
                else:
                    document = frame.context.document_of(item)
                    out.open_copy(document, item, keeps_namespaces=keeps, is_inherited=is_inherited)
                    if attributes:
                        attributes(item, frame, out)
                content(item, frame, out)
                out.end()
            elif type(item) in NODES:
                out.copy(frame.context.document_of(item), item)
            elif item is None:
                raise Fault("XTTE0945", "there is no context item to copy")
            else:
                out.add([item])
        except FAILURES as error:
            raise located(error, node.offset) from None

    return copy


class CopyOf(Instruction):
    select: Syntax
    keeps_namespaces: bool
    keeps_accumulators: bool


@instruction("copy-of")
def _copy_of(written: StyleElement, scope: Scope) -> Syntax:
    flags = written.flag("copy-namespaces", True), written.flag("copy-accumulators")
    return scope.node(CopyOf, written, scope.expression(written), *flags)


@push_rule(CopyOf)
def _push_copy_of(compiler: Compiler, node: CopyOf) -> Push:
    select, keeps = compiler.compile(node.select, "items"), node.keeps_namespaces
    write, is_xslt1 = compiler.dialect.format_atomic, compiler.dialect.converts and keeps

    def copy(item: Item, frame: Frame, out: XsltOutput) -> None:
        try:
            for each in (items := select(item, frame)):
                if is_xslt1 and out.is_open and type(each) in NODES:
                    out.copy_unescaped(frame.context.document_of(each), each)
                elif is_xslt1 and out.is_open and len(items) == 1 and type(each) in TYPE_NAMES:
                    out.text(write(each))
                else:
                    out.copy_item(each, keeps_namespaces=keeps)
                if node.keeps_accumulators and not out.is_open and type(each) in NODES:
                    keep_accumulators(frame, out.items[-1], each)
        except FAILURES as error:
            raise located(error, node.offset) from None

    return copy
