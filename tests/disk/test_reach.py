"""What a document, a schema and a stylesheet can draw in, on the server and on disk."""

import pickle
import sys
from pathlib import Path

import pytest

from oxml_mcp import parse
from oxml_mcp.disk.resolver import DiskResolver, read_file
from oxml_mcp.document.locations import is_other_version
from oxml_mcp.document.resolver import File, Reference, Resolver
from oxml_mcp.store import MemoryStore
from oxml_mcp.validation.xsd import Schema
from tests.disk.hosts import served
from tests.safety.archives import zipped
from tests.servers import stdio_server

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs links")

XI = 'xmlns:xi="http://www.w3.org/2001/XInclude"'
XS = 'xmlns:xs="http://www.w3.org/2001/XMLSchema"'
TYPES = f'<xs:schema {XS}><xs:element name="r" type="xs:int"/></xs:schema>'


def including(href, more=""):
    return f'<r {XI}><xi:include href="{href}" {more}/></r>'


def with_entity(location):
    return f'<!DOCTYPE r [<!ENTITY e SYSTEM "{location}">]><r>&e;</r>'


def schema_including(location):
    return f'<xs:schema {XS}><xs:include schemaLocation="{location}"/></xs:schema>'


@pytest.fixture(autouse=True)
def project(save):
    save("conf/settings.xml", "<password>hunter2</password>")
    save("inv/parts/lines.xml", including("../note.xml"))
    save("inv/note.xml", "<note>paid</note>")
    save("inv/.env", "hunter2"), save("inv/secret.txt", "hunter2")
    save("dtd/r.dtd", '<!ENTITY name "Hive">')
    save("dtd/open.dtd", '<!ENTITY % more "">%more;')
    save("inv/leak.dtd", '<!ENTITY % s SYSTEM "../conf/settings.xml"><!ENTITY e "%s;">')
    Path("inv/alias.xml").symlink_to("../conf/settings.xml")
    Path("inv/alias.ent").symlink_to("../conf/settings.xml")
    Path("inv/text.xml").symlink_to("secret.txt")


@pytest.fixture
def outputs(oxml, save):
    def ask(text):
        save("inv/a.xml", text)
        done = oxml("query", "--resolve", ".", "string(/)", "inv/a.xml")
        server = served("xml_query", document="inv/a.xml", xpath="string(/)")
        return server["text"], done.out + done.err

    return ask


@pytest.mark.parametrize(
    "text",
    [
        including("../conf/settings.xml"),
        including("alias.xml"),
        including("settings.xml", 'xml:base="../conf/"'),
        including("text.xml", 'parse="text"'),
        with_entity("../conf/settings.xml"),
        with_entity("alias.ent"),
        with_entity(".env"),
        with_entity("secret.txt"),
        '<!DOCTYPE r SYSTEM "leak.dtd"><r>&e;</r>',
        '<!DOCTYPE r SYSTEM "../dtd/open.dtd" [<!ENTITY % more '
        "\"<!ENTITY e SYSTEM '../conf/settings.xml'>\">]><r>&e;</r>",
    ],
)
def test_a_document_reaches_no_other_folder_and_nothing_unlisted(outputs, text):
    for output in outputs(text):
        assert "hunter2" not in output
        assert any(words in output for words in ("not read", "not supplied", "unread part"))


def test_a_document_reaches_its_own_folder_and_any_dtd_and_the_result_names_them(outputs):
    text = '<!DOCTYPE r SYSTEM "../dtd/r.dtd">' + including("parts/lines.xml")
    for output in outputs(text.replace("</r>", "&name;</r>")):
        assert "paidHive" in output
        assert '"inv/parts/lines.xml", "inv/note.xml", "dtd/r.dtd".' in output


def test_another_folder_is_reached_once_it_is_named(outputs, oxml):
    assert all("outside the document's folder" in o for o in outputs(including("alias.xml")))
    outputs(including("../conf/settings.xml"))
    schemas = {"../conf/settings.xml": "conf/settings.xml"}
    named = served("xml_query", document="inv/a.xml", xpath="string(/)", schemas=schemas)
    assert named["values"] == ["hunter2"]
    for path in ("conf", "conf/settings.xml"):
        assert oxml("query", "--resolve", path, "string(/)", "inv/a.xml").out == "hunter2\n"


def test_two_listed_folders_are_not_one_folder(save):
    save("inv/a.xml", including("settings.xml"))
    result = served("xml_query", listed=["inv", "conf"], document="a.xml", xpath="string(/)")
    assert result["values"] == [""]


def test_a_cached_dtd_lends_no_reach_to_a_document_in_another_folder(save, tmp_path):
    save("dtd/s.dtd", '<!ENTITY % s SYSTEM "../conf/settings.xml"><!ENTITY e "%s;">')
    with stdio_server("--documents", tmp_path, "--workers", "1") as server:
        for folder in ("conf", "inv", "conf"):
            save(f"{folder}/a.xml", '<!DOCTYPE r SYSTEM "../dtd/s.dtd"><r>&e;</r>')
            result = server.call("xml_query", document=f"{folder}/a.xml", xpath="string(/)")
            assert ("hunter2" in str(result)) == (folder == "conf")


def test_a_text_file_is_included_in_its_encoding_once_it_is_listed(oxml, save):
    save("inv/latin.txt", b"caf\xe9")
    save("inv/a.xml", including("latin.txt", 'parse="text" encoding="ISO-8859-1"'))
    result = served("xml_query", include=["*.txt"], document="inv/a.xml", xpath="string(/)")
    assert result["values"] == ["café"]
    for options in (["--resolve", ".", "--include", "*.txt"], ["--resolve", "inv/latin.txt"]):
        assert oxml("query", *options, "string(/)", "inv/a.xml").out == "café\n"


@pytest.mark.parametrize("resolve", [[], ["--resolve", "."]])
def test_a_missing_include_leaves_no_verdict(oxml, save, resolve):
    save("inv/a.xml", including("none.xml"))
    save("any.xsd", f'<xs:schema {XS}><xs:element name="r"/></xs:schema>')
    for command in (["check"], ["validate", "--xsd", "any.xsd"]):
        done = oxml(*command, *resolve, "inv/a.xml")
        assert (done.returncode, done.out) == (2, "")
        assert '"none.xml" (there is no such file)' in done.err and "--resolve" not in done.err
    result = served("xml_check", documents="inv/a.xml")
    assert not result["well_formed"] and "No verdict" in result["skipped"][0]["message"]


def test_a_fallback_stands_only_for_a_file_that_is_missing(oxml, save):
    save("any.xsd", f'<xs:schema {XS}><xs:element name="r"/></xs:schema>')
    for href, is_missing in {"none.xml": True, "../conf/settings.xml": False}.items():
        save("inv/a.xml", including(href).replace("/></r>", "><xi:fallback/></xi:include></r>"))
        result = served("xml_validate", document="inv/a.xml", xsd_document="any.xsd")
        assert result.get("valid") is (is_missing or None)
        for resolve in ([], ["--resolve", "."]):
            done = oxml("validate", "--xsd", "any.xsd", *resolve, "inv/a.xml")
            assert done.returncode == (0 if is_missing else 2)


def test_a_missing_entity_leaves_no_verdict(oxml, save):
    save("inv/a.xml", with_entity("none.xml"))
    assert served("xml_check", document="inv/a.xml")["text"].startswith("No verdict")
    done = oxml("check", "--resolve", ".", "inv/a.xml")
    assert done.returncode == 2 and "no such file" in done.err and "--resolve" not in done.err


def test_a_text_in_the_library_cannot_tell_which_files_exist():
    def outcome(href):
        return str(parse(including(href)).query("count(/r/*)").hints).replace(href, "")

    assert outcome("inv/note.xml") == outcome("inv/none.xml") != "[]"


def test_a_member_reaches_its_own_archive_only(oxml, save):
    members = {"a.xml": including("p.xml"), "p.xml": "<p>in</p>", "o.xml": including("../note.xml")}
    save("inv/z.zip", zipped(members))
    for member, value in {"a.xml": "in", "o.xml": ""}.items():
        name = f"inv/z.zip!/{member}"
        assert served("xml_query", document=name, xpath="string(/)")["values"] == [value]
        assert oxml("query", "--resolve", ".", "string(/)", name).out == f"{value}\n"


@pytest.mark.parametrize(
    ("kept", "wanted", "conflicts"),
    [
        ("v1", "v2", True),
        ("/opt/v1/xsd/common", "v2/xsd/common", True),
        ("ubl-2.0", "os-UBL-2.1/xsd", True),
        ("2023-06", "2024-01", True),
        ("r4", "fhir/r5", True),
        ("v2.1", "2.1", False),
        ("v3", "TR/2002/REC-xmldsig-core-20020212", False),
        ("/opt/shop-1.4/lib/xsd", "v2", False),
    ],
)
def test_which_folders_are_other_versions(kept, wanted, conflicts):
    assert is_other_version(f"{kept}/t.xsd", f"http://127.0.0.1/{wanted}/t.xsd") == conflicts


def test_a_catalog_serves_a_schema(oxml, save):
    save("main/s.xsd", schema_including("http://example.org/t")), save("lib/t.xsd", TYPES)
    entry = '<system systemId="http://example.org/t" uri="lib/t.xsd"/>'
    save(
        "catalog.xml",
        f'<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">{entry}</catalog>',
    )
    save("a.xml", "<r>1</r>")
    assert served("xml_validate", document="a.xml", xsd_document="main/s.xsd")["valid"]
    for option in (["--resolve", "."], ["--schemas", "catalog.xml"]):
        assert oxml("validate", "--xsd", "main/s.xsd", *option, "a.xml").returncode == 0


@pytest.mark.parametrize(("folder", "status"), [("v1", 2), ("v2", 0), ("vendor", 0)])
def test_a_file_of_another_version_stands_in_for_nothing(oxml, save, folder, status):
    save("s.xsd", schema_including("http://example.org/v2/t.xsd")), save("a.xml", "<r>1</r>")
    copy = save(f"{folder}/t.xsd", TYPES)
    done = oxml("validate", "--xsd", "s.xsd", "--schemas", copy, "a.xml")
    assert done.returncode == status and str(copy) in done.err


def test_a_schema_from_a_path_finds_its_imports_and_pickles_without_them(save):
    save("main/s.xsd", schema_including("../lib/t.xsd"))
    types = save("lib/t.xsd", TYPES)
    pickled = pickle.dumps(Schema(read_file("main/s.xsd"), resolver=DiskResolver()))
    types.unlink()
    assert pickle.loads(pickled).reached == ["main/s.xsd", "lib/t.xsd"]


def reached(resolver, main, kind, locations):
    resolver = resolver.for_module(main)
    return [each for each in locations if resolver.find(Reference(each, main.as_base(), kind))]


def test_a_stylesheet_reaches_by_who_chose_it():
    store = MemoryStore(dict.fromkeys(["inv/a.xml", "inv/s.xsl", "inv/b.xml", "conf/c.xml"], ""))
    resolver, locations = Resolver({}, store), ["b.xml", "../conf/c.xml"]
    main = File("inv/s.xsl", "", listed=True)
    for kind in ("module", "data"):
        assert reached(resolver, main, kind, locations) == locations
        assert reached(resolver.for_document("inv/a.xml"), main, kind, locations) == ["b.xml"]
        assert reached(resolver, File("inv/s.xsl", ""), kind, locations) == []


def test_on_disk_a_stylesheet_imports_anything_and_reads_data_nearby(save):
    main, outside = read_file(save("inv/s.xsl", "<x/>")), "../conf/settings.xml"
    locations = ["note.xml", "secret.txt", ".env", "alias.xml", outside]
    assert reached(DiskResolver(), main, "module", [outside]) == [outside]
    assert reached(DiskResolver(), main, "data", locations) == locations[:2]
    assert outside in reached(DiskResolver(["."]), main, "data", locations)
    by_document = DiskResolver(["."]).for_document("inv/a.xml")
    assert reached(by_document, main, "module", locations) == ["note.xml"]
