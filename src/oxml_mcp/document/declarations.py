"""What a DTD declares. `dtd_syntax` builds it, and nothing changes it afterwards."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Hashable, MutableMapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from oxml_mcp.document.external import Lookups, Place, Reference, Unread


class Particle(NamedTuple):
    """A part of a content model: a name, or a group of particles."""

    term: str | tuple[Particle, ...]
    #: "?", "*", "+" or nothing.
    occurrence: str = ""
    is_choice: bool = False


class ElementDeclaration(NamedTuple):
    name: str
    content: Literal["EMPTY", "ANY", "mixed", "children"]
    #: For mixed content, a repeated choice of the allowed elements.
    model: Particle
    place: Place
    #: In the external subset or in a parameter entity, which matters to a standalone document.
    is_external: bool


class AttributeDeclaration(NamedTuple):
    element: str
    name: str
    #: A keyword such as "CDATA" or "NOTATION", or "enumeration".
    type: str
    #: Normalised.
    default: str | None
    #: "#REQUIRED", "#IMPLIED", "#FIXED" or nothing.
    presence: str
    values: tuple[str, ...]
    place: Place
    is_external: bool


class Entity(NamedTuple):
    #: The replacement text of an internal entity, or where an external one is.
    value: str | Reference
    notation: str | None
    place: Place
    is_external: bool
    #: Whether all of its declaration was written in listed files.
    listed: bool


@dataclass(eq=False, repr=False)
class Dtd:
    #: The name in the DOCTYPE. None if there is only a supplied external subset.
    root: str | None = None
    standalone: bool = False
    elements: dict[str, ElementDeclaration] = field(default_factory=dict)
    attributes: dict[str, dict[str, AttributeDeclaration]] = field(default_factory=dict)
    #: The attributes that change the tree, by a default or by normalisation.
    significant_attributes: list[AttributeDeclaration] = field(default_factory=list)
    #: The same, by element.
    significant_by_element: dict[str, list[AttributeDeclaration]] = field(default_factory=dict)
    entities: MutableMapping[str, Entity] = field(default_factory=dict)
    notations: set[str] = field(default_factory=set)
    #: With an external subset or a parameter entity, an undeclared entity is no fatal error.
    has_external_markup: bool = False
    unread: list[Unread] = field(default_factory=list)
    #: Entities declared after an unread part, which XML forbids using.
    ignored_entities: set[str] = field(default_factory=set)
    #: The entities that the DTD itself refers to. A parameter entity has "%" before its name.
    referenced: set[str] = field(default_factory=set)
    #: The undeclared entities that default values refer to.
    undeclared: dict[str, Place] = field(default_factory=dict)
    #: Broken validity constraints that only the reader can see.
    faults: list[tuple[Place, str]] = field(default_factory=list)
    #: False if any of its text is from a source that is not a listed file.
    is_all_listed: bool = True
    lookups: Lookups = field(default_factory=dict)
    added_bytes: int = 0
    #: What has been worked out from `elements` and `attributes`. All documents with one external
    #: subset share it.
    memo: dict[Hashable, Any] = field(default_factory=dict)

    def unparsed_entities(self) -> dict[str, Entity]:
        """Those declared with NDATA. A `ChainMap` is slow to list, so its parts are searched."""
        parts = getattr(self.entities, "maps", [self.entities])
        names = [name for part in parts for name, entity in part.items() if entity.notation]
        return {name: entity for name in names if (entity := self.entities[name]).notation}

    def required_attributes(self, element: str) -> list[str]:
        if (key := ("required", element)) not in self.memo and element in self.attributes:
            declared = self.attributes[element].values()
            self.memo[key] = [each.name for each in declared if each.presence == "#REQUIRED"]
        return list(self.memo.get(key, ()))

    def followed_by(self, external: Dtd) -> Dtd:
        """Joins an internal subset that declares no element or attribute to an external one."""
        return replace(
            external,
            root=self.root,
            entities=ChainMap(self.entities, external.entities),
            notations=self.notations | external.notations,
            has_external_markup=True,
            undeclared=external.undeclared | self.undeclared,
            faults=self.faults + external.faults,
            is_all_listed=self.is_all_listed and external.is_all_listed,
            lookups=self.lookups | external.lookups,
        )
