"""The parts of a composed schema, and how xs:redefine and xs:override change them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from oxml_mcp.errors import truncate
from oxml_mcp.validation.xsd.loading.files import SchemaFile


@dataclass
class Definition:
    """A child of xs:schema, xs:redefine or xs:override."""

    file: SchemaFile
    element: Element
    #: Differs from the element's own once the definition has been redefined.
    name: str
    #: For a redefinition, the new name of what it redefines.
    original: str = ""

    @property
    def key(self) -> tuple[str, str]:
        return "type" if self.element.tag.endswith("Type") else self.element.tag, self.name


@dataclass(eq=False)
class Part:
    """A document in one namespace. One without a target namespace may be included in several."""

    file: SchemaFile
    namespace: str
    #: Where the main schema's references put it, whatever name it was supplied under.
    path: str
    #: False for a supplied schema that no import or include of the main one leads to.
    is_reached: bool
    definitions: list[Definition] = field(default_factory=list)
    imports: set[str] = field(default_factory=set)
    included: list[Part] = field(default_factory=list)


def definition_of(file: SchemaFile, element: Element) -> Definition:
    return Definition(file, element, element.get("name", "").strip())


def override(part: Part, replacements: Sequence[Definition], target: Part) -> None:
    """A replacement for something that the target does not define is ignored."""
    places = _places(target)
    for new in replacements:
        if new.key in places:
            holder, index = places[new.key]
            holder.definitions[index] = new
            holder.imports |= part.imports


def redefine(part: Part, replacements: Sequence[Definition], target: Part, suffix: str) -> None:
    """Each original stays, under its name with `suffix`, for its redefinition to refer to."""
    places = _places(target)
    for new in replacements:
        if new.key not in places:
            problem = f'the redefined schema does not define "{truncate(new.name)}".'
            raise part.file.error(new.element, problem)
        holder, index = places[new.key]
        new.original = holder.definitions[index].name = new.name + suffix
        part.definitions.append(new)


def _places(start: Part) -> dict[tuple[str, str], tuple[Part, int]]:
    """Where each definition of a part, or of one that it includes, stands."""
    parts = [start]
    for part in parts:
        parts += [each for each in dict.fromkeys(part.included) if each not in parts]
    return {
        definition.key: (part, index)
        for part in parts
        for index, definition in enumerate(part.definitions)
    }
