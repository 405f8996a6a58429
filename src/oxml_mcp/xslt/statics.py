"""Static variables, `use-when` and shadow attributes, evaluated while the modules are read."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from oxml_mcp.document import Document
from oxml_mcp.document.external import File
from oxml_mcp.document.resolver import Resolver
from oxml_mcp.errors import truncate
from oxml_mcp.limits import Limits
from oxml_mcp.xpath import BUILT_IN, Items, is_node
from oxml_mcp.xpath.client import evaluating
from oxml_mcp.xpath.compiler.base import Form
from oxml_mcp.xpath.faults import FAILURES, located
from oxml_mcp.xpath.syntax import Syntax
from oxml_mcp.xslt.functions import find_function
from oxml_mcp.xslt.modules import Declaration, Level
from oxml_mcp.xslt.nodes import Constant
from oxml_mcp.xslt.program import Program
from oxml_mcp.xslt.reading import Reader
from oxml_mcp.xslt.scope import Scope
from oxml_mcp.xslt.source import StyleElement
from oxml_mcp.xslt.transformation import Transformation


class Statics:
    def __init__(
        self, main: File, resolver: Resolver, limits: Limits, parameters: Mapping[str, Items]
    ) -> None:
        self._program = program = Program(limits, find_function, is_static=True)
        self.reader = Reader(program, main, resolver)
        self._run = Transformation(program, None, parameters, self.reader)
        #: The variables so far. Each declaration gets a copy.
        self.values: dict[str, Items] = {}
        #: The value of each declaration, since a later one of its name may have another.
        self.declared: dict[StyleElement, Items] = {}
        #: The documents that hold the nodes in those values.
        self.documents: list[Document] = []
        self._levels: dict[str, tuple[Level, str]] = {}

    def evaluate(self, written: StyleElement, text: str, is_template: bool) -> Any:
        scope = self._scope(written)
        if is_template:
            return self._value(written, scope.template(written, text), "single")
        return self._value(written, scope.parse(written, text), "boolean")

    def declare(self, declaration: Declaration) -> None:
        written, level = declaration
        name, scope = written.own_name(), self._scope(written)
        if written.content or written.token("visibility") not in (None, "private"):
            raise written.error("XTSE0010", "what is static has no content, and is private")
        supplied = self._run.parameters.get(name) if written.kind == "param" else None
        if supplied is None and written.flag("required"):
            raise written.error("XTDE0050", f"the parameter `{truncate(name)}` is required")
        tree = (
            scope.value(written) if supplied is None else scope.typed(written, Constant(supplied))
        )
        value = self.declared[written] = self._value(written, tree, "items")
        self.documents += map(self._run.document_of, filter(is_node, value))
        earlier, kind = self._levels.get(name, (None, ""))
        # A level that is still open, and began earlier, imports this one and so outranks it.
        if earlier and earlier.precedence < 0 and earlier is not level:
            return
        if earlier and (kind != written.kind or not self._are_equal(value, self.values[name])):
            raise written.error("XTSE3450", "an earlier declaration gave it another value")
        self.values[name], self._levels[name] = value, (level, written.kind)

    def _are_equal(self, one: Items, other: Items) -> bool:
        function = BUILT_IN["deep-equal"]
        return bool(function.body(*[self._run.frame()] * bool(function.given), one, other))

    def _scope(self, written: StyleElement) -> Scope:
        self._program.variables.clear()
        self._program.variables.update(written.inherited.statics)
        self._program.modules.setdefault(written.module.file.name, written.module)
        return Scope.of(self._program, written)

    def _value(self, written: StyleElement, tree: Syntax, form: Form) -> Any:
        self._run.globals = written.inherited.statics
        try:
            with evaluating(self._program.limits):
                compiler = self._program.expressions.compiler(written)
                return compiler.compile(tree, form)(None, self._run.frame())
        except FAILURES as error:
            fault = located(error, 0)
            raise written.error(fault.code, fault.cause) from None
