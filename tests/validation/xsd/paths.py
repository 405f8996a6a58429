"""One schema's verdicts by the fast check, by the full validator, and by xmlschema as it comes."""

import tempfile
import warnings
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import xmlschema

from oxml_mcp.document import parse
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.errors import OxmlError
from oxml_mcp.limits import NATIVE
from oxml_mcp.validation.xsd.assessment.walk import assess
from oxml_mcp.validation.xsd.fast.elements import FastCheck
from oxml_mcp.validation.xsd.loading.validator import load_validator


class Outcome(NamedTuple):
    #: The violations and hints, or the error's message.
    fast: object
    plain: object
    is_valid: bool
    #: The elements that the fast check left to the full validator.
    doubted: int


class Paths:
    def __init__(self, xsd, schemas=None, version="1.0"):
        self._xsd, self._schemas, self._version = xsd, schemas or {}, version
        self._validator = load_validator(File("", xsd), Resolver(self._schemas), version, NATIVE)
        self._in_batches = FastCheck(self._validator.grammar, smallest_batch=1)

    def outcome(self, xml):
        document, self._doubted = parse(xml), 0
        fast, plain = self._report(document, self), self._report(document, None)
        if fast == plain:
            fast = self._report(document, self._in_batches)
        return Outcome(fast, plain, fast[0] == [], self._doubted)

    def doubtful(self, pending, findings):
        for each in self._validator.fast.doubtful(pending, findings):
            self._doubted += 1
            yield each

    def ids_are_valid(self, findings):
        return self._validator.fast.ids_are_valid(findings)

    def quick_keys(self, *field):
        return self._validator.fast.quick_keys(*field)

    def _report(self, document, fast):
        try:
            report = assess(self._validator.grammar, document, fast)
        except OxmlError as error:
            return str(error)
        return sorted((each.path, each.message) for each in report.violations), report.hints

    def stock_accepts(self, xml):
        """None where it raises instead of answering."""
        try:
            return self._stock.is_valid(xml.lstrip("\ufeff"))
        except Exception:
            return None

    @cached_property
    def _stock(self):
        build = xmlschema.XMLSchema10 if self._version == "1.0" else xmlschema.XMLSchema11
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            for name, text in {**self._schemas, "main-schema.xsd": self._xsd}.items():
                Path(folder, Path(name).name).write_text(text, "utf-8")
            return build(Path(folder, "main-schema.xsd"), allow="local")
