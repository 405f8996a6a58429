import pytest

from oxml_mcp.document import parse
from oxml_mcp.errors import LimitError
from oxml_mcp.limits import NATIVE, Limits
from oxml_mcp.serialization.characters import encoded
from oxml_mcp.serialization.output import write_output
from oxml_mcp.serialization.parameters import Parameters, SerializationError, read_parameter
from oxml_mcp.xpath import DynamicContext, XPath

XHTML = 'xmlns="http://www.w3.org/1999/xhtml"'


def written(xml, limits=NATIVE, **given):
    names = {name.replace("_", "-"): value for name, value in given.items()}
    parameters = Parameters.of({name: read_parameter(name, v) for name, v in names.items()})
    document = parse(xml, NATIVE)
    return write_output([(document, document.top)], parameters, limits)


@pytest.mark.parametrize(
    ("xml", "parameters", "expected"),
    [
        (
            "<a><b/> <c>x<d><e/></d></c></a>",
            {"indent": True},
            "<a>\n  <b/>\n  <c>x<d><e/></d></c>\n</a>",
        ),
        ('<a xml:space="preserve"><b/></a>', {"indent": "yes"}, '<a xml:space="preserve"><b/></a>'),
        ("<a b='é'>é€</a>", {"encoding": "latin1"}, '<a b="é">é&#8364;</a>'),
        (
            "<a>]]&gt;€&lt;</a>",
            {"cdata_section_elements": "a", "encoding": "ascii"},
            "<a><![CDATA[]]]]><![CDATA[>]]>&#8364;<![CDATA[<]]></a>",
        ),
        ("<a b='§'>§&lt;</a>", {"use_character_maps": {"§": "&s;"}}, '<a b="&s;">&s;&lt;</a>'),
        ("<!--c--><a/>", {"doctype_system": "a.dtd"}, '<!--c--><!DOCTYPE a SYSTEM "a.dtd">\n<a/>'),
        ("<a>x<!--c--><b>&lt;</b></a>", {"method": "text"}, "x<"),
        (
            "<p><br/><i/><script>a&lt;b</script><a href='é' hidden='hidden'/></p>",
            {"method": "html"},
            '<p><br><i></i><script>a<b</script><a href="%C3%A9" hidden></a></p>',
        ),
        (
            "<html><head><meta charset='x'/></head></html>",
            {"method": "html"},
            '<!DOCTYPE html>\n<html><head><meta http-equiv="Content-Type" '
            'content="text/html; charset=UTF-8"></head></html>',
        ),
        (
            "<div><p><b>a</b><i>b</i></p></div>",
            {"method": "html", "indent": True},
            "<div>\n  <p><b>a</b><i>b</i></p>\n</div>",
        ),
        (f"<p {XHTML}><br/><i/></p>", {"method": "xhtml"}, f"<p {XHTML}><br /><i></i></p>"),
        (
            '<h:p xmlns:h="http://www.w3.org/1999/xhtml"><h:b><x/></h:b></h:p>',
            {"method": "xhtml", "html_version": 5},
            f'<p {XHTML}><b><x xmlns=""></x></b></p>',
        ),
    ],
)
def test_methods(xml, parameters, expected):
    assert written(xml, **parameters) == expected


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"canonical": True}, "no parameter `canonical`"),
        ({"indent": "maybe"}, "`indent` cannot be"),
        ({"encoding": "base64"}, "SESU0007"),
        ({"encoding": "ascii"}, "ascii has no U\\+00E9"),
        ({"standalone": "yes"}, "SEPM0009"),
    ],
)
def test_refusals(parameters, cause):
    with pytest.raises(SerializationError, match=cause):
        written("<é/>", **parameters)


def test_a_character_map_cannot_pass_the_output_limit():
    with pytest.raises(LimitError):
        written("<a>xxx</a>", Limits(output_bytes=100), use_character_maps={"x": "y" * 50})


def test_utf16_has_one_byte_order_mark():
    output = written("<a/>", encoding="UTF-16", byte_order_mark=True)
    assert encoded(output, "UTF-16").decode("UTF-16") == "<a/>"


def test_serialize_takes_the_same_parameters():
    expression = XPath("serialize(map{'a': [1, '/']}, map{'method': 'json', 'indent': true()})")
    assert expression.string(DynamicContext()) == '{\n  "a": [\n    1,\n    "\\/"\n  ]\n}'
    with pytest.raises(Exception, match="no parameter `canonical`"):
        XPath("serialize(1, map{'canonical': true()})").evaluate(DynamicContext())
