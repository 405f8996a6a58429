"""xml_validate: checks a document against an XML Schema and gives one page of its violations."""

from __future__ import annotations

from dataclasses import dataclass

from oxml_mcp.document import Document, refuse_leading_space
from oxml_mcp.errors import truncate
from oxml_mcp.json_text import encode_json
from oxml_mcp.schema import Report, Schema
from oxml_mcp.schema.cache import cached_schema
from oxml_mcp.schema.loading.locations import Source, quoted
from oxml_mcp.schema.names import spell_list
from oxml_mcp.schema.schema import VERSIONS
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.declaration import (
    BOOLEAN,
    DOCUMENT_ARGUMENTS,
    INTEGER,
    STRING,
    STRING_MAP,
    Answer,
    Json,
    Tool,
)
from oxml_mcp.tools.paging import fill_page, paging_note
from oxml_mcp.tools.stored import HANDLE_PREFIX


@dataclass(frozen=True)
class Verdict:
    document: Document
    report: Report


def find_violations(call: Call) -> Verdict:
    text = call.text()
    refuse_leading_space(text)
    document = call.parse(text)
    schema = load_schema(call)
    report = schema.validate(document)
    call.hints += report.hints
    if unused := spell_list(map(quoted, schema.unused), "and"):
        call.hints.append(f"Not used, because nothing refers to it: {unused}.")
    return Verdict(document, report)


def load_schema(call: Call) -> Schema:
    """The schema in the arguments `xsd` or `xsd_document`, `schemas` and `xsd_version`."""
    host, version = call.host, call.arguments.get("xsd_version", "auto")
    name = call.arguments.get("xsd_document", "")
    main = Source("" if name.startswith(HANDLE_PREFIX) else name, call.text("xsd", "xsd_document"))
    schemas = supplied_sources(call)
    reaches_files = bool(name) or any(each.listed for each in schemas.values())
    files = host.documents if reaches_files else None
    return cached_schema(call.compiled, main, schemas, files, version, host.limits)


def supplied_sources(call: Call) -> dict[str, Source]:
    return {
        key: _source(call, key, given, f'"{truncate(key)}" in `schemas`')
        for key, given in call.arguments.get("schemas", {}).items()
    }


def _source(call: Call, key: str, given: str, label: str) -> Source:
    """`given` is a text, a handle or a listed name."""
    listed, text = call.named_text(given, label)
    return Source(listed or key, text, listed is not None)


def answer(call: Call, verdict: Verdict) -> Answer:
    violations, offset = verdict.report.violations, call.arguments["offset"]
    if not violations:
        return Answer(
            "The document is valid against the schema.", {"valid": True, "violations": []}
        )
    entries = (
        {"path": each.path, "line": each.line, "column": each.column, "message": each.message}
        for each in violations[offset:]
    )
    page = fill_page(
        entries, call.host.limits.page_characters, lambda entry: len(encode_json(entry))
    )
    data: Json = {"valid": False, "violations": page, "violation_count": len(violations)}
    if offset + len(page) < len(violations):
        data["next_offset"] = offset + len(page)
    lines = [
        f"The document is not valid against the schema: {len(violations)} violation(s).",
        *("{path} (line {line}): {message}".format_map(entry) for entry in page),
    ]
    note = paging_note("violations", offset, len(page), len(violations))
    return Answer("\n".join(lines), data, is_error=True, paging_note=note)


TOOL = Tool(
    name="xml_validate",
    title="Validate XML against an XSD",
    description=(
        "Validate XML against an XML Schema (XSD 1.0 or 1.1). Reports every violation with its "
        "path, line and cause. Nothing is fetched: send included and imported schemas in "
        "`schemas`. xsi:schemaLocation is ignored."
    ),
    arguments={
        **DOCUMENT_ARGUMENTS,
        "xsd": {**STRING, "description": "The main schema's text, not a path."},
        "xsd_document": {
            **STRING,
            "description": "Instead of xsd: a handle, or a listed file, whose includes are found.",
        },
        "schemas": {
            **STRING_MAP,
            "description": (
                "Other schemas: schemaLocation as written, or file name, to text. "
                "Add one for a payload too, such as a SOAP body's."
            ),
        },
        "xsd_version": {**STRING, "enum": list(VERSIONS), "default": "auto"},
        "offset": {**INTEGER, "minimum": 0, "default": 0, "description": "Violations to skip."},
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
                },
                "required": ["path", "line", "column", "message"],
            },
        },
        "violation_count": INTEGER,
        "next_offset": INTEGER,
    },
    required_results=("valid", "violations"),
    run=lambda call: answer(call, find_violations(call)),
)
