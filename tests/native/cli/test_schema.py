import json

from tests.schema_tools.asking import ORDER, root


def test_a_sample_passes_validate(oxml, save):
    save("order.xsd", ORDER)
    sample = oxml("schema", "--xsd", "order.xsd", "--sample", "all")
    assert oxml("validate", "--xsd", "order.xsd", stdin=sample.out).returncode == 0
    found = oxml("schema", "--xsd", "order.xsd", "--find", "pays", "--json")
    assert json.loads(found.out)["paths"] == ["/order/buyer"]


def test_an_invalid_sample_fails_the_command(oxml, save):
    save("a.xsd", root('<xs:assert test="false()"/>'))
    done = oxml("schema", "--xsd", "a.xsd", "--sample", "required")
    assert (done.returncode, done.out) == (1, "<r/>\n")
    assert "false()" in done.err


def test_inferred_schemas_are_saved_together_and_replace_nothing(oxml, save):
    save("in/a.xml", '<r xmlns:p="urn:p"><p:a>1</p:a></r>')
    save("in/b.xml", "<r><b/></r>")
    assert oxml("schema", "in", "-o", "out/r.xsd").returncode == 0
    assert oxml("validate", "--xsd", "out/r.xsd", "in").returncode == 0
    kept = save("out/r.xsd", "mine")
    assert "exists already" in oxml("schema", "in", "-o", "out/r.xsd").err
    assert kept.read_text() == "mine"
