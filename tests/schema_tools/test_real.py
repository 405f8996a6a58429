"""Real schemas through the official client, judged by libxml2."""

import json
from copy import deepcopy

import pytest
from lxml import etree

from tests.conformance.samples import libxml2_schema
from tests.outside_data import REAL, needs_real
from tests.servers import blocking, stdio_client

pytestmark = needs_real

UBL = "ubl/maindoc/UBL-Invoice-2.1.xsd"
SCHEMAS = [UBL, "maven/maven-4.0.0.xsd", "junit/junit-10.xsd", "soap/soap-envelope.xsd"]


@pytest.fixture(scope="module")
def call():
    with blocking(stdio_client("--documents", REAL, "--timeout", 120)) as ask:

        def call(tool, **arguments):
            result = ask("call_tool", tool, arguments)
            assert not result["isError"], result["content"][0]["text"]
            return result

        yield call


def oracle(name):
    tree = etree.parse(REAL / name, etree.XMLParser(no_network=True))
    if name.endswith(".xsd"):
        return etree.XMLSchema(tree)
    (schema,) = tree.iterfind("{*}types/{*}schema")
    whole = etree.Element(schema.tag, schema.attrib, schema.nsmap)
    whole.extend(map(deepcopy, schema))
    return libxml2_schema(etree.tostring(whole, encoding="unicode"))


@pytest.mark.parametrize("kind", ["required", "all"])
@pytest.mark.parametrize("name", [*SCHEMAS, "soap/countries.xsd", "wsdl/ec2.wsdl"])
def test_samples(call, name, kind):
    sample = call("xml_schema", xsd_document=name, sample=kind)["structuredContent"]
    assert sample["valid"]
    oracle(name).assertValid(etree.fromstring(sample["xml"]))


@pytest.mark.parametrize("pattern", ["gson/**/pom.xml", "svg/*.svg", "jats/*.xml", "ubl/*.xml"])
def test_inference(call, pattern):
    data = call("xml_schema", documents=[pattern], max_characters=10**6)["structuredContent"]
    schema = libxml2_schema(data["xsd"], data.get("schemas"))
    for path in REAL.glob(pattern):
        schema.assertValid(etree.parse(path))


def test_an_invoice_in_three_calls_and_10_000_characters(call):
    """It follows the tool's description, and uses only names that an earlier answer gave."""
    words = "supplier name, customer name, due date, currency, quantity, item name, price"
    sample = call("xml_schema", xsd_document=UBL, sample="required")
    found = call("xml_schema", xsd_document=UBL, find=words)
    amount = {"@currencyID": "EUR", "#text": "25.00"}
    invoice = {
        "cbc:ID": "A-1",
        "cbc:IssueDate": "2026-03-01",
        "cac:LegalMonetaryTotal": {"cbc:PayableAmount": amount},
        "InvoiceLine": {"cbc:ID": "1", "cbc:LineExtensionAmount": amount},
    }
    values = {
        "AccountingSupplierParty/Party/PartyName/Name": "Apiary",
        "AccountingCustomerParty/Party/PartyName/Name": "Bakery",
        "DueDate": "2026-03-31",
        "DocumentCurrencyCode": "EUR",
        "InvoiceLine/InvoicedQuantity": 2,
        "InvoiceLine/Item/Name": "Honey",
        "InvoiceLine/Price/PriceAmount": {"@currencyID": "EUR", "#text": "12.50"},
    }
    for path, value in values.items():
        assert f"/Invoice/{path}" in found["structuredContent"]["paths"]
        *above, last = path.split("/")
        parent = invoice
        for name in above:
            parent = parent.setdefault(name, {})
        parent[last] = value
    written = call(
        "xml_transform", direction="json_to_xml", xsd_document=UBL, value={"Invoice": invoice}
    )
    oracle(UBL).assertValid(etree.fromstring(written["content"][0]["text"]))
    results = sample, found, written
    assert sum(len(each["content"][0]["text"]) for each in results) < 10_000
    assert sum(len(json.dumps(each["structuredContent"])) for each in results) < 10_000
