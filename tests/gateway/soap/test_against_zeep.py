"""Every operation of the real WSDL files. OXML_ROUNDS multiplies the seeds."""

import os
import re

import jsonschema
import pytest

from tests.gateway.soap.oracle import Oracle, Tools
from tests.gateway.soap.zoo import envelope
from tests.outside_data import REAL, needs_real

pytestmark = needs_real
ROUNDS = int(os.environ.get("OXML_ROUNDS", "1"))


@pytest.mark.parametrize(
    ("name", "count", "seeds"),
    [
        ("chromedata", 9, 2),
        ("ec2", 151, 1),
        ("ferry", 23, 1),
        ("marketo", 23, 2),
        ("mnb-exchange", 6, 1),
        ("symbolic_endpoint", 1, 4),
        ("tradetracker", 26, 2),
    ],
)
def test_requests_and_replies_equal_zeep_s(tmp_path, name, count, seeds):
    wsdl = REAL / "wsdl" / f"{name}.wsdl"
    oracle = Oracle(wsdl)
    first_port = next(iter(next(iter(oracle.client.wsdl.services.values())).ports.values()))
    tools = Tools(tmp_path, wsdl, operations=list(first_port.binding.all()))
    assert tools.by_name.keys() == first_port.binding.all().keys()
    assert len(tools.by_name) == count
    assert not tools.config.warnings
    for tool in tools.by_name.values():
        for seed in range(seeds * ROUNDS):
            oracle.compare(tools, tool.name, seed)
        schema = tool.listing["inputSchema"]
        assert all(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", key) for key in schema["properties"])
    largest = max((tool.listing for tool in tools.by_name.values()), key=lambda it: len(str(it)))
    for key in ("inputSchema", "outputSchema"):
        jsonschema.Draft202012Validator.check_schema(largest[key])


def test_text_with_inherited_attributes(tmp_path):
    """XSD 1.0 lets complex content extend simple content, and 1.1 does not."""
    tools = Tools(tmp_path, REAL / "wsdl" / "chromedata.wsdl", operations="describeVehicle")
    style = '<style><bodyType id="1" primary="true">Van</bodyType></style>'
    body = f'<VehicleDescription xmlns="urn:description7a.services.chrome.com">{style}'
    reply = tools.reply("describeVehicle", envelope(body + "</VehicleDescription>"))
    (read,) = reply["#unexpected"]["style"]  # which lacks all that is required
    assert read["bodyType"] == [{"@id": 1, "@primary": True, "#text": "Van"}]
