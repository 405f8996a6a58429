import gzip
import io
import pickle
import zipfile
from pathlib import Path

import pytest

import oxml_mcp
from oxml_mcp import ArgumentError, Rules, Schema, XmlCollection, parse

XS = 'xmlns="http://www.w3.org/2001/XMLSchema" xmlns:t="urn:t"'
FILES = {
    "xsd/main/a.xsd": f"""<schema {XS}><import namespace="urn:t" schemaLocation="../t.xsd"/>
        <element name="n" type="t:n"/></schema>""",
    "xsd/t.xsd": f"""<schema {XS} targetNamespace="urn:t">
        <simpleType name="n"><restriction base="int"/></simpleType></schema>""",
    "rules/a.sch": """<schema xmlns="http://purl.oclc.org/dsdl/schematron" queryBinding="xslt2">
        <include href="part.sch"/></schema>""",
    "rules/part.sch": """<pattern xmlns="http://purl.oclc.org/dsdl/schematron"><rule context="n">
        <assert test=". = document(concat('co', 'des.xml'))//c">no</assert></rule></pattern>""",
    "rules/codes.xml": "<codes><c>1</c></codes>",
    "docs/good.xml": "<n>1</n>",
    "docs/bad.xml": "<n>x</n>",
    "dblp/dblp.dtd": '<!ELEMENT n (#PCDATA)><!ENTITY who "J&#246;rg">',
    "dblp/dblp.xml": '<!DOCTYPE n SYSTEM "dblp.dtd"><n>&who;</n>',
}
LATIN = '<?xml version="1.0" encoding="ISO-8859-1"?><a>é</a>'.encode("latin-1")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def test_every_form_of_a_file_gives_the_same_document():
    Path("a.xml").write_bytes(LATIN)
    Path("a.xml.gz").write_bytes(gzip.compress(LATIN))
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("a.xml", LATIN)
    with open("a.xml", "rb") as file, gzip.open("a.xml.gz") as packed:
        paths = map(Path, ["a.xml", "a.xml.gz", "a.zip!/a.xml"])
        for given in (*paths, file, packed, io.BytesIO(LATIN), bytearray(LATIN)):
            edited = parse(given).edit({"xpath": "/a[. = 'é']", "action": "set", "value": "ü"})
            assert edited.to_bytes() == LATIN.replace(b"\xe9", b"\xfc")
    assert parse(io.StringIO("<a>é</a>")).query("/a").values == ["é"]
    assert parse(Path("a.xml")).query("/a")[0].document == "a.xml"


@pytest.mark.parametrize("as_given", [Path, lambda name: open(name, "rb"), open])  # noqa: SIM115
@pytest.mark.filterwarnings("ignore")
def test_schemas_and_rules_from_files_find_their_own(as_given):
    for check in Schema(as_given("xsd/main/a.xsd")), Rules(as_given("rules/a.sch")):
        assert check.validate(as_given("docs/good.xml"))
        assert not check.validate(as_given("docs/bad.xml"))
    both = parse("<n>x</n>").validate(as_given("xsd/main/a.xsd"), rules=as_given("rules/a.sch"))
    assert len(both) == 2


def test_a_schema_from_a_file_travels_with_its_imports():
    pickled = pickle.dumps(Schema(Path("xsd/main/a.xsd")))
    Path("xsd/t.xsd").unlink()
    assert not pickle.loads(pickled).validate("<n>x</n>")


def test_a_document_reads_other_files_only_where_it_is_allowed():
    with pytest.raises(oxml_mcp.OxmlError, match="`resolve`"):
        parse(Path("dblp/dblp.xml"))
    for allowed in {"resolve": "dblp"}, {"schemas": {"dblp.dtd": Path("dblp/dblp.dtd")}}:
        document = parse(Path("dblp/dblp.xml"), **allowed)
        assert document.to_json() == {"n": "Jörg"}
        assert document.validate()
        assert pickle.loads(pickle.dumps(document)).query("/n").values == ["Jörg"]


@pytest.mark.parametrize("given", [Path("docs"), "docs/*.xml", ["docs/bad.xml", "docs/good.xml"]])
def test_a_collection_takes_a_folder_a_glob_or_paths(given):
    collection = XmlCollection(given)
    assert (list(collection), len(collection)) == (["docs/bad.xml", "docs/good.xml"], 2)
    assert list(collection.validate(Path("xsd/main/a.xsd")).failures) == ["docs/bad.xml"]


def test_a_collection_may_name_its_own_schema():
    reports = XmlCollection(Path(".")).validate("xsd/main/a.xsd", documents="docs/*")
    assert list(reports.failures) == ["docs/bad.xml"]


@pytest.mark.parametrize("call", [parse, Schema, Rules, XmlCollection(["a.xml"]).validate])
def test_a_str_never_names_a_file(call):
    with pytest.raises(ArgumentError, match=r"Path\('docs/good.xml'\)"):
        call("docs/good.xml")


@pytest.mark.parametrize("call", [parse, Schema, Rules, XmlCollection])
def test_a_missing_file_is_an_argument_error_and_an_os_error(call):
    with pytest.raises(ArgumentError, match=r"none\.xml") as caught:
        call(Path("none.xml"))
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), FileNotFoundError)
