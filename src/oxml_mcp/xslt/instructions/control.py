"""Conditions, sequences and the catching of errors (section 8)."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import words
from oxml_mcp.document.nodes import join_name, split_name
from oxml_mcp.xpath import Array, Fault, Frame, Item, Items, Map, static_types
from oxml_mcp.xpath.compiler.base import Compiler, push_rule
from oxml_mcp.xpath.declarations import caught, error_name
from oxml_mcp.xpath.parsing.reader import STANDARD_PREFIXES
from oxml_mcp.xpath.syntax import FOCUS, NOTHING, Choice, If, Inputs, Syntax
from oxml_mcp.xpath.values.items import FunctionItem, flatten, string_of
from oxml_mcp.xslt.errors import StylesheetError
from oxml_mcp.xslt.expressions import Expressions
from oxml_mcp.xslt.nodes import EMPTY, Instruction
from oxml_mcp.xslt.output import XsltOutput
from oxml_mcp.xslt.scope import Scope, instruction
from oxml_mcp.xslt.source import StyleElement
from oxml_mcp.xslt.templates import STATE, Push
from oxml_mcp.xslt.transformation import transformation_of

_ERROR_VARIABLES = ("code", "description", "value", "module", "line-number", "column-number")


@instruction("sequence")
def _sequence(written: StyleElement, scope: Scope) -> Syntax:
    return scope.select_or_content(written)


@instruction("fork")
def _fork(written: StyleElement, scope: Scope) -> Syntax:
    return scope.body(written, written.children("sequence", "for-each-group", "fallback"))


@instruction("if")
def _if(written: StyleElement, scope: Scope) -> Syntax:
    return _first_true([written], scope)


@instruction("choose")
def _choose(written: StyleElement, scope: Scope) -> Syntax:
    branches = written.children("when", "otherwise")
    kinds = [each.kind for each in branches]
    if kinds[:1] != ["when"] or "otherwise" in kinds[:-1]:
        raise written.error("XTSE0010", "it holds <xsl:when>, and then at most one <xsl:otherwise>")
    return _first_true(branches, scope)


def _first_true(branches: list[StyleElement], scope: Scope) -> Syntax:
    tests = tuple(scope.expression(each, "test") for each in branches if each.kind != "otherwise")
    if scope.is_lazy:
        return _LazyChoice(tests, branches, scope)
    results = [*(scope.body(each, keeps_tail=True) for each in branches), EMPTY][: len(tests) + 1]
    return Choice(tests, tuple(results)) if tests[1:] else If(tests[0], *results)


class _LazyChoice(Instruction):
    """Most branches of a large stylesheet are never taken, so each is translated on first use."""

    conditions: tuple[Syntax, ...]
    branches: list[StyleElement]
    scope: Scope

    def _inputs(self) -> Inputs:
        slots = [each.slot for each in self.scope.variables.values()]
        return super()._inputs().union(FOCUS, slots, [STATE])


@push_rule(_LazyChoice)
def _push_lazy_choice(compiler: Compiler, node: _LazyChoice) -> Push:
    def untranslated(place: int) -> Push:
        def translate(item: Item, frame: Frame, out: XsltOutput) -> Any:
            written, expressions = node.branches[place], node.scope.program.expressions
            scope = node.scope.changed(environment=expressions.site(written).environment)
            push = expressions.push(written, scope.body(written, keeps_tail=True), scope.invariant)
            options[place] = options[place][0], push if written.content else None
            return push(item, frame, out)

        return translate

    tests = [*[compiler.compile(each, "boolean") for each in node.conditions], None]
    options: list[Any] = [(tests[at], untranslated(at)) for at in range(len(node.branches))]

    def run(item: Item, frame: Frame, out: XsltOutput) -> Any:
        for holds, push in options:
            if holds is None or holds(item, frame):
                return push and push(item, frame, out)
        return None

    return run


class WherePopulated(Instruction):
    content: Syntax


@instruction("where-populated")
def _where_populated(written: StyleElement, scope: Scope) -> Syntax:
    return scope.node(WherePopulated, written, scope.body(written))


@push_rule(WherePopulated)
def _push_populated(compiler: Compiler, node: WherePopulated) -> Push:
    content = compiler.push(node.content)

    def run(item: Item, frame: Frame, out: XsltOutput) -> None:
        content(item, frame, buffer := out.sequence(frame))
        out.add(list(filter(_is_populated, buffer.items)))

    return run


def _is_populated(item: Item) -> bool:
    if isinstance(item, Element) and isinstance(item.tag, str):
        return bool(len(item) or item.text)
    if isinstance(item, Array):
        return any(map(_is_populated, flatten([item])))
    if isinstance(item, Map):
        return bool(item.entries)
    return isinstance(item, FunctionItem) or bool(string_of(item))


class Catch(Instruction):
    accepts: Callable[[str], bool]
    slots: tuple[int, ...]
    body: Syntax

    def binds(self, field: str) -> Inputs:
        return frozenset(self.slots) if field == "body" else NOTHING


class Try(Instruction):
    body: Syntax
    catches: tuple[Catch, ...]
    expressions: Expressions


@instruction("try")
def _try(written: StyleElement, scope: Scope) -> Syntax:
    kinds = [getattr(part, "kind", "") for part in written.content]
    first = kinds.index("catch") if "catch" in kinds else len(kinds)
    if first == len(kinds) or not set(kinds[first:]) <= {"catch", "fallback"}:
        raise written.error("XTSE0010", "it must end with <xsl:catch>")
    body, catches = scope.select_or_content(written, written.content[:first]), []
    for catch in written.content[first:]:
        if isinstance(catch, StyleElement) and catch.kind == "catch":
            catch.check()
            inner, slots = scope, []
            for name in _ERROR_VARIABLES:
                slot, inner = inner.declare(
                    join_name(STANDARD_PREFIXES["err"], name), static_types.ANYTHING
                )
                slots.append(slot)
            catches.append(Catch(_error_test(catch), tuple(slots), inner.select_or_content(catch)))
    return scope.node(Try, written, body, tuple(catches), scope.program.expressions)


def _error_test(catch: StyleElement) -> Callable[[str], bool]:
    tests = [catch.name_test(word) for word in words(catch.get("errors") or "*")]
    return lambda name: any(
        uri in (None, split_name(name)[0]) and local in (None, split_name(name)[1])
        for uri, local in tests
    )


@push_rule(Try)
def _push_try(compiler: Compiler, node: Try) -> Push:
    body = compiler.push(node.body)
    catches = [(each, compiler.push(each.body)) for each in node.catches]

    def run(item: Item, frame: Frame, out: XsltOutput) -> None:
        run, state = transformation_of(frame), frame.variables.get(STATE)
        buffer, results, outer_tries = out.sequence(frame), dict(run.results), run.tries
        run.tries += 1
        try:
            body(item, frame, buffer)
        except Exception as error:
            fault = None if isinstance(error, StylesheetError) else caught(error)
            if fault is None or vars(fault).get("tries", run.tries) <= outer_tries:
                raise
            name = join_name(error_name(fault).namespace, error_name(fault).local_name)
            catch, recover = next((c for c in catches if c[0].accepts(name)), (None, None))
            if catch is None or recover is None:
                raise
        else:
            return out.add(buffer.items)
        finally:
            run.tries = outer_tries
        run.results, frame.variables[STATE] = results, state  # type: ignore[assignment]
        frame.variables.update(zip(catch.slots, _details(fault, node.expressions), strict=True))
        recover(item, frame, out)
        return None

    return run


def _details(fault: Fault, expressions: Expressions) -> list[Items]:
    place = expressions.place(fault.offset)
    where: list[Items] = [[place[0].module.file.name], [place[0].line]] if place else [[], []]
    return [[error_name(fault)], [fault.description], fault.value, *where, []]
