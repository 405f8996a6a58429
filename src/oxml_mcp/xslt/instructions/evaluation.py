"""`xsl:evaluate` (section 10.4). The expression reaches no more than the stylesheet does."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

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
from oxml_mcp.xpath.syntax import FOCUS, Syntax, Variable
from oxml_mcp.xpath.values.atomic import QName
from oxml_mcp.xpath.values.types import (
    ANY_ITEM,
    ANY_NODE,
    AnyCollection,
    SequenceType,
    one,
    optional,
)
from oxml_mcp.xslt.functions import find_public_function
from oxml_mcp.xslt.instructions.calls import named_arguments
from oxml_mcp.xslt.nodes import EMPTY, Instruction
from oxml_mcp.xslt.scope import Scope, instruction
from oxml_mcp.xslt.source import StyleElement
from oxml_mcp.xslt.transformation import transformation_of

_KEPT_EXPRESSIONS = 1_000
#: Beyond all the places of a stylesheet, so that an error in the text is the instruction's.
_OFFSET = 2**40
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
            namespaces = None if holder is None else _namespaces(frame, holder)
            key = text, tuple(variables), base, namespaces and tuple(namespaces.items())
            known = frame.context.memo.setdefault(evaluate, Lru(_KEPT_EXPRESSIONS))
            run = known.get(key) or known.put(
                key, _compiled(frame, node.written, text, [*variables], namespaces, base)
            )
            bound: dict[Any, Items] = dict(enumerate(variables.values()))
            inner = Frame(frame.context, frame.environment, frame.external, bound)
            return nested(run, focus, inner)  # type: ignore[no-any-return]
        except FAILURES as error:
            fault = located(error, node.offset)
            fault.offset = fault.offset if 0 < (fault.offset or 0) < _OFFSET else node.offset
            raise fault from None

    return evaluate


def _namespaces(frame: Frame, node: Any) -> Mapping[str, str]:
    document = frame.context.document_of(node)
    element = node if is_element(node) else document.parent(node)
    return document.names.in_scope(element) if element is not None and is_element(element) else {}


def _compiled(
    frame: Frame,
    written: StyleElement,
    text: str,
    names: list[str],
    namespaces: Mapping[str, str] | None,
    base: str | None,
) -> Evaluate[Items]:
    """It has a compiler of its own, so that a kept stylesheet does not grow with each text."""
    program = transformation_of(frame).program
    changes: dict[str, Any] = {"variables": ()}
    changes |= {} if namespaces is None else {"namespaces": namespaces}
    changes |= {} if base is None else {"base_uri": base}

    def find(*call: Any) -> Any:
        return find_public_function(program, written, *call)

    site = program.expressions.new_site(written, find, **changes)
    scope = {name: Variable(slot, static_types.ANYTHING) for slot, name in enumerate(names)}
    slots = iter(range(len(names), _OFFSET))
    try:
        tree = parse_expression(
            text, site.static, site.dialect, scope=scope, slots=slots, offset=_OFFSET, find=find
        )
    except ExpressionError as error:
        raise Fault(
            "XTDE3160", f'in "{truncate(text, 200)}", {error.cause.removesuffix(".")}'
        ) from None
    compiler = new_compiler(site.environment)
    return compiler.compile(compiler.prepared(tree, FOCUS.union(range(len(names)))), "items")
