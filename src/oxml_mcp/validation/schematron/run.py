"""Runs a rule set on one document."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from oxml_mcp.document import Document
from oxml_mcp.document.characters import normalize_space
from oxml_mcp.document.nodes import Node
from oxml_mcp.errors import LimitError, truncate
from oxml_mcp.validation.errors import RuleError
from oxml_mcp.validation.schematron.absent_names import Features, features_of
from oxml_mcp.validation.schematron.expressions import Expression
from oxml_mcp.validation.schematron.model import Assertion, Pattern, Program, Remark, Rule, Text
from oxml_mcp.validation.schematron.source import SourceElement
from oxml_mcp.xpath import Frame, Items, is_node
from oxml_mcp.xpath.declarations import Globals
from oxml_mcp.xpath.faults import FAILURES, located
from oxml_mcp.xpath.values.items import string_of
from oxml_mcp.xslt.functions.documents import base_of_node, open_document
from oxml_mcp.xslt.reading import Reader
from oxml_mcp.xslt.transformation import Transformation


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


class _Lets(dict[Any, Items]):
    """A rule's variables at one node. One that no test reads is never computed."""

    __slots__ = ("frame", "lets", "node")
    lets: Mapping[int, Expression]
    node: Node
    frame: Frame

    def __missing__(self, slot: int) -> Items:
        value: Items = self.lets[slot].evaluate(self.node, self.frame)
        self[slot] = value
        return value

    def copy(self) -> _Lets:
        other = _Lets(self)
        other.lets, other.node, other.frame = self.lets, self.node, self.frame
        return other


class Run(Transformation):
    def __init__(
        self, rules: Program, document: Document, reader: Reader, *, fast: bool = True
    ) -> None:
        self.rules, self.document = rules, reader.source(document)
        super().__init__(rules.xslt, self.document, {}, reader)
        #: The first test that raised an error. The others still run, as they may find errors.
        self.failure: RuleError | None = None
        self._is_fast = fast
        self._features: dict[Document, Features] = {}

    def patterns(self) -> Iterator[ActivePattern]:
        for pattern in self.rules.patterns:
            try:
                for document in self._documents_for(pattern):
                    yield ActivePattern(pattern, document, list(self._fire(pattern, document)))
            except RuleError as error:
                self.failure = self.failure or error

    def _documents_for(self, pattern: Pattern) -> list[Document]:
        if pattern.documents is None:
            return [self.document]
        frame, top = self.frame(), self.document.top
        try:
            locations = map(string_of, pattern.documents.evaluate(top, frame))
            return [open_document(frame, each, base_of_node(frame, top)) for each in locations]
        except FAILURES as error:
            raise self._failure("pattern", pattern.written, None, error) from None

    def _fire(self, pattern: Pattern, document: Document) -> Iterator[FiredRule]:
        frame, features = self._frame_for(pattern, document), self._features_of(document)
        taken: set[Node] = set()
        for rule in pattern.rules:
            nodes: list[Node] = []
            try:
                for alternative, needed in rule.alternatives:
                    if features is None or needed <= features:
                        nodes += alternative.select(document, frame)
            except (*FAILURES, LimitError) as error:
                raise self._failure("rule", rule.written, None, error) from None
            if not nodes:
                continue
            assertions = [
                each for each in rule.assertions if features is None or each.needed <= features
            ]
            if pattern.is_group:
                taken = set()
            for node in nodes:
                if node not in taken:
                    taken.add(node)
                    yield self._check(rule, assertions, node, frame)

    def _frame_for(self, pattern: Pattern, document: Document) -> Frame:
        """A pattern's variables are computed for each of its documents."""

        def variable(name: str) -> Items:
            if name not in pattern.lets:
                return self.globals[name]
            return self.program.variables[name].compute()(document.top, frame)

        frame = self.frame()
        if document is not self.document:
            frame.external = Globals(variable)
        return frame

    def _check(
        self, rule: Rule, assertions: list[Assertion], node: Node, frame: Frame
    ) -> FiredRule:
        if rule.lets:
            variables = _Lets(frame.variables)
            frame = frame.with_variables(variables)
            variables.lets, variables.node, variables.frame = rule.lets, node, frame
        findings, written = [], rule.written
        try:
            for assertion in assertions:
                written = assertion.written
                try:
                    if assertion.test.evaluate(node, frame) == assertion.fires_on:
                        findings.append(self._finding(rule, assertion, node, frame))
                except FAILURES as error:
                    self.failure = self.failure or self._failure("rule", written, node, error)
            return FiredRule(rule, node, _labels(rule.labels, node, frame), findings)
        except (*FAILURES, LimitError) as error:
            raise self._failure("rule", written, node, error) from None

    def _finding(self, rule: Rule, assertion: Assertion, node: Node, frame: Frame) -> Finding:
        def texts(remarks: Sequence[Remark]) -> list[tuple[SourceElement, str]]:
            return [
                (each.written, normalize_space(_text(each.message, node, frame)))
                for each in remarks
            ]

        subject = assertion.subject or rule.subject
        subjects = subject.evaluate(node, frame) if subject else ()
        return Finding(
            assertion,
            subjects[0] if subjects and is_node(subjects[0]) else node,
            normalize_space(_text(assertion.message, node, frame)),
            _labels(assertion.labels, node, frame),
            texts(assertion.diagnostics),
            texts(assertion.properties),
        )

    def _features_of(self, document: Document) -> Features | None:
        if self._is_fast and document not in self._features:
            self._features[document] = features_of(document)
        return self._features.get(document)

    def _failure(
        self, what: str, written: SourceElement, node: Node | None, error: Exception
    ) -> RuleError:
        name = f" {truncate(label)}" if (label := written.get("id")) else ""
        at = "" if node is None else f" on {self.place_of(node)}"
        head = f"No verdict: the {what}{name} ({written.place}) fails{at}"
        if isinstance(error, LimitError):
            return RuleError(f"{head}: {error.cause}")
        fault = located(error, 0)
        inner, excerpt = self.program.expressions.place(fault.offset) or (None, "")
        where = f", in {inner.place}" if inner and inner.element is not written.element else ""
        return RuleError(
            f"{head}{where}: {fault}\n{excerpt}".rstrip(), getattr(fault, "remedy", None)
        )


def _text(text: Text, node: Node, frame: Frame) -> str:
    return text if isinstance(text, str) else str(text.evaluate(node, frame))


def _labels(labels: Mapping[str, Text], node: Node, frame: Frame) -> Mapping[str, str]:
    return {name: _text(label, node, frame) for name, label in labels.items()}
