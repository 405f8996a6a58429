"""Runs a rule set on one document."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.characters import normalize_space
from oxml_mcp.document.locations import quoted
from oxml_mcp.document.nodes import Node
from oxml_mcp.document.paths import Paths
from oxml_mcp.errors import ArgumentError, ExpressionError, LimitError, truncate
from oxml_mcp.limits import Limits
from oxml_mcp.validation.schematron.absent_names import Features, features_of
from oxml_mcp.validation.schematron.model import Assertion, Pattern, Program, Remark, Rule
from oxml_mcp.validation.schematron.source import SourceElement
from oxml_mcp.validation.schematron.variables import (
    Globals,
    Items,
    Local,
    VariableDeclaration,
    Variables,
)
from oxml_mcp.validation.xsd.errors import RuleError
from oxml_mcp.validation.xsd.missing import SUPPLY_IT
from oxml_mcp.xpath import DynamicContext, Fault, StaticContext, XPath, is_node


class MissingDocumentError(ArgumentError):
    """The rules read a file that is out of reach. For doc-available() that means false."""


class Finding(NamedTuple):
    assertion: Assertion
    node: Node
    message: str
    labels: Mapping[str, str]
    diagnostics: list[tuple[SourceElement, str]]
    properties: list[tuple[SourceElement, str]]


class FiredRule(NamedTuple):
    rule: Rule
    node: Node
    labels: Mapping[str, str]
    findings: Sequence[Finding]


class ActivePattern(NamedTuple):
    pattern: Pattern
    document: Document
    fired: list[FiredRule]


class Run(DynamicContext):
    """`find_document` takes a location, and the document that holds it if the rules do not."""

    def __init__(
        self,
        program: Program,
        document: Document,
        find_document: Callable[[str, Document | None], Document | None],
        limits: Limits,
        *,
        fast: bool = True,
    ) -> None:
        super().__init__([document], resolver=self)
        self.documents = ()  # the body of a function has no context item
        self.program, self.document, self.limits = program, document, limits
        self.version, self.to_text = program.sample.version, program.sample.to_text
        self.globals = Globals(program.lets, self, document.top, self._pattern_variable)
        self.key_indexes: dict[tuple[str, Document], dict[Hashable, list[Node]]] = {}
        #: For each pattern that failed on some node, what to tell the user.
        self.unmatched: dict[SourceElement, str] = {}
        #: The first test that raised an error. The others still run, as they may find errors.
        self.failure: RuleError | None = None
        self._find_document, self._is_fast = find_document, fast
        self._features: dict[Document, Features] = {}
        self._scopes: dict[tuple[Pattern, Document], Variables] = {}
        self._paths: dict[Document, Paths] = {}
        self._borrowing: set[str] = set()

    def text(self, name: str, encoding: str | None, /) -> str:
        raise Fault("FOUT1170", "rules read XML documents, and no other files")

    def patterns(self) -> Iterator[ActivePattern]:
        for pattern in self.program.patterns:
            try:
                for document in self._documents_for(pattern):
                    yield ActivePattern(pattern, document, list(self._fire(pattern, document)))
            except RuleError as error:
                self.failure = self.failure or error

    def _documents_for(self, pattern: Pattern) -> list[Document]:
        if pattern.documents is None:
            return [self.document]
        with self.blaming("pattern", pattern.written):
            locations = pattern.documents.evaluate(
                self, self.document.top, self._scope(pattern, self.document)
            )
            return [self.open(self.to_text(each), self.document) for each in locations]

    def _fire(self, pattern: Pattern, document: Document) -> Iterator[FiredRule]:
        variables, features = self._scope(pattern, document), self.features(document)
        taken: set[Node] = set()
        for rule in pattern.rules:
            try:
                nodes = rule.context.select(self, document, variables)
            except MissingDocumentError as error:
                raise self._failure("rule", rule.written, None, error) from None
            if not nodes:
                continue
            body = [
                step
                for step in rule.body
                if features is None
                or isinstance(step, VariableDeclaration)
                or step.needed <= features
            ]
            if pattern.is_group:
                taken = set()
            for node in nodes:
                if node not in taken:
                    taken.add(node)
                    yield self._check(rule, body, node, variables)

    def _check(
        self,
        rule: Rule,
        body: list[VariableDeclaration | Assertion],
        node: Node,
        variables: Variables,
    ) -> FiredRule:
        findings, written = [], rule.written
        try:
            for step in body:
                if isinstance(step, VariableDeclaration):
                    variables = Local(step, self, node, variables)
                    continue
                written = step.written
                try:
                    if step.test.test(self, node, variables) == step.fires_on:
                        findings.append(self._finding(rule, step, node, variables))
                except (ExpressionError, MissingDocumentError) as error:
                    self.failure = self.failure or self._failure("rule", written, node, error)
            return FiredRule(rule, node, self._labels(rule.labels, node, variables), findings)
        except (ExpressionError, MissingDocumentError, LimitError) as error:
            raise self._failure("rule", written, node, error) from None

    def _finding(
        self, rule: Rule, assertion: Assertion, node: Node, variables: Variables
    ) -> Finding:
        def texts(remarks: Sequence[Remark]) -> list[tuple[SourceElement, str]]:
            return [
                (each.written, normalize_space(each.message(self, node, variables)))
                for each in remarks
            ]

        subject = assertion.subject or rule.subject
        subjects = subject.evaluate(self, node, variables) if subject else ()
        return Finding(
            assertion,
            subjects[0] if subjects and is_node(subjects[0]) else node,
            normalize_space(assertion.message(self, node, variables)),
            self._labels(assertion.labels, node, variables),
            texts(assertion.diagnostics),
            texts(assertion.properties),
        )

    def _labels(
        self, labels: Mapping[str, str | XPath], node: Node, variables: Variables
    ) -> Mapping[str, str]:
        return {
            name: label if isinstance(label, str) else label.string(self, node, variables)
            for name, label in labels.items()
        }

    # Variables

    def _scope(self, pattern: Pattern, document: Document) -> Variables:
        if not pattern.lets:
            return self.globals
        if (pattern, document) not in self._scopes:
            scope = Globals(pattern.lets, self, document.top, self.globals.__getitem__)
            self._scopes[pattern, document] = scope
        return self._scopes[pattern, document]

    def _pattern_variable(self, name: str) -> Items:
        """A name that the schema does not define means the variable of another pattern."""
        owner = next((each for each in self.program.patterns if name in each.lets), None)
        if owner is None or name in self._borrowing:
            raise RuleError(f"No verdict: the variable ${truncate(name)} is defined by itself.")
        self._borrowing.add(name)
        value = self._scope(owner, self.document)[name]
        self._borrowing.remove(name)
        return value

    # Documents

    def features(self, document: Document) -> Features | None:
        if self._is_fast and document not in self._features:
            self._features[document] = features_of(document)
        return self._features.get(document)

    def paths(self, document: Document) -> Paths:
        if document not in self._paths:
            self._paths[document] = Paths(document)
        return self._paths[document]

    def open(self, location: str, holder: Document | None) -> Document:
        document = self._find_document(location, holder)
        if document is None:
            raise MissingDocumentError(f"it reads {quoted(location)}, which is missing.", SUPPLY_IT)
        self.add(document)
        return document

    def doc(self, name: str, /) -> Document:
        return self.open(name, None)

    def collection(self, glob: str, /) -> Sequence[Document]:
        raise MissingDocumentError("it calls collection(), which rules cannot use.")

    def new_tree(self, markup: str) -> Element:
        """A document node with this content, which may be text or several elements."""
        tree: Element = self._parse_fragment.evaluate(self, None, {"markup": [markup]})[0]
        return tree

    @cached_property
    def _parse_fragment(self) -> XPath:
        static = StaticContext(version="3.1", variables=("markup",), limits=self.limits)
        return XPath("parse-xml-fragment($markup)", static)

    def check_length(self, length: int) -> None:
        if length > self.limits.range_items:
            raise LimitError(
                f"A sequence has more than {self.limits.range_items:,} items, the limit."
            )

    # Errors

    @contextmanager
    def blaming(self, what: str, written: SourceElement) -> Iterator[None]:
        try:
            yield
        except (ExpressionError, MissingDocumentError) as error:
            raise self._failure(what, written, None, error) from None

    def _failure(
        self, what: str, written: SourceElement, node: Node | None, error: Any
    ) -> RuleError:
        name = f" {truncate(label)}" if (label := written.get("id")) else ""
        at = "" if node is None else f" on {self._place(node)}"
        cause = f"No verdict: the {truncate(what)}{name} ({written.place}) fails{at}: {error.cause}"
        if isinstance(error, ExpressionError):
            return RuleError(f"{cause}\n{error.excerpt}")
        return RuleError(cause, error.remedy)

    def note_unmatched(self, written: SourceElement, node: Node, error: ExpressionError) -> None:
        if written not in self.unmatched:
            self.unmatched[written] = (
                f"As in XSLT, the rule at {written.place} was not applied to {self._place(node)}, "
                f"because its context fails there: {error.cause}"
            )

    def _place(self, node: Node) -> str:
        document = self.document_of(node)
        path = truncate(self.paths(document).path(node), 300)
        return f"{path} (line {document.positions.line(node)})"
