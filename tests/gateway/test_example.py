import json
import subprocess
import sys

from tests.outside_data import ROOT
from tests.servers import PATIENCE


def test_json_goes_in_a_valid_envelope_arrives_and_json_comes_back():
    script = ROOT / "examples" / "gateway" / "run.py"
    output = subprocess.check_output([sys.executable, script], text=True, timeout=PATIENCE)
    found, unknown, invalid = (part.strip() for part in output.split("The client gets:")[1:])
    assert json.loads(found.splitlines()[0]) == {
        "shipped": True,
        "line": [{"@sku": "00417", "name": "Nuts & bolts", "quantity": 12, "price": "4.50"}],
    }
    assert "faultstring: No order is B-99." in unknown
    assert "nothing was sent" in invalid
    assert output.count("The service got:") == 2
