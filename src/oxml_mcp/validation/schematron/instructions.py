"""Content that computes something: a message, a variable's value, or the body of a function.

It is a sequence constructor of XSLT, with a few of its instructions. Any other is refused.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.nodes import Attribute, Text, children, split_name, string_value
from oxml_mcp.errors import ExpressionError, truncate
from oxml_mcp.limits import check_output_size
from oxml_mcp.serialization.escaping import escape_attribute, escape_text
from oxml_mcp.serialization.fragments import write_node
from oxml_mcp.validation.schematron.expressions import Scope
from oxml_mcp.validation.schematron.source import FOREIGN, SourceElement
from oxml_mcp.validation.schematron.variables import (
    Compute,
    Items,
    Local,
    VariableDeclaration,
    Variables,
)
from oxml_mcp.xpath import from_python, is_node

if TYPE_CHECKING:
    from oxml_mcp.validation.schematron.run import Run

_INLINE = ("emph", "dir", "span")
_KIND_TEST = re.compile(r"\(")
_VALUE_TEMPLATE = re.compile(r"""\{\{|\}\}|\{((?:[^}'"]|'[^']*'|"[^"]*")+)\}""")


class _New(NamedTuple):
    """A node that an instruction makes. It gets a tree only if it is used as a node."""

    text: str
    #: For an element.
    markup: str | None = None


def compile_let(written: SourceElement, scope: Scope) -> VariableDeclaration:
    attribute = "select" if written.kind.startswith("xsl:") else "value"
    if xpath := scope.optional_xpath(written, attribute):
        compute = converting(written, scope, xpath.evaluate)
    elif written.get("as") is not None:
        compute = compile_body(written, written.content, scope)
    elif written.content:
        content = compile_content(written.content, scope)

        def compute(run: Run, item: Any, variables: Variables, /) -> Items:
            return [run.new_tree(_markup_of(run, content(run, item, variables)))]

    else:
        compute = _constant([""])
    return VariableDeclaration(scope.name_of(written), compute, written)


def compile_body(
    owner: SourceElement, content: Sequence[SourceElement | str], scope: Scope
) -> Compute:
    """Gives the items that `content` makes, as the type in the owner's `as`."""
    compute = compile_content(content, scope)
    is_atomic = not _KIND_TEST.search(owner.get("as") or "item()")

    def items(run: Run, item: Any, variables: Variables) -> Items:
        return [
            (from_python(each.text)[0] if is_atomic else _node_of(run, each))
            if type(each) is _New
            else each
            for each in compute(run, item, variables)
        ]

    return converting(owner, scope, items)


def converting(owner: SourceElement, scope: Scope, compute: Compute) -> Compute:
    """`as` converts a value as a function call converts its arguments."""
    if (wanted := owner.get("as")) is None:
        return compute
    call = f"(function($value as {wanted}) {{ $value }})($value)"
    convert = scope.language.compile(owner, call, frozenset(["value"]), "3.1").evaluate

    def converted(run: Run, item: Any, variables: Variables) -> Items:
        value = compute(run, item, variables)
        try:
            return convert(run, None, {"value": value})
        except ExpressionError as error:
            name = truncate(owner.get("name") or "")
            subject = f"the value of <{owner.name}> {name} ({owner.place})"
            cause = error.cause.replace("argument 1", "it", 1)
            raise ExpressionError(f"{subject} does not fit its type: {cause}", wanted, 0) from None

    return converted


def compile_text(
    owner: SourceElement, scope: Scope, separator: str = ""
) -> Callable[[Run, Any, Variables], str]:
    """The text of the owner's content. White space in it counts, except in an XSLT element."""
    compute = compile_content(owner.content, scope, keep_space=not owner.kind.startswith("xsl:"))
    return lambda run, item, variables: _text_of(run, compute(run, item, variables), separator)


def compile_content(
    content: Sequence[SourceElement | str], scope: Scope, *, keep_space: bool = False
) -> Compute:
    steps: list[Compute | VariableDeclaration] = []
    for part in content:
        if isinstance(part, str):
            if keep_space or part.strip(SPACE):
                steps.append(_constant([_New(part)]))
        elif part.kind == "xsl:variable":
            steps.append(let := compile_let(part, scope))
            scope = scope.plus([let.name])
        elif part.kind in _INLINE or (part.kind == FOREIGN and keep_space):
            steps.append(compile_content(part.content, scope, keep_space=True))
        elif part.kind in _INSTRUCTIONS:
            steps.append(_INSTRUCTIONS[part.kind](part, scope))
        else:
            raise part.unsupported()

    def compute(run: Run, item: Any, variables: Variables) -> Items:
        items: list[Any] = []
        for step in steps:
            if isinstance(step, VariableDeclaration):
                variables = Local(step, run, item, variables)
            else:
                items += step(run, item, variables)
        run.check_length(len(items))
        return items

    return compute


def _constant(items: Items) -> Compute:
    return lambda run, item, variables: items


def _value_of(written: SourceElement, scope: Scope) -> Compute:
    xpath, separator = scope.optional_xpath(written, "select"), written.get("separator")
    if xpath is None and written.kind == "xsl:value-of":
        text = compile_text(written, scope, separator or "")
    elif xpath is None or separator is None:
        text = scope.xpath(written, "select").string
    else:

        def text(run: Run, item: Any, variables: Variables, /) -> str:
            return separator.join(map(xpath.to_text, xpath.evaluate(run, item, variables)))

    return lambda run, item, variables: [_New(text(run, item, variables))]


def _name(written: SourceElement, scope: Scope) -> Compute:
    """`path` is a node to name. Rules also put a call of name() there, whose text is then meant."""
    path = scope.optional_xpath(written, "path") or scope.compile(written, ".")
    name = scope.compile(written, "name()")

    def compute(run: Run, item: Any, variables: Variables) -> Items:
        return [
            _New(name.string(run, each) if is_node(each) else path.to_text(each))
            for each in path.evaluate(run, item, variables)[:1]
        ]

    return compute


def _sequence(written: SourceElement, scope: Scope) -> Compute:
    xpath = scope.optional_xpath(written, "select")
    return xpath.evaluate if xpath else compile_content(written.content, scope)


def _if(written: SourceElement, scope: Scope) -> Compute:
    return _first_true([written], scope)


def _choose(written: SourceElement, scope: Scope) -> Compute:
    branches = list(written.children())
    for branch in branches:
        if branch.kind != "xsl:when" and (
            branch.kind != "xsl:otherwise" or branch is not branches[-1]
        ):
            raise branch.unsupported()
    return _first_true(branches, scope)


def _first_true(branches: Iterable[SourceElement], scope: Scope) -> Compute:
    compiled = [
        (
            None if each.kind == "xsl:otherwise" else scope.xpath(each, "test"),
            compile_content(each.content, scope),
        )
        for each in branches
    ]

    def compute(run: Run, item: Any, variables: Variables) -> Items:
        for test, content in compiled:
            if test is None or test.test(run, item, variables):
                return content(run, item, variables)
        return ()

    return compute


def _literal_element(written: SourceElement, scope: Scope) -> Compute:
    names, element = written.origin.document.names, written.element
    name, content = names.qualified(element), compile_content(written.content, scope)
    in_scope = {"": "", **names.in_scope(element)}
    templates = {
        names.qualified(Attribute(element, key)): _value_template(written, text, scope)
        for key, text in element.items()
    }

    def compute(run: Run, item: Any, variables: Variables) -> Items:
        bindings, inner = dict(in_scope), []
        attributes = {key: value(run, item, variables) for key, value in templates.items()}
        for each in content(run, item, variables):
            if isinstance(each, Attribute):
                attributes[_name_for_copy(run, each, bindings)] = string_value(each)
            else:
                inner.append(each)
        attributes |= {f"xmlns{prefix and ':'}{prefix}": uri for prefix, uri in bindings.items()}
        values = "".join(f' {key}="{escape_attribute(text)}"' for key, text in attributes.items())
        markup = f"<{name}{values}>{_markup_of(run, inner)}</{name}>"
        return [_New(_text_of(run, inner), markup)]

    return compute


def _name_for_copy(run: Run, attribute: Attribute, bindings: dict[str, str]) -> str:
    """Its qualified name on a new element. Adds to `bindings` the prefix that it needs."""
    uri, local = split_name(attribute.name)
    if not uri:
        return local
    prefix = next((each for each, bound in bindings.items() if each and bound == uri), None)
    prefix = prefix or run.document_of(attribute).names.qualified(attribute).partition(":")[0]
    while bindings.setdefault(prefix, uri) != uri:
        prefix += "_"
    return f"{prefix}:{local}"


def _value_template(
    written: SourceElement, text: str, scope: Scope
) -> Callable[[Run, Any, Variables], str]:
    xpaths = {
        each[1]: scope.compile(written, each[1])
        for each in _VALUE_TEMPLATE.finditer(text)
        if each[1]
    }
    return lambda run, item, variables: _VALUE_TEMPLATE.sub(
        lambda each: xpaths[each[1]].string(run, item, variables) if each[1] else each[0][0], text
    )


_INSTRUCTIONS: dict[str, Callable[[SourceElement, Scope], Compute]] = {
    "value-of": _value_of,
    "name": _name,
    "xsl:value-of": _value_of,
    "xsl:sequence": _sequence,
    "xsl:copy-of": _sequence,
    "xsl:text": lambda written, _: _constant([_New(written.text)]),
    "xsl:if": _if,
    "xsl:choose": _choose,
    FOREIGN: _literal_element,
}


def _joined(
    run: Run, items: Items, spell_node: Callable[[Any], str], spell_text: Callable[[str], str]
) -> str:
    """Atomic values that follow one another are set apart by a space."""
    pieces = []
    for is_atomic, run_of_items in groupby(
        items, lambda each: type(each) is not _New and not is_node(each)
    ):
        if is_atomic:
            pieces.append(spell_text(" ".join(map(run.to_text, run_of_items))))
        else:
            pieces += map(spell_node, run_of_items)
    check_output_size(sum(map(len, pieces)), run.limits)
    return "".join(pieces)


def _text_of(run: Run, items: Items, separator: str = "") -> str:
    def text(node: Any) -> str:
        return str(node.text) if type(node) is _New else run.to_text(node)

    return separator.join(map(text, items)) if separator else _joined(run, items, text, str)


def _markup_of(run: Run, items: Items) -> str:
    def markup(node: Any) -> str:
        if type(node) is _New:
            return node.markup or escape_text(node.text)
        if isinstance(node, tuple):  # an attribute, a text or a namespace
            return escape_text(string_value(node))  # type: ignore[arg-type]
        return write_node(run.document_of(node), node, run.limits)

    return _joined(run, items, markup, escape_text)


def _node_of(run: Run, new: _New) -> Any:
    tree = run.new_tree(new.markup or escape_text(new.text))
    return next(children(tree)) if new.markup else Text(tree, False)
