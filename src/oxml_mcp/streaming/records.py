"""Finds the records of a query: the elements whose content it looks at, and which cannot be split.

Nodes are followed through the expression as routes. A route is a path from the document node that
selects at least those nodes, and that tests only names and attributes. So the start tags of the
open elements are enough to tell whether one of them is a record.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import dropwhile
from typing import TypeAlias
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import words
from oxml_mcp.document.nodes import Attribute, Namespace
from oxml_mcp.xpath import Function, syntax
from oxml_mcp.xpath.syntax import ANY_DEPTH, ANY_NODE, Step, Syntax
from oxml_mcp.xpath.values.items import Item, Items

Route: TypeAlias = tuple[Step, ...]
Routes: TypeAlias = frozenset[Route]

DOCUMENT: Routes = frozenset([()])
NO_NODES: Routes = frozenset()

_INTO_CONTENT = ("child", "descendant", "descendant-or-self")
DOWNWARD_AXES = (*_INTO_CONTENT, "self", "attribute", "namespace")
_MOST_ROUTES = 32
_NEED_ONLY_START_TAGS = words(
    "count exists empty not boolean name local-name namespace-uri node-name nilled lang base-uri "
    "document-uri in-scope-prefixes root"
)
_NEED_THE_DOCUMENT = words("id idref element-with-id path")


def _new_nodes(nodes: Items, repeated: Items) -> Items:
    def is_repeated(node: Item) -> bool:
        element = node.owner if isinstance(node, Attribute | Namespace) else node
        return isinstance(element, Element) and element in repeated

    # What a section repeats comes before all else in it.
    return list(dropwhile(is_repeated, nodes)) if repeated else nodes


#: Drops the nodes that an earlier section gave. It marks a path that may cross sections.
NEW_NODES = Function("new-nodes(item()*, item()*) as item()*", _new_nodes, picks="in order")


class Unstreamable(Exception):
    """The expression cannot be evaluated on one document, or one section, at a time."""


class Records:
    def __init__(self) -> None:
        self.routes: set[Route] = set()
        self._variables: dict[syntax.Slot, Routes] = {}

    @property
    def include_the_document(self) -> bool:
        return any(all(map(_may_stay, route)) for route in self.routes)

    def outermost(self) -> list[Route]:
        return [
            route
            for route in self.routes
            if not any(route[:length] in self.routes for length in range(len(route)))
        ]

    def hold(self, routes: Routes) -> Routes:
        self.routes.update(route for route in routes if not _is_leaf(route))
        return routes

    def hold_merged(self, node: Syntax, focus: Routes, scope: Syntax) -> Routes:
        """For the result of a `/`. `scope` is all that its nodes may come from."""
        routes = self.nodes(node, focus)
        if not routes or _reads_documents(scope):  # any section may reach another document's nodes
            raise Unstreamable
        self._hold_together(routes)
        return routes

    def _hold_together(self, routes: Routes) -> None:
        """For nodes that may be reached from several others, and must be found only once."""
        for route in routes:
            self.hold(_parents(route) if _is_leaf(route) else frozenset([route]))

    def content(self, node: Syntax, focus: Routes) -> Routes:
        """As `nodes`, where their content is used."""
        return self.hold(self.nodes(node, focus))

    def nodes(self, node: Syntax, focus: Routes) -> Routes:
        """The nodes that may be in the value. Holds what it takes to find them."""
        match node:
            case syntax.ContextItem():
                return focus
            case syntax.Root():
                return DOCUMENT
            case syntax.Variable():
                return self._variables.get(node.slot, NO_NODES)
            case syntax.Path():
                return self._steps(self.nodes(node.source, focus), node.steps, crosses=False)
            case syntax.Filter():
                return self._filtered(self.nodes(node.source, focus), node.predicates)
            case syntax.Slash() | syntax.SimpleMap():
                return self.nodes(node.right, self.nodes(node.left, focus))
            case syntax.Concatenation() | syntax.SetOperation():
                return self._joined(self.nodes(operand, focus) for operand in node.operands)
            case syntax.Logic() | syntax.Where():
                self._joined(self.nodes(operand, focus) for operand in node.children())
            case syntax.If():
                self.nodes(node.condition, focus)
                return self.nodes(node.then, focus) | self.nodes(node.otherwise, focus)
            case syntax.For() | syntax.Quantified():
                self._variables[node.slot] = self.nodes(node.source, focus)
                if isinstance(node, syntax.Quantified):
                    self.nodes(node.test, focus)
            case syntax.Let():
                self._variables[node.slot] = self.nodes(node.value, focus)
            case syntax.Flwor():
                for clause in node.clauses:
                    self.nodes(clause, focus)
                return self.nodes(node.result, focus)
            case syntax.Call():
                return self._call(node, focus)
            case _:
                if isinstance(node, syntax.InlineFunction | syntax.FunctionReference):
                    self.function_item(node)
                used = self._joined(self.content(child, focus) for child in node.children())
                return NO_NODES if node.type.is_atomic else used
        return NO_NODES

    def _call(self, call: syntax.Call, focus: Routes) -> Routes:
        if call.function is NEW_NODES:
            return self._crossing(call.arguments[0])
        name = call.function.name
        _refuse_other_documents(name, len(call.arguments))
        if name in _NEED_THE_DOCUMENT or call.function.given == "item":
            self.hold(DOCUMENT)
        follow = self.nodes if name in _NEED_ONLY_START_TAGS else self.content
        used = self._joined(follow(argument, focus) for argument in call.arguments)
        if name == "root":
            return DOCUMENT
        return NO_NODES if call.type.is_atomic or name in ("doc", "collection") else used

    def function_item(self, function: Syntax) -> None:
        """Its arguments are held where it is called, which is enough unless it looks upwards."""
        for node in function.walk():
            if isinstance(node, syntax.FunctionReference):
                _refuse_other_documents(node.function.name, node.arity)
            elif isinstance(node, syntax.Call):
                _refuse_other_documents(node.function.name, len(node.arguments))
            named = (
                node.function if isinstance(node, syntax.Call | syntax.FunctionReference) else None
            )
            if (
                isinstance(node, syntax.Root)
                or (isinstance(node, Step) and node.axis not in DOWNWARD_AXES)
                or (named and (named.name == "root" or named.name in _NEED_THE_DOCUMENT))
                or (isinstance(node, syntax.FunctionReference) and node.inputs)
            ):
                self.hold(DOCUMENT)

    def _crossing(self, node: Syntax) -> Routes:
        """For a path from the document node, each section of which gives its own part."""
        match node:
            case syntax.Path():
                return self._steps(self._crossing(node.source), node.steps, crosses=True)
            case syntax.Filter():
                return self._filtered(self._crossing(node.source), node.predicates)
            case syntax.SetOperation():
                return self._joined(map(self._crossing, node.operands))
            case syntax.Slash():
                left = self._crossing(node.left)
                self._hold_together(left)
                return self.hold_merged(node.right, left, node.right)
        return DOCUMENT

    def _steps(self, routes: Routes, steps: Sequence[Step], *, crosses: bool) -> Routes:
        for step in steps:
            is_positional = any(map(syntax.is_positional, step.predicates))
            if step.axis in _INTO_CONTENT and (is_positional or not crosses):
                self.hold(routes)
            routes = self._joined(self._step(route, step) for route in routes)
            routes = self._filtered(routes, step.predicates)
            if crosses and step.axis not in DOWNWARD_AXES:
                self._hold_together(routes)
        return routes

    def _step(self, route: Route, step: Step) -> Routes:
        if step.axis in DOWNWARD_AXES:
            return _extended([route], step.axis, step.test)
        if step.axis == "parent":
            return _extended(_parents(route), "self", step.test)
        if step.axis.endswith("-sibling"):
            return _extended(self.hold(_parents(route)), "child", step.test)
        if step.axis in ("following", "preceding"):
            self.hold(DOCUMENT)
        anywhere = _extended([(ANY_DEPTH,)], "self", step.test)
        return anywhere | {route} if step.axis == "ancestor-or-self" else anywhere

    def _filtered(self, routes: Routes, predicates: Sequence[Syntax]) -> Routes:
        for predicate in predicates:
            earlier, self.routes = self.routes, set()
            self.nodes(predicate, routes)
            is_local = syntax.reads(predicate) <= syntax.FOCUS and not _reads_documents(predicate)
            if is_local and not self.routes and not syntax.is_positional(predicate):
                routes = frozenset(_narrowed(route, predicate) for route in routes)
            self.routes |= earlier
        return routes

    def _joined(self, parts: Iterable[Routes]) -> Routes:
        routes = NO_NODES.union(*parts)
        return routes if len(routes) <= _MOST_ROUTES else self.hold(DOCUMENT)


def _extended(routes: Iterable[Route], axis: str, test: syntax.NodeTest) -> Routes:
    steps = () if (axis, test) == ("self", ANY_NODE) else (Step(axis, test),)
    return frozenset((*route, *steps) for route in routes)


def _narrowed(route: Route, predicate: Syntax) -> Route:
    if not route:
        return route
    return (*route[:-1], replace(route[-1], predicates=(*route[-1].predicates, predicate)))


def _parents(route: Route) -> Routes:
    if not route:
        return NO_NODES
    before, axis = route[:-1], route[-1].axis
    outside = _parents(before) if axis in ("self", "descendant-or-self") else NO_NODES
    if axis == "self":
        return outside
    return outside | {(*before, ANY_DEPTH) if axis.startswith("descendant") else before}


def _is_leaf(route: Route) -> bool:
    return any(
        step.axis in ("attribute", "namespace") or step.test.kind not in ("node", "element")
        for step in route
    )


def _may_stay(step: Step) -> bool:
    return step.axis in ("self", "descendant-or-self") and step.test == ANY_NODE


def _reads_documents(node: Syntax) -> bool:
    names = (each.function.name for each in node.walk() if isinstance(each, syntax.Call))
    return not {"doc", "doc-available", "collection"}.isdisjoint(names)


def _refuse_other_documents(name: str, arity: int) -> None:
    """These depend on all the documents of the context together."""
    if name in ("generate-id", "function-lookup") or (name, arity) == ("collection", 0):
        raise Unstreamable
