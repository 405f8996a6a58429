"""A loaded schema."""

from __future__ import annotations

from collections.abc import Mapping

from oxml_mcp.document import Document
from oxml_mcp.document.reader import collector_paused
from oxml_mcp.errors import ArgumentError, truncate
from oxml_mcp.limits import NATIVE, Limits
from oxml_mcp.schema.loading.locations import Files, Locations, Source
from oxml_mcp.schema.report import Report

VERSIONS = ("auto", "1.0", "1.1")


class Schema:
    """Load once, then validate any number of documents. Raises SchemaError if it is incorrect.

    `schemas` maps the location of each include or import, or its file name, to its text.
    A schema that is one of a host's `files` gives its `name`, and finds the others among them.
    """

    def __init__(
        self,
        xsd: str,
        *,
        schemas: Mapping[str, str] | None = None,
        version: str = "auto",
        limits: Limits = NATIVE,
        name: str = "",
        files: Files | None = None,
    ) -> None:
        if version not in VERSIONS:
            raise ArgumentError(
                f'The XSD version is "auto", "1.0" or "1.1", not "{truncate(version)}".'
            )
        supplied = schemas or {}
        name = name or next((key for key, text in supplied.items() if text == xsd), "")
        locations = Locations(supplied, files)
        with collector_paused():
            # Importing xmlschema takes longer than most calls, so only validation pays for it.
            from oxml_mcp.schema.loading.validator import load_validator

            self._validator = load_validator(Source(name, xsd), locations, version, limits)
        #: What each location was found to mean, by the including schema's name and the location.
        self.sources = locations.answers
        #: "1.0" or "1.1".
        self.version = self._validator.grammar.version

    def validate(self, document: Document) -> Report:
        """Raises SchemaError if the verdict needs a schema that is missing."""
        return self._validator.validate(document)
