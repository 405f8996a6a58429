"""xml_check: is the text well-formed XML, and if not, where and why."""

from __future__ import annotations

from oxml_mcp.limits import text_weight
from oxml_mcp.operations import Json, Source, check
from oxml_mcp.operations.sharing import each_shared
from oxml_mcp.tools import declaration as d
from oxml_mcp.tools.answer import Answer, Entry, verdict_on_many
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.wording import FOR_MODELS

_PATCH_IN_TEXT = 3_000  # the text of an error is short, and the faults need room too


def _run(call: Call) -> Answer:
    documents = call.documents(sheets=False)
    results = list(each_shared(documents, call, check.run))
    failed = [result for result in results if not result.is_well_formed]
    if isinstance(documents, Source):
        (result,) = results
        data = result.to_json(FOR_MODELS)
        if not result.repaired:
            text = result.fault.message(FOR_MODELS) if result.fault else result.verdict
            return Answer(text, data, is_error=bool(failed))
        failures = result.faults(FOR_MODELS)
        verdict = f"The document is not well-formed: it has {len(failures):,} fault(s)."
    else:
        failures = check.failures(results, FOR_MODELS)
        data = {"well_formed": not failed and not documents.errors}
        verdict = verdict_on_many(documents, len(failed), "well-formed")
    data["failure_count"] = len(failures)
    verdict += _with_patch(call, failed, data)
    entries = map(_entry, failures[call.arguments["offset"] :])
    listing = call.listing("failures", entries, len(failures))
    return Answer(verdict, data, bool(failed), listing).with_selection(documents)


def _with_patch(call: Call, failed: list[check.Result], data: Json) -> str:
    """Adds the patch to `data`, and gives what the text says of it."""
    if not (patch := check.patch_of(failed)) or call.arguments["offset"]:
        return ""
    repairs = "repairs them all"
    if any(result.fault for result in failed):
        repairs = "is not enough: the last fault listed for a document remains"
    if text_weight(patch) > call.page_characters:
        return (
            f" A patch that {repairs} is {len(patch):,} characters, so it is left out. "
            "The command `oxml-mcp check --recover` prints it."
        )
    data["patch"] = patch
    if len(patch) > _PATCH_IN_TEXT:
        return f" The structured result has a `patch` that {repairs}."
    return f" This patch {repairs}. No file was written.\n{patch}"


def _entry(failure: Json) -> Entry:
    other_file = f" of {failure['file']}" if "file" in failure else ""
    place = f"line {failure['line']}, column {failure['column']}{other_file}"
    name = f"{failure['document']}: " if "document" in failure else ""
    return Entry(failure, f"{name}{place}: {failure['message']}")


TOOL = d.Tool(
    name="xml_check",
    title="Check XML",
    description=(
        "Check that XML is well-formed. If not, gives the line, column and cause. "
        "`recover` lists every fault, with a patch. For a schema, use xml_validate."
    ),
    arguments={
        **d.ONE_OR_MANY,
        "recover": d.BOOLEAN,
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
        "patch": d.STRING,
    },
    required_results=("well_formed",),
    run=_run,
)
