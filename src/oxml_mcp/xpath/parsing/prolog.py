"""An XQuery main module: its prolog, and then its body.

A declaration may use a later one, so the module is skimmed for their names before it is read.
A variable becomes a `let` around the body if it can, since then it is optimised like any other.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from oxml_mcp.document.nodes import split_name
from oxml_mcp.errors import truncate
from oxml_mcp.xpath import static_types, syntax
from oxml_mcp.xpath.declarations import (
    ERROR_VARIABLES,
    Catch,
    Definition,
    Prolog,
    Try,
    UserFunction,
    converted,
)
from oxml_mcp.xpath.parsing.builder import Builder
from oxml_mcp.xpath.parsing.flwor import read_function
from oxml_mcp.xpath.parsing.reader import RESERVED_NAMESPACES, Token
from oxml_mcp.xpath.parsing.setters import Setters
from oxml_mcp.xpath.parsing.types import RESERVED_NAMES, read_annotations, read_sequence_type
from oxml_mcp.xpath.syntax import Syntax, Variable
from oxml_mcp.xpath.values.types import ANY_ITEM, ANYTHING, SequenceType

#: The declared context item is kept as a variable of this name.
_CONTEXT = "."
_ONE_ITEM = SequenceType(ANY_ITEM, 1, 1, "one item")


def read_module(parser: Builder) -> tuple[Prolog, Syntax]:
    setters = Setters(parser)
    if parser.accept("xquery"):
        setters.version()
        parser.expect(";")
    while parser.next_token.text == "declare" and parser.peek().text in setters.readers:
        parser.advance()
        setters.readers[parser.advance().text]()
        parser.expect(";")
    if parser.next_token.text in ("import", "module") and parser.starts_declaration():
        raise parser.next_token.fails("there are no library modules, and no imports")
    reader, start = _Declarations(parser, setters), parser.next_token.start
    with parser.skimming():
        reader.read()
    reader.prepare()
    parser.resume(start)
    body = reader.read()
    settings = parser.base_uri, setters.decimal_formats, setters.keeps_namespaces, setters.output
    return Prolog(reader.functions, reader.globals, *settings), body


class _Declarations:
    def __init__(self, parser: Builder, setters: Setters) -> None:
        self._parser, self._setters = parser, setters
        self.functions: dict[tuple[str, str, int], UserFunction] = {}
        self._definitions: dict[tuple[str, str, int], Definition] = {}
        #: The variables that are no `let`, by their names in `Frame.external`.
        self.globals: dict[str, Syntax] = {}
        self._shared: dict[str, Variable] = {}
        self._lets: list[syntax.Let] = []
        #: From skimming: the variables that each variable reads, and those that cannot be a `let`.
        self._reads: dict[str, set[str]] = {}
        self._read_early: set[str] = set()

    def read(self) -> Syntax:
        parser = self._parser
        self._lets, self.globals = [], {}
        readers: dict[str, Callable[[], None]] = {
            "function": self._function,
            "variable": self._variable,
            "context": self._context_item,
            "option": self._setters.option,
        }
        while parser.next_token.text == "declare" and parser.starts_declaration():
            parser.advance()
            is_annotated = read_annotations(parser, visibilities=1)
            word, parser.skimmed_variables = parser.advance(), set()
            if word.text in self._setters.readers:
                raise word.fails("this must come before the variables, functions and options")
            if word.text not in (("function", "variable") if is_annotated else readers):
                raise word.out_of_place("`function` or `variable`")
            readers[word.text]()
            parser.expect(";")
        body: Syntax = parser.expression()
        if self._lets:
            body = syntax.Flwor(tuple(self._lets), body, span=body.span, offset=body.offset)
        if _CONTEXT not in self._shared:
            return body
        self.globals = {
            name: value if name == f"#{_CONTEXT}" else self._in_context(value)
            for name, value in self.globals.items()
        }
        return self._in_context(body)

    def prepare(self) -> None:
        """Brings into scope what skimming found."""
        parser, pending = self._parser, self._read_early & self._reads.keys()
        while pending:
            name = pending.pop()
            self._shared[name] = Variable(f"$#{name}")
            pending |= (self._reads[name] & self._reads.keys()) - self._shared.keys()
        parser.scope = self._shared
        if _CONTEXT in self._shared:
            parser.focus = static_types.ONE_ITEM
        for function in self.functions.values():
            is_atomic = static_types.declared(function.signature.returns).is_atomic
            function.creates_nodes = parser.builds_nodes and not is_atomic
        parser.functions = self.functions

    def _in_context(self, node: Syntax) -> Syntax:
        if syntax.reads(node).isdisjoint(syntax.FOCUS):
            return node
        item = replace(self._shared[_CONTEXT], known=static_types.ONE_ITEM)
        return syntax.SimpleMap(item, node, span=node.span, offset=node.offset)

    def _function(self) -> None:
        parser, written = self._parser, self._parser.advance()
        name = parser.qname(written, parser.function_namespace)
        if not name.uri or name.uri in RESERVED_NAMESPACES or written.text in RESERVED_NAMES:
            local = truncate(name.local_name)
            raise written.fails(f"a function needs a namespace of its own, as in local:{local}")
        slots, signature, body = read_function(parser)
        key = name.uri, name.local_name, len(slots)
        self._definitions[key] = Definition(slots, body)
        if parser.is_skimming:
            if key in self.functions:
                raise written.fails("this function is declared twice")
            define = partial(self._definitions.__getitem__, key)
            self.functions[key] = UserFunction(name, signature, define)
            self._read_early |= parser.skimmed_variables

    def _variable(self) -> None:
        parser, dollar = self._parser, self._parser.next_token
        name = parser.variable_name()
        wanted = read_sequence_type(parser) if parser.accept("as") else ANYTHING
        outer = parser.scope
        parser.scope = {key: variable for key, variable in outer.items() if key != name}
        is_external, value = self._initializer()
        parser.scope, shown = outer, f"${truncate(split_name(name)[1])}"
        given = parser.static.variables
        if name in given and not is_external and "" not in given:  # "" stands for any name
            raise dollar.fails(f"{shown} is given a value, so it must be declared `external`")
        if name in given and is_external:
            value = converted(Variable(f"${name}", span=(dollar.start, dollar.end)), wanted, shown)
        elif value is None:
            return  # to use it is then an error
        elif wanted != ANYTHING:
            value = syntax.Treat(value, wanted, span=value.span, offset=value.span[0])
        self._define(dollar, name, value)

    def _context_item(self) -> None:
        parser, place = self._parser, self._parser.expect("item")
        wanted = read_sequence_type(parser) if parser.accept("as") else _ONE_ITEM
        if (wanted.least, wanted.most) != (1, 1):
            raise parser.token.fails("the context item is one item")
        is_external, value = self._initializer()
        if is_external:
            given = syntax.ContextItem()
            slots = tuple([next(parser.slots) for _ in ERROR_VARIABLES])
            value = Try(given, (Catch(((None, None),), slots, value),)) if value else given
        assert value
        self._read_early.add(_CONTEXT)
        self._define(place, _CONTEXT, parser.node(syntax.Treat, place, value, wanted))

    def _initializer(self) -> tuple[bool, Syntax | None]:
        parser = self._parser
        if (is_external := parser.accept("external")) and parser.next_token.text != ":=":
            return True, None
        parser.expect(":=")
        return is_external, parser.single()

    def _define(self, place: Token, name: str, value: Syntax) -> None:
        parser = self._parser
        if parser.is_skimming:
            if name in self._reads:
                raise place.fails("this is declared twice")
            self._read_early |= parser.skimmed_variables - self._reads.keys()
            self._reads[name] = parser.skimmed_variables
        elif name in self._shared:
            self.globals[f"#{name}"] = value
        else:
            self._lets.append(syntax.Let(parser.declare(name, value.type), value))
