"""The worker on the real workerd. Run with `make test-edge`."""

import pytest

from tests.edge.workerd import serving


@pytest.fixture(scope="session")
def worker():
    with serving() as running:
        yield running


@pytest.fixture
def cold_worker():
    with serving() as running:
        yield running
