"""Reads a WSDL and what it imports from disk. A URL is never fetched: a local copy stands in."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from oxml_mcp.document import Document, parse
from oxml_mcp.document.decoding import decode
from oxml_mcp.errors import LocatedError, OxmlError, SchemaError
from oxml_mcp.gateway.soap.contract import Contract
from oxml_mcp.limits import NATIVE
from oxml_mcp.validation.xsd.loading.locations import File, join_location, quoted
from oxml_mcp.validation.xsd.names import BUILT_IN_NAMESPACES, XS

WSDL = "{http://schemas.xmlsoap.org/wsdl/}"
_WSDL_2 = "{http://www.w3.org/ns/wsdl}description"
_KNOWN_NAMESPACES = {*BUILT_IN_NAMESPACES, WSDL[1:-1], "http://schemas.xmlsoap.org/soap/encoding/"}
_SCHEMA_REFERENCES = [XS + tag for tag in ("import", "include", "redefine", "override")]


class _Reference(NamedTuple):
    #: The name of the file that it is in.
    base: str
    location: str
    namespace: str | None
    is_from_wsdl: bool

    @property
    def is_url(self) -> bool:
        return "://" in self.location


class WsdlFiles:
    """Raises SchemaError. Files are named by their paths from the WSDL's folder."""

    def __init__(self, path: Path) -> None:
        self._folder = path.parent
        self._documents: dict[str, Document] = {}
        self._imports: dict[str, File] = {}
        self._pending: list[_Reference] = []
        #: The schemas that are named by a URL and have no local copy.
        self.missing: list[str] = []
        main = self._add(path.name)
        root = self._documents[path.name].root
        if root.tag != WSDL + "definitions":
            kind = "WSDL 2.0, and only WSDL 1.1 is read" if root.tag == _WSDL_2 else "no WSDL"
            raise SchemaError(f"{quoted(path.name)} is {kind}.")
        while self._pending:
            # One without a location goes last, since another file may yet bring its namespace.
            self._pending.sort(key=lambda reference: bool(reference.location))
            self._follow(self._pending.pop())
        del self._imports[path.name]
        self.contract = Contract(main, self._imports)

    @property
    def definitions(self) -> list[Document]:
        return [it for it in self._documents.values() if it.root.tag == WSDL + "definitions"]

    def _add(self, name: str) -> File:
        if name not in self._documents:
            self._documents[name] = document = self._read(name)
            self._imports[name] = File(name, document.text)
            self._pending += _references(name, document)
        return self._imports[name]

    def _read(self, name: str) -> Document:
        try:
            return parse(decode((self._folder / name).read_bytes()), NATIVE)
        except OSError as error:
            raise SchemaError(f"Cannot read {self._folder / name}: {error.strerror}.") from None
        except LocatedError as error:
            raise SchemaError(f"{self._folder / name}: {error}") from None

    def _follow(self, reference: _Reference) -> None:
        name = join_location(reference.base, reference.location)
        if reference.location and not reference.is_url and os.path.isfile(self._folder / name):
            self._add(name)
        elif copy := self._local_copy(reference):
            self._imports[reference.location or copy] = self._add(copy)
        elif reference.is_from_wsdl or (reference.location and not reference.is_url):
            raise SchemaError(
                f"{quoted(reference.base)} imports {quoted(reference.location)}, which is not on "
                f"disk. Nothing is fetched: save it in {self._folder}."
            )
        elif reference.location and reference.namespace not in _KNOWN_NAMESPACES:
            self.missing.append(quoted(reference.location))

    def _local_copy(self, reference: _Reference) -> str | None:
        """The file beside the WSDL with the location's file name, or else its namespace."""
        if not reference.location and reference.namespace in self._schema_namespaces():
            return None
        file_name = posixpath.basename(join_location("", reference.location))
        if file_name and os.path.isfile(self._folder / file_name):
            return file_name
        root = WSDL + "definitions" if reference.is_from_wsdl else XS + "schema"
        fitting = [
            name
            for name, kind in self._neighbours.items()
            if kind == (root, reference.namespace) and name != reference.base
        ]
        return fitting[0] if len(fitting) == 1 else None

    def _schema_namespaces(self) -> set[str | None]:
        roots = (it for each in self._documents.values() for it in each.root.iter(XS + "schema"))
        return {None, *(root.get("targetNamespace") for root in roots)}

    @cached_property
    def _neighbours(self) -> dict[str, tuple[str, str]]:
        """The root's tag and the target namespace of each schema and WSDL in the folder."""
        found = {}
        for path in sorted(self._folder.iterdir()):
            if path.suffix.lower() in (".xsd", ".wsdl"):
                with suppress(OxmlError):
                    root = (self._documents.get(path.name) or self._read(path.name)).root
                    found[path.name] = root.tag, root.get("targetNamespace", "")
        return found


def _references(name: str, document: Document) -> Iterator[_Reference]:
    for element in document.root.iterfind(WSDL + "import"):
        if location := element.get("location", "").strip():
            yield _Reference(name, location, element.get("namespace"), is_from_wsdl=True)
    for tag in _SCHEMA_REFERENCES:
        for element in document.root.iter(tag):
            location = element.get("schemaLocation", "").strip()
            yield _Reference(name, location, element.get("namespace"), is_from_wsdl=False)
