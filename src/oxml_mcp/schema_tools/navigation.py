"""Moves through a schema as through the documents that it allows: by paths of element names."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from heapq import heappop, heappush
from itertools import count
from typing import Any, NamedTuple, TypeAlias

from oxml_mcp.document.nodes import join_name, split_name
from oxml_mcp.document.qnames import resolve_name
from oxml_mcp.errors import ArgumentError, format_list, truncate
from oxml_mcp.limits import UNLIMITED
from oxml_mcp.remedies import Remedy
from oxml_mcp.typed_json.descriptions import documentation
from oxml_mcp.typed_json.faults import suggestion
from oxml_mcp.typed_json.shapes import Shapes, expanded
from oxml_mcp.validation.particles import Term
from oxml_mcp.validation.xsd import Schema
from oxml_mcp.validation.xsd.names import XS

# A position, as in a violation's path, means nothing to a schema.
_STEP = re.compile(
    r"""/?(?P<mark>@?)(?:Q?\{(?P<uri>[^{}]*)\}|(?P<prefix>[^/:\[@]+):)?(?P<local>[^/:\[{@]+)
    (?:\[\d+\])?(?:\[@(?:xsi:)?type=(?P<quote>['"])(?P<type>[^'"]+)(?P=quote)\])?(?:/?\Z|(?=/))""",
    re.VERBOSE,
)
_TRY_SEARCH = Remedy("To search for a name, use {find}.")
_MOST_NAMES = 40
_MOST_RANKED_ROOTS = 100
_MOST_PARTIAL_ROUTES = 100_000  # a schema can have exponentially many paths


class Step(NamedTuple):
    #: `{uri}local`, after an `@` for an attribute.
    name: str
    declaration: Any
    #: The declared type, or one that xsi:type puts in its place.
    type: Any
    #: Where the content refers to a global element, that reference.
    reference: Any = None

    @property
    def is_attribute(self) -> bool:
        return self.name[0] == "@"

    @property
    def expanded_name(self) -> tuple[str, str]:
        return split_name(self.name.removeprefix("@"))

    def documentation(self, longest: int) -> str:
        """That of the declaration, or else of what it refers to, or else of its type."""
        components = self.reference, self.declaration, self.declaration.ref, self.type
        texts = (documentation(it, longest) for it in components if it is not None)
        return next(filter(None, texts), "")


@dataclass(eq=False)
class _Content:
    """What may be below a step. Steps of one type share it, which keeps the graph small."""

    #: Each step, with the type that its parent needs for it: its own, or a derived one.
    edges: list[tuple[Any, Step]]


Route: TypeAlias = tuple[Step, ...]
#: How much a route that ends in a step costs beyond its length. None if it may not end there.
Goal: TypeAlias = Callable[[Step], float | None]


def navigator_of(schema: Schema) -> Navigator:
    """Cached with the schema, since one question about it is mostly followed by more."""
    if Navigator not in schema.grammar.memo:
        schema.grammar.memo[Navigator] = Navigator(schema)
    navigator: Navigator = schema.grammar.memo[Navigator]
    return navigator


class Navigator:
    def __init__(self, schema: Schema) -> None:
        self.schema, self.grammar = schema, schema.grammar
        self.shapes = Shapes(schema.grammar)
        self.below = cache(self._below)
        self._content = cache(self._content_of)
        self._shared_content = cache(self._content_for)
        self.description = cache(_description)

    @cached_property
    def globals(self) -> list[Step]:
        """Every element that can be a document's root, in the order of the files."""
        names = (
            join_name(schema.target_namespace, element.get("name"))
            for schema in self.grammar.schemas
            if schema.source.part.is_reached
            for element in schema.root.iterfind(XS + "element")
        )
        found = (self.grammar.elements.get(name) for name in dict.fromkeys(names))
        return [Step(it.name, it, it.type) for it in found if it is not None and not it.abstract]

    @cached_property
    def roots(self) -> list[Step]:
        """The main schema's global elements. First come those that no content refers to, or if
        there are none, those that can hold the most.
        """
        own = [step for step in self.globals if step.declaration.schema.source.is_main]
        referenced = {
            resolve_name(element.get("ref"), schema.namespaces)
            for schema in self.grammar.schemas
            for element in schema.root.iterfind(f".//{XS}element[@ref]")
        }
        inner = {
            it: it.name in referenced or it.declaration.substitution_group
            for it in own or self.globals
        }
        outer = [step for step in inner if not inner[step]] or self._largest_first(
            self.outermost(inner)
        )
        return list(dict.fromkeys([*outer, *inner]))

    def _largest_first(self, steps: list[Step]) -> list[Step]:
        return sorted(steps[-_MOST_RANKED_ROOTS:], key=lambda it: -len(self.reachable(it, set())))

    def outermost(self, steps: Iterable[Step]) -> list[Step]:
        """The steps that cannot be reached from an earlier one."""
        reached: set[object] = set()
        declarations: set[object] = set()
        found = []
        for step in steps:
            if step.declaration not in declarations:
                found.append(step)
                declarations |= {it.declaration for it in self.reachable(step, reached)}
        return found

    @cached_property
    def named_types(self) -> list[Step]:
        """Stand-ins for the elements of each global type, such as the parts of an RPC message."""
        return [
            Step(split_name(name)[1], self.grammar.declaration_for(each), each)
            for name, each in self.grammar.maps.types.items()
            if each.schema in self.grammar.schemas and ".redefined-" not in name
        ]

    def _below(self, xsd_type: Any) -> list[Step]:
        shape = self.shapes.of_type(xsd_type)
        leaves = shape.model.leaves if shape.model else ()
        children = {step.name: step for leaf in leaves for step in steps_of(leaf)}.values()
        attributes = (Step(f"@{it.name}", it, it.type) for it in shape.attributes.values())
        return [*children, *attributes]

    def _content_of(self, step: Step) -> _Content:
        if step.is_attribute:
            return self._shared_content(None)
        is_declared = step.type is step.declaration.type
        derived = self.shapes.derived_types(step.declaration) if is_declared else ()
        return self._shared_content(step.type, *derived)

    def _content_for(self, own: Any, *derived: Any) -> _Content:
        edges: dict[tuple[str, Any], tuple[Any, Step]] = {}
        for owner in () if own is None else (own, *derived):
            for step in self.below(owner):
                edges.setdefault((step.name, step.type), (owner, step))
        return _Content(list(edges.values()))

    def resolve(self, path: str) -> Route:
        """Raises ArgumentError with the names that would do."""
        route: Route = ()
        path, position = path.strip().removesuffix("/"), 0
        while position < len(path):
            if not (written := _STEP.match(path, position)):
                cause = f'"{truncate(path, 200)}" is no path of names, such as /order/line/@id.'
                raise ArgumentError(cause, _TRY_SEARCH)
            route, position = self._extended(route, written), written.end()
            if written["type"]:
                route = (*route[:-1], self._with_type(route[-1], written["type"]))
        return route

    def _extended(self, route: Route, written: re.Match[str]) -> Route:
        if not route:
            found = self._named(self.roots, written) if not written["prefix"] else []
            found = found or self._named(self.globals, written)
            if found := found or self._named(self.named_types, written):
                return (_only(found),)
            known = self.roots or self.named_types
            raise _unknown(
                f'The schema has no root "{truncate(written["local"])}".', written, known
            )
        *above, parent = route
        edges = self._content(parent).edges
        own = [] if parent.is_attribute else self.below(parent.type)
        if found := self._named(own, written):
            return (*route, _only(found))
        if found := self._named((each for _, each in edges), written):
            owner = next(owner for owner, each in edges if each is found[0])
            return (*above, parent._replace(type=owner), found[0])
        shape = self.shapes.of_type(parent.type)
        admitted = (it for it in self.globals if shape.wildcard_for(it.name) is not None)
        if found := self._named(admitted, written):
            return (*route, _only(found))
        problem = f'{self.path(route)} has no "{truncate(written["mark"] + written["local"])}".'
        raise _unknown(problem, written, own)

    def _named(self, steps: Iterable[Step], written: re.Match[str]) -> list[Step]:
        """A prefix only chooses between namesakes, since a document may have its own."""
        found = [
            step
            for step in steps
            if step.expanded_name[1] == written["local"]
            and step.is_attribute == bool(written["mark"])
            and written["uri"] in (None, step.expanded_name[0])
        ]
        prefixes = self.grammar.prefixes
        chosen = [it for it in found if prefixes.get(it.expanded_name[0]) == written["prefix"]]
        return chosen if written["prefix"] and chosen else found

    def _with_type(self, step: Step, label: str) -> Step:
        declared = step.declaration.type
        types = [] if step.is_attribute else self.shapes.derived_types(step.declaration)
        named = self.shapes.named_type(label, declared)
        if named is not declared and named not in types:
            labels = [self.shapes.type_label(each, declared) for each in types]
            problem = f'"{truncate(label)}" is no type for {step.expanded_name[1]}.'
            raise ArgumentError(f"{problem} {suggestion(label, labels)}")
        return step._replace(type=named)

    def path(self, route: Route) -> str:
        """As `resolve` reads it, in local names where they are enough."""
        pieces = []
        for index, step in enumerate(route):
            siblings = self.below(route[index - 1].type) if index else self._namesakes(step)
            pieces.append(f"/{label(step, siblings)}")
            if step.type is not step.declaration.type:
                type_label = self.shapes.type_label(step.type, step.declaration.type)
                pieces.append(f"[@xsi:type='{type_label}']")
        return "".join(pieces)

    def _namesakes(self, root: Step) -> list[Step]:
        """The main schema's elements come before those that it imports."""
        local = root.expanded_name[1]
        steps = self._globals_by_local.get(local, [])
        own = [it for it in steps if it.declaration.schema.source.is_main]
        return own if any(it.name == root.name for it in own) else steps

    @cached_property
    def _globals_by_local(self) -> dict[str, list[Step]]:
        by_local = defaultdict(list)
        for step in self.globals:
            by_local[step.expanded_name[1]].append(step)
        return by_local

    def reachable(self, start: Step, reached: set[object]) -> list[Step]:
        """The steps at or below `start` that earlier calls with this `reached` did not give."""
        found = [] if start in reached else [start]
        reached.add(start)
        for step in found:
            if (content := self._content(step)) not in reached:
                found += (each for _, each in content.edges if each not in reached)
                reached.update([content], (each for _, each in content.edges))
        return found

    def routes(self, starts: Sequence[Route], goal: Goal) -> Iterator[Route]:
        """The cheapest first, by A* search. None passes through one declaration twice."""
        remaining = self._distances([route[-1] for route in starts], goal)
        order = count()
        heap: list[tuple[float, int, int, bool, Route]] = []

        def push(route: Route, cost: float | None, is_whole: bool = False) -> None:
            if cost is not None:  # of equally cheap routes, the deepest is finished first
                heappush(heap, (len(route) + cost, -len(route), next(order), is_whole, route))

        for route in starts:
            push(route, remaining.get(route[-1]))
        while heap and next(order) < _MOST_PARTIAL_ROUTES:
            *_, is_whole, route = heappop(heap)
            if is_whole:
                yield route
                continue
            *above, last = route
            push(route, goal(last), is_whole=True)
            if all(last.declaration is not each.declaration for each in above):
                for owner, step in self._content(last).edges:
                    if step in remaining:
                        push((*above, last._replace(type=owner), step), remaining[step])

    def _distances(self, starts: Iterable[Step], goal: Goal) -> dict[Step, float]:
        """The least cost from each step to a goal, by Dijkstra's algorithm."""
        reached: set[object] = set()
        steps = [step for start in starts for step in self.reachable(start, reached)]
        owners, containers = defaultdict(list), defaultdict(list)
        for index, step in enumerate(steps):
            owners[self._content(step)].append(index)
        for content in owners:
            for _, step in content.edges:
                containers[step].append(content)
        heap = sorted((cost, at) for at, it in enumerate(steps) if (cost := goal(it)) is not None)
        distances: dict[Step, float] = {}
        while heap:
            cost, index = heappop(heap)
            if steps[index] not in distances:
                distances[steps[index]] = cost
                for content in containers[steps[index]]:
                    for parent in owners.pop(content, ()):
                        heappush(heap, (cost + 1, parent))
        return distances


def _description(step: Step) -> str:
    """The text to search."""
    return f"{step.expanded_name[1]} {step.documentation(UNLIMITED)}".casefold()


def steps_of(leaf: Term) -> list[Step]:
    """For an element of a content model and its substitutes, unless they are abstract."""
    return [
        Step(tag, it, it.type, leaf.reference if leaf.reference.name == tag else None)
        for tag, it in leaf.declarations.items()
        if not it.abstract
    ]


def label(step: Step, siblings: Iterable[Step] = ()) -> str:
    """The local name, or `{uri}local` if a sibling has that too."""
    uri, local = step.expanded_name
    mark = "@" * step.is_attribute
    has_namesake = any(
        it.name != step.name and it.name.endswith(local) and label(it) == mark + local
        for it in siblings
    )
    return mark + (expanded(join_name(uri, local)) if has_namesake else local)


def _only(found: Sequence[Step]) -> Step:
    if len(found) > 1:
        names = format_list((f'"{label(each, found)}"' for each in found), "or")
        raise ArgumentError(f"The schema has this name in several namespaces. Write {names}.")
    return found[0]


def _unknown(problem: str, written: re.Match[str], known: Sequence[Step]) -> ArgumentError:
    names = list(map(label, known))
    advice = suggestion(written["mark"] + written["local"], names)
    if len(names) > _MOST_NAMES and advice.startswith("Use"):
        advice = (
            f"Use one of: {', '.join(names[:_MOST_NAMES])}, and {len(names) - _MOST_NAMES} more."
        )
    return ArgumentError(f"{problem} {advice}", _TRY_SEARCH)
