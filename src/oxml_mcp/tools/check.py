"""xml_check: is the text well-formed XML, and if not, where and why."""

from __future__ import annotations

from oxml_mcp.operations import Json, Source, check
from oxml_mcp.tools import declaration as d
from oxml_mcp.tools.answer import Answer, Entry, verdict_on_many
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.wording import FOR_MODELS


def _run(call: Call) -> Answer:
    documents = call.documents()
    results = check.run(documents, call)
    if isinstance(documents, Source):
        (result,) = results
        text = result.fault.message(FOR_MODELS) if result.fault else result.verdict
        return Answer(text, result.to_json(FOR_MODELS), is_error=bool(result.fault))
    failures = check.failures(results, FOR_MODELS)
    data = {"well_formed": not failures and not documents.errors, "failure_count": len(failures)}
    entries = map(_entry, failures[call.arguments["offset"] :])
    listing = call.listing("failures", entries, len(failures))
    verdict = verdict_on_many(documents, len(failures), "well-formed")
    return Answer(verdict, data, bool(failures), listing).with_selection(documents)


def _entry(failure: Json) -> Entry:
    other_file = f" of {failure['file']}" if "file" in failure else ""
    place = f"line {failure['line']}, column {failure['column']}{other_file}"
    return Entry(failure, f"{failure['document']}: {place}: {failure['message']}")


TOOL = d.Tool(
    name="xml_check",
    title="Check XML",
    description=(
        "Check that XML is well-formed. If not, gives the line, column and cause. "
        "For a schema, use xml_validate."
    ),
    arguments={
        **d.ONE_OR_MANY,
        "schemas": d.DTD_FILES,
        "offset": d.OFFSET,
    },
    results={
        "well_formed": d.BOOLEAN,
        "nodes": d.INTEGER,
        "line": d.INTEGER,
        "column": d.INTEGER,
        "message": d.STRING,
        "failures": d.OBJECTS,
    },
    required_results=("well_formed",),
    run=_run,
)
