"""The rows of the speed table: the work, its peer, and the most that ours may cost beside it."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any
from xml.etree import ElementTree

import elementpath
import xmlschema
from elementpath.xpath31 import XPath31Parser
from lxml import etree
from saxonche import PySaxonProcessor

from benchmarks import agreement, peer_server
from benchmarks.samples import Sample
from benchmarks.stdio_client import OXML_MCP, Server, serving
from benchmarks.timing import Contest
from oxml_mcp.document import Document, parse
from oxml_mcp.document.cache import DocumentCache
from oxml_mcp.limits import MIB, NATIVE
from oxml_mcp.lru import Lru
from oxml_mcp.tools import Host, call_tool
from oxml_mcp.xpath import DynamicContext, StaticContext, XPath
from tests.outside_data import REAL

_EXPRESSIONS_OVER_STDIO = 3
_VALIDATE_ALONE = (
    "import sys, xmlschema; xmlschema.XMLSchema(sys.argv[1], allow='local').validate(sys.argv[2])"
)


class Servers(ExitStack):
    """Each is started when a row first needs it."""

    @cached_property
    def ours(self) -> Server:
        return self.enter_context(serving(OXML_MCP))

    @cached_property
    def peer(self) -> Server:
        return self.enter_context(serving(sys.executable, "-m", "benchmarks.peer_server"))

    def contest(self, sample: Sample, tool: str, text_as: str = "xml", **arguments: Any) -> Contest:
        """The same call to both, each time with a text that neither has seen."""
        return Contest(
            arguments.get("xpath", ""),
            lambda text: self.ours.call(tool, **{text_as: text}, **arguments),
            lambda text: self.peer.call(tool, **{text_as: text}, **arguments),
            agreement.same_results,
            sample.fresh_text,
        )


@dataclass(frozen=True)
class Row:
    work: str
    peer: str
    contests: Callable[[Sample, Servers], Iterator[Contest]]
    #: For the geometric mean of each shape's ratios, on documents of `target_size`.
    target: float
    worst_target: float | None = None
    target_size: str = "1MB"
    only_at_target_size: bool = False
    seconds_per_contest: float = 3


def _evaluation(
    sample: Sample, document: Document, expression: str, version: str, peer: Callable[[], Any]
) -> Contest:
    """Each evaluation has a context of its own, so nothing is memoised between them."""
    ours = XPath(expression, StaticContext(sample.namespaces, version))
    return Contest(
        expression,
        lambda _: list(ours.evaluate(DynamicContext([document]))),
        lambda _: peer(),
        lambda items, theirs: agreement.same_items(list(map(ours.to_text, items)), theirs),
    )


def _xpath_1(sample: Sample, _: Servers) -> Iterator[Contest]:
    document, tree = parse(sample.text, NATIVE), peer_server.parse(sample.text)
    for expression in sample.xpath:
        peer = etree.XPath(expression, namespaces=sample.namespaces, smart_strings=False)
        yield _evaluation(sample, document, expression, "1.0", partial(peer, tree))


def _xpath_31(sample: Sample, _: Servers) -> Iterator[Contest]:
    document = parse(sample.text, NATIVE)
    tree = elementpath.get_node_tree(ElementTree.ElementTree(ElementTree.fromstring(sample.text)))
    for expression in sample.xpath_31:
        token = XPath31Parser(sample.namespaces).parse(expression)

        def peer(token: Any = token) -> Any:
            return list(token.select(elementpath.XPathContext(tree)))

        yield _evaluation(sample, document, expression, "auto", peer)


def _everyday(sample: Sample, _: Servers) -> Iterator[Contest]:
    """Saxon's time includes compiling, which its Python API does not offer apart."""
    if not sample.everyday:
        return
    document, saxon = parse(sample.text, NATIVE), PySaxonProcessor(license=False)
    tree = saxon.parse_xml(xml_text=sample.text, encoding="utf-8")
    for expression in sample.everyday:
        query = saxon.new_xquery_processor()
        query.set_context(xdm_item=tree)
        query.set_query_content(expression)
        yield _evaluation(sample, document, expression, "auto", query.run_query_to_value)


def _first_query(sample: Sample, servers: Servers) -> Iterator[Contest]:
    for xpath in sample.xpath[:_EXPRESSIONS_OVER_STDIO]:
        yield servers.contest(sample, "xml_query", xpath=xpath, namespaces=sample.namespaces)


def _query_by_handle(sample: Sample, servers: Servers) -> Iterator[Contest]:
    handle = servers.ours.call("xml_inspect", xml=sample.text)["document"]

    def by_handle(first: Contest) -> Contest:
        arguments = {"document": handle, "xpath": first.label, "namespaces": sample.namespaces}
        return replace(first, ours=lambda _: servers.ours.call("xml_query", **arguments))

    return map(by_handle, _first_query(sample, servers))


def _check(sample: Sample, servers: Servers) -> Iterator[Contest]:
    yield servers.contest(sample, "xml_check")


def _validate(sample: Sample, servers: Servers) -> Iterator[Contest]:
    if sample.schema:
        yield servers.contest(sample, "xml_validate", **sample.schema_arguments())


def _three_violations(sample: Sample, _: Servers) -> Iterator[Contest]:
    if not sample.spoil:
        return
    host, arguments = (
        Host(trees=DocumentCache(64 * MIB), compiled=Lru(64 * MIB)),
        sample.schema_arguments(),
    )
    schema = xmlschema.XMLSchema(sample.schema, allow="local")
    yield Contest(
        "",
        lambda text: call_tool("xml_validate", {"xml": text, **arguments}, host),
        lambda text: [(error.path, error.reason) for error in schema.iter_errors(text)],
        lambda ours, peer: ours["structuredContent"]["violation_count"] == len(peer) == 3,
        replace(sample, text=sample.spoiled(3)).fresh_text,
    )


def _format(sample: Sample, servers: Servers) -> Iterator[Contest]:
    contest = servers.contest(sample, "xml_format", indent=2)
    yield replace(contest, agree=agreement.same_but_for_layout)


def _to_json(sample: Sample, servers: Servers) -> Iterator[Contest]:
    arguments = {"direction": "xml_to_json", "max_output_bytes": NATIVE.output_bytes}
    contest = servers.contest(sample, "xml_transform", "value", **arguments)
    yield replace(contest, agree=agreement.same_json)


def _first_ubl_validation(sample: Sample, _: Servers) -> Iterator[Contest]:
    def exit_status(*command: str) -> int:
        files = [sample.schema, REAL / "ubl" / "invoice.xml"]
        return subprocess.run([*command, *files], stdout=subprocess.DEVNULL).returncode

    if sample.name == "ubl":
        yield Contest(
            "a new process each time",
            lambda _: exit_status(OXML_MCP, "validate", "--xsd"),
            lambda _: exit_status(sys.executable, "-c", _VALIDATE_ALONE),
            lambda ours, peer: ours == peer == 0,
        )


def _small_call(sample: Sample, servers: Servers) -> Iterator[Contest]:
    for contest in _first_query(sample, servers):
        yield replace(
            contest,
            peer=lambda text: servers.peer.call("nothing", xml=text),
            agree=lambda ours, _: "values" in ours,
        )


_LXML_SERVER = "lxml behind the SDK"

ROWS = {
    "xpath1": Row(
        "XPath 1.0 on a parsed tree", "lxml", _xpath_1, 1.0, 3.0, seconds_per_contest=0.3
    ),
    "xpath31": Row(
        "Common 3.1 on a parsed tree", "elementpath alone", _xpath_31, 0.2, seconds_per_contest=1
    ),
    "saxon": Row(
        "Everyday 3.1 and FLWOR on a parsed tree", "Saxon", _everyday, 1.5, 3, seconds_per_contest=1
    ),
    "query": Row("`xml_query` over stdio, first call", _LXML_SERVER, _first_query, 1.5),
    "handle": Row("`xml_query` over stdio, by handle", _LXML_SERVER, _query_by_handle, 0.33),
    "check": Row("`xml_check` over stdio", _LXML_SERVER, _check, 1.2),
    "validate": Row("`xml_validate` over stdio, schema seen before", _LXML_SERVER, _validate, 1.7),
    "violations": Row(
        "`xml_validate`, three violations", "xmlschema alone", _three_violations, 0.2
    ),
    "format": Row("`xml_format` over stdio", _LXML_SERVER, _format, 1.7),
    "json": Row("XML to JSON over stdio", "xmltodict behind the SDK", _to_json, 0.8),
    "ubl": Row(
        "First validation of the UBL invoice",
        "xmlschema alone",
        _first_ubl_validation,
        0.5,
        target_size="real",
        only_at_target_size=True,
    ),
    "small": Row(
        "A 1 KB call over stdio",
        "an SDK server that does nothing",
        _small_call,
        2.0,
        target_size="1KB",
        only_at_target_size=True,
    ),
}
