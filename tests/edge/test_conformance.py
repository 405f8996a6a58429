"""The official MCP conformance tool, against the worker."""

import pytest

from tests.protocol.conformance import SCENARIOS, assert_conforms


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_scenario(worker, scenario):
    assert_conforms(worker.url, scenario)
