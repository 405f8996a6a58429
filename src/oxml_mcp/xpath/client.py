"""For a language that embeds XPath, as XSLT does: parsing to syntax, and compiling whole bodies.

Such a client may add syntax nodes of its own, with `compiler.base.rule` and `push_rule`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from decimal import getcontext, setcontext
from typing import Any

from oxml_mcp.errors import ExpressionError
from oxml_mcp.limits import Limits
from oxml_mcp.xpath.compiler import Compiler
from oxml_mcp.xpath.compiler.calls import function_reference
from oxml_mcp.xpath.compiler.functions import user_function_reference
from oxml_mcp.xpath.context import Environment, Frame
from oxml_mcp.xpath.declarations import UserFunction, UserFunctionReference
from oxml_mcp.xpath.dialects import Dialect
from oxml_mcp.xpath.fast import FastCompiler
from oxml_mcp.xpath.faults import FAILURES, located
from oxml_mcp.xpath.functions.registry import Function, find_function, look_up
from oxml_mcp.xpath.optimizer import optimize_body
from oxml_mcp.xpath.output import Output
from oxml_mcp.xpath.parsing.builder import Find
from oxml_mcp.xpath.parsing.grammar import Grammar
from oxml_mcp.xpath.parsing.reader import STANDARD_PREFIXES, Reader
from oxml_mcp.xpath.parsing.types import read_sequence_type
from oxml_mcp.xpath.recursion import too_recursive
from oxml_mcp.xpath.static_context import StaticContext, too_deep
from oxml_mcp.xpath.static_types import ONE_ITEM, StaticType
from oxml_mcp.xpath.syntax import FunctionReference, Syntax, Variable
from oxml_mcp.xpath.values.arithmetic import EXACT
from oxml_mcp.xpath.values.items import FunctionItem, Item
from oxml_mcp.xpath.values.types import SequenceType


def parse_expression(
    source: str,
    static: StaticContext,
    dialect: Dialect,
    *,
    scope: Mapping[str, Variable] | None = None,
    slots: Iterator[int] | None = None,
    focus: StaticType = ONE_ITEM,
    offset: int = 0,
    find: Find | None = None,
) -> Syntax:
    """`scope` has the local variables by name, and `slots` numbers the ones that `source` adds.

    `offset` is added to each place in the syntax. `find` is asked before the built-in functions.
    """
    try:
        parser = Grammar(source, static, dialect, find_function, offset=offset)
        parser.scope, parser.focus, parser.find = scope or {}, focus, find
        parser.slots = slots or parser.slots
        return parser.read()
    except RecursionError:
        raise too_deep() from None
    except FAILURES as error:
        raise expression_error(error, source, offset) from None


def parse_type(source: str, static: StaticContext) -> SequenceType:
    reader = Reader(source, static, {})
    found = read_sequence_type(reader)
    if reader.next_token.kind != "end":
        raise reader.next_token.out_of_place("the end of the type")
    return found


def expression_error(error: Exception, source: str, offset: int = 0) -> ExpressionError:
    """For one of FAILURES."""
    fault = located(error, offset)
    found = ExpressionError(str(fault), source, (fault.offset or 0) - offset)
    found.code = fault.code
    return found


def environment_of(
    static: StaticContext,
    dialect: Dialect,
    *,
    find: Find | None = None,
    output: type[Output] = Output,
    **more: Any,
) -> Environment:
    """`find` serves function-lookup(). `more` are other fields of `Environment`."""

    def look_up_item(
        frame: Frame, item: Item, uri: str, local: str, arity: int
    ) -> FunctionItem | None:
        found = (find and find(uri, local, arity, None)) or look_up(static, uri, local)
        if isinstance(found, UserFunction):
            compiler = frame.context.memo.get(look_up_item) or new_compiler(environment)
            frame.context.memo[look_up_item] = compiler
            return user_function_reference(compiler, UserFunctionReference(found))(item, frame)  # type: ignore[no-any-return]
        if not isinstance(found, Function) or arity not in found.counts:
            return None
        reference = FunctionReference(found, arity)
        return function_reference(Compiler(environment), reference)(item, frame)

    namespaces = {**STANDARD_PREFIXES, **static.namespaces}
    environment = Environment(
        *(dialect, namespaces, static.limits, look_up_item, output),
        *(static.base_uri, static.decimal_formats),
        **more,
    )
    return environment


def new_compiler(environment: Environment) -> Compiler:
    return FastCompiler(environment, optimize_body)


@contextmanager
def evaluating(limits: Limits) -> Iterator[None]:
    """Around each run of compiled closures."""
    outer = getcontext()
    setcontext(EXACT)
    try:
        yield
    except RecursionError:
        raise too_recursive(limits) from None
    finally:
        setcontext(outer)
