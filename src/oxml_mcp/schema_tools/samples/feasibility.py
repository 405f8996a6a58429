"""Which elements can be made at all, and in how few levels. The fewest levels end a recursion."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cache
from typing import Any

from oxml_mcp.document.nodes import join_name
from oxml_mcp.schema_tools.navigation import Navigator, Step, steps_of
from oxml_mcp.schema_tools.samples.values import Examples
from oxml_mcp.validation.particles import Term
from oxml_mcp.validation.xsd.components.wildcards import admits
from oxml_mcp.validation.xsd.names import XS

_MOST_LEVELS = 40  # of required elements; each takes several frames of the stack
_OTHER_NAMESPACE = "urn:example:other"


class Feasibility:
    def __init__(self, navigator: Navigator, examples: Examples) -> None:
        self._navigator, self._examples = navigator, examples
        self.options = cache(self._options)
        self.levels = cache(self._levels)
        self.best_type = cache(self._best_type)
        self._type_fits = cache(self._type_fits_in)
        self._term_fits = cache(self._term_fits_in)

    def _options(self, leaf: Term) -> list[Step]:
        """The elements that an element particle or a wildcard may be given."""
        wildcard, navigator = leaf.wildcard, self._navigator
        if wildcard is None:
            return steps_of(leaf)
        is_strict = wildcard.process_contents == "strict"
        declared = [it for it in navigator.globals if is_strict and admits(wildcard, it.name)]
        listed = sorted(uri for uri in wildcard.namespace if not uri.startswith("##"))
        tags = (join_name(uri, "any") for uri in (*listed, _OTHER_NAMESPACE))
        anything = navigator.grammar.declaration_for(navigator.grammar.maps.any_type)
        undeclared = (tag for tag in tags if tag not in navigator.grammar.elements)
        # A strict wildcard accepts an undeclared element if it has an xsi:type.
        xsd_type = navigator.grammar.maps.types[XS + "string"] if is_strict else anything.type
        steps = [Step(tag, anything, xsd_type) for tag in undeclared if admits(wildcard, tag)]
        return declared or steps

    def _levels(self, subject: Term | Step) -> float:
        """Infinite if it cannot be made."""
        fits: Any = self._term_fits if isinstance(subject, Term) else self._step_fits
        return next((it for it in range(_MOST_LEVELS) if fits(subject, it)), math.inf)

    def _best_type(self, step: Step) -> Any:
        """The first that can be made in the fewest levels. None if the element can only be nil."""
        levels = self.levels(step)
        if levels == math.inf:
            return next(self._types(step), step.type)
        return next((it for it in self._types(step) if self._type_fits(it, levels)), None)

    def _types(self, step: Step) -> Iterator[Any]:
        if not step.type.abstract:
            yield step.type
        else:
            yield from self._navigator.shapes.derived_types(step.declaration)

    def _step_fits(self, step: Step, levels: int) -> bool:
        if any(self._type_fits(each, levels) for each in self._types(step)):
            return True
        is_last_resort = levels >= _MOST_LEVELS // 2
        return is_last_resort and step.declaration.nillable and not step.type.abstract

    def _type_fits_in(self, xsd_type: Any, levels: int) -> bool:
        shape = self._navigator.shapes.of_type(xsd_type)
        required = (use for use in shape.attributes.values() if use.use == "required")
        if levels < 1 or not all(map(self.has_value, required)):
            return False
        if shape.particle is None:
            return any(self._examples.of(None, xsd_type.simple_type))
        return not shape.particle.low or self._term_fits(shape.particle.term, levels - 1)

    def _term_fits_in(self, term: Term, levels: int) -> bool:
        if term.kind == "leaf":
            return any(self._step_fits(step, levels) for step in self.options(term))
        fitting = (not item.low or self._term_fits(item.term, levels) for item in term.items)
        return any(fitting) if term.kind == "choice" else all(fitting)

    def has_value(self, attribute: Any) -> bool:
        return any(self._examples.of(attribute, attribute.type))
