"""xml_validate: checks documents against an XML Schema, RELAX NG, a DTD and Schematron rules."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from oxml_mcp.errors import list_some
from oxml_mcp.json_text import encode_json
from oxml_mcp.limits import text_weight
from oxml_mcp.operations import Json, Source, validate
from oxml_mcp.operations.sharing import each_shared
from oxml_mcp.store import Selection
from oxml_mcp.tools import declaration as d
from oxml_mcp.tools.answer import ERROR_CHARACTERS, Answer, Entry, Listing, verdict_on_many
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.paging import page_of
from oxml_mcp.tools.wording import FOR_MODELS
from oxml_mcp.validation.report import Violation
from oxml_mcp.validation.verdict import Tally
from oxml_mcp.validation.xsd.schema import VERSIONS

_MOST_HINTS = 10  # over many documents
_FAILURE_CHARACTERS = 3_000  # the list of invalid documents comes on top of a full page
_SHORTEST_ENTRY = 50  # characters of JSON, so a page never has more entries than this allows


def _run(call: Call) -> Answer:
    documents = call.documents()
    validator = validate.load(request := _request(call), call)
    if not isinstance(documents, Source):
        return _answer_many(call, request, validator.subject, documents).with_selection(documents)
    (result,) = validate.run(validator, documents, call)
    report, data = result.report, result.to_json()
    call.hints += report.hints
    entries = map(_entry, report.violations[call.arguments["offset"] :])
    listing = _listing(call, data, entries, len(report.violations))
    return Answer(result.verdict, data, not report.valid, listing)


def _request(call: Call) -> validate.Request:
    xsd, dtd = call.xsd(), call.arguments.get("dtd")
    rules = [call.file(given, "rules") for given in call.arguments.get("rules", ())]
    if isinstance(dtd, str):
        dtd = dtd == "true" if dtd in ("true", "false") else call.file(dtd, "dtd")
    grammar = call.arguments.get("relaxng")
    relaxng = None if grammar is None else call.file(grammar, "relaxng")
    return call.request(validate.Request, xsd=xsd, rules=rules, dtd=dtd, relaxng=relaxng)


def _answer_many(
    call: Call, request: validate.Request, subject: str, selection: Selection
) -> Answer:
    """Only the violations up to the end of the page are kept."""
    offset = call.arguments["offset"]
    end = offset + call.page_characters // _SHORTEST_ENTRY + 1
    errors: list[Entry] = []
    lesser: list[Entry] = []
    tally = Tally()
    failures: list[Json] = []
    hints: dict[str, list[str]] = {}
    total = 0
    for result in each_shared(selection, call, partial(validate.reports, request)):
        name, report = result.name or "", result.report
        for violation in report.violations:
            if len(entries := errors if violation.severity == "error" else lesser) < end:
                entries.append(_entry(violation, name))
        tally.add(report)
        total += len(report.violations)
        if not report.valid:
            failures.append({"document": name, "violation_count": len(report.violations)})
        for hint in report.hints:
            hints.setdefault(hint, []).append(name)
    for hint, names in list(hints.items())[:_MOST_HINTS]:
        is_of_all = len(names) == len(selection.names)
        call.hints.append(hint if is_of_all else f"{list_some(names, 1)}: {FOR_MODELS.hint(hint)}")
    text = verdict_on_many(selection, len(failures), f"valid against {subject}")
    text = " ".join([text, *tally.sentences()])
    listed = page_of(failures, min(call.page_characters // 4, _FAILURE_CHARACTERS), encode_json)
    valid = not failures and not selection.errors
    data: Json = {"valid": valid, "failure_count": len(failures), "failures": listed}
    data |= {"violation_count": total} if total else {}
    listing = _listing(call, data, [*errors, *lesser][offset:end], total)
    is_long = sum(len(entry.line) for entry in listing.page.items) > ERROR_CHARACTERS // 2
    if failures and (is_long or len(listing.page.items) < total):
        text += f"\nNot valid: {list_some([each['document'] for each in failures], len(listed))}."
    return Answer(text, data, not valid, listing)


def _listing(call: Call, data: Json, entries: Iterable[Entry], total: int) -> Listing:
    room = max(call.page_characters - text_weight(encode_json(data)), 1)
    return call.listing("violations", entries, total, room)


def _entry(violation: Violation, name: str = "") -> Entry:
    data = violation.to_json()
    file = f" of {data['file']}" if "file" in data else ""
    line = f"{data['path']} (line {data['line']}{file}): {violation.describe()}"
    return Entry({"document": name, **data}, f"{name}: {line}") if name else Entry(data, line)


TOOL = d.Tool(
    name="xml_validate",
    title="Validate XML",
    description=(
        "Validate XML against an XSD (1.0 or 1.1, or a WSDL), RELAX NG, Schematron rules and its "
        "DTD. All that are given run. Reports every violation with its path, line and cause. "
        "Nothing is fetched, and xsi:schemaLocation is ignored."
    ),
    arguments={
        **d.ONE_OR_MANY,
        "format": d.FORMAT,
        "xsd": d.described(d.STRING, "The main schema's text."),
        "xsd_document": d.described(d.STRING, "Instead of xsd: a handle or listed name."),
        "relaxng": d.described(d.STRING, "Either syntax: a text, handle or listed name."),
        "rules": d.described(d.STRINGS, "Schematron: texts, handles or listed names."),
        "phase": d.STRING,
        "dtd": {
            "anyOf": [d.BOOLEAN, d.STRING],
            "description": "true: use the DOCTYPE (the default if nothing is given). Or a DTD.",
        },
        "schemas": {
            **d.STRING_MAP,
            "description": (
                "Imports, includes, code lists, DTD files, a SOAP body's schema: location or file "
                "name, to text, handle or listed name. Listed files find their own."
            ),
        },
        "xsd_version": {**d.STRING, "enum": list(VERSIONS), "default": "auto"},
        "offset": d.OFFSET,
        "max_characters": d.MAX_CHARACTERS,
    },
    results={
        "valid": d.BOOLEAN,
        "violations": {
            "type": "array",
            "items": {
                "type": "object",
                "properties": {
                    "path": d.STRING,
                    "line": d.INTEGER,
                    "column": d.INTEGER,
                    "message": d.STRING,
                    "id": {"type": ["string", "null"]},
                    "severity": d.STRING,
                },
            },
        },
        "violation_count": d.INTEGER,
        "next_offset": d.INTEGER,
    },
    required_results=("valid", "violations"),
    run=_run,
)
