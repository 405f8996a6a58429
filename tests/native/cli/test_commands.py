import json

import pytest


def test_inspect_summarises_and_offers_no_handle(oxml):
    done = oxml("inspect", stdin="<r><t>x</t></r>")
    assert done.out.startswith("Root element: r\nMaximum depth: 3\nElements:\n  r: 1\n  t: 1\n")
    assert "`document`" not in done.out


def test_inspect_heads_each_of_several_files(oxml, save):
    save("a.xml", "<a/>")
    save("b.xml", "<a/>")
    assert oxml("inspect", "a.xml", "b.xml").out.count(".xml <==\nRoot element: a\n") == 2


def test_check_accepts_a_well_formed_document(oxml):
    done = oxml("check", stdin="<a/>")
    assert (done.returncode, done.err) == (0, "")
    assert done.out == "The document is well-formed (2 nodes).\n"


def test_check_gives_its_verdict_as_json_a_line_for_each_file(oxml, save):
    save("good.xml", "<a/>")
    save("bad.xml", "<a>\n&</a>")
    done = oxml("check", "--json", "good.xml", "bad.xml")
    good, bad = map(json.loads, done.out.splitlines())
    assert done.returncode == 1
    assert good == {"file": "good.xml", "well_formed": True, "nodes": 2}
    assert (bad["file"], bad["well_formed"], bad["line"]) == ("bad.xml", False, 2)


def test_json_and_back_has_no_output_limit(oxml):
    xml = f'<r id="1">{"<v>é</v>" * 300_000}</r>'
    as_json = oxml("to-json", stdin=xml)
    assert json.loads(as_json.out) == {"r": {"@id": "1", "v": ["é"] * 300_000}}
    assert oxml("to-xml", stdin=as_json.stdout).out == xml + "\n"


def test_to_json_takes_the_tools_options(oxml):
    options = ["--force-list", "b", "--lossy", "--indent", "1"]
    done = oxml("to-json", *options, stdin="<a> x <b>y</b></a>")
    assert done.out == json.dumps({"a": {"b": ["y"], "#text": "x"}}, indent=1) + "\n"


def test_to_xml_reads_json_as_windows_saves_it(oxml, save):
    text = '{"v": "é", "n": 123456789012345678901234567890}\r\n'
    paths = [save(codec, text.encode(codec)) for codec in ("utf-8", "utf-8-sig", "utf-16")]
    done = oxml("to-xml", "--root-name", "r", *paths)
    assert done.out == "<r><v>é</v><n>123456789012345678901234567890</n></r>\n" * 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"r":\n  {"a": }}', "<stdin>:2:9: this is not JSON"),
        (b'{"r": "gr\xfcn"}', "<stdin>:1:10: the bytes here are not UTF-8"),
        (b'{"r": NaN}', "NaN is not JSON"),
        (b'{"r": {"a": 1, "a": 2}}', '"a" twice'),
        (b'{"a": 1, "b": 2}', "--root-name"),
    ],
)
def test_to_xml_refuses_what_it_cannot_convert_whole(oxml, content, message):
    done = oxml("to-xml", stdin=content)
    assert (done.returncode, done.out) == (1, "")
    assert message in done.err


def test_both_conversions_take_a_schema(oxml, save):
    save(
        "a.xsd",
        """<schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="urn:a">
        <element name="n" type="int"/></schema>""",
    )
    assert (
        oxml("to-json", "--xsd", "a.xsd", stdin='<p:n xmlns:p="urn:a">7</p:n>').out == '{"n":7}\n'
    )
    assert "urn:a" in oxml("to-xml", "--xsd", "a.xsd", stdin='{"n":7}').out


def test_to_json_expands_entities_with_resolve(oxml, save):
    save("dblp.dtd", '<!ENTITY who "J&#246;rg">')
    save("dblp.xml", '<!DOCTYPE n SYSTEM "dblp.dtd"><n>&who;</n>')
    refused = oxml("to-json", "dblp.xml")
    assert refused.returncode == 1 and "--resolve PATH" in refused.err
    assert oxml("to-json", "dblp.xml", "--resolve", ".").out == '{"n":"Jörg"}\n'
