"""What a query assumes about a document: that its steps and its literals occur there."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from oxml_mcp.document.nodes import XINCLUDE_NAMESPACE
from oxml_mcp.lazy import Record, regex
from oxml_mcp.query.hints.routes import ANYWHERE, ROOT, Route
from oxml_mcp.xpath import NameUse, XPath, syntax
from oxml_mcp.xpath.constructors import AttributeConstructor, ElementConstructor
from oxml_mcp.xpath.syntax import Syntax
from oxml_mcp.xpath.vocabulary import Name

_DOCUMENT_FUNCTIONS = {"doc", "collection", "root"}
_NODE_BUILDERS = {"parse-xml", "parse-xml-fragment", "json-to-xml", "analyze-string"}
_SUBSEQUENCES = {"reverse", "head", "tail", "subsequence", "sort", "outermost", "innermost"}
_NEGATIONS = {"not", "empty"}
#: What each does to a text that is then compared.
TEXT_FUNCTIONS: Mapping[str, Callable[[str], str]] = {
    "string": str,
    "data": str,
    "normalize-space": lambda text: " ".join(text.split()),
    "lower-case": str.lower,
    "upper-case": str.upper,
}
_DATE = regex(r"\d{4}-\d\d(?:-\d\d(?:[T ]\d\d:.*)?)?")
_SUBSTRING_TESTS = {"contains", "starts-with", "ends-with"}
#: These do not read the text of their argument.
_STRUCTURAL = {"count", "exists", "boolean", "name", "local-name", "namespace-uri", *_NEGATIONS}
#: These give nothing, 0, false or "" when their argument is empty.
_BLANK_IF_EMPTY = {"count", "exists", "boolean", "sum", "avg", "min", "max", "distinct-values"}
_BLANK_IF_EMPTY |= {"oxml:versions", "string", "string-join", "normalize-space", *_SUBSEQUENCES}


class Role(NamedTuple):
    """How a part of an expression bears on the result."""

    #: The result is blank unless this part matches, so any other result proves that it did.
    is_required: bool = False
    is_negated: bool = False

    @property
    def optional(self) -> Role:
        return Role(False, self.is_negated)


class ExpectedName(Record, eq=False):
    #: None for the main expression.
    column: str | None
    use: NameUse
    name: Name
    #: None where the step starts from nodes that cannot be traced.
    route: Route | None
    role: Role
    #: Whether the step goes down from `route.previous`, so that it can be given another way there.
    is_downward: bool = False


class ExpectedValue(Record, eq=False):
    column: str | None
    #: `=`, or the name of a function such as `contains`.
    test: str
    route: Route
    operand_span: tuple[int, int]
    literal: str
    literal_span: tuple[int, int]
    role: Role
    #: The TEXT_FUNCTIONS around the route's nodes, the innermost first.
    functions: tuple[str, ...] = ()


class ExpectedDate(Record, eq=False):
    """`=` or `!=` with a literal date, which compares the texts."""

    column: str | None
    route: Route
    operand_span: tuple[int, int]
    literal: str
    comparison_span: tuple[int, int]
    is_inequality: bool


class AbsolutePath(Record, eq=False):
    """A path from the root, in a column or a predicate that does not otherwise use its node."""

    column: str | None
    span: tuple[int, int]
    #: The nodes at which it is evaluated.
    focus: Route
    #: The path from those nodes that may have been meant, and where that begins in the source.
    relative: Route
    relative_start: int


class Expectations:
    """Worked out once, when the query is compiled."""

    def __init__(self, xpath: XPath, columns: Mapping[str, XPath], start: Route = ROOT) -> None:
        self.names: list[ExpectedName] = []
        self.values: list[ExpectedValue] = []
        self.dates: list[ExpectedDate] = []
        self.absolute_paths: list[AbsolutePath] = []
        self.reads_context_collection = False
        #: The route of each argument of a TEXT_FUNCTIONS call, and the calls around it, by span.
        self._texts: dict[tuple[int, int], tuple[Route, tuple[str, ...]]] = {}
        self.routes: list[Route] = []
        #: The routes whose text is used.
        self.read: list[Route] = []
        self.functions: set[str] = set()
        matches = self._add(None, xpath, start, Role(is_required=True))
        results = [self._add(name, column, matches, Role()) for name, column in columns.items()]
        self.read += filter(None, results or [matches])
        roles = [each.role for each in self.names] + [each.role for each in self.values]
        #: Whether a result that is not blank proves them all.
        self.are_required = not (self.dates or self.absolute_paths) and all(
            role.is_required for role in roles
        )
        tree = xpath.tree
        is_test = tree.type.kind == "boolean" and not tree.type.many and not columns
        is_on_context = not syntax.reads(tree).isdisjoint(syntax.FOCUS)
        #: The span of a query that asks yes or no about its documents.
        self.test = tree.span if is_test and is_on_context else None
        self.names_xinclude = any(each.name.uri == XINCLUDE_NAMESPACE for each in self.names)

    def _add(
        self, column: str | None, xpath: XPath, focus: Route | None, role: Role
    ) -> Route | None:
        self._column, self._texts = column, {}
        self._variables: dict[object, Route | None] = {}
        self._uses = sorted(xpath.names, key=lambda use: use.start)
        self._source = xpath.source
        result = (self._visit if column is None else self._at_each)(xpath.tree, focus, role)
        # A name in nodes that the expression builds need not be in the document.
        if self.functions.isdisjoint(_NODE_BUILDERS):
            built = _constructed_names(xpath)
            uses = (use for use in self._uses if built.isdisjoint((use.local, None)))
            self.names += (ExpectedName(column, use, _name(use), None, Role()) for use in uses)
        return result

    def _visit(self, node: Syntax, focus: Route | None, role: Role) -> Route | None:
        """The route of the node's result, if that is nodes of a document."""
        match node:
            case syntax.ContextItem():
                return focus
            case syntax.Root():
                return focus and ROOT
            case syntax.Variable(slot):
                return self._variables.get(slot)
            case syntax.Path(source, steps):
                route = self._visit(source, focus, role)
                for step in steps:
                    route = self._step(step, route, role)
                    for predicate in step.predicates:
                        self._at_each(predicate, route, role)
                return route
            case syntax.Filter(source, predicates):
                route = self._visit(source, focus, role)
                for predicate in predicates:
                    self._at_each(predicate, route, role)
                return route
            case syntax.Slash(left, right) | syntax.SimpleMap(left, right):
                return self._at_each(right, self._visit(left, focus, role), role.optional)
            case syntax.Logic(symbol, operands):
                for operand in operands:
                    self._visit(operand, focus, role if symbol == "and" else role.optional)
            case syntax.Comparison(test, left, right) | syntax.ValueComparison(test, left, right):
                if isinstance(left, syntax.Literal):
                    left, right = right, left
                route = self._compare(test, left, right, focus, role)
                literal = str(right.value) if isinstance(right, syntax.Literal) else ""
                if route and test in ("=", "!=") and _DATE.fullmatch(literal):
                    self.dates.append(
                        ExpectedDate(
                            self._column, route, left.span, literal, node.span, test != "="
                        )
                    )
            case syntax.Call():
                return self._call(node, focus, role)
            case syntax.Flwor(clauses, result):
                for clause in clauses:
                    self._clause(clause, focus, role)
                return self._visit(result, focus, role.optional)
            case syntax.Quantified(_, slot, source, test):
                self._variables[slot] = self._visit(source, focus, role.optional)
                self._visit(test, focus, role.optional)
            case syntax.SetOperation() | syntax.Concatenation():
                routes = [self._read(each, focus, role.optional) for each in node.children()]
                return ANYWHERE if all(routes) else None
            case _:
                for child in node.children():
                    self._read(child, focus, role.optional)
        return None

    def _at_each(self, node: Syntax, focus: Route | None, role: Role) -> Route | None:
        """For an expression that is evaluated at each node of `focus`."""
        if focus and focus is not ROOT and syntax.reads(node) & syntax.FOCUS == {syntax.ROOT}:
            for path in node.walk():
                if isinstance(path, syntax.Path) and isinstance(path.source, syntax.Root):
                    self._note_absolute(path, focus)
                    break
        return self._visit(node, focus, role)

    def _note_absolute(self, path: syntax.Path, focus: Route) -> None:
        steps, start = path.steps, path.source.span[0]
        names = [None if step.predicates else step.test.name for step in steps[:-1]]
        if focus.name and focus.name in names:  # as `/r/i/a` is `a` for the rows `//i`
            last = names.index(focus.name)
            slash = self._source.find("/", steps[last].span[1])
            steps, start = steps[last + 1 :], slash + (steps[last + 1] != syntax.ANY_DEPTH)
        elif steps[0] != syntax.ANY_DEPTH:
            return
        route: Route | None = focus
        for step in steps:
            route = route and _route(step, route)
        if route:
            self.absolute_paths.append(AbsolutePath(self._column, path.span, focus, route, start))

    def _read(self, node: Syntax, focus: Route | None, role: Role) -> Route | None:
        if route := self._visit(node, focus, role):
            self.read.append(route)
        return route

    def _step(self, step: syntax.Step, start: Route | None, role: Role) -> Route | None:
        if start is None:
            return None
        route = _route(step, start)
        if route:
            self.routes.append(route)
        use = next((use for use in self._uses if step.span[0] <= use.start < step.span[1]), None)
        if route and use and step.test.name and route.name == step.test.name:
            self._uses.remove(use)
            is_downward = step.axis in ("child", "descendant", "attribute")
            self.names.append(ExpectedName(self._column, use, _name(use), route, role, is_downward))
        return route

    def _compare(
        self, test: str, operand: Syntax, other: Syntax, focus: Route | None, role: Role
    ) -> Route | None:
        """Gives the operand's route."""
        literal = other.value if isinstance(other, syntax.Literal) else None
        # `count(a) = 0` and `a != 1` can hold for an empty operand, in some version.
        needs_a_node = isinstance(operand, syntax.Path) and test != "!=" and bool(literal)
        nodes = self._read(operand, focus, role if needs_a_node else role.optional)
        route, functions = self._texts.get(operand.span, (nodes, ()))
        self._read(other, focus, role.optional)
        if not route or test not in ("=", "!=", *_SUBSTRING_TESTS):
            return nodes
        if test == "!=" or isinstance(other, syntax.Concatenation):
            role = role.optional
        for each in other.operands if isinstance(other, syntax.Concatenation) else [other]:
            if isinstance(each, syntax.Literal) and isinstance(each.value, str):
                self.values.append(
                    ExpectedValue(
                        self._column,
                        test.lstrip("!"),
                        route,
                        operand.span,
                        each.value,
                        each.span,
                        role,
                        functions,
                    )
                )
        return nodes

    def _call(self, call: syntax.Call, focus: Route | None, role: Role) -> Route | None:
        name, arguments = call.function.name, call.arguments
        self.functions.add(name)
        if name in _SUBSTRING_TESTS and len(arguments) == 2:
            self._compare(name, arguments[0], arguments[1], focus, role)
            return None
        if name in _NEGATIONS:
            role = Role(False, not role.is_negated)
        visit = self._visit if name in _STRUCTURAL or name in _SUBSEQUENCES else self._read
        first_role = role if name in _BLANK_IF_EMPTY else role.optional
        first = visit(arguments[0], focus, first_role) if arguments else None
        for argument in arguments[1:]:
            if isinstance(argument, syntax.InlineFunction) and name == "sort":
                self._variables.update(dict.fromkeys(argument.slots, first))
            self._read(argument, focus, role.optional)
        if name in TEXT_FUNCTIONS and arguments:
            route, inner = self._texts.get(arguments[0].span, (first, ()))
            if route:
                self._texts[call.span] = route, (*inner, name)
        self.reads_context_collection |= name == "collection" and not arguments
        if name in _DOCUMENT_FUNCTIONS:
            return ROOT if first or name != "root" else None
        return first if name in _SUBSEQUENCES else None

    def _clause(self, clause: syntax.Clause, focus: Route | None, role: Role) -> None:
        match clause:
            case syntax.For(slot, source, _, allows_empty):
                role = role.optional if allows_empty else role
                self._variables[slot] = self._visit(source, focus, role)
            case syntax.Let(slot, value):
                self._variables[slot] = self._visit(value, focus, role.optional)
            case syntax.Where(condition):
                self._visit(condition, focus, role)
            case _:
                self._visit(clause, focus, role.optional)


def _constructed_names(xpath: XPath) -> set[str | None]:
    """Their local parts. None stands for a name that is computed."""
    trees = (xpath.tree, *xpath.prolog.trees) if xpath.builds_nodes else ()
    return {
        getattr(node.name, "local_name", None)
        for tree in trees
        for node in tree.walk()
        if isinstance(node, ElementConstructor | AttributeConstructor)
    }


def _route(step: syntax.Step, start: Route) -> Route | None:
    axis, test = step.axis, step.test
    if axis == "attribute":
        return Route(start, axis, test.name)
    if test.kind == "text" and axis == "child":
        return Route(start, "text")
    if test.kind not in ("element", "node"):
        return None
    if axis == "self" and not test.name:
        return start
    if axis == "parent" and not test.name and start.axis in ("child", "attribute", "text"):
        return start.previous
    if axis == "child" and start.axis == "descendant-or-self" and not start.name:
        return Route(start.previous, "descendant", test.name)  # `//name`, in one quick search
    if axis in ("child", "descendant", "descendant-or-self"):
        return Route(start, axis, test.name)
    return Route(ROOT, "descendant-or-self", test.name)


def _name(use: NameUse) -> Name:
    return Name(use.uri, use.local, use.is_attribute)
