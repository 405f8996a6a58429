"""Asks a query as a user does, through the tool, or of the engine itself."""

from oxml_mcp.tools import Host, call_tool
from oxml_mcp.xpath import DynamicContext, StaticContext, XPath, is_node


def results(source, document, namespaces=None, version="auto", *, fast=True):
    """Nodes as they are, and other items as their text."""
    xpath = XPath(source, StaticContext(namespaces or {}, version), fast=fast)
    items = xpath.evaluate(DynamicContext([document]))
    return [item if is_node(item) else xpath.to_text(item) for item in items]


def count_calls(monkeypatch, owner, name):
    """A list that grows by one with each call."""
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or original(*given))
    return calls


def call(xpath, xml="<r/>", host=None, **arguments):
    arguments = {"xml": xml, "xpath": xpath, "xpath_version": "3.1"} | arguments
    return call_tool("xml_query", arguments, host or Host())


def answer(*given, **arguments):
    """The values, with `|` between them."""
    result = call(*given, **arguments)
    assert not result.get("isError"), result["content"][0]["text"]
    return "|".join(result["structuredContent"]["values"])


def refusal(*given, **arguments):
    result = call(*given, **arguments)
    assert result.get("isError"), result
    return result["content"][0]["text"]


def table(text):
    """Cases written one to a line, as `expression  ==>  outcome`."""
    return [tuple(part.strip() for part in line.split("==>")) for line in text.strip().splitlines()]


def check(xpath, outcome, *given, **arguments):
    """An outcome that starts with `!` is a part of the error's message."""
    if outcome.startswith("!"):
        assert outcome[1:] in refusal(xpath, *given, **arguments)
    else:
        assert answer(xpath, *given, **arguments) == outcome
