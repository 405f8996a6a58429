"""xml_check: is the text well-formed XML, and if not, where and why."""

from __future__ import annotations

from oxml_mcp.errors import NotWellFormedError
from oxml_mcp.inspection.check import Checker, describe_fault
from oxml_mcp.json_text import encode_json
from oxml_mcp.store import Selection
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.declaration import (
    BOOLEAN,
    DOCUMENT_ARGUMENTS,
    DTD_FILES,
    INTEGER,
    STRING,
    Answer,
    Json,
    Tool,
)
from oxml_mcp.tools.paging import page_of, paging_note
from oxml_mcp.tools.stored import (
    DOCUMENTS,
    select_documents,
    stored_document,
    with_selection,
)
from oxml_mcp.tools.wording import FOR_MODELS


def _run(call: Call) -> Answer:
    checker = Checker(call.host.limits, call.resolver, call.hints)
    if selection := select_documents(call):
        return _check_many(call, checker, selection)
    try:
        if stored := stored_document(call):
            nodes = checker.check_stored(stored)
        else:
            nodes = checker.check_text(call.text())
    except NotWellFormedError as error:
        data = {"well_formed": False, **describe_fault(error, FOR_MODELS)}
        return Answer(error.message(FOR_MODELS), data, is_error=True)
    text = f"The document is well-formed ({nodes} nodes)."
    return Answer(text, {"well_formed": True, "nodes": nodes})


def _check_many(call: Call, checker: Checker, selection: Selection) -> Answer:
    failures = [
        {"document": name, **describe_fault(error, FOR_MODELS)}
        for name, error in checker.failures(selection)
    ]
    offset, count = call.arguments["offset"], selection.document_count
    page = page_of(failures[offset:], call.page_characters, encode_json)
    data: Json = {
        "well_formed": not failures and not selection.errors,
        "failure_count": len(failures),
        "failures": page,
    }
    if offset + len(page) < len(failures):
        data["next_offset"] = offset + len(page)
    if failures:
        verdict = f"{len(failures)} of {count} documents are not well-formed"
        verdict += f", and {count - len(failures)} are:"
    else:
        verdict = (
            f"{'The other' if selection.errors else 'All'} {count} document(s) are well-formed."
        )
    lines = [verdict, *map(_failure_line, page)]
    note = paging_note("failures", offset, len(page), len(failures))
    return with_selection(Answer("\n".join(lines), data, bool(failures), note), selection)


def _failure_line(failure: Json) -> str:
    other_file = f" of {failure['file']}" if "file" in failure else ""
    place = f"line {failure['line']}, column {failure['column']}{other_file}"
    return f"{failure['document']}: {place}: {failure['message']}"


TOOL = Tool(
    name="xml_check",
    title="Check XML",
    description=(
        "Check that XML is well-formed. If not, gives the line, column and cause. "
        "For a schema, use xml_validate."
    ),
    arguments={
        **DOCUMENT_ARGUMENTS,
        "documents": DOCUMENTS,
        "schemas": DTD_FILES,
        "offset": {**INTEGER, "minimum": 0, "default": 0},
    },
    results={
        "well_formed": BOOLEAN,
        "nodes": INTEGER,
        "line": INTEGER,
        "column": INTEGER,
        "message": STRING,
        "failures": {"type": "array", "items": {"type": "object"}},
    },
    required_results=("well_formed",),
    run=_run,
)
