"""The native checks of bad input and isolation, with Pyodide's expat and its small stack."""

import pytest

from tests.safety.canary import SECRET, Listener
from tests.safety.checks import CHECKS


@pytest.mark.parametrize("name", CHECKS)
def test_bad_input(engine, name):
    assert engine.ask("check_bad_input", name) == "passed"


def test_no_file_is_read(engine):
    assert engine.ask("file_breaches") == [{}, {}, {}, {}]


def test_no_connection_is_made(engine):
    with Listener() as listener:
        assert engine.ask("url_breaches", f"{listener.url}/") == {}
    assert listener.requests == []


def test_the_detectors_catch_a_read(engine):
    opened, leaked = engine.ask("detected_reads")
    assert opened.startswith("open ")
    assert SECRET in leaked
