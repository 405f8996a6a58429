"""Instructions that call templates, and their parameters (sections 6.3, 6.8, 9.10 and 10.1)."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from oxml_mcp.errors import truncate
from oxml_mcp.xpath import Fault, Frame, Item, syntax
from oxml_mcp.xpath.compiler.base import Compiler, push_rule
from oxml_mcp.xpath.faults import FAILURES, located
from oxml_mcp.xpath.recursion import nested
from oxml_mcp.xpath.syntax import FOCUS, Inputs, Syntax
from oxml_mcp.xslt.elements import EXSLT_RESULT
from oxml_mcp.xslt.instructions.sorting import with_sorting
from oxml_mcp.xslt.nodes import Instruction, without_state
from oxml_mcp.xslt.output import XsltOutput
from oxml_mcp.xslt.scope import Scope, instruction
from oxml_mcp.xslt.source import UNNAMED_MODE, StyleElement
from oxml_mcp.xslt.templates import (
    STATE,
    Arguments,
    Mode,
    Push,
    TailCall,
    Template,
    finish,
    state_of,
)


class Argument(Instruction):
    slot: int
    value: Syntax
    is_tunnel: bool


class _Invocation(Instruction):
    def _inputs(self) -> Inputs:
        return super()._inputs() | FOCUS | {STATE}


def named_arguments(given: Sequence[StyleElement]) -> dict[str, StyleElement]:
    named: dict[str, StyleElement] = {}
    for each in given:
        if each.kind == "with-param" and named.setdefault(each.own_name(), each) is not each:
            raise each.error("XTSE0670", "another parameter of this call has the same name")
    return named


def _arguments(given: Sequence[StyleElement], scope: Scope) -> tuple[Argument, ...]:
    return tuple(
        Argument(scope.program.parameter_slot(name), scope.value(each), each.flag("tunnel"))
        for name, each in named_arguments(given).items()
    )


def _binder(
    compiler: Compiler, arguments: Sequence[Argument]
) -> Callable[[Item, Frame], Arguments]:
    """Gives the variables that a called template starts with."""
    plain, tunnel = (
        [
            (each.slot, compiler.compile(each.value, "items"))
            for each in arguments
            if each.is_tunnel == kind
        ]
        for kind in (False, True)
    )

    def bind(item: Item, frame: Frame) -> Arguments:
        variables: Arguments = {STATE: frame.variables[STATE]}
        for slot, evaluate in plain:
            variables[slot] = evaluate(item, frame)
        return variables

    def bind_with_tunnel(item: Item, frame: Frame) -> Arguments:
        variables = bind(item, frame)
        values = {slot: evaluate(item, frame) for slot, evaluate in tunnel}
        variables[STATE] = variables[STATE]._replace(tunnel={**variables[STATE].tunnel, **values})
        return variables

    return bind_with_tunnel if tunnel else bind


class CallTemplate(_Invocation):
    template: Template
    arguments: tuple[Argument, ...]
    is_tail: bool


@instruction("call-template")
def _call_template(written: StyleElement, scope: Scope) -> Syntax:
    template = scope.program.templates.get(written.own_name())
    if template is None:
        raise written.error(
            "XTSE0650", f"no template is named `{truncate(written.attributes['name'])}`"
        )
    given = written.children("with-param")
    if not (written.is_compatible and template.written.is_compatible):
        _check_arguments(written, named_arguments(given), template)
    return scope.node(CallTemplate, written, template, _arguments(given, scope), scope.is_tail)


def call_by_position(template: Template, slots: list[int], values: tuple[Syntax, ...]) -> Syntax:
    arguments = tuple(Argument(*pair, False) for pair in zip(slots, values, strict=False))
    return without_state(CallTemplate(template, arguments, False))


@instruction(EXSLT_RESULT)
def _exslt_result(written: StyleElement, scope: Scope) -> Syntax:
    if (select := written.element.get("select")) is not None:
        return scope.parse(written, select)
    return scope.value(written)


def _check_arguments(
    call: StyleElement, given: dict[str, StyleElement], template: Template
) -> None:
    parameters = template.written.leading("context-item", "param")[0]
    declared = {p.own_name(): p for p in parameters if p.kind == "param" and not p.flag("tunnel")}
    given = {name: each for name, each in given.items() if not each.flag("tunnel")}
    for name in () if call.is_compatible else given.keys() - declared.keys():
        raise given[name].error("XTSE0680", f"the template has no parameter `{truncate(name)}`")
    for name in declared.keys() - given.keys():
        if declared[name].flag("required"):
            raise call.error("XTSE0690", f"the template needs the parameter `{truncate(name)}`")


@push_rule(CallTemplate)
def _push_call(compiler: Compiler, node: CallTemplate) -> Push:
    template, bind, is_tail = node.template, _binder(compiler, node.arguments), node.is_tail

    def call(item: Item, frame: Frame, out: XsltOutput) -> TailCall | None:
        variables, position, size = bind(item, frame), frame.position, frame.size
        inner = Frame(frame.context, frame.environment, frame.external, variables, position, size)
        if is_tail:
            return template, item, inner
        if pending := nested(template.run, item, inner, out):
            finish(pending, out)
        return None

    return call


class ApplyTemplates(_Invocation):
    select: Syntax
    mode: Mode
    #: True for mode="#current". Then `mode` is the fallback if there is no current mode.
    keeps_mode: bool
    arguments: tuple[Argument, ...]
    is_tail: bool


_CHILDREN = (syntax.Step("child", syntax.ANY_NODE),)


@instruction("apply-templates")
def _apply_templates(written: StyleElement, scope: Scope) -> Syntax:
    children = written.children("sort", "with-param")
    select = scope.optional(written, "select") or scope.node(
        syntax.Path, written, syntax.ContextItem(), _CHILDREN
    )
    select = with_sorting(select, [each for each in children if each.kind == "sort"], scope)
    token = written.token("mode")
    keeps_mode = token == "#current"
    mode = scope.program.mode(mode_name(written, UNNAMED_MODE if keeps_mode else token))
    # Only recursion over siblings can nest deeper than the tree, so only it needs tail calls.
    is_tail = scope.is_tail and "sibling::" in (written.get("select") or "")
    fields = select, mode, keeps_mode, _arguments(children, scope), is_tail
    return scope.node(ApplyTemplates, written, *fields)


def mode_name(written: StyleElement, token: str | None) -> str:
    if token is None or token == "#default":
        return written.inherited.default_mode
    return token if token == UNNAMED_MODE else written.own_name(token)


@push_rule(ApplyTemplates)
def _push_apply(compiler: Compiler, node: ApplyTemplates) -> Push:
    select = compiler.compile(node.select, "items")
    bind = _binder(compiler, node.arguments) if node.arguments else None
    named, keeps_mode, is_tail = node.mode, node.keeps_mode, node.is_tail

    def apply(item: Item, frame: Frame, out: XsltOutput) -> TailCall | None:
        try:
            items = select(item, frame)
            if not items:
                return None
            variables: Arguments = bind(item, frame) if bind else {STATE: frame.variables[STATE]}
            mode: Mode = variables[STATE].mode or named if keeps_mode else named
            inner = Frame(frame.context, frame.environment, frame.external, variables)
            if is_tail:
                return mode, items, inner
            if pending := nested(mode.run, items, inner, out):
                finish(pending, out)
        except FAILURES as error:
            raise located(error, node.offset) from None
        return None

    return apply


class NextMatch(_Invocation):
    is_imports: bool
    arguments: tuple[Argument, ...]


@instruction("next-match", "apply-imports")
def _next_match(written: StyleElement, scope: Scope) -> Syntax:
    is_imports = written.kind == "apply-imports"
    given = written.children("with-param", *(() if is_imports else ("fallback",)))
    return scope.node(NextMatch, written, is_imports, _arguments(given, scope))


@push_rule(NextMatch)
def _push_next_match(compiler: Compiler, node: NextMatch) -> Push:
    bind = _binder(compiler, node.arguments)

    def apply(item: Item, frame: Frame, out: XsltOutput) -> None:
        state = state_of(frame)
        if state.rule is None or state.mode is None or item is None:
            raise located(Fault("XTDE0560", "there is no current template rule"), node.offset)
        inner = frame.with_variables(bind(item, frame))
        finish(state.mode.apply_next(item, inner, out, is_imports=node.is_imports), out)

    return apply
