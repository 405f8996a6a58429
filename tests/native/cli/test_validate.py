import json
import os

import pytest

from tests.outside_data import REAL, needs_real
from tests.safety.calls import schema
from tests.safety.canary import Listener


def including(location):
    return schema(f"""<xs:include schemaLocation="{location}"/>
        <xs:element name="r"><xs:complexType><xs:sequence>
          <xs:element name="n" type="digit" maxOccurs="unbounded"/>
        </xs:sequence></xs:complexType></xs:element>""")


DIGIT = schema("""<xs:simpleType name="digit"><xs:restriction base="xs:int">
    <xs:maxInclusive value="9"/></xs:restriction></xs:simpleType>""")


def test_includes_are_read_relative_to_the_schema_that_names_them(oxml, save):
    save("my schemas/main/r.xsd", including("../common/all.xsd"))
    save("my schemas/common/all.xsd", schema('<xs:include schemaLocation="digit%20type.xsd"/>'))
    save("my schemas/common/digit type.xsd", DIGIT.encode("utf-16"))
    save("digit type.xsd", "<decoy/>")
    done = oxml("validate", "--xsd", "my schemas/main/r.xsd", stdin="<r><n>1</n></r>")
    assert (done.returncode, done.err) == (0, "")
    assert done.out == "The document is valid against the schema.\n"


def test_every_violation_has_its_file_line_and_column(oxml, save):
    save("digit.xsd", DIGIT)
    save("good.xml", "<r><n>1</n></r>")
    save("bad.xml", "<r>\n" + "  <n>10</n>\n" * 2_000 + "</r>")
    done = oxml("validate", "bad.xml", "--xsd", save("r.xsd", including("digit.xsd")), "good.xml")
    assert done.returncode == 1
    assert done.out == "good.xml: The document is valid against the schema.\n"
    places = [line.split(": ")[:2] for line in done.err.splitlines()]
    assert places == [[f"bad.xml:{n + 1}:3", f"/r/n[{n}]"] for n in range(1, 2_001)]


def test_a_url_is_never_fetched_but_can_be_supplied(oxml, save):
    with Listener() as listener:
        save("r.xsd", including(f"{listener.url}/digit.xsd"))
        missing = oxml("validate", "--xsd", "r.xsd", stdin="<r><n>1</n></r>")
        both = ["--xsd", "r.xsd", "--xsd", save("local/digit.xsd", DIGIT)]
        supplied = oxml("validate", "--json", *both, stdin="<r><n>10</n></r>")
    assert not listener.requests
    assert (missing.returncode, missing.out) == (2, "")
    assert "digit.xsd" in missing.err
    assert "--schemas" in missing.err
    assert (supplied.returncode, json.loads(supplied.out)["violation_count"]) == (1, 1)


@pytest.mark.parametrize(
    ("included", "message"),
    [(b"<a>\xff</a>", "digit.xsd:1:4: the bytes 0xFF"), (b"<a>", "digit.xsd")],
)
def test_a_broken_schema_is_blamed_once_and_the_documents_are_not(oxml, save, included, message):
    save("digit.xsd", included)
    save("r.xsd", including("digit.xsd"))
    save("a.xml", "<r><n>1</n></r>")
    done = oxml("validate", "--xsd", "r.xsd", "a.xml", "a.xml")
    assert (done.returncode, done.out) == (2, "")
    assert done.err.count(message) == 1
    assert "a.xml" not in done.err


def test_an_include_cannot_make_the_command_wait_on_a_pipe(oxml, save):
    os.mkfifo("digit.xsd")
    done = oxml("validate", "--xsd", save("r.xsd", including("digit.xsd")), stdin="<r/>")
    assert done.returncode == 2
    assert "digit.xsd" in done.err


@needs_real
def test_the_ubl_invoice_is_valid_against_its_fifteen_files(oxml):
    ubl = REAL / "ubl"
    done = oxml("validate", "--xsd", ubl / "maindoc/UBL-Invoice-2.1.xsd", ubl / "invoice.xml")
    assert (done.returncode, done.err) == (0, "")


def test_a_hint_names_the_option_that_stands_for_an_argument(oxml, save):
    open_ended = schema("""<xs:element name="r"><xs:complexType><xs:sequence>
        <xs:any processContents="lax"/></xs:sequence></xs:complexType></xs:element>""")
    done = oxml("validate", "--xsd", save("r.xsd", open_ended), stdin="<r><other/></r>")
    assert done.returncode == 0
    assert done.err.startswith("<stdin>: hint: ")
    assert "add it with --schemas" in done.err


RULES = """<schema xmlns="http://purl.oclc.org/dsdl/schematron"><pattern><rule context="n">
  <assert id="CODE" test=". = document('codes.xml')//n">Unknown code.</assert>
  <report role="warning" test="@href">It says <value-of select="document(@href)"/>.</report>
</rule></pattern></schema>"""


def test_rules_find_their_code_lists_and_write_svrl(oxml, save):
    save("rules/codes.xml", "<n>1</n>")
    save("rules/r.sch", RULES)
    done = oxml("validate", "--rules", "rules/r.sch", "--svrl", stdin="<r><n>1</n>\n<n>2</n></r>")
    assert (done.returncode, done.err) == (1, "<stdin>:2:1: /r/n[2]: [CODE] Unknown code.\n")
    assert done.out.count("<svrl:fired-rule") == 2
    assert 'id="CODE" location="/r/n[2]"' in done.out


def test_a_document_can_make_rules_read_only_what_resolve_allows(oxml, save):
    save("codes.xml", "<n>1</n>")
    save("private/note.xml", "<s>hello</s>")
    arguments = ["validate", "--rules", save("r.sch", RULES), "a.xml"]
    save("a.xml", '<n href="private/note.xml">1</n>')
    refused, allowed = oxml(*arguments), oxml(*arguments, "--resolve", "private")
    assert (refused.returncode, "hello" in refused.err) == (2, False)
    assert (allowed.returncode, allowed.err) == (0, "a.xml:1:1: /n: warning: It says hello.\n")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["a.xml"], 0),
        (["--dtd", "a.xml"], 0),
        (["a.xml", "--dtd"], 0),
        (["--dtd", "b.dtd", "a.xml"], 1),
    ],
)
def test_dtd(oxml, save, arguments, status):
    save("a.xml", '<!DOCTYPE r SYSTEM "a.dtd"><r/>')
    save("a.dtd", "<!ELEMENT r EMPTY>")
    save("b.dtd", "<!ELEMENT r (x)>")
    assert oxml("validate", "--resolve", ".", *arguments).returncode == status


@pytest.mark.parametrize(
    "rules",
    [
        RULES.replace("document(@href)", "document('../private/note.xml')"),
        '<!DOCTYPE schema [<!ENTITY e SYSTEM "../private/note.xml">]>'
        + RULES.replace("It says", "&e;").replace("document(@href)", "1"),
    ],
)
def test_rules_read_outside_their_folder_only_with_resolve(oxml, save, rules):
    save("rules/codes.xml", "<n>1</n>")
    save("private/note.xml", '<s xmlns="">hello</s>')
    arguments = [
        "validate",
        "--rules",
        save("rules/r.sch", rules),
        save("a.xml", '<n href="">1</n>'),
    ]
    refused, allowed = oxml(*arguments), oxml(*arguments, "--resolve", "private")
    assert (refused.returncode, "hello" in refused.err) == (2, False)
    assert (allowed.returncode, "hello" in allowed.err) == (0, True)
