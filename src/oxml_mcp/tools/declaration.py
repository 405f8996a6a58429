"""How a tool is declared: once, for every host."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from oxml_mcp.inputs.formats import FORMATS
from oxml_mcp.limits import MOST_PAGE_CHARACTERS
from oxml_mcp.operations import Json as Json
from oxml_mcp.tools.answer import Answer
from oxml_mcp.tools.call import Call

STRING: Json = {"type": "string"}
INTEGER: Json = {"type": "integer"}
BOOLEAN: Json = {"type": "boolean"}
STRINGS: Json = {"type": "array", "items": STRING}
STRING_MAP: Json = {"type": "object", "additionalProperties": STRING}
OBJECTS: Json = {"type": "array", "items": {"type": "object"}}
OFFSET: Json = {**INTEGER, "minimum": 0, "default": 0}


def described(schema: Json, description: str) -> Json:
    return {**schema, "description": description}


#: `Call.source` and `Call.documents` require exactly one of these.
ONE_DOCUMENT: Mapping[str, Json] = {
    "xml": described(STRING, "The XML text itself, not a path."),
    "document": described(STRING, "Instead of xml: a handle or a listed file's name."),
}
ONE_OR_MANY: Mapping[str, Json] = {
    **ONE_DOCUMENT,
    "documents": described(
        STRINGS, "Instead of xml: names, handles or globs, such as reports/**/*.xml."
    ),
}
FORMAT: Json = {**STRING, "enum": list(FORMATS)}
#: For the tools that only read. The server's instructions explain them once for all.
READING: Mapping[str, Json] = {"format": FORMAT, "recover": BOOLEAN}
#: What `Answer.with_selection` adds.
DOCUMENTS_RESULTS: Mapping[str, Json] = {"document_count": INTEGER, "skipped": OBJECTS}
DTD_FILES = described(STRING_MAP, "DTDs and included files: location to text.")
MAX_CHARACTERS = described(
    {**INTEGER, "minimum": 1, "maximum": MOST_PAGE_CHARACTERS}, "Result size; 40000 by default."
)
_SAVE_AS = described(STRING, "New file for the whole result.")
_SAVED_RESULTS: Mapping[str, Json] = {"saved": OBJECTS, "preview": STRING}


@dataclass(frozen=True)
class Tool:
    """`arguments` and `results` map names to JSON Schemas.

    An argument's schema is also its check: see `arguments.py` for the keywords that count.
    """

    name: str
    title: str
    description: str
    arguments: Mapping[str, Json]
    results: Mapping[str, Json]
    run: Callable[[Call], Answer]
    required_arguments: tuple[str, ...] = field(default=(), kw_only=True)
    required_results: tuple[str, ...] = field(default=(), kw_only=True)
    #: Whether it takes `save_as` on a host that saves files.
    can_save: bool = field(default=False, kw_only=True)

    def with_saving(self) -> Tool:
        if not self.can_save:
            return self
        arguments = {**self.arguments, "save_as": _SAVE_AS}
        # A saved result is not in the reply.
        results = {**self.results, **_SAVED_RESULTS}
        return replace(self, arguments=arguments, results=results, required_results=())

    def listing(self) -> Json:
        """The tool's entry in `tools/list`."""
        is_read_only = "save_as" not in self.arguments
        return {
            "name": self.name,
            "title": self.title,
            "description": self.description,
            # Real clients fail on `additionalProperties: false`, and on an array of types.
            "inputSchema": _object_schema(self.arguments, self.required_arguments),
            "outputSchema": _object_schema(
                {**self.results, "hints": STRINGS}, self.required_results
            ),
            "annotations": {
                "title": self.title,
                "readOnlyHint": is_read_only,
                "destructiveHint": False,
                "idempotentHint": True,
                "openWorldHint": False,
            },
        }


def _object_schema(properties: Mapping[str, Json], required: tuple[str, ...]) -> Json:
    schema: Json = {"type": "object", "properties": dict(properties)}
    return {**schema, "required": list(required)} if required else schema
