"""xml_format: indent or minify."""

from __future__ import annotations

from typing import get_args

from oxml_mcp.document import parse
from oxml_mcp.document.formatting import EmptyElements, format_document
from oxml_mcp.document.skim import skim
from oxml_mcp.limits import utf8_size
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.declaration import DOCUMENT_ARGUMENTS, INTEGER, STRING, Answer, Tool


def _run(call: Call) -> Answer:
    text, limits = call.text(), call.host.limits
    source = (skim(text, limits) or parse(text, limits, need_values=False)).source
    call.hints += source.space_hints
    formatted = format_document(
        source, limits, call.arguments["indent"], call.arguments["empty_elements"]
    )
    sizes = {"original_size": utf8_size(text), "formatted_size": utf8_size(formatted)}
    return Answer(formatted, {"xml": formatted, **sizes})


TOOL = Tool(
    name="xml_format",
    title="Format XML",
    description=(
        "Indent or minify XML. Only layout changes: text, mixed content, comments, CDATA and "
        "entity references stay as written."
    ),
    arguments={
        **DOCUMENT_ARGUMENTS,
        "indent": {
            **INTEGER,
            "minimum": 0,
            "maximum": 255,
            "default": 0,
            "description": "Spaces per level. 0 minifies.",
        },
        "empty_elements": {
            **STRING,
            "enum": list(get_args(EmptyElements)),
            "default": "self-closing",
            "description": "<a/>, <a /> or <a></a>.",
        },
    },
    results={"xml": STRING, "original_size": INTEGER, "formatted_size": INTEGER},
    required_results=("xml", "original_size", "formatted_size"),
    run=_run,
)
