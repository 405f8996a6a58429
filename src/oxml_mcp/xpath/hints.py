"""Turns what an evaluation noticed into hints, each with an expression that works."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from itertools import islice
from typing import TypeAlias
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import string_value
from oxml_mcp.errors import OxmlError, truncate
from oxml_mcp.remedies import Hint, Remedy
from oxml_mcp.xpath import static_types, syntax
from oxml_mcp.xpath.context import DynamicContext
from oxml_mcp.xpath.syntax import FOCUS, Call, Step, Syntax, reads
from oxml_mcp.xpath.values.atomic import is_nan
from oxml_mcp.xpath.values.items import NODES, Array, Items, Map
from oxml_mcp.xpath.values.notes import Notes, Span, conversion_advice

#: Evaluates another tree in another context, at the same item and with the same variables.
Rerun: TypeAlias = Callable[[Syntax, DynamicContext], Items]

_MOST_TRIALS = 3  # each evaluates the expression once more
_TRIED = -3  # the slot of a later node
_OPERATORS = (Call, syntax.Arithmetic, syntax.Signed, syntax.Comparison)


def explain(
    source: str, whole: Syntax, tree: Syntax, result: Items, context: DynamicContext, rerun: Rerun
) -> None:
    """`whole` is all that `source` says, and `tree` the part of it that gave `result`."""
    notes = context.notes
    if notes.non_number is not None and "NaN" not in notes.given and _has_nan(result, context):
        notes.given["NaN"] = _nan_hint(notes.non_number)
    while notes.unsorted:
        offset, _ = notes.unsorted.popitem()
        onward = " ! ." if source.startswith("//", offset) else " ! "
        mended = source[:offset] + onward + source[offset + (onward == " ! ") :]
        cause = "`/` put the sorted nodes back into document order. `!` keeps their order."
        notes.given.setdefault("/", Hint(cause, Remedy(xpath=mended)))
    several, notes.several = notes.several, {}
    for span in islice(several, _MOST_TRIALS):
        key = source, span
        if key not in notes.given and _later_node_matters(tree, key, result, context, rerun):
            notes.given[key] = _first_node_hint(source, whole, span)
    notes.attribute_to(source)


def _has_nan(result: Items, context: DynamicContext) -> bool:
    """As a number, or within a text that the expression made."""
    pending = [] if isinstance(result, range) else list(result)
    seen = set()  # maps and arrays may hold one another many times over
    for item in pending:
        if id(item) in seen:
            continue
        seen.add(id(item))
        if type(item) in NODES:
            if context.has_built(context.document_of(item)):
                elements = item.iter() if isinstance(item, Element) else ()
                pending += [string_value(item), *(v for e in elements for _, v in e.items())]
        elif isinstance(item, Map):
            pending += [each for _, value in item.items() for each in value]
        elif isinstance(item, Array):  # one pass keeps sort keys in arrays, and those may be NaN
            pending += [each for part in item.members for each in part if type(each) is not float]
        elif is_nan(item) if isinstance(item, float) else type(item) is str and "NaN" in item:
            return True
    return False


def _nan_hint(text: str) -> str:
    cause = f'"{truncate(text)}" is not a number'
    if not text:
        cause = 'a path matched nothing or has the empty value "", which is not a number'
    advice = conversion_advice(text, "") or "The predicate [number(.) = .] keeps only numbers."
    return f"The result is NaN because {cause}. {advice}"


def _later_node_matters(
    tree: Syntax, key: tuple[str, Span], result: Items, context: DynamicContext, rerun: Rerun
) -> bool:
    if (key, id(tree)) not in context.memo:
        trial = copy(context)
        trial.taken_notes, trial.memo = Notes(), {}
        line = _line_to(tree, key[1])
        if test := _enclosing_test(line):
            # Each node has its turn, and the test holds if it does for any of them.
            each = syntax.Variable(_TRIED, static_types.ONE_NODE)
            some = syntax.Quantified(False, _TRIED, line[-1], _replaced(test, line[-1], each))
            tried = _replaced(tree, test, syntax.Logic("or", (test, some)))
        else:
            tried, trial.notes.trial = tree, key[1]
        context.memo[key, id(tree)] = tried, trial
    try:
        other = rerun(*context.memo[key, id(tree)])
    except OxmlError:
        return False
    return len(other) != len(result) or any(
        one != two and not (is_nan(one) and is_nan(two))
        for one, two in zip(other, result, strict=True)
    )


def _first_node_hint(source: str, tree: Syntax, span: Span) -> Hint:
    line, path = _line_to(tree, span), source[slice(*span)]
    cause = (
        f"Only the first node of `{truncate(path)}` was used, and a later one changes the answer."
    )
    nodes = f"({path})" if line and isinstance(line[-1], syntax.SetOperation) else path

    def around(outer: Syntax, inner: str) -> str:
        return source[outer.span[0] : span[0]] + inner + source[span[1] : outer.span[1]]

    if test := _enclosing_test(line):
        if reads(_replaced(test, line[-1], syntax.Literal(""))).isdisjoint(FOCUS):
            mended = f"{nodes}[{around(test, '.')}]"
            parent = line[line.index(test) - 1] if test is not tree else None
            mended = mended if parent and _wants_truth(parent, test) else f"boolean({mended})"
        else:
            mended = f"(some $each in {path} satisfies {around(test, '$each')})"
        return Hint(
            cause,
            Remedy(
                "To test each of them:",
                xpath=source[: test.span[0]] + mended + source[test.span[1] :],
            ),
        )
    if line and all(isinstance(outer, _OPERATORS) for outer in line[:-1]):
        mended = f"for $each in {path} return {around(tree, '$each')}"
        return Hint(cause, Remedy("For an answer about each of them:", xpath=mended))
    mended = f"{source[: span[0]]}({path})[1]{source[span[1] :]}"
    return Hint(cause, Remedy("Say which one you mean:", xpath=mended))


def _line_to(tree: Syntax, span: Span) -> list[Syntax]:
    """From the root down to the operand that is written there. Empty if there is none."""
    if tree.span == span and not tree.type.is_atomic and not isinstance(tree, Step):
        return [tree]
    for child in tree.children():
        if line := _line_to(child, span):
            return [tree, *line]
    return []


def _enclosing_test(line: list[Syntax]) -> Syntax | None:
    """The smallest expression around the operand, in the same focus, that is true or false."""
    for index in range(len(line) - 2, -1, -1):
        node = line[index]
        if not isinstance(node, _OPERATORS):
            return None
        is_tested = (
            index > 0 and _wants_truth(line[index - 1], node) and not node.type.may_be_number
        )
        if node.type.kind == "boolean" or is_tested:
            return node
    return None


def _wants_truth(parent: Syntax, child: Syntax) -> bool:
    if isinstance(parent, Call):
        return parent.function.name in ("not", "boolean")
    if isinstance(parent, syntax.Filter):
        return child is not parent.source
    return isinstance(parent, Step | syntax.Logic)


def _replaced(tree: Syntax, old: Syntax, new: Syntax) -> Syntax:
    return new if tree is old else tree.rewrite(lambda child, _: _replaced(child, old, new))
