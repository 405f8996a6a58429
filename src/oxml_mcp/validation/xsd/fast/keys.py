"""The usual field of an identity constraint: one attribute or text, along a path of names."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cache
from xml.etree.ElementTree import Element

from oxml_mcp.validation.xsd.assessment.findings import Findings, Typed
from oxml_mcp.validation.xsd.components.identity_paths import IdentityPath
from oxml_mcp.validation.xsd.fast.values import key_reader
from oxml_mcp.validation.xsd.grammar import Grammar

_ABSENT = Element("")


class KeyReader:
    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._reader = cache(self._make_reader)

    def column(
        self, findings: Findings, elements: list[Element], path: IdentityPath
    ) -> list[Hashable]:
        """The field's value for each element. None decides nothing."""
        [(at_any_depth, steps, attribute), *others] = path.branches
        name = attribute.name if attribute else None
        if others or at_any_depth or (attribute and not name):
            return [None] * len(elements)
        for step in steps:
            children = ([child for child in each if child.tag == step.name] for each in elements)
            elements = [found[0] if len(found) == 1 else _ABSENT for found in children]
        texts = [each.get(name) if name else None if len(each) else each.text for each in elements]
        return [
            self._reader(typed, name)(text) if typed and text else None
            for typed, text in zip(map(findings.typed.get, elements), texts, strict=True)
        ]

    def _make_reader(self, typed: Typed, attribute: str | None) -> Callable[[str], Hashable]:
        if attribute:
            declaration = self._grammar.attribute(typed.type, attribute)
            return key_reader(None if declaration is None else declaration.type)
        may_be_nil = typed.declaration is not None and typed.declaration.nillable
        return key_reader(None if may_be_nil else typed.type.simple_type)
