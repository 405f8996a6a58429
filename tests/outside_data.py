"""Other people's data, which is never committed. Tests that need it skip where it is absent."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("OXML_TEST_DATA", ROOT.parent / "shared"))
REAL = DATA / "real"
W3C = DATA / "w3c"

needs_real = pytest.mark.skipif(not REAL.is_dir(), reason="no real/ folder in OXML_TEST_DATA")
needs_w3c = pytest.mark.skipif(not W3C.is_dir(), reason="no w3c/ folder in OXML_TEST_DATA")
