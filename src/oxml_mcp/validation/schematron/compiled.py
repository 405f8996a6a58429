"""Rules that were compiled to a stylesheet. The findings are read from the SVRL that it writes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import normalize_space
from oxml_mcp.document.nodes import Node, string_value
from oxml_mcp.errors import ArgumentError, ExpressionError, LimitError, OxmlError
from oxml_mcp.validation.errors import RuleError
from oxml_mcp.validation.schematron.findings import Found, Outcome
from oxml_mcp.xpath import DynamicContext, StaticContext, XPath, is_node
from oxml_mcp.xpath.faults import FAILURES
from oxml_mcp.xpath.syntax import Syntax
from oxml_mcp.xslt.stylesheet import Stylesheet, failure
from oxml_mcp.xslt.transformation import Transformation

SVRL_NAMESPACE = "http://purl.oclc.org/dsdl/svrl"
_SVRL = f"{{{SVRL_NAMESPACE}}}"
_FINDINGS = (_SVRL + "failed-assert", _SVRL + "successful-report")


class StylesheetOutcome(Outcome):
    def __init__(self, stylesheet: Stylesheet, run: Transformation) -> None:
        super().__init__(run)
        self.failure = None
        try:
            top = stylesheet.run(run, {"build-tree": True})[0]
        except (*FAILURES, LimitError) as error:
            raise _no_verdict(failure(run, error)) from None
        except OxmlError as error:
            raise _no_verdict(error) from None
        svrl = next(top.iter(_SVRL + "schematron-output"), None)
        if svrl is None:
            raise RuleError(f"No verdict: {self._label} is a stylesheet, and it wrote no SVRL.")
        #: The `svrl:schematron-output`.
        self.svrl: Element = svrl
        prefixes = svrl.iter(_SVRL + "ns-prefix-in-attribute-values")
        self.namespaces = {each.get("prefix", ""): each.get("uri", "") for each in prefixes}
        self._nodes: dict[str, Node | str] = {}
        self.found = list(self._read_findings())
        self.has_fired = bool(self.found) or next(svrl.iter(_SVRL + "fired-rule"), None) is not None
        # A compiler can be told to leave these out of the report.
        if not any("fired-rule" in each.file.text for each in run.program.modules.values()):
            self.has_fired = self.has_fired or not self._namespace_mismatch()

    def contexts(self) -> Iterable[Syntax]:
        return (rule.pattern.tree for rule in self.run.program.rules())

    def _read_findings(self) -> Iterator[Found]:
        rule: dict[str, str] = {}
        for each in self.svrl.iter():
            if each.tag == _SVRL + "fired-rule":
                rule = each.attrib
            elif each.tag in _FINDINGS:
                properties = each.findall(_SVRL + "property-reference")
                yield Found(
                    self._node_at(each.get("location", "")),
                    each.get("test", ""),
                    each.tag == _FINDINGS[1],
                    " ".join(map(_text, each.findall(_SVRL + "text"))),
                    each.attrib,
                    rule,
                    list(map(_text, each.findall(_SVRL + "diagnostic-reference"))),
                    {reference.get("property", ""): _text(reference) for reference in properties},
                )

    def _node_at(self, location: str) -> Node | str:
        """Each compiler has its own form of path. One that selects no single node stays text."""
        if location not in self._nodes:
            self._nodes[location] = location or "/"
            bindings = (*self.document.bindings, *self.namespaces.items())
            prefixes = {prefix: uri for prefix, uri in bindings if prefix and uri}
            with suppress(ExpressionError, ArgumentError, LimitError):
                path = XPath(
                    location or "/", StaticContext(prefixes, "3.1", limits=self.run.program.limits)
                )
                found = path.evaluate(DynamicContext([self.document]))
                if len(found) == 1 and is_node(found[0]) and not path.reads_documents:
                    self._nodes[location] = found[0]
        return self._nodes[location]


def _text(element: Element) -> str:
    return normalize_space(string_value(element))


def _no_verdict(error: OxmlError) -> RuleError:
    return RuleError(f"No verdict: {error.cause[0].lower()}{error.cause[1:]}", error.remedy)
