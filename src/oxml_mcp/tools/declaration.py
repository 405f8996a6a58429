"""How a tool is declared: once, for every host."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from oxml_mcp.limits import MOST_PAGE_CHARACTERS
from oxml_mcp.tools.call import Call

Json: TypeAlias = dict[str, Any]

STRING: Json = {"type": "string"}
INTEGER: Json = {"type": "integer"}
BOOLEAN: Json = {"type": "boolean"}
STRINGS: Json = {"type": "array", "items": STRING}
STRING_MAP: Json = {"type": "object", "additionalProperties": STRING}

#: The two ways to give a document. `Call.text` requires exactly one.
DOCUMENT_ARGUMENTS: Mapping[str, Json] = {
    "xml": {**STRING, "description": "The XML text itself, not a path."},
    "document": {**STRING, "description": "Instead of xml: a handle or a listed file's name."},
}

#: `Call.resolver` reads it.
DTD_FILES: Json = {**STRING_MAP, "description": "DTDs and included files: location to text."}

#: `Call.page_characters` reads it.
MAX_CHARACTERS: Json = {
    **INTEGER,
    "minimum": 1,
    "maximum": MOST_PAGE_CHARACTERS,
    "description": "Result size; 40000 by default.",
}


@dataclass(frozen=True)
class Answer:
    """`text` and `data` each stand alone. The call's hints are added to both."""

    text: str
    data: Json
    is_error: bool = False
    #: Ends the text, after the hints.
    paging_note: str = ""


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

    def listing(self) -> Json:
        """The tool's entry in `tools/list`."""
        return {
            "name": self.name,
            "title": self.title,
            "description": self.description,
            "inputSchema": {
                **_object_schema(self.arguments, self.required_arguments),
                "additionalProperties": False,
            },
            "outputSchema": _object_schema(
                {**self.results, "hints": STRINGS}, self.required_results
            ),
            "annotations": {
                "readOnlyHint": True,
                "destructiveHint": False,
                "idempotentHint": True,
                "openWorldHint": False,
            },
        }


def _object_schema(properties: Mapping[str, Json], required: tuple[str, ...]) -> Json:
    schema: Json = {"type": "object", "properties": dict(properties)}
    return {**schema, "required": list(required)} if required else schema
