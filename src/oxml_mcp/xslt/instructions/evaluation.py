"""`xsl:evaluate` (section 10.4) and dyn:evaluate(). They reach no more than the stylesheet does."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any, NoReturn

from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.nodes import is_element, join_name
from oxml_mcp.errors import ExpressionError, truncate
from oxml_mcp.lru import Lru
from oxml_mcp.serialization.parameters import BOOLEANS
from oxml_mcp.xpath import Fault, Frame, Item, Items, Map, static_types
from oxml_mcp.xpath.client import new_compiler, parse_expression
from oxml_mcp.xpath.compiler.base import Compiler, rule
from oxml_mcp.xpath.context import Evaluate
from oxml_mcp.xpath.declarations import converted
from oxml_mcp.xpath.faults import FAILURES, located
from oxml_mcp.xpath.recursion import nested
from oxml_mcp.xpath.syntax import FOCUS, NEW, Inputs, Syntax, Variable
from oxml_mcp.xpath.values.atomic import QName
from oxml_mcp.xpath.values.types import (
    ANY_ITEM,
    ANY_NODE,
    AnyCollection,
    SequenceType,
    one,
    optional,
)
from oxml_mcp.xslt.expressions import WithScope, with_current
from oxml_mcp.xslt.functions import find_function, find_public_function
from oxml_mcp.xslt.functions.registry import function
from oxml_mcp.xslt.instructions.calls import named_arguments
from oxml_mcp.xslt.nodes import EMPTY, Instruction, without_state
from oxml_mcp.xslt.scope import Scope, instruction
from oxml_mcp.xslt.source import StyleElement
from oxml_mcp.xslt.transformation import transformation_of

_KEPT_EXPRESSIONS = 1_000
#: Above every offset in a stylesheet, so that errors in the text are reported at the instruction.
_OFFSET = 2**30
_TYPES = {
    "xpath": one("string"),
    "context-item": optional(ANY_ITEM, "one item"),
    "namespace-context": SequenceType(ANY_NODE, 1, 1, "one node"),
    "with-params": SequenceType(AnyCollection(Map), 1, 1, "a map"),
}


class Evaluation(Instruction):
    #: For each of _TYPES, and then `base-uri` and `schema-aware`.
    operands: tuple[Syntax, ...]
    names: tuple[str, ...]
    values: tuple[Syntax, ...]
    written: StyleElement


@instruction("evaluate")
def _evaluate(written: StyleElement, scope: Scope) -> Syntax:
    operands = [
        converted(scope.expression(written, name), wanted, f"`{name}`")
        if name in written.attributes
        else EMPTY
        for name, wanted in _TYPES.items()
    ]
    operands += (
        scope.setting(written, "base-uri") or EMPTY,
        scope.setting(written, "schema-aware", "no"),
    )
    given = named_arguments(written.children("with-param", "fallback"))
    values = tuple(map(scope.value, given.values()))
    return scope.typed(
        written, scope.node(Evaluation, written, tuple(operands), tuple(given), values, written)
    )


@rule(Evaluation, "items")
def _evaluation(compiler: Compiler, node: Evaluation) -> Evaluate[Items]:
    operands = [compiler.compile(each, "single") for each in node.operands]
    values = [compiler.compile(each, "items") for each in node.values]

    def evaluate(item: Item, frame: Frame) -> Items:
        try:
            text, focus, holder, more, base, is_aware = [each(item, frame) for each in operands]
            if BOOLEANS.get(is_aware.strip(SPACE)) is None:
                raise Fault("XTDE0030", "`schema-aware` is yes or no")
            variables = dict(zip(node.names, [each(item, frame) for each in values], strict=True))
            for key, value in more.items() if more else ():
                if not isinstance(key, QName):
                    raise Fault("XTTE3165", "the keys of `with-params` must be QNames")
                variables[join_name(key.namespace or "", key.local_name)] = value
            changes: dict[str, Any] = {"variables": ()}
            changes |= {} if holder is None else {"namespaces": _namespaces(frame, holder)}
            changes |= {} if base is None else {"base_uri": base}
            return _evaluated(node.written, text, variables, focus, frame.over(1), changes)
        except FAILURES as error:
            raise _located(error, node.offset) from None

    return evaluate


class _DynamicEvaluation(WithScope):
    """EXSLT's dyn:evaluate(), which sees all that the expression around it does."""

    text: Syntax
    written: StyleElement

    def _inputs(self) -> Inputs:
        return super()._inputs() | FOCUS | {NEW}


@function(
    "dyn:evaluate(xs:string) as item()*",
    "http://exslt.org/dynamic",
    direct=lambda arguments, written: _DynamicEvaluation((), (), arguments[0], written),
    needs_run=True,
)
def _as_function_item(text: str) -> NoReturn:
    raise Fault("XPST0017", "dyn:evaluate() cannot be called as a function item")


@rule(_DynamicEvaluation, "items")
def _dynamic_evaluation(compiler: Compiler, node: _DynamicEvaluation) -> Evaluate[Items]:
    text_of, values = (
        compiler.string(node.text),
        [compiler.compile(v, "items") for v in node.values],
    )

    def evaluate(item: Item, frame: Frame) -> Items:
        try:
            variables = dict(zip(node.names, [each(item, frame) for each in values], strict=True))
            text = text_of(item, frame)
            return _evaluated(node.written, text, variables, item, frame, {}) if text else []
        except FAILURES as error:
            raise _located(error, node.offset) from None

    return evaluate


def _located(error: Exception, offset: int) -> Fault:
    fault = located(error, offset)
    fault.offset = fault.offset if 0 < (fault.offset or 0) < _OFFSET else offset
    return fault


def _namespaces(frame: Frame, node: Any) -> Mapping[str, str]:
    document = frame.context.document_of(node)
    element = node if is_element(node) else document.parent(node)
    return document.names.in_scope(element) if element is not None and is_element(element) else {}


def _evaluated(
    written: StyleElement,
    text: str,
    variables: Mapping[str, Items],
    item: Item,
    frame: Frame,
    changes: Mapping[str, Any],
) -> Items:
    """`changes` are to the static context. With none, all the stylesheet's functions are in it."""
    known = frame.context.memo.setdefault(_evaluated, Lru(_KEPT_EXPRESSIONS))
    key = written, text, tuple(variables), repr(changes)
    run = known.get(key) or known.put(key, _compiled(frame, written, text, [*variables], changes))
    bound: dict[Any, Items] = dict(enumerate(variables.values()))
    return nested(run, item, frame.with_variables(bound))  # type: ignore[no-any-return]


def _compiled(
    frame: Frame, written: StyleElement, text: str, names: list[str], changes: Mapping[str, Any]
) -> Evaluate[Items]:
    """It has a compiler of its own, so that a kept stylesheet does not grow with each text."""
    program = transformation_of(frame).program
    find = partial(find_public_function if changes else find_function, program, written)
    site = program.expressions.new_site(written, find, **changes)
    scope = {name: Variable(slot, static_types.ANYTHING) for slot, name in enumerate(names)}
    slots = iter(range(len(names), _OFFSET))
    try:
        tree = parse_expression(
            text, site.static, site.dialect, scope=scope, slots=slots, offset=_OFFSET, find=find
        )
    except ExpressionError as error:
        cause = f'in "{truncate(text, 200)}", {error.cause.removesuffix(".")}'
        raise Fault("XTDE3160", cause) from None
    tree, compiler = without_state(with_current(tree)), new_compiler(site.environment)
    return compiler.compile(compiler.prepared(tree, FOCUS.union(range(len(names)))), "items")
