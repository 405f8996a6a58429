import pytest

from oxml_mcp.errors import LimitError, TransformError
from oxml_mcp.json_mapping import json_to_xml

XML_NAMESPACE = "http://www.w3.org/XML/1998/namespace"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ({"b": 1, "#text": "x", "@k": True}, '<a k="true">x<b>1</b></a>'),
        ({"b": []}, "<a/>"),
        ({"#text": None}, "<a/>"),
        ({"b": [None, {}, False]}, "<a><b></b><b/><b>false</b></a>"),
        ("]]> & \r\n", "<a>]]&gt; &amp; &#13;\n</a>"),
        ({"@k": '"\t\n\r<'}, '<a k="&quot;&#9;&#10;&#13;&lt;"/>'),
        ({"p:b": 1, "@p:k": 2, "@xmlns:p": "u"}, '<a p:k="2" xmlns:p="u"><p:b>1</p:b></a>'),
        ({"@xml:lang": "en", "@xmlns": ""}, '<a xml:lang="en" xmlns=""/>'),
        (
            {"b": 1, "#text": "xy", "#order": [{"#text": "x"}, "b", {"#text": "y"}]},
            "<a>x<b>1</b>y</a>",
        ),
    ],
)
def test_mapping(content, expected):
    assert json_to_xml({"a": content}) == expected


@pytest.mark.parametrize(
    ("number", "spelled"),
    [
        (2.0, "2"),
        (-0.0, "0"),
        (100.0, "100"),
        (-2.5, "-2.5"),
        (0.1 + 0.2, "0.30000000000000004"),
        (1e-7, "0.0000001"),
        (1e21, "1" + "0" * 21),
        (10**21, "1" + "0" * 21),
        (98765432109876543210123, "98765432109876543210123"),
        pytest.param(10**9999, "1" + "0" * 9999, id="longest"),
    ],
)
def test_numbers_have_one_spelling(number, spelled):
    assert json_to_xml(number, root_name="n") == f"<n>{spelled}</n>"


@pytest.mark.parametrize(
    ("content", "place", "cause"),
    [
        ({"b": [{}, {"1st": 0}]}, "/a/b/1/1st", "no XML name"),
        ({"x/y~": 0}, "/a/x~1y~0", "no XML name"),
        ({"": 0}, "/a/", "no XML name"),
        ({"b\n": 0}, "/a/b\\n", "no XML name"),
        ({"@": 0}, "/a/@", "no XML name"),
        ({"p:q:r": 0}, "/a/p:q:r", "no XML name"),
        ({"#comment": "x"}, "/a/#comment", "no XML name"),
        ({"\ud800": 0}, "/a/\\ud800", "no XML name"),
        ({"b": "\x00"}, "/a/b", "U+0000"),
        ({"@k": "\udc00"}, "/a/@k", "U+DC00"),
        ({"#text": "\ufffe"}, "/a/#text", "U+FFFE"),
        ({"p:b": 0}, "/a/p:b", "not declared"),
        ({"@p:k": 0}, "/a/@p:k", "not declared"),
        ({"b": {"@xmlns:p": "u"}, "p:c": 0}, "/a/p:c", "not declared"),
        ({"xmlns:p": "u"}, "/a/xmlns:p", "@xmlns:p"),
        ({"@xmlns:": "u"}, "/a/@xmlns:", "no XML name"),
        ({"@xmlns:p": ""}, "/a/@xmlns:p", "not empty"),
        ({"@xmlns:xmlns": "u"}, "/a/@xmlns:xmlns", "cannot be declared"),
        ({"@xmlns:xml": "u"}, "/a/@xmlns:xml", "each other"),
        ({"@xmlns": XML_NAMESPACE}, "/a/@xmlns", "each other"),
        ({"@xmlns:p": "u", "@xmlns:q": "u", "@p:k": 1, "@q:k": 2}, "/a/@q:k", "same attribute"),
        ({"@k": {"x": 1}}, "/a/@k", "an object"),
        ({"b": [[1, 2]]}, "/a/b/0", "an array"),
        ([1], "/a", "an array cannot be the root"),
        (float("inf"), "/a", "out of range"),
        (9007199254740993.0, "/a", "lost digits"),
        pytest.param(10**10000, "/a", "10,000 digits", id="too long"),
        ({"b": [1, 2], "#order": ["b"]}, "/a/#order", "<a>"),
        ({"b": 1, "c": 2, "#order": ["b"]}, "/a/#order", '"c" 0 time(s)'),
        ({"@b": 1, "#order": ["@b"]}, "/a/#order", '"@b" 1 time(s)'),
        ({"#text": "edited", "#order": [{"#text": "x"}]}, "/a/#order", "differ"),
        ({"#order": "b"}, "/a/#order", "must be an array"),
        ({"#order": [{"#text": 1}]}, "/a/#order", "must be an array"),
    ],
)
def test_an_error_gives_the_place_and_the_cause(content, place, cause):
    with pytest.raises(TransformError) as caught:
        json_to_xml({"a": content})
    assert f" at {place}: " in str(caught.value)
    assert cause in str(caught.value)


def test_depth_is_limited():
    value = ""
    for _ in range(150):
        value = {"a": value}
    assert json_to_xml(value) == "<a>" * 150 + "</a>" * 150
    with pytest.raises(LimitError, match="150"):
        json_to_xml({"a": value})


def test_a_huge_output_is_refused_before_it_is_built():
    terabyte = {"r": {"a" * 500_000: [0] * 1_000_000}}
    with pytest.raises(LimitError, match="32 MiB"):
        json_to_xml(terabyte)
