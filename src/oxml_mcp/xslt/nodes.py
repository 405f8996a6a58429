"""The syntax nodes that every sequence constructor may need, beyond those of XQuery."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import DOCUMENT, Text, string_value
from oxml_mcp.xpath import Array, Fault, Frame, Item, Items, Map, static_types, syntax
from oxml_mcp.xpath.compiler.base import Compiler, push_rule, rule
from oxml_mcp.xpath.context import Evaluate
from oxml_mcp.xpath.dialects import Dialect
from oxml_mcp.xpath.faults import FAILURES, located
from oxml_mcp.xpath.static_types import StaticType
from oxml_mcp.xpath.syntax import NEW, Inputs, Syntax
from oxml_mcp.xpath.values.items import NODES, FunctionItem, flatten, string_of
from oxml_mcp.xslt.output import TextOutput, XsltOutput, simple_content
from oxml_mcp.xslt.templates import NO_STATE, STATE, Push

EMPTY = syntax.Concatenation(())


class Instruction(Syntax):
    """It writes nodes or has effects, so it is run each time that it is reached."""

    def _inputs(self) -> Inputs:
        return super()._inputs() | {NEW}


class Failure(Instruction):
    """An error that is raised only if it is evaluated."""

    code: str
    cause: str


@rule(Failure, "items")
def _failure(compiler: Compiler, node: Failure) -> Evaluate[Items]:
    def fail(item: Item, frame: Frame) -> NoReturn:
        raise located(Fault(node.code, node.cause), node.offset)

    return fail


class Constant(Syntax):
    items: Any


@rule(Constant, "items")
def _constant(compiler: Compiler, node: Constant) -> Evaluate[Any]:
    return lambda item, frame: node.items


def without_state(tree: Syntax) -> Syntax:
    """For a function or a global variable, which has no current mode, rule or group."""
    if STATE not in syntax.reads(tree):
        return tree
    return syntax.Flwor((syntax.Let(STATE, Constant(NO_STATE)),), tree)


class SimpleContent(Syntax):
    operand: Syntax
    separator: Syntax
    #: As in XSLT 1.0, the first item stands for all.
    takes_first: bool
    dialect: Dialect

    def _type(self) -> StaticType:
        return static_types.STRING


@rule(SimpleContent, "single")
def _simple_content(compiler: Compiler, node: SimpleContent) -> Evaluate[str]:
    operand, write, known = node.operand, node.dialect.format_atomic, node.operand.type
    separator = compiler.compile(node.separator, "single")
    if known.kind == "node" and not known.many and NEW not in operand.inputs:
        return compiler.text(operand, "", "")
    if known.is_atomic and not known.many:
        one = compiler.compile(operand, "single")
        return lambda item, frame: "" if (value := one(item, frame)) is None else write(value)
    if NEW in operand.inputs and not node.takes_first:
        push = compiler.push(operand)

        def select(item: Item, frame: Frame) -> Items:
            out = TextOutput(frame, None)
            push(item, frame, out)
            return out.items
    else:
        select = compiler.compile(operand, "items")  # type: ignore[assignment]
    takes_first = node.takes_first

    def string(item: Item, frame: Frame) -> str:
        try:
            items = select(item, frame)
            if not items:
                return ""
            if takes_first or len(items) == 1:
                first = items[0]
                if type(first) in NODES:
                    return string_value(first)
                if isinstance(first, str):
                    return str(first)
                items = [first]
            return frame.joined(simple_content(items, separator(item, frame), write))
        except FAILURES as error:
            raise located(error, node.offset) from None

    return string


class Deferring(Syntax):
    """The value of a variable, whose error is raised only if the variable is read.

    Stylesheets are written for processors that evaluate lazily, and rely on that.
    """

    operand: Syntax

    def _type(self) -> StaticType:
        return self.operand.type


class _FailedValue(Sequence[Any]):
    def __init__(self, fault: Fault) -> None:
        self._fault = fault

    def _fail(self, *_: object) -> NoReturn:
        raise self._fault

    __len__ = __getitem__ = __iter__ = _fail


@rule(Deferring, "items")
def _deferring(compiler: Compiler, node: Deferring) -> Evaluate[Items]:
    evaluate = compiler.compile(node.operand, "items")

    def value(item: Item, frame: Frame) -> Items:
        try:
            return evaluate(item, frame)  # type: ignore[no-any-return]
        except FAILURES as error:
            fault = located(error, node.offset)
            if fault.code == "XTMM9000":
                raise fault from None
            # Only an xsl:try around the variable itself may catch it.
            vars(fault).setdefault("tries", frame.context.tries)  # type: ignore[attr-defined]
            return _FailedValue(fault)

    return value


class OnNonEmpty(Instruction):
    """Also `xsl:on-empty`. It leaves a `_Postponed` for the `Conditional` around it."""

    content: Syntax
    wants_content: bool


class _Postponed(NamedTuple):
    push: Push
    frame: Frame
    wants_content: bool


@push_rule(OnNonEmpty)
def _on_non_empty(compiler: Compiler, node: OnNonEmpty) -> Push:
    push = compiler.push(node.content)

    def postpone(item: Item, frame: Frame, out: XsltOutput) -> None:
        here = frame.with_variables(frame.variables.copy())
        out.items.append(_Postponed(push, here, node.wants_content))

    return postpone


class Conditional(Instruction):
    """A sequence constructor with `xsl:on-empty` or `xsl:on-non-empty` (section 8.4.4)."""

    content: Syntax


@push_rule(Conditional)
def _conditional(compiler: Compiler, node: Conditional) -> Push:
    push = compiler.push(node.content)

    def run(item: Item, frame: Frame, out: XsltOutput) -> None:
        push(item, frame, buffer := out.sequence(frame))
        postponed = [each for each in buffer.items if type(each) is _Postponed]
        made = flatten([each for each in buffer.items if type(each) is not _Postponed])
        has_content = not all(map(_is_vacuous, made))
        is_replaced = not has_content and not postponed[-1].wants_content
        for each in postponed if is_replaced else buffer.items:
            if type(each) is not _Postponed:
                out.add([each])
            elif each.wants_content == has_content:
                each.push(item, each.frame, out)

    return run


def is_empty_document(item: Item) -> bool:
    return isinstance(item, Element) and item.tag == DOCUMENT and not (len(item) or item.text)


def _is_vacuous(item: Item) -> bool:
    is_text = type(item) is Text or type(item) not in (*NODES, Map, Array, FunctionItem)
    return not string_of(item) if is_text else is_empty_document(item)
