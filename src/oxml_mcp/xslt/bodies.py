"""Compiles what declarations hold: templates, attribute sets, functions and global variables."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple, NoReturn

from oxml_mcp.document.nodes import split_name
from oxml_mcp.errors import LimitError, truncate
from oxml_mcp.xpath import Fault, Frame, Item, Items, static_types
from oxml_mcp.xpath.compiler.base import Compiler, push_rule, rule
from oxml_mcp.xpath.context import Evaluate
from oxml_mcp.xpath.declarations import Converted, Definition, UserFunction, converted
from oxml_mcp.xpath.faults import FAILURES
from oxml_mcp.xpath.static_types import StaticType
from oxml_mcp.xpath.syntax import Concatenation, Syntax, reads, with_results
from oxml_mcp.xpath.values.atomic import TYPE_NAMES, QName, format_atomic
from oxml_mcp.xpath.values.items import describe
from oxml_mcp.xpath.values.types import ANYTHING, AtomicType, SequenceType, Signature
from oxml_mcp.xslt.elements import EXSLT_FUNCTION
from oxml_mcp.xslt.instructions.construction import attribute_sets
from oxml_mcp.xslt.nodes import Instruction, without_state
from oxml_mcp.xslt.output import XsltOutput
from oxml_mcp.xslt.program import GlobalVariable, Program
from oxml_mcp.xslt.scope import Scope
from oxml_mcp.xslt.source import StyleElement
from oxml_mcp.xslt.templates import STATE, Push, TailCall
from oxml_mcp.xslt.transformation import transformation_of, with_item

_ERRORS = (*FAILURES, LimitError)


class _Parameter(NamedTuple):
    slot: int
    is_tunnel: bool
    default: Evaluate[Items]
    wanted: SequenceType | None
    role: str


def compile_template(program: Program, written: StyleElement, focus: StaticType) -> Push:
    """`focus` is what its pattern says of the context item."""
    scope, expressions = (
        Scope.of(program, written, focus=focus, is_lazy=program.is_lazy),
        program.expressions,
    )
    if not (written.kind or written.element.tag == EXSLT_FUNCTION):  # a simplified stylesheet
        return _pushed(program, written, scope.instruction(written), [], None)
    leading, content = written.leading("context-item", "param")
    if "context-item" in [each.kind for each in leading[1:]]:
        raise written.error("XTSE0010", "<xsl:context-item> must come first")
    check = (
        context_check(program, leading.pop(0)) if leading and leading[0].kind != "param" else None
    )
    parameters = []
    for name, each in _named_parameters(leading).items():
        wanted, default = expressions.sequence_type(each), _default(scope, each, "XTDE0700")
        known = static_types.declared(wanted) if wanted else static_types.ANYTHING
        slot, scope = scope.declare(name, known, program.parameter_slot(name))
        parameters.append(_Parameter(slot, each.flag("tunnel"), default, wanted, _role(each)))
    is_tail = written.get("as") is None
    body = scope.changed(is_tail=is_tail).body(written, content, keeps_tail=True)
    return _pushed(program, written, _keeping_output(scope.typed(written, body)), parameters, check)


def _pushed(
    program: Program,
    written: StyleElement,
    body: Syntax,
    parameters: Sequence[_Parameter],
    check: Callable[[Item], Item] | None,
) -> Push:
    push: Callable[..., Any]

    def compile_first(item: Item, frame: Frame, out: XsltOutput) -> Any:
        nonlocal push
        push = program.expressions.push(written, body)
        return push(item, frame, out)

    push = compile_first
    offset = program.expressions.mark(written)
    is_plain = not check and not any(each.is_tunnel or each.wanted for each in parameters)
    defaults = [(each.slot, each.default) for each in parameters]

    def run_plain(item: Item, frame: Frame, out: XsltOutput) -> TailCall | None:
        try:
            variables = frame.variables
            for slot, default in defaults:
                if slot not in variables:
                    variables[slot] = default(item, frame)
            return push(item, frame, out)  # type: ignore[no-any-return]
        except _ERRORS as error:
            raise with_item(error, offset, item) from None

    def run(item: Item, frame: Frame, out: XsltOutput) -> TailCall | None:
        try:
            item = check(item) if check else item
            variables: dict[Any, Any] = frame.variables
            for slot, is_tunnel, default, wanted, role in parameters:
                value = (variables[STATE].tunnel if is_tunnel else variables).get(slot)
                if value is None:
                    variables[slot] = default(item, frame)
                else:
                    variables[slot] = wanted.convert(value, role) if wanted else value
            return push(item, frame, out)  # type: ignore[no-any-return]
        except _ERRORS as error:
            raise with_item(error, offset, item) from None

    return run_plain if is_plain else run


def context_check(program: Program, written: StyleElement) -> Callable[[Item], Item]:
    """For `xsl:context-item` and `xsl:global-context-item`. Gives the checked item, or None."""
    use, wanted = written.token("use"), program.expressions.sequence_type(written)
    if wanted and (use == "absent" or (wanted.least, wanted.most) != (1, 1)):
        raise written.error("XTSE3088", '`as` is the type of one item, and excludes use="absent"')
    owner = written.parent
    if use == "absent" and owner and owner.kind == "template" and owner.get("name") is None:
        raise written.error("XTSE0020", "a template rule always has a context item")

    def check(item: Item) -> Item:
        if item is None and use == "required":
            raise Fault("XTTE3090", "a context item is required, and there is none")
        if item is not None and wanted and not wanted.item.matches(item):
            raise Fault(
                "XTTE0590", f"the context item must be {wanted.written}, not {describe(item)}"
            )
        return None if use == "absent" else item

    return check


def _named_parameters(parameters: Sequence[StyleElement]) -> dict[str, StyleElement]:
    named: dict[str, StyleElement] = {}
    for each in parameters:
        if named.setdefault(each.own_name(), each) is not each:
            raise each.error("XTSE0580", "another parameter has the same name")
        if each.flag("static"):
            raise each.error("XTSE0020", "only a global parameter can be static")
    return named


def _role(written: StyleElement) -> str:
    return f"${truncate(written.token('name') or '')}"


def _default(scope: Scope, written: StyleElement, code: str) -> Evaluate[Items]:
    """The value of a parameter that is not supplied."""
    wanted = scope.program.expressions.sequence_type(written)
    if written.flag("required") and written.has_value:
        raise written.error("XTSE0010", "a required parameter has no default")
    if not written.flag("required") and (written.has_value or not (wanted and wanted.least)):
        return scope.program.expressions.compile(written, scope.value(written), "items")

    def refuse(item: Item, frame: Frame) -> NoReturn:
        raise Fault(code, f"the parameter {_role(written)} is required")

    return refuse


class _CheckedResult(Instruction):
    """A template's result, which is collected to check its type and still goes to the result."""

    check: Converted


def _keeping_output(node: Syntax) -> Syntax:
    if isinstance(node, Converted):
        return _CheckedResult(node, offset=node.offset)
    if isinstance(node, Concatenation):
        return replace(node, operands=tuple(map(_keeping_output, node.operands)))
    return with_results(node, _keeping_output) or node


@push_rule(_CheckedResult)
def _push_checked(compiler: Compiler, node: _CheckedResult) -> Push:
    check = node.check
    if not isinstance(check, Converted):  # it was found to be constant
        return compiler.push(check)
    push = compiler.push(check.operand)

    def run(item: Item, frame: Frame, out: XsltOutput) -> None:
        buffer = out.sequence(frame, is_serialized=not isinstance(check.wanted.item, AtomicType))
        push(item, frame, buffer)
        out.add(check.wanted.convert(buffer.items, check.role))

    return run


def compile_attribute_set(program: Program, written: StyleElement) -> Push:
    scope = Scope.of(program, written)
    attributes = map(scope.instruction, written.children("attribute"))
    body = Concatenation((*attribute_sets(written, scope), *attributes))
    return _pushed(program, written, body, [], None)


class _Cached(Syntax):
    """A function's body, which runs once for each list of arguments."""

    body: Syntax
    slots: tuple[int, ...]


@rule(_Cached, "items")
def _cached(compiler: Compiler, node: _Cached) -> Evaluate[Items]:
    body = compiler.compile(node.body, "items")

    def evaluate(item: Item, frame: Frame) -> Items:
        known = frame.context.memo.setdefault(evaluate, {})
        key = tuple([tuple(map(_identity, frame.variables[slot])) for slot in node.slots])
        if key not in known:
            frame.check_items(len(known) + 1)
            known[key] = body(item, frame)
        return known[key]  # type: ignore[no-any-return]

    return evaluate


def _identity(item: Item) -> object:
    """A cache key. Python's == would merge 1, 1.0 and True, or one instant in two time zones."""
    return (
        (type(item), format_atomic(item), getattr(item, "uri", ""))
        if type(item) in TYPE_NAMES
        else item
    )


def declare_function(program: Program, written: StyleElement) -> UserFunction:
    uri, local = split_name(written.own_name())
    if not uri:
        raise written.error("XTSE0740", "a function's name needs a prefix")
    both = "override", "override-extension-function"
    if len({written.flag(name) for name in both if name in written.attributes}) > 1:
        raise written.error("XTSE0020", f"`{both[0]}` and `{both[1]}` disagree")
    leading, content = written.leading("param")
    if not leading and written.token("streamability") not in (None, "unclassified"):
        raise written.error("XTSE3155", "a function without parameters has no `streamability`")
    types = tuple(program.expressions.sequence_type(each) or ANYTHING for each in leading)
    returns = program.expressions.sequence_type(written) or ANYTHING

    @cache
    def define() -> Definition:
        scope, slots = Scope.of(program, written), []
        for (name, each), wanted in zip(_named_parameters(leading).items(), types, strict=True):
            if each.has_value or each.flag("tunnel") or not each.flag("required", True):
                raise each.error("XTSE0760", "a function's parameter is always given")
            slot, scope = scope.declare(name, static_types.declared(wanted))
            slots.append(slot)
        body = without_state(scope.body(written, content))
        if written.flag("cache") or written.token("new-each-time") in ("no", "false", "0"):
            body = _Cached(converted(body, returns, "the result"), tuple(slots), offset=body.offset)
        return Definition(tuple(slots), body, scope.environment)

    prefix = "" if "{" in (name := written.token("name") or "") else name.partition(":")[0]
    is_repeatable = written.token("new-each-time") in ("no", "false", "0", "maybe")
    creates_nodes = not (isinstance(returns.item, AtomicType) or is_repeatable)
    qname = QName(uri, f"{prefix}:{local}" if prefix else local)
    return UserFunction(qname, Signature(types, returns), define, creates_nodes)


def declare_variable(
    program: Program, written: StyleElement, static: Items | None
) -> GlobalVariable:
    """`static` is the value of a static one."""
    if written.flag("tunnel"):
        raise written.error("XTSE0020", "a global parameter is no tunnel parameter")

    @cache
    def compute() -> Evaluate[Items]:
        if static is not None:
            return lambda item, frame: static
        scope, name = Scope.of(program, written), written.own_name()
        wanted, offset = (
            program.expressions.sequence_type(written),
            program.expressions.mark(written),
        )
        if written.kind == "param":
            default = _default(scope, written, "XTDE0050")
        else:
            if f"${name}" in reads(tree := scope.value(written)):
                raise written.error("XPST0008", "its value refers to the variable itself")
            default = program.expressions.compile(written, tree, "items")

        def value(item: Item, frame: Frame) -> Items:
            try:
                given = transformation_of(frame).parameters.get(name)
                if given is None or written.kind != "param":
                    return default(item, frame)
                return wanted.convert(given, _role(written)) if wanted else given
            except _ERRORS as error:
                raise with_item(error, offset, None) from None

        return value

    return GlobalVariable(written, compute)
