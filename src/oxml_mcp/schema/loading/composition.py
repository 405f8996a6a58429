"""Gathers a schema's documents, and carries out its includes, redefines and overrides.

xmlschema is left no reference to follow, so it has nothing to fetch. That also avoids its faults
here: it loses the facets of a redefined simple type, and overrides only what is directly included.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import is_element, split_name
from oxml_mcp.errors import LimitError, truncate
from oxml_mcp.limits import Limits
from oxml_mcp.schema.components.classes import is_built_in
from oxml_mcp.schema.loading.files import SchemaFile
from oxml_mcp.schema.loading.locations import Locations, Source, join_location, quoted
from oxml_mcp.schema.missing import Missing, missing_error
from oxml_mcp.schema.names import BUILT_IN_NAMESPACES, XS, spell_namespace

MOST_DOCUMENTS = 990  # xmlschema takes 1,000, its own among them

_IMPORT, _REDEFINE, _OVERRIDE = XS + "import", XS + "redefine", XS + "override"
_REFERENCES = (XS + "include", _IMPORT, _REDEFINE, _OVERRIDE)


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
    definitions: list[Definition] = field(default_factory=list)
    imports: set[str] = field(default_factory=set)
    included: list[Part] = field(default_factory=list)


class _Change(NamedTuple):
    part: Part
    instruction: Element
    target: Part


class Composition:
    def __init__(self, main: Source, locations: Locations, version: str, limits: Limits) -> None:
        self.version = version
        self.parts: list[Part] = []
        self.missing: list[Missing] = []
        #: The names of supplied schemas that play no part.
        self.unused: list[str] = []
        self.left_out: set[Element] = set()
        self._locations, self.limits = locations, limits
        self._files: dict[str, list[SchemaFile]] = {}
        self._parts: dict[tuple[SchemaFile, str], Part] = {}
        self._changes: list[_Change] = []
        self._gather(self._file(main), path="")
        self._gather_unimported()
        for change in reversed(self._changes):
            self._apply(change)

    def children(self, element: Element) -> Iterator[Element]:
        """The child elements that count."""
        for child in () if element in self.left_out else filter(is_element, element):
            if child.tag != XS + "annotation" and child not in self.left_out:
                yield child

    def _file(self, source: Source) -> SchemaFile:
        """The same text under another name is the same file, unless it refers to other files."""
        twins = self._files.setdefault(source.text, [])
        for twin in twins:
            if twin.name == source.name or self._targets(twin, twin.name) == self._targets(
                twin, source.name
            ):
                return twin
        twins.append(file := SchemaFile(source, self.limits))
        self.left_out |= file.left_out(self.version)
        return file

    def _targets(self, file: SchemaFile, base: str) -> list[str | None]:
        locations = filter(None, (child.get("schemaLocation") for child in file.root))
        return [
            found and found.text for found in (self._locations.find(base, at) for at in locations)
        ]

    def _part(self, file: SchemaFile, namespace: str, path: str) -> Part:
        if (file, namespace) not in self._parts:
            if len(self.parts) == MOST_DOCUMENTS:
                raise LimitError(f"The schema has more than {MOST_DOCUMENTS} files, the limit.")
            self.parts.append(part := Part(file, namespace, path))
            self._parts[file, namespace] = part
        return self._parts[file, namespace]

    def _gather(self, file: SchemaFile, path: str) -> None:
        done = len(self.parts)
        self._part(file, file.namespace, path)
        while done < len(self.parts):
            part, done = self.parts[done], done + 1
            for child in self.children(part.file.root):
                if child.tag in _REFERENCES:
                    self._follow(part, child)
                elif not is_built_in(child, part.namespace, self.version):
                    part.definitions.append(_definition(part.file, child))

    def _gather_unimported(self) -> None:
        reached = {part.namespace for part in self.parts} | BUILT_IN_NAMESPACES
        files = [self._file(Source(*entry)) for entry in self._locations.supplied.items()]
        # One without a target namespace goes last: another may yet include it.
        for file in sorted(files, key=lambda file: not file.namespace):
            if file.namespace not in reached and all(file is not part.file for part in self.parts):
                self._gather(file, file.name)
        used = {part.file for part in self.parts}
        self.unused = [
            file.name
            for file in files
            if file not in used and file.namespace not in BUILT_IN_NAMESPACES
        ]
        loaded = {part.namespace for part in self.parts} - reached
        self.missing = [
            each for each in self.missing if not (each.imported and each.namespace in loaded)
        ]

    def _follow(self, part: Part, reference: Element) -> None:
        imported = reference.tag == _IMPORT
        namespace = reference.get("namespace", "").strip() if imported else part.namespace
        location = reference.get("schemaLocation", "").strip()
        if imported:
            if namespace == part.namespace:
                raise part.file.error(reference, "it imports its own namespace. Use xs:include.")
            part.imports.add(namespace)
        target = self._target(part, reference, location, namespace) if location else None
        if target is None and namespace not in BUILT_IN_NAMESPACES:
            missing = Missing(namespace, location, imported)
            if next(self.children(reference), None) is not None:
                raise missing_error([missing], f"its {split_name(reference.tag)[1]} needs it")
            self.missing.append(missing)
        elif target and not imported:
            part.included.append(target)
            self._changes.append(_Change(part, reference, target))

    def _target(self, part: Part, reference: Element, location: str, namespace: str) -> Part | None:
        source = self._locations.find(part.file.name, location)
        if source is None:
            return None
        file, path = self._file(source), join_location(part.path, location)
        exact = source.name in (location, join_location(part.file.name, location))
        if file.namespace != namespace and (file.namespace or reference.tag == _IMPORT):
            if not exact:
                return None
            raise part.file.error(
                reference,
                f"{quoted(source.name)} must be for {spell_namespace(namespace)}, "
                f"but is for {spell_namespace(file.namespace)}.",
            )
        target = self._part(file, namespace, path)
        # A file name alone cannot stand for both a/types.xsd and b/types.xsd.
        return None if not exact and _surely_differ(path, target.path) else target

    def _apply(self, change: _Change) -> None:
        part, instruction, target = change
        replacements = [_definition(part.file, child) for child in self.children(instruction)]
        if not replacements:
            return
        places = {
            definition.key: (holder, index)
            for holder in _with_included(target)
            for index, definition in enumerate(holder.definitions)
        }
        for new in replacements:
            if new.key not in places:
                if instruction.tag == _REDEFINE:
                    problem = f'the redefined schema does not define "{truncate(new.name)}".'
                    raise part.file.error(new.element, problem)
                continue
            holder, index = places[new.key]
            if instruction.tag == _OVERRIDE:
                holder.definitions[index] = new
                holder.imports |= part.imports
            else:
                original = f"{new.name}.redefined-{self.parts.index(part)}"
                new.original = holder.definitions[index].name = original
                part.definitions.append(new)


def _definition(file: SchemaFile, element: Element) -> Definition:
    return Definition(file, element, element.get("name", "").strip())


def _with_included(start: Part) -> list[Part]:
    found = [start]
    for part in found:
        found += [each for each in dict.fromkeys(part.included) if each not in found]
    return found


def _surely_differ(path: str, other: str) -> bool:
    """The main schema's own place is unknown, so only paths that start alike can be told apart."""
    return (
        bool(other)
        and path != other
        and path.count("../") == other.count("../")
        and (":" in path) == (":" in other)
    )
