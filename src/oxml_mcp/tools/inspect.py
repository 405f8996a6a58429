"""xml_inspect: a document's summary, or the listed files."""

from __future__ import annotations

from oxml_mcp.json_text import encode_json
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.declaration import (
    DOCUMENT_ARGUMENTS,
    INTEGER,
    STRING,
    STRING_MAP,
    STRINGS,
    Answer,
    Json,
    Tool,
)
from oxml_mcp.tools.stored import first_names
from oxml_mcp.tools.summary import summarize

_COUNTS: Json = {"type": "object", "additionalProperties": INTEGER}


def _run(call: Call) -> Answer:
    store = call.host.documents
    if store and not call.arguments and store.names():
        return _list_files(call, list(store.names()))
    document = call.document()
    summary, left_out = summarize(document, call.host.limits.summary_characters)
    if left_out:
        call.hints.append(
            f"Left out to keep this short: {left_out}. xml_query sees all of the document: "
            "distinct-values(PATH/*/name()) lists the children under a path."
        )
    if name := call.arguments.get("document") or (store and store.keep(document.text)):
        summary["document"] = name
    return Answer(_describe(summary), summary)


def _list_files(call: Call, names: list[str]) -> Answer:
    fitting = first_names(names, call.host.limits.summary_characters)
    if len(fitting) < len(names):
        call.hints.append(
            f"{len(names) - len(fitting)} more files are left out. "
            "Pass a guess as `document`, and the error gives the close names."
        )
    lines = ["Listed files (pass a name as `document`):", *(f"  {name}" for name in fitting)]
    return Answer("\n".join(lines), {"documents": fitting})


def _describe(summary: Json) -> str:
    lines = [f"Root element: {summary['root']}", f"Maximum depth: {summary['max_depth']}"]
    lines += ["Elements:", *(f"  {name}: {count}" for name, count in summary["elements"].items())]
    if summary["namespaces"]:
        lines.append("Namespaces (pass these to xml_query as `namespaces`):")
        lines += (f"  {uri}: {count} element(s)" for uri, count in summary["namespaces"].items())
    if summary["prefixes"]:
        lines.append(f"Prefixes, ready to pass as `namespaces`: {encode_json(summary['prefixes'])}")
    lines.append("Outline (path, count, attributes, sample):")
    for entry in summary["outline"]:
        attributes = "".join(f" @{name}" for name in entry["attributes"])
        sample = f" {encode_json(entry['sample'])}" if entry["sample"] else ""
        lines.append(f"  {entry['path']} ({entry['count']}){attributes}{sample}")
    if "document" in summary:
        lines.append(f"Pass this as `document` in place of `xml`: {summary['document']}")
    return "\n".join(lines)


TOOL = Tool(
    name="xml_inspect",
    title="Inspect XML",
    description=(
        "Start here with XML that you have not seen. Gives element counts, an outline of paths "
        "with attributes and samples, and `prefixes` to pass to xml_query as `namespaces`. "
        "Where the server keeps documents, also gives a `document` handle to use in place of "
        "`xml`, and with no arguments lists its files."
    ),
    arguments=DOCUMENT_ARGUMENTS,
    results={
        "root": STRING,
        "max_depth": INTEGER,
        "elements": _COUNTS,
        "namespaces": _COUNTS,
        "prefixes": STRING_MAP,
        "outline": {
            "type": "array",
            "items": {
                "type": "object",
                "properties": {
                    "path": STRING,
                    "count": INTEGER,
                    "attributes": STRINGS,
                    "sample": STRING,
                },
                "required": ["path", "count", "attributes", "sample"],
            },
        },
        "document": STRING,
        "documents": STRINGS,
    },
    run=_run,
)
