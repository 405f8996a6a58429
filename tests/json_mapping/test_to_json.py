import json

import pytest

from oxml_mcp.errors import LimitError, NotWellFormedError, TransformError
from oxml_mcp.json_mapping import xml_to_json
from oxml_mcp.limits import Limits


def text(run):
    return {"#text": run}


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        ("<a> padded </a>", " padded "),
        ("<a>\n</a>", "\n"),
        ("<a>x<!--c-->y<?p?><![CDATA[<z>]]></a>", "xy<z>"),
        ("<a>1\r\n2&#13;</a>", "1\n2\r"),
        ('<a z="1" b="x\ny&#10;"/>', {"@z": "1", "@b": "x y\n"}),
        ('<a k="v"> </a>', {"@k": "v", "#text": " "}),
        ("<a>\n <z/>\n <b/>\n <b/>\n</a>", {"z": "", "b": ["", ""]}),
        ("<a>first<b/></a>", {"b": "", "#text": "first"}),
        ("<a><b/>last</a>", {"b": "", "#text": "last", "#order": ["b", text("last")]}),
        ("<a>\n<b/>\n<c/>\n<b/>\n</a>", {"b": ["", ""], "c": "", "#order": ["b", "c", "b"]}),
        ("<a><b/> <i/></a>", {"b": "", "i": "", "#text": " ", "#order": ["b", text(" "), "i"]}),
        ("<a>\xa0<b/></a>", {"b": "", "#text": "\xa0"}),
        ("<a>x<b>\n<c/></b></a>", {"b": {"c": "", "#text": "\n"}, "#text": "x"}),
        (
            "<a><p>\n<b/></p><p>x<b/></p></a>",
            {"p": [{"b": "", "#text": "\n"}, {"b": "", "#text": "x"}]},
        ),
        (
            '<a xml:space="preserve"><b>\n<c/></b></a>',
            {"@xml:space": "preserve", "b": {"c": "", "#text": "\n"}},
        ),
        ("<a><項目１>x</項目１></a>", {"項目１": "x"}),
        ('\ufeff<?xml version="1.0" encoding="latin1"?><a>é</a>', "é"),
    ],
)
def test_mapping_and_order_of_keys(xml, expected):
    assert json.dumps(xml_to_json(xml)) == json.dumps({"a": expected})


def test_without_lossless_text_is_joined_and_trimmed():
    xml = '<a k=" v "> x <b> 1 </b><c k=""> </c><b/> y </a>'
    assert xml_to_json(xml, lossless=False) == {
        "a": {"@k": " v ", "b": ["1", ""], "c": {"@k": ""}, "#text": "x  y"}
    }


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["c"], {"b": {"c": ["1"]}, "d": ["", ""]}),
        (["a", "d"], {"b": {"c": "1"}, "d": ["", ""]}),
        (["*"], {"b": [{"c": ["1"]}], "d": ["", ""]}),
    ],
)
def test_force_list_never_wraps_the_root(names, expected):
    assert xml_to_json("<a><b><c>1</c></b><d/><d/></a>", force_list=names) == {"a": expected}


@pytest.mark.parametrize(
    "xml",
    [
        '<!DOCTYPE a [<!ENTITY e "x">]><a k="&e;"/>',
        '<!DOCTYPE a SYSTEM "a.dtd"><a k="&e;"/>',
        '<!DOCTYPE a [<!ENTITY e SYSTEM "e.txt">]><a>&e;</a>',
        "<a>&e;</a>",
    ],
)
def test_only_predefined_entities_are_resolved(xml):
    with pytest.raises((TransformError, NotWellFormedError), match="&e;"):
        xml_to_json(xml)


@pytest.mark.parametrize("names", ["egg", ["/box/egg"], ["@id"]])
def test_force_list_takes_only_element_names(names):
    with pytest.raises(TransformError, match="force_list"):
        xml_to_json("<box><egg/></box>", force_list=names)


def test_depth_is_that_of_the_json():
    def nested(levels):
        return "<a>" * levels + "</a>" * levels

    assert json.dumps(xml_to_json(nested(150))).count("{") == 150
    for xml, names in ((nested(151), []), (nested(256), []), (nested(76), ["*"])):
        with pytest.raises(LimitError, match="150"):
            xml_to_json(xml, force_list=names)


@pytest.mark.parametrize("content", ["<b/>" * 100, "é" * 50])
def test_the_output_limit_holds(content):
    with pytest.raises(LimitError, match="100 bytes"):
        xml_to_json(f"<a>{content}</a>", limits=Limits(output_bytes=100))


@pytest.mark.parametrize(
    "xml",
    [
        "<?a:b?><r/>",
        "<p:r/>",
        '<r p:a="1"/>',
        '<r xmlns="http://www.w3.org/XML/1998/namespace"/>',
        '<!DOCTYPE r [<!ATTLIST r p:a CDATA "1">]><r/>',
    ],
)
@pytest.mark.parametrize("ending", ["", "<!--c-->"])
def test_the_rules_of_namespaces_hold_however_the_text_is_read(xml, ending):
    with pytest.raises(NotWellFormedError):
        xml_to_json(xml + ending)
