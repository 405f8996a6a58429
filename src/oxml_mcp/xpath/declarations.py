"""What a query's prolog or a stylesheet declares: functions, global variables and their types."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from oxml_mcp.errors import LimitError, OxmlError, truncate
from oxml_mcp.xpath import constructors, static_types
from oxml_mcp.xpath.context import Environment
from oxml_mcp.xpath.faults import ERRORS_NAMESPACE, FAILURES, Fault, located
from oxml_mcp.xpath.static_context import DecimalFormat
from oxml_mcp.xpath.static_types import StaticType
from oxml_mcp.xpath.syntax import (
    NEW,
    NOTHING,
    Concatenation,
    DynamicCall,
    Flwor,
    Inputs,
    Syntax,
    with_results,
)
from oxml_mcp.xpath.values.atomic import QName
from oxml_mcp.xpath.values.items import Items
from oxml_mcp.xpath.values.types import (
    ANY_ITEM,
    ANY_NODE,
    ANYTHING,
    ItemType,
    NodeType,
    SequenceType,
    Signature,
)

_KINDS = {
    constructors.DocumentConstructor: "document-node",
    constructors.ElementConstructor: "element",
    constructors.AttributeConstructor: "attribute",
    constructors.TextConstructor: "text",
}


class Definition(NamedTuple):
    #: Of the parameters.
    slots: tuple[int, ...]
    body: Syntax
    #: By default, the caller's.
    environment: Environment | None = None


class UserFunction:
    """`define` is not called before the function is, so calls may be parsed before the body."""

    def __init__(
        self,
        name: QName,
        signature: Signature,
        define: Callable[[], Definition],
        creates_nodes: bool = True,
    ) -> None:
        self.name, self.signature, self.define = name, signature, define
        self.creates_nodes = creates_nodes


class Prolog(NamedTuple):
    functions: Mapping[tuple[str, str, int], UserFunction]
    #: The values of the variables that are computed when first read, for `Globals`.
    variables: Mapping[str, Syntax]
    base_uri: str | None
    decimal_formats: Mapping[str, DecimalFormat]
    keeps_namespaces: bool
    #: The serialization parameters, by their W3C names.
    output: Mapping[str, Any]

    @property
    def trees(self) -> list[Syntax]:
        return [*self.variables.values(), *[each.define().body for each in self.functions.values()]]

    def rewritten(self, change: Callable[[Syntax], Syntax]) -> Prolog:
        """The functions are changed in place, since their calls refer to them."""
        for function in self.functions.values():
            old = function.define()
            function.define = partial(Definition, old.slots, change(old.body))
        return self._replace(variables={name: change(v) for name, v in self.variables.items()})


class UserCall(Syntax):
    function: UserFunction
    arguments: tuple[Syntax, ...]

    def _type(self) -> StaticType:
        return static_types.declared(self.function.signature.returns)

    def _inputs(self) -> Inputs:
        return super()._inputs() | ({NEW} if self.function.creates_nodes else NOTHING)


def may_call_user_function(node: Syntax) -> bool:
    return any(isinstance(part, UserCall | DynamicCall) for part in node.walk())


class UserFunctionReference(Syntax):
    function: UserFunction

    def _type(self) -> StaticType:
        return static_types.ONE_ITEM


class Converted(Syntax):
    """By the function conversion rules. `role` names the value in the error."""

    operand: Syntax
    wanted: SequenceType
    role: str

    def _type(self) -> StaticType:
        return static_types.declared(self.wanted)


def converted(node: Syntax, wanted: SequenceType, role: str) -> Syntax:
    """The check moves into the branches, and is left out where it cannot fail.

    So a call in tail position stays there, and a constructor still writes into its parent.
    """
    if wanted == ANYTHING or _certainly_is(node, wanted):
        return node
    if branched := with_results(node, lambda result: converted(result, wanted, role)):
        return branched
    if NEW in node.inputs and not wanted.least and wanted.most > 1:
        if isinstance(node, Flwor):
            return replace(node, result=converted(node.result, wanted, role))
        if isinstance(node, Concatenation):
            parts = tuple([converted(part, wanted, role) for part in node.operands])
            return replace(node, operands=parts)
    return Converted(node, wanted, role, span=node.span, offset=node.span[0])


def _certainly_is(node: Syntax, wanted: SequenceType) -> bool:
    if isinstance(wanted.item, Signature):  # a function is wrapped, even if it fits
        return False
    if isinstance(node, UserCall):
        return wanted.includes(node.function.signature.returns)
    known = node.type
    item: ItemType = ANY_NODE if known.kind == "node" else ANY_ITEM
    if type(node) in _KINDS:
        name = getattr(node, "name", None)
        parts = (name.namespace or "", name.local_name) if isinstance(name, QName) else (None, None)
        item = NodeType(_KINDS[type(node)], *parts)
    most = 0 if known.kind == "none" else ANYTHING.most if known.many else 1
    return wanted.includes(SequenceType(item, int(most and not known.optional), most, ""))


class Globals(dict[str, Items]):
    """Global variables by name, for `Frame.external`. Each is computed when it is first read."""

    def __init__(self, compute: Callable[[str], Items]) -> None:
        self._compute = compute
        self._unfinished: set[str] = set()

    def __missing__(self, name: str) -> Items:
        if name in self._unfinished:
            raise Fault("XQDY0054", f"the variable ${truncate(name.lstrip('#'))} depends on itself")
        self._unfinished.add(name)
        try:
            self[name] = self._compute(name)
        except Fault as fault:
            fault.is_catchable = False  # it is not the reader's error
            raise
        finally:
            self._unfinished.remove(name)
        return self[name]


class Catch(Syntax):
    #: The URI and local part of each error that it takes. None matches any.
    names: tuple[tuple[str | None, str | None], ...]
    #: For each of ERROR_VARIABLES.
    slots: tuple[int, ...]
    body: Syntax

    def binds(self, field: str) -> Inputs:
        return frozenset(self.slots)

    def _type(self) -> StaticType:
        return self.body.type


ERROR_VARIABLES = (
    *("code", "description", "value"),
    *("module", "line-number", "column-number", "additional"),
)


class Try(Syntax):
    operand: Syntax
    catches: tuple[Catch, ...]

    def _type(self) -> StaticType:
        return static_types.either(self.operand.type, *[each.type for each in self.catches])


def error_name(fault: Fault) -> QName:
    return fault.own_name or QName(ERRORS_NAMESPACE, f"err:{fault.code}")


def caught(error: Exception) -> Fault | None:
    """The error as `catch` sees it. None for a limit, or for a fault of ours."""
    if isinstance(error, FAILURES):
        fault = located(error, 0)
        return fault if fault.is_catchable else None
    if isinstance(error, OxmlError) and not isinstance(error, LimitError):
        return Fault("FODC0002", error.cause.removesuffix("."))  # doc() could not read a document
    return None
