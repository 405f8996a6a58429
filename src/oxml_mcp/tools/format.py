"""xml_format: indent or minify."""

from __future__ import annotations

from typing import get_args

from oxml_mcp.document.decoding import encode_as_declared
from oxml_mcp.formatting.formatter import EmptyElements
from oxml_mcp.operations import format
from oxml_mcp.tools import declaration as d
from oxml_mcp.tools.answer import Answer
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.saving import save_changed


def _run(call: Call) -> Answer:
    if call.save_as:
        return _saved(call)
    result = format.run(call.request(format.Request), call.source(), call)
    call.refuse_oversized(result.xml, is_xml=True)
    return Answer(result.xml, result.to_json())


def _saved(call: Call) -> Answer:
    source = call.with_bytes(call.source())
    result = format.run(call.request(format.Request, as_saved=True), source, call)
    encode = source.saved.encode if source.saved else encode_as_declared
    contents = {source.name or "": encode(result.xml + result.line_end)}
    return save_changed(call, contents, result.sizes(), result.xml)


TOOL = d.Tool(
    name="xml_format",
    title="Format XML",
    description=(
        "Indent or minify XML. Only layout changes: text, prose, comments, CDATA and "
        "entity references stay as written."
    ),
    arguments={
        **d.ONE_DOCUMENT,
        "indent": {
            **d.INTEGER,
            "minimum": 0,
            "maximum": 255,
            "default": 0,
            "description": "Spaces per level. 0 minifies.",
        },
        "empty_elements": {
            **d.STRING,
            "enum": list(get_args(EmptyElements)),
            "default": "self-closing",
            "description": "<a/>, <a /> or <a></a>.",
        },
        "max_characters": d.MAX_CHARACTERS,
    },
    results={"xml": d.STRING, "original_size": d.INTEGER, "formatted_size": d.INTEGER},
    required_results=("xml", "original_size", "formatted_size"),
    run=_run,
    can_save=True,
)
