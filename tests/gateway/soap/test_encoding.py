"""rpc/encoded as Axis and PHP write it. test_against_zeep.py has a real WSDL."""

import re

import pytest
from lxml import etree
from zeep.helpers import serialize_object

from oxml_mcp.errors import ArgumentError, LimitError
from oxml_mcp.gateway.errors import BackendError
from tests.gateway.soap.oracle import Oracle, Tools, assert_same_values
from tests.gateway.soap.zoo import ENCODED, encoded_reply


@pytest.fixture(scope="module")
def tracker(tmp_path_factory):
    return Tools(tmp_path_factory.mktemp("encoded"), ENCODED)


def test_an_array_is_an_array_and_a_wrapped_string_is_a_string(tracker):
    schema = tracker.by_name["save"].listing["inputSchema"]
    assert schema["properties"]["token"] == {"type": "string"}
    assert schema["properties"]["issues"]["type"] == "array"


def test_a_request_has_the_type_of_each_value(tracker):
    bug = {"@type": "Bug", "key": "A", "grid": [[1, 2], []], "extras": ["x"], "fatal": True}
    arguments = {"token": "007", "issues": [bug, None], "soap_headers": {"session": "s"}}
    sent = tracker.request("save", arguments).decode()
    style = 'soap:encodingStyle="http://schemas.xmlsoap.org/soap/encoding/"'
    assert re.sub(r"<\?xml.*\n| xmlns:\w+=\S+\"", "", sent) == (
        f'<soap:Envelope><soap:Header><ns1:session xsi:type="xs:string" {style}>s</ns1:session>'
        f'</soap:Header><soap:Body><ns1:save {style}><token xsi:type="enc:string">007</token>'
        '<issues xsi:type="ns1:Issues" enc:arrayType="ns1:Issue[2]">'
        '<item xsi:type="ns1:Bug"><key xsi:type="enc:string">A</key>'
        '<grid xsi:type="ns1:Grid" enc:arrayType="xs:int[][2]">'
        '<item xsi:type="enc:Array" enc:arrayType="xs:int[2]">'
        '<item xsi:type="xs:int">1</item><item xsi:type="xs:int">2</item></item>'
        '<item xsi:type="enc:Array" enc:arrayType="xs:int[0]"/></grid>'
        '<extras xsi:type="enc:Array" enc:arrayType="xs:anyType[1]">'
        '<item xsi:type="xs:string">x</item></extras><fatal xsi:type="xs:boolean">true</fatal>'
        '</item><item xsi:nil="true" xsi:type="ns1:Issue"/></issues></ns1:save></soap:Body>'
        "</soap:Envelope>"
    )


@pytest.mark.parametrize(
    ("issues", "mention"),
    [({"key": "A"}, "At /issues: Expected an array"), ([{"key": "A", "votes": "x"}], "/0/votes")],
)
def test_wrong_arguments_are_refused(tracker, issues, mention):
    with pytest.raises(ArgumentError, match=mention):
        tracker.request("save", {"token": "t", "issues": issues})


def test_shared_values_are_read_as_zeep_reads_them(tracker):
    reply = encoded_reply(
        '<saved href="#a"/>',
        '<multiRef id="a" c:root="0" i:type="c:Array" c:arrayType="t:Issue[2]">'
        '<saved href="#b"/><saved href="#b"/></multiRef>'
        '<multiRef id="b" c:root="0" i:type="t:Issue"><key i:type="x:string">007</key>'
        '<votes href="#c"/></multiRef><multiRef id="c" c:root="0" i:type="x:int">3</multiRef>',
    )
    ours = tracker.reply("save", reply)
    assert ours == {"saved": [{"@type": "Issue", "key": "007", "votes": 3}] * 2}
    output = Oracle(ENCODED).bound("save").get("save").output
    theirs = output._deserialize_body(etree.fromstring(reply).find("{*}Body"))["body"]
    assert_same_values(ours, serialize_object(theirs, dict))


def test_any_order_names_and_types_that_toolkits_write(tracker):
    reply = encoded_reply(
        '<saved i:type="t:Issues"><t:Bug i:type="t:Bug"><fatal>1</fatal><t:key>A</t:key>'
        '<grid><row><n>1</n></row><row/></grid></t:Bug><item i:type="c:Struct"><key i:nil="1"/>'
        '<extras c:arrayType="x:anyType[2]"><a>x</a><b c:arrayType="x:string[1]"><c>y</c></b>'
        "</extras></item></saved>",
        header='<t:session e:mustUnderstand="1" i:type="x:string">s</t:session>',
    )
    assert tracker.reply("save", reply) == {
        "saved": [
            {"@type": "Bug", "key": "A", "grid": [[1], []], "fatal": True},
            {"key": None, "extras": ["x", ["y"]]},
        ],
        "#headers": {"session": "s"},
    }
    assert tracker.reply("save", encoded_reply('<saved c:arrayType="t:Issue[0]"/>')) == {
        "saved": []
    }


@pytest.mark.parametrize(
    ("content", "mention"),
    [
        (
            '<saved><a id="a"><key>A</key><parent href="#a"/></a></saved>',
            "<parent> contains itself",
        ),
        ('<saved c:offset="[2]"/>', "starts at [2]"),
        ('<saved c:arrayType="t:Issue[0,3]"/>', "dimensions 0,3"),
        ('<saved><a c:position="[7]"><key/></a></saved>', "items at [7]"),
        ("<saved><a><key/><votes>many</votes></a></saved>", "xs:int"),
    ],
)
def test_what_json_cannot_show_has_a_hint(tracker, content, mention):
    assert mention in " ".join(tracker.reply("save", encoded_reply(content))["#hints"])


def test_references_that_are_broken_or_multiply_are_refused(tracker):
    with pytest.raises(BackendError, match='"#a0", which it lacks'):
        tracker.reply("save", encoded_reply('<saved href="#a0"/>'))
    level = '<r id="a{}"><x href="#a{next}"/><y href="#a{next}"/></r>'
    levels = "".join(level.format(n, next=n + 1) for n in range(40)) + '<r id="a40"/>'
    with pytest.raises(LimitError, match="references expand"):
        tracker.reply("save", encoded_reply('<saved href="#a0"/>', levels))


def test_a_wsdl_without_types(tmp_path):
    text = re.sub(r"(?s)<types>.*</types>", "", ENCODED.read_text()).replace(
        "t:Issues", "enc:Array"
    )
    (tmp_path / "bare.wsdl").write_text(text)
    tools = Tools(tmp_path, "bare.wsdl")
    assert b">a</item>" in tools.request("save", {"token": "t", "issues": ["a"]})
    assert tools.reply("save", encoded_reply("<saved><item>a</item></saved>")) == {"saved": ["a"]}
