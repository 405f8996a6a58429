"""All that is derived from the C tree, against lxml or against the text itself."""

from hypothesis import given
from lxml import etree

from oxml_mcp.document import parse
from oxml_mcp.document.cache import DocumentCache, estimated_memory
from oxml_mcp.document.nodes import Attribute, Text, children, is_element, string_value
from oxml_mcp.document.paths import Paths
from oxml_mcp.document.prefixes import suggested_prefixes
from oxml_mcp.limits import NATIVE
from oxml_mcp.serialization.fragments import write_node
from tests.document.random_documents import documents, lxml_root

# libxml2 puts the elements of an entity in no namespace, whatever the default is.
plain_documents = documents.map(lambda text: text.replace("&sign;", ""))


def in_document_order(node):
    yield node
    if not isinstance(node, Text):
        yield from (Attribute(node, name) for name in node.attrib)
        for child in children(node):
            yield from in_document_order(child)


def infoset(element):
    return [
        (node.tag, node.prefix, dict(node.attrib), node.text, node is element or node.tail)
        for node in element.iter()
    ]


@given(plain_documents)
def test_names_and_scopes_agree_with_lxml(text):
    document = parse(text)
    ours = filter(is_element, document.top.iter())
    for element, theirs in zip(ours, lxml_root(text).iter("*"), strict=True):
        assert document.names.qualified(element) == theirs.xpath("name()")
        scope = {prefix or "": uri for prefix, uri in theirs.nsmap.items() if uri}
        assert document.names.in_scope(element) == scope
        names = [document.names.qualified(Attribute(element, name)) for name in element.attrib]
        assert names == [theirs.xpath(f"name(@*[{n + 1}])") for n in range(len(theirs.attrib))]


@given(plain_documents)
def test_each_element_is_written_so_that_it_reads_back_the_same(text):
    document = parse(text)
    ours = filter(is_element, document.top.iter())
    for element, theirs in zip(ours, lxml_root(text).iter("*"), strict=True):
        assert infoset(etree.fromstring(write_node(document, element, NATIVE))) == infoset(theirs)


def test_only_the_needed_declarations_are_written():
    document = parse('<r xmlns:a="urn:a" xmlns:b="urn:b" xmlns:c="urn:c"><a:e type="b:T"/></r>')
    written = write_node(document, document.root[0], NATIVE)
    assert written == '<a:e xmlns:a="urn:a" xmlns:b="urn:b" type="b:T"/>'


@given(documents)
def test_order_keys_sort_every_kind_of_node(text):
    document = parse(text)
    nodes = list(in_document_order(document.top))
    backwards = nodes[::-1]
    assert sorted(backwards, key=document.order_key) == nodes


@given(plain_documents)
def test_a_span_holds_its_node_and_leads_back_to_it(text):
    document = parse(text)
    for node in list(in_document_order(document.top))[1:]:
        start, end = document.positions.span(node)
        assert document.positions.line(node) == len((text[:start] + "|").splitlines())
        if isinstance(node, Attribute) and node.name == "d":  # defaulted, so it stands at its tag
            node = node.owner
        assert document.positions.node_at(start) == node
        if isinstance(node, Text):
            alone = parse(f'<!DOCTYPE t [<!ENTITY co "Acme">]><t>{text[start:end]}</t>')
            assert alone.root.text == string_value(node)
        elif is_element(node):
            assert text.startswith("<" + document.names.qualified(node), start)


def test_nodes_from_an_entity_stand_at_the_reference():
    text = '<!DOCTYPE r [<!ENTITY e "<a/><b>x</b>">]>\n<r>\n&e;\n<c/></r>'
    document = parse(text)
    spans = [text[slice(*document.positions.span(child))] for child in document.root]
    assert spans == ["&e;", "&e;", "<c/>"]


def test_paths_number_only_what_repeats():
    document = parse('<r><a k="1"/>x<a/>y<b>z</b><!--c--><?p?></r>')
    assert list(map(Paths(document).path, in_document_order(document.top))) == [
        *("/", "/r", "/r/a[1]", "/r/a[1]/@k", "/r/text()[1]", "/r/a[2]", "/r/text()[2]"),
        *("/r/b", "/r/b/text()", "/r/comment()", "/r/processing-instruction('p')"),
    ]


def test_every_namespace_gets_a_prefix_of_its_own():
    document = parse(
        '<a xmlns="http://www.w3.org/2005/Atom"><p:b xmlns:p="urn:1"/><p:b xmlns:p="urn:2"/>'
        '<c xmlns="urn:map"/><d xmlns=""/></a>'
    )
    assert suggested_prefixes(document) == {
        "p": "urn:1",
        "atom": "http://www.w3.org/2005/Atom",
        "p2": "urn:2",
        "map3": "urn:map",
    }


def test_the_cache_drops_the_least_recently_used_tree():
    cache = DocumentCache(2 * estimated_memory("<a/>"))
    first, second = cache.parse("<a/>", NATIVE), cache.parse("<b/>", NATIVE)
    assert cache.parse("<a/>", NATIVE) is first
    cache.parse("<c/>", NATIVE)
    assert cache.parse("<a/>", NATIVE) is first
    assert cache.parse("<b/>", NATIVE) is not second
