"""The Schematron Validation Report Language (ISO/IEC 19757-3, annex D)."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import normalize_space
from oxml_mcp.document.nodes import XML_LANG, XML_NAMESPACE, Attribute, split_name
from oxml_mcp.document.paths import Paths
from oxml_mcp.serialization.escaping import escape_attribute, escape_text
from oxml_mcp.serialization.fragments import write_node
from oxml_mcp.validation.schematron.compiled import SVRL_NAMESPACE, StylesheetOutcome
from oxml_mcp.validation.schematron.findings import Outcome, SchematronOutcome
from oxml_mcp.validation.schematron.run import Finding
from oxml_mcp.validation.schematron.source import SourceElement


def write_svrl(outcomes: Sequence[Outcome]) -> str:
    """One report for the runs of several rule sets on one document."""
    heads = list(map(_head, outcomes))
    prefixes = {prefix: uri for each in outcomes[::-1] for prefix, uri in each.namespaces.items()}
    head = {
        "xmlns:svrl": SVRL_NAMESPACE,
        "title": "; ".join(filter(None, (each.get("title") for each in heads))),
        "phase": next(filter(None, (each.get("phase") for each in heads)), None),
        "schemaVersion": heads[0].get("schemaVersion"),
    }
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f"<svrl:schematron-output{_attributes(head)}>",
    ]
    for prefix, uri in prefixes.items():
        lines.append(_empty("ns-prefix-in-attribute-values", {"prefix": prefix, "uri": uri}))
    for outcome in outcomes:
        if isinstance(outcome, SchematronOutcome):
            lines += _patterns(outcome, {uri: prefix for prefix, uri in prefixes.items() if prefix})
        elif isinstance(outcome, StylesheetOutcome):
            tree, limits = outcome.run.document_of(outcome.svrl), outcome.run.program.limits
            kept = (each for each in outcome.svrl if "ns-prefix-in" not in str(each.tag))
            lines += (f"  {write_node(tree, each, limits)}" for each in kept)
    return "\n".join([*lines, "</svrl:schematron-output>\n"])


def _head(outcome: Outcome) -> Mapping[str, str | None]:
    if isinstance(outcome, StylesheetOutcome):
        return outcome.svrl.attrib
    assert isinstance(outcome, SchematronOutcome)
    root = outcome.rules.root
    return {
        "title": _title(root),
        "phase": outcome.rules.phase,
        "schemaVersion": root.get("schemaVersion"),
    }


def _patterns(outcome: SchematronOutcome, prefixes: Mapping[str, str]) -> Iterator[str]:
    def name_test(node: Element | Attribute) -> str:
        """A location uses the report's own prefixes, so that any XPath 1.0 can follow it."""
        uri, local = split_name(node.name if isinstance(node, Attribute) else node.tag)
        if uri in prefixes or uri == XML_NAMESPACE:
            return f"{prefixes.get(uri, 'xml')}:{local}"
        literal = f'"{uri}"' if "'" in uri else f"'{uri}'"
        return f"*[local-name()='{local}' and namespace-uri()={literal}]" if uri else local

    run, paths = outcome.run, {}
    for pattern, document, fired in outcome.patterns:
        written = pattern.written
        name = _title(written) or written.get("name")
        documents = document.name if pattern.documents else None
        yield _empty(
            "active-pattern", {"id": written.get("id"), "name": name, "documents": documents}
        )
        for rule, _, labels, findings in sorted(fired, key=lambda each: run.order_key(each.node)):
            yield _empty("fired-rule", {"context": rule.context.strip(), **labels})
            for finding in findings:
                holder = run.document_of(finding.node)
                if holder not in paths:
                    paths[holder] = Paths(holder, name_test)
                yield from _finding(finding, paths[holder].path(finding.node))


def _finding(finding: Finding, location: str) -> Iterator[str]:
    tag = "svrl:successful-report" if finding.assertion.fires_on else "svrl:failed-assert"
    head = {"test": finding.assertion.test.source.strip(), **finding.labels, "location": location}
    yield f"  <{tag}{_attributes(head)}>"
    for kind, remarks in (("diagnostic", finding.diagnostics), ("property", finding.properties)):
        for written, text in remarks:
            labels = {kind: written.get("id")}
            if kind == "property":
                labels |= {name: written.get(name) for name in ("role", "scheme")}
            language = _attributes({"xml:lang": written.get(XML_LANG)})
            yield (
                f"    <svrl:{kind}-reference{_attributes(labels)}>"
                f"<svrl:text{language}>{escape_text(text)}</svrl:text></svrl:{kind}-reference>"
            )
    yield f"    <svrl:text>{escape_text(finding.message)}</svrl:text>"
    yield f"  </{tag}>"


def _title(written: SourceElement) -> str:
    return " ".join(normalize_space(title.text) for title in written.children("title"))


def _empty(name: str, attributes: Mapping[str, str | None]) -> str:
    return f"  <svrl:{name}{_attributes(attributes)}/>"


def _attributes(values: Mapping[str, str | None]) -> str:
    return "".join(f' {name}="{escape_attribute(text)}"' for name, text in values.items() if text)
