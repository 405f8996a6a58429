"""Exact rules for content models, for those that xmlschema's approximate rules refuse."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any, TypeVar

from oxml_mcp.document.nodes import join_name, split_name
from oxml_mcp.errors import truncate
from oxml_mcp.validation.particles import State
from oxml_mcp.validation.xsd.components.content_model import ContentModel, declarations_first
from oxml_mcp.validation.xsd.components.derivation import is_derived
from oxml_mcp.validation.xsd.components.wildcards import admits

T = TypeVar("T")

# If no fault is found in this many states, the model is accepted.
_MOST_STATES = 2_000
_UNUSED = "#"  # no name or namespace that a schema can mention
_STRICTNESS = ["skip", "lax", "strict"]


def has_competing_particles(model: ContentModel) -> bool:
    """Whether some name fits two particles. If none does, the model can have no fault."""
    wildcards = [leaf.wildcard for leaf in model.leaves if leaf.wildcard is not None]
    if sum(len(leaf.declarations) for leaf in model.leaves) > len(model.declarations):
        return True
    return any(one.is_overlap(other) for one, other in combinations(wildcards, 2)) or any(
        admits(wildcard, name) for wildcard in wildcards for name in model.declarations
    )


def model_fault(model: ContentModel, version: str) -> str | None:
    """Checks Element Declarations Consistent and Unique Particle Attribution."""
    for leaf in model.leaves:
        for name, declaration in leaf.declarations.items():
            if not _same_types(declaration, model.declarations[name]):
                return f"the content declares {_describe_tag(name)} twice, with different types."
    tags, states = _representative_tags([model]), [model.start]
    for state in _distinct(states):
        for tag in tags:
            found = model.moves(state, tag)
            if version == "1.1":
                found = declarations_first(found)
            if len({leaf for leaf, _ in found}) > 1:
                return (
                    f"the content is ambiguous: {_describe_tag(tag)} could match more than one "
                    "particle (Unique Particle Attribution)."
                )
            if step := model.step(state, tag):
                states.append(step.state)
    return None


def restricts(narrow: ContentModel, wide: ContentModel) -> bool:
    """Whether `wide` allows all that `narrow` does, with declarations that are no stricter."""
    tags = _representative_tags([narrow, wide])
    pairs: list[tuple[State, State]] = [(narrow.start, wide.start)]
    for narrow_state, wide_state in _distinct(pairs):
        if narrow.accepts(narrow_state) and not wide.accepts(wide_state):
            return False
        for tag in tags:
            if step := narrow.step(narrow_state, tag):
                wide_step = wide.step(wide_state, tag)
                if wide_step is None or not _takes_no_more(step.matched, wide_step.matched):
                    return False
                pairs.append((step.state, wide_step.state))
    return True


def _distinct(growing: list[T]) -> Iterator[T]:
    seen: set[T] = set()
    for item in growing:
        if item not in seen and len(seen) < _MOST_STATES:
            seen.add(item)
            yield item


def _representative_tags(models: Iterable[ContentModel]) -> list[str]:
    """One tag of each kind that the models can tell apart."""
    tags: set[str] = set()
    namespaces = {"", _UNUSED}
    for model in models:
        tags |= model.declarations.keys()
        wildcards: list[Any] = [model.open_wildcard, *(leaf.wildcard for leaf in model.leaves)]
        for wildcard in wildcards:
            if wildcard is not None:
                tags |= {name for name in wildcard.not_qname if not name.startswith("##")}
                namespaces |= {wildcard.target_namespace, *wildcard.not_namespace}
                namespaces |= {uri for uri in wildcard.namespace if not uri.startswith("##")}
    return sorted(tags | {join_name(uri, _UNUSED) for uri in namespaces})


def _takes_no_more(narrow: Any, wide: Any) -> bool:
    if wide.type is None:
        return narrow.type is not None or (
            _STRICTNESS.index(narrow.process_contents) >= _STRICTNESS.index(wide.process_contents)
        )
    return (
        narrow.type is not None
        and is_derived(narrow.type, wide.type, ["extension"])
        and (wide.nillable or not narrow.nillable)
        and (wide.fixed is None or narrow.fixed is not None)
        and set(wide.block.split()) <= set(narrow.block.split())
    )


def _same_types(one: Any, other: Any) -> bool:
    return one.type is other.type and list(one.alternatives) == list(other.alternatives)


def _describe_tag(tag: str) -> str:
    local = split_name(tag)[1]
    return "an element" if local == _UNUSED else f"<{truncate(local)}>"
