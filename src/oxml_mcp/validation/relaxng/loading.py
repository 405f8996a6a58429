"""Simplifies a schema to patterns, as section 4 says.

Reading checks everything, and gives a function for each pattern. Only those that the start can
reach are then called, since the restrictions apply to those alone.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import TypeAlias

from oxml_mcp.document import Document
from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.nodes import join_name, split_name
from oxml_mcp.document.resolver import File, Reference, Resolver
from oxml_mcp.errors import LimitError, SchemaError, truncate
from oxml_mcp.limits import Limits
from oxml_mcp.validation.relaxng.compact import translate
from oxml_mcp.validation.relaxng.datatypes import Datatype, DatatypeError
from oxml_mcp.validation.relaxng.name_classes import NameClass, Wildcard
from oxml_mcp.validation.relaxng.patterns import EMPTY, NOT_ALLOWED, Kind, Leaf, Pattern, Patterns
from oxml_mcp.validation.relaxng.restrictions import RestrictionError, Restrictions
from oxml_mcp.validation.relaxng.source import Written, is_compact, label_of
from oxml_mcp.validation.sources import SCHEMATRON_NAMESPACES, parse_source
from oxml_mcp.validation.xsd.missing import SUPPLY_IT
from oxml_mcp.validation.xsd.values.builtins import InvalidValueError

Build: TypeAlias = Callable[[], Pattern]

MOST_ELEMENTS = 200_000  # files that each refer to another twice grow as 2^n
_START = "#start"
_XMLNS_NAMESPACE = "http://www.w3.org/2000/xmlns"  # as section 4.16 writes it


@dataclass(eq=False)
class _Scope:
    """One <grammar>."""

    parent: _Scope | None
    components: dict[str, list[_Component]] = field(default_factory=dict)
    #: None while a definition is being built.
    built: dict[str, Pattern | None] = field(default_factory=dict)


@dataclass
class _Component:
    """A <start> or a <define>."""

    name: str
    written: Written
    combine: Kind | None
    build: Build
    references: list[tuple[_Scope, str, Written]]


class Loader:
    def __init__(self, resolver: Resolver, limits: Limits) -> None:
        self.patterns = Patterns()
        self._resolver, self._limits = resolver, limits
        self._documents: dict[File, Document] = {}
        self._open_files: list[File] = []
        self._datatype = cache(Datatype)
        self._references: list[tuple[_Scope, str, Written]] = []
        self._elements: list[tuple[Leaf, Build, Written]] = []
        self._count = 0

    def load(self, main: File) -> Pattern:
        with self._opened(main, "") as root:
            build = self._pattern(root, None)
        for scope, name, written in self._references:
            if name not in scope.components:
                raise written.error(f'nothing defines "{truncate(name)}".')
        start = build()
        for element, build, _ in self._elements:  # the list grows meanwhile
            element.content = build()
        try:
            Restrictions(self.patterns).check(start)
        except RestrictionError as error:
            places = (written for leaf, _, written in self._elements if leaf is error.element)
            raise next(places, root).error(str(error)) from None
        return start

    @property
    def has_rules(self) -> bool:
        tags = [f"{{{uri}}}rule" for uri in SCHEMATRON_NAMESPACES]
        return any(each.by_tag(tag) for each in self._documents.values() for tag in tags)

    # Files

    @contextmanager
    def _opened(self, file: File, ns: str) -> Iterator[Written]:
        if file not in self._documents:
            self._documents[file] = (
                translate(file, self._limits)
                if is_compact(file.text)
                else parse_source(file, self._limits, label_of(file), self._resolver)
            )
        self._count += len(self._documents[file].tree_nodes)
        if self._count > MOST_ELEMENTS:
            raise LimitError(
                f"With its includes, the RELAX NG schema has more than {MOST_ELEMENTS:,} "
                "elements, the limit."
            )
        self._open_files.append(file)
        yield Written.root(self._documents[file], file, ns)
        self._open_files.pop()

    def _referenced(self, written: Written) -> File:
        location = written.require("href")
        if "#" in location:
            raise written.error("href may not have a fragment.")
        file = self._resolver.find(reference := Reference(location, written.base, "module"))
        if file is None:
            missing = self._resolver.describe_missing(reference)
            cause = f"No verdict, because a file of the RELAX NG schema is missing: {missing}."
            raise SchemaError(cause, SUPPLY_IT)
        if file in self._open_files:
            raise written.error(f"this <{written.kind}> leads back to itself.")
        return file

    # Patterns

    def _pattern(self, written: Written, scope: _Scope | None) -> Build:
        make = self.patterns
        match kind := written.kind:
            case "ref" | "parentRef":
                return self._reference(written, scope.parent if scope and kind != "ref" else scope)
            case "element":
                return self._element(written, scope)
            case "attribute":
                name_class, rest = self._named(written)
                if rest[1:]:
                    raise rest[1].misplaced()
                inner = self._pattern(rest[0], scope) if rest else lambda: make.text
                return lambda: self._around("attribute", inner(), name_class)
            case "group" | "interleave" | "choice":
                return self._joined(kind, written.children(1), scope)
            case "optional" | "zeroOrMore" | "oneOrMore" | "mixed" | "list":
                inner = self._joined("group", written.children(1), scope)
                return lambda: self._wrapped(kind, inner())
            case "empty" | "notAllowed" | "text":
                written.children(most=0)
                return lambda: {"empty": EMPTY, "text": make.text}.get(kind, NOT_ALLOWED)
            case "value" | "data":
                try:
                    return self._value(written) if kind == "value" else self._data(written, scope)
                except (DatatypeError, InvalidValueError) as error:
                    raise written.error(str(error)) from None
            case "externalRef":
                written.children(most=0)
                with self._opened(self._referenced(written), written.ns) as root:
                    return self._pattern(root, scope)
            case "grammar":
                return self._grammar(written, _Scope(scope))
        raise written.misplaced()

    def _joined(self, kind: Kind, children: Sequence[Written], scope: _Scope | None) -> Build:
        parts = [self._pattern(child, scope) for child in children]
        if len(parts) == 1:
            return parts[0]
        return lambda: self.patterns.joined(kind, [part() for part in parts])

    def _wrapped(self, kind: str, inner: Pattern) -> Pattern:
        make = self.patterns
        if kind == "list":
            return self._around("list", inner, NameClass())
        if kind == "mixed":
            return make.pair("interleave", inner, make.text)
        repeated = inner if kind == "optional" else make.one_or_more(inner)
        return repeated if kind == "oneOrMore" else make.optional(repeated)

    def _around(self, kind: Kind, content: Pattern, name_class: NameClass) -> Pattern:
        return content if content is NOT_ALLOWED else self.patterns.leaf(kind, content, name_class)

    def _element(self, written: Written, scope: _Scope | None) -> Build:
        name_class, rest = self._named(written)
        if not rest:
            raise written.error("<element> has no content. For an empty one, use <empty/>.")
        content = self._joined("group", rest, scope)

        def build() -> Pattern:
            # Its content comes later, as it may refer to the element itself.
            element = self.patterns.leaf("element", name_class=name_class, key=build)
            self._elements.append((element, content, written))
            return element

        return build

    def _value(self, written: Written) -> Build:
        has_type = written.element.get("type") is not None
        name = written.ncname(written.require("type")) if has_type else "token"
        datatype = self._datatype(written.library if has_type else "", name, ())
        value = datatype.value(written.text, written.scope if datatype.needs_scope else {})

        def build() -> Pattern:
            leaf = self.patterns.leaf("value", key=(datatype, value))
            leaf.datatype, leaf.value, leaf.written = datatype, value, written.text
            return leaf

        return build

    def _data(self, written: Written, scope: _Scope | None) -> Build:
        children = written.children()
        excepted = None
        if children and children[-1].kind == "except":
            excepted = self._joined("choice", children.pop().children(1), scope)
        if other := next((child for child in children if child.kind != "param"), None):
            raise other.misplaced()
        parameters = tuple((each.ncname(each.require("name")), each.text) for each in children)
        name = written.ncname(written.require("type"))
        datatype = self._datatype(written.library, name, parameters)

        def build() -> Pattern:
            leaf = self.patterns.leaf("data", excepted() if excepted else NOT_ALLOWED, key=datatype)
            leaf.datatype = datatype
            return leaf

        return build

    # Names

    def _named(self, written: Written) -> tuple[NameClass, list[Written]]:
        """The name class of an element or attribute, and the patterns after it."""
        is_attribute = written.kind == "attribute"
        if written.element.get("name") is None:
            first, *rest = written.children(1)
            name_class = _name_class([first])
        else:
            ns = written.element.get("ns", "") if is_attribute else written.ns
            name_class = NameClass((_name(written, written.require("name"), ns),))
            rest = written.children()
        for name in name_class.samples() if is_attribute else ():
            if name == "xmlns" or split_name(name)[0] == _XMLNS_NAMESPACE:
                raise written.error("a namespace declaration is no attribute.")
        return name_class, rest

    # Grammars

    def _reference(self, written: Written, scope: _Scope | None) -> Build:
        written.children(most=0)
        name = written.ncname(written.require("name"))
        if scope is None:
            raise written.error(f'there is no grammar that could define "{truncate(name)}".')
        self._references.append((scope, name, written))
        return lambda: self._definition(scope, name, written)

    def _definition(self, scope: _Scope, name: str, reference: Written) -> Pattern:
        if name not in scope.built:
            scope.built[name], components = None, scope.components[name]
            combine: Kind = next((each.combine for each in components if each.combine), "choice")
            scope.built[name] = self.patterns.joined(combine, [each.build() for each in components])
        if (pattern := scope.built[name]) is None:
            raise reference.error(f'"{truncate(name)}" refers to itself with no element between.')
        return pattern

    def _grammar(self, written: Written, scope: _Scope) -> Build:
        for component in self._components(written, scope):
            self._references += component.references
            scope.components.setdefault(component.name, []).append(component)
        for name, components in scope.components.items():
            combines = [each.combine for each in components]
            if combines.count(None) > 1 or len({*combines} - {None}) > 1:
                what = "<start>" if name == _START else f'"{truncate(name)}"'
                raise components[-1].written.error(
                    f"{what} is defined more than once, and not with one way to combine them."
                )
        if _START not in scope.components:
            raise written.error("the grammar has no <start>.")
        return lambda: self._definition(scope, _START, written)

    def _components(
        self, holder: Written, scope: _Scope, *, may_include: bool = True
    ) -> Iterator[_Component]:
        for written in holder.children():
            if written.kind == "div":
                yield from self._components(written, scope, may_include=may_include)
            elif written.kind == "include" and may_include:
                yield from self._included(written, scope)
            elif written.kind in ("start", "define"):
                yield self._component(written, scope)
            else:
                raise written.misplaced()

    def _component(self, written: Written, scope: _Scope) -> _Component:
        is_start = written.kind == "start"
        name = _START if is_start else written.ncname(written.require("name"))
        combine: Kind | None
        match (given := written.element.get("combine")) and given.strip(SPACE):
            case "choice" | "interleave" | None as combine:
                pass
            case _:
                raise written.error('combine must be "choice" or "interleave".')
        # Its references count only if no include overrides it.
        outer, self._references = self._references, []
        build = self._joined("group", written.children(1, 1 if is_start else None), scope)
        references, self._references = self._references, outer
        return _Component(name, written, combine, build, references)

    def _included(self, written: Written, scope: _Scope) -> list[_Component]:
        overrides = list(self._components(written, scope, may_include=False))
        with self._opened(self._referenced(written), written.ns) as root:
            if root.kind != "grammar":
                raise written.error("the included file is no <grammar>.")
            included = list(self._components(root, scope))
        names, replaced = ({each.name for each in some} for some in (included, overrides))
        if needless := next((each for each in overrides if each.name not in names), None):
            raise needless.written.error("the included grammar has nothing that this overrides.")
        return [*(each for each in included if each.name not in replaced), *overrides]


def _name_class(alternatives: Sequence[Written], forbidden: Sequence[str] = ()) -> NameClass:
    names: list[str] = []
    wildcards: list[Wildcard] = []
    for written in alternatives:
        if written.kind == "name":
            names.append(_name(written, written.text.strip(SPACE), written.ns))
        elif written.kind == "choice":
            inner = _name_class(written.children(1), forbidden)
            names += inner.names
            wildcards += inner.wildcards
        elif written.kind in ("anyName", "nsName") and written.kind not in forbidden:
            excepted = NameClass()
            for child in written.children(most=1):
                if child.kind != "except":
                    raise child.misplaced()
                excepted = _name_class(child.children(1), ("anyName", written.kind))
            wildcards.append(Wildcard(written.ns if written.kind == "nsName" else None, excepted))
        else:
            raise written.misplaced()
    return NameClass(tuple(names), tuple(wildcards))


def _name(written: Written, qualified: str, ns: str) -> str:
    prefix, colon, local = qualified.rpartition(":")
    uri = written.scope.get(written.ncname(prefix)) if colon else ns
    if uri is None:
        raise written.error(f'the prefix "{truncate(prefix)}" is not declared.')
    return join_name(uri, written.ncname(local))
