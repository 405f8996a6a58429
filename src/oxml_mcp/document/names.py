"""Prefixes and namespace declarations, which the C tree drops.

Most documents give each namespace one prefix and declare them all on the root, so the
answers follow from the root's tag. The others are read a second time, on first need.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from xml.etree.ElementTree import Element

from oxml_mcp.document.expat_input import create_parser
from oxml_mcp.document.nodes import XML_NAMESPACE, Attribute, split_name
from oxml_mcp.document.source import Source
from oxml_mcp.document.tokens import is_declaration

_WrittenTag = tuple[str, dict[str, str]]


@dataclass(eq=False, repr=False)
class _Scope:
    owner: Element
    declared: dict[str, str]
    outer: _Scope | None = None

    def bindings(self) -> dict[str, str]:
        scopes: list[_Scope] = [self]
        while scopes[-1].outer:
            scopes.append(scopes[-1].outer)
        merged = {prefix: uri for scope in scopes[::-1] for prefix, uri in scope.declared.items()}
        return {prefix: uri for prefix, uri in merged.items() if uri and prefix != "xml"}


@dataclass(eq=False, repr=False)
class _WrittenNames:
    #: Only for elements whose scope is not the root's.
    scopes: dict[Element, _Scope] = field(default_factory=dict)
    #: Only for names whose namespace has several prefixes.
    names: dict[Element | Attribute, str] = field(default_factory=dict)


class Names:
    #: Whether each namespace has one prefix, and only the root element declares any.
    is_uniform = False

    def qualified(self, node: Element | Attribute) -> str:
        """An element's or attribute's name as it was written."""
        raise NotImplementedError

    def declared(self, element: Element) -> Mapping[str, str]:
        """The declarations on this element's own tag.

        "" is the default namespace's prefix, and an empty URI undeclares a prefix.
        """
        raise NotImplementedError

    def in_scope(self, element: Element) -> Mapping[str, str]:
        """The bindings in force at an element, except `xml`. Must not be changed."""
        raise NotImplementedError


class ParsedNames(Names):
    def __init__(
        self, source: Source, root: Element, bindings: list[tuple[str, str]], declarations: int
    ) -> None:
        self._source = source
        self._root = root
        self._declarations = declarations
        self._prefixes: dict[str, set[str]] = defaultdict(set, {XML_NAMESPACE: {"xml"}})
        for prefix, uri in bindings:
            self._prefixes[uri].add(prefix)
        self._unambiguous: dict[str, str | None] = {}
        self._last_scope: tuple[_Scope | None, dict[str, str]] = None, {}

    @cached_property
    def is_uniform(self) -> bool:  # type: ignore[override]
        return len(self._root_scope.declared) == self._declarations and all(
            len(prefixes) == 1 for prefixes in self._prefixes.values()
        )

    def qualified(self, node: Element | Attribute) -> str:
        name = node.name if isinstance(node, Attribute) else node.tag
        return self._unambiguous_name(name) or self._written_names.names[node]

    def declared(self, element: Element) -> Mapping[str, str]:
        scope = self._scope(element)
        return scope.declared if scope.owner is element else {}

    def in_scope(self, element: Element) -> Mapping[str, str]:
        scope = self._scope(element)
        if self._last_scope[0] is not scope:
            self._last_scope = scope, scope.bindings()
        return self._last_scope[1]

    def _unambiguous_name(self, name: str) -> str | None:
        if name[0] != "{":
            return name
        if name not in self._unambiguous:
            uri, local = split_name(name)
            prefix, *others = self._prefixes[uri]
            self._unambiguous[name] = None if others else f"{prefix}:{local}" if prefix else local
        return self._unambiguous[name]

    def _scope(self, element: Element) -> _Scope:
        if element is self._root or len(self._root_scope.declared) == self._declarations:
            return self._root_scope
        return self._written_names.scopes.get(element, self._root_scope)

    @cached_property
    def _root_scope(self) -> _Scope:
        attributes = next(self._written_tags())[1] if self._declarations else {}
        return _Scope(self._root, _declarations_in(attributes))

    @cached_property
    def _written_names(self) -> _WrittenNames:
        found = _WrittenNames()
        scopes, root_scope = found.scopes, self._root_scope
        is_ambiguous = any(len(prefixes) > 1 for prefixes in self._prefixes.values())
        elements = [node for node in self._root.iter() if type(node.tag) is str]
        for element, (name, attributes) in zip(elements, self._written_tags(), strict=True):
            if is_ambiguous and not self._unambiguous_name(element.tag):
                found.names[element] = name
            if is_ambiguous and attributes:
                written = (key for key in attributes if not is_declaration(key))
                for key, qualified in zip(element.keys(), written, strict=True):
                    if not self._unambiguous_name(key):
                        found.names[Attribute(element, key)] = qualified
            # The tree has all the attributes but the declarations.
            if attributes and len(attributes) > len(element.keys()) and element is not self._root:
                outer = scopes.get(element, root_scope)
                scopes[element] = _Scope(element, _declarations_in(attributes), outer)
            if len(element) and element in scopes:
                scopes.update(dict.fromkeys(element[:], scopes[element]))
        return found

    def _written_tags(self) -> Iterator[_WrittenTag]:
        restore = self._source.substitution.restore
        tags: list[_WrittenTag] = []
        parser = create_parser(namespaces=False)
        parser.StartElementHandler = lambda name, attributes: tags.append((name, attributes))
        for data in chain(self._source.encoded(), [None]):
            parser.Parse(data or b"", data is None)
            if self._source.substitution:
                tags[:] = (
                    (restore(name), {restore(key): restore(text) for key, text in given.items()})
                    for name, given in tags
                )
            yield from tags
            tags.clear()


def _declarations_in(attributes: Mapping[str, str]) -> dict[str, str]:
    return {key[len("xmlns:") :]: uri for key, uri in attributes.items() if is_declaration(key)}
