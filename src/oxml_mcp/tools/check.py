"""xml_check: is the text well-formed XML, and if not, where and why."""

from __future__ import annotations

from operator import attrgetter
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document, parse, refuse_leading_space
from oxml_mcp.document.nodes import COMMENT, INSTRUCTION
from oxml_mcp.document.skim import skim
from oxml_mcp.errors import NotWellFormedError, UnavailableEntityError, truncate
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.declaration import BOOLEAN, DOCUMENT_ARGUMENTS, INTEGER, STRING, Answer, Tool


def _run(call: Call) -> Answer:
    text = call.text()
    try:
        refuse_leading_space(text)
        skimmed = skim(text, call.host.limits)
        nodes = skimmed.count_nodes() if skimmed else count_nodes(_read(call, text))
    except NotWellFormedError as error:
        place = {"line": error.line, "column": error.column}
        return Answer(str(error), {"well_formed": False, **place, "message": error.cause}, True)
    text = f"The document is well-formed ({nodes} nodes)."
    return Answer(text, {"well_formed": True, "nodes": nodes})


def _read(call: Call, text: str) -> Document:
    try:
        return call.parse(text)
    except UnavailableEntityError:
        document = parse(text, call.host.limits, need_values=False)
    name, _, reason = document.source.doctype.unavailable[0]
    call.hints.append(f"The entity &{truncate(name)}; {reason}, so its text was not checked.")
    return document


def count_nodes(document: Document) -> int:
    nodes = list(document.top.iter())
    attributes = sum(map(len, map(Element.keys, nodes)))
    texts = sum(len(list(filter(None, map(attrgetter(slot), nodes)))) for slot in ("text", "tail"))
    # What a comment or instruction says is kept as its `text`, but is no text node.
    remarks = [*document.by_tag(COMMENT), *document.by_tag(INSTRUCTION)]
    return len(nodes) + attributes + texts - sum(bool(remark.text) for remark in remarks)


TOOL = Tool(
    name="xml_check",
    title="Check XML",
    description=(
        "Check that XML is well-formed. If it is not, gives the line, column and cause. "
        "To check against a schema, use xml_validate."
    ),
    arguments=DOCUMENT_ARGUMENTS,
    results={
        "well_formed": BOOLEAN,
        "nodes": INTEGER,
        "line": INTEGER,
        "column": INTEGER,
        "message": STRING,
    },
    required_results=("well_formed",),
    run=_run,
)
