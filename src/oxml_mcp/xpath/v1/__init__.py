"""XPath 1.0: `lexer`, `parser`, `lowering` to `syntax`, then `compiler` with its `fast` paths."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from oxml_mcp.document.nodes import Node
from oxml_mcp.document.tree import Document
from oxml_mcp.xpath.items import Item
from oxml_mcp.xpath.v1.compiler import Compiler, Nodes
from oxml_mcp.xpath.v1.fast import FastCompiler
from oxml_mcp.xpath.v1.fast.sweeps import Shape
from oxml_mcp.xpath.v1.focus import Evaluate, Focus
from oxml_mcp.xpath.v1.functions import Wanted
from oxml_mcp.xpath.v1.lowering import read_expression
from oxml_mcp.xpath.v1.non_numbers import first_non_number
from oxml_mcp.xpath.v1.syntax import Expression, Step, type_of


class XPath1:
    """A `CompiledXPath`. Its evaluation cannot fail, since every error is found beforehand."""

    version = "1.0"

    def __init__(self, source: str, namespaces: Mapping[str, str], compiler: Compiler) -> None:
        self._compiler = compiler
        self._expression, self.names = read_expression(source, namespaces)
        # As an object, any other value is a sequence of one string.
        wanted: Wanted = "node-set" if type_of(self._expression) == "node-set" else "object"
        self._items: Evaluate[Sequence[Item]] = compiler.compile(self._expression, wanted)

    def evaluate(self, document: Document) -> Sequence[Item]:
        return self._items(document.top, Focus(document, {}))

    def first_non_number(self, document: Document) -> str | None:
        return first_non_number(self._expression, self._compiler, Focus(document, {}))


def compile_10(source: str, namespaces: Mapping[str, str], *, auto: bool) -> XPath1:
    return XPath1(source, namespaces, FastCompiler(auto=auto))


def compile_path(path: Expression, *, auto: bool = False) -> Callable[[Document, Node], Nodes]:
    """A node-set expression as a function of its context node, for XPath 3.1 to call."""
    select: Evaluate[Nodes] = FastCompiler(auto=auto).compile(path, "node-set")
    return lambda document, node: select(node, Focus(document, {}))


def compile_steps(
    steps: Sequence[Step], *, auto: bool = False
) -> Callable[[Document, Nodes], Nodes]:
    """The same for steps that start from many nodes, given in document order."""
    stages = FastCompiler(auto=auto).stages(steps, Shape())

    def select(document: Document, nodes: Nodes) -> Nodes:
        focus = Focus(document, {})
        for stage in stages:
            nodes = nodes and stage(nodes, focus)
        return nodes

    return select
