"""The files that a running stylesheet reads. The resolver decides which it can reach."""

from __future__ import annotations

from oxml_mcp.document import Document
from oxml_mcp.document.cache import estimated_memory
from oxml_mcp.document.external import File, Reference
from oxml_mcp.document.locations import join_location
from oxml_mcp.document.resolver import Resolver
from oxml_mcp.xslt.modules import parse_module
from oxml_mcp.xslt.program import Program


class Reader:
    """Serves one run, in which a file always gives the same nodes."""

    def __init__(self, program: Program, main: File, resolver: Resolver) -> None:
        self._program, self.main, self.resolver = program, main, resolver
        self._documents: dict[File, Document] = {}
        self._located: dict[tuple[str, str], Document | None] = {}
        #: False where a verdict must not rest on a file that was not read.
        self.may_miss = True
        #: The locations that a stylesheet of version 1.0 asked for in vain.
        self.missing: dict[str, None] = {}

    def source(self, document: Document) -> Document:
        """As the stylesheet sees it, which doc() gives for its name too."""
        stripped = self._program.strip(document)
        if document.name:
            self._documents[self.resolver.base(document.name)._replace(text=document.text)] = (
                stripped
            )
        return stripped

    def file(self, location: str, base: str) -> File | None:
        """`base` is the name of a module or a document, changed by any `xml:base`."""
        modules = self._program.modules
        path = join_location(base, location) if location else base
        if path in modules:
            return modules[path].file
        # Only what the stylesheet itself may reach counts, whichever node holds the location.
        is_listed = modules[base].file.listed if base in modules else self.main.listed
        return self.resolver.find(
            Reference(location or base.rpartition("/")[2], File(base, "", is_listed), "data")
        )

    def document(self, location: str, base: str) -> Document | None:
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
