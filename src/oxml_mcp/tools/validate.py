"""xml_validate: checks documents against an XML Schema, a DTD and Schematron rules."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from oxml_mcp.document import Document
from oxml_mcp.document.cache import load_cached
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.errors import ArgumentError
from oxml_mcp.json_text import encode_json
from oxml_mcp.limits import text_weight
from oxml_mcp.store import Selection
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.declaration import (
    BOOLEAN,
    DOCUMENT_ARGUMENTS,
    INTEGER,
    MAX_CHARACTERS,
    STRING,
    STRING_MAP,
    STRINGS,
    Answer,
    Json,
    Tool,
)
from oxml_mcp.tools.paging import page_of, paging_note
from oxml_mcp.tools.stored import DOCUMENTS, HANDLE_PREFIX, select_documents, with_selection
from oxml_mcp.tools.wording import FOR_MODELS
from oxml_mcp.validation.report import Report, Violation
from oxml_mcp.validation.schematron import Rules
from oxml_mcp.validation.schematron.rules import check_phase
from oxml_mcp.validation.validator import Validator, verdict_of
from oxml_mcp.validation.xsd import Schema
from oxml_mcp.validation.xsd.cache import cached_schema
from oxml_mcp.validation.xsd.schema import VERSIONS

_MOST_HINTS = 10  # over many documents
_FAILURE_CHARACTERS = 3_000  # the list of invalid documents comes on top of a full page
_SHORTEST_ENTRY = 50  # characters of JSON, so a page never has more entries than this allows


@dataclass(frozen=True)
class Verdict:
    validator: Validator
    document: Document
    report: Report


def _run(call: Call) -> Answer:
    if selection := select_documents(call):
        return _answer_many(call, selection)
    return answer(call, find_violations(call))


def find_violations(call: Call) -> Verdict:
    """For one document, with no paging."""
    text = call.text()
    validator = load_validator(call)
    document = call.parse(
        text, call.arguments.get("document"), resolver=validator.reading(call.resolver)
    )
    report = validator.validate(document, call.resolver)
    call.hints += report.hints
    return Verdict(validator, document, report)


def load_validator(call: Call) -> Validator:
    arguments = call.arguments
    schema = load_schema(call) if "xsd" in arguments or "xsd_document" in arguments else None
    rules = [
        _load_rules(call, _file(call, given, "`rules`"))
        for given in dict.fromkeys(arguments.get("rules", ()))
    ]
    if "phase" in arguments and not rules:
        raise ArgumentError("`phase` chooses among Schematron patterns, so it needs `rules`.")
    check_phase(arguments.get("phase"), rules)
    dtd = arguments.get("dtd")
    if isinstance(dtd, str):
        dtd = dtd == "true" if dtd in ("true", "false") else _file(call, dtd, "`dtd`")
    return Validator(schema, rules, dtd)


def load_schema(call: Call) -> Schema:
    """The schema in the arguments `xsd` or `xsd_document`, `schemas` and `xsd_version`."""
    version = call.arguments.get("xsd_version", "auto")
    name = call.arguments.get("xsd_document", "")
    if name or "xsd" not in call.arguments:
        listed = "" if name.startswith(HANDLE_PREFIX) else name
        main = File(listed, call.text("xsd", "xsd_document"), bool(listed))
    else:
        main = _file(call, call.arguments["xsd"], "`xsd`")
    return cached_schema(call.resolver, main, version, call.host.limits)


def _load_rules(call: Call, main: File) -> Rules:
    limits, phase = call.host.limits, call.arguments.get("phase")

    def load(resolver: Resolver) -> Rules:
        return Rules(main, phase=phase, resolver=resolver, limits=limits, require_phase=False)

    return load_cached(call.resolver, ("rules", phase, limits), main, load)


def _file(call: Call, given: str, label: str) -> File:
    """`given` is a text, a handle or a listed name."""
    listed, text = call.named_text(given, label)
    return File(listed or "", text, listed is not None)


def answer(call: Call, verdict: Verdict) -> Answer:
    report, offset = verdict.report, call.arguments["offset"]
    found = (("", each) for each in report.violations[offset:])
    headline = verdict_of(verdict.validator, report)
    return _paged(call, [headline], {"valid": report.valid}, found, len(report.violations))


def _answer_many(call: Call, selection: Selection) -> Answer:
    """One document is in memory at a time, and only the violations that the page could hold."""
    validator, store = load_validator(call), selection.store
    resolver, offset = validator.reading(call.resolver), call.arguments["offset"]
    end = offset + call.page_characters // _SHORTEST_ENTRY + 1

    def validate(name: str) -> Report:
        document = call.parse(
            store.whole(store.load(name, keep=False)), name, False, resolver=resolver
        )
        return validator.validate(document, call.resolver)

    kept: list[tuple[str, Violation]] = []
    failures: list[Json] = []
    hints: dict[str, list[str]] = {}
    total = 0
    for name, report in selection.each(validate):
        wanted = report.violations[max(offset - total, 0) : max(end - total, 0)]
        kept += ((name, each.detached()) for each in wanted)
        total += len(report.violations)
        if not report.valid:
            failures.append({"document": name, "violation_count": len(report.violations)})
        for hint in report.hints:
            hints.setdefault(hint, []).append(name)
    for hint, names in list(hints.items())[:_MOST_HINTS]:
        call.hints.append(hint if len(names) == len(selection.names) else _about(names, hint))
    count = selection.document_count
    if failures:
        headline = (
            f"{len(failures)} of {count} documents are not valid against {validator.subject}, "
            f"and {count - len(failures)} are."
        )
    else:
        which = "The other" if selection.errors else "All"
        headline = f"{which} {count} document(s) are valid against {validator.subject}."
    listed = page_of(failures, min(call.page_characters // 4, _FAILURE_CHARACTERS), encode_json)
    data: Json = {
        "valid": not failures and not selection.errors,
        "failure_count": len(failures),
        "failures": listed,
    }
    failed = ", ".join(each["document"] for each in listed)
    more = f" and {len(failures) - len(listed)} more" if len(listed) < len(failures) else ""
    overview = f"Not valid: {failed}{more}." if failures else ""
    return with_selection(_paged(call, [headline], data, kept, total, overview), selection)


def _about(names: list[str], hint: str) -> str:
    others = f" and {len(names) - 1} more" if names[1:] else ""
    return f"{names[0]}{others}: {FOR_MODELS.hint(hint)}"


def _paged(
    call: Call,
    lines: list[str],
    data: Json,
    found: Iterable[tuple[str, Violation]],
    total: int,
    overview: str = "",
) -> Answer:
    """`overview` is said only if the page does not have all the violations."""
    offset = call.arguments["offset"]
    entries = (
        ({**({"document": name} if name else {}), **each.to_json()}, each) for name, each in found
    )
    room = call.page_characters - text_weight(encode_json(data))
    page = page_of(entries, room, lambda pair: encode_json(pair[0]))
    data["violations"] = [entry for entry, _ in page]
    if total:
        data["violation_count"] = total
    if offset + len(page) < total:
        data["next_offset"] = offset + len(page)
    if overview and len(page) < total:
        lines.append(overview)
    for entry, violation in page:
        name = f"{entry['document']}: " if "document" in entry else ""
        file = f" of {entry['file']}" if "file" in entry else ""
        lines.append(f"{name}{entry['path']} (line {entry['line']}{file}): {violation.describe()}")
    note = paging_note("violations", offset, len(page), total)
    return Answer("\n".join(lines), data, is_error=not data["valid"], paging_note=note)


TOOL = Tool(
    name="xml_validate",
    title="Validate XML",
    description=(
        "Validate XML against an XSD (1.0 or 1.1, or a WSDL), Schematron rules and its DTD. All "
        "that are given run. Reports every violation with its path, line and cause. Nothing is "
        "fetched, and xsi:schemaLocation is ignored."
    ),
    arguments={
        **DOCUMENT_ARGUMENTS,
        "documents": DOCUMENTS,
        "xsd": {**STRING, "description": "The main schema's text."},
        "xsd_document": {**STRING, "description": "Instead of xsd: a handle or listed name."},
        "rules": {**STRINGS, "description": "Schematron: texts, handles or listed names."},
        "phase": STRING,
        "dtd": {
            "type": ["boolean", "string"],
            "description": "true: use the DOCTYPE (the default without xsd or rules). Or a DTD.",
        },
        "schemas": {
            **STRING_MAP,
            "description": (
                "Imports, includes, code lists, DTD files, a SOAP body's schema: location or file "
                "name, to text, handle or listed name. Listed files find their own."
            ),
        },
        "xsd_version": {**STRING, "enum": list(VERSIONS), "default": "auto"},
        "offset": {**INTEGER, "minimum": 0, "default": 0},
        "max_characters": MAX_CHARACTERS,
    },
    results={
        "valid": BOOLEAN,
        "violations": {
            "type": "array",
            "items": {
                "type": "object",
                "properties": {
                    "path": STRING,
                    "line": INTEGER,
                    "column": INTEGER,
                    "message": STRING,
                    "id": {"type": ["string", "null"]},
                    "severity": STRING,
                },
            },
        },
        "violation_count": INTEGER,
        "next_offset": INTEGER,
    },
    required_results=("valid", "violations"),
    run=_run,
)
