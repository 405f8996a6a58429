"""Gathers a schema's documents, and carries out its includes, redefines and overrides.

xmlschema is left no reference to follow, so it has nothing to fetch. That also avoids its faults
here: it loses the facets of a redefined simple type, and overrides only what is directly included.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document.catalogs import is_catalog
from oxml_mcp.document.locations import (
    is_other_folder,
    is_other_version,
    is_url,
    join_location,
    match_by_suffix,
    quoted,
)
from oxml_mcp.document.nodes import XML_NAMESPACE, is_element, join_name, split_name
from oxml_mcp.document.resolver import File, Reference, Resolver
from oxml_mcp.errors import LimitError
from oxml_mcp.limits import Limits
from oxml_mcp.validation.xsd.components.classes import is_built_in
from oxml_mcp.validation.xsd.loading.files import SchemaFile, SourceFile
from oxml_mcp.validation.xsd.loading.parts import (
    Definition,
    Part,
    definition_of,
    override,
    redefine,
)
from oxml_mcp.validation.xsd.loading.soap_encoding import (
    SOAP_ENCODING_NAMESPACE,
    soap_encoding_schema,
    uses_soap_encoding,
)
from oxml_mcp.validation.xsd.missing import Missing, missing_error
from oxml_mcp.validation.xsd.names import BUILT_IN_NAMESPACES, XS, XSD_NAMESPACE, format_namespace

MOST_DOCUMENTS = 990  # xmlschema takes 1,000, its own among them

_IMPORT, _REDEFINE, _OVERRIDE = XS + "import", XS + "redefine", XS + "override"
_REFERENCES = (XS + "include", _IMPORT, _REDEFINE, _OVERRIDE)
_SCHEMA_TAG = re.compile(r"<(?:[\w.-]+:)?(?:schema|definitions|description)\s")


class _Change(NamedTuple):
    part: Part
    instruction: Element
    target: Part


class Composition:
    def __init__(
        self,
        main: File,
        resolver: Resolver,
        version: str,
        limits: Limits,
        *,
        lenient: bool = False,
    ) -> None:
        self.version, self.lenient = version, lenient
        self.parts: list[Part] = []
        self.missing: list[Missing] = []
        #: The names of supplied files that were not used.
        self.unused: list[str] = []
        #: Imported files that repeat definitions of a namespace that was already loaded.
        self.skipped_copies: list[SchemaFile] = []
        #: By URL, the file under another path that was taken for it.
        self.stand_ins: dict[str, str] = {}
        self.left_out: set[Element] = set()
        self._resolver, self.limits = resolver, limits
        self._files: dict[str, list[SourceFile]] = {}
        self._parts: dict[tuple[SchemaFile, str], Part] = {}
        self._defined: set[tuple[str, tuple[str, str]]] = set()
        self._changes: list[_Change] = []
        self._is_reached = True
        self._used: set[SourceFile] = set()
        self._supplied_namespaces: set[str] = set()
        self._gather_file(self._schema_holder(main), path="")
        self._gather_supplied()
        self._settle_imports()
        for change in reversed(self._changes):
            self._apply(change)

    def children(self, element: Element) -> Iterator[Element]:
        """The child elements, without annotations and what `vc:` attributes hide."""
        for child in () if element in self.left_out else filter(is_element, element):
            if child.tag != XS + "annotation" and child not in self.left_out:
                yield child

    def drop_repeated_definitions(self) -> None:
        """Of several definitions with one name, the first stays."""
        first: dict[tuple[str, tuple[str, str]], Definition] = {}
        for part in self.parts:
            part.definitions = [
                each
                for each in part.definitions
                if not each.name or first.setdefault((part.namespace, each.key), each) is each
            ]

    def _file(self, source: File) -> SourceFile:
        """The same text under another name is the same file, unless it refers to other files."""
        twins = self._files.setdefault(source.text, [])
        for twin in twins:
            base = twin.source
            if base.name == source.name or self._targets(twin, base) == self._targets(twin, source):
                return twin
        twins.append(file := SourceFile(source, self.limits))
        for schema in file.schemas:
            self.left_out |= schema.left_out(self.version)
        return file

    def _schema_holder(self, source: File) -> SourceFile:
        file = self._file(source)
        if not file.holds_schemas:
            raise file.wrong_kind()
        self._used.add(file)
        return file

    def _find(self, base: File, location: str) -> File | None:
        return self._resolver.find(Reference(location, base.as_base(), "module"))

    def _targets(self, file: SourceFile, base: File) -> list[str | None]:
        found = (self._find(base, location) for location in file.locations)
        return [source and source.text for source in found]

    def _part(self, file: SchemaFile, namespace: str, path: str) -> Part:
        if (file, namespace) not in self._parts:
            if len(self.parts) == MOST_DOCUMENTS:
                raise LimitError(f"The schema has more than {MOST_DOCUMENTS} files, the limit.")
            self.parts.append(part := Part(file, namespace, path, self._is_reached))
            self._parts[file, namespace] = part
        return self._parts[file, namespace]

    def _gather_file(self, start: SourceFile, path: str) -> None:
        """An XSD, or the schemas of a WSDL and of the files that it imports."""
        paths = {start: path}
        files = [start]
        for file in files:
            for location in file.wsdl_locations:
                source = self._find(file.source, location)
                if source is None:
                    self.missing.append(Missing(None, location, imported=False))
                elif (target := self._schema_holder(source)) not in paths:
                    paths[target] = join_location(paths[file], location)
                    files.append(target)
        imports: list[tuple[Part, Element]] = []
        for file in files:
            for schema in file.schemas:
                done = len(self.parts)
                self._part(schema, schema.namespace, paths[file])
                imports += self._gather_includes(done)
        # Depth first, so that of two copies the one that libxml2 would take is taken.
        pending = imports[::-1]
        while pending:
            done = len(self.parts)
            self._follow(*pending.pop())
            pending += reversed(self._gather_includes(done))

    def _gather_includes(self, start: int) -> list[tuple[Part, Element]]:
        """Reads the parts from `start` on, with all that they include. Returns their imports.

        They are dropped again if they define something that their namespace already has.
        """
        imports, missing, changes, done = [], len(self.missing), len(self._changes), start
        while done < len(self.parts):
            part, done = self.parts[done], done + 1
            for child in self.children(part.file.root):
                if child.tag == _IMPORT:
                    imports.append((part, child))
                elif child.tag in _REFERENCES:
                    self._follow(part, child)
                elif part.namespace == XML_NAMESPACE or not is_built_in(
                    child.tag, join_name(part.namespace, child.get("name", "")), self.version
                ):
                    part.definitions.append(definition_of(part.file, child))
        new = self.parts[start:]
        defined = {
            (part.namespace, each.key) for part in new for each in part.definitions if each.name
        }
        # A WSDL may repeat a definition beside new ones. A lenient load drops just that.
        if self._defined.isdisjoint(defined) or (self.lenient and new[0].file.in_wsdl):
            self._defined |= defined
            return imports
        if new[0].namespace != XML_NAMESPACE:  # many schemas bring their own xml.xsd
            self.skipped_copies.append(new[0].file)
        for part in new:
            del self._parts[part.file, part.namespace]
        del self.parts[start:], self.missing[missing:], self._changes[changes:]
        return []

    def _gather_supplied(self) -> None:
        """First those that an import names by namespace only, then those for a wildcard's use."""
        supplied = {
            name: self._file(source)
            for name, source in self._resolver.supplied.items()
            if XSD_NAMESPACE in source.text and _SCHEMA_TAG.search(source.text)
        }
        # One without a target namespace goes last: another may yet include it.
        files = sorted(supplied.values(), key=lambda file: not any(_namespaces(file)))
        loaded = self._loaded_namespaces()
        while wanted := {each.namespace for each in self.missing if each.imported} - loaded:
            if not self._gather_unused([file for file in files if _namespaces(file) & wanted]):
                break
            loaded = self._loaded_namespaces()
        self._refuse_other_versions(supplied)
        self._is_reached = False
        self._gather_unused([file for file in files if _namespaces(file) - loaded])
        if SOAP_ENCODING_NAMESPACE not in self._loaded_namespaces() and any(
            uses_soap_encoding(part.file) for part in self.parts
        ):
            self._gather_unused([self._file(soap_encoding_schema())])
        self.unused = [
            name
            for name, source in self._resolver.supplied.items()
            if not is_catalog(source.text)
            if name not in supplied
            or not (
                supplied[name] in self._used or _namespaces(supplied[name]) & BUILT_IN_NAMESPACES
            )
        ]

    def _refuse_other_versions(self, supplied: dict[str, SourceFile]) -> None:
        """Its namespace alone would let `v1/types.xsd` stand for `v2/types.xsd`."""
        for missing, (key, file) in product(() if self.lenient else self.missing, supplied.items()):
            conflicts = is_other_version if missing.imported else is_other_folder
            if conflicts(key, missing.path) and _namespaces(file) & {missing.namespace, ""}:
                is_included_elsewhere = file in self._used and not missing.imported
                if not is_included_elsewhere:
                    raise missing_error([missing], f"{quoted(key)} is in another folder")

    def _gather_unused(self, files: list[SourceFile]) -> bool:
        """Whether there were any."""
        count = len(self._used)
        for file in files:
            if file not in self._used:
                self._used.add(file)
                self._gather_file(file, file.source.name)
                self._supplied_namespaces |= _namespaces(file)
        return len(self._used) > count

    def _loaded_namespaces(self) -> set[str]:
        return {part.namespace for part in self.parts} | BUILT_IN_NAMESPACES

    def _settle_imports(self) -> None:
        """A supplied or embedded schema satisfies an import of its namespace, at any location."""
        in_wsdl = [part for part in self.parts if part.file.in_wsdl]
        siblings = {part.namespace for part in in_wsdl}
        loaded = self._loaded_namespaces() - BUILT_IN_NAMESPACES
        for part in self.parts if self.lenient else in_wsdl:
            part.imports |= loaded  # WSDL files often leave these out
        met = siblings | self._supplied_namespaces
        self.missing = [
            each for each in self.missing if not (each.imported and each.namespace in met)
        ]

    def _follow(self, part: Part, reference: Element) -> None:
        imported = reference.tag == _IMPORT
        namespace = reference.get("namespace", "").strip() if imported else part.namespace
        location = reference.get("schemaLocation", "").strip()
        if imported:
            # A WSDL's wrapper schema, which only imports, may have any namespace or none.
            if namespace == part.namespace and not part.file.in_wsdl:
                raise part.file.error(reference, "it imports its own namespace. Use xs:include.")
            part.imports.add(namespace)
        target = self._target(part, reference, location, namespace) if location else None
        if target is None and namespace not in BUILT_IN_NAMESPACES:
            missing = Missing(
                namespace, location, imported, join_location(part.file.name, location)
            )
            if next(self.children(reference), None) is not None:
                raise missing_error([missing], f"its {split_name(reference.tag)[1]} needs it")
            self.missing.append(missing)
        elif target and not imported:
            part.included.append(target)
            self._changes.append(_Change(part, reference, target))

    def _target(self, part: Part, reference: Element, location: str, namespace: str) -> Part | None:
        source = self._find(part.file.source, location)
        if source is None:
            return None
        holder, path = self._file(source), join_location(part.path, location)
        # Whether it has the location's whole name, and not only its file name
        names = (location, join_location(part.file.name, location))
        exact = source.name in names or source in map(self._resolver.supplied.get, names)
        fitting = [
            file
            for file in holder.schemas
            if file.namespace == namespace or not (file.namespace or reference.tag == _IMPORT)
        ]
        if not fitting:
            if not holder.schemas:
                raise holder.wrong_kind()
            if not exact:
                return None
            raise part.file.error(
                reference,
                f"{quoted(source.name)} must be for {format_namespace(namespace)}, "
                f"but is for {format_namespace(holder.schemas[0].namespace)}.",
            )
        if not exact and is_url(location) and not match_by_suffix(location, [source.name]):
            self.stand_ins[location] = source.name
        self._used.add(holder)
        target = self._part(fitting[0], namespace, path)
        # A file name alone cannot stand for both a/types.xsd and b/types.xsd.
        return None if not exact and _surely_differ(path, target.path) else target

    def _apply(self, change: _Change) -> None:
        part, instruction, target = change
        replacements = [definition_of(part.file, child) for child in self.children(instruction)]
        if replacements and instruction.tag == _OVERRIDE:
            override(part, replacements, target)
        elif replacements:
            redefine(part, replacements, target, f".redefined-{self.parts.index(part)}")


def _namespaces(file: SourceFile) -> set[str]:
    return {schema.namespace for schema in file.schemas}


def _surely_differ(path: str, other: str) -> bool:
    """The main schema's own place is unknown, so only paths that start alike can be told apart."""
    return (
        bool(other)
        and path != other
        and path.count("../") == other.count("../")
        and (":" in path) == (":" in other)
    )
