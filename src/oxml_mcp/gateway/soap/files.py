"""Reads a WSDL and what it imports from disk. A URL is never fetched: a local copy stands in."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from oxml_mcp.disk.resolver import DiskResolver, read_file
from oxml_mcp.document import Document, parse
from oxml_mcp.document.locations import is_url, join_location, quoted
from oxml_mcp.document.resolver import File, Reference
from oxml_mcp.errors import LocatedError, OxmlError, SchemaError
from oxml_mcp.gateway.soap.contract import Contract
from oxml_mcp.limits import NATIVE
from oxml_mcp.validation.xsd.loading.soap_encoding import (
    SOAP_ENCODING_NAMESPACE,
    soap_encoding_schema,
)
from oxml_mcp.validation.xsd.names import BUILT_IN_NAMESPACES, XS

WSDL = "{http://schemas.xmlsoap.org/wsdl/}"
_WSDL_2 = "{http://www.w3.org/ns/wsdl}description"
_KNOWN_NAMESPACES = {*BUILT_IN_NAMESPACES, WSDL[1:-1], SOAP_ENCODING_NAMESPACE}
_SCHEMA_REFERENCES = [XS + tag for tag in ("import", "include", "redefine", "override")]


class _Import(NamedTuple):
    base: File
    location: str
    namespace: str | None
    is_from_wsdl: bool


class WsdlFiles:
    """Raises SchemaError."""

    def __init__(self, path: Path) -> None:
        self._folder = path.absolute().parent
        self._trees: dict[File, Document] = {}
        self._imports: dict[str, File] = {}
        self._pending: list[_Import] = []
        #: The schemas that are named by a URL and have no local copy.
        self.missing: list[str] = []
        try:
            main = self._add(read_file(self._folder / path.name))
        except OSError as error:
            raise SchemaError(f"Cannot read {path}: {error.strerror}.") from None
        if (tag := self._tree(main).root.tag) != WSDL + "definitions":
            kind = "WSDL 2.0, and only WSDL 1.1 is read" if tag == _WSDL_2 else "no WSDL"
            raise SchemaError(f"{quoted(path.name)} is {kind}.")
        self._resolver = DiskResolver([self._folder]).for_module(main)
        while self._pending:
            # One without a location goes last, since another file may yet bring its namespace.
            self._pending.sort(key=lambda each: bool(each.location))
            self._follow(self._pending.pop())
        self.definitions = [tree for tree in self._added() if tree.root.tag == WSDL + "definitions"]
        del self._imports[main.name]
        if any(tree.root.find(".//*[@use='encoded']") is not None for tree in self.definitions):
            encoding = soap_encoding_schema()  # a part may have one of its types
            self._imports[encoding.name] = encoding
        self.contract = Contract(main, self._imports)

    def _added(self) -> list[Document]:
        return list(map(self._tree, dict.fromkeys(self._imports.values())))

    def _add(self, file: File) -> File:
        if file.name not in self._imports:
            self._imports[file.name] = file
            self._pending += _imports_in(file, self._tree(file))
        return file

    def _tree(self, file: File) -> Document:
        if file not in self._trees:
            try:
                self._trees[file] = parse(file.text, NATIVE)
            except LocatedError as error:
                raise SchemaError(f"{file.name}: {error}") from None
        return self._trees[file]

    def _follow(self, wanted: _Import) -> None:
        base, location = wanted.base, wanted.location
        found = self._resolver.find(Reference(location, base, "module")) if location else None
        if found and is_url(location) and not self._holds(found, wanted.namespace):
            found = None  # a namesake
        if found := found or self._local_copy(wanted):
            self._imports[join_location(base.name, location or found.name)] = self._add(found)
        elif wanted.is_from_wsdl or (location and not is_url(location)):
            raise SchemaError(
                f"{quoted(posixpath.basename(base.name))} imports {quoted(location)}, which is not "
                f"on disk. Nothing is fetched: save it in {self._folder}."
            )
        elif location and wanted.namespace not in _KNOWN_NAMESPACES:
            self.missing.append(quoted(location))

    def _holds(self, file: File, namespace: str | None) -> bool:
        root = self._tree(file).root
        return root.tag != XS + "schema" or namespace in (None, root.get("targetNamespace", ""))

    def _local_copy(self, wanted: _Import) -> File | None:
        """The file beside the WSDL with the import's namespace. The file name settles a tie."""
        schemas = (root for tree in self._added() for root in tree.root.iter(XS + "schema"))
        loaded = {None, *(root.get("targetNamespace") for root in schemas)}
        if not wanted.location and wanted.namespace in loaded:
            return None
        file_name = posixpath.basename(join_location("", wanted.location))
        fitting = {}
        for path in self._folder.iterdir():
            if path.name == file_name or path.suffix.lower() in (".xsd", ".wsdl"):
                with suppress(OxmlError, OSError):
                    root = self._tree(file := read_file(path)).root
                    is_kind = (root.tag == WSDL + "definitions") == wanted.is_from_wsdl
                    is_for = root.get("targetNamespace", "") == wanted.namespace
                    is_named = path.name == file_name and (is_for or wanted.namespace is None)
                    if is_named or (is_kind and is_for and file.name != wanted.base.name):
                        fitting[path.name] = file
        return fitting.get(file_name) or (fitting.popitem()[1] if len(fitting) == 1 else None)


def _imports_in(file: File, document: Document) -> Iterator[_Import]:
    for element in document.root.iterfind(WSDL + "import"):
        if location := element.get("location", "").strip():
            yield _Import(file, location, element.get("namespace"), is_from_wsdl=True)
    for tag in _SCHEMA_REFERENCES:
        for element in document.root.iter(tag):
            location = element.get("schemaLocation", "").strip()
            yield _Import(file, location, element.get("namespace"), is_from_wsdl=False)
