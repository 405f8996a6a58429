"""XML Schemas, RELAX NG and Schematron rules, loaded once for any number of documents."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, Literal, TypeAlias

from oxml_mcp.document import Document
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.errors import ArgumentError
from oxml_mcp.library.arguments import checked
from oxml_mcp.library.context import Parsed, for_one_call
from oxml_mcp.library.reading import Input, read_module, read_source, reading_for, resolver_for
from oxml_mcp.limits import FILE_BYTES, NATIVE, Limits
from oxml_mcp.operations import Context, validate
from oxml_mcp.operations import schema as questions
from oxml_mcp.schema_tools.samples.sample import Sample
from oxml_mcp.validation import relaxng as rng
from oxml_mcp.validation import schematron, xsd
from oxml_mcp.validation.report import Report
from oxml_mcp.validation.validator import Validator

XsdVersion: TypeAlias = Literal["auto", "1.0", "1.1"]


@checked
class Schema(xsd.Schema):
    """Load once, then validate any number of documents. Raises SchemaError if it is incorrect.

    A schema from a file finds its own imports. `schemas` supplies others, by their locations.
    """

    def __init__(
        self,
        xsd: Input | File,
        *,
        schemas: Mapping[str, Input] | None = None,
        version: XsdVersion = "auto",
        limits: Limits = NATIVE,
        lenient: bool = False,
    ) -> None:
        main, resolver = read_module(xsd), resolver_for(schemas)
        super().__init__(main, resolver=resolver, version=version, limits=limits, lenient=lenient)

    def validate(self, document: Parsed | Input | Document, roots: Any = None) -> Report:
        if isinstance(document, Document):  # the engine's own call
            return super().validate(document, roots)
        return validated(Validator(self), document).report

    def outline(self, path: str = "") -> dict[str, Any]:
        """The roots, or what `path` allows: as xml_schema gives it, with nothing left out."""
        outline = questions.outline(questions.Request(self, path), Context())
        return outline.to_json(outline.rows)

    def find(self, words: str, path: str = "", *, limit: int = 50) -> list[str]:
        """The paths whose names or documentation have the words, the best first."""
        if not words or limit < 1:
            raise ArgumentError("`words` must not be empty, and `limit` must be at least 1.")
        outline = questions.outline(questions.Request(self, path, words), Context())
        return [row.entry for row in islice(outline.rows, limit)]

    def sample(self, content: Literal["required", "all"] = "required", path: str = "") -> Sample:
        """A whole document that has `path`. It is false if no valid one was found."""
        return questions.sample(questions.Request(self, path, sample=content), Context())


@checked
class RelaxNG(rng.RelaxNG):
    """In either syntax. Load once, then validate any number of documents."""

    def __init__(
        self,
        grammar: Input | File,
        *,
        schemas: Mapping[str, Input] | None = None,
        limits: Limits = NATIVE,
    ) -> None:
        super().__init__(read_module(grammar), resolver=resolver_for(schemas), limits=limits)

    def validate(self, document: Parsed | Input | Document) -> Report:
        if isinstance(document, Document):
            return super().validate(document)
        return validated(Validator(relaxng=self), document).report


@checked
class Rules(schematron.Rules):
    """Schematron. Load once, then validate any number of documents."""

    _finder: Resolver | None = None

    def __init__(
        self,
        schematron: Input | File,
        *,
        phase: str | None = None,
        schemas: Mapping[str, Input] | None = None,
        limits: Limits = NATIVE,
    ) -> None:
        main, resolver = read_module(schematron), resolver_for(schemas)
        super().__init__(main, phase=phase, resolver=resolver, limits=limits)
        self._finder = resolver.for_module(main)

    def validate(self, document: Parsed | Input | Document, resolver: Any = None) -> Report:
        if isinstance(document, Document):
            return super().validate(document)
        return validated(Validator(rules=[self]), document).report

    def run(self, document: Document, resolver: Any = None, *, fast: bool = True) -> Any:
        """Their own `schemas` and folder serve the rules, and not those of the document."""
        return super().run(document, self._finder, fast=fast)


RuleSets: TypeAlias = Rules | Input | Iterable[Rules | Input]


def validator_for(
    schema: Schema | RelaxNG | Rules | Input | None,
    rules: RuleSets,
    dtd: bool | Input | None,
    relaxng: RelaxNG | Input | None = None,
) -> Validator:
    is_one = isinstance(rules, str | bytes | bytearray) or hasattr(rules, "read")
    given: Any = rules if isinstance(rules, Iterable) and not is_one else [rules]
    rule_sets = [each if isinstance(each, Rules) else Rules(each) for each in given]
    if isinstance(schema, Rules):
        rule_sets, schema = [schema, *rule_sets], None
    if isinstance(schema, RelaxNG):
        if relaxng is not None:
            raise ArgumentError("Give one RELAX NG schema, as `schema` or as `relaxng`.")
        relaxng, schema = schema, None
    grammar = relaxng if relaxng is None or isinstance(relaxng, RelaxNG) else RelaxNG(relaxng)
    subset = dtd if dtd is None or isinstance(dtd, bool) else read_module(dtd)
    return validate.load(validate.Request(as_schema(schema), rule_sets, subset, grammar), Context())


def as_schema(schema: Schema | Input | None) -> xsd.Schema | None:
    return schema if schema is None or isinstance(schema, xsd.Schema) else Schema(schema)


def as_parsed(document: Parsed | Input) -> Parsed:
    if isinstance(document, Parsed):
        return document
    reading = reading_for(document)
    return Parsed(read_source(document, None, FILE_BYTES, reading), Resolver(), reading)


def validated(validator: Validator, document: Parsed | Input) -> validate.Result:
    parsed = as_parsed(document)
    return next(validate.run(validator, parsed._source, for_one_call(parsed._context)))
