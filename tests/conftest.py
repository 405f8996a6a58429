import signal

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.case_files")

# A shell's background job ignores SIGINT, and the processes that we test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def anyio_backend():
    return "asyncio"
