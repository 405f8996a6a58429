"""A compiled expression: text is parsed to a syntax tree, optimised, and compiled to closures."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from decimal import getcontext, setcontext
from functools import cached_property, partial
from typing import Any

from oxml_mcp.document.characters import FORBIDDEN, NCNAME
from oxml_mcp.document.nodes import XML_NAMESPACE, Node, string_value
from oxml_mcp.errors import ArgumentError, ExpressionError, LimitError, truncate
from oxml_mcp.limits import format_size, utf8_size
from oxml_mcp.remedies import Remedy
from oxml_mcp.xpath import dialects, hints
from oxml_mcp.xpath.built_names import with_built_names
from oxml_mcp.xpath.client import environment_of, expression_error, new_compiler
from oxml_mcp.xpath.compiler import Compiler
from oxml_mcp.xpath.compiler.base import Form
from oxml_mcp.xpath.context import DynamicContext, Environment, Evaluate, Frame
from oxml_mcp.xpath.declarations import Globals, Prolog
from oxml_mcp.xpath.faults import FAILURES
from oxml_mcp.xpath.functions.documents import READERS
from oxml_mcp.xpath.functions.registry import find_function
from oxml_mcp.xpath.optimizer import optimize
from oxml_mcp.xpath.optimizer.fresh import with_fresh_calls
from oxml_mcp.xpath.parsing.builder import DOCUMENTS
from oxml_mcp.xpath.parsing.grammar import Grammar
from oxml_mcp.xpath.recursion import too_recursive
from oxml_mcp.xpath.static_context import VERSIONS, StaticContext, too_deep
from oxml_mcp.xpath.syntax import Call, FunctionReference, Syntax
from oxml_mcp.xpath.values.arithmetic import EXACT
from oxml_mcp.xpath.values.items import NODES, Array, FunctionItem, Item, Items, Map
from oxml_mcp.xpath.version_names import with_versions

_DIALECTS = {"auto": dialects.AUTO_31, "1.0": dialects.XPATH_1}
_DEFAULT = StaticContext()


class XPath:
    """Keeps nothing of a document, so it can be cached. Without `fast`, it runs as written."""

    def __init__(self, source: str, static: StaticContext = _DEFAULT, *, fast: bool = True) -> None:
        _check(source, static)
        self.source, self.static, self._fast = source, static, fast
        parser, self.tree = self._parse(over_many=False)
        #: Every name test without a wildcard.
        self.names = parser.names
        self.prolog, self.builds_nodes = parser.prolog, parser.builds_nodes
        self.is_serialized = self._serializes(self.prolog)
        #: What constructors make the default namespace around a step, where that differs.
        self.constructor_namespaces = frozenset(parser.constructor_uris.values())
        self.version, dialect = static.version, parser.dialect
        if static.version == "auto":
            later = "xquery" if parser.is_xquery else "3.1+flwor" if parser.uses_flwor else "3.1"
            self.version = "1.0" if parser.is_xpath1 else later
            dialect = dialects.AUTO_1 if parser.is_xpath1 else dialect
        self._environment = _environment(parser, dialect)
        #: As it was parsed. `tree` may be a part of it.
        self.whole_tree = self.tree
        self._closures: dict[tuple[Form, str, bool], Evaluate[Any]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return XPath, (self.source, self.static)

    def with_tree(self, tree: Syntax) -> XPath:
        """A part or a rewriting of this expression, for one document or one item at a time."""
        other = object.__new__(XPath)  # copy() would parse again, as unpickling does
        vars(other).update(vars(self), tree=tree, _closures={})
        vars(other).pop("reads_documents", None)
        return other

    @cached_property
    def reads_documents(self) -> bool:
        """Whether it may call doc(), collection() or another function that reads a file."""
        nodes = (node for tree in (self.tree, *self.prolog.trees) for node in tree.walk())
        calls = (each for each in nodes if isinstance(each, Call | FunctionReference))
        return any(call.function.name in (*READERS, "function-lookup") for call in calls)

    def evaluate(
        self,
        context: DynamicContext,
        item: Item = None,
        variables: Mapping[str, Items] | None = None,
    ) -> Items:
        """The result, which the caller must not change. `variables` replace the context's."""
        items: Items = self._run("items", context, item, variables)
        if context.taken_notes is not None:

            def rerun(tree: Syntax, trial: DynamicContext) -> Items:
                expression = trial.memo.get(XPath) or trial.memo.setdefault(
                    XPath, self.with_tree(tree)
                )
                return expression._run("items", trial, item, variables)  # type: ignore[no-any-return]

            hints.explain(
                self.source, self.whole_tree, self._tree(context, item), items, context, rerun
            )
        return items

    def test(
        self,
        context: DynamicContext,
        item: Item = None,
        variables: Mapping[str, Items] | None = None,
    ) -> bool:
        """The effective boolean value."""
        return self._run("boolean", context, item, variables)  # type: ignore[no-any-return]

    def string(
        self,
        context: DynamicContext,
        item: Item = None,
        variables: Mapping[str, Items] | None = None,
    ) -> str:
        """As XSLT's value-of: under 1.0 the first item, and else all with spaces between."""
        items = self._run("items", context, item, variables)
        return " ".join(map(self.to_text, items[:1] if self.version == "1.0" else items))

    def to_text(self, item: Item, node_json: Callable[[Node], str] | None = None) -> str:
        """A map or an array becomes JSON, with `node_json` or else the text of each node in it."""
        if type(item) in NODES:
            return string_value(item)
        if isinstance(item, str | FunctionItem):
            return str(item)
        if not isinstance(item, Map | Array):
            return self._environment.dialect.format_atomic(item)
        from oxml_mcp.xpath.functions.json_writing import JsonWriter  # slow to import

        try:
            frame = Frame(DynamicContext(), self._environment, {}, {})
            return JsonWriter(frame, node_json).write([item])
        except FAILURES as error:
            raise self._error(error) from None

    def _run(
        self, form: Form, context: DynamicContext, item: Item, variables: Mapping[str, Items] | None
    ) -> Any:
        mode = "each"
        bound: dict[int, Items] = {}
        if item is None:
            mode = "once"
            if len(context.documents) == 1:
                item = context.documents[0].top
            elif context.documents:
                mode = "many"
                bound[DOCUMENTS] = context.in_document_order(each.top for each in context.documents)
                item = bound[DOCUMENTS][0]
        external = context.variables if variables is None else variables
        key, outer = (form, mode, context.typed_value is None), getcontext()
        setcontext(EXACT)
        try:
            evaluate = self._closures.get(key) or self._compile(*key)
            return evaluate(item, Frame(context, self._environment, external, bound))
        except RecursionError:
            raise too_recursive(self._environment.limits) from None
        except FAILURES as error:
            raise self._error(error) from None
        finally:
            setcontext(outer)

    def _tree(self, context: DynamicContext, item: Item) -> Syntax:
        is_over_many = item is None and len(context.documents) > 1 and self.tree is self.whole_tree
        return self._over_many[1] if is_over_many else self.tree

    @cached_property
    def _over_many(self) -> tuple[Prolog, Syntax]:
        parser, tree = self._parse(over_many=True)
        return parser.prolog, tree

    def _compile(self, form: Form, mode: str, is_untyped: bool) -> Evaluate[Any]:
        is_over_many = mode == "many" and self.tree is self.whole_tree
        prolog, tree = self._over_many if is_over_many else (self.prolog, self.tree)
        # The fast paths take a node's value for its text, and after validation it has a type.
        is_fast = self._fast and is_untyped
        compiler = new_compiler(self._environment) if is_fast else Compiler(self._environment)

        def compiled(tree: Syntax, form: Form) -> Evaluate[Any]:
            tree = with_fresh_calls(tree) if self.builds_nodes else tree
            tree = optimize(tree, is_repeated=mode == "each") if self._fast else tree
            return compiler.compile(tree, form)

        try:
            evaluate = compiled(tree, form)
            if values := {name: compiled(v, "items") for name, v in prolog.variables.items()}:
                evaluate = _with_globals(evaluate, values)
        except RecursionError:
            raise too_deep() from None
        self._closures[form, mode, is_untyped] = evaluate
        return evaluate

    def _parse(self, *, over_many: bool) -> tuple[Grammar, Syntax]:
        dialect = _DIALECTS.get(self.static.version, dialects.XPATH_31)
        try:
            parser = Grammar(self.source, self.static, dialect, find_function, over_many=over_many)
            tree = parser.read()
            if dialect.is_auto:
                tree = _with_auto_rewrites(parser, tree, has_context=True)
                parser.prolog = parser.prolog.rewritten(partial(_with_auto_rewrites, parser))
        except RecursionError:
            raise too_deep() from None
        except FAILURES as error:
            raise self._error(error) from None
        if self._serializes(parser.prolog):
            from oxml_mcp.xpath.functions.serializing import serializer

            tree = Call(serializer(parser.prolog.output), (tree,), offset=tree.span[0])
        return parser, tree

    def _serializes(self, prolog: Prolog) -> bool:
        return bool(prolog.output) if self.static.serializes is None else self.static.serializes

    def _error(self, error: Exception) -> ExpressionError:
        return expression_error(error, self.source)


def _with_auto_rewrites(parser: Grammar, tree: Syntax, *, has_context: bool = False) -> Syntax:
    """The rewritings of "auto"."""
    if parser.builds_nodes and parser.constructor_uris:
        tree = with_built_names(tree, parser.constructor_uris, has_context=has_context)
    return with_versions(tree)


def _environment(parser: Grammar, dialect: dialects.Dialect) -> Environment:
    static, prolog = parser.static, parser.prolog
    if parser.is_xquery:
        static = replace(
            static,
            namespaces=parser.namespaces,
            base_uri=prolog.base_uri,
            decimal_formats=prolog.decimal_formats,
        )
    return environment_of(
        static,
        dialect,
        find=lambda uri, local, arity, _: prolog.functions.get((uri, local, arity)),
        keeps_namespaces=prolog.keeps_namespaces,
        source=parser.source,
    )


def _with_globals(body: Evaluate[Any], values: Mapping[str, Evaluate[Items]]) -> Evaluate[Any]:
    def evaluate(item: Item, frame: Frame) -> Any:
        def compute(name: str) -> Items:
            if name not in values:
                return frame.external[name]
            return values[name](item, inner.with_variables(dict(frame.variables)))

        inner = replace(frame, external=Globals(compute), variables=dict(frame.variables))
        return body(item, inner)

    return evaluate


def _check(source: str, static: StaticContext) -> None:
    if static.version not in VERSIONS:
        raise ArgumentError(f"The XPath version must be one of: {', '.join(VERSIONS)}.")
    if (size := utf8_size(source)) > static.expression_bytes:
        raise LimitError(
            f"The XPath expression is {size:,} bytes, over the limit of "
            f"{format_size(static.expression_bytes)}. Split it into shorter queries."
        )
    if forbidden := FORBIDDEN.search(source):
        cause = f"U+{ord(forbidden[0]):04X} is not an XML character. Remove it."
        raise ExpressionError(cause, source, forbidden.start())
    for prefix, uri in static.namespaces.items():
        if prefix and not NCNAME.fullmatch(prefix):
            problem = "is not a prefix. Each key is a name without a colon, and its value a URI"
        elif prefix and not uri:
            problem = "has an empty URI. A name without a prefix matches no namespace"
        elif prefix == "xml" and uri != XML_NAMESPACE:
            problem = f"is always bound to {XML_NAMESPACE}. Use another prefix"
        elif FORBIDDEN.search(uri):
            problem = "has a URI with a character that XML forbids. Remove it"
        else:
            continue
        raise ArgumentError(f'"{truncate(prefix)}" {problem}.', Remedy("Correct {namespaces}."))
