"""The published rule sets that docs/edge.md says fit."""

import pytest

from tests.edge.honest_work import assert_native_result
from tests.outside_data import DATA, REAL, needs_real

RULES = DATA / "schematron" / "rules"


@needs_real
@pytest.mark.skipif(not RULES.is_dir(), reason="no schematron/ folder in OXML_TEST_DATA")
def test_en_16931_and_peppol_fit_in_one_call(worker):
    folder = RULES / "en16931-ubl"
    files = {
        path.relative_to(folder).as_posix(): path.read_text("utf-8")
        for path in folder.rglob("*.sch")
    }
    peppol = (RULES / "peppol-ubl" / "PEPPOL-EN16931-UBL.sch").read_text("utf-8")
    arguments = {
        "xml": (REAL / "ubl" / "invoice.xml").read_text("utf-8"),
        "rules": [files.pop("EN16931-UBL-validation.sch"), peppol],
        "schemas": files,
    }
    assert_native_result(worker, "xml_validate", arguments)
