import json

import pytest

RULES = """<schema xmlns="http://purl.oclc.org/dsdl/schematron"><pattern><rule context="n">
<assert id="N-1" role="warning" test=". > 5">See [this](<value-of select="."/>).</assert>
</rule></pattern></schema>"""


def findings(done):
    (run,) = json.loads(done.out)["runs"]
    assert run["invocations"][0]["executionSuccessful"] == (done.returncode < 2)
    for result in run["results"]:
        place = result["locations"][0]["physicalLocation"]
        line = place.get("region", {}).get("startLine")
        yield result["ruleId"], result["level"], place["artifactLocation"]["uri"], line


def test_check_reports_each_file_that_is_not_known_to_be_good(oxml, save):
    save("good.xml", "<a/>")
    bad = save("in box/bäd#.xml", "<a>\n&</a>")
    done = oxml("check", "--output", "sarif", "good.xml", str(bad), "absent.xml")
    assert done.returncode == 2
    assert list(findings(done)) == [
        ("malformed", "error", "in%20box/b%C3%A4d%23.xml", 2),
        ("not-checked", "error", "absent.xml", None),
    ]


def test_a_clean_run_still_prints_a_log(oxml):
    done = oxml("check", "--output", "sarif", stdin="<a/>")
    assert (done.returncode, list(findings(done))) == (0, [])


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_validate_keeps_each_rule_and_severity(oxml, save, jobs):
    save("r.rnc", "element r { element n { xsd:int }* }")
    save("r.sch", RULES)
    save("a.xml", "<r>\n<n>1</n>\n<m/></r>")
    save("b.xml", "<r>\n\n<n>")
    checks = "--relaxng", "r.rnc", "--rules", "r.sch"
    done = oxml("validate", *checks, "--output", "sarif", "-j", jobs, "a.xml", "b.xml")
    assert done.returncode == 1
    assert list(findings(done)) == [
        ("invalid", "error", "a.xml", 3),
        ("N-1", "warning", "a.xml", 2),
        ("malformed", "error", "b.xml", 3),
    ]
    assert "](" not in done.out
