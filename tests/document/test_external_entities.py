import pytest

from oxml_mcp.document import parse
from oxml_mcp.document.nodes import Attribute, Text, string_value
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.errors import LimitError, NotWellFormedError, UnavailableEntityError
from oxml_mcp.limits import Limits

_DOCTYPE = """<!DOCTYPE r [<!ENTITY one SYSTEM "one.xml"><!ENTITY two SYSTEM "two.xml">
<!ENTITY sign "<s/>"><!ENTITY co "Acme"><!ATTLIST c d CDATA "default">]>"""


def read(body, limits=None, **files):
    resolver = Resolver({f"{name}.xml": text for name, text in files.items()})
    return parse(_DOCTYPE + body, limits or Limits(), resolver=resolver)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_each_node_knows_its_file_line_and_spelling(line_end):
    one = '\ufeff<?xml encoding="UTF-8"?>\n<c a="1">x &co;\n&two;&sign;</c>'.replace("\n", line_end)
    document = read("\n<r>&one;<own/>t</r>", one=one, two="\n\n<p>y</p>")
    chapter, own = document.root
    positions = document.positions

    def described(node):
        file, start, end = positions.locate(node)
        spelling = (file.text if file else document.text)[start:end]
        return positions.file(node), positions.line(node), positions.origin(node), spelling

    assert described(Attribute(chapter, "a")) == ("one.xml", 2, "file", 'a="1"')
    assert described(Attribute(chapter, "d")) == ("one.xml", 2, "default", '<c a="1">')
    assert described(chapter[0]) == ("two.xml", 3, "file", "<p>y</p>")
    assert described(Text(chapter[0], False)) == ("two.xml", 3, "file", "y")
    assert described(chapter[1]) == ("one.xml", 3, "entity", "&sign;")
    assert described(own) == (None, 3, "document", "<own/>")
    assert described(Text(own, True)) == (None, 3, "document", "t")
    assert positions.origin(Text(chapter, False)) == "entity"  # it ends inside two.xml
    assert chapter.text == "x Acme\n\n\n"
    assert positions.column(chapter) == 1
    assert document.text[slice(*positions.span(chapter[0]))] == "&one;"


def test_an_entity_sees_the_namespaces_around_its_reference():
    document = read('<r xmlns="urn:d" xmlns:p="urn:p">&one;</r>', one="<a p:b='&#38;&#13;'/>")
    assert (document.root[0].tag, document.root[0].attrib) == ("{urn:d}a", {"{urn:p}b": "&\r"})


@pytest.mark.parametrize(
    ("two", "line", "column", "cause"),
    [
        ("\n<a></b>", 2, 4, "</b> comes while <a>"),
        ("<a>\n", 2, 1, "<a>, opened at line 1"),
        ("</r><r>", 1, 1, "no open element in this file"),
        ("\r\nAT&T x", 2, 3, "&amp;"),
        ("<p:a/>", 1, 2, '"p" is not declared'),
        ("x &nope;", 1, 3, "&nope; is not declared"),
        ("&one;", 1, 1, "itself"),
        ("<ስ></a>", 1, 4, "<ስ>"),
    ],
)
def test_a_fault_names_the_file_that_has_it(two, line, column, cause):
    with pytest.raises(NotWellFormedError) as raised:
        read("<r>&one;</r>", one="<c>&two;</c>", two=two)
    assert (raised.value.file, raised.value.line, raised.value.column) == ("two.xml", line, column)
    assert cause in raised.value.cause


def test_a_missing_file_is_named_with_the_place_of_its_reference():
    with pytest.raises(UnavailableEntityError, match=r'line 2, column 1 of one\.xml.*"two\.xml"'):
        read("<r>&one;</r>", one="\n&two;")


def test_an_attribute_cannot_use_a_file():
    with pytest.raises(NotWellFormedError, match="&one; is external"):
        read('<r a="&one;"/>', one="text")


def test_files_count_towards_the_expansion_limit():
    limits = Limits(expansion_bytes=1000)
    assert (
        len(string_value(read("<r>&one;</r>", limits, one="&two;" * 9, two="x" * 99).root)) == 891
    )
    with pytest.raises(LimitError, match="1,000 bytes"):
        read("<r>&one;</r>", limits, one="&two;" * 11, two="x" * 99)


def test_a_tree_is_current_while_its_files_are():
    files = {"one.xml": "<a/>", "unused.xml": ""}
    document = parse(_DOCTYPE + "<r>&one;</r>", resolver=Resolver(files))
    assert document.is_current(Resolver({"one.xml": "<a/>"}))
    assert not document.is_current(Resolver({"one.xml": "<b/>"}))
    assert not document.is_current(None)


def test_a_tree_without_its_dtd_is_stale_once_the_dtd_is_there():
    document = parse('<!DOCTYPE r SYSTEM "r.dtd"><r/>', resolver=Resolver())
    assert document.is_current(Resolver({"other.dtd": ""}))
    assert not document.is_current(Resolver({"r.dtd": ""}))


def test_a_plain_tree_depends_only_on_a_replaced_dtd():
    document = parse("<r/>")
    assert document.is_current(Resolver({"r.dtd": ""}).for_validation())
    assert not document.is_current(Resolver().for_validation(File("r.dtd", "")))
