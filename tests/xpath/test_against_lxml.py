"""Random XPath 1.0 gives libxml2's results.

The generators keep clear of where libxml2 departs from the specification, and
tests/cases/query-10.json holds the right values there:

- It spells a number with 15 digits, and with an exponent when it is large or small.
- `following::` from an attribute leaves out the owner's descendants.
- `preceding::` from after the root element leaves out a root that is the document's first child.
- It reads "1e" as 1.
- `id()` misses the first word when white space comes before it.
- Its namespace nodes come in another order, and lxml gives them no parent.
- lxml drops the document node from a result.
"""

import pytest
from lxml import etree

from oxml_mcp.document import parse
from oxml_mcp.document.nodes import Attribute, Text
from oxml_mcp.limits import NATIVE
from tests.outside_data import REAL, needs_real
from tests.xpath.asking import results
from tests.xpath.random_xpath1 import NAMESPACES, random_cases


class Twins:
    """One document in both engines. A node is known by its place in document order."""

    def __init__(self, data):
        self.document = parse(data.decode(), NATIVE)
        self.tree = etree.fromstring(data).getroottree()
        tree_nodes = self.tree.xpath("//node()[not(self::text())]")
        self.order = {node: index for index, node in enumerate(tree_nodes, 1)}

    def assert_agree(self, expression, namespaces):
        """Whether anything matched."""
        ours = results(expression, self.document, namespaces, "1.0")
        theirs = self.tree.xpath(expression, namespaces=namespaces)
        case = f"{expression} on {self.document.text[:3000]}"
        if isinstance(theirs, list):
            places = [self._our_place(node) for node in ours if node is not self.document.top]
            assert places == list(map(self._their_place, theirs)), case
        elif isinstance(theirs, float):
            assert float(ours[0]) == theirs or (ours[0], str(theirs)) == ("NaN", "nan"), case
        else:
            assert ours[0] == (str(theirs).lower() if isinstance(theirs, bool) else theirs), case
        return bool(theirs)

    def _our_place(self, node):
        if isinstance(node, Attribute | Text):
            return self.document.order[node.owner], node[1]
        return self.document.order[node]

    def _their_place(self, node):
        if isinstance(node, str):
            return self.order[node.getparent()], node.attrname or node.is_tail
        return self.order[node]


def test_random_expressions():
    matched = []
    for text, expressions in random_cases(200, portable=True):
        twins = Twins(text.encode())
        matched += [twins.assert_agree(expression, NAMESPACES) for expression in expressions]
    assert sum(matched) > len(matched) / 3


def test_random_documents_have_the_same_namespace_nodes():
    for text, _ in random_cases(30, portable=True):
        twins = Twins(text.encode())
        for expression in (
            "count(//namespace::*)",
            "count(//namespace::p/..)",
            "//*[namespace::*[. = 'urn:d' and name() = '']]",
        ):
            twins.assert_agree(expression, NAMESPACES)


@needs_real
@pytest.mark.parametrize(
    "name",
    [
        *("android/layout.xml", "jats/article.xml", "junit/report.xml", "maven/pom.xml"),
        *("rss/feed.xml", "soap/request.xml", "svg/mascot.svg", "ubl/invoice.xml"),
    ],
)
def test_real_documents(name):
    twins = Twins((REAL / name).read_bytes())
    for expression in (
        "//node() | //@*",
        "string(/)",
        "//*[not(*)][string-length(normalize-space()) > 20]/..",
        "//*[name() != local-name()]/@*[last()]",
        "//*[name() = name(preceding-sibling::*[1])]",
        "//comment()/following::*[1]",
        "sum(//@*[. > 0])",
        "//text()[normalize-space()]/ancestor::*[2]",
    ):
        twins.assert_agree(expression, {})
