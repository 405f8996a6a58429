"""`xsl:for-each`, `xsl:iterate` and `xsl:analyze-string` (sections 7 and 17)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from oxml_mcp.errors import LimitError, truncate
from oxml_mcp.xpath import Frame, Item, Items, static_types
from oxml_mcp.xpath.compiler.base import Compiler, push_rule
from oxml_mcp.xpath.declarations import converted
from oxml_mcp.xpath.faults import FAILURES, located
from oxml_mcp.xpath.functions.patterns import cached_regex
from oxml_mcp.xpath.syntax import FOCUS, NOTHING, Inputs, Syntax
from oxml_mcp.xpath.values.types import AtomicType, optional
from oxml_mcp.xslt.instructions.calls import Argument, named_arguments
from oxml_mcp.xslt.instructions.sorting import with_sorting
from oxml_mcp.xslt.nodes import EMPTY, Instruction
from oxml_mcp.xslt.output import XsltOutput
from oxml_mcp.xslt.scope import Scope, instruction
from oxml_mcp.xslt.source import StyleElement
from oxml_mcp.xslt.templates import NO_STATE, STATE, Push, State
from oxml_mcp.xslt.transformation import with_item

#: Names the slot for the next iteration's parameters (None after a break). It is no valid QName.
_CONTROL = "#iterate"


def loop_frame(frame: Frame, size: int) -> tuple[Frame, State]:
    """A frame for the body of a loop, which has no current template rule."""
    variables: dict[Any, Any] = frame.variables.copy()
    state: State = variables.get(STATE, NO_STATE)
    if state.rule:
        state = variables[STATE] = State(state.mode, None, *state[2:])
    return Frame(frame.context, frame.environment, frame.external, variables, 0, size), state


class ForEach(Instruction):
    select: Syntax
    body: Syntax
    refocuses = ("body",)


@instruction("for-each")
def _for_each(written: StyleElement, scope: Scope) -> Syntax:
    sorts, content = written.leading("sort")
    select = with_sorting(scope.expression(written), sorts, scope)
    return scope.node(ForEach, written, select, scope.focused(select.type).body(written, content))


@push_rule(ForEach)
def _push_for_each(compiler: Compiler, node: ForEach) -> Push:
    select, body = compiler.compile(node.select, "items"), compiler.push(node.body)

    def run(item: Item, frame: Frame, out: XsltOutput) -> None:
        if items := select(item, frame):
            inner = loop_frame(frame, len(items))[0]
            try:
                for item in items:
                    inner.position += 1
                    body(item, inner, out)
            except (*FAILURES, LimitError) as error:
                raise with_item(error, node.offset, item) from None

    return run


class Iterate(Instruction):
    select: Syntax
    parameters: tuple[Argument, ...]
    control: int
    body: Syntax
    completion: Syntax

    def binds(self, field: str) -> Inputs:
        own = {self.control, *(each.slot for each in self.parameters)}
        if field == "parameters":
            return frozenset(own)
        return FOCUS | own if field in ("body", "completion") else NOTHING


@instruction("iterate")
def _iterate(written: StyleElement, scope: Scope) -> Syntax:
    select, (leading, content) = (
        scope.expression(written),
        written.leading("param", "on-completion"),
    )
    if "on-completion" in [each.kind for each in leading[:-1]]:
        raise written.error("XTSE0010", "<xsl:on-completion> comes once, after the parameters")
    parameters, completion, names = [], EMPTY, set()
    for each in leading:
        if each.kind == "on-completion":
            completion = scope.focused().select_or_content(each)  # type: ignore[assignment]
            continue
        wanted, name = scope.program.expressions.sequence_type(each), each.own_name()
        has_default = each.has_value or not (wanted and wanted.least)
        if each.flag("required") or each.flag("tunnel") or not has_default or name in names:
            raise each.error(
                "XTSE3520", "it needs a name of its own and a first value, and no more"
            )
        names.add(name)
        value = scope.value(each)
        slot, scope = scope.declare(
            name, static_types.declared(wanted) if wanted else static_types.ANYTHING
        )
        _, scope = scope.declare(f"{_CONTROL} {name}", static_types.ANYTHING, slot)
        parameters.append(Argument(slot, value, False))
    control, scope = scope.declare(_CONTROL, static_types.ANYTHING)
    fields = (
        select,
        tuple(parameters),
        control,
        scope.focused(select.type).body(written, content),
        completion,
    )
    return scope.node(Iterate, written, *fields)


@push_rule(Iterate)
def _push_iterate(compiler: Compiler, node: Iterate) -> Push:
    select, control = compiler.compile(node.select, "items"), node.control
    first = [(each.slot, compiler.compile(each.value, "items")) for each in node.parameters]
    body, completion = compiler.push(node.body), compiler.push(node.completion)

    def run(item: Item, frame: Frame, out: XsltOutput) -> None:
        for slot, value in first:
            frame.variables[slot] = value(item, frame)
        items = select(item, frame)
        inner = loop_frame(frame, len(items))[0]
        variables: dict[Any, Any] = inner.variables
        try:
            for item in items:
                inner.position += 1
                body(item, inner, out)
                if (changes := variables.pop(control, {})) is None:
                    return
                variables.update(changes)
        except (*FAILURES, LimitError) as error:
            raise with_item(error, node.offset, item) from None
        completion(None, inner, out)

    return run


class EndOfIteration(Instruction):
    """`xsl:next-iteration`, or with `result` an `xsl:break`. Nothing in the loop comes after it."""

    control: int
    arguments: tuple[Argument, ...]
    result: Syntax | None


@instruction("break", "next-iteration")
def _end_of_iteration(written: StyleElement, scope: Scope) -> Syntax:
    loop = _loop_that_ends_with(written)
    control = scope.variables[_CONTROL].slot
    if written.kind == "break":
        return scope.node(EndOfIteration, written, control, (), scope.select_or_content(written))
    declared = {each.own_name(): each for each in loop.leading("param")[0]}
    arguments = []
    for name, each in named_arguments(written.children("with-param")).items():
        if name not in declared or each.flag("tunnel"):
            raise each.error("XTSE3130", f"the loop has no parameter `{truncate(name)}`")
        slot: Any = scope.variables[f"{_CONTROL} {name}"].slot
        arguments.append(Argument(slot, scope.typed(declared[name], scope.value(each)), False))
    return scope.node(EndOfIteration, written, control, tuple(arguments), None)


def _loop_that_ends_with(written: StyleElement) -> StyleElement:
    inner = written
    while (outer := inner.parent) is not None:
        later = outer.content[outer.content.index(inner) + 1 :]
        if any(getattr(each, "kind", "") not in _BRANCH_KINDS for each in later):
            break
        if outer.kind == "iterate":
            return outer
        if outer.kind not in ("if", "choose", "try", *_BRANCH_KINDS):
            break
        inner = outer
    raise written.error("XTSE3120", "it must be the last thing that an <xsl:iterate> does")


_BRANCH_KINDS = ("when", "otherwise", "catch", "fallback")


@push_rule(EndOfIteration)
def _push_end_of_iteration(compiler: Compiler, node: EndOfIteration) -> Push:
    values = [(each.slot, compiler.compile(each.value, "items")) for each in node.arguments]
    result = node.result and compiler.push(node.result)

    def run(item: Item, frame: Frame, out: XsltOutput) -> None:
        if result:
            result(item, frame, out)
        changes: Any = None if result else {slot: value(item, frame) for slot, value in values}
        frame.variables[node.control] = changes

    return run


class AnalyzeString(Instruction):
    select: Syntax
    regex: Syntax
    flags: Syntax
    matching: Syntax
    other: Syntax

    def binds(self, field: str) -> Inputs:
        return FOCUS | {STATE} if field in ("matching", "other") else NOTHING


@instruction("analyze-string")
def _analyze_string(written: StyleElement, scope: Scope) -> Syntax:
    kinds = "matching-substring", "non-matching-substring"
    parts = written.children(*kinds, "fallback")
    while parts and parts[-1].kind == "fallback":
        parts.pop()
    if tuple(each.kind for each in parts) not in (kinds, kinds[:1], kinds[1:]):
        raise written.error(
            "XTSE1130", f"it holds <xsl:{kinds[0]}>, <xsl:{kinds[1]}> or both in turn"
        )
    bodies = {each.kind: scope.focused(static_types.STRING).body(each) for each in parts}
    select = scope.expression(written)
    if written.is_compatible:
        select = scope.string(written, select, None)
    select = converted(select, optional(AtomicType("string"), "xs:string?"), "`select`")
    settings = scope.setting(written, "regex"), scope.setting(written, "flags", "")
    return scope.node(
        AnalyzeString, written, select, *settings, *(bodies.get(k, EMPTY) for k in kinds)
    )


@push_rule(AnalyzeString)
def _push_analyze_string(compiler: Compiler, node: AnalyzeString) -> Push:
    select, regex, flags = (
        compiler.compile(each, "single") for each in (node.select, node.regex, node.flags)
    )
    matching, other = compiler.push(node.matching), compiler.push(node.other)

    def run(item: Item, frame: Frame, out: XsltOutput) -> None:
        try:
            pattern = cached_regex(frame, regex(item, frame), flags(item, frame)).pattern
        except FAILURES as error:
            raise located(error, node.offset) from None
        parts = list(_substrings(pattern, str(select(item, frame) or "")))
        inner, state = loop_frame(frame, len(parts))
        variables: dict[Any, Any] = inner.variables
        for inner.position, (text, groups) in enumerate(parts, 1):
            variables[STATE] = state._replace(captured=groups)
            (matching if groups else other)(text, inner, out)

    return run


def _substrings(pattern: Any, text: str) -> Iterator[tuple[str, Items]]:
    """Each with the groups of its match, which start with the whole."""
    done = 0
    for match in pattern.finditer(text) if text else ():
        if match.start() > done:
            yield text[done : match.start()], ()
        yield match[0], (match[0], *match.groups(""))
        done = match.end()
    if done < len(text):
        yield text[done:], ()
