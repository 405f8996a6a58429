"""The files that a running stylesheet reads. The resolver decides which it can reach."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping

from oxml_mcp.document import Document
from oxml_mcp.document.cache import estimated_memory
from oxml_mcp.document.external import NO_SUCH_FILE, File, Reference
from oxml_mcp.document.locations import is_below, join_location
from oxml_mcp.document.resolver import Resolver
from oxml_mcp.xslt.modules import parse_module
from oxml_mcp.xslt.program import Program


class Reader:
    """Serves one run, in which a file always gives the same nodes."""

    def __init__(self, program: Program, main: File, resolver: Resolver) -> None:
        self._program, self.main, self.resolver = program, main, resolver
        self._documents: dict[File, Document] = {}
        self._located: dict[tuple[str, File], Document | None] = {}
        #: Files that were found beforehand, by a location and the name of its base.
        self.known: Mapping[tuple[str, str], File] = {}
        #: False where a verdict must not rest on a file that was not read.
        self.may_miss = True
        #: The locations that a stylesheet of version 1.0 asked for, and that do not exist.
        self.missing: dict[str, None] = {}

    def source(self, document: Document) -> Document:
        """The source with white space stripped. doc() of its name gives the same nodes."""
        stripped = self._program.strip(document)
        if document.name:
            self._documents[self.resolver.base(document.name)._replace(text=document.text)] = (
                stripped
            )
        return stripped

    def base(self, name: str) -> File:
        """The base for a module's or a document's name, after any `xml:base`.

        It has the stylesheet's own access to files, whichever node a location comes from.
        """
        module = self._program.modules.get(name)
        return File(name, "", (module.file if module else self.main).listed)

    def file(self, location: str, base: File, encoding: str | None = None) -> File | None:
        path = join_location(base.name, location) if location else base.name
        if module := self._program.modules.get(path):
            return module.file
        reference = Reference(location or posixpath.basename(path), base, "data", encoding=encoding)
        is_own = base == self.base(base.name)
        return (is_own and self.known.get((location, base.name))) or self.resolver.find(reference)

    def notes_as_absent(self, location: str, base: File) -> bool:
        """Whether a file that was not found is known not to exist, and is not just out of reach."""
        folder, path = posixpath.dirname(self.main.name), join_location(base.name, location)
        is_beside = is_below(path, folder) if folder else not re.match(r"\.\./|/|\w+:", path)
        reason = is_beside and self.resolver.why_unread(Reference(path, File("", "", True), "data"))
        if is_absent := self.may_miss and self.main.listed and reason == NO_SUCH_FILE:
            self.missing[location] = None
        return is_absent

    def document(self, location: str, base: File) -> Document | None:
        if (location, base) not in self._located:
            file = self.file(location, base)
            if file and file not in self._documents:
                self._documents[file] = self._parsed(file)
            self._located[location, base] = file and self._documents[file]
        return self._located[location, base]

    def _parsed(self, file: File) -> Document:
        """Code lists and translations are the same in each run, so the program keeps them."""
        program = self._program
        module, kept = program.modules.get(file.name), program.documents.get(file)
        is_module = module is not None and module.file == file
        if kept is None or not (is_module or kept[0].is_current(self.resolver.for_file(file))):
            parsed = (
                module.document
                if module and is_module
                else parse_module(file, program.limits, self.resolver)
            )
            kept = program.documents.put(
                file, (parsed, program.strip(parsed)), estimated_memory(file.text)
            )
        return kept[1]
