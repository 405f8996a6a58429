"""The rules of a content model that `required` cannot state, as JSON Schemas over an object's keys.

They never refuse valid content. So a key that has several places in the model implies nothing.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from oxml_mcp.typed_json.shapes import ORDER, TEXT, TYPE, XSI_TYPE_KEY, Shape
from oxml_mcp.validation.particles import Particle

Rule: TypeAlias = dict[str, Any]


class ContentRules:
    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        self._places = Counter(shape.keys_in(shape.particle) if shape.particle else ())
        #: The fewest items that each key has if it is there at all.
        self.least_items: dict[str, int] = {}
        self.rules = list(self._rules(shape.particle, True, False)) if shape.particle else []

    def _rules(self, particle: Particle, is_required: bool, repeats: bool) -> Iterator[Rule]:
        is_required, repeats = is_required and particle.low > 0, repeats or particle.high > 1
        inner, keys = particle.term.items, self._shape.keys_in(particle)
        if particle.term.wildcard is not None:
            if is_required and not any(map(self._fits_wildcard, self._shape.members)):
                known = {"enum": [*self._shape.members, *self._shape.attributes, TYPE, ORDER, TEXT]}
                yield {"not": {"propertyNames": known}}
            return
        if not inner and len(keys) == 1 and self._own_keys(particle):
            self.least_items[keys[0]] = particle.low
        if particle.term.kind in ("sequence", "all"):
            if not is_required:
                yield from self._all_or_none(particle)
        elif len(inner or keys) > 1:
            yield from self._choice(particle, is_required, repeats)
            is_required = False
        for each in inner:
            yield from self._rules(each, is_required, repeats)

    def _all_or_none(self, group: Particle) -> Iterator[Rule]:
        own, inner = self._own_keys(group), group.term.items
        parts = [self._shape.keys_in(it) for it in inner if it.low and not _has_wildcard(it)]
        if own and parts and len(inner) > 1:
            single = list(dict.fromkeys(keys[0] for keys in parts if len(keys) == 1))
            needs = [{"required": single}] if single else []
            needs += (_any_present(keys) for keys in parts if len(keys) > 1)
            if needs:
                yield {"anyOf": [all_of(needs), self._none_present(own)]}

    def _choice(self, particle: Particle, is_required: bool, repeats: bool) -> Iterator[Rule]:
        """For an xs:choice, or an element and its substitutes."""
        keys, own = self._shape.keys_in(particle), self._own_keys(particle)
        branches = list(map(self._own_keys, particle.term.items)) or [[key] for key in own]
        options = [_any_present(branch) for branch in branches if branch]
        needs_one = is_required and not _has_wildcard(particle)
        is_exclusive = not repeats and len(options) > 1
        if needs_one and is_exclusive and own == keys:
            yield {"oneOf": options}
            return
        if needs_one and keys:
            yield _any_present(keys)
        if is_exclusive:
            yield {"oneOf": [*options, self._none_present(own)]}

    def _own_keys(self, particle: Particle) -> list[str]:
        """The keys that occur in this particle and nowhere else in the content model."""
        keys = self._shape.keys_in(particle)
        return [key for key in keys if self._places[key] == 1 and not self._fits_wildcard(key)]

    def _fits_wildcard(self, key: str) -> bool:
        return self._shape.wildcard_for(self._shape.members[key].tag) is not None

    def _none_present(self, keys: Sequence[str]) -> Rule:
        shape = self._shape
        others = [key for key in (*shape.members, *shape.attributes) if key not in keys]
        if len(others) + 4 < len(keys) and not shape.wildcards and shape.attribute_wildcard is None:
            return {"propertyNames": {"enum": [*others, TYPE, XSI_TYPE_KEY, ORDER, TEXT]}}
        return {"propertyNames": {"not": {"enum": list(keys)}}}


def all_of(rules: Sequence[Rule]) -> Rule:
    return rules[0] if len(rules) == 1 else {"allOf": list(rules)}


def _any_present(keys: Sequence[str]) -> Rule:
    if len(keys := list(dict.fromkeys(keys))) == 1:
        return {"required": keys}
    return {"anyOf": [{"required": [key]} for key in keys]}


def _has_wildcard(particle: Particle) -> bool:
    return particle.term.wildcard is not None or any(map(_has_wildcard, particle.term.items))
