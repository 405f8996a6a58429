"""The manual's recipe as one call, with every file sent as text, so that any host can run it."""

from tests.outside_data import REAL
from tests.validation.schematron import corpus

_MAIN_SCHEMA = "maindoc/UBL-Invoice-2.1.xsd"


def recipe_call():
    """The invoice's payable amount is wrong, and a note follows it."""
    files = {
        path.relative_to(REAL / "ubl").as_posix(): path for path in (REAL / "ubl").rglob("*.xsd")
    }
    texts = {name: path.read_text("utf-8") for name, path in (files | corpus.rule_files()).items()}
    xml = (REAL / "ubl" / "invoice.xml").read_text("utf-8")
    xml = xml.replace(">729</cbc:PayableAmount>", ">999</cbc:PayableAmount><cbc:Note>x</cbc:Note>")
    return "xml_validate", {
        "xml": xml,
        "xsd": texts.pop(_MAIN_SCHEMA),
        "rules": [texts.pop(corpus.EN16931), texts.pop(corpus.PEPPOL)],
        "schemas": texts,
        "max_characters": 100_000,
    }


def assert_recipe(result):
    violations = result["structuredContent"]["violations"]
    by_id = {each.get("id"): each for each in violations}
    assert "<cbc:Note> is not allowed here" in by_id[None]["message"]
    assert by_id["BR-CO-16"]["path"] == "/Invoice/cac:LegalMonetaryTotal"
    assert by_id["PEPPOL-EN16931-R001"]["severity"] == "error"
