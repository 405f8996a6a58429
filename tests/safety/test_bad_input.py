"""Runs each check in a process of its own, under a cap on processor time and on memory.

Both caps are below the server's, so no check can pass by running into those.
"""

import signal

import pytest

from oxml_mcp.limits import MIB, NATIVE
from oxml_mcp.tools import call_tool
from tests.safety.calls import ANY_R, query, validate
from tests.safety.capped import run_capped
from tests.safety.checks import CHECKS


@pytest.fixture(scope="module", autouse=True)
def engine_loaded_before_forking():
    call_tool(*query("<r/>", "1 to 2"))
    call_tool(*validate("<r/>", ANY_R))


@pytest.mark.parametrize("name", CHECKS)
def test_bad_input(name):
    assert run_capped(CHECKS[name], NATIVE) == 0


def test_the_caps_hold():
    assert run_capped(bytearray, 2_000 * MIB) == 1
    assert run_capped(sum, range(10**12), seconds=1) == -signal.SIGKILL
