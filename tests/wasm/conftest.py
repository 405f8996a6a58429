"""Run with `make test-wasm`."""

from pathlib import Path

import pytest

from tests.wasm.runners import running


@pytest.fixture(scope="session")
def distribution(request):
    return Path(request.config.option.dist_dir).resolve()


@pytest.fixture(scope="module")
def engine(runtime, distribution):
    with running(runtime, distribution) as started:
        yield started
