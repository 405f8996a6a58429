"""The functions that XSLT adds to XPath, and those that a rule set defines."""

from __future__ import annotations

from collections import ChainMap, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import Node, split_name, string_value
from oxml_mcp.errors import SchemaError, truncate
from oxml_mcp.validation.schematron.expressions import Scope
from oxml_mcp.validation.schematron.instructions import compile_body, converting
from oxml_mcp.validation.schematron.matching import MatchPattern
from oxml_mcp.validation.schematron.source import SourceElement
from oxml_mcp.validation.schematron.variables import Compute, Items, Variables
from oxml_mcp.xpath import BUILT_IN, Fault, Function, is_node

if TYPE_CHECKING:
    from oxml_mcp.validation.schematron.run import Run


def define_functions(root: SourceElement, scope: Scope) -> dict[str, list[Key]]:
    """Adds them to the language, and returns the keys. `scope` has the global variables."""
    language = scope.language
    language.functions.update(_XSLT_FUNCTIONS)
    if language.version == "1.0":
        language.functions.update(_XSLT_1_FUNCTIONS)
    overloads: dict[str, dict[int, SourceElement]] = defaultdict(dict)
    for written in root.children("xsl:function"):
        name, arity = scope.name_of(written), len(list(written.children("xsl:param")))
        if not split_name(name)[0]:
            raise written.error("a function's name needs a prefix.")
        if overloads[name].setdefault(arity, written).element is not written.element:
            raise written.error(
                f"the function {truncate(written.require('name'))} is defined twice."
            )
    # All are declared before any is compiled, since they may call one another.
    bodies: dict[str, dict[int, _Body]] = {name: {} for name in overloads}
    for name, by_arity in overloads.items():
        language.functions[name] = _user_function(name, sorted(by_arity), bodies[name])
    for name, by_arity in overloads.items():
        bodies[name].update({arity: _Body(each, scope) for arity, each in by_arity.items()})
    keys: dict[str, list[Key]] = defaultdict(list)
    for written in root.children("xsl:key"):
        keys[scope.name_of(written)].append(Key(written, scope))
    return dict(keys)


class _Body:
    def __init__(self, written: SourceElement, scope: Scope) -> None:
        self._parameters: dict[str, Compute] = {}
        for parameter in written.children("xsl:param"):
            # The conversion is given the argument in place of a context item.
            convert = converting(parameter, scope, lambda run, argument, variables: argument)
            self._parameters[scope.name_of(parameter)] = convert
        content = [
            each for each in written.content if isinstance(each, str) or each.kind != "xsl:param"
        ]
        self._compute = compile_body(written, content, scope.plus(self._parameters))

    def call(self, run: Run, arguments: Sequence[Items]) -> Items:
        values = {
            name: convert(run, argument, {})
            for (name, convert), argument in zip(self._parameters.items(), arguments, strict=True)
        }
        variables: Variables = ChainMap(values, run.globals)  # type: ignore[arg-type]
        return self._compute(run, None, variables)


def _user_function(name: str, arities: list[int], bodies: dict[int, _Body]) -> Function:
    def call(frame: Any, *arguments: Items) -> Items:
        return bodies[len(arguments)].call(frame.context, arguments)

    parameters = ", ".join(["item()*"] * arities[-1])
    return Function(
        f"{split_name(name)[1]}({parameters}) as item()*", call, arities=arities, given="frame"
    )


class Key:
    """One `xsl:key`."""

    def __init__(self, written: SourceElement, scope: Scope) -> None:
        for attribute in ("composite", "collation"):
            if written.get(attribute) is not None:
                raise written.unsupported(f"The attribute {attribute} of <{written.name}>")
        self._match = MatchPattern(scope.xpath(written, "match"), written)
        use = scope.optional_xpath(written, "use")
        self._use: Compute = use.evaluate if use else compile_body(written, written.content, scope)

    def entries(self, run: Run, document: Document) -> Iterable[tuple[Hashable, Node]]:
        for node in self._match.select(run, document, run.globals):
            for value in self._use(run, node, run.globals):
                yield _key_value(run, value), node


def _key_value(run: Run, item: Any) -> Hashable:
    """XSLT 1.0 compares keys as strings, and later versions by their types."""
    if run.version == "1.0" or isinstance(item, str) or is_node(item):
        return str(run.to_text(item))
    is_number = isinstance(item, int | float | Decimal) and not isinstance(item, bool)
    return item if is_number else (type(item).__name__, item)


def _key(frame: Any, item: Any, name: str, values: Items, top: Node | None = None) -> Items:
    run: Run = frame.context
    if not is_node(start := item if top is None else top):
        raise Fault("XTDE1270", "key() needs a node as its context item or third argument")
    document = run.document_of(start)
    prefix, _, local = name.strip().rpartition(":")
    uri = frame.environment.namespaces.get(prefix, prefix) if prefix else ""
    expanded = f"{{{uri}}}{local}" if uri else local
    if expanded not in run.program.keys:
        raise SchemaError(f'The rule set calls key("{truncate(name)}"), and has no such xsl:key.')
    if (expanded, document) not in run.key_indexes:
        index: dict[Hashable, list[Node]] = defaultdict(list)
        for key in run.program.keys[expanded]:
            for value, node in key.entries(run, document):
                index[value].append(node)
        run.key_indexes[expanded, document] = {
            value: run.in_document_order(nodes) for value, nodes in index.items()
        }
    groups = [run.key_indexes[expanded, document].get(_key_value(run, each), ()) for each in values]
    found = (
        groups[0]
        if len(groups) == 1
        else run.in_document_order(node for each in groups for node in each)
    )
    if top is None or top is document.top:
        return found
    return [node for node in found if _is_within(document, node, top)]


def _is_within(document: Document, node: Node | None, top: Node) -> bool:
    while node is not None and node != top:
        node = document.parent(node)
    return node is not None


def _document(frame: Any, locations: Items, base: Items = ()) -> Items:
    """A location that a node holds is relative to that node's document."""
    run: Run = frame.context
    tops: list[Element] = []
    for each in locations:
        holder = base[0] if base else each
        relative_to = run.document_of(holder) if is_node(holder) else None
        location = string_value(each) if is_node(each) else run.to_text(each)
        tops.append(run.open(location, relative_to).top)
    return run.in_document_order(tops)


#: XSLT 1.0 has these, and XPath only from 3.0.
_XSLT_1_FUNCTIONS = {
    "generate-id": replace(BUILT_IN["generate-id"]),
    "format-number": replace(
        BUILT_IN["format-number"],
        head="format-number(xs:double, xs:string, xs:string) as xs:string",
    ),
}
_XSLT_FUNCTIONS = {
    "key": Function(
        "key(xs:string, item()*, node()) as node()*", _key, arities=(2, 3), given="item"
    ),
    "document": Function(
        "document(item()*, node()*) as node()*", _document, arities=(1, 2), given="frame"
    ),
}
