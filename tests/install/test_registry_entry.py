"""server.json, by what the registry's schema of 2025-12-11 requires of these fields."""

import json
import re

from oxml_mcp.version import __version__
from tests.outside_data import ROOT


def test_it_is_current_and_claims_no_package():
    entry = json.loads((ROOT / "server.json").read_text("utf-8"))
    assert entry.keys() == {"$schema", "name", "title", "description", "version"}
    assert entry["version"] == __version__
    assert re.fullmatch(r"[a-zA-Z0-9.-]+/[a-zA-Z0-9._-]+", entry["name"])
    assert all(0 < len(entry[field]) <= 100 for field in ("name", "title", "description"))
