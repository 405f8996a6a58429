"""Remedies in the page's terms: the names on its controls, and values for a button to enter."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from oxml_mcp.operations import Json
from oxml_mcp.remedies import Hint, Remedy, Wording

_NAMES = {
    "xml_query": "Query",
    "xml_inspect": "Outline",
    "xml_check": "Check",
    "xml_validate": "Validate",
    "xml_edit": "Edit",
    "xml_diff": "Compare",
    "xml_format": "Format",
    "xml_transform": "Convert",
    "stylesheet": "a stylesheet",
    "xml_schema": "Schema",
    "columns": "“Add column” in Table",
    "expect": "remove the edit",
    "format": "“Read as” under the document",
    "recover": "the repairs in Check",
    "force_list": "“Always arrays”",
    "namespaces": "“Add binding”",
    "output": "“Show”",
    "xpath": "the expression",
    "value_xpath": "the value",
    **dict.fromkeys(("xpath_version", "xsd_version"), "“Version”"),
    **dict.fromkeys(
        ("schemas", "external_files", "xsd", "relaxng", "rules", "dtd"), "“Add” under Schemas"
    ),
}
_OPTIONS = ("xpath_version", "xsd_version", "output", "pointer", "root_name", "lossless")


@dataclass(frozen=True)
class PageWording(Wording):
    #: Whether the tab has the XPath box, which a button can fill.
    has_expression: bool = False

    def name(self, setting: str) -> str:
        return _NAMES.get(setting) or f"“{setting.replace('_', ' ').capitalize()}”"

    def suggest(self, settings: Mapping[str, Any]) -> str:
        """Only what no button enters."""
        has_button = ("namespaces", "columns", *_OPTIONS, *["xpath"] * self.has_expression)
        return " ".join(
            f"Did you mean {value}?" if name == "xpath" else f"Try {self.name(name)}: {value}"
            for name, value in settings.items()
            if name not in has_button
        )


ON_THE_PAGE = PageWording()


def wording_for(arguments: Json) -> PageWording:
    return PageWording("xpath" in arguments)


def hint_view(hint: str, arguments: Json) -> Json:
    remedy = hint.remedy if isinstance(hint, Hint) else None
    return {"text": wording_for(arguments).hint(hint), "fix": fix_for(remedy, arguments)}


def fix_for(remedy: Remedy | None, arguments: Json) -> Json | None:
    """What a button would enter: the suggested values that differ from the tab's `arguments`."""
    settings = remedy.settings if remedy else {}
    bound = arguments.get("namespaces", {})
    xpath, columns = settings.get("xpath"), settings.get("columns", {})
    fix = {
        "xpath": xpath != arguments.get("xpath", xpath) and xpath,
        "namespaces": {
            prefix: uri
            for prefix, uri in settings.get("namespaces", {}).items()
            if bound.get(prefix) != uri
        },
        "columns": [{"name": name, "xpath": path} for name, path in columns.items()],
        "options": {name: settings[name] for name in _OPTIONS if name in settings},
    }
    return {name: value for name, value in fix.items() if value} or None
