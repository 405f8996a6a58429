"""xml_format: indent or minify."""

from __future__ import annotations

from typing import get_args

from oxml_mcp.document.signature import SIGNATURE_HINT, is_signed_text
from oxml_mcp.errors import LimitError
from oxml_mcp.formatting.formatter import EmptyElements, checked_source, format_document
from oxml_mcp.limits import utf8_size
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.declaration import (
    DOCUMENT_ARGUMENTS,
    INTEGER,
    MAX_CHARACTERS,
    STRING,
    Answer,
    Tool,
)
from oxml_mcp.tools.paging import refuse_oversized


def _run(call: Call) -> Answer:
    text, limits = call.text(), call.host.limits
    source = checked_source(text, limits)
    call.hints += source.space_hints
    formatted = format_document(
        source, limits, call.arguments["indent"], call.arguments["empty_elements"]
    )
    if formatted != text and is_signed_text(text, limits):
        call.hints.append(SIGNATURE_HINT)
    try:
        refuse_oversized(call, formatted, is_xml=True)
    except LimitError as error:  # an error has no hints, and its handle may be used
        raise LimitError(" ".join([error.cause, *call.hints]), error.remedy) from None
    sizes = {"original_size": utf8_size(text), "formatted_size": utf8_size(formatted)}
    return Answer(formatted, {"xml": formatted, **sizes})


TOOL = Tool(
    name="xml_format",
    title="Format XML",
    description=(
        "Indent or minify XML. Only layout changes: text, prose, comments, CDATA and "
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
        "max_characters": MAX_CHARACTERS,
    },
    results={"xml": STRING, "original_size": INTEGER, "formatted_size": INTEGER},
    required_results=("xml", "original_size", "formatted_size"),
    run=_run,
)
