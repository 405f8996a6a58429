"""The rules of a content model that a JSON Schema's `required` cannot state, as sentences."""

from __future__ import annotations

from collections.abc import Iterator

from oxml_mcp.errors import format_list
from oxml_mcp.typed_json.shapes import Shape
from oxml_mcp.validation.particles import Particle
from oxml_mcp.validation.xsd.components.wildcards import describe


def is_one_of_its_members(shape: Shape) -> bool:
    if shape.particle is None or shape.wildcards:
        return False
    particle = shape.particle
    while (particle.low, particle.high) == (1, 1) and len(particle.term.items) == 1:
        if len(inner := particle.term.items) != 1:
            return False
        particle = inner[0]
    is_choice = particle.term.kind == "choice" and (particle.low, particle.high) == (1, 1)
    return is_choice and all(each.term.kind == "leaf" for each in particle.term.items)


def content_notes(shape: Shape) -> Iterator[str]:
    if shape.particle:
        yield from _group_notes(shape, shape.particle, is_required=True)
    if shape.interleaves:
        yield '"#order", a key for each child, sets the order of the children.'
    if shape.wildcards:
        kinds = format_list(map(describe, shape.wildcards), "or")
        yield f'Any other key is {kinds}; "#namespace" in its value names its namespace.'


def _group_notes(shape: Shape, particle: Particle, is_required: bool) -> Iterator[str]:
    is_required = is_required and particle.low > 0
    inner = particle.term.items
    if particle.term.wildcard is not None and is_required:
        yield "It needs a child of another name."
    if particle.term.kind in ("sequence", "all") and not is_required:
        yield from _dependency_note(shape, particle)
    if particle.term.kind == "sequence" and particle.high > 1:
        once = (it for it in inner if (it.low, it.high, it.term.kind) == (1, 1, "leaf"))
        if len(paired := [own[0] for it in once if len(own := shape.keys_in(it)) == 1]) > 1:
            yield f"Give equally many of: {', '.join(paired)}."
    if particle.term.kind == "choice":
        options = [" + ".join(shape.keys_in(each)) for each in inner]
    else:
        options = shape.keys_in(particle) if particle.term.kind == "leaf" else []
    if len(options := [option for option in options if option]) > 1:
        if particle.high == 1:
            yield f"Give {'exactly' if is_required else 'at most'} one of: {', '.join(options)}."
        elif is_required:
            yield f"Give at least one of: {', '.join(options)}."
    if particle.high == 1:
        for each in inner:
            yield from _group_notes(shape, each, is_required and len(options) < 2)


def _dependency_note(shape: Shape, particle: Particle) -> Iterator[str]:
    """For a sequence that may be left out, but not in part."""
    keys = shape.keys_in(particle)
    leaves = (each for each in particle.term.items if each.low and each.term.kind == "leaf")
    needed = [own[0] for each in leaves if len(own := shape.keys_in(each)) == 1]
    if len(keys) > 1 and needed:
        if len(keys) == len(shape.members):
            yield f"Unless it is empty, it needs: {', '.join(needed)}."
        elif needed != keys:
            yield f"Any of {', '.join(keys)} needs: {', '.join(needed)}."
        elif not particle.low:  # else it is a branch of a choice, whose note joins them
            yield f"Give all or none of: {', '.join(keys)}."
