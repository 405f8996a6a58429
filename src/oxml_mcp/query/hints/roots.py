"""A path that names the root, among documents of which some wrap that element in another."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import join_name, split_name
from oxml_mcp.errors import truncate
from oxml_mcp.query.hints.expectations import ExpectedName
from oxml_mcp.query.hints.rewriting import Rewrite
from oxml_mcp.query.hints.routes import ROOT
from oxml_mcp.query.request import Request
from oxml_mcp.remedies import Hint
from oxml_mcp.xpath.vocabulary import occurs


class OtherRoots:
    """As `/testsuite/testcase` misses the JUnit reports that begin with `<testsuites>`."""

    def __init__(self, expected: Sequence[ExpectedName]) -> None:
        self._steps = [
            each
            for each in expected
            if each.route and each.route.previous is ROOT and each.route.axis == "child"
        ]
        #: A query may name each of the roots: `/testsuite | /testsuites/testsuite`.
        self._named = {join_name(each.name.uri, each.name.local) for each in self._steps}
        #: For a step, the documents that it misses, with their roots.
        self._missed: dict[ExpectedName, dict[str | None, str]] = {}

    def observe(self, document: Document) -> None:
        root = document.root.tag
        for step in () if root in self._named else self._steps:
            if not step.role.is_negated and occurs(document, step.name):
                self._missed.setdefault(step, {})[document.name] = split_name(root)[1]

    @property
    def findings(self) -> int:
        return sum(map(len, self._missed.values()))

    def hints(self, request: Request, unmatched: Container[ExpectedName]) -> Iterator[Hint]:
        """The `unmatched` steps have a hint already."""
        steps = [step for step in self._missed if step not in unmatched]
        if not steps:
            return
        rewrite = Rewrite(request)
        for step in steps:
            source, start = rewrite.source(step.column), rewrite.step_start(step.column, step.use)
            is_absolute = source[:start].endswith("/")
            rewrite.replace(step.column, (start, step.use.start), "/" if is_absolute else ".//")
        missed = self._missed[steps[0]]
        name, root = next(iter(missed.items()))
        yield Hint(
            f"In {len(missed)} of the documents, such as {name}, `{truncate(steps[0].name.local)}` "
            f"is not the root but inside `{truncate(root)}`, so it did not match.",
            rewrite.remedy(),
        )
