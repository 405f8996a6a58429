"""The server's `instructions`, for a model that has never seen the document."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

from oxml_mcp.json_text import encode_json

_NAMES_CHARACTERS = 1_000  # clients cut long instructions

_BASICS = (
    "Exact answers about XML. Use these tools instead of reading or counting XML by eye. "
    "Inspect first, then query: xml_inspect gives a document's outline, with paths that work, "
    "and the `prefixes` to pass as `namespaces` with inline `xml`. Let XPath do the counting, "
    "summing and filtering. Read any hints in a result: they tell what may mislead. "
    "To change XML, use xml_edit and apply its patch. To compare, use xml_diff. "
    "To write XML for an XSD, begin with xml_schema. "
    "HTML and CSV are read as trees too, by a file's name or by `format`, and so are "
    "book.xlsx!Sheet1 and the XML in a PDF. `recover` reads damaged XML. "
    "No tool opens a path or URL."
)
_HANDLES = (
    "Send a document's text once, to xml_inspect. After that, pass the handle that it returns "
    "as `document` in place of `xml`."
)
_SAVING = (
    "`save_as`, such as rows.csv, writes a whole result to a new file in the user's folder for "
    "results. Use it for a long table, a converted file or an edited docx."
)


def instructions(
    *, keeps_documents: bool = False, saves: bool = False, names: Sequence[str] = ()
) -> str:
    """`names` are the files that the operator listed."""
    parts = [_BASICS, _HANDLES] if keeps_documents else [_BASICS]
    parts += [_SAVING] * saves
    if names:
        ends = list(accumulate(len(name) + len('"", ') for name in names))
        fitting = list(names[: bisect(ends, _NAMES_CHARACTERS)])
        more = f" and {len(names) - len(fitting)} more" if len(fitting) < len(names) else ""
        parts.append(
            f"These files can be passed by name as `document`: {encode_json(fitting)}{more}. "
            "xml_inspect with no arguments lists them. To ask about many at once, pass globs as "
            "`documents`, and give xml_query `columns` for a table."
        )
    return "\n\n".join(parts)
